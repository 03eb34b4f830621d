#!/usr/bin/env bats
# -r, --warmup and compare.
load ../helpers
load ../simulated/programs

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
    # Run N writes the variable 100 x N times, and run $1 fails.
    printf '%s\n' 'echo >>runs; n=$(wc -l <runs); known writes ${n}00; [ "$n" != "$1" ] || exit 9' >growing
}

@test "the mean and the spread are those of the runs after the warm-ups" {
    json -r 4 --warmup 2 -e "$(watch)" -- sh growing
    holds '.runs == 4 and (.events[0] | .samples == [300, 400, 500, 600] and .value == 450 and .min == 300 and .max == 600)'
    holds '.events[0] | [.stddev, .ci95[]] | map(. * 100 | round) == [12910, 24457, 65543]'
    holds '(.times.elapsed_ns.samples | add / 4) - .elapsed_ns | fabs <= 0.5'
}

@test "a ratio is worked out for each run" {
    json -r 2 --metric "inverse=600 / $(watch)" -- sh growing
    holds '.events[0] | .samples == [6, 3] and .value == 4.5'
}

@test "a run that fails ends the series with its status, and stays out of the mean" {
    json_exits 9 -r 5 -e "$(watch)" -- sh growing 3
    holds '.exit.code == 9 and .events[0].samples == [100, 200] and (.warnings[0] | test("run 3"))'
    assert_equal "$(wc -l <runs)" 3
}

@test "each run reads its input from the start, and finds the same signal mask" {
    echo line >input
    hwcount -r 3 -o counts -- sh -c 'cat; exec grep SigBlk /proc/self/status' <input >seen
    assert_equal "$(sort seen | uniq -c | awk '{ print $1 }' | xargs)" "3 3"
}

@test "progress is shown on a terminal only" {
    run -0 on_terminal 'hwcount -r 6 sleep 0.1'
    assert_output --regexp '#.*done.*left'
    run -0 hwcount -r 6 sleep 0.1
    refute_output --partial left
}

@test "simulated runs can be repeated" {
    needs_simulator
    assemble loop
    json --simulate -r 3 -e instructions ./loop
    holds '.events[0] | .samples == [2004, 2004, 2004] and .stddev == 0'
}

@test "counts that are no counts, and options that cannot be repeated, are refused" {
    refused "-r takes" -r 0 true
    refused "-r takes" -r 1e9 true
    refused "-I" -r 2 -I 10 true
    refused "need a command" -r 2 -p $$
}

@test "compare gives each ratio to the first command, and its verdict" {
    json compare -r 4 -e "$(watch)" 'known writes 1000' 'known writes 2000' 'known writes 1005' 'known writes 500'
    holds '[.comparisons[] | select(.event != "elapsed") | [.ratio, .verdict]] == [[2, "higher"], [1.005, "same"], [0.5, "lower"]]'
    holds '[.results[].runs] == [4, 4, 4, 4] and .comparisons[0].command == "known writes 2000"'
    json compare -r 4 --threshold ' 0.1 % ' -e "$(watch)" 'known writes 1000' 'known writes 1005'
    holds '.comparisons[1].verdict == "higher"'
}

@test "each round runs every command once, after --prepare, in an order that varies" {
    json compare --shell -r 30 --prepare 'printf - >>log' 'printf a >>log' 'printf b >>log'
    assert_equal "$(fold -w4 log | sort -u | xargs)" "-a-b -b-a"
}

@test "there is no shell, and no output, unless asked for" {
    run -0 hwcount compare -r 1 'echo secret >file' "printf '%s|' 'a b' \"c\\\"d\" e\\ f ''"
    [[ ! -e file ]]
    says "use --shell"
    refute_line --regexp '^secret'
    run -0 hwcount compare -r 1 --show-output true "printf '%s|' 'a b' \"c\\\"d\" e\\ f ''"
    says 'a b|c"d|e f||'
    refused "never closed" compare true "echo 'a"
    refused "2 to 64" compare true
    refused "ambiguous" compare --threshold 0.05 true true
}

@test "without -r it stops by itself" {
    json compare --budget 200 true true
    holds '.results[0].runs >= 3 and .results[0].runs == .results[1].runs'
}

@test "a command that fails ends the comparison with its status" {
    run -7 hwcount compare true 'sh -c "exit 7"'
    says "exit 7"
    run -127 hwcount compare true no-such-program
    refused "--prepare" compare --prepare false true true
}

@test "Markdown is a table in which a command stays text" {
    run -0 --separate-stderr hwcount compare --markdown -r 3 -e "$(watch)" 'known writes 10' 'known writes 20 <b>|*'
    assert_line '2. known writes 20 \<b\>\|\*'
    assert_line --regexp '^\| +\| 2 \| 20 \|.*\| higher \|'
}
