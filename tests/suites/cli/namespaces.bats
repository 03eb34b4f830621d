#!/usr/bin/env bats
# hwcount in a pid namespace whose /proc is an outer one's.
load ../helpers

setup() {
    unshare -pf --mount-proc true 2>/dev/null || skip "needs root"
    cd "$BATS_TEST_TMPDIR" || return
}

# Runs a command as pid 1 of a namespace without a /proc. The outer namespace's pid 1 holds five
# files open. It is ours too, so that a fault cannot reach the machine's own processes.
with_foreign_proc() {
    local fd
    for fd in 3 4 5 6 7; do echo precious >"bystander$fd"; done
    unshare -pf --mount-proc bash -c '
        exec 3<bystander3 4<bystander4 5<bystander5 6<bystander6 7<bystander7
        unshare -pf "$@" 3<&- 4<&- 5<&- 6<&- 7<&-
        exit $?' bash "$@"
}

bystander_is_unharmed() {
    assert_equal "$(sort -u bystander?)" precious
}

@test "the simulator's journal is not another process's file" {
    [[ $(uname -m) == x86_64 ]] || skip "the simulator is for x86-64"
    with_foreign_proc hwcount --json -o report --simulate -e instructions -- true
    bystander_is_unharmed
    look_at report
    holds '.events[0].value > 10000'
}

@test "the memory of --regions is not another process's file" {
    with_foreign_proc hwcount --json -o report --regions -e page-faults -- \
        sh -c 'readlink "$HWCOUNT_REGIONS" >target'
    bystander_is_unharmed
    grep -q memfd:hwcount-regions target
}

@test "a descendant that outlives the command is named by its own pid" {
    with_foreign_proc hwcount --json -o report -e page-faults -- sh -c 'sleep 60 & echo $! >pid'
    look_at report
    holds --arg pid "(pid $(cat pid))" '.warnings[0] | contains($pid)'
}

@test "-p does not take another process's threads" {
    run with_foreign_proc hwcount -e page-faults -p 1 --timeout 10
    assert_failure 125
    says "/proc is not this pid namespace's"
}
