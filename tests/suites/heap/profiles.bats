#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq has variables too
# record --heap. The programs' comments work the expected values out.
load programs

# has KIND NAME [ALLOCATIONS, BYTES, PEAK, LEAKED]: the rows whose names match add up to that.
has() {
    holds --arg kind "$1" --arg name "$2" \
        '[.rows[] | select(.kind == $kind and (.name | test($name))) | [.self, .others[]]] | transpose | map(add) == '"$3"
}

@test "each function has its allocations, its bytes, its part of the peak and its leaks" {
    json record --heap --lines -- blocks story
    holds '[.sum, .other_events[].sum | .value] == [2021, 1220000, 1010000, 20000]'
    has function '^churn$' '[2000, 200000, 0, 0]'
    has function '^leak$' '[20, 20000, 10000, 20000]'
    has function '^spike$' '[1, 1000000, 1000000, 0]'
    holds --argjson line "$(line_of blocks.c 'used(malloc(1000))')" \
        '[.rows[] | select(.kind == "line" and .others[2] > 0) | .line] == [$line]'
    holds '.functions[] | select(.name == "main") | .total == 2021 and .calls == null'
}

@test "an event picks one of the four, with or without --heap" {
    hwcount record --heap -e sim-leaked-bytes --folded leaks -o /dev/null -- blocks story
    run -0 cat leaks
    assert_output --regexp '^[^ ]*;main;story;leak 20000$'
    json record -e sim-peak-heap -- blocks story
    holds '[.functions[] | select(.self > 0) | [.name, .self]] == [["spike", 1000000], ["leak", 10000]]'
    holds '.other_events == null'
}

@test "the table shows a leak that has few allocations, and the heap over time" {
    run -0 hwcount record --heap --top 1 -- blocks story
    assert_line --regexp 'allocations +total +allocated-bytes +peak-heap +leaked-bytes +function'
    assert_line --regexp ' 20 .* 20,000 +10,000 +20,000 +leak '
    assert_line --regexp ' 20,000 +from story < main$'
    assert_line --regexp 'Heap over time: .*█.* at most 1,010,000 bytes'
}

@test "the history rises and falls as the program does" {
    json record --heap -- blocks many 100000
    holds '.heap | .program == "blocks" and (.held | max) == 2400000 and (.held | length) >= 256'
    holds '.heap.held | index(max) as $peak | .[:$peak] == (.[:$peak] | sort) and
        .[$peak:] == (.[$peak:] | sort | reverse) and .[0] == 0 and .[-1] < 100000'
    local instructions
    instructions=$(query .heap.instructions)
    json --simulate -e instructions -- blocks many 100000
    holds --argjson told "$instructions" '.events[0].value / $told | . > 0.999 and . < 1.001'
}

@test "the peak is that of one process, and each leaks its own" {
    json record --heap -- blocks forks
    has function '^leak$' '[30, 30000, 10000, 30000]'
    has function '^spike$' '[1, 1000000, 1000000, 0]'
    json record --heap -- sh -c 'blocks kinds; blocks story; blocks kinds'
    has function '^kinds$' '[18, 1022000, 0, 512000]'
    holds '.other_events[1].sum.value == 1010000 and (.heap.held | max) == 1010000'
}

@test "threads, signals and --inside keep their stacks" {
    json record --heap -- blocks threads 5000
    holds '.rows[] | select(.name == "trade") | [.self, .others[0, 2]] == [40000, 1280000, 0]'
    json record --heap -- blocks signals 20000
    has function '^signals$' '[40000, 1280000, 48, 0]'
    json record --heap --inside leak -- blocks story
    has function . '[20, 20000, 20000, 20000]'
}

@test "new and Rust's allocator are charged to their callers, with any allocator" {
    local name
    for name in libc.so.6 libjemalloc.so.2 libtcmalloc_minimal.so.4; do
        needs_library $name
        json record --heap --inside main -- env LD_PRELOAD="$library" objects all
        has function '^one_by_one' '[100, 800, 0, 0]'
        has function '^other_forms' '[3, 6692, 0, 0]'
        has function '^in_vector' '[1, 8000, 8000, 0]'
        has function '^forget' '[1, 4000, 0, 4000]'
    done
    rustc -O -g "$sources/boxes.rs"
    json record --heap --inside boxes::work -- ./boxes
    has function '^boxes::boxes$' '[100, 800, 0, 0]'
    has function '^boxes::forget$' '[1, 5000, 0, 5000]'
}

