# shellcheck shell=bash disable=SC2154 # helpers.bash sets $tests
# Builds PAPI's own tests, unchanged, from Debian's papi-examples against an installed hwcount-papi.

papi_examples=/usr/share/doc/papi-examples/examples

# install_package PREFIX: installs $HWCOUNT_BUILD there, and makes pkg-config and the loader find it.
install_package() {
    local staged
    meson install -C "$HWCOUNT_BUILD" --no-rebuild --quiet --destdir "$1.staged"
    staged=$(dirname "$(find "$1.staged" -type d -name bin)")
    mv "$staged" "$1"
    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name hwcount.pc)")
    LD_LIBRARY_PATH=$(dirname "$PKG_CONFIG_PATH")
    sed -i "s|^prefix=.*|prefix=$1|" "$PKG_CONFIG_PATH"/*.pc
    export PKG_CONFIG_PATH LD_LIBRARY_PATH PATH=$1/bin:$PATH
}

# compile_papi ARG...: as PAPI's Makefiles do, with the library's flags last.
compile_papi() {
    # shellcheck disable=SC2046 # pkg-config prints several words
    gcc -w -O1 -fopenmp -I"$papi_examples/testlib" "$@" $(pkg-config --cflags --libs hwcount-papi) -lm -pthread
}

# Leaves testlib.a, and helpers.a with the code that a few tests take from other folders.
build_testlib() {
    compile_papi -c "$papi_examples"/testlib/*.c "$papi_examples/ctests/prof_utils.c" \
        "$papi_examples"/validation_tests/{branches_testcode,busy_work,flops_testcode,instructions_testcode}.c
    ar rc testlib.a clockcore.o do_loops.o test_utils.o
    ar rc helpers.a prof_utils.o ./*_testcode.o busy_work.o
}

build_with_testlib() {
    compile_papi -o "$1" "$papi_examples/ctests/$1.c" testlib.a
}

# Both archives define do_flops(), and the header that a test includes says which it means.
build_with_helpers() {
    local archives=(testlib.a helpers.a testlib.a)
    ! grep -q '"testcode.h"' "$papi_examples/ctests/$1.c" || archives=(helpers.a testlib.a)
    compile_papi -I"$papi_examples/validation_tests" -o "$1" "$papi_examples/ctests/$1.c" "${archives[@]}"
}

# tests_in PLACE: the tests that ctests.tsv runs there.
tests_in() {
    awk -F'\t' -v place="$1" '$2 == place { print $1 }' "$tests/suites/papi/ctests.tsv"
}

# has_passed STATUS OUTPUT-FILE: a test that skips itself has not passed. A few print no verdict.
has_passed() {
    (($1 == 0)) && ! grep -aqE 'SKIPPED|FAILED' "$2"
}
