#!/usr/bin/env bats
# When the simulator is used, how it follows a command, and how it fails.
load ../helpers
load ../../fixtures/simulated/programs
load ../../fixtures/scripted/machine

setup() {
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
}

# The scripted kernel has no PMU whatever the host has; its program needs the simulator beside it.
without_pmu() {
    machine
    cp "$HWCOUNT_BUILD/tests/hwcount-scripted" .
    ln -s "$HWCOUNT_BUILD/src/translator" translator
    # shellcheck disable=SC2034 # used by the helpers
    hwcount=./hwcount-scripted
}

is_null() {
    holds --arg why "$1" '.events[0] | .value == null and (.reason | test($why))'
}

@test "it is used unasked only when nothing named can be counted otherwise" {
    without_pmu
    assemble loop
    json -e instructions,cycles ./loop
    holds '[.events[].value] == [2004, null]'
    assert_equal "$(grep -c simulated errors)" 1
    json -e instructions,faults ./loop
    is_null "no PMU.*--simulate"
    json ./loop
    holds '.cache_model == null and any(.notes[]; test("--simulate"))'
    refused --simulate --strict -e instructions ./loop
    refused --simulate --simulate=never -e instructions ./loop
    refused "no PMU" -e cycles ./loop
    json --strict --simulate -e instructions ./loop
}

@test "list, explain and doctor show what can be simulated" {
    without_pmu
    json list --available --family preset
    holds 'any(.events[]; .name == "PAPI_BR_NTK" and .source == "simulated")'
    holds 'all(.events[]; .name != "PAPI_TOT_CYC")'
    json explain branch-misses
    holds '.events[0] | .available and .source == "modelled" and .formula == null'
    json doctor
    holds 'any(.findings[]; .name == "simulator" and .status == "ok")'
}

@test "without it, the rest works and the reason says what to install" {
    without_pmu
    rm translator
    json -e faults,instructions true
    holds '.events[0].value == 0 and (.events[1].reason | test("install libzydis-dev"))'
    refused "install libzydis-dev" --simulate true
}

@test "kernel events and times are null, unless --passes adds a native run" {
    needs_counters
    assemble loop
    json --simulate -e faults,instructions,instructions:k --metric 'x=instructions / faults' ./loop
    is_null --passes
    holds '[.events[].value] == [null, 2004, null, null]'
    json --simulate --passes -e faults,instructions ./loop
    holds '.passes == 2 and .elapsed_ns > 0 and (.events[0].value | . > 0 and . < 10) and .events[1].value == 2004'
}

@test "a fork is not counted twice, and an exec loses nothing, failed or not" {
    assemble loop
    assemble family <<'END'
START
 mov $N,%ecx
1: loop 1b
 mov $57,%eax; syscall; test %eax,%eax; jnz 2f
 mov $59,%eax; mov $source,%edi; mov $words,%esi; xor %edx,%edx; syscall
 mov $59,%eax; mov $next,%edi; syscall
2: mov $61,%eax; mov $-1,%rdi; xor %esi,%esi; xor %edx,%edx; xor %r10d,%r10d; syscall
EXIT
.data
source: .asciz "expected"
next: .asciz "./loop"
words: .quad next, 0
END
    echo "instructions $((1003 + 2 + 9 + 2 + 8 + 2004))" >expected
    counts expected --per-thread ./family
    holds '[.threads[] | [.name, .events[0].value]] | sort == [["family", 1014], ["loop", 2014]]'
}

@test "each thread has its row, and the rows add up" {
    gcc -O2 -pthread -o workers "$tests/fixtures/simulated/workers.c"
    json --simulate --per-thread -e sim-stores ./workers
    holds '[.threads[] | select(.name == "worker").events[0].value] | length == 40 and all(. > 100000 and . < 101000)'
    holds '.events[0].value == ([.threads[].events[0].value] | add)'
}