@test "stacks are whole through alloca, tail calls, signals and recursion, however they are found" {
    local flags graph
    for flags in -O0 -O2 "-O2 -static"; do
        # shellcheck disable=SC2086 # several words
        gcc $flags -fno-ipa-cp -fno-ipa-sra -o stacks "$sources/stacks.c"
        for graph in "" -g; do
            hwcount record -e sim-leaked-bytes $graph --folded folded -o /dev/null -- ./stacks
            run -0 cat folded
            assert_line --regexp ';main;left;with_alloca;take 1000$'
            assert_line --regexp ';main;right;with_alloca;take 200000$'
            assert_line --regexp ';main;by_tail_call 3000$'
            assert_line --regexp ';main;aligned;take 30000$'
            assert_line --regexp ';main;signalled;.*;handler;take 40000$'
            assert_line --regexp '(^|;)coroutine;take 50000$'
            assert_line --regexp ';descend;take 70000$'
            assert_equal "$(awk '/;main;(branch;)+take / { sum += $2; n++ } END { print sum, n < 8 }' folded)" "65536 1"
        done
    done
}

@test "with --scripts, a Python function has its allocations" {
    local python
    python=$(command -v python3.{12..19} python3 | head -1)
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))' || skip "needs Python 3.12"
    printf 'kept = []\ndef hoard(): kept.append(bytearray(100000))\nfor i in range(50): hoard()\n' >hoard.py
    json record -e sim-peak-heap --scripts -- "$("$python" -c 'import sys; print(sys.executable)')" hoard.py
    holds '.functions[0] | (.name | test("hoard")) and .self >= 5000000 and .self < 5010000'
}

@test "Python's small objects are counted with --scripts, and otherwise said to be missing" {
    local script='kept = [float(i) for i in range(20000)]'
    unset PYTHONMALLOC
    json record --heap -- /usr/bin/python3 -S -c "$script"
    holds '.sum.value < 20000 and any(.notes[]; test("PYTHONMALLOC=malloc"))'
    json record --heap --scripts -- /usr/bin/python3 -S -c "$script"
    holds '.sum.value > 20000 and all(.notes[]; test("PYTHONMALLOC") | not)'
}

@test "where an installed library does the work, the table names its functions" {
    run -0 hwcount record --heap -- sqlite3 :memory: 'select 1'
    assert_line --regexp ' from .*sqlite3[A-Z][A-Za-z]+'
}

@test "with --benchmarks, only the timed loop's allocations count" {
    needs_library libbenchmark.so
    cat >bench.cc <<'C'
#include <benchmark/benchmark.h>
static void two(benchmark::State &state) {
    benchmark::DoNotOptimize(new char[1000]);
    for (auto _ : state)
        for (int size : {10, 30})
            benchmark::DoNotOptimize(new char[size]);
}
BENCHMARK(two)->Iterations(100);
BENCHMARK_MAIN();
C
    g++ -O1 -o bench bench.cc -lbenchmark
    json record --benchmarks -e sim-allocations,sim-allocated-bytes -- ./bench
    holds '[.sum.value, .other_events[0].sum.value] == [200, 4000]'
}

@test "other events can stand beside the heap's" {
    json record --heap -e sim-calls -g -- blocks story
    holds '.call_graph == "exact" and (.other_events | length) == 4'
    holds '.rows[] | select(.kind == "function" and .name == "leak") | [.self, .others[]] == [20, 20, 20000, 10000, 20000]'
}

@test "a saved heap profile shows the same, and two can be compared" {
    hwcount record --heap --export-json old.json -o fresh -- blocks story
    hwcount report old.json | diff - fresh
    hwcount record --heap --json -o new.json -- blocks story 3000
    run -0 hwcount report --diff old.json new.json
    assert_line --regexp '4,000.* churn'
    jq '.heap.held += [0]' old.json >wrong.json
    refused "an amount for each slice" report wrong.json
}

@test "what cannot be profiled is said" {
    gcc -O2 -s -static -pthread -o stripped "$sources/blocks.c"
    json record --heap -- ./stripped story
    holds '.sum | .value == null and (.reason | test("no function named malloc"))'
    holds '.other_events == null'
    refused "cannot go with" record --heap -p $$
    refused "cannot go with" record --heap -F 100 true
}

@test "the page draws the heap over time, and shows each event" {
    command -v chromium || skip "needs chromium"
    hwcount record --heap --html heap.html -o /dev/null -- blocks story
    PYTHONPATH=$tests/suites/profiles timeout 120 /usr/bin/python3 -B "$sources/page.py" 3>&-
}
