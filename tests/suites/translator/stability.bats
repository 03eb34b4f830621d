#!/usr/bin/env bats
# What the simulator holds fixed under --stable: the stack, and random bytes.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    gcc -O1 -o start "$BATS_TEST_DIRNAME/start.c" -pthread
}

# stably ARG...: prints what the simulated command prints.
stably() {
    hwcount --simulate --stable -e instructions -o counts "$@"
}

@test "the stack and the strings stay put, whatever the environment, the arguments and the path" {
    local long expected
    long=$(printf '%0100000d' 0)
    cp start start-with-a-longer-name
    expected=$(stably --env DATA=x -- ./start places one)
    assert_regex "$expected" '^stack 0x[0-9a-f]+ argument 0x[0-9a-f]+ variable 0$'
    assert_equal "$(stably --env A=1 --env DATA=x -- ./start-with-a-longer-name places one two)" "$expected"
    assert_equal "$(stably --env A="$long" --env B="$long" --env C="$long" --env DATA=x -- ./start places one "$long")" "$expected"
    assert_equal "$(stably -- sh -c 'A=123 DATA=x "$PWD/start" places one; true')" "$expected"
}

@test "on the fixed stack /proc shows the arguments and the environment, and the limit holds" {
    assert_equal "$(stably -- cat /proc/self/cmdline | tr '\0' ,)" "cat,/proc/self/cmdline,"
    assert_equal "$(stably -- env -i A=1 BC=23 cat /proc/self/environ | tr '\0' ,)" "A=1,BC=23,"
    assert_equal "$(stably -- cat /proc/self/maps | grep -c '\[stack\]')" 1
    ulimit -s 8192 -c 0
    run -0 stably -- ./start recurse 8000
    run -139 stably -- ./start recurse 8400
}
