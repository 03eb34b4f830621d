#!/usr/bin/env bats
# The commands that the README and the recipes show.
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

@test "the recipes'" {
    run_blocks docs/recipes.md
    grep -q '| pass |' summary.md
    says "4 results, merged"
}

@test "every link in them leads somewhere" {
    local page link
    for page in "$tests"/../README.md "$tests"/../docs/*.md; do
        while read -r link; do
            [[ -e $(dirname "$page")/$link ]] || fail "$page: $link"
        done < <(grep -oP '\]\(\K[^)#]+' "$page")
    done
}
