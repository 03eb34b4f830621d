#!/usr/bin/env bats
# The forms of an event list in perf-list(1) and perf-stat(1), on the scripted kernel. Tracepoints'
# patterns and filters are tested in the x86 guest.
load ../helpers
load ../../fixtures/scripted/machine

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    machine '4 * * 7 1000' '0 * * 7 1000' '3 * * 7 1000' '5 * * 7 1000' '20 0x304 * 100 1000' '21 0x304 * 20 1000'
    intel_pmu cpu 4 events/mem-loads=event=0xcd,umask=1,ldlat=3 'events/open=event=0x1,umask=?'
    cpuinfo GenuineIntel 6 0x8f
}

# opens_as EVENT TYPE 'CONFIG FLAG...'
opens_as() {
    json -e "$1" -- true
    holds --arg name "$1" '.events[0] | .name == $name and .value == 7'
    assert_equal "$1: $(last_flags "$2")" "$1: $3"
}

@test "each modifier sets its flag" {
    opens_as cycles:u 0 '0 exclude_kernel exclude_hv'
    opens_as cycles:k 0 '0 exclude_user exclude_hv'
    opens_as cycles:uh 0 '0 exclude_kernel'
    opens_as cycles:I 0 '0 exclude_idle'
    opens_as cycles:G 0 '0 exclude_host'
    opens_as cycles:H 0 '0 exclude_guest'
    opens_as cycles:D 0 '0 pinned'
    opens_as cycles:e 0 '0 exclusive'
    opens_as cycles:S 0 0
    opens_as cycles:W 0 0
    opens_as cycles:uDS 0 '0 pinned exclude_kernel exclude_hv'
    opens_as cpu/event=0x3c/uI 4 '0x3c exclude_kernel exclude_hv exclude_idle'
    json -e '{cycles,instructions}:Se' -- true
    grep -qx '0 0 exclusive' "$HWCOUNT_MACHINE/flags"
}

@test ":p and :P are counted, with word that they concern sampling" {
    json -e cycles:p,cycles:ppp,cycles:P,cpu/mem-loads/upp -- true
    holds 'all(.events[]; .value == 7 and (.notes[0] | test("precise samples")))'
}

@test "a weak group that does not fit is taken apart, and another is refused" {
    put rules 'counters 2 0' '4 * * 7 1000' '1 * * 0 1000'
    json -e '{r1,r2,r3}:W' -- true
    holds '[.events[].value] == [7, 7, 7]'
    refused "does not fit" -e '{r1,r2,r3}' -- true
}

@test "the manuals' spellings of raw events and terms" {
    opens_as r1a8 4 0x1a8
    opens_as cpu/r1a8/ 4 0x1a8
    opens_as cpu/r0x1a8/ 4 0x1a8
    opens_as cpu/r1a8,cmask=1/ 4 0x10001a8
    opens_as r1a8/cmask=1/ 4 0x10001a8
    opens_as cpu/event=0x3c,edge/ 4 0x4003c
    opens_as cpu/config=010,config1=3,config2=0x2/ 4 0x8
    opens_as cpu/open,umask=2/ 4 0x201
    opens_as mem-loads 4 0x1cd
    opens_as cpu/instructions/ 0 0x1
    opens_as cpu/L1-dcache-load-misses/ 3 0x10000
    json explain cpu/ldlat=30,mem-loads/ mem-loads/ldlat=4/ software/minor-faults/
    holds '[.events[].attr | [.type, .config, .config1]] == [[4, "0x1cd", "0x1e"], [4, "0x1cd", "0x4"], [1, "0x5", "0x0"]]'
}

@test "name= labels any event, and period= and freq= change no count" {
    json -e "cpu/event=0xa8,name=LSD.UOPS,cmask=1/,cpu/event=0xa8,name='a:b=1,c/d'/,cycles/period=1000,name=x/u" \
        -e mem:0x1000/8:w/name=watch/,cpu/event=1,freq=99/ -- true
    holds '[.events[].label] == ["LSD.UOPS", "a:b=1,c/d", "x", "watch", null] and all(.events[]; .value == 7)'
    holds '.events[2].name == "cycles/period=1000,name=x/u"'
    run -0 hwcount-scripted -e cycles/name=mine/ -- true
    assert_line --regexp '7 +mine '
}

@test "a PMU's name may lack uncore_ and its number, or be a pattern" {
    for unit in 0 1; do
        pmu uncore_imc_$unit 2$unit cpumask=0 format/{event=config:0-7,umask=config:8-15} events/reads=event=4,umask=3
    done
    pmu uncore_imc_free_running_0 22 cpumask=0 format/{event=config:0-7,umask=config:8-15}
    json -e 'uncore_imc/reads/,imc/event=4,umask=3/,*imc*/reads/,uncore_imc_[01]/reads/,reads,imc_1/reads/' -- true
    holds '[.events[].value] == [120, 120, 120, 120, 120, 20]'
}

@test "units of any one type are summed, and unlike PMUs are not" {
    put rules '1 2 * 30 1000' '4 * * 7 1000'
    for unit in 0 1; do pmu uncore_soft_$unit 1 format/event=config:0-7; done
    json -e uncore_soft/event=2/ -- true
    holds '.events[0].value == 60'
    refused "stands for unlike PMUs" -e '*/config=2/' -- true
}

@test "duration_time, user_time and system_time are the run's own times" {
    json -e duration_time,user_time,system_time -- true
    holds '[.events[].value] == [.elapsed_ns, .user_ns, .system_ns] and all(.events[]; .unit == "ns")'
}

@test "pmcstat's aliases name the generic events" {
    json explain unhalted-cycles branch-mispredicts dc-misses ic-misses
    holds '[.events[].attr | [.type, .config]] == [[0, "0x0"], [0, "0x5"], [3, "0x10000"], [3, "0x10001"]]'
}

@test "after a libpfm4 name, its own modifiers win over perf's" {
    [[ $(uname -m) == x86_64 ]] || skip "libpfm4 has only its own architecture's tables"
    export LIBPFM_FORCE_PMU=spr
    opens_as UOPS_ISSUED:ANY:c=1:e 4 0x10401ae
    opens_as UOPS_ISSUED:ANY:c=1:I 4 0x18001ae
    opens_as uops_issued.any:S 4 0x1ae
    opens_as uops_issued.any:D 4 '0x1ae pinned'
    opens_as cpu/uops_issued.any,cmask=2/ 4 0x20001ae
    opens_as TOPDOWN:BAD_SPEC_SLOTS/cmask=1/ 4 0x10004a4
}

@test "what perf takes and hwcount does not is refused by name, with the reason" {
    local form said
    while read -r form said; do
        refused "$said" -e "$form" -- true
    done <<'END'
cycles:b it sums counts in a BPF program
cycles:R it reports a retire latency
cpu/event=0,percore=1/ term 'percore'
cpu/event=0,call-graph=fp/ with 'hwcount record --call-graph'
cycles/no-inherit/ use --no-inherit
cycles/cpu=0/ use -C
cpu/event=0,aux-output/ term 'aux-output'
cpu/event=0,config3=1/ term 'config3'
cpu/open/ 'open' needs a value for 'umask'
named{cycles,instructions} a group has no name
%sdt_libc:setjmp hwcount adds no probes
program.o hwcount loads no BPF programs
L2-loads write LLC- for it
tool/duration_time/ write duration_time
slots -M topdown chooses
cycels/name=x/ no PMU 'cycels', and no event of that name
END
    refused "--filter is for tracepoints" -e cycles --filter 'a == 1' -- true
    refused "--filter must follow the -e" --filter 'a == 1' -e cycles -- true
}
