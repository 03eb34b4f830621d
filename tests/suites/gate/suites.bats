#!/usr/bin/env bats
# bats file_tags=sanitized
# check --suite.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    suite=(check --suite suite --baseline base.json)
    # These programs are too short for their time to move, so most baselines here judge instructions.
    by_instructions=(--simulate -e instructions:u)
}

# build NAME LOOPS: a program of LOOPS + 4 instructions.
build() {
    assemble "$1" <<<"START mov \$$2,%ecx; 1: loop 1b; EXIT"
}

verdicts() {
    assert_equal "$(query '.benchmarks[] | "\(.name):\(.verdict)"' | xargs)" "$*"
}

three_benchmarks() {
    build a 1000
    build b 2000
    build c 3000
    printf '%s\n' 'a -- ./a' 'b --max-increase 10% -- ./b' 'c ./c' >suite
    json "${suite[@]}" --update "${by_instructions[@]}"
}

@test "each benchmark has its own verdict and limit, and the worst is the exit status" {
    three_benchmarks
    verdicts a:new b:new c:new
    look_at base.json
    holds '[.benchmarks[].result | .stability == "safe" and .events[0].source == "simulated"] | all'
    json "${suite[@]}"
    holds '[.benchmarks[] | .comparisons[0].value, .result.runs] == [1004, 1, 2004, 1, 3004, 1]'
    build a 1030
    build b 2100
    build c 2000
    json_exits 1 "${suite[@]}" --jobs 3
    verdicts a:regression b:pass c:improved
    grep -q 'a: instructions:u went from 1,004 to 1,034' errors
    json "${suite[@]}" --max-increase 5%
    rm b
    json_exits 125 "${suite[@]}"
    verdicts a:regression b:failed c:improved
}

@test "the command that is shown for an improvement locks it in" {
    three_benchmarks
    build c 2000
    run -0 hwcount "${suite[@]}"
    assert_line '    hwcount check --suite suite --baseline base.json --update c'
    sh -c "$(grep '^    hwcount' <<<"$output")"
    json "${suite[@]}"
    verdicts a:pass b:pass c:pass
}

@test "--update leaves alone what did not move, what was not named, and what failed" {
    three_benchmarks
    sed -i 's/"started": "[^"]*"/"started": "2001-01-01T00:00:00Z", "later_field": 1/' base.json
    json "${suite[@]}" --update
    cp base.json before
    assert_equal "$(grep -c '"later_field": 1' before)" 3
    json "${suite[@]}" --update
    cmp before base.json
    build a 1001
    build b 2001
    json "${suite[@]}" --update 'b*'
    verdicts b:pass
    rm c
    json_exits 125 "${suite[@]}" --update c
    jq -e '[.benchmarks[].result | .events[0].value, .later_field] == [1004, 1, 2005, null, 3004, 1]' base.json
}

@test "new and removed benchmarks pass, except under --strict" {
    three_benchmarks
    sed -i 's/^c /renamed /' suite
    json "${suite[@]}"
    verdicts a:pass b:pass renamed:new c:removed
    json_exits 125 "${suite[@]}" --strict
    hwcount report "$document" | grep -q -- --strict
    json "${suite[@]}" --update renamed
    assert_equal "$(jq -r '.benchmarks[].name' base.json | xargs)" "a b renamed c"
    json "${suite[@]}" --update
    json "${suite[@]}" --strict
    refused "did you mean 'renamed'" "${suite[@]}" renamd
}

@test "a benchmark that fails shows the end of what it said" {
    printf '%s\n' "loud -e faults -- sh -c 'seq 100000 >&2; echo the cause >&2; exit 3'" 'quiet -e faults true' >suite
    run -125 hwcount "${suite[@]}" --update
    says "failed with status 3"
    says "100000 the cause"
    assert_equal "$(jq -r '.benchmarks[].name' base.json)" quiet
}

