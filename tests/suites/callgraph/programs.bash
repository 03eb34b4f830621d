# shellcheck shell=bash
# Builds this folder's programs, and reads their exact counts.
load ../../fixtures/simulated/programs

sources=$tests/suites/callgraph

setup() {
    needs_simulator
    cd "$BATS_FILE_TMPDIR" || return
}

# build_c COMPILER-AND-OPTIONS...: makes ./shapes with its two libraries, and ./stacks.
build_c() {
    "$@" -w -g -shared -fPIC -o liblinked.so "$sources/library.c"
    "$@" -w -g -shared -fPIC -o libplugin.so -Dlibrary_function=plugin_function "$sources/library.c"
    "$@" -w -g -pthread -o shapes "$sources/shapes.c" -L. -llinked -Wl,-rpath,"$PWD"
    "$@" -w -g -pthread -o stacks "$sources/stacks.c"
}

build_others() {
    g++ -O2 -g -o exceptions "$sources/exceptions.cc"
    rustc -O -g "$sources/methods.rs"
    GOCACHE=$HWCOUNT_BUILD/go-cache go build "$sources/goroutines.go"
}

setup_file() {
    needs_simulator
    cd "$BATS_FILE_TMPDIR" || return
    build_c gcc -O2
    build_others
}

# The event that the programs' work() makes, and nothing else in them does.
# shellcheck disable=SC2034 # the tests use it
work=sim-double-ops

# totals 'NAME CALLS TOTAL'...
totals() {
    local each
    for each; do
        assert_equal "$(query --arg name "${each% * *}" \
            '.functions[] | select(.name == $name) | "\(.name) \(.calls) \(.total)"')" "$each"
    done
}
