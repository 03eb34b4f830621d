#!/usr/bin/env bats
# --per-thread, and attaching to processes that the test started.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

rows_add_up() {
    holds '[.events[].value] == ([.threads[] | [.events[].value]] | transpose | map(add))'
}

# Threads that each write 50 times once a line comes through the FIFO `go`.
start_waiters() {
    mkfifo go
    start known waiters "$1" 50 <>go >ready
    await test -s ready
}

@test "--per-thread has a named row for each short-lived thread" {
    json --per-thread -e "$(watch),page-faults,task-clock" -- known threads 200 7
    holds '[.threads[1:][] | [.name, .events[0].value]] | sort == ([range(200) | ["worker-\(.)", 7]] | sort)'
    holds '.threads[0] | .name == "known" and .events[0].value == 0'
    rows_add_up
}

@test "--per-thread keeps the events of nested children apart" {
    json --per-thread -e "task-clock,$(watch),{page-faults,minor-faults}" -- known tree 4 1000
    holds '[.threads[].events[1].value] == [0, 1000, 2000, 3000, 4000]'
    holds 'all(.threads[].events; .[0].value > 10000 and .[2].value < 200 and all(.status == "counted"))'
    rows_add_up
}

@test "--per-thread names child processes by what they executed" {
    run hwcount --per-thread -e "$(watch)" -- sh -c 'known writes 1234; exit'
    assert_line --regexp '^ +[0-9]+ +sh +0$'
    assert_line --regexp '^ +[0-9]+ +known +1,234$'
}

@test "-p counts every thread, and returns as soon as the process exits" {
    start_waiters 6
    json -p "$pid" --per-thread -e "$(watch)" -- sh -c 'echo >go; exec sleep 600'
    holds '.events[0].value == 300 and (.threads | length) == 7 and .user_ns == null'
    holds '[.threads[] | select(.events[0].value == 50) | .name] | sort == [range(6) | "worker-\(.)"]'
}

@test "-p follows threads that start later" {
    mkfifo go
    start sh -c 'echo >ready; read -r _; exec known threads 40 5' <>go
    await test -s ready
    json -p "$pid" -e "$(watch)" -- sh -c 'echo >go; exec sleep 600'
    holds '.events[0].value == 200'
}

@test "-t counts just the threads named" {
    start_waiters 3
    json -t "$(grep -l 'worker-[01]' /proc/"$pid"/task/*/comm | cut -d/ -f5)" -e "$(watch)" \
        -- sh -c 'echo >go; exec sleep 600'
    holds '.events[0].value == 100'
}

@test "without a command, a signal or --timeout ends the count, and spares the process" {
    start_waiters 1
    local subject=$pid
    json -p "$subject" -e faults --timeout 20
    holds '.events[0] | .value == 0 and .status == "counted"'
    start hwcount -p "$subject" -e faults -I 10 --json >ticks
    await test -s ticks
    kill -TERM "$pid"
    wait "$pid"
    assert_equal "$(tail -n 1 ticks | jq -r .kind)" stat
    kill -0 "$subject"
}

@test "30 of 30 attaches to a process with churning threads succeed" {
    start behave churn >ready
    await test -s ready
    # Each count lasts until the process has run: a thread has come, and then another.
    local until_it_ran='for _ in 1 2; do
        before=$(ls "$0"); until ls "$0" | grep -qvxF "$before"; do :; done; done'
    for _ in {1..30}; do
        json -p "$pid" -e '{task-clock,page-faults}' -- sh -c "$until_it_ran" "/proc/$pid/task"
        holds '.events[0].value > 0 and .events[1].status == "counted"'
    done
}

@test "a process that is gone, or is a thread, is refused" {
    start_waiters 1
    refused "is a thread of process $pid" -e faults -p "$(grep -l worker /proc/"$pid"/task/*/comm | cut -d/ -f5)"
    echo >go
    wait "$pid"
    refused "there is no process $pid" -e faults -p "$pid"
    refused "there is no thread $pid" -e faults -t "$pid"
}
