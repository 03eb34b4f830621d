#!/usr/bin/env bats
# The safe level of --stable, which is the default of check, and environments that differ.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    suite=(check --suite suite --baseline base.json)
}

# Sets `many` to 100 settings whose names begin with PREFIX.
variables() {
    mapfile -t many < <(seq -f "$1%g=a value of some length" 100)
}

with_many() {
    local -x "${many[@]}"
    "$@"
}

# Builds ./loop, which is linked with libc and so pays for each variable as it starts.
build_loop() {
    gcc -O1 -o loop -x c - <<<"int main(void) { for (volatile int i = $1; i; i--) {} }"
}

@test "a benchmark keeps the variables that programs rely on, and loses those of CI and terminals" {
    echo "env -- sh -c 'env >seen' '\$CI_JOB_ID'" >suite
    PYTHONPATH=src XDG_DATA_HOME=data GITHUB_WORKSPACE=work GITHUB_TOKEN=token GITHUB_RUN_ID=1 CI_JOB_ID=2 CI_JOB=3 \
        TERM=xterm SSH_TTY=tty CI=true json "${suite[@]}" --update --env CI
    assert_equal "$(grep -E '^(PYTHON[PH]|XDG_DATA_H|GITHUB_(W|TO|RUN_ID)|CI(_JOB|_JOB_ID)?=|TERM=|SSH_TTY)' seen | grep -v WORKFLOW | sort | xargs)" \
        "CI=true CI_JOB_ID=2 GITHUB_TOKEN=token GITHUB_WORKSPACE=work PYTHONHASHSEED=0 PYTHONPATH=src XDG_DATA_HOME=data"
    holds '.benchmarks[0].result | .stability == "safe" and (.stable | not) and (.variables | index("GITHUB_TOKEN"))'
    run -1 grep -w token base.json
    PYTHONHASHSEED=7 json "${suite[@]}" --update
    grep -x PYTHONHASHSEED=7 seen
}

@test "a run that fails names the variables that were left out" {
    echo "needs -- sh -c 'printenv GITHUB_SHA'" >suite
    GITHUB_SHA=1 run -125 hwcount "${suite[@]}" --update
    says "--env NAME keeps a variable"
    says GITHUB_SHA
    GITHUB_SHA=1 run -1 hwcount --stable=safe -e faults printenv GITHUB_SHA
    says "left out"
}

@test "random bytes for keys are real, and repeat only at the full level" {
    echo "key -- sh -c 'od -An -N16 -tx1 /dev/urandom >>keys'" >suite
    json "${suite[@]}" --update
    assert_equal "$(sort -u keys | wc -l)" "$(wc -l <keys)"
    rm keys
    json "${suite[@]}" --update --stable
    holds '.benchmarks[0].result | .stable and .stability == "full"'
    assert_equal "$(sort -u keys | wc -l)" 1
}

@test "a native program's stack is where it was, whatever the size of its environment" {
    setarch -R true || skip "a filter refuses personality()"
    gcc -o where -x c - <<<'#include <stdio.h>
int main(int argc, char **argv) { printf("%p\n", (void *)&argv); }'
    local level length
    for level in safe full; do
        for length in 1 2 9 17 300 1001; do
            hwcount -o out -e faults --stable="$level" --env "PATH=/bin:$(printf "%${length}s")" --env "N$length=" \
                --env "N$((length % 2))=" ./where
        done >seen
        assert_equal "$(sort -u seen | wc -l)" 1
    done
}

@test "the PATH of --env finds the command, in the simulator too" {
    mkdir bin
    printf '#!/bin/sh\nexit 7\n' >bin/true
    chmod +x bin/true
    run -7 hwcount -e faults --stable --env "PATH=$PWD/bin" true
    run -7 hwcount --simulate -e instructions --env "PATH=$PWD/bin" true
}

@test "variables that are new or gone are listed and allowed for, and hide no rise" {
    variables PROJECT_
    build_loop 20000
    echo 'loop --max-increase instructions=2% ./loop' >suite
    json "${suite[@]}" --update
    with_many json "${suite[@]}"
    holds '.benchmarks[0] | .verdict == "pass" and .comparisons[0].ratio > 1.02
        and (.result.warnings | any(test("new: PROJECT_1, PROJECT_10,")) and any(test("is raised")))'
    local total
    total=$(query '.benchmarks[0].comparisons[0].baseline')
    # The loop has five instructions.
    build_loop $((20000 + total * 3 / 100 / 5))
    with_many json_exits 1 "${suite[@]}"

    build_loop 20000
    with_many json "${suite[@]}" --update
    total=$(query '.benchmarks[0].result.events[0].value')
    json "${suite[@]}"
    holds '.benchmarks[0] | .verdict == "pass" and (.result.warnings | any(test("gone: PROJECT_1,")))'
    build_loop $((20000 + total * 3 / 100 / 5))
    json_exits 1 "${suite[@]}"
}

@test "variables of CI change no count" {
    variables GITHUB_EXTRA_
    build_loop 1000
    echo 'loop ./loop' >suite
    json "${suite[@]}" --update
    with_many json "${suite[@]}"
    holds '.benchmarks[0] | .comparisons[0].ratio == 1 and .result.warnings == []'
}
