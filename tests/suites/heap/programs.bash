# shellcheck shell=bash
load ../helpers
load ../../fixtures/simulated/programs

sources=$tests/suites/heap
# shellcheck disable=SC2034 # the tests use it
heap_events=sim-allocations,sim-allocated-bytes,sim-peak-heap,sim-leaked-bytes

setup_file() {
    needs_simulator
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O2 -g -pthread -o blocks "$sources/blocks.c"
    g++ -O2 -g -std=c++17 -o objects "$sources/objects.cc"
    gcc -O1 -g -pthread -o misses "$sources/misses.c"
}

setup() {
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$BATS_FILE_TMPDIR:$PATH
}

# needs_library NAME: sets $library to its path, or skips the test.
needs_library() {
    library=$(gcc -print-file-name="$1")
    [[ -e $library ]] || skip "needs $1"
}

# line_of FILE TEXT: prints the number of the line that has the text.
line_of() {
    grep -nF "$2" "$sources/$1" | cut -d: -f1
}
