#!/usr/bin/env bats
# The commands of the CI recipes in docs/ci, run on a small project with a pull request.
load ../helpers
load ../../fixtures/simulated/programs

recipes=$tests/../docs/ci

# The project has one commit on main, which holds its suite and its baseline.
setup() {
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    export GIT_CONFIG_GLOBAL=$PWD/gitconfig GITHUB_STEP_SUMMARY=$PWD/summary.md
    printf '[user]\nname = Test\nemail = test@example.org\n' >gitconfig
    git init -qb main project
    cd project || return
    cat >app.c <<'C'
volatile long sink;
__attribute__((noinline)) static void parse(void) { for (long i = 0; i < 300000; i++) sink += i; }
__attribute__((noinline)) static void print(void) { for (long i = 0; i < 200000; i++) sink -= i; }
int main(int argc, char **argv) { argv[1][0] == 'r' ? parse() : print(); return argc != 2; }
C
    echo 'app: app.c' >Makefile
    printf '%s\n' 'read -- ./app read' 'write -- ./app write' >bench.suite
    make -s
    hwcount check --suite bench.suite --baseline bench.json --update
    git add app.c Makefile bench.suite bench.json
    git commit -qm base
    CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD)
    export CI_MERGE_REQUEST_DIFF_BASE_SHA
    git checkout -qb change
    git commit -qm change --allow-empty
    cd ..
}

# Prints the literal blocks of a recipe, which are all of its commands.
commands_of() {
    awk '{ match($0, /^ */) } indent && RLENGTH >= indent { print; next } { indent = 0 }
        / \|$/ { indent = RLENGTH + 2 }' "$recipes/$1.yml"
}

# job RECIPE STATUS: checks out as that service does, and runs the recipe's commands.
job() {
    rm -rf job summary.md
    if [[ $1 == github-* || ${CI_MERGE_REQUEST_EVENT_TYPE-} == merged_result ]]; then
        git -C project checkout -qB merged main
        git -C project merge -q --no-ff --no-edit change
        git -C project checkout -q change
        git clone -qb merged --depth 2 "file://$PWD/project" "job/$(sed -n 's/^ *path: //p' "$recipes/$1.yml")"
    else
        git clone -qb change --depth 1 "file://$PWD/project" job
    fi
    run "-$2" env -C job "CI_JOB_ID=$RANDOM" TMPDIR="$PWD" bash -eo pipefail -c "$(commands_of "$1")"
    [[ $1 == github-* ]] || cp job/performance.md summary.md
}

follow() {
    job "$1" 0
    grep -q '^### hwcount pass: 2 passed' summary.md
    sed -i s/300000/400000/ project/app.c
    git -C project commit -qam slower
    job "$1" 1
    says "regression"
    grep -q '^### hwcount regression: 1 regressed, 1 passed' summary.md
    grep -q '^| read |.*| regression |' summary.md
}

@test "GitHub, with a committed baseline" {
    follow github-committed
}

@test "GitHub, with the base built in the job" {
    follow github-base-branch
}

@test "GitLab, with a committed baseline" {
    follow gitlab-committed
}

@test "GitLab, with the base built in the job" {
    follow gitlab-base-branch
}

@test "a request is not blamed for what its base branch has gained since" {
    git -C project checkout -q main
    sed -i s/300000/400000/ project/app.c
    git -C project commit -qam slower
    job github-base-branch 0
    CI_MERGE_REQUEST_EVENT_TYPE=merged_result job gitlab-base-branch 0
    CI_MERGE_REQUEST_EVENT_TYPE=detached job gitlab-base-branch 0
}

@test "each benchmark of hwcount's own suite notices a build that does more work" {
    local gate=(check --suite "$tests/suites/gate/hwcount.suite" --baseline own.json --simulate -e instructions)
    mkdir -p slower/src
    printf '#!/bin/sh\n"%s" "$@"; exec "%s" "$@"\n' "$HWCOUNT_BUILD/src/hwcount"{,} >slower/src/hwcount
    chmod +x slower/src/hwcount
    json "${gate[@]}" --define "BUILD=$HWCOUNT_BUILD" --update
    json_exits 1 "${gate[@]}" --define "BUILD=$PWD/slower"
    holds '.benchmarks | length >= 5 and all(.verdict == "regression" and .comparisons[0].ratio > 2)'
}
