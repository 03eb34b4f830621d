#!/usr/bin/env bats
# bats file_tags=long
# The command on Linux's own Intel and AMD drivers, on CPUs with one kind of core. x86.job has the cases.
load ../helpers
load common
load x86

CPUS=(skylake icelake sapphirerapids alderlake-p zen3 zen4)

setup_file() {
    local cpu
    prepare_x86 || return 0
    for cpu in "${CPUS[@]}"; do
        results=$BATS_FILE_TMPDIR/$cpu boot_x86 "$cpu" "$guest/x86.job"
    done
}

# on CPU: later cases are that guest's.
on() {
    echo "on $1"
    # shellcheck disable=SC2034 # common.bash reads it
    results=$BATS_FILE_TMPDIR/$1
}

# A raw event counts its own code in each million instructions.
code='(.name | capture("^r(?<hex>[0-9a-f]{3})").hex | explode
    | reduce .[] as $digit (0; 16 * . + $digit - (if $digit > 57 then 87 else 48 end)))'

raw_events_are_right() {
    holds "[.events[] | .value / $code / $1] | length > 3 and all(. - 1 | fabs < 0.02)"
}

@test "a group counts each generic event" {
    for cpu in "${CPUS[@]}"; do
        on "$cpu"
        result counts
        near '.events[0].value' 20000000 0.001
        holds '.events[0].value as $all | [.events[].value / $all * 100 | round] == [100, 200, 20, 1]'
        holds 'all(.events[]; .status == "counted" and .source == "hardware")'
    done
}

@test "presets, and a Pentium 4 name, take each CPU's own events" {
    for cpu in "${CPUS[@]}"; do
        on "$cpu"
        result presets
        near '.events[0].value' 3000000
        near '.events[1].value' 1000000
        near '.events[2].value' 4000000
        near '.events[3].value' 1000000
    done
}

@test "multiplexed events are scaled, in a weak group too" {
    for cpu in "${CPUS[@]}"; do
        on "$cpu"
        for name in scaled weak; do
            result $name
            holds '.events[-1] | .status == "scaled" and .running_ns < .enabled_ns'
            raw_events_are_right 100
        done
    done
}

