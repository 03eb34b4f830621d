#!/usr/bin/env bats
# Events whose true counts are known.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

# With fixed addresses and arguments of one length, two runs fault alike.
faults_of() {
    setarch -R hwcount --json -e page-faults -- known pages "$1" | jq '.events[0].value'
}

with_tracefs() {
    unshare --mount sh -c 'mount -t tracefs none /sys/kernel/tracing; exec hwcount "$@"' sh "$@"
}

@test "touching N fresh pages takes N more faults than touching none" {
    faults_of 00000
    assert_equal "$(($(faults_of 12345) - $(faults_of 00000)))" 12345
}

@test "a breakpoint counts 100,000 writes across threads and children" {
    json -e "$(watch)" -- sh -c 'known writes 20000; known threads 8 5000 & known forks 4 10000; wait'
    holds '.events[0] | .value == 100000 and .status == "counted" and .source == "software"'
}

@test "a syscall tracepoint agrees with the program's own count" {
    needs_root
    hwcount=with_tracefs json -e Syscalls:Sys-Enter-Getppid -- known calls 4321
    holds '.events[0].value == 4321'
}

@test "tracepoints are listed only when asked for, and a slip in one is corrected" {
    needs_root
    hwcount=with_tracefs json list
    holds 'all(.events[]; .family != "tracepoint")'
    hwcount=with_tracefs json list sys_enter_getppid
    holds '[.events[] | [.name, .available]] == [["syscalls:sys_enter_getppid", true]]'
    hwcount=with_tracefs refused "did you mean 'sys_enter_getppid'" -e syscalls:sys_enter_getpppid true
}

@test "each sleep is a context switch, also for a user who may not count the kernel" {
    json -e cs -- known sleeps 50
    holds '.events[0] | .value >= 50 and .value < 500 and .scope == "all"'
}

@test "an unprivileged user gets user-mode counts that say so, and no false zero" {
    needs_user_mode_only
    json -e page-faults,cs,cpu-migrations,page-faults:k -- known sleeps 3
    holds '.events[0] | .scope == "user" and (.notes[0] | test("perf_event_paranoid=1"))'
    holds '.events[1].source == "rusage"'
    holds '.events[2:] | all(.value == null and (.reason | test("perf_event_paranoid")))'
    refused "only user mode" --strict -e page-faults -- true
    json --strict -e page-faults:u -- true
}

@test "user and kernel mode add up to both" {
    needs_root
    json -e page-faults:u,page-faults:k,page-faults -- dd if=/dev/zero of=/dev/null bs=1M count=1
    holds '[.events[].scope] == ["user", "kernel", "all"]'
    holds '[.events[].value] | .[1] > 0 and .[0] + .[1] == .[2]'
}

@test "a group of mixed software events loses no count" {
    json -e "{task-clock,page-faults,$(watch)},minor-faults" -- known threads 20 100
    holds '.events[2].value == 2000 and .events[1].value >= .events[3].value and .events[3].value > 20'
}

@test "the clock agrees with rusage" {
    json -e task-clock -- known calls 2000000
    holds '(.events[0].value / (.user_ns + .system_ns)) as $r | $r > 0.7 and $r < 1.5'
    holds '.events[0] | .unit == "ns" and .ratio.label == "CPUs used"'
}

@test "peak memory is the command's" {
    json -e faults -- known pages 5000
    holds --argjson page "$(getconf PAGESIZE)" '.max_rss_bytes / $page | . > 4500 and . < 9000'
}

@test "--no-inherit leaves children out" {
    json --no-inherit -e "$(watch)" -- known tree 2 100
    holds '.events[0].value == 0'
    json -e "$(watch)" -- known tree 2 100
    holds '.events[0].value == 300'
}

@test "names are taken as users type them, and reported as typed" {
    json -e $' Page-Faults , page_faults,\tFAULTS\r\n' -e software/config=2/ -- true
    holds '[.events[].name] == ["Page-Faults", "page_faults", "FAULTS", "software/config=2/"]'
    holds '[.events[].value] | unique | length == 1 and .[0] > 0'
}

@test "a breakpoint past the CPU's slots is null with the cause, and the others count" {
    local events
    events=$(watch)$(printf ',mem:0x%x0000/8:w:u' {1..20})
    json -e "$events" -- known writes 7
    holds '.events[0].value == 7 and (.events[-1] | .value == null and (.reason | test("slots")))'
}

@test "the default events suit the machine" {
    json -- true
    holds 'all(.events[]; .value != null) and any(.events[]; .name == "page-faults")'
}

@test "a seccomp filter is named as the cause, and rusage answers for the default events" {
    local errno
    for errno in 1 38; do
        run behave confined $errno hwcount -e cpu-migrations -- true
        assert_failure 125
        says "a seccomp filter blocks perf_event_open"
    done
    hwcount="behave confined 1 hwcount" json -- known pages 300
    holds '.events[] | select(.name == "page-faults") | .source == "rusage" and .value >= 300'
}
