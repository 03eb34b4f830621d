#!/usr/bin/env bats
# shellcheck disable=SC2034,SC2016 # `holds` and `query` read $document, and $64 is the assembler's
# sim-cycles and the events that come with it. Each expected value is worked out from the program
# and from the numbers in eventdb/core.txt.
load ../helpers
load ../../fixtures/simulated/programs

parts=sim-cycles-core,sim-cycles-branch,sim-cycles-memory,sim-cycles-kernel

setup_file() {
    needs_simulator
    gcc -O1 -g -D_GNU_SOURCE -pthread -o "$BATS_FILE_TMPDIR/costs" "$tests/fixtures/simulated/costs.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$BATS_FILE_TMPDIR:$PATH
}

# number NAME [KEY]: from the table of the core.
number() {
    grep -oP "^(number|class) $1 .*?\b${2-(cycles|count)}=\K[\d.]+" "$tests/../eventdb/core.txt"
}

# growth EVENTS 'SMALLER COMMAND' 'LARGER COMMAND' [OPTION...]: looks at a list of how much each event grew.
growth() {
    local smaller larger
    read -ra smaller <<<"$2"
    read -ra larger <<<"$3"
    json --simulate "${@:4}" -e "$1" -- "${smaller[@]}"
    mv report smaller
    json --simulate "${@:4}" -e "$1" -- "${larger[@]}"
    jq -s 'map([.events[].value | numbers]) | transpose | map(.[1] - .[0])' smaller report >grown
    document=grown
}

# in_loop EVENTS BODY [SETUP]: looks at a list of what one more round of the loop adds to each event.
in_loop() {
    local rounds
    for rounds in 40000 80000; do
        assemble "loop-$rounds" <<END
START
 mov \$$rounds,%r15d; lea data(%rip),%rsi; mov \$1,%eax; mov \$3,%ebx; ${3-}
.Lloop: $2
 dec %r15d; jnz .Lloop
EXIT
.bss
.balign 4096
data: .skip 64 << 20
END
    done
    growth "$1" ./loop-40000 ./loop-80000
    jq 'map(. / 40000)' grown >each
    document=each
}

# near EXPRESSION [FRACTION]: the first value is within a hundredth, or this fraction, of it.
near() {
    holds "(.[0] / ($1) - 1 | fabs) <= ${2-0.01}"
}

@test "a chain costs its latencies, and independent work what it takes to issue" {
    in_loop sim-cycles '.rept 4; imul %rbx,%rax; .endr'
    near "4 * $(number multiply latency)"
    in_loop sim-cycles 'imul %rbx,%rax; imul %rbx,%rcx; imul %rbx,%rdx; imul %rbx,%rdi'
    near "$(number multiply latency)"
    in_loop sim-cycles '.rept 40; lea 1(%rbx),%rax; .endr'
    near "41 * $(number integer issue) + $(number branch issue) + $(number taken-branch)"
    in_loop sim-cycles 'xor %edx,%edx; div %rbx'
    near "$(number divide-64 latency)"
    in_loop sim-cycles 'vaddsd %xmm1,%xmm9,%xmm2; vmulsd %xmm2,%xmm1,%xmm9'
    near "$(number float-add latency) + $(number float-multiply latency)"
    in_loop sim-cycles 'lock incq (%rsi)'
    near "$(number atomic issue) + $(number load-issue) + $(number store-issue) + $(number integer issue) +
        $(number branch issue) + $(number taken-branch)"
    in_loop sim-cycles '.rept 3; vdivsd %xmm1,%xmm2,%xmm3; .endr'
    near "3 * $(number float-divide busy)"
}

@test "straight code that writes more than the log has to spare is counted whole" {
    in_loop sim-cycles '.rept 100; .irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        mov 64*\n(%rsi),%rax
        .endr; .endr'
    near "1600 * ($(number move issue) + $(number load-issue))"
}

@test "division and roots cost by their precision" {
    in_loop sim-cycles '.rept 3; vdivps %ymm1,%ymm2,%ymm3; .endr'
    near "3 * $(number single-divide busy)"
    in_loop sim-cycles 'sqrtss %xmm1,%xmm1'
    near "$(number single-root latency)"
    in_loop sim-cycles 'sqrtsd %xmm1,%xmm1'
    near "$(number float-root latency)"
    in_loop sim-cycles 'fsqrt; fdiv %st(1),%st' 'fld1; fld1'
    near "$(number x87-root latency) + $(number x87-divide latency)"
}

