# shellcheck shell=dash
# Runs the tools on the programs of other suites, and prints what cannot depend on the CPU. The host
# and the guest must print the same. Those suites hold the host's figures against the programs' source.
export LC_ALL=C

# paths PROGRAM ARG...: the floating-point work on each call path.
paths() {
    echo "paths of $*"
    hwcount record --simulate -g --no-inline -e "${WORK_EVENT-sim-double-ops}" --folded folded -o /dev/null -- "$@"
    sed -E 's/.*;(main;)/\1/; s/.*(libc\.so[^;]*|start_thread);//' folded | sort
}

# inside 'FUNCTION...' PROGRAM ARG...: that work inside the functions, and how often each was called.
inside() {
    local name names=
    for name in $1; do names="$names --inside $name"; done
    shift
    echo "$names in $*"
    # shellcheck disable=SC2086 # several words
    hwcount $names -e "${WORK_EVENT-sim-double-ops}" --json -o counts -- "$@"
    grep -E '"(value|calls)":' counts
}

# heap PROGRAM ARG...: the bytes that each stack below main has allocated.
heap() {
    echo "heap of $*"
    hwcount record --heap -e sim-allocated-bytes --folded folded -o /dev/null -- "$@"
    sed -n 's/.*;main;//p' folded | sort
}

# benchmarks ARG...: the sections that Callgrind's requests mark, in hundreds of instructions.
benchmarks() {
    WORK=100000 hwcount --benchmarks -e instructions --json -o counts -- requests "$@"
    sed -nE 's/.*"name": (.*),/\1/p; s/.*"value": ([0-9]+)[0-9]{2},/\1/p' counts | tail -n +2
}

some_tools() {
    paths shapes tail_calls
    paths shapes signals
    paths shapes long_jumps
    paths stacks coroutines
    inside 'first middle last' shapes tail_calls
    inside producer stacks coroutines
    heap blocks story
    benchmarks
    hwcount --simulate --stable -e instructions -o /dev/null -- orders clocks 2000000 | cut -d' ' -f1-4
    hwcount --simulate --stable -e instructions -o /dev/null -- orders greedy 5 | awk '{ print $1 <= 20 }'
}

all_tools() {
    local shape
    for shape in recursion libraries plugin signal_stack_below signal_stack_above threads forks vforks \
        popped_return inlining large_frames; do
        paths shapes $shape
        inside $shape shapes $shape
    done
    paths stacks stacks_in_frame
    for shape in changing_threads jumping_coroutine borrowed_stacks test_runner shared_stack; do
        paths stacks $shape
        inside $shape stacks $shape
    done
    inside 'descend ping pong' shapes recursion
    inside skipped shapes long_jumps
    inside 'skipped jumper' shapes long_jumps
    inside 'trap handler' shapes signals
    inside host stacks borrowed_stacks
    paths exceptions
    inside 'shop::passer shop::guarded' exceptions
    WORK_EVENT=sim-single-ops paths goroutines
    WORK_EVENT=sim-single-ops inside 'main.job main.attempt main.deep' goroutines
    heap blocks kinds
    heap blocks failures
    heap blocks signals 300
    heap objects
    benchmarks toggle
}
