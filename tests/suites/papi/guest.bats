#!/usr/bin/env bats
# The library on Linux's own Intel drivers: user-space reads, multiplexing, and a hybrid CPU.
load ../helpers
load ../guest/common
load ../guest/x86

setup_file() {
    prepare_x86 || return 0
    gcc -O2 -I"$tests/../include" -I"$tests/../include/papi" -I"$HWCOUNT_BUILD/eventdb" -o program \
        "$tests/suites/papi/program.c" "$HWCOUNT_BUILD/src/lib/libhwcount.a" -lm
    add_program '' program
    boot_x86 icelake "$tests/suites/papi/guest.job"
    boot_x86 alderlake "$tests/suites/papi/guest.job"
}

@test "PAPI_read takes under 100 instructions where it can read in user space" {
    outcome read
    echo "# $output instructions" >&3
    ((output > 20 && output < 100))
}

@test "an event that does not fit is a conflict, until the set is multiplexed" {
    local fitting refusal count status estimate
    outcome crowded
    read -r fitting refusal count status estimate <<<"$output"
    # Instructions have a counter of their own, beside the eight general ones.
    assert_equal "$fitting $refusal $count $status" '9 -8 15 0'
    ((estimate > 98000000 && estimate < 102000000))
    outcome crowded-hybrid
    read -r fitting refusal count status estimate <<<"$output"
    assert_equal "$refusal $status" '-8 0'
    ((estimate > 98000000 && estimate < 102000000))
}

@test "regions count the top-down metrics, and give no unfiltered count for a filtered event" {
    result topdown
    # The model's share is 102 in 255.
    near '.regions[0].events[] | select(.name == "tma-retiring").value' 0.4 0.02
    result filter
    holds '.events[0].value == 0 and (.regions[0].events[0] | .value == null and (.reason | test("filter")))'
}

@test "on a hybrid CPU, overflow works on each kind of core" {
    local mask
    for mask in 1 2; do
        outcome "overflow-$mask"
        assert_output '0 10'
    done
}

@test "there, a set that is attached to a CPU counts what ran on it" {
    outcome cpus-1
    assert_output $'0 10\n0 0'
    outcome cpus-2
    assert_output $'0 0\n0 10'
}

@test "there, a read takes one system call for each kind of core, and one for software events" {
    local mask
    for mask in 1 2; do
        outcome "calls-$mask"
        assert_output 3
        result "regions-$mask"
        near '.regions[0].events[0].value' 2000000
        holds '.regions[0].events[0].status == "counted"'
    done
}