@test "a chain is followed through the x87's stack as that is pushed, popped and exchanged" {
    local ones='fld1; fld1; fld1' latency
    latency=$(number x87 latency)
    in_loop sim-cycles 'fldl (%rsi); faddp; fld %st(0); fmul %st(2),%st; fstp %st(1)' "$ones"
    near "2 * $latency"
    # Each of two sums takes two additions, side by side.
    in_loop sim-cycles '.rept 4; fadd %st(2),%st; fxch; .endr' "$ones"
    near "2 * $latency"
    in_loop sim-cycles 'fld %st(0); fld1; fcompp; fadd %st(1),%st; fld1; fucomip %st(1),%st; fmul %st(1),%st' "$ones"
    near "2 * $latency"
    # Nothing is carried from one round to the next.
    in_loop sim-cycles 'fld1; .rept 8; fadd %st(1),%st; .endr; fstp %st(0)' "$ones"
    holds ".[0] < 2 * $latency"
    in_loop sim-cycles 'fldt (%rsi); fstpt 16(%rsi)'
    holds ".[0] / $(number x87-move issue) | . > 2 and . < 2.5"
}

@test "a chain is followed through branches, calls, flags and memory, and clearing a register ends it" {
    local chain='.rept 5; imul %rbx,%rax; .endr;' time
    time="5 * $(number multiply latency)"
    in_loop sim-cycles "$chain test %ebx,%ebx; jnz 1f; ud2; 1: call 2f; jmp 3f; 2: push %rax; pop %rax; ret; 3: $chain"
    near "2 * $time"
    in_loop sim-cycles "$chain cmp %rbx,%rax; mov \$5,%eax; cmove %rbx,%rax"
    near "$time + 2 * $(number integer latency)"
    in_loop sim-cycles "mov (%rsi),%rax; $chain mov %rax,(%rsi)"
    near "$time + $(number forward-latency)"
    in_loop sim-cycles "mov -8(%rsp),%rax; $chain mov %rax,-8(%rsp)"
    near "$time + $(number forward-latency)"
    for place in '(%rsi)' '-8(%rsp)'; do
        in_loop sim-cycles "movsd $place,%xmm0; addsd %xmm1,%xmm0; movsd %xmm0,$place"
        near "$(number float-add latency) + $(number vector-forward-latency)"
    done
    in_loop sim-cycles "$chain xor %eax,%eax"
    holds ".[0] < $time / 4"
}

@test "a chain through memory needs the same address, which may move with the loop" {
    local chain='.rept 5; imul %rbx,%rax; .endr;' time
    time="5 * $(number multiply latency)"
    in_loop sim-cycles:u "mov (%rsi),%rax; $chain mov %rax,8(%rsi); add \$8,%rsi"
    near "$time + $(number forward-latency)"
    in_loop sim-cycles:u "mov (%rsi),%rax; $chain mov %rax,(%rsi); add \$8,%rsi"
    holds ".[0] < $time / 4"
}

@test "a load waits for a store that has only a part of its bytes" {
    local body blocked fields='mov %eax,8(%rsp); mov %eax,12(%rsp)'
    blocked=$(number blocked-load)
    for body in 'mov %al,3(%rsi); mov (%rsi),%rcx' 'mov %rax,(%rsi); mov 4(%rsi),%rcx' \
        "$fields; mov 8(%rsp),%rcx" "$fields; push %rax; sub \$24,%rsp; mov 40(%rsp),%rcx; add \$32,%rsp" \
        "$fields; lea 8(%rsp),%rdi; call 1f; jmp 2f; 1: mov (%rdi),%rcx; ret; 2:" \
        "lea 8(%rsp),%rdi; call 1f; mov 8(%rsp),%rcx; jmp 2f; 1: mov %eax,(%rdi); ret; 2:" \
        'mov %eax,(%rsi); mov %eax,8(%rsi); mov (%rsi),%rcx; mov 8(%rsi),%rdx'; do
        in_loop sim-cycles "$body" 'sub $64,%rsp'
        near "$blocked"
    done
    in_loop sim-cycles 'mov %eax,(%rsi); mov (%rsi),%rcx; mov %eax,8(%rsi); mov 8(%rsi),%rdx'
    near "2 * $blocked"
    for body in 'mov %rax,(%rsi); mov 4(%rsi),%ecx' 'mov %eax,(%rsi); mov 4(%rsi),%rcx' \
        'mov %eax,(%rsi); mov %rax,(%rsi); mov (%rsi),%rcx' "$fields; sub \$16,%rsp; mov 8(%rsp),%rcx; add \$16,%rsp" \
        "$fields; mov %rsp,%rbp; sub %rbx,%rsp; mov 8(%rsp),%rcx; mov %rbp,%rsp"; do
        in_loop sim-cycles "$body" 'sub $64,%rsp; mov $16,%ebx'
        holds ".[0] < $blocked / 3"
    done
}

