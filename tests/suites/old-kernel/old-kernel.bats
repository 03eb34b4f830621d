#!/usr/bin/env bats
# hwcount where the system calls that came after Linux 4.18 are refused.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$HWCOUNT_BUILD/tests/suites/old-kernel:$PATH
    hwcount="timeout -s KILL 60 old-kernel hwcount"
}

@test "-p ends when the process does, reaped or not" {
    # The process ends at the first tick, which shows that hwcount has attached.
    start sh -c 'until [ -s report ]; do sleep 0.01; done & echo $! >pid; exec sleep 100'
    await test -s pid
    started+=("$(cat pid)")
    json -e task-clock -I 10 -p "$(cat pid)"
    holds -s '.[-1] | .kind == "stat" and .events[0].status == "counted"'
}

@test "a pipe ends though a process is left to close a tracepoint" {
    unshare -m true 2>/dev/null || skip "needs root"
    timeout -s KILL 60 unshare -m sh -c 'mount -t tracefs nodev /sys/kernel/tracing
        old-kernel hwcount --json -e syscalls:sys_enter_write -- sh -c "echo >x" | cat >report'
    look_at report
    holds '.events[0].value == 1'
}

@test "each run of a series sees the end of piped input" {
    assert_equal "$({ echo a && sleep 0.1; } | $hwcount -o out -r 3 cat | xargs)" "a a a"
}

@test "the simulator, regions and record work" {
    json record -e faults -- known pages 100
    holds '.sum.value >= 100'
    json --regions -e faults -- true
    [[ $(uname -m) == x86_64 ]] || return 0
    json --simulate -e instructions -- sh -c 'true | cat'
    holds '.events[0].value > 100000'
}
