#!/usr/bin/env bats
# How names are counted on CPUs that the scripted kernel plays.
load ../helpers
load ../../fixtures/scripted/machine

NOT_TAKEN=p4-branch-retired,mask=+mmnp,+mmnm

as_model() {
    [[ $(uname -m) == x86_64 ]] || skip "libpfm4 has only its own architecture's tables"
    export LIBPFM_FORCE_PMU=$1
}

@test "without a PMU, the advice is whole at the first try" {
    [[ $(uname -m) == x86_64 ]] || skip "the simulator is for x86-64"
    machine
    cp "$HWCOUNT_BUILD/tests/hwcount-scripted" .
    ln -s "$HWCOUNT_BUILD/src/translator" translator
    run -0 ./hwcount-scripted -e task-clock,instructions true
    says "'hwcount --simulate --passes'"
    run -0 ./hwcount-scripted -M ipc echo started
    assert_line --index 0 --regexp ' ipc,.* cannot be had'
    assert_line --index 1 started
}

@test "a virtual machine without a PMU is named as the cause, by doctor too" {
    machine
    put sys/hypervisor/type xen
    json -e faults,cycles,PAPI_TOT_CYC,r01c4,cpu/event=1/ -- true
    holds 'all(.events[1:][]; .value == null and (.reason | test("virtual machine .Xen. has no PMU")))'
    local reason
    reason=$(query '.events[1].reason')
    json doctor
    holds --arg reason "$reason" 'any(.findings[]; .name == "hardware" and .remedy == $reason)'
}

@test "tracefs that is not mounted is named as the cause" {
    machine
    refused "mount -t tracefs" -e sched:sched_switch -- true
}

@test "paranoid 3 is named as the cause" {
    machine '* * * -13 0'
    put proc/sys/kernel/perf_event_paranoid 3
    refused "sysctl kernel.perf_event_paranoid=2" -e faults -- true
}

@test "a Pentium 4 encoding is opened on a Netburst PMU" {
    machine '4 0x5200060000030000 * 1874 1000'
    pmu cpu 4 format/cccr=config:0-31 format/escr=config:32-62 format/ht=config:63
    json --strict -e $NOT_TAKEN -- true
    holds '.events[0] | .value == 1874 and .via == null and .source == "hardware"'
}

@test "no old CPU's encoding is opened on another PMU, which would accept it" {
    machine '4 * * 666 1000' '0 * * 5 1000' '3 * * 5 1000'
    pmu cpu 4 format/event=config:0-7 format/umask=config:8-15
    as_model ix86arch
    local family
    for family in p4 merced l2unit; do json list --family $family; done
    json -e faults,$NOT_TAKEN,merced-l3-lines-replaced,merced-inst-retired,l2unit-misses -- true
    assert_equal "$(opens | grep -c '^4 ')" 0
    holds 'all(.events[]; .value != 666)'
}

@test "on Zen 4, branches not taken are branches minus taken ones, in every spelling" {
    machine '4 0xc2 * 1000 1000' '4 0xc4 * 620 1000'
    pmu cpu 4
    as_model amd64_fam19h_zen4
    json -e $NOT_TAKEN,p4-branch-retired:MMNM:mmnp,P4_Branch_Retired,mask=mmnm+mmnp -- true
    holds 'all(.events[]; .value == 380 and .via == "PAPI_BR_NTK" and .match == "exact")'
    assert_equal "$(opens | tail -n 2 | xargs)" "4 0xc2 -1 task leader 4 0xc4 -1 task member"
    run hwcount-scripted -e $NOT_TAKEN -- true
    says "counted as RETIRED_BRANCH_INSTRUCTIONS - RETIRED_TAKEN_BRANCH_INSTRUCTIONS"
    refused "only a substitute" --strict -e $NOT_TAKEN -- true
}

@test "on Ice Lake, branches not taken have an event of their own" {
    machine '4 0x10c4 * 77 1000'
    pmu cpu 4
    as_model icl
    json -e $NOT_TAKEN -- true
    holds '.events[0] | .value == 77 and .formula == "BR_INST_RETIRED:COND_NTAKEN"'
}

