#!/usr/bin/env bats
# The installed package as HPC codes use it: through PAPI's interface, and from C++, Fortran and CMake.
load ../helpers
load ctests

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    install_package "$PWD/prefix"
    compile_papi -o program "$tests/suites/papi/program.c"
}

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$BATS_FILE_TMPDIR:$PATH
    examples=$tests/../examples
}

needs_simulator() {
    [[ $(uname -m) == x86_64 ]] || skip "the simulator is for x86-64"
}

@test "the library defines each call that papi.h declares, and no symbol of PAPI's" {
    nm -D --defined-only "$LD_LIBRARY_PATH/libhwcount.so" >symbols
    assert_equal "$(grep -oP ' T hwcount_papi_\K\w+' symbols | sort)" \
        "$(grep -oP '^HWCOUNT_PAPI\([^,]+, \K\w+' "$tests/../include/papi/papi.h" | sort)"
    nm --defined-only "$LD_LIBRARY_PATH/libhwcount.a" >>symbols
    run -1 grep ' PAPI_' symbols
}

@test "each constant has the value that it has in PAPI" {
    {
        echo '#include <papi.h>'
        echo '#include <stdio.h>'
        echo 'int main(void) {'
        cat "$BATS_FILE_TMPDIR"/prefix/include/hwcount-papi/*.h | grep -oP '^#define \KPAPI_\w+(?= )' |
            grep -v '^PAPI_VER\(SION\|_CURRENT\)$\|^PAPI_NUM_ERRORS$' | sed 's/.*/printf("& %d\\n", (int)(&));/'
        echo '}'
    } >constants.c
    gcc -o theirs constants.c
    compile_papi -o ours constants.c
    (($(./ours | wc -l) > 250))
    assert_equal "$(./ours)" "$(./theirs)"
}

@test "each misuse gets the code that PAPI itself gives" {
    gcc -o theirs "$tests/suites/papi/misuse.c" -lpapi
    compile_papi -o ours "$tests/suites/papi/misuse.c"
    ./theirs >expected || skip "PAPI cannot count software events here"
    assert_equal "$(./ours)" "$(cat expected)"
}

