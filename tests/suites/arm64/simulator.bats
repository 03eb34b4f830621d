#!/usr/bin/env bats
# bats file_tags=long
# The simulator for arm64, in a guest whose PMU counts instructions exactly. `./dev arm64` does more.
load ../helpers
load ../guest/common
load ../guest/arm64
load programs

setup_file() {
    local program
    can_have_guest || return 0
    add_simulator
    tail -n +2 "$here/expected.tsv" >"$root/expected.tsv"
    for program in $(cut -f1 "$root/expected.tsv" | uniq); do
        "${cross_gcc[@]}" -nostdlib -static -D"$program" -o "$root/bin/$program" "$here/counted.S"
    done
    add_scenarios arm64.c
    add_random_programs 2 3
    add_tool_programs
    "${cross_gcc[@]}" -I"$tests/../include" -o "$root/bin/marked" "$tests/fixtures/workloads/marked.c" \
        "$cross/src/lib/libhwcount.a" -lm
    boot_arm64 max,pauth-impdef=on "$here/simulator.job"
}

@test "programs that are counted by hand are exact, across signals, faults and rewritten code" {
    local program event count
    while IFS=$'\t' read -r program event count; do
        result "$program"
        holds ".events[] | select(.name == \"$event\") | .value == $((count))"
    done <"$root/expected.tsv"
    holds '.host.architecture == "aarch64"'
}

@test "random programs compute the same under a timer, and count what the PMU does" {
    all_ok random 3
}

@test "faults, exclusive pairs, atomics and signed branches behave as they do natively, and SVE gives null" {
    all_ok scenarios 11
}

@test "call graphs, --inside, the heap, Callgrind's requests, the clock and a spin lock give what they do on the host" {
    same_as_host tools some_tools
}

@test "the self-test proves the simulator" {
    result self-test
    holds '[.self_test[] | select(.event | startswith("sim")) | .verdict] == [range(7) | "right"]'
}

@test "--annotate shows each instruction with its count" {
    result annotate
    holds '[.rows[] | select(.kind == "instruction") | [.name, .self]] | length == 19 and .[0][1] == 1
        and .[3] == ["ldp x16, x17, [x18, #0x10]", 1000]'
}

@test "libhwcount reads the simulator's counts" {
    local first total
    outcome library
    read -r first total _ <<<"$output"
    ((first >= 2000000 && first < 2001000 && total >= 6000000 && total < 6003000)) || fail "$output"
}

@test "with 39 bits and pages of 16 or 64 KiB, rewritten code and signals are exact" {
    local page program
    for page in 16384 65536; do
        for program in rewritten signals; do
            QEMU_FOR_ENGINE="-p $page" emulated cortex-a53 --simulate -j -o counts -e instructions -- "$root/bin/$program"
            look_at counts
            holds ".events[0].value == $(($(grep -P "^$program\tinstructions" "$root/expected.tsv" | cut -f3)))"
        done
    done
}

@test "all code is flushed before it runs, only jumps are changed, and nothing is stored within an exclusive pair" {
    local flushes new patched pairs
    "${cross_gcc[@]}" -nostdlib -static -Dexclusives -o exclusives "$here/counted.S"
    # QEMU loads the engine at this address.
    flushes=$(aarch64-linux-gnu-objdump -d "$cross/src/translator/hwcount-sim" |
        awk '$3 ~ /^(dc|ic)$/ { printf ",0x55%08s+4", substr($1, 1, length($1) - 1) }' | tr ' ' 0)
    QEMU_FOR_ENGINE="-singlestep -d in_asm,cpu,nochain -dfilter 0x1540000000+0x8000000$flushes -D log" \
        emulated cortex-a53 --simulate -j -o counts -e instructions,cache-misses -- ./exclusives
    look_at counts
    holds '.events[0].value == 2 + 5 * 16 + 3'
    run -0 /usr/bin/python3 -B "$here/emitted.py" log
    read -r new patched pairs <<<"$output"
    ((new > 100 && patched > 0 && pairs == 10)) || fail "$output"
}

@test "the decoder agrees with objdump over the C library and random words" {
    check_decoder 40000
}