@test "commands run in the suite's folder, with --define, and a line overrides the command line" {
    mkdir -p bench/{old,new}
    build bench/old/app 1000
    build bench/new/app 1100
    printf '%s\n' 'app --max-increase instructions=2% -- {BUILD}/app' "env -e faults --stable --env A=line -- sh -c 'echo \$A \$B \$C >seen'" \
        "next -e faults --no-stable -- sh -c 'echo \$A \$B \$C >seen-next'" >bench/suite
    local nested=(check --suite bench/suite --baseline base.json --max-increase faults=1000%)
    C=outer json "${nested[@]}" --update --define BUILD=old --env A=common --env B=common
    assert_equal "$(cat bench/seen bench/seen-next | xargs)" "line common common common outer"
    json_exits 1 "${nested[@]}" --define BUILD=new app
    holds '.benchmarks[0].result.warnings | all(test("another command") | not)'
    refused "no event 'fualts'" "${nested[@]}" --max-increase fualts=1% env
}

@test "an option that leaves a line leaves its baseline at the next update" {
    build a 1000
    echo 'a -e instructions,branches --simulate ./a' >suite
    json "${suite[@]}" --update
    echo 'a ./a' >suite
    json "${suite[@]}"
    holds '.benchmarks[0].result | (.events | length) == 2 and (.warnings | any(test("line has changed")))'
    json "${suite[@]}" --update
    jq -e '.benchmarks[0].result.events[1].name == "sim-cycles"' base.json
}

@test "--jobs runs simulated benchmarks side by side, and timed ones alone" {
    # Each of the first two ends only when the other has begun.
    printf '%s\n' "one --timeout 60s -- sh -c 'echo >first; echo one >>log'" "two --timeout 60s -- sh -c 'read _ <first; echo two >>log'" \
        "timed -e faults --simulate=never -- sh -c 'echo begin >>log; sleep 0.2; echo end >>log'" "three -- sh -c 'echo three >>log'" >suite
    mkfifo first
    json "${suite[@]}" --update -r 1 --jobs 4 "${by_instructions[@]}"
    assert_equal "$(tail -n +3 log | xargs)" "begin end three"
}

@test "a suite saved on Windows, with tabs and comments, reads as a clean one" {
    build 'a #1' 1000
    printf '%s\n' "one -- './a #1'" 'two --max-increase 1% ./a\ \#1' >suite
    json "${suite[@]}" --update
    cp base.json clean
    printf '\xef\xbb\xbf# It'\''s a comment\r\n\r\n\tone\t--\t"./a #1"  # don'\''t\r\n \r\ntwo --max-increase 1%% ./a\\ \\#1' >suite
    json "${suite[@]}" --update
    cmp clean base.json
}

@test "a bad line is named, and nothing runs" {
    bad() {
        printf 'good -e faults -- touch ran\n\n%s\n' "$2" >suite
        refused "suite:3: $1" "${suite[@]}" --update good
        [[ ! -e ran && ! -e base.json ]]
    }
    bad "the name 'good' is already that of line 1" 'good true'
    bad "this quote is never closed" "x echo 'a"
    bad "'x' has no command" 'x -e faults --'
    bad "a line begins with its benchmark's name" '-- true'
    bad "'--frobnicate' is not an option" 'x --frobnicate true'
    bad "'--update' is not an option" 'x --update true'
    bad "'--help' is not an option" 'x --help'
    bad "--max-increase takes a percentage" 'x --max-increase much true'
    bad "unknown event" 'x -e instrutcions true'
    bad "no shell runs this line" 'x sort < in'
    bad "'--export-json' is not an option" 'x --export-json f true'
    bad "the name" $'caf\xe9 true'
    printf 'x true\0\n' >suite
    refused "suite:1: this line holds a zero byte" "${suite[@]}" --update
    echo '# nothing' >suite
    refused "no benchmark" "${suite[@]}" --update
    seq -f 'n%g true' 10001 >suite
    refused "suite:10001: too many benchmarks" "${suite[@]}" --update
    refused "too large" check --suite /dev/zero --baseline base.json
}

