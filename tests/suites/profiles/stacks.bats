#!/usr/bin/env bats
# Whole stacks, stacks that are cut short, waits, and the time that samples do not see.
load common

@test "-g finds the callers without frame pointers, from .eh_frame or .debug_frame" {
    local options
    for options in -fasynchronous-unwind-tables '-g -fno-asynchronous-unwind-tables -fno-unwind-tables'; do
        # shellcheck disable=SC2086 # it holds several options
        build inlined -O2 -fomit-frame-pointer $options
        faults --no-inline ./inlined
        stack_has '^_start;.*;main;outer' 400
    done
    holds '.call_graph == "auto"'
}

@test "frame pointers alone say that they do not reach main" {
    needs_x86_64
    json record -e cpu-clock:u --call-graph fp -- sqlite3 :memory: \
        'with recursive n(i) as (select 1 union all select i + 1 from n limit 300000) select sum(i) from n'
    holds 'any(.warnings[]; test("without frame pointers; use -g"))'
}

@test "a 32-bit program and generated code get the remedies that suit them" {
    needs_x86_64
    cat >small.s <<'END'
.globl _start
_start: xor %ebp, %ebp
    call touch
    mov $1, %eax
    xor %ebx, %ebx
    int $0x80
touch: mov $100 << 12, %ecx
1:  movb $1, pages - 1(%ecx)
    sub $4096, %ecx
    jnz 1b
    ret
.lcomm pages, 100 << 12
END
    gcc -m32 -nostdlib -static small.s -o small
    ./small || skip "the kernel runs no 32-bit programs"
    faults ./small
    holds '.functions[0].name == "touch" and any(.warnings[]; test("only in 64-bit programs"))'
    build jit -O1 -fomit-frame-pointer
    faults ./jit
    holds 'any(.warnings[]; test("cut short: generated code keeps no frame pointers; have its generator"))'
}

@test "a function without a table has its caller at its first instruction" {
    needs_x86_64
    cat >bare.c <<'END'
char pages[1 << 20];
void bare(char *page);
__asm__(".text; .type bare, @function; bare: movb $1, (%rdi); ret; .size bare, . - bare");
int main(void) { for (int i = 1; i <= 10; i++) bare(&pages[i << 16]); }
END
    gcc -O1 bare.c -o bare
    faults ./bare
    stack_has '^_start;.*;main;bare' 10
}

@test "stacks go on through a signal frame and a realigned frame" {
    build stacks -O1 -pthread -fomit-frame-pointer
    faults --call-graph auto,16384 ./stacks signal
    stack_has '^_start;.*;main;interrupted;.*;hot' 50
    faults ./stacks aligned
    stack_has '^_start;.*;main;realigned;hot' 50
}

@test "a stack that is deeper than the kernel follows is whole with -g, and marked with fp" {
    (($(</proc/sys/kernel/perf_event_max_stack) < 200)) || skip "the kernel follows 200 frames"
    build stacks -O0 -pthread
    faults --call-graph auto,16384 ./stacks deep 200 8
    stack_has '^_start;.*;main(;descend){200};hot' 50
    faults --call-graph fp ./stacks deep 200 8
    stack_has '^\[truncated\](;descend)+;hot' 50
    holds '.truncated >= 50 and any(.warnings[]; test("cut short.*perf_event_max_stack"))'
}

@test "past the copy, frame pointers go on; where they end too, a larger copy is advised" {
    build stacks -O0 -pthread
    faults ./stacks deep 20 4000
    stack_has ';main(;descend){20};hot' 50
    faults --call-graph dwarf,1024 ./stacks deep 200 8
    stack_has '^\[truncated\].*;hot' 50
    holds 'any(.warnings[]; test("only 1024 bytes.*--call-graph=dwarf,65528"))'
    refused "--call-graph is auto, fp or dwarf" record --call-graph fp,100 true
    refused "65528" record --call-graph dwarf,70000 true
}

@test "at least 95% of the samples of the distribution's sqlite3 and Python reach main" {
    local reach='. as $p | [.stacks[] | select(any(.functions[]; $p.functions[.].name | test("^__libc_start_main|^_dl_start")))
        | .value] | add >= 0.95 * $p.sum.value'
    json record -g -e cpu-clock:u -- sqlite3 :memory: \
        'create table t as with recursive n(i) as (select 1 union all select i + 1 from n limit 300000)
        select i * 7919 % 10007 as k from n; create index by_k on t(k)'
    holds "$reach"
    json record -g -e cpu-clock:u -- /usr/bin/python3 -c 'import asyncio, json, unittest; json.dumps(list(range(10**6)))'
    holds "$reach"
}