@test "a pipeline's streams, status, descriptors and environment are its own" {
    local script='tr a-z A-Z | sort; echo oops >&2; env | grep -v ^_= | sort; echo /proc/self/fd/[0-9]; exit 7'
    mkdir scratch
    export TMPDIR=$PWD/scratch
    run -7 --separate-stderr sh -c "$script" <<<$'b\na'
    local native=$output
    run -7 --separate-stderr hwcount --simulate -o counts -- sh -c "$script" <<<$'b\na'
    assert_equal "$output" "$native"
    assert_equal "$stderr" oops
    rmdir scratch
}

@test "a command that cannot be run has the usual status" {
    printf '#!/bin/sh\r\n' >windows
    chmod +x windows
    touch plain
    run -127 hwcount --simulate no-such-program
    run -126 hwcount --simulate ./plain
    mkfifo -m 755 pipe
    run -126 timeout -s KILL 60 hwcount --simulate ./pipe
    run -127 hwcount --simulate ./windows
    says "CR LF"
    json_exits 124 --simulate --timeout 1000 sleep 60
}

@test "a trap or a crash keeps the counts, to the instruction" {
    assemble trap <<<'START nop; nop; ud2; EXIT'
    json_exits 132 --simulate ./trap
    holds '.events[0].value == 2'
    assemble invalid <<<'START nop; .byte 6; EXIT'
    json_exits 132 --simulate ./invalid
    holds '.events[0].value == 1'
    assemble crash <<<'START mov $N,%ecx; 1: loop 1b; nop; nop; movl $0,0; EXIT'
    json_exits 139 --simulate ./crash
    holds '.events[0].value == 1003 and .warnings == []'
}

@test "what the engine cannot run goes on natively, and gives null with the cause" {
    assemble segment <<<'START mov $158,%eax; mov $0x1001,%edi; mov $a,%esi; syscall
        mov %gs:0,%edi; mov $60,%eax; syscall; .data; a: .long 7'
    json_exits 7 --simulate ./segment
    is_null %gs
    assemble far <<<'START push $0x33; push $1f; lretq; 1: mov $9,%edi; mov $60,%eax; syscall'
    json_exits 9 --simulate ./far
    is_null "at 0x[0-9a-f]+ .48 cb"
}

@test "the result names the engine and the CPU that the program saw" {
    assemble vendor <<<'START xor %eax,%eax; cpuid; mov %ebx,%edi; mov $60,%eax; syscall'
    json_exits "$(printf %d "'G")" --simulate ./vendor
    holds '.engine | .name == "translator" and .cpu == "fixed"'
    json_exits "$(./vendor || echo $?)" --simulate --simulated-cpu ' Native' ./vendor
    holds '.engine.cpu == "native"'
    refused "did you mean 'native'" --simulate --simulated-cpu=nativ true
}

@test "counts lost to SIGKILL, or still to come, give null" {
    mkfifo begun
    json --simulate -- sh -c 'sh -c "echo >begun; exec sleep 60" & read -r _ <begun; kill -9 $!; wait'
    is_null lost
    json --simulate -- sh -c '(echo >begun; read -r _ <begun) >/dev/null & read -r _ <begun'
    echo >begun
    is_null outlived
}

@test "a setuid or 32-bit program is refused, and as a descendant gives null" {
    assemble loop
    chmod u+s loop
    refused setuid --simulate ./loop
    json --simulate sh -c ./loop
    is_null setuid
    assemble old -m32 <<<'START mov $1,%eax; xor %ebx,%ebx; int $0x80'
    refused 32-bit --simulate ./old
    json --simulate sh -c './old; true'
    is_null 32-bit
}

@test "options that cannot work are refused by name" {
    refused "-I" --simulate -I 10 true
    refused "-D" --simulate -D 10 true
    refused "-p" --simulate -p $$
    refused "--no-inherit" --simulate --no-inherit true
    refused "did you mean 'never'" --simulate=nevr true
}