@test "a random branch is mispredicted half the time, and a periodic one never" {
    local random='imul %rdi,%rax; inc %rax' seed="movabs \$6364136223846793005,%rdi"
    in_loop sim-cycles-branch "$random; test %rax,%rax; js 1f; nop; 1:" "$seed"
    near "$(number mispredict) / 2" 0.05
    in_loop sim-cycles-branch "test \$5,%r15b; jz 1f; nop; 1:"
    holds '.[0] == 0'
}

@test "a random branch that is seldom taken is mispredicted whenever it is" {
    in_loop sim-mispredictions "imul %rdi,%rax; inc %rax; mov %rax,%rcx; shr \$57,%rcx; jz 1f; nop; 1:" \
        "movabs \$6364136223846793005,%rdi"
    near '1 / 128' 0.2
}

@test "each of several random branches in a row is mispredicted by itself" {
    local random='imul %rdi,%rax; inc %rax' seed="movabs \$6364136223846793005,%rdi"
    in_loop sim-mispredictions "$random; .irp bit,63,61,59,57; bt \$\\bit,%rax; jc 1f; nop; 1: ; .endr" "$seed"
    near 2 0.05
    # One that is taken a quarter of the time is missed at least so often. A guess that it goes as
    # it did the last time would be wrong 3 times in 8.
    in_loop sim-mispredictions "$random; mov %rax,%rcx; shr \$56,%rcx;
        .irp bits,3,12,48,192; test \$\\bits,%cl; jz 1f; nop; 1: ; .endr" "$seed"
    holds '.[0] >= 4 / 4 and .[0] <= 4 * 3 / 8'
}

@test "a branch that alternates is learnt, even where the last few branches do not show its turn" {
    local branches
    for branches in 3 9 10 20; do
        in_loop sim-mispredictions ".rept $branches; test %ebx,%ebx; jnz 1f; ud2; 1: ; .endr; test \$1,%r15b; jz 2f; nop; 2:"
        holds '.[0] == 0'
    done
}

@test "hundreds of loops of fixed lengths are all learnt, however the code before them is numbered" {
    local before rounds
    for before in 0 7 100; do
        for rounds in 200 400; do
            assemble "loops-$rounds" <<END
START
 .rept $before; xor %eax,%eax; jz 1f; ud2; 1: ; .endr
 mov \$$rounds,%r15d
.Lround: .set seed, 1
 .rept 300
 .set seed, (seed * 75 + 74) % 65537
 mov \$10 + seed % 20,%ecx; jmp 2f; 1: .fill seed % 3,1,0x90; 2: dec %ecx; jnz 1b
 .endr
 dec %r15d; jnz .Lround
EXIT
END
        done
        growth sim-mispredictions ./loops-200 ./loops-400
        holds '.[0] == 0'
    done
}

@test "misses that wait for each other cost their latency, others overlap, and a stream costs least" {
    local next="imul \$1664525,%eax,%eax; add \$1013904223,%eax; and \$(1 << 20) - 1,%eax"
    local load="mov %eax,%ecx; shl \$6,%ecx; mov (%rsi,%rcx),%edx"
    local sweep="mov \$1 << 20,%ecx; mov %rsi,%rdi; 1: mov (%rdi),%edx; add \$64,%rdi; loop 1b"
    # All of 64 MiB has been read once. The last level holds little of it, and the TLB an eighth.
    in_loop sim-cycles "$next; $load; add %edx,%eax" "$sweep"
    near "$(number memory-latency) + $(number tlb-latency)" 0.15
    # The chain passes a call, a second miss that it does not need, and a second word of the line.
    in_loop sim-cycles "$next; $load; call 2f; jmp 3f; 2: xor \$1 << 25,%ecx; mov (%rsi,%rcx),%edi;
        xor \$1 << 25,%ecx; ret; 3: add 8(%rsi,%rcx),%eax" "$sweep"
    near "$(number memory-latency) + $(number tlb-latency)" 0.15
    in_loop sim-cycles "$next; $load" "$sweep"
    near "$(number memory-gap) + $(number tlb-gap)" 0.15
    in_loop sim-cycles "add (%rsi),%rsi; add \$64,%rsi" "$sweep"
    near "$(number memory-stream)" 0.05
}

