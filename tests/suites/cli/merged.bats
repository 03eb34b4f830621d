#!/usr/bin/env bats
# `report` over several results: their regions, their remarks, and the saved merged document.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
    # A sanitizer in the program has page faults of its own.
    PATH=${HWCOUNT_PLAIN_BUILD-$HWCOUNT_BUILD}/tests/fixtures/workloads:$PATH
}

# Three ranks of one command. The last has ten times the work in `solve`, and only the first has `log`.
save_ranks() {
    local rank steps=('pages=100 -solve +log -log' 'pages=100 -solve' 'pages=1000 -solve')
    for rank in 0 1 2; do
        # shellcheck disable=SC2016 # the inner shell expands it
        STEPS=${steps[rank]} SLURM_PROCID=$rank hwcount --json -o 'out.%r' --regions -e faults -- \
            sh -c 'exec marked +step +solve $STEPS -step'
    done
}

@test "each region has its sum, spread and outlier, its parent, and how many results have it" {
    save_ranks
    json report out.*
    holds '[.regions[] | [.name, .parent, .results, .calls]] == [["step", null, 3, 3], ["solve", "step", 3, 3], ["log", "step", 1, 1]]'
    holds '.regions[1].events[0] | ([.value, .min, .mean, .max] | map(. / 100 | floor)) == [12, 1, 4, 10] and .outlier.rank == 2'
    holds '.warnings == []'
    run -0 hwcount report out.*
    assert_line --regexp '^    solve +3 +1,20. +10. +40.* +1,00. +2\.[45]. █+ +rank 2 on .* \(max\)$'
    assert_line --regexp '^    log +1 .* in 1 of 3$'
    run -0 hwcount report --csv out.*
    assert_line --regexp '^region,faults,120.,.*,3,solve,step,3.?$'
}

@test "a saved merged document reads back as it was, unless its figures contradict each other" {
    local edit
    save_ranks
    hwcount report --json out.* >merged
    assert_equal "$(hwcount report --json merged)" "$(cat merged)"
    assert_equal "$(hwcount report merged 2>&1)" "$(hwcount report out.* 2>&1)"
    for edit in '.events[0].value += 1' '.events[0].min = 1e6' '.events[0].mean = null' '.results = 4' '.results = 0' \
        '.elapsed.max = 1' '.events[0].outlier.value += 1' '.events[0].outlier = null' '.regions[0].results = 4' \
        '.regions[1].events[0].mean += 1' '.regions[2].events[0].max += 1' '.regions[0].events = []'; do
        jq "$edit" merged >edited
        refused "edited: ." report edited
    done
}

@test "every format says that the commands differ, and keeps warnings and notes" {
    local format
    hwcount --json -o a --regions -e faults -- marked +open
    hwcount --json -e faults -- true | jq '.notes = ["A note of the run."] | .events[0].notes = ["a note of the value"]' >b
    for format in '' --csv --markdown --json; do
        run -0 hwcount report $format a b
        says "different commands"
        says "was left unclosed"
        says "in b: A note of the run."
        says "a note of the value"
    done
}

@test "an OpenMP program under mpirun shows the overloaded rank and its region" {
    local build=${HWCOUNT_PLAIN_BUILD-$HWCOUNT_BUILD}
    mpicc.openmpi -fopenmp -I"$tests/../include" -o ranks "$tests/../examples/ranks.c" \
        -L"$build/src/lib" -Wl,-rpath,"$build/src/lib" -lhwcount
    allow_mpirun
    OMP_NUM_THREADS=2 timeout 120 mpirun.openmpi -n 4 hwcount --json -o 'out.%r' --regions -e faults -- ./ranks
    json report out.*
    holds '.regions[] | select(.name == "fill") | .calls == 8 and (.events[0] | .outlier.rank == 2 and .max / .min > 3.5)'
    holds '.regions[] | select(.name == "prepare").events[0] | .max / .min < 1.2'
    run -0 hwcount report out.*
    assert_line --regexp '^    fill .* █+ +rank 2 on '
}

# job SIZE [VARIABLE=VALUE...]: each rank saves its result, as under Open MPI.
job() {
    local rank
    for ((rank = 0; rank < $1; rank++)); do
        env OMPI_COMM_WORLD_RANK="$rank" OMPI_COMM_WORLD_SIZE="$1" "${@:2}" hwcount --json -o 'out.%r' -e faults true
    done
}

@test "the ranks that another job left behind are refused by name" {
    job 4
    job 2
    refused "another number of ranks" report out.*
    says "leave them out: out.2, out.3"
    job 4 PMIX_NAMESPACE=first
    mv out.3 kept
    job 4 PMIX_NAMESPACE=second
    json report out.*
    holds '.results == 4 and .warnings == []'
    json report out.[012]
    holds '.warnings[0] | test("only 3 of the job.s 4 ranks")'
    refused "another id" report out.[012] kept
    says "leave them out: kept"
}

@test "without an id, a job is known by its times and its ranks" {
    job 2
    jq '.started = "2020-01-01T00:00:00Z"' out.1 >old
    refused "had ended long before" report out.0 old
    mv out.1 again
    job 2
    refused "had the same ranks" report out.* again
    # Each batch script of a job array is rank 0.
    SLURM_PROCID=0 SLURM_JOB_ID=1 hwcount --json -o first -e faults true
    SLURM_PROCID=0 SLURM_JOB_ID=2 hwcount --json -o second -e faults true
    json report first second
    holds '.results == 2'
}

@test "parts of runs are not added to whole ones" {
    hwcount --json -o whole -e faults true
    hwcount --json -o part -e faults --no-inherit true
    json report whole part
    holds '.events[0] | .value == null and (.reason | test("--no-inherit"))'
}
