#!/usr/bin/env bats
# Profiles of whole CPUs and cgroups, and precise samples, on Linux's own Intel driver.
load ../helpers
load ../guest/common
load ../guest/x86

setup_file() {
    local name
    prepare_x86 || return 0
    for name in inlined stacks; do
        gcc -O1 -pthread -o $name "$tests/suites/profiles/$name.c"
        add_program '' $name
    done
    add_library '' libdw.so.1
    boot_x86 alderlake "$tests/suites/profiles/guest.job"
}

# own NAME: the jq expression for that function's own amount.
own() {
    echo "([.functions[] | select(.name == \"$1\").self] | add)"
}

@test "-a sees every CPU, and each program is the root of its stacks" {
    result all
    holds "$(own hot) == 50 and $(own outer) == 400 and .lost == 0"
    grep -qE '^_start;.*;main;realigned;hot 50$' "$results/folded"
    holds '[.threads[].program] | contains(["inlined", "stacks"])'
}

@test "-C sees only that CPU" {
    result one-cpu
    holds "$(own hot) == 50 and $(own outer) == null"
}

@test "-G sees only that cgroup, and a process from when it moves in" {
    result cgroup
    holds "$(own hot) == 50 and $(own outer) == null"
}

@test "-a names the code of a process that was running before" {
    result earlier
    holds "$(own hot) == 50"' and any(.rows[]; (.name | test("^stacks \\(pid")) and .self >= 50)'
}

@test "the clock on all CPUs tells the idle time from a program's" {
    result clock
    # An instruction takes 1 ns.
    near '.rows[] | select(.name | test("^loop-100m")).self' 100e6 0.2
    holds 'any(.rows[]; .name | test("idle"))'
}

@test "a sleep of half a second is half a second off the CPU, on all CPUs and for an ordinary user" {
    local name
    for name in waits user-waits; do
        result $name
        near '.functions[] | select(.name == "nap").total' 500e6
    done
}

@test "without PEBS, :p is refused with the cause, and :P samples as usual and says so" {
    outcome precise 125
    says "that takes Intel's PEBS"
    result most-precise
    # The model takes two cycles for an instruction.
    near "$(own _start)" 40e6 0.1
    holds 'any(.sum.notes[]; test(":P changes nothing"))'
}

@test "an ordinary user is told what -a takes" {
    outcome user 125
    says perf_event_paranoid
}