@test "at least 80 of PAPI's own tests build unchanged, with their testlib alone" {
    local source
    [[ -d $papi_examples ]] || skip "needs papi-examples"
    build_testlib
    for source in "$papi_examples"/ctests/*.c; do
        ! build_with_testlib "$(basename "$source" .c)" 2>/dev/null || echo "$source"
    done >built
    (($(wc -l <built) >= 80))
}

@test "the quick ones pass in the simulator; ./dev papi runs them all" {
    local name
    [[ -d $papi_examples ]] || skip "needs papi-examples"
    needs_simulator
    build_testlib
    for name in $(tests_in simulator); do
        build_with_helpers "$name"
        run hwcount --simulate -e instructions -o counts -- "./$name"
        has_passed "$status" <(echo "$output") || fail "$name: $output"
    done
    [[ $name ]]
}

@test "PAPI's regions go into the report of --regions, with the events of PAPI_EVENTS" {
    PAPI_EVENTS=' minor-faults=delta , major-faults' hwcount --json -o result --regions -- program regions >codes
    look_at result
    assert_equal "$(cat codes)" '-9 -10 -1'
    holds '[.events[].name] == ["minor-faults", "major-faults"]'
    holds '[.regions[] | [.name[:12], .parent, (.events[0].value / 100 | floor)]]
        == [["outer", null, 4], ["outer (read)", "outer", 1], ["in\"ner\ufffd", "outer", 3]]'
    [[ ! -e papi_hl_output ]]
}

@test "without hwcount, the program saves them as results that merge" {
    local rank
    for rank in 0 1; do
        SLURM_PROCID=$rank PAPI_OUTPUT_DIRECTORY=some/where PAPI_EVENTS=faults,merced-isa-transitions,nonsense \
            program regions 2>errors
    done
    grep -q "unknown event 'nonsense'" errors
    look_at some/where/papi_hl_output/rank_000001.json
    holds '.regions[0].events[1] | .value == null and (.reason | test("Itanium"))'
    json report some/where/papi_hl_output/*
    holds '.regions | map(.events[0].value / 100 | floor) == [8, 2, 6]'
    holds '.warnings[0] | test("nonsense")'
    PAPI_EVENTS=NONE program regions
    [[ ! -e papi_hl_output ]]
}

@test "a second run moves the first one's results aside" {
    local rank first
    for rank in '' 0; do
        rm -rf papi_hl_output*
        SLURM_PROCID=$rank PAPI_EVENTS=faults program regions
        touch -d '2020-01-01 00:00Z' papi_hl_output/*
        first=$(cat papi_hl_output/*)
        SLURM_PROCID=$rank PAPI_EVENTS=faults program regions
        assert_equal "$(cat papi_hl_output-2020-01-01T00:00:00Z/*)" "$first"
        json report papi_hl_output/*
        holds '.kind == "stat" and .regions[2].name == "in\"ner\\xff"'
    done
}

@test "in the simulator, the rates count exactly, and a read counts next to nothing of itself" {
    needs_simulator
    run -0 hwcount --simulate -e instructions -o counts -- program rates
    assert_output '1000 2000 -1 1000 1000 timed'
    run -0 hwcount --simulate -e instructions -o counts -- program read
    ((output > 0 && output < 15))
}

@test "CMake finds both packages, and their examples count" {
    cmake -S "$examples" -B build -DCMAKE_CXX_FLAGS='-std=c++11 -Wall -Wextra -pedantic -Werror' \
        -DCMAKE_C_FLAGS='-std=c99 -Wall -Wextra -pedantic -Werror'
    cmake --build build
    run -0 build/scoped
    assert_output --regexp '^(25[5-7]|1[5-7]) page-faults$'
    run -1 build/scoped page-fualts
    says "did you mean 'page-faults'"
    hwcount --json -o result --regions -e faults -- build/scoped
    look_at result
    holds '[.regions[] | [.name, .parent, .calls]] == [["main", null, 1], ["fill", "main", 1]]'
    run -0 build/event-set perf::PAGE-FAULTS
    assert_output --regexp '^(25[5-7]|1[5-7]) perf::PAGE-FAULTS$'
    needs_simulator
    run -0 hwcount --simulate -e instructions -o counts -- build/event-set PAPI_BR_CN
    assert_output --regexp '^10485[78]. PAPI_BR_CN$'
    run -1 build/event-set sim-branches
    says "hwcount --simulate"
}

@test "a C++ guard closes its region when an exception passes, and a set can be moved" {
    cat >moved.cpp <<'END'
#include <hwcount.hpp>
int main()
{
    try {
        hwcount::region guard(std::string("thrown") + "!");
        hwcount::set("faults").read();
        return 1;
    } catch (const std::system_error &error) {
        hwcount::set first("faults,cs");
        hwcount::set second(std::move(first));
        hwcount::set::values totals;
        second.start();
        second.accum(totals);
        return error.code().value() != EBADFD || first.size() || totals.size() != 2 ||
               hwcount::region(nullptr).status() != -EINVAL;
    }
}
END
    # shellcheck disable=SC2046 # pkg-config prints several words
    g++ -Wall -Wextra -Werror moved.cpp $(pkg-config --cflags --libs hwcount) -o moved
    json --regions -e faults -- ./moved
    holds '[.regions[] | [.name, .calls]] == [["thrown!", 1]] and .warnings == []'
    # shellcheck disable=SC2046 # pkg-config prints several words
    g++ -fno-exceptions -fsyntax-only -x c++ $(pkg-config --cflags hwcount) - <<<'#include <hwcount.hpp>'
}

@test "the example of hwcount(3) counts" {
    # example NUMBER: that literal block of its EXAMPLES.
    example() {
        sed '1,/^# EXAMPLES$/d; s/\\\\/\\/g' "$tests/../man/hwcount.3.scd" |
            awk -v wanted="$1" '/^```$/ { fences++; next } fences == 2 * wanted - 1'
    }
    example 1 >fill.c
    run -0 bash -ec "$(example 2)"
    assert_line --index 0 --regexp '^(25[5-8]|1[5-8]) page faults$'
    assert_line --regexp '^  fill +1 '
}

@test "the Fortran module marks regions" {
    # shellcheck disable=SC2046 # pkg-config prints several words
    gfortran -std=f2003 -Wall -Wextra -Werror "$(pkg-config --variable=fortran_module hwcount)" \
        "$examples/regions.f90" $(pkg-config --libs hwcount) -o regions
    hwcount --json -o result --regions -e faults -- ./regions
    look_at result
    holds '[.regions[] | [.name, .parent, .calls]] == [["step", null, 1], ["fill", "step", 1]] and .warnings == []'
    holds '.regions[1].events[0].value > 0'
}
