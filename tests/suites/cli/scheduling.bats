#!/usr/bin/env bats
# Multiplexing, groups, passes, hybrid CPUs and CPU-wide PMUs, on the scripted kernel.
load ../helpers
load ../../fixtures/scripted/machine

# The command spends 700 ms on the big core and 300 ms on the small one.
hybrid() {
    machine "$@" '1 9 0 0 700' '1 9 1 0 300'
    pmu cpu_core 4 cpus=0
    pmu cpu_atom 10 cpus=1
}

@test "each value is scaled by its own times, and one that never ran is null" {
    machine '4 1 * 500 500' '4 2 * 500 250' '4 3 * 0 0' '4 4 * 500 10'
    pmu cpu 4
    json -e r1,r2,r3,r4 -- true
    holds '[.events[] | [.value, .status]] ==
        [[1000, "scaled"], [2000, "scaled"], [null, "unavailable"], [50000, "scaled"]]'
    holds '.events[1] | .raw == 500 and .enabled_ns == 1e9 and .running_ns == 25e7'
    holds '(.events[2].reason | test("--passes")) and (.warnings[0] | test("^r4 ran too little.*--passes"))'
    run hwcount-scripted -e r2 -- true
    assert_line --regexp '2,000 +r2 .*scaled from 25\.0%'
}

@test "a group that is too large is not split, and the member that broke it is named" {
    machine 'counters 2 0' '4 * * 5 1000'
    pmu cpu 4
    json -e '{r1,r2,r3,r4},r5' -- true
    holds "all(.events[:4][]; .reason | test(\"'r3' does not fit\")) and .events[4].value == 5"
}

@test "a group that opens and never runs names the NMI watchdog" {
    machine 'counters 3 1' '4 * * 5 1000' '0 * * 5 1000'
    pmu cpu 4
    put proc/sys/kernel/nmi_watchdog 1
    refused "'r3' does not fit" -e '{r1,r2,r3}' -- true
    says "sysctl kernel.nmi_watchdog=0"
    json doctor
    holds '.pmus[] | select(.name == "cpu") | .counters == 2'
    holds '.findings[] | select(.name == "nmi-watchdog") | .status == "limited"'
}

@test "--passes runs the command the fewest times, and keeps groups whole" {
    machine 'counters 4 1' '4 * * 5 1000'
    pmu cpu 4
    echo line >input
    json --passes -e 'r1,r2,{r3,r4},{r5,r6},faults' -- sh -c 'cat >>runs' <input
    assert_equal "$(xargs <runs)" "line line"
    holds '.passes == 2 and all(.events[:6][]; .value == 5 and .status == "counted")'
    holds '[.events[].pass] | .[2] == .[3] and .[4] == .[5] and .[2] != .[4]'
    run on_terminal 'hwcount-scripted --passes -e r1,r2,r3,r4 -- true'
    assert_output --partial "pass 2 of 2"
}

@test "a failed pass stops the series, and the events of later ones are null" {
    machine 'counters 1 0' '4 * * 5 1000'
    pmu cpu 4
    json_exits 3 --passes -e r1,r2 -- sh -c 'exit 3'
    holds '[.events[].value] == [5, null]'
}

@test "a hybrid CPU's parts are summed, not scaled" {
    hybrid '0 0x400000001 * 7000 700' '0 0xa00000001 * 900 300'
    json -e instructions,cpu_atom/instructions/ -- true
    holds '.events[0] | .value == 7900 and .status == "counted"'
    holds '.events[0].parts | map([.pmu, .value]) == [["cpu_atom", 900], ["cpu_core", 7000]]'
    holds '.events[1] | .value == 900 and .status == "counted"'
    run hwcount-scripted -e instructions -- true
    assert_line --regexp '7,000 +on cpu_core'
}

@test "multiplexing on one kind of core is scaled by the time on that kind" {
    hybrid '0 0x400000001 * 3500 350' '0 0xa00000001 * 900 300'
    json -e instructions -- true
    holds '.events[0] | .value == 7900 and .status == "scaled"'
}

@test "a group on a hybrid CPU is opened once for each kind of core" {
    hybrid '0 0x400000000 * 100 700' '0 0x400000001 * 300 700' '0 0xa00000000 * 100 300' \
        '0 0xa00000001 * 100 300'
    json -e '{cycles,instructions},ipc' -- true
    holds '[.events[].value] == [200, 400, 2]'
}

@test "an event that one kind of core lacks has no total" {
    hybrid '0 0x400000001 * 7000 700'
    refused "the cpu_atom cores cannot count it" -e instructions -- true
}

@test "big.LITTLE on a kernel that goes by the CPU is counted CPU by CPU" {
    machine '0 1 0 7000 700' '0 1 1 900 300' '1 9 0 0 700' '1 9 1 0 300'
    pmu armv8_cortex_a72 8 cpus=0
    pmu armv8_cortex_a53 9 cpus=1
    json -e instructions -- true
    holds '.events[0] | .value == 7900 and .status == "counted"'
}

@test "a CPU-wide PMU follows its cpumask, scale and unit" {
    machine '20 0x304 0 1000 1000' '20 0x304 2 600 1000'
    put sys/devices/system/cpu/online 0-3
    pmu uncore_imc 20 cpumask=0,2 format/event=config:0-7 format/umask=config:8-15 \
        events/reads=event=0x04,umask=0x03 events/reads.scale=6.25e-2 events/reads.unit=MiB
    json -e uncore_imc/reads/,faults -- true
    holds '.events[0] | .value == 100 and .unit == "MiB" and .raw == 1600'
    assert_equal "$(opens | awk '$1 == 20 { print $3, $4 }' | sort -u | xargs)" "0 cpu 2 cpu"
    json -a --per-cpu -e uncore_imc/reads/,faults -- true
    holds '[.cpus[].events[0].value] == [62.5, null, 37.5, null] and .events[0].value == 100'
}