@test "the second level holds a mebibyte" {
    local events=sim-l2-load-misses,sim-l2-store-misses size
    for size in 19 21; do
        in_loop $events "add \$64,%eax; and \$(1 << $size) - 1,%eax; mov (%rsi,%rax),%edx"
        holds ". == [$((size > 20)), 0]"
        in_loop $events "add \$64,%eax; and \$(1 << $size) - 1,%eax; mov %edx,(%rsi,%rax)"
        holds ". == [0, $((size > 20))]"
    done
}

@test "the bytes of rep instructions are counted, and cost time" {
    in_loop sim-rep-bytes "mov %rsi,%rdi; mov \$100,%ecx; rep stosq; mov %rsi,%rdi; mov \$9,%ecx; repne scasb"
    holds '. == [800 + 1]' # the first byte that is compared matches
    in_loop sim-cycles "mov %rsi,%rdi; mov \$6400,%ecx; rep stosb"
    near "100 * $(number rep-line) + $(number string issue)" 0.05
}

@test "system calls are counted as a native run would make them" {
    growth sim-syscalls,sim-cycles-kernel 'costs calls 1000' 'costs calls 3000'
    holds ". == [2000, 2000 * $(number other-call)]"
    growth sim-cycles-kernel 'costs open_files 1000' 'costs open_files 3000'
    holds ". == [2000 * $(grep -oP '^call cycles=\K\d+(?= = fstat )' "$tests/../eventdb/core.txt")]"
    growth sim-syscalls 'costs clocks 1000' 'costs clocks 3000'
    holds '. == [0]'
    growth sim-syscalls 'costs cpu_clocks 1000' 'costs cpu_clocks 3000'
    holds '. == [2000]'
    assemble loop
    json -e sim-syscalls ./loop
    holds '.events[0] | .value == 1 and .source == "simulated"'
}

@test "pages fault when they are first written, and are held until they are given back" {
    local work faults held
    while read -r work faults held; do
        growth sim-page-faults,sim-peak-memory "costs $work 100" "costs $work 300" </dev/null
        assert_equal "$work $(query -c .)" "$work [$((200 * faults)),$((200 * held * 4096))]"
    done <<END
leak 10 10
unmap 10 1
discard 10 1
shrink_break 10 1
move 2 2
only_read 0 0
share 0 0
populate 1 1
read_into 1 1
copy_on_write 2 1
END
}

@test "a fork costs more for each page that the process holds" {
    growth sim-cycles-kernel 'costs fork_with_pages 1000' 'costs fork_with_pages 3000'
    near "2000 * ($(number page-write) + 10 * $(number forked-page))"
}

@test "the peak is that of the largest process" {
    printf '#!/bin/sh\ncosts leak 100; costs leak $%s; costs leak 100\n' 1 >three
    chmod +x three
    growth sim-peak-memory './three 200' './three 300'
    holds '. == [1000 * 4096]'
}

@test "threads that take turns on one line miss at each turn, and not with a line each" {
    local events=sim-sharing-misses,L1-dcache-load-misses
    # Threads that run freely race as they start and end, which moves some dozens of misses.
    growth $events 'costs one_line 1000' 'costs one_line 3000' --stable
    holds 'all(. - 4000 | fabs < 40)'
    growth $events 'costs two_lines 1000' 'costs two_lines 3000' --stable
    holds 'all(fabs < 40)'
}

@test "threads that race on one line lose it again and again, but only as often as the other writes" {
    local period=$(($(number sharing-latency) + $(number sharing-hold)))
    growth sim-cycles,sim-sharing-misses 'costs race_on_two_lines 3000000' 'costs race_on_one_line 3000000' --stable
    holds ".[0] > 6000000 and .[0] / .[1] < $period"
    json --simulate --stable -e sim-sharing-misses costs race_with_few_writes 3000000
    holds '.events[0].value | . >= 20 and . <= 200'
}

