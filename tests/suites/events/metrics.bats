#!/usr/bin/env bats
# bats file_tags=sanitized
# The vendors' metrics, on the scripted kernel. Every expected value is worked out by hand from the
# counts below: TEST.A to TEST.D count 10, 20, 30 and 40.
load ../helpers
load ../../fixtures/scripted/machine

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$tests"/suites/events/files/{intel,perf} .
    unset CACHEDIR XDG_CACHE_HOME
    export HOME=$PWD HWCOUNT_EVENT_FILES=perf
}

# big_core MODEL RULE...
big_core() {
    machine "${@:2}" '4 0x1e0 * 10 1000' '4 0x2e0 * 20 1000' '4 0x3e0 * 30 1000' '4 0x4e0 * 40 1000' '4 0x10401e0 * 7 1000' \
        '4 0x400 * 1000 1000' '4 0x8000 * 400 1000' '4 0x8100 * 100 1000' '4 0x8200 * 200 1000' '4 0x8300 * 300 1000' \
        '4 0x8400 * 150 1000' '4 0x8700 * 250 1000' '20 0xcf05 * 100 1000' '21 0xcf05 * 20 1000'
    intel_pmu cpu 4 events/slots=event=0,umask=4 events/topdown-{retiring=umask=0x80,bad-spec=umask=0x81} \
        events/topdown-{fe-bound=umask=0x82,be-bound=umask=0x83,heavy-ops=umask=0x84,mem-bound=umask=0x87}
    for unit in 0 1; do pmu uncore_imc_$unit 2$unit cpumask=0 format/{event=config:0-7,umask=config:8-15}; done
    cpuinfo GenuineIntel 6 "$1"
}

# define FORMULA...: adds the metrics m0, m1 and so on, as the group Mine.
define() {
    jq -n '[$ARGS.positional | to_entries[] | {MetricName: "m\(.key)", MetricExpr: .value, MetricGroup: "Mine"}]' \
        --args -- "$@" >perf/x86/bigcore/more-metrics.json
}

# gives 'VALUE FORMULA'...
gives() {
    define "${@#* }"
    json -e faults -M mine -- true
    assert_equal "$(query -c '[.events[1:][].value]')" "[$(IFS=, && echo "${*%% *}")]"
}

@test "-e and -M take a metric, with its scale and unit, and -M takes a group" {
    big_core 0x8f
    json -e share,SHARE:u -M among_events -- true
    holds '[.events[] | [.value, .unit, .scope, .is_ratio]] == [[25, "%", "all", true], [25, "%", "user", true], [2, null, "all", true]]'
    json -M shares,Ratios --metric 'half=share / 2' -- true
    holds '[.events[] | [.name, .value]] == [["share", 25], ["among_events", 2], ["half", 12.5]]'
    json -e read_rate -- true
    holds '.events[0].unit == "MB/s" and (.events[0].value * .elapsed_ns / 1e9 / (120 * 64 / 1e6) - 1 | fabs) < 1e-9'
    refused "did you mean 'Shares'" -M sharess -- true
    refused "did you mean 'read_rate'" -e read_rat -- true
}

@test "perf's operators and functions" {
    big_core 0x8f
    gives '610 TEST.A + TEST.B * TEST.C' '20 TEST.D - (TEST.C - TEST.A)' '0 TEST.D - TEST.C - TEST.A' \
        '20 TEST.D / (TEST.B / TEST.A)' '-30 -TEST.A - TEST.B' '50 TEST.C--TEST.B' '2 TEST.B % 6' '0.05 TEST.A*5e-3' \
        '10 min(TEST.A, TEST.B)' '40 max(TEST.A, 2*TEST.B)' '3 d_ratio(TEST.C, TEST.A)' '0 d_ratio(TEST.C, TEST.A - 10)' \
        'null TEST.C / (TEST.A - 10)' '1 TEST.A < TEST.B | TEST.A > TEST.B & 0' '0 TEST.A < TEST.B ^ 1' '8 TEST.A & TEST.D' \
        '30 TEST.B if TEST.A > 10 else TEST.C if TEST.A > 9 else TEST.D' '21 1 + (TEST.B if TEST.A else TEST.C)' \
        '7 cpu@TEST.A\,cmask\=1\,edge@' '7 TEST.A@cmask\=1\,edge@' '20 cpu@event\=0xe0\,umask\=2@' \
        '60 UNC_M_READS / source_count(UNC_M_READS)' '100 imc_0@UNC_M_READS@' '0.5 2 * share' \
        '10 TEST.A if has_event(TEST.B) else 0' '5 cycles\-t if has_event(cycles\-t) else 5'
}

