#!/usr/bin/env bats
# bats file_tags=long
# The hardware path, on an emulated arm64 machine whose PMU counts instructions exactly.
load ../helpers
load common
load arm64

SHORT=2000004 LONG=200000004

setup_file() {
    local loop
    can_be_had fetch_arm64 qemu-system-aarch64 aarch64-linux-gnu-gcc || return 0
    cross_build
    add_program "$cache/arm64" "$cache/arm64/usr/bin/perf"
    add_library "$cache/arm64" libpfm.so.4
    aarch64-linux-gnu-gcc -O2 -static -o "$root/bin/known" "$tests/fixtures/workloads/known.c"
    aarch64-linux-gnu-gcc -O2 -D_GNU_SOURCE -I"$tests/../include" -o marked "$tests/fixtures/workloads/marked.c" \
        "$cross/src/lib/libhwcount.a" -lm
    aarch64-linux-gnu-gcc -D_GNU_SOURCE -o shares "$tests/fixtures/workloads/shares.c"
    add_program "$cache/arm64" marked shares
    for loop in 200k=100000 2m=1000000 200m=100000000; do
        aarch64-linux-gnu-gcc -nostdlib -static -DROUNDS="${loop#*=}" -o "$root/bin/loop-${loop%=*}" \
            "$tests/fixtures/workloads/loop-arm64.S"
    done
    boot_arm64 cortex-a57 "$guest/arm64.job"
}

@test "instructions:u is exact, with nothing added, and equals perf's" {
    result exact
    holds ".events[0] | .value == $SHORT and .status == \"counted\" and .source == \"hardware\""
    outcome perf
    says "$SHORT,,instructions"
}

@test "a preset, a Merced and a Pentium 4 name count the same instructions" {
    result names
    holds "[.events[].value] == [$SHORT, $SHORT, $SHORT, 1]"
    holds 'all(.events[]; .match == "exact" and .scope == "user")'
}

@test "sysfs, raw and libpfm4 names count them too" {
    result spellings
    holds "[.events[].value] == [$SHORT, $SHORT, $SHORT]"
}

@test "the default events are those that this PMU has" {
    result default
    holds '[.events[] | select(.source == "hardware") | .name] == ["cycles", "instructions"]'
}

@test "beside 12 raw events it is scaled, and within 0.5%" {
    result scaled
    holds ".events[0] | .status == \"scaled\" and (.value / $LONG - 1 | fabs) < 0.005"
    holds '.events[0] | .running_ns / .enabled_ns | . > 0.4 and . < 0.55'
}

@test "with --passes it is counted and exact, in the fewest runs" {
    result passes
    holds ".passes == 3 and .events[0].value == $LONG and all(.events[]; .status == \"counted\")"
}

@test "a ratio's operands are multiplexed together" {
    result ratio
    holds '.events[-1] | .status == "scaled" and .value == 1'
}

@test "an event that a short run starves is null, never 0" {
    result starved
    holds '.events[-1] | .value == null and .running_ns == 0 and (.reason | test("--passes"))'
}

@test "a group that cannot fit names the member that broke it" {
    result group
    holds ".events[0].value == $SHORT and all(.events[1:][]; .reason | test(\"'r7' does not fit\"))"
}

@test "a pinned event that finds no counter is null" {
    result pinned
    holds '.events[-1] | .value == null and (.reason | test("--passes"))'
}

@test "ticks of a hardware event sum to the exact total" {
    result ticks
    holds -s "length > 15 and ([.[:-1][].events[0].value] | add) == $LONG"
}

@test "each child process has its exact count" {
    result threads
    holds '[.threads[1:][] | .name] == ["loop-2m", "loop-200k"]'
    holds '[.threads[1:][].events[0].value] | .[0] - 2000004, .[1] - 200004 | . >= 0 and . < 50000'
    holds '.events[0].value == ([.threads[].events[0].value] | add)'
}

@test "--per-thread names short-lived threads on a kernel that reports no exits" {
    result many-threads
    holds -s '.[-1] | [.threads[].name | select(startswith("worker-"))] | unique | length == 100'
    holds -s '.[-1] | .events[2].value >= 9 and any(.threads[]; .events[2].value == 9) and .warnings == []'
    holds -s '[.[-1].events[].value] == ([.[:-1][] | [.events[].value]] | transpose | map(add))'
}

@test "a command that --per-thread traces still stops, goes on and gets its signals" {
    outcome job-control 7
    assert_output --regexp 'State:.[tT] '
}