@test "no output replaces the suite or its baseline, and a damaged baseline stays as it is" {
    three_benchmarks
    refused "overwrite" "${suite[@]}" -o suite
    refused "overwrite" "${suite[@]}" --bencher base.json
    refused "overwrite" "${suite[@]}" --update --export-json base.json
    refused "name that with --suite" check --baseline base.json ./a
    head -c 500 base.json | tee damaged >base.json.cut
    mv base.json.cut base.json
    refused "cut short" "${suite[@]}" --update
    cmp damaged base.json
}

@test "Markdown has the regressions first and the rest folded, and names stay text" {
    build a 1000
    build b 1000
    printf '%s\n' 'fine ./a' "'<b>|*x*' ./b" >suite
    json "${suite[@]}" --update "${by_instructions[@]}"
    build b 2000
    run -1 --separate-stderr hwcount "${suite[@]}" --markdown
    assert_line --index 0 '### hwcount regression: 1 regressed, 1 passed'
    assert_line --index 3 --partial '| \<b\>\|\*x\* | instructions:u | 1,004 | 2,004 | +99.60% | +2% | regression |'
    [[ $output == *'<details><summary>1 passed</summary>'*'| fine |'*'</details>' ]]
    run -1 --separate-stderr hwcount "${suite[@]}" --csv
    assert_line --regexp '^suite,<b>\|\*x\*,regression,,instructions:u,2004,,1004,'
}

@test "the exports for Bencher and github-action-benchmark hold each value" {
    three_benchmarks
    echo "'t \"1\"' -e $(watch) known writes 7" >>suite
    json "${suite[@]}" --bencher bmf.json --benchmark-action action.json
    jq -e 'keys == ["a", "b", "c", "t \"1\""] and .b == {"instructions:u": {value: 2004}}
        and (.["t \"1\""].latency | .lower_value <= .value and .value <= .upper_value)' bmf.json
    jq -e 'length == 5 and .[1].name == "b: instructions:u" and .[1].value == 2004
        and all(.[]; (.name, .unit | type == "string") and (.value | type == "number"))' action.json
    hwcount report --bencher again.json "$document"
    cmp bmf.json again.json
}

@test "a saved suite opens in every format, unless it contradicts itself" {
    three_benchmarks
    build a 2000
    json_exits 1 "${suite[@]}" --export-markdown direct.md
    hwcount report --json "$document" | cmp - "$document"
    hwcount report --markdown "$document" | cmp - direct.md
    hwcount report base.json | grep -q '3,004'
    local change
    for change in '.verdict = "pass"' '.verdict = "pass" | .benchmarks[0].verdict = "pass"' '.benchmarks[1].name = "a"' \
        '.benchmarks[1].result = null' '.benchmarks[1].comparisons[0].value = 5'; do
        jq "$change" "$document" >bad.json
        refused "must be" report bad.json
    done
}

@test "a benchmark that signals its own process group harms no other" {
    printf '%s\n' "wild -e faults -- sh -c 'kill 0'" 'calm -e faults true' >suite
    # The session of its own keeps that signal from the tests, should it ever get out.
    run -125 setsid -w hwcount "${suite[@]}" --update
    assert_equal "$(jq -r '.benchmarks[].name' base.json)" calm
}

@test "a signal ends the benchmarks, and leaves the baseline as it was" {
    three_benchmarks
    cp base.json before
    build a 5000
    echo "slow -e faults -- sh -c 'setsid sleep 1000 & echo \$! >pid; wait'" >>suite
    start hwcount "${suite[@]}" --update
    await test -s pid
    started+=("$(cat pid)")
    kill -TERM "$pid"
    local status=0
    wait "$pid" || status=$?
    assert_equal "$status" 143
    has_ended() { ! grep -qs '^State:.[RS]' "/proc/$1/status"; }
    await has_ended "$(cat pid)"
    cmp before base.json
}
