#!/usr/bin/env bats
# The engine on compiled programs, on other CPUs, and when it is damaged. run.py has the scenarios.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    export QEMU=qemu-x86_64
    here=$tests/suites/translator
    engine=$HWCOUNT_BUILD/src/translator/hwcount-sim
}

# Prints by how much each simulated count is above the stepped one. Both runs get the same
# environment, whose size changes the counts.
excess_over_stepping() {
    env -i "$HWCOUNT_BUILD/tests/suites/translator/oracle" stepped "$@" >output
    hwcount="env -i $HWCOUNT_BUILD/src/hwcount" json --simulate --simulated-cpu=native \
        -e "$(cut -d' ' -f1 stepped | paste -sd,)" -- "$@"
    query '.events[].value' | paste - stepped | awk '{ print $1 - $3 }' | xargs
}

# with_engine FILE: hwcount finds its engine beside itself.
with_engine() {
    mkdir translator
    cp "$HWCOUNT_BUILD/src/hwcount" .
    cp "$1" translator/hwcount-sim
    hwcount=./hwcount
}

# damage SYMBOL OFFSET BYTES: in a copy of the engine, whose code and constants lie at their addresses.
damage() {
    with_engine "$engine"
    printf '%b' "$3" | dd of=translator/hwcount-sim bs=1 conv=notrunc status=none \
        seek=$((0x$(nm "$engine" | awk -v name="$1" '$3 == name { print $1 }') + $2))
}

@test "C++ with exceptions counts as single-stepping shows" {
    # Frames that are registered have to be sorted, which takes millions of steps.
    g++ -O2 -static -o exceptions "$here/exceptions.cc" \
        -Wl,--eh-frame-hdr,--defsym=__register_frame_info=0,--defsym=__deregister_frame_info=0
    assert_equal "$(excess_over_stepping ./exceptions)" "0 0 0 0 0 0 0 0 0 0"
    grep -q "square 4" errors
}

@test "a dynamic program that loads and unloads libraries counts as single-stepping shows" {
    gcc -O2 -no-pie -o plugins "$here/plugins.c" -ldl
    gcc -O1 -shared -fPIC -DVALUE=3 -o three.so "$here/plugins.c"
    gcc -O0 -shared -fPIC -DVALUE=5 -o five.so "$here/plugins.c"
    # As it starts, the loader sorts itself and the vDSO by address, which takes one other branch.
    local at_start
    at_start=$(excess_over_stepping ./plugins)
    assert_regex "$at_start" '^-?[0-9]( -?[0-9]){9}$'
    assert_equal "$(excess_over_stepping ./plugins ./three.so ./five.so ./three.so)" "$at_start"
    assert_equal "$(head -n 3 errors | xargs)" "9 25 9"
}

@test "the decoder agrees with Zydis on random bytes" {
    run -0 "$HWCOUNT_BUILD/tests/suites/translator/decoding" 1000000
    ((output > 500000))
}

@test "random programs end as they do natively, with the stepped counts" {
    /usr/bin/python3 "$here/random_programs.py" "$HWCOUNT_BUILD" 0 1
}

@test "real programs give their native output and status" {
    "$here/real/run" 2 git node go rust sanitizer
}

@test "AVX-512 is counted by its lanes, though the fixed CPU does not offer it" {
    grep -q avx512vl /proc/cpuinfo || skip "needs AVX-512"
    gcc -nostdlib -static -o avx512 "$here/avx512.S"
    grep -oP '[a-z0-9-]+ \d+(?=.*\*/)' "$here/avx512.S" |
        awk '{ sum[$1] += $2 } END { for (name in sum) print "sim-" name, sum[name] }' >expected
    echo "instructions 24" >>expected
    counts expected ./avx512
    echo "L1-dcache-load-misses 1" >>expected
    counts expected ./avx512
}

@test "a count is the same on Intel's and AMD's CPUs, unless the program is shown the real one" {
    local cpu model
    seq 3000 >numbers
    with_engine "$HWCOUNT_BUILD/tests/suites/translator/emulated"
    for cpu in fixed native; do
        for model in Haswell Icelake-Server EPYC-Milan; do
            MODEL=$model ENGINE=$engine json --simulate --simulated-cpu=$cpu \
                -e instructions,branches,PAPI_BR_NTK,PAPI_LD_INS -- gzip -c numbers
            query -c '[.events[].value | numbers]' >>$cpu
        done
    done
    assert_regex "$(sort -u fixed)" '^\[([0-9]+,){3}[0-9]+\]$'
    assert_equal "$(sort -u native | wc -l)" 3
}

@test "the fixed CPU has AVX2 and no more, and offers nothing that an older host lacks" {
    gcc -o features -x c - <<<'int main(void) {
        return __builtin_cpu_supports("avx512f") ? 3 : __builtin_cpu_supports("avx2") ? 2 : 1; }'
    with_engine "$HWCOUNT_BUILD/tests/suites/translator/emulated"
    MODEL=Nehalem ENGINE=$engine json_exits 1 --simulate ./features
    holds '.events[0].value > 0'
    MODEL=EPYC-Milan ENGINE=$engine json_exits 2 --simulate ./features
    grep -q avx512f /proc/cpuinfo || return 0
    # shellcheck disable=SC2034 # json_exits reads it
    hwcount=hwcount
    json_exits 2 --simulate ./features
    json_exits 3 --simulate --simulated-cpu=native ./features
}