@test "doctor finds six counters, and list what really opens" {
    result doctor
    holds '.pmus[] | select(.kind == "core") | .counters == 6'
    result list
    holds '[.events[] | select(.available and .source == "hardware") | .name] == ["cycles", "instructions"]'
}

@test "a syscall tracepoint agrees with the program's own count" {
    result tracepoint
    holds '.events[0].value == 321'
}

@test "-a, -C and -G count whole CPUs, or a cgroup's share of them" {
    result all-cpus
    holds "(.events[0].value - $LONG | . >= 0 and . < 1e6) and .cpus[0].events[0].value == .events[0].value"
    result one-cpu
    holds '.events[0].value == 77'
    outcome no-controller 125
    says cgroup.subtree_control
    result cgroup
    holds '.events[0].value == 55'
}

@test "at paranoid 2 a user gets exact user-mode counts, and advice for the rest" {
    result user-2
    holds "[.events[].value] == [$SHORT, $SHORT, $SHORT, 1] and all(.events[]; .scope == \"user\")"
    outcome user-2-all 125
    says "sysctl kernel.perf_event_paranoid=0"
    outcome user-2-pid 125
    says "is not yours to count"
    outcome user-2-tracepoint 125
    says "tracefs, which this user may not read"
}

@test "at paranoid 3 a user gets the remedy, and rusage for the default events" {
    outcome user-3 125
    says "sysctl kernel.perf_event_paranoid=2"
    result user-3-default
    holds 'all(.events[]; .source == "rusage") and any(.events[]; .name == "page-faults" and .value >= 200)'
    result user-3-doctor
    holds '.findings[] | select(.name == "access") | .remedy | test("paranoid is 3")'
}

# four_loops NAME EACH SLACK STATUS: the first loop counts EACH, and the total is three times that.
four_loops() {
    local first total status rc
    read -r first total status rc <"$results/$1.out"
    ((status == $4 && rc == 0 && first > $2 - $3 && first < $2 + $3 + 1000 && (total - 3 * first) ** 2 <= $3 ** 2)) ||
        fail "$1: $first $total $status $rc"
}

@test "read, accumulate, discard, accumulate gives three times the first loop" {
    four_loops library-calls 2000000 20 0
    four_loops library-direct 2000000 20 0
    four_loops library-several 2000000 20 0
    four_loops library-scaled 100000000 3000000 1
}

@test "a read from user space enters no kernel code, and takes at most 80 instructions" {
    local counts
    outcome library-calls
    (($(tail -n 1 <<<"$output") > 100))
    outcome library-direct
    mapfile -t counts <<<"$output"
    assert_equal "${counts[1]}" 0
    ((counts[2] > 10 && counts[2] <= 80)) || fail "$output"
}

@test "a hardware counter calls back at its threshold" {
    outcome library-alarms
    assert_output "0 10"
}

@test "regions count hardware events" {
    result regions
    holds '[.regions[].events[0].value] | .[1] - .[0] == 4000'
    holds 'all(.regions[].events[1]; .value == 1)'
}

@test "sampling cycles gives the expected number of samples" {
    result record-cycles
    holds '.samples >= 199 and .samples <= 200 and .lost == 0 and .source == "hardware"'
    result record-default
    holds '.event == "cycles" and .functions[0].name == "longer"'
}

@test "an old name is sampled through its equivalent" {
    result record-old
    holds '.sum.via == "instructions" and .functions[0].name == "longer"'
    # QEMU raises this event's interrupt late, at the next timer tick.
    holds 'any(.warnings[]; test("stand for only"))'
}

@test "arm64 stacks are unwound" {
    result record-dwarf
    grep -qE ';main;sort;.*;compare;few [0-9]+$' "$results/folded"
}

@test "throttling is counted and reported" {
    result record-throttled
    holds '.throttled > 0 and any(.warnings[]; test("throttled"))'
}

@test "the self-test finds instructions, multiplexing, sampling and user reads right" {
    result self-test
    holds '["instructions", "PAPI_TOT_INS", "cycles", "multiplexing", "sampling", "user-reads"]
        - [.self_test[] | select(.verdict == "right").event] == []'
    holds '.self_test[] | select(.event == "cache-misses").verdict == "not counted"'
}

@test "a uprobe counts calls beside the CPU's counters" {
    result uprobe
    holds '.events[0].value == 321 and .events[1].value > 321'
}
