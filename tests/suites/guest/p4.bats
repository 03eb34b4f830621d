#!/usr/bin/env bats
# bats file_tags=long
# Pentium 4 events, given to Linux's real Netburst driver.
load ../helpers
load common

boot() {
    timeout 300 qemu-system-x86_64 -cpu qemu64,vendor=GenuineIntel,family=15,model=4,stepping=1 \
        "${qemu_options[@]}" -kernel "$cache/amd64/kernel" "$@" \
        -append 'console=ttyS0 quiet panic=-1 oops=panic nokaslr nowatchdog cryptomgr.notests'
}

# Debian's System.map is a stub, so one plain boot supplies the addresses.
find_addresses() {
    [[ ! -s $cache/amd64/addresses.gdb ]] || return 0
    echo 'try symbols grep -E " (p4_pmu_init|check_hw_exists|native_read_pmc)$" /proc/kallsyms' >job
    pack amd64 job
    boot
    unpack_results
    awk '{ print "set $" $3 " = 0x" $1 }' "$results/symbols.out" >"$cache/amd64/addresses.gdb"
}

setup_file() {
    can_be_had fetch_amd64 qemu-system-x86_64 gdb || return 0
    find_addresses
    add_program '' "$HWCOUNT_BUILD/src/hwcount" "$(command -v known)"
    tail -n +2 "$tests/suites/golden/p4-vectors.tsv" | cut -f1 | tr -d ' ' >"$root/vectors"
    pack amd64 "$guest/p4.job"
    boot -S -chardev socket,id=gdb,path=gdb.sock,server=on,wait=off -gdb chardev:gdb 3>&- &
    await test -S gdb.sock
    timeout 200 gdb -nx -batch -iex 'set debuginfod enabled off' -x "$cache/amd64/addresses.gdb" \
        -x "$guest/netburst.gdb" >gdb.log
    wait $!
    unpack_results
}

# The values that the driver wrote to branch_retired's ESCR, CRU_ESCR2, in order.
escr_writes() {
    awk '$2 == "3cc" && $3 != "0" { print $3 }' "$results/$1.writes"
}

@test "the driver accepts branches not taken, and programs event 6 with mask 3" {
    result not-taken
    holds '.events[0] | .status == "counted" and .source == "hardware" and .via == null'
    assert_equal "$(escr_writes not-taken | sort -u)" c00060c
    result not-taken-user
    assert_equal "$(escr_writes not-taken-user | sort -u)" c000604
}

@test "the driver accepts every golden encoding" {
    result vectors
    holds '(.events | length) > 250 and [.events[] | select(.available | not) | .name] == []'
}

@test "events that share an ESCR take turns on it, and never run at once" {
    result turns
    # On a busy host, a turn can pass without the program running.
    run -0 xargs < <(escr_writes turns | uniq)
    assert_output --partial "c000204 c000804 c001004 c000204 c000804 c001004"
    # Bit 12 of a CCCR starts its counter: each must be stopped before the next starts.
    run awk '$2 ~ /^3[67].$/ { on[$2] = $3 ~ /[13579bdf]...$/; n = 0; for (c in on) n += on[c]; if (n > most) most = n }
        END { print most }' "$results/turns.writes"
    assert_output 1
}

@test "each of them is scaled by its own share of the time" {
    result turns
    holds 'all(.events[]; .status == "scaled" and (.running_ns / .enabled_ns | . > 0.15 and . < 0.55))'
    holds '([.events[].running_ns] | add) / .events[0].enabled_ns | . > 0.8 and . <= 1.01'
}

@test "with --passes each has the ESCR for a whole run" {
    result passes
    holds '.passes == 3 and all(.events[]; .status == "counted")'
    assert_equal "$(escr_writes passes | uniq | xargs)" "c000204 c000804 c001004"
}

@test "as a group they are refused" {
    outcome group 125
    says "does not fit beside"
}

@test "events with ESCRs of their own run together" {
    result friends
    holds 'all(.events[]; .status == "counted")'
}

@test "an event that needs a companion is refused when it has none" {
    outcome lonely 125
    says "p4-uop-type"
}
