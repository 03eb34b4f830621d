#!/usr/bin/env bats
# No option, modifier or term about events is accepted and then ignored.
load ../helpers
load ../../fixtures/scripted/machine

with_pmu() {
    machine "$@" '0 * * 7 1000' '4 * * 7 1000'
    intel_pmu cpu 4
    cpuinfo GenuineIntel 6 0x8f
}

needs_simulator() {
    [[ -x $HWCOUNT_BUILD/src/translator/hwcount-sim ]] || skip "there is no simulator"
}

@test "with no PMU, the events of -d are null with the cause, and --strict refuses them" {
    machine
    local caches='[.events[] | select(.name | test("^(L1|LLC)"))]'
    json -d -- true
    holds "$caches"' | length == 4 and all(.value == null and (.reason | test("no PMU")))'
    json -e faults -dd -- true
    holds '.events | length == 11 and all(.[1:][]; .reason | test("no PMU"))'
    refused "L1-dcache-loads" --strict -e faults -d -- true
}

@test "-d names those of its events that the PMU lacks, and explain keeps them" {
    with_pmu '3 0 * 9 1000' '3 0x10000 * 2 1000'
    json -d -- true
    holds '[.events[-2:][] | [.name, .value]] == [["L1-dcache-loads", 9], ["L1-dcache-load-misses", 2]]'
    holds 'any(.notes[]; test("-d adds.*: LLC-loads, LLC-load-misses"))'
    json explain -d cycles
    holds '[.events[].available] == [true, true, true, false, false]'
}

@test ":G is refused where the host would be counted instead" {
    machine
    refused "would ignore :G" -e page-faults:G -- true
    refused "would ignore :G" -e context-switches:G -- true
    needs_simulator
    hwcount=hwcount refused "instructions:G" --simulate -e instructions:G -- true
}

@test "a modifier or a term that changes no count is pointed out" {
    with_pmu
    json -e task-clock:u,max-rss:k,duration_time:u,cycles:I,cycles/period=9/,cycles/freq=9/,task-clock,cycles:u -- true
    holds '[.events[] | .notes[0] // "" | .[:12]]
        == ["it covers al", "it covers al", "it covers al", "Linux heeds ", "period= and ", "period= and ", "", ""]'
}

@test "record samples as period= and freq= say" {
    with_pmu
    json record -e cycles/period=5000/ -- true
    holds '.period == 5000 and .frequency == null'
    json record -e PAPI_TOT_INS/freq=99/ -- true
    holds '.period == null and .frequency == 99'
    refused "cannot go with the terms" record -c 7 -e cycles/period=5000/ -- true
    refused "cannot go together" record -e cycles/period=5000,freq=99/ -- true
    refused "period cannot be 0" record -e cycles/period=0/ -- true
    needs_simulator
    hwcount=hwcount refused "nor period= and freq=" record --simulate -e instructions/period=9/ -- true
}

@test "record samples a clock in the mode that was asked for" {
    machine
    json record -e cpu-clock:k -- true
    grep -qx "1 0 exclude_user exclude_hv" "$HWCOUNT_MACHINE/flags"
    holds '.sum.scope == "kernel"'
}

@test "the simulator's options say so when they change nothing, and are checked everywhere" {
    with_pmu
    json --cache-model l1d=48K:12 --simulated-cpu native -e cycles -- true
    holds '.warnings | map(split(" ")[0]) == ["--cache-model", "--simulated-cpu"]'
    refused "has no part 'l9'" list --cache-model l9=1 faults
    refused "has no part 'l9'" explain --cache-model l9=1 faults
    refused "--inside cannot go with --simulate=never" explain --simulate=never --inside main cycles
    refused "--complete cannot go with" list --complete cyc --available
    needs_simulator
    hwcount=hwcount json --simulate --cache-model l1d=48K:12 -e instructions -- true
    holds '.warnings == ["--cache-model changes none of these events"]'
    hwcount=hwcount json --simulate --cache-model l1d=48K:12 -e cache-misses -- true
    holds '.warnings == []'
}

@test "explain shows what each modifier sets" {
    with_pmu
    json explain cycles:GIDe cycles:up cycles
    holds '[.events[].attr.flags] == [["exclude_host", "exclude_idle", "pinned", "exclusive"],
        ["exclude_kernel", "exclude_hv", "precise_ip"], []]'
}

@test "a Pentium 4 event that would count nothing without a companion is null" {
    machine '4 * * 7 1000'
    pmu cpu 4 format/{cccr=config:0-31,escr=config:32-62,ht=config:63}
    cpuinfo GenuineIntel 15 2
    refused "counts only what p4-uop-type tags" -e p4-front-end-event -- true
    json -e p4-front-end-event,p4-uop-type -- true
    holds '[.events[].value] == [7, 7]'
}
