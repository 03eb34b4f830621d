#!/usr/bin/env bats
# The commands that the README, the recipes and the manual show.
load ../helpers

setup() {
    needs_counters
    [[ $(uname -m) == x86_64 ]] || skip "they use the simulator"
    cd "$BATS_TEST_TMPDIR" || return
    seq 100000 >somefile
    for name in prog old new solver; do
        printf '#!/bin/sh\nexec gzip -c somefile >/dev/null\n' >$name
    done
    # In place of a build, and of a run of these very tests.
    printf '#!/bin/sh\n[ "$1" != run ] || { shift; exec hwcount "$@"; }\n' >dev
    chmod +x prog old new solver dev
    allow_mpirun
}

run_blocks() {
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$tests/../$1" >script
    run -0 bash -euxo pipefail script
}

@test "the README's" {
    run_blocks README.md
    says "Counts for gzip"
    says "Profile of"
}

@test "the tutorial and the README show what their commands print" {
    grep -qs '^12\.' /etc/debian_version || skip "their output is that of Debian 12's compiler and C library"
    /usr/bin/python3 -B "$tests/suites/project/transcripts.py"
}

@test "the recipes'" {
    printf '#!/bin/sh\nfor i in 1 2 3 4 5 6; do ./prog; sleep 0.25; done\n' >server
    chmod +x server
    echo 'function parse(n) { while (n--) Math.random(); } parse(2e6);' >app.js
    run_blocks docs/recipes.md
    grep -q '| pass |' summary.md
    says "4 results, merged"
}

# Prints the commands in the literal blocks of a page's EXAMPLES. In a block that shows a prompt,
# the lines without one are output.
examples_of() {
    awk '/^# / && !in_block { in_section = /^# EXAMPLES?$/ }
        /^\t*```$/ { in_block = !in_block; has_prompt = continues = 0; next }
        !in_section || !in_block { next }
        { sub(/^\t+/, ""); is_prompt = sub(/^\$ /, ""); has_prompt += is_prompt }
        !has_prompt || is_prompt || continues { print; continues = /\\$/ }' "$1" | sed 's/\\\(.\)/\1/g'
}

@test "the manual's" {
    local page
    g++ "$tests/suites/frameworks/google.cc" -o bench -lbenchmark -pthread
    for page in "$tests"/../man/*.[17].scd; do
        examples_of "$page" >script
        if grep -q '^# EXAMPLES\?$' "$page"; then
            grep -q hwcount script || fail "$page: no command in a literal block of its EXAMPLES"
        fi
        bash -euxo pipefail script </dev/null >output 2>&1 || fail "$page: $(tail output)"
    done
}

@test "every link in them leads somewhere" {
    local page link heading file
    for page in "$tests"/../*.md "$tests"/../docs/*.md; do
        while IFS='#' read -r link heading; do
            file=$(dirname "$page")/${link:-${page##*/}}
            [[ -e $file ]] || fail "$page: $link"
            [[ ! $heading ]] || grep -qiE "^#+ ${heading//-/.}$" "$file" || fail "$page: $link#$heading"
        done < <(grep -oP '\]\(\K[^)]+' "$page")
    done
}
