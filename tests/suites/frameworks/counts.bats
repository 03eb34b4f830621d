#!/usr/bin/env bats
# --benchmarks gives each benchmark's count for one iteration. A step of a loop is two instructions.
load ../helpers
load ../../fixtures/simulated/programs

setup_file() {
    [[ $(uname -m) == x86_64 ]] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    g++ -O1 "$BATS_TEST_DIRNAME/google.cc" -o google -lbenchmark -pthread
    gcc -O1 "$BATS_TEST_DIRNAME/requests.c" -o requests
}

setup() {
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    export WORK=100000 SET_UP=50000
    PATH=$BATS_FILE_TMPDIR:$PATH
}

# has_steps JSON: these are the benchmarks, each with its steps and under 40 instructions around them.
has_steps() {
    holds --argjson steps "$1" '[.benchmarks[].name] | sort == ($steps | keys)'
    holds --argjson steps "$1" '.benchmarks[] | .events[0].value - 2 * $steps[.name] | . >= 0 and . < 40'
}

@test "Google Benchmark: arguments, fixtures, threads, fixed iterations and pauses" {
    local level
    for level in --stable=safe --no-stable; do
        json --benchmarks "$level" -e instructions google
        has_steps '{"BM_parse": 100000, "BM_print/20000": 20000, "BM_print/40000": 40000, "BM_paused": 30000,
            "BM_fixed/50000/iterations:7": 50000, "BM_threads/60000/threads:2": 60000, "Table/Lookup": 70000}'
    done
    holds '.framework == "google-benchmark" and [.benchmarks[].iterations] == [1, 1, 1, 7, 2, 1, 1]'
}

@test "the user's filter is heeded, also behind a wrapper, and one that leaves nothing is an error" {
    json --benchmarks -e instructions -- nice -n 5 google --benchmark_filter=BM_print
    has_steps '{"BM_print/20000": 20000, "BM_print/40000": 40000}'
    refused "no benchmark of google-benchmark was found" --benchmarks -- google --benchmark_filter=none
}

@test "a script needs its framework named" {
    printf '#!/bin/sh\ngoogle --benchmark_filter=parse "$@"\n' >script
    chmod +x script
    refused "name it with --benchmarks=FRAMEWORK" --benchmarks ./script
    refused "google-benchmark" --benchmarks=gogle-benchmark ./script
    json --benchmarks=Google-Benchmark -e instructions ./script
    has_steps '{"BM_parse": 100000}'
}

@test "Callgrind's dumps are benchmarks, with the counts that Callgrind gives them" {
    json --benchmarks -e instructions requests
    has_steps '{"parse": 100000, "print 20000": 20000, "print 40000": 40000}'
    valgrind -q --tool=callgrind --instr-atstart=no --callgrind-out-file=out requests

    # Callgrind leaves out the block that sends the last request: eight instructions fill in its
    # arguments, and five send it.
    local dump
    for dump in out.[234]; do
        holds --arg name "$(sed -n 's/^desc: Trigger: Client Request: //p' "$dump")" \
            --argjson theirs "$(awk '/^totals:/ { print $2 }' "$dump")" \
            '.benchmarks[] | select(.name == $name) | .events[0].value - $theirs | . >= 0 and . <= 13'
    done
}

@test "toggling makes one section, an empty dump is an error, and other runs are not told of Valgrind" {
    json --benchmarks -e instructions requests toggle
    holds '[.benchmarks[] | [.name, (.events[0].value / 100 | floor)]] == [["section", 6000]]'
    refused "nothing was counted for the benchmark 'forgotten'" --benchmarks requests empty
    json --simulate -e instructions requests
    holds '.events[0].value | . > 100000 and . < 400000'
}

@test "Go: sub-benchmarks and the timer, with go test and with its binary" {
    cp "$BATS_TEST_DIRNAME"/go/* .
    export GOCACHE=$PWD/cache
    json --benchmarks -e sim-stores -- go test -bench .
    holds '[.benchmarks[] | [.name, (.events[0].value / 100 | floor)]] == [["BenchmarkParse", 1000],
        ["BenchmarkFormat/20000", 200], ["BenchmarkFormat/40000", 400], ["BenchmarkPaused", 300]]'
    mkdir second
    cp work_test.go second
    json --benchmarks -e instructions -- go test -bench Parse ./...
    holds '[.benchmarks[].name] == ["BenchmarkParse", "BenchmarkParse #2"]'
    holds '[.benchmarks[] | .iterations * .events[0].value | . > 1e6 and . < 2e6] == [true, true]'
    go test -c -o compiled
    json --benchmarks -e sim-stores -- ./compiled -test.bench Parse -test.benchtime 7x
    holds '[.benchmarks[] | [.iterations, (.events[0].value / 100 | floor)]] == [[7, 1000]]'
}

@test "pytest-benchmark: the counts are in proportion to the steps, without the set-up" {
    cp "$BATS_TEST_DIRNAME/test_work.py" .
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 json --benchmarks -e instructions -- /usr/bin/python3 -m pytest -p pytest_benchmark.plugin
    holds '[.benchmarks[].name | ltrimstr("test_work.py::test_")] == ["parse", "show[2000]", "show[4000]", "pedantic"]'
    holds '[.benchmarks[].events[0].value] | (.[3] - .[1]) / (.[2] - .[1]) | . > 0.49 and . < 0.51'
}

@test "record profiles only the timed loops" {
    json record --benchmarks --no-stable -e instructions -- google --benchmark_filter='parse|paused'
    holds '.sum.value - 2 * (100000 + 30000) | . > 0 and . < 80'
    holds '[.functions[:2][].name] == ["parse(long)", "print(long)"]'
}

@test "compare sets the benchmarks of two builds side by side" {
    json compare --benchmarks -e instructions -r 2 'env WORK=100000 google' 'env WORK=300000 google'
    holds '[.comparisons[] | select(.region and .verdict != "same") | [.region, (.ratio | round)]] == [["BM_parse", 3]]'
}

@test "a short benchmark is repeated for a millisecond of the simulator's clock, and memory has no value" {
    WORK=10 json --benchmarks -e instructions,sim-peak-memory -- google --benchmark_filter=parse
    holds '.stability == "safe" and (.benchmarks[0] | .iterations * .events[0].value | . > 2e6 and . < 4e6)'
    holds '.benchmarks[0].events[1] | .value == null and (.reason | tostring | contains("one iteration"))'
}

@test "a table, CSV and a saved result name the benchmarks" {
    run -0 hwcount --benchmarks -e instructions --export-json saved.json --export-csv saved.csv requests
    assert_line --regexp '^ +print 20000 +1 +40,0[0-3].$'
    grep -E '^benchmark,.*print 20000' saved.csv
    run -0 hwcount report saved.json
    assert_line --regexp '^ +benchmark +iterations +instructions$'
}

@test "what cannot be counted one by one is refused, with the remedy" {
    refused "cannot go with --inside" --benchmarks --inside main google
    refused "--simulate=never" --benchmarks --simulate=never google
    refused "--per-call needs --inside" --per-call google
    refused "-bm ss" --benchmarks -- java -cp benchmarks.jar org.openjdk.jmh.Main
}

@test "--per-call divides by the number of calls" {
    json --inside parse --per-call -e instructions requests toggle
    holds '.per_call and .inside[0].calls == 3 and (.events[0].value - 200000 | . > 0 and . < 5)'
}