# This kernel loses enabled time when a child exits while its event waits for a counter.
@test "an event that short children did not count all along is scaled by their whole time" {
    for cpu in "${CPUS[@]}"; do
        on "$cpu"
        result children
        # The children execute 120 million instructions, of a nanosecond each.
        holds '[.events[1:][] | select(.value)] | length > 3 and all(.enabled_ns > 120e6)'
        # The raw count shows how many of them an event missed. The manual lets 1% of the run go unscaled.
        # Which events miss some depends on when the kernel rotates them, and it may be the first alone.
        holds ".events | map(select(.value and (120 - .raw / ($code // 1e6)) * 1e6 > 0.01 * .enabled_ns))
            | length > 0 and all(.status == \"scaled\")"
    done
}

@test "--passes counts each event for a whole run" {
    for cpu in "${CPUS[@]}"; do
        on "$cpu"
        result passes
        holds '.passes > 1 and all(.events[]; .status == "counted")'
        raw_events_are_right 20
    done
}

@test "a group that needs the watchdog's counter is refused, and --passes plans around it" {
    for cpu in "${CPUS[@]}"; do
        on "$cpu"
        result full
        holds 'all(.events[]; .status == "counted")'
        outcome watchdog-full 125
        says "the NMI watchdog holds one counter"
        result watchdog-passes
        holds '.passes == 2 and all(.events[]; .status == "counted")'
        raw_events_are_right 20
    done
}

@test "record takes one sample for each period" {
    for cpu in "${CPUS[@]}"; do
        on "$cpu"
        result record
        near .samples 40 0.03
    done
}

@test "the library counts, and calls back on overflow" {
    for cpu in "${CPUS[@]}"; do
        on "$cpu"
        library_counted library
    done
}

@test "a read takes no system call, as doctor says, or one where rdpmc is off" {
    for cpu in "${CPUS[@]}"; do
        on "$cpu"
        assert_equal "$(calls_per_read user-reads) $(calls_per_read kernel-reads)" '0 1'
        result doctor
        holds '[.findings[] | select(.name | IN("user-reads", "presets", "hardware")).status] == ["ok", "ok", "ok"]'
    done
}

@test ":p is counted with a note, and record says why it cannot be sampled" {
    on sapphirerapids
    result precise
    near '.events[0].value' 4000000
    holds '.events[0].notes[0] | test("precise")'
    outcome record-precise 125
    says "that takes Intel's PEBS"
}

@test "Alder Lake without E-cores says that it has none" {
    on alderlake-p
    outcome no-atom 125
    says "no CPU of the kind cpu_atom is online"
}

@test "slots leads the topdown events unasked, wherever they stand" {
    for cpu in icelake sapphirerapids alderlake-p; do
        on "$cpu"
        result slots
        near "$(value topdown-retiring) / $(value slots)" 0.4
        near "$(value topdown-be-bound) / $(value slots)" 85/255
        near "$(value slots) / $(value cycles)" "$([[ $cpu == icelake ]] && echo 5 || echo 6)"
    done
}

@test "top-down levels 1 and 2 give the model's shares, beside the watchdog too" {
    for cpu in skylake icelake sapphirerapids alderlake-p zen4; do
        on "$cpu"
        result topdown
        has_shares big 4
        # Level 1 is one group, so all of it comes from the same time.
        holds 'all(.events[]; .status == "counted")'
        for name in topdown2 watchdog-topdown; do
            result $name
            # Skylake derives these two from the instructions, which the model's shares ignore.
            [[ $cpu != skylake ]] || has_shares big 10 'del(.events[1, 2])'
            [[ $cpu == skylake ]] || has_shares big 12
        done
    done
    on zen3
    outcome topdown 125
    says "this CPU has no top-down events"
}

@test "top-down works with -I, -p, -r and compare" {
    for cpu in icelake sapphirerapids zen4; do
        on "$cpu"
        look_at_ticks topdown-ticks
        holds '.ticks | length >= 3'
        has_shares big 4 '.ticks[], .total'
        result topdown-attach
        has_shares big 4
        result topdown-repeats
        has_shares big 4
        holds '.runs == 2'
        result topdown-compare
        has_shares big 4 '.results[]'
        # The model gives the other thread of a core no slots, and there is no ratio to 0.
        holds '[.comparisons[] | select(.event | startswith("tma-") and . != "tma-smt-contention") | .ratio]
            | length == 4 and all(. - 1 | fabs < 0.01)'
    done
}

@test "top-down works for each thread, and for an ordinary user" {
    on sapphirerapids
    result threads
    has_shares big 4 '.threads[] | select(.name == "loop-20m")'
    result user
    has_shares big 4
    holds 'all(.events[]; .scope == "user")'
}

@test "the tree marks the node that matters, and names the next command" {
    on sapphirerapids
    outcome tree
    assert_line --regexp '^  tma-retiring +40\.0%  █{10}$'
    assert_line --regexp '^  ├ tma-memory-bound +23\.5% .* <- look here$'
    assert_equal "$(grep -c 'look here' <<<"$output")" 1
    assert_line '  Next: hwcount record -e cache-misses -- loop-20m'
}

@test "a name that libpfm4 encodes wrongly gets its own count, or none" {
    on sapphirerapids
    result libpfm
    near '.events[0].value' $((0x4a4 * 20))
    near '.events[1].value' 40000000
    # Debian 12's libpfm4 has this name wrong, and Debian 13's has it right.
    holds '.events[2] | .value != null or (.reason | test("encodes .* wrongly"))'
    [[ $(query '.events[2].value') == null ]] || near '.events[2].value' $((0x4a4 * 20)) 0.02
}

@test "-d adds the caches' events" {
    on sapphirerapids
    result detail
    holds '[.events[-4:][] | select(.value > 0).name] == ["L1-dcache-loads", "L1-dcache-load-misses", "LLC-loads", "LLC-load-misses"]'
}

@test "tracepoints take patterns and filters" {
    on sapphirerapids
    result pattern
    holds '[.events[] | [.name, .value]] == [["syscalls:sys_enter_getppid", 7], ["syscalls:sys_exit_getppid", 7]]'
    result filter
    holds '[.events[].value] == [1, 2]'
    outcome bad-filter 125
    says "the kernel does not take the filter 'cuont == 2'"
}

# Release 0.1.0 made the files in baselines/ in these guests, with every preset that it could count.
@test "a baseline of presets that the first release saved is still judged, with the same counts" {
    for cpu in icelake zen4; do
        on "$cpu"
        result baseline
        holds --slurpfile old "$guest/baselines/$cpu.json" '.verdict == "pass"
            and [.comparisons[].event] == [$old[0].events[].name]
            and all(.comparisons[]; .value / .baseline - 1 | fabs < 0.01)'
    done
}

# TEST.A, TEST.B, TEST.C and TEST.D have the codes 480, 736, 992 and 1248.
@test "a vendor's metrics, and its tree with slots at the head of their group" {
    on sapphirerapids
    result metrics
    near "$(value share)" '100 * 480 / (480 + 992)'
    near "$(value among_events)" '736 / 480'
    result deep-tree
    near "$(value tma_memory_bound)" '60 / 255' 0.04
    near "$(value tma_dram_bound)" '992 / 1248'
    holds '[.events[] | select(.threshold == "over").name[4:]] == ["backend_bound", "memory_bound", "dram_bound", "mem_latency"]'
}

# The model counts a branch for every five instructions, and two cycles for each, whatever runs.
@test "the self-test says wrong where the counts are made up" {
    on sapphirerapids
    result self-test
    holds '["instructions", "multiplexing", "sampling", "user-reads"] - [.self_test[] | select(.verdict == "right").event] == []'
    holds '["branches", "cycles", "cache-misses", "PAPI_DP_OPS"] - [.self_test[] | select(.verdict == "wrong").event] == []'
}
