#!/usr/bin/env bats
# CPUs and drivers that no guest has, on the scripted kernel: unknown ones, Apple's, PEBS and IBS.
load ../helpers
load ../../fixtures/scripted/machine

# on_cpu VENDOR FAMILY MODEL RULE...
on_cpu() {
    machine "${@:4}" '0 * * 5 1000' '3 * * 5 1000' '4 * * 5 1000'
    pmu cpu 4
    cpuinfo "$1" "$2" "$3"
}

on_arm() {
    machine "${@:3}" '0 * * 5 1000' '3 * * 5 1000' '4 * * 5 1000' '8 * * 5 1000'
    pmu armv8_pmuv3_0 8 cpus=0-1
    put proc/cpuinfo "CPU implementer : $1" 'CPU architecture: 8' 'CPU variant : 0x0' "CPU part : $2" 'CPU revision : 3'
}

@test "an unknown CPU gets the architectural events, and is told so" {
    on_cpu GenuineIntel 6 0xfe '0 1 * 900 1000'
    json -e PAPI_TOT_INS,PAPI_BR_MSP,PAPI_BR_NTK -M topdown -- true
    holds '.events[0].value == 900'
    holds '.events[1] | .value == 5 and any(.notes[]; test("does not know this CPU .GenuineIntel family 6 model 0xfe"))'
    holds 'all(.events[2:][]; .value == null and (.reason | test("does not know this CPU.*--event-files")))'
    assert_equal "$(opens | grep -c '^4 ')" 0
    json doctor
    holds 'any(.findings[]; .name == "presets" and .status == "limited")'
}

@test "so does an unknown hybrid CPU, summed over its kinds of core" {
    machine '0 0x400000001 * 700 700' '0 0xa00000001 * 30 300' '1 9 0 0 700' '1 9 1 0 300'
    pmu cpu_core 4 cpus=0
    pmu cpu_atom 10 cpus=1
    cpuinfo GenuineIntel 6 0xfe
    json -e PAPI_TOT_INS,PAPI_BR_CN -- true
    holds '.events | .[0].value == 730 and (.[1].reason | test("does not know this CPU"))'
}

@test "a Zen 6 is not taken for a Zen 5" {
    on_cpu AuthenticAMD 26 0x50
    refused "does not know this CPU (AuthenticAMD family 26 model 0x50)" -M topdown -- true
}

@test "a name that libpfm4 has only for other CPUs points to the event files" {
    [[ $(uname -m) == x86_64 ]] || skip "libpfm4 has only its own architecture's tables"
    on_cpu GenuineIntel 6 0xfe
    LIBPFM_FORCE_PMU=ix86arch refused "--event-files" -e uops_issued.any -- true
}

# graded GRADE NAME...: an approximate value must also say how it differs.
graded() {
    local names=("${@:2}")
    json "${names[@]/#/-e}" -- true
    holds --arg grade "$1" 'all(.events[]; .match == $grade and ($grade == "exact" or (.notes | length) > 0))'
}

@test "a preset is exact only where the vendor's description says so" {
    on_cpu AuthenticAMD 25 0x61
    graded approximate PAPI_L2_DCM PAPI_L2_ICM PAPI_L2_TCM PAPI_FP_OPS PAPI_BR_INS PAPI_BR_UCN PAPI_BR_MSP
    graded exact PAPI_BR_CN PAPI_BR_NTK PAPI_BR_TKN PAPI_TOT_INS
    on_cpu GenuineIntel 6 0x8f
    graded approximate PAPI_FP_OPS PAPI_SP_OPS PAPI_DP_OPS PAPI_L2_STM PAPI_L3_TCA PAPI_LD_INS
    graded exact PAPI_BR_INS PAPI_BR_MSP PAPI_L1_DCM PAPI_SR_INS
    on_arm 0x41 0xd08
    graded approximate PAPI_BR_INS PAPI_BR_MSP
}

