#!/usr/bin/env bats
# -r, --warmup and compare.
load ../helpers
load ../../fixtures/simulated/programs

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
    run -0 hwcount compare -r 1 -N 'echo secret >file' "printf '%s|' 'a b' \"c\\\"d\" e\\ f ''"
    [[ ! -e file ]]
    refute_line --regexp '^secret'
    run -0 hwcount compare -r 1 --show-output true "printf '%s|' 'a b' \"c\\\"d\" e\\ f ''"
    says 'a b|c"d|e f||'
    refused "never closed" compare true "echo 'a"
    refused "1 to 64" compare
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
    run -0 --separate-stderr hwcount compare --markdown -N -r 3 -e "$(watch)" 'known writes 10' 'known writes 20 <b>|*'
    assert_line '2. known writes 20 \<b\>\|\*'
    assert_line --regexp '^\| +\| 2 \| 20 \|.*\| higher \|'
}

@test "a late failure keeps the finished rounds, and names its own" {
    json_exits 9 compare -r 30 -e "$(watch)" 'sh growing 4' 'known writes 100'
    holds '[.results[].runs] == [3, 3] and .results[0].events[0].samples == [100, 200, 300]'
    holds '.warnings | any(test("round 4.*3 finished rounds"))'
    grep -q 'round 4' errors
    rm runs
    json_exits 125 compare -r 30 -e "$(watch)" --max-increase 1% 'sh growing 4' 'known writes 1'
    holds '.verdict == null and .results[0].runs == 3'
    rm runs
    json compare -i -r 5 -e "$(watch)" 'sh growing 5' 'known writes 100'
    holds '.results[0].runs == 5'
}

@test "a --prepare for each command goes with that command" {
    json compare --shell -r 10 --prepare 'printf 1 >>log' --prepare 'printf 2 >>log' 'printf a >>log' 'printf b >>log'
    assert_equal "$(fold -w2 log | sort -u | xargs)" "1a 2b"
    refused "2 times for 3 commands" compare --prepare true --prepare true true true true
}

@test "--setup and --cleanup go around all the runs of each command" {
    json compare --shell -w 1 --runs 2 -L x a,b -s 'printf "<{x}" >>log' -c 'printf ">" >>log' 'printf {x} >>log'
    assert_equal "$(cat log)" "<aaaa><bbbb>"
    holds '.interleaved == false and (.warnings | any(test("one after another")))'
    refused "--setup command failed with status 3" compare --setup 'exit 3' true
}

@test "parameter lists give every combination, and names stand for commands" {
    json compare -N -r 1 -L a 1,2 -L b 'x\,y,-z' -n 'run {a}{b}' 'echo {a} {b} {c}'
    holds '.commands == ["echo 1 x,y {c}", "echo 2 x,y {c}", "echo 1 -z {c}", "echo 2 -z {c}"]'
    holds '.names == ["run 1x,y", "run 2x,y", "run 1-z", "run 2-z"]'
    json compare -r 1 --shell=bash -n first '[[ $BASH_VERSION ]]' true
    holds '.names == ["first", "true"]'
    refused "takes a name and its values" compare true -L size
    refused "1 to 64" compare -L a "$(seq -s, 9)" -L b "$(seq -s, 8)" true
    refused "2 times for 1 command" compare -n a -n b true
}

@test "one command is measured alone, with its median, its minimum and its memory" {
    run -0 hwcount compare -r 3 -e "$(watch)" --shell=bash 'echo >>runs; known writes $(($(wc -l <runs) ** 3))'
    assert_line --regexp ':w:u +1 +12 .* 8 +1( |$)'
    assert_line --regexp 'peak memory +1 +[0-9.]+ MiB'
    json compare -r 2 true
    holds '.comparisons == [] and (.results | length) == 1'
    hwcount report "$document" | grep -q 'One command, in 2 runs'
}

@test "the report ends by saying which is lower, or what to raise" {
    needs_simulator
    assemble short <<<'START mov $996,%ecx; 1: loop 1b; EXIT'
    assemble long <<<'START mov $2996,%ecx; 1: loop 1b; EXIT'
    run -0 hwcount compare --simulate -e instructions ./long ./short ./long
    says "'./short' is lower than './long' in instructions, by a factor of 3.00 (95% interval: 3.00 to 3.00)."
    says "'./long' and './long' are the same in instructions, to within 1%"
    run -0 hwcount compare -r 1 --simulate -e instructions ./long ./short
    says "Raise --budget or -r"
}

@test "with --max-increase it exits as check does" {
    local gate=(compare -r 3 -e "$(watch)" --max-increase)
    json "${gate[@]}" 2% 'known writes 1000' 'known writes 1020' 'known writes 10'
    holds '.verdict == "pass" and [.comparisons[].check] == [null, "pass", null, "pass"]'
    json_exits 1 "${gate[@]}" 2% 'known writes 1000' 'known writes 1000' 'known writes 1021'
    grep -q 'hwcount: regression' errors
    hwcount report "$document" | grep -q 'regression: '
    json_exits 2 "${gate[@]}" 2% 'known writes 200' 'sh growing'
    refused "no event 'elapsd'" "${gate[@]}" elapsd=5% true true
    refused "second command" "${gate[@]}" 5% true
    refused "cannot be judged" compare -r 2 -e faults,merced-isa-transitions --max-increase 50% true true
    run hwcount compare --json -o timed.json -r 2 --max-increase 5% true true
    look_at timed.json
    holds '[.comparisons[] | select(.check) | .event] == ["elapsed"]'
}

@test "a command that would skip its work for /dev/null does all of it" {
    json compare -r 1 --shell '[ ! /dev/stdout -ef /dev/null ]'
}

@test "a first run that is far from the rest is pointed out, with the remedy" {
    run -0 hwcount compare -r 5 -e "$(watch)" --shell '[ -e warm ] || { : >warm; known writes 9000; }' true
    says "outlier"
}

@test "CSV leaves the notes and the warnings on standard error" {
    run -0 --separate-stderr hwcount compare --csv -r 1 -i false true
    # shellcheck disable=SC2154 # set by run
    [[ $stderr == *"because of --ignore-failure"* ]]
}

@test "a saved comparison whose figures contradict each other is refused" {
    hwcount compare --json -o good.json -r 3 -e "$(watch)" --max-increase 50% 'known writes 100' 'known writes 120'
    hwcount report good.json
    local change
    for change in '.comparisons[1].ratio = 1.1' '.comparisons[1].ci95 = [2, 3]' '.comparisons[1].verdict = "lower"' \
        '.comparisons[1].check = "regression"' '.verdict = "regression"' '.comparisons[1].baseline = 7' \
        '.results |= reverse' '.comparisons[1].command = "other"' '.names = ["one"]'; do
        jq "$change" good.json >bad.json
        refused "must be" report bad.json
    done
}
