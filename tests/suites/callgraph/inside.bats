#!/usr/bin/env bats
# bats file_tags=sanitized
# --inside. Each expected figure is worked out from the source of the program that is run.
load ../helpers
load programs

# inside PROGRAM: each line of the input is "COUNT CALLS FUNCTION ARGUMENT", and holds exactly.
inside() {
    local count calls name argument
    while read -r count calls name argument; do
        json --inside "$name" -e "$work" "./$1" "$argument" </dev/null
        holds ".events[0].match == null and .inside == [{name: \"$name\", calls: $calls}]"
        assert_equal "$name $argument $(query '.events[0].value')" "$name $argument $count"
    done
}

@test "recursion, tail calls, libraries, longjmp, threads and forks" {
    inside shapes <<END
10000 10000 descend recursion
11000 1000 pong recursion
222 2 first tail_calls
220 2 middle tail_calls
22 2 library_function libraries
22 2 plugin_function plugin
33 3 skipped long_jumps
3 3 jumper long_jumps
40 1 long_jumps long_jumps
4 4 allocates large_frames
10000 4 worker threads
10007 1 threads threads
111 1 forks forks
END
}

@test "a handler counts inside what it interrupts, whichever stack it runs on" {
    local shape
    for shape in signals signal_stack_below signal_stack_above; do
        inside shapes <<END
22 2 trap $shape
202 2 fault $shape
4 4 handler $shape
231 1 signals $shape
END
    done
    inside shapes <<<'55000000 500000 middle interrupted'
}

@test "a function does not count while its stack is switched away from" {
    inside stacks <<END
4 1 producer coroutines
400 1 consumer coroutines
0 6 yield coroutines
80000 1 coroutines coroutines
4 1 producer stacks_in_frame
400 1 consumer stacks_in_frame
80000 8 resume stacks_in_frame
80404 1 stacks_in_frame stacks_in_frame
4 1 producer changing_threads
40000 4 resume changing_threads
4 1 jumping_body jumping_coroutine
400 1 jumping_coroutine jumping_coroutine
222 2 host borrowed_stacks
22 2 guest borrowed_stacks
1 1 failing_test test_runner
END
}

@test "coroutines that share a stack are told apart" {
    inside stacks <<END
2 2 light_job shared_stack
2000 2 heavy_job shared_stack
END
}

@test "a function that the linker has folded with another is marked, and the other is named" {
    cd "$BATS_TEST_TMPDIR"
    cat >twins.c <<END
#include "$sources/work.h"
KEPT void parse(void) { WORK(10); }
KEPT void render(void) { WORK(10); }
int main(void) { parse(); render(); return 0; }
END
    gcc -O2 -ffunction-sections -o apart twins.c
    gcc -O2 -ffunction-sections -fuse-ld=gold -Wl,--icf=all -o folded twins.c
    inside apart <<<'10 1 parse -'
    json --inside parse -e "$work" ./folded
    holds '.events[0] | .value == 20 and .match == "approximate" and (.notes | join("") | test("parse and render"))'
    json --inside free -e instructions ls /
    holds '.events[0].match == null'
}

@test "clang's code and unoptimised code" {
    local compiler
    cd "$BATS_TEST_TMPDIR"
    for compiler in 'gcc -O0' 'clang -O1'; do
        # shellcheck disable=SC2086 # it is a command with its options
        build_c $compiler
        inside shapes <<<$'4 4 allocates large_frames\n404 1 large_frames large_frames'
        inside stacks <<<$'4 1 producer coroutines\n222 2 host borrowed_stacks'
    done
}

@test "C++ names, and exceptions that leave the function or are caught in it" {
    inside exceptions <<END
3340 1 shop::catcher
333 3 shop::passer
33 3 shop::guarded
30 3 shop::guard::~guard
3 3 shop::thrower
3 3 shop::thrower<int>
END
}

@test "Rust names" {
    inside methods <<END
210 1 methods::shop::Till::total
500 2 methods::shop::each
210 1 *::total
END
}

@test "Go names, while stacks grow and goroutines yield, panic and change threads" {
    work=sim-single-ops inside goroutines <<END
8088000 8 main.job
88000 8 main.attempt
88000 8 main.(*parser).parse
8000 8000 main.deep
END
}

@test "an inlined function is counted by its debug data, with its callees, and marked" {
    json --inside small -e "$work" ./shapes inlining
    holds '.events[0] | .value == 60 and .match == "approximate"'
    holds '.inside[0].name == "small"'
}

@test "several names count once where they overlap" {
    json --inside first --inside last --inside 'tail_*' -e "$work" ./shapes tail_calls
    holds '.events[0].value == 229 and [.inside[].calls] == [2, 2, 1]'
}

@test "a name that never ran is an error, with what to try" {
    refused "did you mean 'descend'" --inside decsend ./shapes recursion
    refused "it never ran" --inside descend ./shapes tail_calls
    refused "did you mean 'shop::catcher'" --inside catcher ./exceptions
    refused "'main.(*parser).parse'" --inside parse ./goroutines
    objcopy --strip-debug shapes "$BATS_TEST_TMPDIR/bare"
    refused "build it with -g" --inside small "$BATS_TEST_TMPDIR/bare" inlining
}

@test "models are warm from what ran outside, and count only inside" {
    gcc -O2 -g -o "$BATS_TEST_TMPDIR/sweeps" "$sources/sweeps.c"
    json --inside large -e L1-dcache-load-misses "$BATS_TEST_TMPDIR/sweeps"
    holds '.events[0].value | . >= 163840 and . < 163900'
    json --inside small -e L1-dcache-load-misses,PAPI_L3_DCM "$BATS_TEST_TMPDIR/sweeps"
    holds '[.events[].value] | .[0] >= 64 and .[0] < 80 and .[1] == 0'
}

@test "compare, record and check take it, and check follows its baseline" {
    json compare -r 3 --inside work -e "$work" './shapes libraries' './shapes tail_calls'
    holds '[.results[].events[0].value] == [32, 232]'
    json record --inside middle -g -e "$work" ./shapes tail_calls
    holds '.functions | map({(.name): .total}) | add | .middle == 220 and .last == 200'

    json check --update --baseline "$BATS_TEST_TMPDIR/base" --inside descend --inside ping \
        -e instructions ./shapes recursion
    json check --baseline "$BATS_TEST_TMPDIR/base" ./shapes recursion
    holds '[.result.inside[].name] == ["descend", "ping"] and .verdict == "pass"'
}

@test "a regression inside a function names the callee that rose" {
    json check --update --baseline "$BATS_TEST_TMPDIR/base" --inside main -e "$work" ./shapes long_jumps
    json_exits 1 check --baseline "$BATS_TEST_TMPDIR/base" ./shapes tail_calls
    holds '.causes[0] | .name == "work" and .baseline == 43 and .value == 232'
}
