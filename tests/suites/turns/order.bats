#!/usr/bin/env bats
# Under --stable, simulated threads take turns, and the clock follows the work.
# shellcheck disable=SC2016 # the $ is jq's or the inner shell's
load ../helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [[ -x $HWCOUNT_BUILD/src/translator/hwcount-sim ]] ||
        skip "needs the simulator"
    orders=$HWCOUNT_BUILD/tests/suites/turns/orders
}

# stably OPTION... -- COMMAND...: the counts become the document, and the output goes to `output`.
stably() {
    $hwcount --simulate --stable=safe --json -o counts "$@" >output
    look_at counts
}

@test "a race between threads, processes and a timer ends alike in every run, whatever is counted" {
    stably -e instructions -- "$orders" race
    local first count
    first=$(<output) count=$(query '.events[0].value')
    ((count > 0))
    for options in "-e instructions,branches" "-e instructions,sim-cycles" "-e instructions,cache-misses --per-thread"; do
        # shellcheck disable=SC2086 # several words
        stably $options -- "$orders" race
        assert_equal "$(<output)" "$first"
        holds ".events[0].value == $count"
    done
    stably --inside on_timer -e instructions -- "$orders" race
    assert_equal "$(<output)" "$first"
    taskset -pc "$(first_cpu)" $BASHPID
    stably -e instructions -- "$orders" race
    assert_equal "$(<output)" "$first"
    holds ".events[0].value == $count and .engine.turn_length == 1000000"
}

@test "without --stable there are no turns, and the machine's own CPUs" {
    hwcount --simulate --json -o counts -e instructions,sim-wait-time -- "$orders" cpus >output
    look_at counts
    assert_equal "$(<output)" "$("$orders" cpus)"
    holds '.engine | has("turn_length") or has("cpus") | not'
    holds '.events[1] | .value == null and (.reason | test("--stable"))'
}

@test "each clock advances by a nanosecond for two instructions, from the same start" {
    stably -e instructions -- "$orders" clocks 20000000
    assert_regex "$(<output)" '^10000 10000 10000 10000 100[0-9]{8}$'
    mv output first
    stably -e sim-cycles -- "$orders" clocks 20000000
    diff first output
    stably --simulated-cpu native -e instructions -- "$orders" clocks 20000000
    assert_regex "$(<output)" '^10000 10000 10000 10000 '
}

@test "the bytes of a call or of a rep, and a fork, take time by the clock" {
    local read repeat fork
    stably -e instructions -- "$orders" bulk 64000000
    read -r read repeat fork < <(xargs <output)
    # eventdb/core.txt has 220 cycles for each KiB of a read, and 400,000 for a fork.
    ((read >= 3437 && read <= 3442 && fork >= 100 && fork <= 105))
    [[ $(uname -m) != x86_64 ]] || ((repeat >= 1000 && repeat <= 1001))
    mv output first
    stably -e sim-cycles -- "$orders" bulk 64000000
    diff first output
}

@test "a loop that spends a fixed time in page faults comes to its end" {
    # The clock alone would allow it over 50,000 rounds.
    stably -e instructions -- "$orders" fixed-time-in-kernel 20000
    assert_equal "$(<output)" "time is up"
}

@test "the date is real, and a wait really lasts" {
    local before=${EPOCHREALTIME/./}
    stably -e sim-wait-time -- sh -c 'sleep 0.2; date +%s%6N'
    (($(<output) >= before + 200000))
    (($(<output) <= ${EPOCHREALTIME/./}))
    holds '.events[0] | .value > 199900000 and .value <= 200000000 and .source == "modelled" and .unit == "ns"'
}

@test "a sleep that another thread's work brings to an end lasts as long, seen from outside" {
    stably -e instructions -- "$orders" naps-beside-work 3000
    (($(<output) >= 3000))
}

@test "sim-wait-time is the time in which no thread has work" {
    stably -e sim-wait-time -- "$orders" work-beside-sleep 10
    holds '.events[0].value | . > 19500000 and . < 20600000'
    stably -e sim-wait-time -- "$orders" work-beside-sleep 40
    holds '.events[0].value == 0'
    stably -e sim-wait-time -- sh -c 'sleep 0.05 & sleep 0.05; wait'
    holds '.events[0].value | . > 48000000 and . <= 50000000'
    stably -e sim-wait-time -- cat < <(sleep 0.1)
    holds '.events[0].value == 0'
}

@test "spinning adds little to the count or to the estimate of time" {
    stably -e instructions,sim-cycles -- "$orders" timed 10000000
    local alone
    alone=$(query -c '[.events[].value]')
    for way in spin pause yield; do
        stably -e instructions,sim-cycles -- "$orders" $way 100000
        holds --argjson alone "$alone" '[.events[].value] | .[0] / $alone[0], .[1] / $alone[1] | . > 0.99 and . < 1.05'
    done
    stably -e instructions,sim-wait-time -- "$orders" spin-beside-sleep 50
    holds '.events[0].value | . > 0 and . < 4000000'
    holds '.events[1].value | . > 47000000 and . <= 50000000'
}