@test "the literals describe this machine, and a branch that they rule out is not opened" {
    big_core 0x8f
    put sys/devices/system/cpu/present 0-7
    put sys/devices/system/cpu/smt/active 1
    for cpu in 0 1; do
        put sys/devices/system/cpu/cpu$cpu/topology/core_cpus_list $cpu
        put sys/devices/system/cpu/cpu$cpu/topology/package_cpus_list 0-1
        put sys/devices/system/cpu/cpu$cpu/topology/die_cpus_list 0-1
    done
    sed -i 's/Scripted/Scripted @ 2.10GHz/' "$HWCOUNT_MACHINE/proc/cpuinfo"
    gives '10 TEST.A if #SMT_on else TEST.D' '20 TEST.B if #core_wide < 1 else NO.SUCH_EVENT' '8 #num_cpus' \
        '2 #num_cpus_online' '2 #num_cores' '1 #num_dies' '1 #num_packages' '0 #has_pmem' '2100000000 #SYSTEM_TSC_FREQ'
    run -1 grep -q 0x4e0 "$HWCOUNT_MACHINE/opens"
    define '#core_wide'
    json -a -e m0,faults -- true
    holds '.events[0].value == 1'
}

@test "a metric that needs what this machine lacks is null, with the cause" {
    big_core 0x8f
    define 'TEST.A / NO.SUCH_EVENT' 'cstate_pkg@c2\-residency@' '#slots' '#new_literal' 'cpu@TEST.A@R' 'm0 + 1' 'TSC'
    json -e faults -M mine -- true
    holds '[.events[1:][] | select(.value == null) | .missing]
        == ["NO.SUCH_EVENT", "cstate_pkg/c2-residency/", "#slots", "#new_literal", "cpu/TEST.A/R", "NO.SUCH_EVENT", "SYSTEM_TSC_FREQ"]'
    holds '.events | (.[2].reason | test("no PMU .cstate_pkg")) and (.[5].reason | test("retire latency"))'
    machine
    cpuinfo GenuineIntel 6 0x8f
    refused "no PMU" -M tma_l1_bound -- true
}

@test "a damaged formula gets its file, line and character, and spoils no other" {
    big_core 0x8f
    define 'TEST.A + (TEST.B' 'TEST.A TEST.B' 'sqrt(TEST.A)' '1 + m4' 'm3' 'TEST.A if 1' "$(printf '(%.0s' {1..5000})"
    json -e share -M mine -- true
    holds '.events[0].value == 25 and all(.events[1:][]; .value == null)'
    holds '.events[1].reason | test("bigcore/more-metrics.json:3: .* m0 at character 17: an operator or a ... is missing")'
    holds '[.events[2:][].reason | sub(".*: "; "")] == ["an operator is missing", "hwcount does not know the function sqrt",
        "the formula of m3 depends on itself", "the formula of m3 depends on itself", "an \u0027else\u0027 is missing", "it nests too deeply"]'
    sed -i '4s/,$//' perf/x86/bigcore/more-metrics.json
    refused "bigcore/more-metrics.json:5:" -M share -- true
}

@test "metrics that double in size at each step are refused quickly" {
    big_core 0x8f
    local formulas=(TEST.A)
    for step in {0..59}; do formulas+=("m$step + 2 * m$step"); done
    define "${formulas[@]}"
    refused "too long" -e m60 -- true
}

@test "a metric's events are a group, unless its constraint forbids that" {
    big_core 0x8f
    local constraint watchdog members
    while read -r constraint watchdog members; do
        echo "[{\"MetricName\": \"m\", \"MetricExpr\": \"TEST.A / TEST.B\", \"MetricConstraint\": \"$constraint\"}]" \
            >perf/x86/bigcore/more-metrics.json
        put proc/sys/kernel/nmi_watchdog "$watchdog"
        json -e m -- true
        assert_equal "$constraint $(opens | grep '^4 0x2e0' | tail -n 1 | cut -d' ' -f5)" "$constraint $members"
    done <<'END'
none 1 member
NO_GROUP_EVENTS 0 leader
NO_GROUP_EVENTS_NMI 0 member
NO_GROUP_EVENTS_NMI 1 leader
NO_GROUP_EVENTS_SMT 1 member
END
}

@test "a threshold is judged where its events are counted anyway" {
    big_core 0x8f
    json -e share,tma_retiring,tma_l1_bound,tma_backend_bound -- true
    holds '[.events[].threshold] == ["over", "under", null, "over"]'
    run -0 hwcount-scripted -e share -- true
    assert_line --regexp '25.* % +share +over its threshold'
}

@test "the deeper levels are a tree that opens the nodes over their thresholds" {
    big_core 0x8f
    json -M topdown3 -- true
    holds '[.events[] | [.name[4:], .level, .parent[4:]?, (.value * 1000 | round), .threshold]] == [
        ["retiring", 1, null, 400, "under"], ["heavy_operations", 2, "retiring", 150, "under"],
        ["backend_bound", 1, null, 300, "over"], ["memory_bound", 2, "backend_bound", 250, "over"],
        ["l1_bound", 3, "memory_bound", 53, "under"], ["dram_bound", 3, "memory_bound", 750, "over"]]'
    run -0 hwcount-scripted -M topdown6 --export-json saved.json -- true
    assert_equal "$(grep tma_ <<<"$output" | sed 's/ *█.*<-/ <-/; s/ *[█▏▎▍▌▋▊▉].*//; s/  *\([0-9]\)/ \1/')" "$(
        cat <<'END'
  tma_retiring 40.0%
  tma_backend_bound 30.0%
  └ tma_memory_bound 25.0%
    ├ tma_l1_bound 5.3%
    └ tma_dram_bound 75.0%
      └ tma_mem_latency 50.0% <- look here
