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

@test "a late run's peak memory is an early one's, and no more than a single run's" {
    [[ -z ${HWCOUNT_PLAIN_BUILD-} ]] || skip "a sanitizer's memory is in the figure"
    json -r 1500 -e faults,cs,minor-faults,major-faults,task-clock,cpu-clock -- known writes 1
    local once
    once=$(hwcount --json -e faults true | jq .max_rss_bytes)
    # The kernel adds each CPU's pages to the figure 32 at a time, so it moves in steps.
    holds --argjson once "$once" --argjson step $((32 * $(getconf PAGESIZE))) 'def median: sort | .[length / 2 | floor];
        .times.max_rss_bytes.samples | (.[-99:] | median) as $late
        | $late <= (.[:99] | median) + 2 * $step and $late <= $once + 3 * $step'
}

@test "a series notices what outlives a run, and a command that cannot be run" {
    json -r 2 -e faults -- sh -c 'sleep 0.5 &'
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
