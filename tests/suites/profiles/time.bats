#!/usr/bin/env bats
# --timeline, --time, and what --off-cpu says of each wait.
load common

# stretch_of FUNCTION: from the first to the last slice in which it is the heaviest, and one more on each side.
stretch_of() {
    query --arg name "$1" '.timeline.slice_ns as $slice | [.rows[] | select(.name == $name)]
        | "\((.[0].from_ns - $slice) / 1e6)-\((.[-1].to_ns + $slice) / 1e6)ms"'
}

@test "the timeline finds a spike, and --time shows only that" {
    build phases -O1 -g -pthread
    hwcount record -e faults:u --json -o saved ./phases spike
    json report --timeline saved
    holds '([.rows[].total] | add) == .sum.value and .rows[0].from_ns == 0 and .rows[-1].to_ns == .timeline.to_ns'
    holds '[.rows[] | select(.name == "spike")] | .[0].from_ns >= 299e6'
    holds '([.rows[] | select(.name == "after")][0].from_ns - [.rows[] | select(.name == "spike")][-1].to_ns) >= 290e6'
    local spike
    spike=$(stretch_of spike)
    json report --time "$spike" --lines saved
    holds '(.functions[0] | .name == "spike" and .self == 2000 and .lines[0].self == 2000) and .timeline.stretch'
    holds 'all(.functions[] | select(.name == "after"); .total == 0) and .samples == .sum.value'
    cp report stretch
    hwcount report --json stretch | cmp - stretch
    run -0 hwcount report --time "$spike" --timeline --folded folded saved
    assert_line --regexp '^ +[0-9.]+s-[0-9.]+s +[0-9,]+ .* spike +phases$'
    refute_output --partial after
    stack_has 'spike(;touch)?' 2000
    refused "--time lies outside the profile" report --time 1h- saved
}

@test "record --time keeps nothing from outside the stretch" {
    build phases -O1 -pthread
    json record -e faults:u --time 0-250ms ./phases spike
    holds 'all(.functions[]; .name | IN("spike", "after") | not) and .timeline.to_ns == 250e6 and .warnings == []'
    json record --off-cpu --time 0.9-1s sleep 1
    holds '.sum.value <= 100e6 and .sum.value > 0 and .timeline.from_ns == 900e6 and any(.stacks[]; .longest_ns > 900e6)'
}

@test "a longer recording has wider slices, and loses nothing to them" {
    json record --off-cpu --timeline sleep 2.1
    holds '.timeline.slice_ns == 5e6 and ([.rows[].total] | add) == .sum.value and .sum.value >= 2.09e9'
    holds '[.rows[] | select(.total == 5e6)] | length >= 418'
}

@test "times that make no stretch, and profiles without times, are refused" {
    local stretch
    for stretch in 1s 2s-1s 1s-2s-3s; do
        refused "a start and a later end" record --time $stretch true
    done
    refused "has no timeline" report --timeline "$tests/fixtures/format-1/record.json"
    needs_x86_64
    refused "cannot go with the simulator" record --simulate --timeline true
}

@test "--off-cpu counts each stack's waits, and sets idle threads apart" {
    build phases -O1 -pthread
    json record --off-cpu --flamegraph graph.svg ./phases pool
    local of='(.functions | map(.name) | index($name)) as $at | [.stacks[] | select(.functions | index($at))]'
    # Without privilege, the stack of a wait is missed if hwcount gets no CPU while it lasts.
    ((EUID)) || holds --arg name brief "$of"' | (map(.waits) | add) == 10 and (map(.longest_ns) | max) >= 9.9e6'
    holds --arg name lengthy "$of"' | length == 1 and (.[0] | .waits == 1 and .longest_ns == .value and .value >= 199e6)'
    holds '[.threads[] | select(.idle)] | length == 20'
    run -0 hwcount report "$document"
    assert_line --regexp ' 1 +([0-9.]+ ms +){2,3}from .*lengthy < main'
    [[ $output == *lengthy*"20 idle threads are left out"*"from idle"* ]] || fail "$output"
    grep -q '20 idle threads are left out' graph.svg
    run -1 grep '<title>idle ' graph.svg
}

@test "a preempted thread waits for a CPU where it was running, and does not block" {
    build phases -O1 -pthread
    json record --off-cpu taskset -c "$(first_cpu)" ./phases crowd
    # Whichever ends second has waited for all of the other's time, or else was blocked in wait().
    holds '.cpu_wait_ns + .sum.value >= 99e6 and .cpu_wait_ns == ([.other_events[].sum.value] | add)'
    holds 'all(.functions[]; .name != "spin" or .total == 0)'
    json report -e preempted "$document"
    holds '.sum.value > 0'
    ((EUID)) || holds 'any(.functions[]; .name == "spin" and .total > 0)'
    run -0 hwcount report "$document"
    says "for a CPU"
}

# waited_as_counted AMOUNT: in the profile "saved", that expression adds up over the two kinds of wait for a
# CPU to what woken.c has printed. The kernel reads its clock some microseconds apart for the two.
waited_as_counted() {
    local event amounts=0
    for event in preempted woken; do
        json report -e $event saved
        amounts+=" + $(query "[$1] | add // 0")"
    done
    holds --argjson counted "$(<counted)" "$amounts"' | . > 0.95 * $counted[0] and . < 1.05 * $counted[1] + 1e6'
}

record_woken() {
    build woken -O1 -pthread -D_GNU_SOURCE
    "$@" hwcount record --json -o saved --off-cpu taskset -c "$(first_cpu)" ./woken >counted
    look_at saved
}

@test "any user gets the time from each wake-up to the CPU from schedstat" {
    [[ -e /proc/self/schedstat ]] || skip "needs schedstat"
    record_woken as_ordinary_user
    ((EUID)) || holds '.other_events[1].sum | .name == "woken" and .via == "schedstat"'
    waited_as_counted '. as $p | .paths[] | select($p.threads[.thread].name == "server") | .leaves[][1]'
}

@test "root gets it by stack, from the tracepoint or in a container from schedstat" {
    needs_root
    unshare -pf --mount-proc true || skip "cannot make namespaces"
    grep -qw tracefs /proc/filesystems || skip "needs tracefs"
    record_woken unshare -pf --mount-proc
    holds '.other_events[1].sum.via == "schedstat"'
    waited_as_counted '. as $p | .paths[] | select($p.threads[.thread].name == "server") | .leaves[][1]'
    [[ $(readlink /proc/self/ns/pid) == 'pid:[4026531836]' ]] || skip "runs in a container"
    record_woken unshare -m sh -c 'mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
        exec "$@"' -
    holds '.other_events[1].sum.via == "sched:sched_wakeup"'
    waited_as_counted '.functions[] | select(.name == "serve").total'
    # Two stretches add up to the whole, in each event.
    json report --time 0-100ms saved
    cp report first
    json report --time 100ms- saved
    holds --slurpfile first first --slurpfile whole saved \
        '[., $first[0], $whole[0] | [.sum, .other_events[].sum | .value] + [.cpu_wait_ns // 0]] | transpose | all(.[0] + .[1] == .[2])'
}
