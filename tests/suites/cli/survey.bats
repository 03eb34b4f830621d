#!/usr/bin/env bats
# list, explain and doctor, on the real machine.
load ../helpers

@test "list shows every built-in family, each event described" {
    json list
    holds '[.events[].family] | group_by(.) | map({(.[0]): length}) | add
        | .merced == 69 + 63 and .l2unit == 32 and .preset == 108 and .p4 == 47 and .software > 9'
    holds 'all(.events[] | select(.family != "native") | ., .masks[]; .description | length > 3)'
    holds 'all(.events[]; .available == (.reason == null))'
}

@test "what list marks as available can be counted" {
    needs_counters
    json list --available --family ' Software '
    holds 'any(.events[]; .name == "page-faults")'
    json -e "$(query '[.events[].name] | join(",")')" -- true
    holds 'all(.events[]; .value != null)'
}

@test "list searches names, descriptions, masks and the makers' mnemonics" {
    json list --family merced L3_READS
    holds 'any(.events[]; .name == "merced-l3-reads")'
    json list CPU_CYCLES
    holds 'any(.events[]; .name == "merced-cpu-cycles")'
    json list MMNP
    holds 'any(.events[]; .name == "p4-branch-retired")'
    json list --family software 'wait*storage'
    holds '[.events[].name] == ["major-faults"]'
    run -0 hwcount list no-such-thing
    assert_output "No event matches."
    refused "did you mean 'merced'" list --family mercd
}

@test "explain decodes the fields of an encoding" {
    run -0 hwcount explain p4-branch-retired,mask=+mmnp,+mmnm
    assert_line --regexp 'attr +type=4 \(raw\) config=0x5200060000030000$'
    assert_line --regexp 'mask +config:41-56 +3 +ESCR event mask: mmnp \+ mmnm$'
    json explain merced-l3-reads:data:miss,threshold=0
    holds '.events[0].fields | any(.name == "event" and .bits == "config:8-14" and .value == "0x7d")'
}

@test "explain encodes perf's names as linux/perf_event.h defines them" {
    json explain cpu-cycles:u branch-misses:k L1-dcache-load-misses dTLB-stores LLC-prefetch-misses \
        cs r01c4 mem:0x404018/8:w
    holds '[.events[].attr | "\(.type)/\(.config)"] ==
        ["0/0x0", "0/0x5", "3/0x10000", "3/0x103", "3/0x10202", "1/0x3", "4/0x1c4", "5/0x0"]'
    holds '[.events[:2][].attr | [.exclude_user, .exclude_kernel]] == [[false, true], [true, false]]'
    holds '.events[7].attr | .config1 == "0x404018" and .config2 == "0x8" and .bp_type == 2'
}

@test "explain encodes another CPU's event through libpfm4" {
    [[ $(uname -m) == x86_64 ]] || skip "libpfm4 has only its own architecture's tables"
    json explain skl::L2_RQSTS:MISS:c=1:u
    holds '.events[0].attr | .config == "0x1003f24" and .exclude_kernel'
}

@test "doctor agrees with the kernel's own files" {
    json doctor
    holds --arg level "$(paranoid)" 'any(.findings[]; .name == "paranoid" and .value == $level)'
    assert_equal "$(query '.pmus[].name' | sort)" "$(basename -a /sys/bus/event_source/devices/* | sort)"
    holds 'all(.findings[] | select(.status == "limited" or .status == "missing"); .remedy)'
    run -0 hwcount doctor
    assert_line --regexp '^ +libpfm4 '
}

@test "doctor finds a seccomp filter" {
    hwcount="behave confined 1 hwcount" json doctor
    holds 'any(.findings[]; .name == "access" and .status == "missing" and (.remedy | test("seccomp")))'
}
