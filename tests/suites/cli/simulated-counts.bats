#!/usr/bin/env bats
# The simulator's counts, against arithmetic and single-stepping.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
}

stepped() {
    objdump -d --no-show-raw-insn "$1" >listing
    step "./$1" >trace
    awk -f "$tests/fixtures/simulated/steps.awk" listing trace >expected
}

@test "every known answer is met, asked for alone or together" {
    local program line
    for program in $(tail -n +2 "$tests/fixtures/simulated/expected.tsv" | cut -f1 | uniq); do
        assemble "$program"
        grep -P "^$program\t" "$tests/fixtures/simulated/expected.tsv" | cut -f2,3 | tr '\t' ' ' | sed '
            s/^cond/PAPI_BR_CN/; s/^taken/PAPI_BR_TKN/; s/^not_taken/PAPI_BR_NTK/
            s/^loads/PAPI_LD_INS/; s/^stores/PAPI_SR_INS/; s/^flops/PAPI_FP_OPS/
            s/^d1_misses/PAPI_L1_DCM/; s/^lld_misses/PAPI_L3_DCM/' >expected
        counts expected "./$program"
        [[ $program =~ rep|mem|stride_ll ]] || continue
        while read -r line; do
            echo "$line" >one
            counts one "./$program"
        done <expected
    done
}

@test "each condition counts as single-stepping shows, also where it leads to the next instruction" {
    assemble conditions -DGAP=nop
    stepped conditions
    counts expected ./conditions
    assemble conditions -DGAP=
    sed -i /instructions/d expected
    counts expected ./conditions
}

@test "odd branches, rep and lock count as single-stepping shows" {
    assemble shapes
    stepped shapes
    counts expected ./shapes
}

@test "a compiled program counts as single-stepping shows" {
    local level
    for level in -O0 -O2; do
        assemble compiled $level -fno-stack-protector -e begin -minline-all-stringops
        stepped compiled
        counts expected ./compiled
    done
}

@test "loads, stores and arithmetic are told from what resembles them" {
    assemble operands
    grep -oP '[a-z0-9-]+ \d+(?=.*\*/)' "$tests/fixtures/simulated/operands.S" |
        awk '{ sum[$1] += $2 } END { for (name in sum) print "sim-" name, sum[name] }' >expected
    counts expected ./operands
}

@test "names of every family reach the simulator, and say so" {
    assemble pattern
    printf '%s\n' 'p4-branch-retired,mask=+mmnp,+mmnm 1874' 'p4-branch-retired:mmtp:mmtm 2125' \
        'merced-inst-retired 7878' 'PAPI_BR_UCN 999' 'l2unit-misses 1' >expected
    counts expected ./pattern
    holds '.events[0] | .source == "simulated" and .scope == "user" and .via == "PAPI_BR_NTK"'
    holds '.events[4] | .source == "modelled" and .match == "approximate"'
    holds '.elapsed_ns == null and .user_ns == null and .events[0].enabled_ns == null'
}

@test "a random branch is mispredicted half the time, in each direction" {
    assemble random
    json --simulate -e "$(echo p4-branch-retired:mm{np,nm,tp,tm} | tr ' ' ,)" ./random
    holds '[.events[].value] | add == 200000 and .[0] + .[1] == 49911'
    holds '[.events[1,3].value] | all(. > 22500 and . < 27500)'
    holds 'all(.events[]; .source == "modelled")'
}

@test "short periodic branches, calls and returns are almost never mispredicted" {
    local program
    for program in pattern calls; do
        assemble $program
        json --simulate -e branch-miss-ratio ./$program
        holds '.events[0].value | type == "number" and . < 0.005'
    done
}

@test "the cache model is the one asked for, and is recorded" {
    assemble stride_ll
    printf '%s\n' 'L1-dcache-load-misses 4096' 'dTLB-load-misses 256' 'iTLB-load-misses 1' >expected
    counts expected --cache-model ' L1D = 256 KiB : 4, dtlb=32' ./stride_ll
    holds '.cache_model == "l1i=32K:8,l1d=256K:4,ll=8M:16,itlb=128:8,dtlb=32:4,line=64,page=4K"'
    printf '%s\n' 'L1-dcache-load-misses 8192' 'dTLB-load-misses 64' >expected
    counts expected --cache-model line=128 ./stride_ll
    refused "power of two" --simulate --cache-model l1d=48K true
    refused "did you mean 'dtlb'" --simulate --cache-model dtbl=8 true
    refused "limits" --simulate --cache-model ll=64G true
}

@test "caches and TLBs of any shape miss as lists of the last used blocks do" {
    local model level
    for model in l1i=32768:8,l1d=32768:8,ll=65536:16,itlb=16:8,dtlb=64:4,line=64,page=4096 \
        l1i=1024:1,l1d=12288:12,ll=90112:11,itlb=4:4,dtlb=32:32,line=16,page=1024 \
        l1i=4096:16,l1d=8192:2,ll=131072:8,itlb=64:2,dtlb=256:8,line=256,page=32; do
        /usr/bin/python3 "$tests/fixtures/simulated/scattered.py" $model >expected
        gcc -nostdlib -static -Wl,-Ttext=0x500000,-Tbss=0x1000000 -o scattered scattered.S
        counts expected --cache-model $model ./scattered
        for level in l1 tlb; do
            grep $level expected >one
            counts one --cache-model $model ./scattered
        done
    done
}

@test "two runs agree" {
    seq 20000 >numbers
    json --simulate -e instructions,branch-misses,cache-misses -- gzip -c numbers
    query '.events[] | "\(.name) \(.value)"' >first
    counts first -- gzip -c numbers
}
