#!/usr/bin/env bats
# bats file_tags=sanitized
# Exact call graphs. Each expected figure is worked out from the source of the program that is run.
load ../helpers
load programs

# paths COMMAND...: its stacks, without what leads to main or to a thread's start, are the input's.
paths() {
    local expected
    expected=$(sort)
    json record --simulate -g --no-inline -e "$work" --folded folded "$@"
    assert_equal "$(sed -E 's/.*;(main;|start_thread;)/\1/' folded | sort)" "$expected"
}

@test "recursion, direct and mutual, makes few paths and counts each call" {
    paths ./shapes recursion <<END
main;work 3
main;recursion;work 7
main;recursion;descend;work 10000
main;recursion;ping;work 1
main;recursion;ping;pong;work 10000
main;recursion;ping;pong;ping;work 1000
END
    totals 'descend 10000 10000' 'ping 1001 11001' 'pong 1000 11000' 'main 1 21011'
}

@test "a program's first function is called once, and not again by a thread or a fork" {
    json record --simulate -g --no-inline -e instructions ./stacks changing_threads
    holds '[.functions[] | select(.name == "_start") | .calls] == [1, 1]' # the loader's and its own
    json record --simulate -g --no-inline -e instructions sh -c '(:); (:); :'
    holds '[.functions[] | select(.name == "_start" and (.file | test("/ld-"))) | .calls] == [1]'
}

@test "a tail call, direct or indirect, is a call" {
    objdump -d --disassemble=first shapes | grep -q 'jmp.*<middle>'
    paths ./shapes tail_calls <<END
main;work 3
main;tail_calls;work 7
main;tail_calls;first;work 2
main;tail_calls;first;middle;work 20
main;tail_calls;first;middle;last;work 200
END
    totals 'first 2 222' 'middle 2 220' 'last 2 200'
}

@test "stubs and the dynamic linker are no callers, in a linked library and a loaded one" {
    paths ./shapes libraries <<END
main;work 3
main;libraries;work 7
main;libraries;library_function;work 20
main;libraries;library_function;callback;work 2
END
    totals 'library_function 2 22' 'callback 2 2'
    paths ./shapes plugin <<END
main;work 3
main;plugin;work 7
main;plugin;plugin_function;work 20
main;plugin;plugin_function;callback;work 2
END
    totals 'plugin_function 2 22'
}

@test "longjmp leaves the frames that it skips" {
    paths ./shapes long_jumps <<END
main;work 3
main;long_jumps;work 7
main;long_jumps;skipped;work 30
main;long_jumps;skipped;jumper;work 3
END
    totals 'long_jumps 1 40' 'skipped 3 33' 'jumper 3 3'
}

@test "an exception runs destructors and handlers in the frames that own them" {
    json record --simulate -g -e "$work" ./exceptions
    totals 'shop::catcher() 1 3340' 'shop::passer(int) 3 333' 'shop::guarded(int) 3 33' \
        'shop::guard::~guard() 3 30' 'void shop::thrower<int>(int) 3 3' 'main 1 3343'
}

@test "a handler is called by what it interrupts, whichever stack it runs on" {
    local shape top
    for shape in signals signal_stack_below signal_stack_above; do
        top="main;$shape;signals"
        top=${top/signals;signals/signals}
        paths ./shapes $shape <<END
main;work 3
$top;work 7
$top;trap;work 20
$top;trap;handler;work 2
$top;fault;work 200
$top;fault;handler;work 2
END
        totals 'handler 4 4' 'trap 2 22' 'fault 2 202'
    done
}

@test "signals at any instruction lose no call" {
    paths ./shapes interrupted <<END
main;work 3
main;interrupted;work 7
main;interrupted;first;work 500000
main;interrupted;first;middle;work 5000000
main;interrupted;first;middle;last;work 50000000
END
    totals 'first 500000 55500000' 'last 500000 50000000'
}

@test "short functions keep their costs and calls once one trace runs through them" {
    paths ./shapes short_calls <<END
main;work 3
main;short_calls;short_caller 3000000
main;short_calls;short_caller;short_leaf 1200000
main;short_calls;short_caller;short_tail 750000
main;short_calls;short_caller;short_tail;short_leaf 900000
END
    totals 'short_caller 1000000 5850000' 'short_tail 750000 1650000' 'short_leaf 1750000 2100000'
}

@test "threads and forked children add to the same paths, and nothing twice" {
    paths ./shapes threads <<END
main;work 3
main;threads;work 7
start_thread;worker;work 10000
END
    totals 'worker 4 10000' 'work 4002 10010'
    paths ./shapes forks <<END
main;work 3
main;forks;work 111
END
    totals 'forks 1 111' 'work 4 114'
}