@test "a line that is lost among its loads stops the thread until it is back, and one that is only written does not" {
    growth sim-cycles,sim-sharing-misses 'costs race_on_two_lines 3000000' 'costs race_on_one_line 3000000' --stable
    holds ".[0] / .[1] / $(number sharing-latency) - 1 | fabs < 0.05"
    growth sim-cycles,sim-sharing-misses 'costs store_to_two_lines 3000000' 'costs store_to_one_line 3000000' --stable
    holds '.[1] > 10000 and .[0] / .[1] < 5'
}

@test "a thread that only reads a line loses it to one that keeps writing it" {
    growth sim-cycles,sim-sharing-misses 'costs read_far_from_writes 3000000' 'costs read_beside_writes 3000000' --stable
    holds ".[1] > 30000 and .[0] > .[1] * $(number sharing-latency) / 2"
}

@test "threads fight over the line of a busy mutex, but not over one that they wait to hand over" {
    growth sim-cycles,sim-sharing-misses 'costs race_for_two_mutexes 500000' 'costs race_for_one_mutex 500000' --stable
    # It is locked a million times, each for some 25 cycles, so most of those can lose the line.
    holds ".[1] > 500000 and .[0] > .[1] * $(number sharing-latency) / 2"
    # The mutex is taken 200 times, and the count in its line is written 20 million times.
    json --simulate --stable -e sim-sharing-misses costs hold_one_mutex_long 100
    holds '.events[0].value <= 200 * 10'
    # Each of the 2,000 turns moves the counter, the mutex, the condition and the note of who was last.
    json --simulate --stable -e sim-sharing-misses costs hand_over_one_line 1000000
    holds '.events[0].value | . >= 2000 and . <= 2000 * 10'
}

@test "the losses of several lines that threads race on overlap" {
    growth sim-cycles,sim-sharing-misses 'costs sweep_other_lines 3000000' 'costs sweep_the_same_lines 3000000' --stable
    holds ".[1] > 1000000 and (.[0] / .[1] / $(number sharing-gap) | . > 0.5 and . <= 1)"
}

@test "the parts add up, are modelled, and do not depend on what else is asked for" {
    local total
    json -e "sim-cycles,$parts" costs mixed 100000
    holds '[.events[].value] | .[0] == (.[1:] | add) and all(. > 0)'
    holds 'all(.events[]; .source == "modelled")'
    total=$(query '.events[0].value')
    json --simulate --cache-model l1d=8K -e sim-cycles,cache-misses,branch-misses,dTLB-load-misses costs mixed 100000
    holds ".events[0].value / $total - 1 | fabs < 0.001"
    query -c '[.events[1:][].value]' >together
    json --simulate --cache-model l1d=8K -e cache-misses,branch-misses,dTLB-load-misses costs mixed 100000
    assert_equal "$(query -c '[.events[].value]')" "$(cat together)"
}

@test "-M cost shows the parts and their shares, and so does --topdown in the simulator" {
    json --simulate --topdown -M topdown2 -e sim-cycles-core costs calls 10
    assert_equal "$(query '[.events[].name] | sort | join(",")')" \
        sim-cycles,sim-cycles-branch,sim-cycles-core,sim-cycles-kernel,sim-cycles-memory
    holds '[.sets[].name] == ["cost"] and all(.events[]; .value > 0)'
    run -0 hwcount -M cost costs calls 100000
    assert_line --regexp 'sim-cycles-kernel +9[0-9.]+ % of sim-cycles +modelled$'
    refute_output --partial 'Cache model'
    json -e sim-cycles,sim-cycles:u,sim-cycles-kernel costs calls 10
    holds '.events | .[0].value == .[1].value + .[2].value and map(.scope) == ["all", "user", "all"]'
}

@test "moving the code changes nothing" {
    local shift
    for shift in 64 16 1000 4000; do
        assemble moved <<END
.text; .skip $shift
START
 mov \$2000,%ecx
1:
 .rept 1500; imul \$1664525,%eax,%eax; add \$1013904223,%eax; js 2f; nop; 2:
 .endr
 sub \$100,%ecx; jnz 1b
EXIT
END
        json -e "$parts" ./moved
        query -c '[.events[].value]' >>values
    done
    assert_equal "$(sort -u values | wc -l)" 1
    holds 'all(.events[]; .value > 10000)'
}

