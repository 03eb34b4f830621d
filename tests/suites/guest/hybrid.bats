#!/usr/bin/env bats
# The command on Linux's own driver for Alder Lake, with a P-core and an E-core. hybrid.job has the cases.
load ../helpers
load common
load x86

setup_file() {
    prepare_x86 || return 0
    boot_x86 alderlake "$guest/hybrid.job"
}

# part INDEX KIND: the jq expression for an event's value on one kind of core.
part() {
    echo "(.events[$1].parts[] | select(.pmu == \"cpu_$2\") | .value)"
}

on_core='.parts[] | select(.pmu == "cpu_core").value'
on_atom='.parts[] | select(.pmu == "cpu_atom").value'

@test "generic events and presets are summed over both kinds of core" {
    result counts
    near '.events[0].value' 40000000
    near "$(part 0 atom)" 20000000
    near '.events[1].value' 6000000
    near '.events[2].value' 2000000
    holds 'all(.events[]; .status == "counted")'
    result whole-cpu
    near '.events[0].value' 20000000 0.03
}

@test "each kind of core has its own formula and encoding" {
    result formulas
    near "$(part 0 core)" $((0x151 * 20))
    near "$(part 0 atom)" $((0x8d1 * 20))
    holds '.events[0].match == "approximate"'
    near '.events[1].value' 4000000
    result vendor
    near "$(part 0 core)" $((0x1ae * 20))
    near "$(part 0 atom)" $((0xe * 20))
}

@test "a libpfm4 name is a total only if every kind of core counted it" {
    result architectural
    near '.events[0].value' 40000000
    result libpfm
    holds '.events[0] | .value == null and (.reason | test("cpu_atom cores cannot count it"))'
}

@test "a libpfm4 that knows Alder Lake has its wrong encodings mended on each kind of core" {
    result doctor
    holds 'any(.findings[]; .name == "libpfm4")'
    [[ $(query '.findings[] | select(.name == "libpfm4").status') == ok ]] || skip "this libpfm4 does not know it"
    result newer-libpfm
    near '.events[0].value' 40000000 0.02
    near '.events[1].value' $((0x4a4 * 20))
}

@test "an event of the P-cores alone is a total only if the program stayed there" {
    result p-only-on-p
    near '.events[0].value' $((0x2424 * 20))
    result p-only-both
    holds '.events[:2] | all(.value == null and (.reason | test("no total.*taskset -c 0")))'
    near '.events[2].value' 20000000
    holds '.events[2].notes[0] | test("covers only the (4[5-9]|5[0-5])[.0-9]*% of the run")'
}

@test "an event of a kind of core on which the program never ran is null, and fails --strict" {
    result p-only-on-e
    holds '.events[0] | .value == null and (.reason | test("never ran on cpu_core"))'
    outcome p-only-strict 125
    says "not every event was counted as asked"
}

@test "multiplexing is scaled on each kind of core" {
    result scaled
    near '.events[0].value' 200000000 0.02
    near "$(part -1 core)" $((0xce0 * 100)) 0.02
    near "$(part -1 atom)" $((0xce0 * 100)) 0.02
    holds '.events[-1].status == "scaled"'
}

@test "-I reports no multiplexing where there was none, and its ticks add up" {
    look_at_ticks ticks
    holds '.ticks | length > 3 and all(.[].events[]; .status == "counted")'
    holds '([.ticks[].events[0].value] | add) == .total.events[0].value'
    near '.total.events[0].value' 140000000
}

@test "passes may run on different kinds of core" {
    result passes
    holds '.passes == 2 and all(.events[]; .status == "counted")'
    near '.events[0].value' $((0x1e0 * 20))
    near '.events[7].value' $((0x8e0 * 20))
}

@test "a group that needs the watchdog's counter is refused, and --passes plans around it" {
    outcome watchdog-full 125
    says "the NMI watchdog holds one counter"
    result watchdog-passes
    holds '.passes == 2 and all(.events[].parts[]; .status == "counted" and .value > 0)'
}

@test "record samples both kinds of core" {
    result record
    near .samples 80 0.03
}

@test "the library counts, and calls back on overflow, on each kind of core" {
    for kind in p e; do
        library_counted library-$kind
    done
}

@test "a read takes one system call for each kind of core, as doctor says" {
    assert_equal "$(calls_per_read reads)" 2
    result doctor
    holds 'any(.findings[]; .name == "user-reads" and (.value | test("a system call for each kind of core")))'
    holds '[.pmus[] | select(.kind == "core") | .counters] == [6, 8]'
}

@test "topdown events get slots as their leader on the P-core alone" {
    result slots
    near '.events[0].value / .events[1].parts[0].value' 0.4
    # The E-core's is an ordinary event. It has 5 slots a cycle, and 2 cycles an instruction.
    near '.events[2].value' '20000000 * 10 * 0.2' 0.03
}

@test "top-down gives each kind of core its own shares" {
    result p-topdown2
    has_shares big 12
    result e-topdown2
    has_shares atom 10
    for name in topdown-both topdown-repeats; do
        result $name
        has_shares big 12 . "$on_core"
        has_shares atom 10 . "$on_atom"
        holds '.events[0].parts | all(.time_share > 0.4) and (map(.time_share) | add - 1 | fabs < 1e-9)'
        # The total weighs each kind by its slots: 6 a cycle and 5.
        near '.events[0].value' '(6 * 0.4 + 5 * 0.2) / 11' 0.04
    done
}

@test "top-down works with -I, -p, -r and compare on each kind of core" {
    local kind
    for kind in p:big e:atom; do
        look_at_ticks "${kind%:*}-ticks"
        holds '.ticks | length >= 3'
        has_shares "${kind#*:}" 4 '.ticks[], .total'
        for name in attach repeats; do
            result "${kind%:*}-$name"
            has_shares "${kind#*:}" 4
        done
        result "${kind%:*}-compare"
        has_shares "${kind#*:}" 4 '.results[]'
    done
}

@test "the tree of the kind that ran most comes first, and one that hardly ran gets no advice" {
    outcome tree
    assert_equal "$(grep -oE 'On cpu_[a-z]+|Next:' <<<"$output" | xargs)" "On cpu_atom Next: On cpu_core"
    assert_line --regexp '^  On cpu_atom, for 9[0-9.]+% of the run'
    assert_line --regexp '^  ├ tma-fetch-latency +28\.2% .* <- look here$'
}

@test "a kind of core on which nothing ran shows no share of 0" {
    outcome one-node
    assert_line --regexp '0\.400 +on cpu_core'
    refute_output --partial cpu_atom
}

@test "the self-test visits each kind of core" {
    result self-test
    holds '[.self_test[] | select(.event == "instructions") | [.pmu, .verdict]] | sort == [["cpu_atom", "right"], ["cpu_core", "right"]]'
}