@test "each process and each thread keeps its own count" {
    json record --simulate -g -e "$work" ./shapes forks
    holds '[.threads[].value] | sort == [10, 104]'
    json record --simulate -g -e "$work" ./shapes vforks
    holds '[.threads[].value] | sort == [10, 104]'
    totals 'vforks 1 111'
    json record --simulate -e sim-stores ./shapes vforks
    holds '[.threads[].value] | sort | .[0] > 0 and .[0] < 1000 and .[1] > 50000'
    holds '[.threads[].program] == ["shapes", "shapes"]'
    json record --simulate -g -e "$work" ./shapes threads
    holds '([.threads[].value] | sort == [10, 1000, 2000, 3000, 4000]) and all(.threads[]; .program == "shapes")'
}

@test "callers are kept by a routine that pops its return address, and in a cold part" {
    paths ./shapes popped_return <<END
main;work 3
main;popped_return;work 7
main;popped_return;popping_routine;work_by_name 20
END
    json record --simulate -g -e "$work" ./shapes cold_parts
    totals 'cold_parts 1 781' 'cold_switch 5 81' 'cold_switch.cold 0 52' 'complain 1 50'
}

@test "each coroutine has paths of its own, however it is switched" {
    local shape
    for shape in coroutines stacks_in_frame; do
        paths ./stacks $shape <<END
main;work 3
main;$shape;resume;work 80000
producer;work 4
consumer;work 400
END
        totals 'producer 1 4' 'consumer 1 400' 'resume 8 80000'
    done
    paths ./stacks changing_threads <<END
main;work 3
start_thread;resume;work 40000
producer;work 4
END
    paths ./stacks shared_stack <<END
main;work 3
run_job;light_job;work 2
run_job;heavy_job;work 2000
END
    paths ./stacks jumping_coroutine <<END
main;work 3
main;jumping_coroutine;work 400
jumping_body;work 4
END
}

@test "a function that is called on another stack is still a callee" {
    paths ./stacks borrowed_stacks <<END
main;work 3
main;borrowed_stacks;work 2000
main;borrowed_stacks;host;work 200
main;borrowed_stacks;host;call_on;guest;work 22
END
}

@test "goroutines keep their paths as they grow, yield, panic and change threads" {
    local job='main.main.func1;main.job' parse='main.attempt;main.(*parser).parse'
    json record --simulate -g --no-inline -e sim-single-ops --folded folded ./goroutines
    assert_equal "$(sed 's/^main.main.gowrap1/main.main.func1/' folded | sort)" "$(sort <<END
$job;main.work 8000000
$job;$parse;main.work 80000
$job;$parse;main.deep;main.work 8000
END
    )"
    totals 'main.job 8 8088000' 'main.deep 8000 8000' 'main.work 8016 8088000'
}

@test "Rust's methods and generic functions" {
    json record --simulate -g -e "$work" ./methods
    totals 'methods::main 1 513' 'methods::shop::Till::total 1 210' 'methods::shop::work 7 513'
}

@test "other compilers and options give the same totals" {
    local compiler
    cd "$BATS_TEST_TMPDIR"
    for compiler in 'gcc -O0' 'clang -O1' 'gcc -O2 -fno-plt -fcf-protection -D_FORTIFY_SOURCE=2'; do
        # shellcheck disable=SC2086 # it is a command with its options
        build_c $compiler
        json record --simulate -g -e "$work" ./shapes libraries
        totals 'libraries 1 29' 'library_function 2 22'
        json record --simulate -g -e "$work" ./shapes long_jumps
        totals 'long_jumps 1 40' 'skipped 3 33'
        json record --simulate -g -e "$work" ./shapes large_frames
        totals 'large_frames 1 404' 'allocates 4 4'
        json record --simulate -g -e "$work" ./stacks coroutines
        totals 'coroutines 1 80000' 'producer 1 4'
    done
}

@test "paths add up to the count of stat, for exact and modelled events" {
    local event whole
    seq 100000 | gzip >numbers.gz
    for event in instructions PAPI_LD_INS PAPI_L1_DCM cache-misses branch-misses; do
        json --stable --simulate -e $event -- gzip -t numbers.gz
        whole=$(query '.events[0].value | numbers')
        json record --stable --simulate -g -e $event -- gzip -t numbers.gz
        assert_equal "$event $(query '[.stacks[].value] | add')" "$event $whole"
    done
}

@test "a miss is given to the path that made it" {
    gcc -O2 -g -o "$BATS_TEST_TMPDIR/sweeps" "$sources/sweeps.c"
    json record --simulate -g -e L1-dcache-load-misses "$BATS_TEST_TMPDIR/sweeps"
    holds '.functions | map({(.name): .total}) | add
        | .large >= 163840 and .large < 163900 and .small >= 64 and .small < 80'
}