# A sleep may overrun on a busy machine, but it cannot be short, nor longer than the run. schedstat
# can move some time between it and the waits for a CPU.
NAP='.elapsed_ns as $run | (499e6 - (.cpu_wait_ns // 0)) as $least
    | any(.functions[]; .name == "nap" and .total >= $least and .total <= $run)'

@test "a sleep of half a second is half a second off the CPU, for any user" {
    local optimisation
    for optimisation in -O0 -O2; do
        build stacks $optimisation -pthread
        json record --off-cpu ./stacks sleep
        holds "$NAP"' and .event == "off-cpu" and .sum.unit == "ns"'
        as_ordinary_user hwcount record --json -o "saved$optimisation" --off-cpu ./stacks sleep
        look_at "saved$optimisation"
        holds "$NAP"' and any(.functions[]; .name == "main" and .total >= $least)'
    done
    refused "--off-cpu times every wait" record --off-cpu -F 100 true
}

@test "a thread that was blocked before the attach is blocked throughout" {
    start sleep 600
    await grep -q nanosleep "/proc/$pid/wchan"
    json record --off-cpu -p "$pid" -- sleep 0.2
    holds '.sum.value as $all | $all >= 199e6 and any(.functions[]; .name == "clock_nanosleep" and .total == $all)'
}

@test "time in the kernel and asleep is given as a share, with the remedy" {
    json record -- sleep 0.3
    holds '.elapsed_ns >= 3e8 and any(.notes[]; test("[0-9]+% of the run.*--off-cpu"))'
    json record -e cpu-clock:u -- dd if=/dev/urandom of=/dev/null bs=1M count=50
    holds 'any(.notes[]; test("[0-9]+% of the CPU time was spent in the kernel"))'
    run -0 hwcount report --csv --flamegraph picture "$document"
    says "was spent in the kernel"
    grep -q "was spent in the kernel" picture
}

@test "-D leaves out the start, and still knows the mappings from it" {
    build stacks -O1 -pthread
    faults -D 200 -- sh -c 'sleep 2 | ./stacks wait'
    stack_has ';main;wait_and_touch;hot' 50
    json record -e faults -D 60s true
    holds '.sum.value == null and (.sum.reason | test("-D"))'
}

@test "-p covers each thread that starts during the attach once, and -t only its own" {
    build stacks -O1 -pthread
    mkfifo go
    start ./stacks threads <>go >ready
    await test -s ready
    json record -e faults:u -p "$pid" -- sh -c 'echo >go; exec sleep 600'
    holds 'any(.functions[]; .name == "hot" and .self == 300 * 50) and .warnings == []'
    start ./stacks threads <>go >ready
    await has_threads 301
    json record -e faults:u -t "$(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 -printf '%f\n' | grep -vxm1 "$pid")" \
        -- sh -c 'echo >go; exec sleep 600'
    holds 'any(.functions[]; .name == "hot" and .self == 50)'
}

has_threads() {
    grep -q "^Threads:.$1\$" "/proc/$pid/status"
}

@test "a time namespace changes nothing" {
    local offset
    needs_root
    unshare --time --fork true || skip "cannot make a time namespace"
    build inlined -O2 -Wl,--build-id=none
    for offset in -5 86400; do
        unshare --time --monotonic=$offset --fork hwcount record --json -o saved -e faults:u ./inlined
        look_at saved
        holds '.functions[0] | .name == "outer" and .self == 400'
    done
}

@test "a function that left by a tail call is put back, as far as the call sites tell" {
    local compiler
    for compiler in "gcc -gdwarf-5" "gcc -gdwarf-4" "clang -gdwarf-5"; do
        command -v "${compiler% *}" >/dev/null || continue
        CC=${compiler% *} build tail_calls -O2 "${compiler#* }"
        faults ./tail_calls
        stack_has 'main;first;second;touch' 100
        stack_has 'main;either;touch' 200
        stack_has 'main;through_pointer;touch' 300
        stack_has 'main;touch' 400
        holds --argjson line "$(line_of tail_calls 'The jump of first')" \
            '(.functions | map(.name) | index("first")) as $at | [.locations[] | select(.function == $at).line] == [$line]'
    done
}