@test "an old CPU's name inherits the grade of the generic event that stands for it" {
    on_cpu GenuineIntel 6 0x8f
    graded exact p4-branch-retired,mask=+mmnm,+mmtm p4-branch-retired,mask=+mmnp,+mmnm,+mmtp,+mmtm
    on_cpu AuthenticAMD 25 0x61
    graded approximate p4-branch-retired,mask=+mmnp,+mmnm,+mmtp,+mmtm
    on_arm 0x41 0xd0c
    graded approximate p4-branch-retired,mask=+mmnm,+mmtm
}

@test "Apple's cores get exclude_guest, which they demand" {
    machine 'needs exclude_guest' '0 0x800000001 * 700 700' '0 0x900000001 * 30 300' '0 0x800000000 * 5 700' \
        '0 0x900000000 * 5 300' '0 0 * 5 700' '1 9 0 0 700' '1 9 1 0 300'
    pmu apple_firestorm_pmu 8 cpus=0
    pmu apple_icestorm_pmu 9 cpus=1
    json -e '{instructions,cycles}' -- true
    holds '.events[0].value == 730'
    assert_equal "$(grep '^0 ' "$HWCOUNT_MACHINE/flags" | grep -vc exclude_guest)" 0
    json -- true
    holds 'any(.events[]; .name == "instructions" and .value == 730)'
    refused "cannot count in guests" -e instructions:G -- true
}

# sampled_as EVENT 'CONFIG FLAG...'
sampled_as() {
    run -0 hwcount-scripted record -e "$1" -- true
    assert_equal "$(last_flags 0)" "$2"
}

@test "with PEBS, :p is honoured, :P takes the highest level, and a higher one is refused" {
    on_cpu GenuineIntel 6 0x55 'precise 2 pebs'
    sampled_as cycles:up '0 exclude_kernel exclude_hv precise_ip=1'
    sampled_as cycles:P '0 precise_ip=2'
    refused "only up to :pp" record -e cycles:ppp -- true
}

@test "IBS gets no exclude flag, and a mode that needs one is refused with the reason" {
    on_cpu AuthenticAMD 25 0x61 'precise 2 ibs'
    pmu ibs_op 11
    sampled_as cycles:p '0 precise_ip=1'
    refused "(IBS) cannot tell modes apart" record -e cycles:up -- true
    json -e cycles:up -- true
    holds '.events[0].value == 5'
}

@test "with no PMU, top-down's nodes are not modelled, and the simulator's estimate is named" {
    machine
    refused "no PMU" --simulate=never -M topdown -- true
    says "'hwcount -M cost' estimates where the time goes"
    json --simulate=never -e faults -M topdown2 -- true
    holds '.events[1:] | length == 4 and all(.value == null and (.reason | test("never modelled")))'
}

@test "a CPU without top-down events says so" {
    on_cpu AuthenticAMD 25 0x21
    refused "this CPU has no top-down events" --topdown -- true
}

sapphire_rapids() {
    on_cpu GenuineIntel 6 0x8f '4 0x400 * 1000 1000' '4 0x8000 * 400 1000' '4 0x8100 * 100 1000' \
        '4 0x8200 * 200 1000' '4 0x8300 * 300 1000' '4 0x10ad * 0 1000'
    pmu cpu 4 events/slots=event=0,umask=4
}

@test "a tick in which the program slept says so, in place of a division by zero" {
    sapphire_rapids
    # The scripted counts and times never change after the first read.
    run -0 hwcount-scripted -I 10 -M topdown -- sleep 0.1
    assert_line --regexp 'not counted +tma-retiring +the program did not run in this time$'
}

@test "in Markdown the tree is the only table" {
    sapphire_rapids
    hwcount-scripted -M topdown --export-markdown report.md -- true
    run -0 grep '^|' report.md
    assert_line --index 0 --partial '| node | share |'
    assert_line --index 2 --partial '| tma-retiring | 40.0% |'
}

@test "explain leads with the formula of this CPU" {
    sapphire_rapids
    json explain tma-slots
    holds '.events[0].formula == "TOPDOWN.SLOTS"'
}
