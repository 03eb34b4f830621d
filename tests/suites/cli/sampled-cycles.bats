#!/usr/bin/env bats
# sim-cycles of long runs, of which only samples are timed. They are held against the timing of the
# whole run, which asking for a part of sim-cycles brings about.
load ../helpers
load ../../fixtures/simulated/programs

counts=sim-l2-load-misses,sim-l2-store-misses,sim-page-faults,sim-peak-memory

setup_file() {
    needs_simulator
    gcc -O1 -pthread -o "$BATS_FILE_TMPDIR/phases" "$tests/fixtures/simulated/phases.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$BATS_FILE_TMPDIR:$PATH
}

# is_as_whole KIND COUNT [FRACTION]: the counts are those of the whole run, and the time is within
# 0.3% of its time, or this fraction.
is_as_whole() {
    local whole
    json --simulate --stable -e "sim-cycles:u,$counts,sim-cycles-core" -- phases "$1" "$2"
    whole=$(query '[.events[:5][].value] | tojson')
    json --simulate --stable -e "sim-cycles:u,$counts" -- phases "$1" "$2"
    holds ".engine.samples_time and [.events[1:][].value] == ${whole}[1:]"
    holds ".events[0].value / ${whole}[0] - 1 | . != 0 and fabs < ${3-0.003}"
}

@test "a long run is timed by samples, and its misses and pages are still counted in full" {
    is_as_whole chase 0
}

@test "which samples are taken does not depend on what else is counted" {
    json --simulate --stable -e sim-cycles -- phases divide 100000
    alone=$(query '.events[0].value')
    json --simulate --stable -e sim-cycles,instructions,sim-l1-load-misses,branch-misses -- phases divide 100000
    holds ".events[0].value == $alone"
}

@test "a slow phase that adds 2% is timed to within the 1% that the manual allows" {
    is_as_whole divide 230000 0.01
    is_as_whole chase 10000 0.01
    is_as_whole fences 4000 0.01
    is_as_whole sines 1200 0.01
}

@test "short threads and children are not timed by the samples of the program that starts them" {
    is_as_whole threads 40
    is_as_whole children 40
}

@test "a prefetch of any address is not taken for something else between samples" {
    is_as_whole prefetch 200000 0.01
}

@test "a part of the time, of the program or of its threads is never sampled" {
    local options
    for options in '-M cost' '-e sim-cycles,sim-mispredictions' '-e sim-cycles --regions' \
        '-e sim-cycles --per-thread' '-e sim-cycles --inside main'; do
        # shellcheck disable=SC2086 # several options
        json_exits 2 --simulate $options -- phases
        holds '.engine.name and (.engine.samples_time | not)'
    done
}

@test "check times a run as its baseline was timed" {
    hwcount check --update --baseline whole.json -e sim-cycles,sim-cycles-branch -- true
    json check --baseline whole.json -e sim-cycles -- true
    holds '.comparisons[0].ratio == 1 and (.result.engine.samples_time | not)'
    hwcount check --update --baseline sampled.json -e sim-cycles -- true
    json check --baseline sampled.json -- true
    holds '.comparisons[0].ratio == 1 and .result.engine.samples_time'
}

@test "a limit that is too fine for samples gets a run that is timed in full, or is raised" {
    json check --update --baseline fine.json -e sim-cycles --max-increase 0.1% -- true
    holds '.result.engine.samples_time | not'
    json compare --simulate -e sim-cycles --threshold 0.1% true true
    holds '.results[].engine.samples_time | not'
    json compare --simulate -e sim-cycles true true
    holds '.results[].engine.samples_time'
    hwcount check --update --baseline usual.json -e sim-cycles -- phases chase 0
    json check --baseline usual.json --max-increase 0.1% -- phases chase 0
    holds '.comparisons[0].threshold == 0.005'
    holds 'any(.. | strings; startswith("the baseline was timed by samples"))'
}

@test "a comparison of the two ways of timing says so" {
    hwcount --simulate --json -o whole.json -e sim-cycles,sim-cycles-core -- true
    hwcount --simulate --json -o sampled.json -e sim-cycles -- true
    run hwcount report --diff whole.json sampled.json
    assert_output --regexp 'sim-cycles is timed by samples, and in .* in full'
}