@test "a thread that takes a lock again and again does not starve another" {
    local kind rounds
    for kind in {0..10}; do
        stably -e instructions -- "$orders" greedy "$kind"
        rounds=$(<output)
        ((rounds >= 1 && rounds <= 20)) || fail "lock $kind was taken $rounds times"
        stably -e sim-cycles -- "$orders" greedy "$kind"
        assert_equal "$(<output)" "$rounds"
    done
}

@test "a thread that always frees a mutex just before its turn ends does not starve another" {
    local head_start
    for head_start in {0..500000..10000}; do
        stably -e instructions -- "$orders" greedy 0 "$head_start"
        (($(<output) <= 12)) || fail "after $head_start rounds, the lock was taken $(<output) times"
    done
}

@test "a loop whose state lies further up the stack is not taken for a spin" {
    stably -e sim-wait-time -- "$orders" count-beside-sleep 15
    holds '.events[0].value == 0'
}

@test "the program is shown two CPUs, or as many as --simulated-cpus says" {
    taskset -pc "$(first_cpu)" $BASHPID
    stably -e instructions -- "$orders" cpus
    assert_equal "$(<output)" "2 2 1"
    stably --simulated-cpus 7 -e instructions -- sh -c '"$0" cpus; nproc; grep -c ^processor /proc/cpuinfo
        grep -c "^cpu[0-9]" /proc/stat; taskset -c 4,5 nproc' "$orders"
    assert_equal "$(xargs <output)" "7 7 1 7 7 7 2"
    holds '.engine.cpus == 7'
    run -0 hwcount --simulate --simulated-cpus 1 -e instructions -o counts -- "$orders" cpus
    assert_output "1 1 1"
    refused "from 1 to 64" --simulate --simulated-cpus 65 true
    refused "from 1 to 64" --simulate --simulated-cpus 0 true
}

@test "a process is pinned to one real CPU while it waits for the turn, and only then" {
    stably -e instructions -- bash -c 'for process in $$ self self; do
        grep Cpus_allowed_list /proc/$process/status; done; :'
    assert_regex "$(head -1 output)" $':\t[0-9]+$'
    assert_equal "$(tail -n +2 output | uniq)" "$(grep Cpus_allowed_list /proc/self/status)"
}

# The child holds the turn for all but a few microseconds of each millisecond.
start_victim() {
    start hwcount --simulate --stable=safe -e instructions --json -o counts -- "$orders" victim >output
    await test -s output
}

@test "the turn is taken from a process that is killed from outside" {
    start_victim
    kill -KILL "$(<output)"
    touch seen
    await grep -q killed output
}

@test "the turn is taken from a process that is stopped, which later goes on" {
    start_victim
    local victim
    victim=$(<output)
    started+=("$victim")
    kill -STOP "$victim"
    touch seen
    await test -e alive
    touch go
    kill -CONT "$victim"
    wait "$pid"
    grep -q exited output
    look_at counts
    holds '.events[0].value > 0'
}

@test "a pipeline and make -j2 repeat, and make sees no clock skew" {
    stably -r 3 -e instructions -- "$BATS_TEST_DIRNAME/workloads/pipeline.sh" 20 0
    assert_equal "$(uniq output)" "$("$BATS_TEST_DIRNAME/workloads/pipeline.sh" 20 0)"
    holds '.events[0] | .min > 0 and .max / .min < 1.0001'
    printf 'all: a b\n\t@rm a b\na b:\n\t@seq 3000 | sort >$@\n' >Makefile
    stably -r 3 -e instructions -- sh -c 'make -j2 2>&1'
    assert_equal "$(<output)" ""
    holds '.events[0] | .min > 0 and .max / .min < 1.0001'
}

@test "a client and a server on loopback talk, with both simulated or only the client" {
    local talk=(/usr/bin/python3 -S "$BATS_TEST_DIRNAME/loopback.py")
    stably -e instructions -- "${talk[@]}" both
    assert_equal "$(<output)" "20 answers"
    start "${talk[@]}" server >port
    await test -s port
    stably -e instructions -- "${talk[@]}" client "$(<port)"
    assert_equal "$(<output)" "20 answers"
}

@test "at the level safe Node's hash tables have a fixed seed, but its random numbers do not" {
    command -v node >/dev/null || skip "needs Node"
    nm -D "$(command -v node)" | grep -q HashSeed15InitializeRoots || skip "needs a Node that exports its seeding"
    stably -r 3 -e instructions -- node -p 'Math.random() + " " + crypto.randomUUID()'
    holds '.events[0] | .min > 0 and .max / .min < 1.001'
    assert_equal "$(tr ' ' '\n' <output | sort -u | wc -l)" 6
}

@test "a thread that polls what another is to read does so once for each turn of the other" {
    stably -e instructions -- "$orders" poll-beside-reader 10000000
    # The reader works for 20 turns. A turn has room for some 1,000 polls.
    (($(<output) >= 20 && $(<output) <= 23))
}