END
    )"
    assert_equal "$(hwcount-scripted report saved.json | grep tma_)" "$(grep tma_ <<<"$output")"
    HWCOUNT_EVENT_FILES='' refused "--event-files" -M topdown3 -- true
}

@test "a tree that overfills the counters says so, and --passes counts it" {
    big_core 0x8f 'counters 8 0'
    json -M topdown4 -- true
    holds 'any(.notes[]; test("--passes"))'
    json -M topdown4 --passes -- true
    holds '.passes == 2 and .notes == [] and .events[-1].value == 0.5 and .events[-1].threshold == "over"'
}

@test "Intel's format, with its aliases, suffixes and thresholds" {
    big_core 0xad '4 0x1ae * 50 1000' '4 0x10401ae * 5 1000' '4 0xc0 * 1000 1000'
    export HWCOUNT_EVENT_FILES=intel
    json -M rates -e one_channel,sampled,strange -- true
    holds '[.events[].value] == [1000, 100, null, null] and .events[0].scope == "user"'
    holds '.events[3].reason | test("suffix :z9")'
    put sys/devices/system/cpu/smt/active 1
    json -M issue -- true
    holds '.events[0] | .value == 10 and .unit == "%"'
    json -M topdown3 -- true
    holds '[.events[] | [.name, .parent, .value, .threshold]] == [["Backend_Bound", null, 0.3, "over"], ["Core_Bound", "Backend_Bound", 0.05, "under"]]'
    json -e tma_core_bound -- true
    holds '.events[0].value == 0.05'
}

@test "each kind of core has its own metrics" {
    machine '4 0x1e0 * 700 700' '10 0x2e0 * 30 300' '1 9 0 0 700' '1 9 1 0 300'
    intel_pmu cpu_core 4 cpus=0
    intel_pmu cpu_atom 10 cpus=1
    cpuinfo GenuineIntel 6 0x97
    json -M both -e base:u,cpu_atom/base/ -- true
    holds '[.events[] | [.name, .value]] == [["cpu_core/scaled/", 1400], ["cpu_atom/scaled/", 90],
        ["cpu_core/base/:u", 700], ["cpu_atom/base/:u", 30], ["cpu_atom/base/", 30]]'
    refused "name one, as in cpu_core/base/" --metric 'x=2 * base' -- true

    machine '4 0x1e0 * 700 1000'
    intel_pmu cpu 4 events/slots=event=0,umask=4
    cpuinfo GenuineIntel 6 0x97
    json -M both -- true
    holds '[.events[] | [.name, .value]] == [["scaled", 1400]]'
}

@test "an Arm core's metrics inherit from the architecture's, and may depend on its revision" {
    local revision share
    for revision in 2=0.4 3=0.2; do
        machine '8 0x4005 * 80 1000'
        pmu armv8_pmuv3_0 8 cpus=0-1 format/event=config:0-15 caps/slots=0x05
        put proc/cpuinfo 'CPU implementer : 0x41' 'CPU architecture: 8' 'CPU variant : 0x0' 'CPU part : 0xd49' "CPU revision : ${revision%=*}"
        json -M topdown3,wide_stalls -- true
        share=${revision#*=}
        holds "[.events[] | [.value, .unit]] == [[$share, null], [400, \"slots\"]]"
    done
}

@test "list and explain show metrics and their groups" {
    big_core 0x8f
    json list --family vendor shares
    holds '.events | map([.name, .is_metric, .available, .description]) == [["share", true, true, "A part of a whole"]]'
    json list --family vendor
    holds '.sets[] | select(.name == "Ratios") | .events == "share, among_events"'
    json explain share
    holds '.events[0] | .formula == "TEST.A / (TEST.A + TEST.C) * 100" and [.operands[].attr.config] == ["0x1e0", "0x3e0"]'
    holds 'any(.events[0].fields[]; .name == "threshold" and .value == "share > 0.2")'
}

@test "a field that hwcount does not know is never dropped in silence" {
    big_core 0x8f '4 * * 1 1000'
    pmu cpu 4 format/umask=config:8-15,40-47
    echo '[{"EventName": "NEW.MASK", "EventCode": "1", "UMask": "2", "UMask2": "0x3"},
        {"EventName": "NEW.NUMBER", "EventCode": "1", "UMask3": "0x1"}, {"EventName": "NEW.ZERO", "EventCode": "1", "UMask3": "0x00"},
        {"EventName": "NEW.TEXT", "EventCode": "1", "Remark": "take care"}]' >perf/x86/bigcore/new.json
    json explain new.mask
    holds '.events[0].attr.config == "0x30000000201"'
    json -e new.number,new.zero,new.text -- true
    holds '.events | map(.value) == [null, 1, 1] and (.[0].reason | test("field UMask3")) and .[1].notes == [] and (.[2].notes[0] | test("field Remark"))'
}