@test "--inside, profiles and call graphs give a function its own cycles" {
    local time option
    time=$((1000000 * $(number multiply latency)))
    json --inside multiply -e sim-cycles costs mixed 1000000
    holds ".events[0].value / $time - 1 | fabs < 0.001"
    json --inside calls -e sim-syscalls costs mixed 1000000
    holds '.events[0].value == 1000'
    for option in --simulate -g; do
        json record --simulate $option -e sim-cycles costs mixed 1000000
        holds "(.functions[] | select(.name == \"multiply\") | .self) / $time - 1 | fabs < 0.001"
        json record --simulate $option -e sim-page-faults costs mixed 1000000
        holds '.functions[0] | .name == "touch" and .self == 1000'
    done
}

@test "a chain that passes through a call is the called function's" {
    local time option
    time=$((100000 * 8 * $(number multiply latency)))
    json --inside multiply_eight_times -e sim-cycles costs chain_of_calls 100000
    holds ".events[0].value / $time | . > 0.9 and . <= 1"
    for option in --simulate -g; do
        json record --simulate $option -e sim-cycles costs chain_of_calls 100000
        holds "(.functions[] | select(.name == \"multiply_eight_times\") | .self) / $time | . > 0.9 and . <= 1"
    done
}

@test "a profile adds up to the count, and gives a slow instruction its own line" {
    local total
    json -e sim-cycles costs mixed 100000
    total=$(query '.events[0].value')
    json record -e sim-cycles costs mixed 100000
    holds ".sum.value - $total | fabs < 8"
    cat >lines.c <<'C'
int main(int argc, char **argv)
{
    unsigned long value = 1, divisor = argc + 2;
    for (int i = 0; i < 100000; i++) {
        value = value * 2 + (1UL << 60);
        value /= divisor;
    }
    return !value;
}
C
    gcc -O1 -g -o lines lines.c
    hwcount record -e sim-cycles --lines ./lines 2>&1 | grep 'lines.c:6' | grep -oP '[\d,]{7,}' | tr -d , >division
    document=division
    holds ". / 100000 / $(number divide-64 latency) | . > 0.95 and . < 1.15"
}

@test "a region and a set of the library get their own cycles, pages and calls" {
    local library=${HWCOUNT_PLAIN_BUILD:-$HWCOUNT_BUILD}/src/lib time
    time=$((200000 * $(number multiply latency)))
    gcc -O1 -o marked -I"$tests/../include" -x c - -L"$library" -Wl,-rpath,"$library" -lhwcount <<'C'
#include <hwcount.h>
#include <stdio.h>
#include <unistd.h>
static volatile char pages[2][50][4096] __attribute__((aligned(4096)));
static void work(int which)
{
    for (long i = 0, value = 3; i < 200000; i++)
        __asm__ volatile("imul %0,%0" : "+r"(value));
    for (int i = 0; i < 50; i++)
        pages[which][i][0] = (char)getppid();
}
int main(void)
{
    struct hwcount_set *set;
    int64_t values[3];

    hwcount_region_begin("work");
    work(0);
    hwcount_region_end("work");
    if (hwcount_open(&set, "sim-cycles-core,sim-page-faults,sim-syscalls", 0, NULL) || hwcount_start(set))
        return 1;
    /* The first read may touch a page of the library's own. */
    if (hwcount_read(set, values, 3))
        return 1;
    work(1);
    if (hwcount_stop(set, values, 3))
        return 1;
    fprintf(fopen("values", "w"), "[%ld, %ld, %ld]", values[0], values[1], values[2]);
}
C
    local expected="(.[0] / $time - 1 | fabs < 0.01) and .[1:] == [50, 50]"
    json --simulate --regions -e sim-cycles-core,sim-page-faults,sim-syscalls ./marked
    holds "[.regions[0].events[].value] | $expected"
    hwcount --simulate -e instructions ./marked
    document=values
    holds "$expected"
}

@test "--by syscall names each call, with its number or its time" {
    json record --by syscall costs calls 3000
    holds '.rows[0] | .kind == "syscall" and .name == "getppid" and .self == 3000'
    holds '([.rows[].self] | add) == .sum.value'
    run -0 hwcount report --by syscall report
    assert_line --regexp '3,000 +getppid$'
    refused "which data" report --by data report
    json record --by syscall -e sim-cycles-kernel,sim-syscalls costs calls 3000
    holds ".rows[0] | .name == \"getppid\" and .self == 3000 * $(number other-call)"
    holds '([.rows[].self] | add) == .sum.value'
    refused "needs sim-syscalls" record --by syscall -e instructions costs calls 1
    json record -e sim-syscalls costs calls 1
    refused "record with --by syscall" report --by syscall report
}
