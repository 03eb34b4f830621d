#!/usr/bin/env bats
# check recognises a framework, and judges each of its benchmarks by itself.
load ../helpers
load ../../fixtures/simulated/programs
load judging

setup_file() {
    [[ $(uname -m) == x86_64 ]] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    g++ -O1 "$BATS_TEST_DIRNAME/google.cc" -o google -lbenchmark -pthread
    gcc -O1 "$BATS_TEST_DIRNAME/requests.c" -o requests
}

setup() {
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    export WORK=100000 SET_UP=10000
    PATH=$BATS_FILE_TMPDIR:$PATH
    check=(check --baseline base.json)
    suite=(check --suite suite --baseline base.json)
}

# has_verdicts JSON: the suite's benchmarks are these.
has_verdicts() {
    holds --argjson expected "$1" '.benchmarks | map({(.name): .verdict}) | add == $expected'
}

@test "Google Benchmark" {
    judges_each google-benchmark 3 BM_parse parse google --benchmark_filter='parse|paused|threads'
}

@test "Callgrind's requests" {
    judges_each callgrind 3 parse parse requests
}

@test "a report for people has a row and the causes for each benchmark" {
    run -0 hwcount "${check[@]}" --update requests
    assert_line --regexp '^ +print 20000 +1 +40,0'
    WORK=200000 run -1 hwcount "${check[@]}" requests
    assert_line --regexp '^ +parse +sim-cycles .* regression'
    assert_line --regexp '^ +print 20000 +sim-cycles .* pass'
    says "parse: The time grew in the core (200,000 more instructions). The rise is in parse"
}

@test "a longer sleep is a regression in a benchmark, and not in its set-up" {
    WORK=5000 json "${check[@]}" --update requests sleep
    WORK=5000 SET_UP=30000 json "${check[@]}" requests sleep
    WORK=9000 json_exits 1 "${check[@]}" requests sleep
    holds '[.comparisons[] | select(.check == "regression") | [.event, (.value / 1e6 | round)]] == [["sim-wait-time", 9]]'
}

@test "without turns, waiting is not among a benchmark's default events" {
    json "${check[@]}" --update --no-stable requests
    holds '[.result.events[].name] == ["instructions:u", "sim-cycles", "sim-syscalls"]'
}

@test "a limit can name a benchmark, and a filter leaves the others unjudged" {
    json "${check[@]}" --update -e instructions -- google --benchmark_filter='parse|Table'
    WORK=105000 json "${check[@]}" --max-increase BM_parse=10% -- google --benchmark_filter='parse|Table'
    WORK=105000 json "${check[@]}" --max-increase BM_parse=none -- google --benchmark_filter='parse|Table'
    holds '[.comparisons[].region] == ["Table/Lookup"]'
    json "${check[@]}" -- google --benchmark_filter='parse|paused'
    holds '.result.warnings | any(endswith("not judged: BM_paused")) and any(endswith("not in this run: Table/Lookup"))'
    refused "--strict allows no new or removed" "${check[@]}" --strict -- google --benchmark_filter=parse
    refused "no benchmark is both in this run and in the baseline" "${check[@]}" -- google --benchmark_filter=paused
}

@test "--no-benchmarks is kept, and the two kinds of baseline are not mixed up" {
    json "${check[@]}" --update -e instructions --no-benchmarks requests
    json "${check[@]}" requests
    holds '.result | .framework == null and .events[0].value > 100000'
    refused "no benchmark is both" "${check[@]}" --benchmarks requests
    json "${check[@]}" --update --benchmarks requests
    refused "its --benchmarks is none" "${check[@]}" --no-benchmarks requests
    rm base.json
    refused "give --no-benchmarks" "${check[@]}" --update --simulate=never requests
}

@test "in a suite, each benchmark has an entry and a verdict of its own" {
    printf '%s\n' 'micro -e instructions -- requests' 'plain -e instructions -- true' >suite
    json "${suite[@]}" --update
    WORK=105000 json_exits 1 "${suite[@]}"
    has_verdicts '{"micro/parse": "regression", "micro/print 20000": "pass", "micro/print 40000": "pass", "plain": "pass"}'
    holds '.benchmarks[0] | .line == "micro" and .causes[0].name == "parse"'
    WORK=105000 json "${suite[@]}" 'micro/print*'
    has_verdicts '{"micro/print 20000": "pass", "micro/print 40000": "pass"}'
    WORK=105000 json "${suite[@]}" --max-increase parse=10% micro
    holds '.benchmarks | length == 3'
    refused "did you mean 'micro/parse'" "${suite[@]}" micro/prase

    WORK=105000 json "${suite[@]}" --update 'micro/print 20000'
    WORK=105000 json_exits 1 "${suite[@]}"
    WORK=105000 json "${suite[@]}" --update micro/parse
    WORK=105000 json "${suite[@]}"
    holds '[.benchmarks[].verdict] == ["pass", "pass", "pass", "pass"]'
}

@test "a suite's benchmarks come and go, and a line that fails loses none" {
    echo 'micro -e instructions -- google --benchmark_filter=parse\|Table' >suite
    json "${suite[@]}" --update
    echo 'micro -e instructions -- google --benchmark_filter=parse\|paused' >suite
    json "${suite[@]}"
    has_verdicts '{"micro/BM_parse": "pass", "micro/BM_paused": "new", "micro/Table/Lookup": "removed"}'
    echo 'micro -e instructions -- google --benchmark_filter=none' >suite
    json_exits 125 "${suite[@]}" --update
    look_at base.json
    holds '[.benchmarks[].name] == ["micro/BM_parse", "micro/Table/Lookup"]'
    echo 'micro -e instructions --no-benchmarks -- requests' >suite
    json "${suite[@]}" --update
    look_at base.json
    holds '[.benchmarks[].name] == ["micro"]'
}
