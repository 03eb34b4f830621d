#!/usr/bin/env bats
# hwcount as a transparent wrapper.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

# same_under 'PREPARATION' COMMAND...: it prints the same with and without hwcount.
same_under() {
    local plain wrapped
    plain=$(sh -c "$1"' "$@"' sh "${@:2}")
    wrapped=$(sh -c "$1"' "$@"' sh hwcount -o out -e page-faults,skl::L2_RQSTS:MISS -- "${@:2}")
    [[ -n $plain && -s out ]]
    assert_equal "$wrapped" "$plain"
}

@test "the command sees the same environment" {
    same_under 'A=" b" exec' env
}

@test "the command sees the same descriptors, closed ones too" {
    same_under 'exec 7</dev/null; exec' ls /proc/self/fd
    same_under 'exec <&- 2>&-; exec' sh -c 'for n in 0 1 2 3 4 5; do [ -e /proc/$$/fd/$n ]; echo $?; done'
}

@test "the command sees the same signal mask and dispositions" {
    same_under exec grep -E '^Sig(Blk|Ign)' /proc/self/status
    same_under 'exec env --ignore-signal=CHLD,INT,HUP,PIPE --block-signal=USR1,TERM' \
        grep -E '^Sig(Blk|Ign)' /proc/self/status
}

@test "the command sees the same limits" {
    same_under 'ulimit -Sn 50; exec' cat /proc/self/limits
}

@test "the streams pass through, and the report goes to stderr" {
    run --separate-stderr hwcount -e faults -- sh -c 'cat; echo err >&2' <<<in
    assert_output in
    [[ $stderr == err*faults* ]]
}

@test "with the report on stdout, the command's stdout goes to stderr" {
    json -e faults -- echo hello
    assert_equal "$(head -n 1 errors)" hello
    holds '.command == ["echo", "hello"]'
}

@test "options after the command are the command's, and -- hides a subcommand's name" {
    run --separate-stderr hwcount stat -e faults echo -e --json
    assert_output --partial json
    printf '#!/bin/sh\necho mine\n' >list
    chmod +x list
    PATH=$PWD:$PATH run --separate-stderr hwcount -- list
    assert_output mine
}

@test "the exit status is the command's" {
    json_exits 42 -e faults -- sh -c 'exit 42'
    holds '.exit == {code: 42, signal: null}'
    json_exits 137 -e faults -- sh -c 'kill -KILL $$'
    holds '.exit == {code: null, signal: 9} and .events[0].value > 0'
}

@test "a command that is missing exits 127, and one that cannot run 126" {
    run -127 hwcount -e faults -- ./nothing
    says "command not found"
    touch plain
    run -126 hwcount -e faults -- ./plain
    printf '#!/bin/sh\r\n' >script
    chmod +x script
    run -127 hwcount -e faults -- ./script
    says "CR LF"
}

# signalled SIGNAL ''|-: sends it to hwcount alone, or to its whole process group.
signalled() {
    rm -f ready
    start setsid env --default-signal hwcount -j -o out -e faults -- behave signals ready >got
    await test -s ready
    kill "-$1" -- "$2$pid"
    wait "$pid"
    assert_equal "$(cat got)" 1
    look_at out
    holds '.events[0].value > 0'
}

@test "a signal to hwcount reaches the command once, and the counts are reported" {
    signalled INT ''
    signalled TERM ''
    signalled HUP ''
}

@test "a signal to the process group reaches the command once" {
    signalled INT -
    signalled TERM -
    signalled HUP -
}

@test "Ctrl-C on a terminal reaches the command once" {
    { await test -s ready && printf '\003' && await test -s out; } |
        on_terminal 'exec hwcount -j -o out -e faults -- behave signals ready >got'
    assert_equal "$(cat got)" 1
}

@test "a command that dies of the signal gives 128+N and the counts so far" {
    local status=0
    start hwcount -j -o out -e "$(watch)" -- sh -c 'known writes 9; echo >ready; exec sleep 30'
    await test -s ready
    kill -TERM "$pid"
    wait "$pid" || status=$?
    assert_equal $status 143
    look_at out
    holds '.exit.signal == 15 and .events[0].value == 9'
}

@test "descendants that outlive the command get a warning" {
    json -e faults -- sh -c 'sleep 30 3>&- & echo $! >child'
    started+=("$(cat child)")
    holds --arg child "$(cat child)" '.warnings[0] | test("outlived.*pid \($child)")'
    json -e faults -- sh -c 'true & wait'
    holds '.warnings == []'
}

@test "a setuid command is null with a warning, not 0" {
    local program
    if ((EUID)); then
        program=$(command -v mount)
    else
        program=$PWD/mount
        install -o 65534 -m 4755 "$(command -v mount)" mount
    fi
    [[ -u $program ]] && ! findmnt -no OPTIONS -T "$program" | grep -q nosuid ||
        skip "no setuid program can be had"
    json -e page-faults -- "$program" --version
    holds '(.warnings[0] | test("setuid")) and (.events[0] | .value == null and (.reason | test("setuid")))'
}

@test "hwcount raises its own soft limit on descriptors, and past the hard one says how many it needs" {
    local events
    events=$(printf '{faults},%.0s' {1..100})faults
    (ulimit -Sn 30 && json -e "$events" -- sh -c 'ulimit -Sn')
    assert_equal "$(head -n 1 errors)" 30
    run bash -c 'ulimit -n 30; hwcount -e "$1" -- touch ran' bash "$events"
    assert_failure 125
    assert_output --regexp 'descriptors: 1[0-2][0-9] are needed, and the limit is 30'
    [[ ! -e ran ]]
}