@test "an approximate value is marked in every format" {
    machine '0 3 * 4321 1000'
    pmu cpu 4
    json -e l2unit-misses -- true
    holds '.events[0] | .value == 4321 and .via == "cache-misses" and .match == "approximate"'
    hwcount-scripted --csv -e l2unit-misses -- true | grep -q ',cache-misses,approximate,'
    run hwcount-scripted -e l2unit-misses -- true
    assert_line --regexp '~4,321 +l2unit-misses .*approximate'
}

@test "only a name that hwcount's own tables lack loads libpfm4" {
    machine '0 * * 5 1000' '4 * * 5 1000'
    pmu cpu 4
    cpuinfo GenuineIntel 6 0x8f
    LD_DEBUG=files run -0 hwcount-scripted -e PAPI_TOT_INS,PAPI_BR_NTK,merced-inst-retired,ipc -M branch -- true
    refute_output --partial libpfm
    LD_DEBUG=files run hwcount-scripted -e UOPS_ISSUED:ANY -- true
    assert_output --partial file=libpfm
}

@test "ratios stand beside their events unasked" {
    machine '0 0 * 2000 1000' '0 1 * 3000 1000' '0 4 * 400 1000' '0 5 * 10 1000'
    pmu cpu 4
    run hwcount-scripted -- true
    assert_line --regexp '3,000 +instructions +1\.500 per cycle$'
    assert_line --regexp '10 +branch-misses +2\.500 % of branches$'
}

@test "every set of metrics is computed from its operands" {
    machine '0 0 * 4000 1000' '0 1 * 2000 1000' '0 2 * 50 1000' '0 3 * 10 1000' '0 4 * 400 1000' \
        '0 5 * 8 1000' '3 0 * 600 1000' '3 0x10000 * 30 1000' '3 0x10003 * 6 1000' \
        '3 0x10004 * 1 1000' '1 1 * 1000 1000' '4 0xf03 * 8000 1000'
    pmu cpu 4
    as_model amd64_fam19h_zen3
    json -M 'ipc, branch,cache' -M tlb,flops -- true
    holds '.events | map({(.name): .value}) | add | [.ipc, .cpi, .ghz, .["branch-miss-ratio",
        "branch-mpki", "l1d-miss-ratio", "cache-miss-ratio", "cache-mpki", "dtlb-mpki", "itlb-mpki",
        "flops-per-cycle"]] == [0.5, 2, 4, 0.02, 4, 0.05, 0.2, 5, 3, 0.5, 2]'
}

@test "sysfs terms are spread over their format's bits" {
    machine '4 * * 1 1000'
    pmu cpu 4 format/event=config:0-7,32-35 format/umask=config:8-15 format/edge=config:18 \
        format/ldlat=config1:0-15 events/mem-loads=event=0xcd,umask=0x1,ldlat=3
    json explain cpu/event=0x28f,umask=3,edge/u 'cpu/Mem_Loads,ldlat=30/'
    holds '[.events[].attr | [.config, .config1]] == [["0x20004038f", "0x0"], ["0x1cd", "0x1e"]]'
    refused "from 0 to 255" explain cpu/umask=256/
}

@test "an Itanium's fields go where its driver's format files say" {
    machine '4 * * 9 1000'
    pmu cpu 4 format/event=config:0-7 format/umask=config:8-15 format/thres=config:16-18
    put proc/cpuinfo 'model name : Merced'
    json -e merced-l3-reads:data:miss,merced-inst-retired,threshold=2 -- true
    assert_equal "$(opens | tail -n 2 | cut -d' ' -f2 | sort | xargs)" "0x20008 0xa7d"
}

@test "only two of an Itanium's counters can count retired instructions" {
    machine 'counters 4 0' '4 * * 9 1000'
    pmu cpu 4 format/event=config:0-7 format/umask=config:8-15 format/thres=config:16-18
    put proc/cpuinfo 'model name : Merced'
    json --passes -e merced-inst-retired,merced-inst-nop-retired,merced-inst-dispersed -- true
    holds '.passes == 2'
}
