#!/usr/bin/env bats
# The default gate: what it judges, what it only shows, and how it explains a regression.
load ../helpers
load ../../fixtures/simulated/programs

setup_file() {
    needs_simulator
    g++ -O1 -static -o "$BATS_FILE_TMPDIR/regressions" "$tests/fixtures/simulated/regressions.cpp"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$BATS_FILE_TMPDIR:$PATH
}

# changes STATUS WORK BEFORE AFTER [OPTION...]: looks at a check of the work against its baseline.
changes() {
    rm -f base.json
    hwcount check --baseline base.json --update -r 1 -o /dev/null "${@:5}" regressions "$2" "$3"
    json_exits "$1" check --baseline base.json regressions "$2" "$4"
}

# explains PATTERN
explains() {
    holds --arg pattern "$1" ".explanation | join(\" \") | test(\$pattern)"
}

@test "a regression names the part that grew, the count behind it, and the user's function" {
    changes 1 print_rows 500 1
    explains '^The time grew in the kernel \(998 more write calls\)\. The rise is in .*print_rows'
    changes 1 toss_coins 0 1
    explains 'in branches \((49|50),[0-9]{3} more mispredictions\).* The rise is in .*toss_coins'
    changes 1 look_up 65536 8388608
    explains 'memory \([34][0-9],[0-9]{3} more misses in the second-level cache\).* The rise is in .*look_up'
    changes 1 copy_blocks 16384 65536
    explains '\(9,830,400 more bytes in rep instructions.* The rise is in .*copy_blocks'
    changes 1 scale 0 3
    explains 'in the core \(slower instructions.* The rise is in .*scale'
}

@test "what templates and the allocator do is charged to their caller, and long names are shortened" {
    changes 1 handle_requests 0 100
    explains 'more instructions\).* The rise is in \(anonymous namespace\)::handle_requests, counting'
    holds '.causes | any(.name | test("malloc")) and any(.name | test("^std::_Rb_tree<…>::_M_"))'
    holds '[.causes[].name | length] | max <= 200'
    run -0 hwcount report "$document"
    says "The rise is in (anonymous namespace)::handle_requests"
}

@test "memory regresses only past its floor" {
    changes 0 fill_pages 100 130 --max-increase sim-cycles=none
    holds '.comparisons[] | select(.event == "sim-peak-memory") | .value - .baseline == 30 * 4096 and .floor == 131072'
    holds '.result.warnings | all(test("limit") | not)'
    run -0 hwcount report "$document"
    assert_line --regexp 'sim-peak-memory .* \+131,072 bytes +pass'
    changes 1 fill_pages 100 140 --max-increase sim-cycles=none
    explains '^The program holds 160.0 KiB more at its peak.* The rise is in .*fill_pages, counting calls'
}

@test "a page that moves into a short function is no regression, and more work there is" {
    cat >short.c <<'C'
#include <stdlib.h>
static char heap[3 << 12] __attribute__((aligned(4096)));
__attribute__((noipa)) void work(volatile char *block, int rounds)
{
    for (int i = 0; i < rounds; i++)
        block[i % 100] = 1;
}
int main(int argc, char **argv)
{
    volatile char *block = heap + atoi(argv[1]);
    *block = 1;
    work(block, atoi(argv[2]));
}
C
    gcc -O1 -o short short.c
    hwcount check --baseline base.json --update -r 1 -o /dev/null --inside work ./short 1000 5000
    json check --baseline base.json ./short 4090 5000
    holds '.comparisons[] | select(.event == "sim-cycles") | .value - .baseline > 5000 and .check == "pass"'
    json_exits 1 check --baseline base.json ./short 1000 5500
    json_exits 1 check --baseline base.json ./short 4090 5500
}

@test "so it does where the baseline had none" {
    changes 0 fill_pages 0 20 --max-increase sim-cycles=none --inside '*fill_pages'
    holds '.comparisons[] | select(.event == "sim-peak-memory") | .baseline == 0 and .value > 0'
    hwcount report "$document"
    json_exits 1 check --baseline base.json regressions fill_pages 40
}

@test "more instructions in less time pass, unless a limit names them or they are all that is counted" {
    changes 0 scale 3 0
    explains '^Instructions rose by .*, but the estimated time fell by'
    holds '[.comparisons[] | select(.only_shown).event] == ["instructions:u", "sim-syscalls"]'
    holds '.comparisons[0] | .verdict == "higher" and .check == "pass"'
    run -0 hwcount report "$document"
    assert_line --regexp 'instructions:u .* not judged'
    says "Instructions rose by"
    json_exits 1 check --baseline base.json --max-increase instructions=2% regressions scale 0
    json_exits 1 check --baseline base.json -e instructions regressions scale 0
    holds '[.result.events[].name] == ["instructions:u"]'
    json_exits 1 check --baseline base.json --max-increase sim-cycles=none --max-increase sim-syscalls=0% \
        regressions print_rows 500
}

@test "a suite explains its regressions, and its passes with more instructions" {
    printf '%s\n' 'rows -- regressions print_rows {BATCH}' 'scale -- regressions scale {DIVISOR}' >suite
    hwcount check --suite suite --baseline base.json --define BATCH=500 --define DIVISOR=3 --update -r 1
    run -1 hwcount check --suite suite --baseline base.json --define BATCH=1 --define DIVISOR=0 \
        --export-markdown summary.md
    says "rows: The time grew in the kernel (998 more write calls)."
    says "scale: Instructions rose by"
    grep -q '998 more write calls' summary.md
}

@test "a baseline of instructions keeps its verdicts, and an update moves on only from the default" {
    hwcount --json -o saved.json --simulate -e instructions:u regressions scale 3
    jq 'del(.options)' saved.json >base.json # as version 0.1.0 saved it
    json_exits 1 check --baseline base.json regressions scale 0
    holds '[.result.events[].name] == ["instructions:u"]'
    json check --baseline base.json --update -r 1 regressions scale 3
    json check --baseline base.json regressions scale 0
    changes 1 scale 3 0 -e instructions:u --simulate
    json check --baseline base.json --update -r 1 regressions scale 3
    holds '[.result.events[].name] == ["instructions:u"]'
}
