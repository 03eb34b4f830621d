#!/usr/bin/env bats
# -I, -D and --timeout.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

@test "ticks are JSON Lines that sum to the total, and idle ones are a true 0" {
    json -I 20 -e "$(watch),faults" -- sh -c 'known writes 3000; sleep 0.3; known writes 2000'
    holds -s '.[-1].kind == "stat" and (.[:-1] | all(.kind == "interval"))'
    holds -s '.[-1].events[0].value == 5000'
    holds -s '[.[-1].events[].value] == ([.[:-1][] | [.events[].value]] | transpose | map(add))'
    holds -s 'any(.[:-1][].events[1]; .value == 0 and .status == "counted")'
}

@test "no tick comes before its deadline, and at most one for each" {
    json -I 10 -e faults -- sleep 0.3
    holds -s '[.[:-2][].time_ns / 1e7 | floor] | .[0] >= 1 and . == unique'
}

@test "a deadline that passes while the wait is being worked out is no error" {
    hwcount --csv -o /dev/null -I 0.01 -e faults -- sleep 1
}

@test "each tick is flushed while the command runs" {
    local format
    for format in --json --csv --; do
        rm -f out
        hwcount -I 10 -e faults -o out --timeout 20000 $format sh -c 'until grep -qs faults out; do sleep 0.01; done'
    done
}

@test "a sparkline is drawn on a terminal only" {
    run on_terminal 'hwcount -I 10 -e faults -- sh -c "sleep 0.1; known pages 3000; sleep 0.1"'
    assert_output --regexp '▁.*█.*▁'
    run -0 hwcount -I 10 -e faults -- sleep 0.05
    refute_output --partial ▁
}

@test "a sparkline whose sums pass the largest number is still drawn" {
    run -0 on_terminal 'hwcount -I 1 -e faults --metric "huge=1e308 + faults" -- sleep 0.3'
    assert_output --regexp 'huge.*█'
}

@test "-D leaves out what comes before it" {
    json -D 500 -e "$(watch)" -- sh -c 'known writes 11; sleep 1; known writes 22'
    holds '.events[0].value == 22 and .delay_ns == 5e8'
}

@test "a run that ends before -D is null, not 0" {
    json -D 60000 -e faults -- true
    holds '.events[0] | .value == null and (.reason | test("shorter delay"))'
}

@test "--timeout ends the command with 124, and reports the counts so far" {
    json_exits 124 --timeout 500 -e "$(watch)" -- sh -c 'known writes 8; exec sleep 600'
    holds '.timed_out and .events[0].value == 8'
}

@test "--timeout kills a command that ignores SIGTERM" {
    # The command inherits the disposition, so it has it however late it starts.
    hwcount='env --ignore-signal=TERM hwcount' json_exits 124 --timeout 200 -e faults -- sleep 600
    holds '.exit.signal == 9'
}

end_later() {
    started+=("$@")
}

is_gone() {
    ! grep -qs '^State:.[RSTD]' "/proc/$1/status"
}

@test "--timeout ends all that the command started, in any group or session" {
    cat >job <<'END'
hang='echo $$ >>pids; exec sleep 600'
sh -c "$hang" &
setsid sh -c "$hang" &
(setsid env --ignore-signal=TERM sh -c "$hang" &)
sh -c 'trap "echo cleaned >cleaned; exit" TERM; echo $$ >>pids; sleep 600 & wait' &
sh -c 'echo $$ >>pids; kill -STOP $$'
END
    run hwcount --json -o out --timeout 1s -e faults -- sh job 3>&-
    local pids
    mapfile -t pids <pids
    end_later "${pids[@]}"
    assert_failure 124
    assert_equal "${#pids[@]}" 5
    for pid in "${pids[@]}"; do
        is_gone "$pid"
    done
    [[ -e cleaned ]]
    look_at out
    holds '.warnings == []'
}

@test "--timeout spares what hwcount had before the command, and what it counts in" {
    run hwcount compare --timeout 200 --setup '(sleep 600 & echo $! >server; wait) >/dev/null 2>&1 &' 'sleep 600' 3>&-
    end_later "$(cat server)"
    assert_failure 124
    run sh -c 'sleep 600 >/dev/null 2>&1 & echo $! >own; exec hwcount -e faults -p $! --timeout 100 sleep 600' 3>&-
    end_later "$(cat own)"
    run ! is_gone "$(cat server)"
    run ! is_gone "$(cat own)"
}
