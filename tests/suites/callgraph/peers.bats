#!/usr/bin/env bats
# Call graphs, --inside and the models, against callgrind and cachegrind, and under JIT compilers.
load ../helpers
load programs

# Binding at start-up keeps out the dynamic linker, whose work depends on the size of XSAVE's area.
setup_file() {
    needs_simulator
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O2 -fno-ipa-cp -fno-ipa-sra -fno-partial-inlining -Wl,-z,now -o ordinary "$sources/ordinary.c"
    g++ -O2 -Wl,-z,now -o exceptions "$sources/exceptions.cc"
    seq 60000 | rev >numbers
    export LD_BIND_NOW=1
}

# callgrind OPTION... COMMAND...: writes ./theirs. Stubs count, as they do in hwcount.
callgrind() {
    valgrind -q --tool=callgrind --callgrind-out-file=theirs --compress-strings=no --compress-pos=no \
        --skip-plt=no --separate-recs=1 "$@"
}

@test "calls and inclusive counts are callgrind's" {
    callgrind ./ordinary
    json record --simulate -g ./ordinary
    local name
    for name in main build_tree name_node insert height median by_value; do
        # A line after "calls=" has what those calls cost. Recursive ones are inside the others.
        assert_equal "$name $(query ".functions[] | select(.name == \"$name\") | .calls, .total" | xargs)" \
            "$(awk -F'[= ]' -v name=$name '
                /^fn=/ { caller = $2 } /^cfn=/ { callee = $2 }
                /^calls=/ && callee == name { calls += $2; getline; if (caller != name) total += $2 }
                END { print name, calls, total }' theirs)"
    done
}

@test "--inside is callgrind's --toggle-collect" {
    local case
    for case in ordinary:{build_tree,name_node,median,by_value,main} 'exceptions:shop::guard::~guard'; do
        callgrind --toggle-collect="${case#*:}*" "./${case%%:*}"
        json --inside "${case#*:}" -e instructions "./${case%%:*}"
        assert_equal "$case $(query '.events[0].value')" "$case $(awk '/^totals:/ { print $2 }' theirs)"
    done
}

# misses_agree SIZE WAYS LINE COMMAND...
misses_agree() {
    valgrind --tool=cachegrind --cache-sim=yes --{I,D}1="$1,$2,$3" --LL="8388608,16,$3" \
        --cachegrind-out-file=theirs "${@:4}" >/dev/null 2>&1
    hwcount --json -o ours --simulate --cache-model "l1i=$1:$2,l1d=$1:$2,line=$3" \
        -e PAPI_L1_DCM -- "${@:4}" >/dev/null
    look_at ours
    holds ".events[0].value / $(awk '/^summary/ { print $6 + $9 }' theirs) | . > 0.98 and . < 1.02"
}

@test "first-level data misses of real programs are within 2% of cachegrind's" {
    misses_agree 32768 8 64 sort --parallel=1 -S 64M numbers
    # shellcheck disable=SC2016 # it is awk's
    misses_agree 32768 8 64 awk '{ seen[$1] = NR } END { for (key in seen) n += seen[key]; print n }' numbers
    misses_agree 32768 8 64 xz -1 -T1 -c numbers
    misses_agree 32768 8 64 gzip -c numbers
}

@test "they are so in other geometries too" {
    misses_agree 49152 12 64 gzip -c numbers
    misses_agree 16384 4 32 gzip -c numbers
    misses_agree 32768 256 128 gzip -1 -c numbers
}

# In each round, both programs read one byte in each line of 16 MiB, which is twice the last level.
# So 50 more rounds are that many more misses at each level, give or take the compilers' own.
more_rounds_miss() {
    local events=L1-dcache-load-misses,PAPI_L3_DCM,dTLB-load-misses,branch-misses fewer
    hwcount --json -o ours --simulate -e $events -- "$@" 5 >printed
    fewer=$(jq -c '[.events[].value]' ours)
    hwcount --json -o ours --simulate -e $events -- "$@" 55 >>printed
    assert_equal "$(xargs <printed)" "$((5 << 18)) $((55 << 18))"
    look_at ours
    holds --argjson fewer "$fewer" '[.events[].value] as $more | [range(2) | $more[.] - $fewer[.]]
        | all(. / (50 * 262144) | . > 0.85 and . < 1.15) and $more[2] > 55 * 4096 and $more[3] > 0'
}

@test "the models follow the code that Node compiles" {
    more_rounds_miss node "$sources/sweep.js"
}

@test "the models follow the code that Java compiles" {
    javac -d . "$sources/Sweep.java"
    more_rounds_miss java -XX:+UseSerialGC -Xmx64m -cp . Sweep
}