@test "the requests of release 0.1.0 are answered, with its 32 quantities in their order" {
    gcc -nostdlib -static -o requests "$here/requests.S"
    hwcount --simulate -e instructions -o counts ./requests >gains
    assert_equal "$(od -An -vtu8 gains | xargs)" \
        "4007 3000 1000 999 1 0 1000 1000 0 2000 1000 0 1000 0 0 0 0 0 1000 0 0 0 0 0 0 0 0 0 0 0 0 0 42"
}

@test "a request that gives its size is answered with no more quantities than that" {
    assemble sized <<'END'
#define ASK(request) mov $request,%eax; rol $3,%rdi; rol $13,%rdi; rol $61,%rdi; rol $51,%rdi; xchg %rbx,%rbx
START ASK(watch); jmp 1f
1: ASK(read)
 mov $1,%eax; mov $1,%edi; mov $counts,%esi; mov $24,%edx; syscall
EXIT
.data
watch: .quad 0x248570000, 3, 0
read: .quad 0x248570001, counts, 0
counts: .quad 42, 42, 42
END
    hwcount --simulate -e instructions -o counts ./sized >answer
    assert_equal "$(od -An -vtu8 answer | xargs)" "13 1 42"
}

@test "a count does not depend on where the engine is, though the program reads its own mappings" {
    local script='while read -r _; do :; done </proc/self/maps'
    json --simulate --stable -e instructions -- sh -c "$script"
    query '.events[] | "\(.name) \(.value)"' >expected
    with_engine "$engine"
    counts expected --stable -- sh -c "$script"
}

@test "a program that outgrows the code cache is still counted exactly" {
    assemble long <<'END'
#define CALLS 1200000
START
 mov $9,%eax; xor %edi,%edi; mov $CALLS*2,%esi; mov $7,%edx; mov $0x22,%r10d; syscall
 mov $CALLS,%ecx
1: movw $0xc390,(%rax); call *%rax; add $2,%rax; loop 1b
EXIT
END
    printf '%s\n' "instructions $((7 + 6 * 1200000 + 3))" "sim-returns 1200000" >expected
    counts expected ./long
}

@test "hot traces count exactly, when branches change their habits and a return goes elsewhere" {
    # In the first half of the rounds jb is not taken. In the last round the return skips the nop.
    assemble hot <<'END'
START
 mov $1000000,%ecx
1: call 3f; nop; cmp $500001,%ecx; jb 2f; nop; nop
2: dec %ecx; jnz 1b
EXIT
3: cmp $2,%ecx; adcq $0,(%rsp); ret
END
    printf '%s\n' "instructions $((1 + 9 * 1000000 - 1 + 2 * 500000 + 3))" "sim-returns 1000000" \
        "sim-taken $((500000 + 999999))" "sim-not-taken 500001" >expected
    counts expected ./hot
}

@test "a conditional jump to another function is a tail call, in first traces and in hot ones" {
    assemble tail <<'END'
START mov $100000,%ebx
1: call f; dec %ebx; jnz 1b
EXIT
.type f,@function
f: cmp $10000,%ebx; ja g; ret
.size f,.-f
.type g,@function
g: nop; nop; ret
.size g,.-g
END
    run -0 hwcount record --simulate -g ./tail
    assert_line --regexp ' 270,000 .* 90,000 +g '
    assert_line --regexp ' 210,000 .* 100,000 +f '
}

@test "an instruction that the CPU knows and the engine does not runs natively, and gives null" {
    assemble carry <<<'START clc; cmc; mov $6,%edi; adc $0,%edi; mov $60,%eax; syscall'
    damage form_slots $((2 * 0xf5)) '\0\0'
    json_exits 7 --simulate ./carry
    holds '.events[0] | .value == null and (.reason | test("at 0x401001 .f5 bf 06"))'
}

@test "pushf never shows the trap flag by which the engine brings a signal to the program" {
    gcc -O2 -mno-red-zone -o pushf "$here/pushf.c"
    json --simulate -e instructions,cache-misses,L1-icache-load-misses ./pushf
    holds '.events[0].value > 3000'
}

@test "an instruction of APX gives the CPU's own signal, or null where the CPU has it" {
    assemble apx <<<'START nop; .byte 0xd5, 0x10, 0x90; EXIT'
    if ./apx; then
        json --simulate ./apx
        holds '.events[0] | .value == null and (.reason | test("d5 10 90"))'
    else
        json_exits 132 --simulate ./apx
        holds '.events[0].value == 1'
    fi
}

@test "a fault in the engine is reported as ours, with the address and the bytes, after one run" {
    assemble asks <<<'START mov $1,%eax; mov $1,%edi; mov $a,%esi; mov $4,%edx; syscall; cpuid; EXIT
        a: .ascii "run\n"'
    damage cpuid_emulate 0 '\x0f\x0b'
    json_exits 137 --simulate ./asks
    holds '.events[0] | .value == null and (.reason | test("simulator, not the program, faulted at 0x.*: 0f 0b"))'
    assert_equal "$(grep -cx run errors)" 1
}

@test "the simulator within the simulator runs, and only the outer counts are null" {
    assemble loop
    json --simulate -- hwcount --simulate --json -o inner -e instructions ./loop
    holds '.events[0] | .value == null and (.reason | test("the simulator itself"))'
    look_at inner
    holds '.events[0].value == 2004'
}

@test "it needs no writable folder" {
    needs_root
    assemble loop
    unshare --mount true || skip "it may not make namespaces"
    run -0 unshare --mount sh -ec 'for folder in / /tmp /dev/shm .; do
        ! mountpoint -q $folder || mount -o remount,bind,ro $folder; done
        if touch written; then exit 1; fi; hwcount --simulate -e instructions ./loop'
    says 2,004
}
