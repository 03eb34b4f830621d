#!/usr/bin/env bats
# Each run of a series is what a single run would be; and signals to the process group.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

@test "every run finds the descriptors, signals, limits, environment and parent of a single run" {
    local probe='ls /proc/$$/fd; ulimit -n; env; cat /proc/$PPID/comm'
    under() {
        (ulimit -Sn 77 && env --ignore-signal=HUP --block-signal=USR1 hwcount -o out -e faults "$@" 9</dev/null)
    }
    same_thrice() {
        under "$@" >once
        under -r 3 "$@" | diff - <(cat once once once)
    }
    same_thrice sh -c "$probe"
    same_thrice grep -E '^(Sig(Blk|Ign|Pnd)|ShdPnd)' /proc/self/status
}

@test "a late run's peak memory is an early one's, and a single run's" {
    [[ -z ${HWCOUNT_PLAIN_BUILD-} ]] || skip "a sanitizer's memory is in the figure"
    # The kernel adds each CPU's pages to the figure 32 at a time, and maps files in aligned stretches.
    # On one CPU and at fixed addresses, equal runs have equal figures.
    # shellcheck disable=SC2034 # used by the helpers
    hwcount="taskset -c $(first_cpu) setarch -R hwcount"
    json -r 1000 -e faults,cs,minor-faults,major-faults,task-clock,cpu-clock -- known pages 1
    holds 'def median: sort | .[length / 2 | floor];
        .times.max_rss_bytes.samples | (.[-99:] | median) == (.[:99] | median)'
    # That command is smaller than the process from which it starts. This one's peak is its own.
    json -e faults -- known pages 100
    local once
    once=$(query '.max_rss_bytes | numbers')
    json -r 9 -e faults -- known pages 100
    holds ".times.max_rss_bytes.median == $once"
}

@test "a series notices what outlives a run, and a command that cannot be run" {
    json -r 2 -e faults -- sh -c 'sleep 600 3>&- & echo $! >>pids'
    # shellcheck disable=SC2034 # teardown ends them
    mapfile -t started <pids
    holds '.warnings[0] | contains("descendants outlived")'
    json -r 5 -e faults -- sleep 0.01
    holds 'all(.warnings[]; contains("outlived") | not)'
    run -127 hwcount -r 2 ./missing
}

@test "no signal to the group that the command survives kills hwcount" {
    local signal
    for signal in ALRM VTALRM PROF IO PWR XCPU SYS TRAP ABRT PIPE XFSZ RTMIN RTMAX; do
        run setsid -w hwcount -o out -e faults -- bash -c "trap 'echo got' $signal; sleep 0.05; kill -$signal 0; exit 3"
        assert_failure 3
        assert_output got
    done
}

# interrupted 'COMMAND': prints what a loop of it prints after SIGINT to the group.
interrupted() {
    env --default-signal=INT setsid -w bash -c "for i in 1 2; do $1; echo \$?; done" || true
}

@test "Ctrl-C ends a shell's loop, after the report" {
    local options
    for options in stat "stat -r 3" record "check --update --baseline base -e faults"; do
        assert_equal "$(interrupted "hwcount $options -o out sh -c 'kill -INT 0'" 2>errors)" ""
    done
    rm out
    interrupted "hwcount -o out sh -c 'kill -INT 0'"
    grep -q "killed by signal 2" out
}

@test "a command that handles Ctrl-C keeps its own status" {
    assert_equal "$(interrupted "hwcount -o out sh -c 'trap \"exit 5\" INT; kill -INT 0'" | xargs)" "5 5"
}
