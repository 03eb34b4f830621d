# shellcheck shell=bash
# shellcheck disable=SC2154 # the guest's files set them
# Builds what the arm64 simulator runs in the guest.

here=$tests/suites/arm64
cross_gcc=(aarch64-linux-gnu-gcc -D_GNU_SOURCE)

can_have_guest() {
    can_be_had fetch_arm64 qemu-system-aarch64 qemu-aarch64 aarch64-linux-gnu-gcc
}

add_simulator() {
    cross_build
    install -Dt "$root/bin/translator" "$cross/src/translator/hwcount-sim"
    add_library "$cache/arm64" libcapstone.so.4
    cp "$here"/{checks,tools}.sh "$root/"
}

# add_scenarios FILE...: those of translator/scenarios.
add_scenarios() {
    (cd "$tests/suites/translator/scenarios" && "${cross_gcc[@]}" -O1 -o "$root/bin/scenarios" main.c "$@" -lm)
    cp /usr/aarch64-linux-gnu/lib/libgcc_s.so.1 "$root/lib/"
}

add_random_programs() {
    local seed
    for seed; do
        /usr/bin/python3 -B "$here/generator.py" "$seed" |
            "${cross_gcc[@]}" -nostdlib -static -I"$here" -x assembler-with-cpp - -o "$root/bin/random-$seed"
    done
}

# build_tool_programs FOLDER COMPILER...
build_tool_programs() {
    local compile=("${@:2}" -O2 -w -pthread) suites=$tests/suites
    mkdir -p "$1" include
    ln -sfn /usr/include/valgrind include/valgrind
    "${compile[@]}" -shared -fPIC -o "$1/liblinked.so" "$suites/callgraph/library.c"
    # shellcheck disable=SC2016 # the loader expands it
    "${compile[@]}" -o "$1/shapes" "$suites/callgraph/shapes.c" -L"$1" -llinked -Wl,-rpath,'$ORIGIN'
    "${compile[@]}" -o "$1/stacks" "$suites/callgraph/stacks.c"
    "${compile[@]}" -o "$1/blocks" "$suites/heap/blocks.c"
    "${compile[@]}" -Iinclude -o "$1/requests" "$suites/frameworks/requests.c"
}

# The guest's are signed as Debian 13 signs its own. The host gets the same programs.
add_tool_programs() {
    build_tool_programs "$root/bin" "${cross_gcc[@]}" -mbranch-protection=standard
    "${cross_gcc[@]}" -O1 -pthread -o "$root/bin/orders" "$tests/suites/turns/orders.c"
    build_tool_programs "$BATS_FILE_TMPDIR/host" gcc -D_GNU_SOURCE
    ln -sf "$HWCOUNT_BUILD/tests/suites/turns/orders" "$BATS_FILE_TMPDIR/host/"
}

# all_ok NAME COUNT: that case of the job printed at least so many verdicts, and no failure.
all_ok() {
    outcome "$1"
    run grep -vE '^(ok|skip) ' "$results/$1.out"
    assert_output ''
    (($(grep -c '^ok ' "$results/$1.out") >= $2)) || fail "too few: $(<"$results/$1.out")"
}

# same_as_host NAME FUNCTION: that case of the job printed what this function of tools.sh does here.
same_as_host() {
    outcome "$1"
    (cd "$BATS_FILE_TMPDIR/host" && PATH=$PWD:$PATH sh -ec ". '$here/tools.sh'; $2") >expected
    diff -U4 expected "$results/$1.out"
}

# emulated CPU ARG...: runs the arm64 hwcount and its simulator in QEMU's user mode. That has no exec,
# and puts the stack where a kernel with 39 bits does. $QEMU_FOR_ENGINE gives the simulator's options.
emulated() {
    mkdir -p translator
    cp "$cross/src/hwcount" .
    cp "$HWCOUNT_BUILD/tests/suites/translator/emulated" translator/hwcount-sim
    # shellcheck disable=SC2016 # it is the script's
    printf '#!/bin/sh\nexec qemu-aarch64 %s "$@"\n' "${QEMU_FOR_ENGINE-}" >qemu
    chmod +x qemu
    QEMU_LD_PREFIX=$root QEMU=$PWD/qemu MODEL=$1 ENGINE=$cross/src/translator/hwcount-sim \
        qemu-aarch64 ./hwcount "${@:2}"
}

# check_decoder COUNT: over Debian's C library and so many random words.
check_decoder() {
    gcc -O1 -I"$tests/../src" -I"$cross/eventdb" -o decoding "$here/decoding.c" \
        "$tests"/../src/translator/arm64/{decode,encodings}.c
    run -0 /usr/bin/python3 -B "$here/decoding.py" ./decoding "$cache/arm64/lib/aarch64-linux-gnu/libc.so.6" "$1"
    assert_output --regexp '^[0-9]{6,} words$'
}
