# shellcheck shell=dash
# What the jobs of the arm64 simulator run in the guest. Each check prints "ok" or "not ok", and why.

# The engine emits other code, or starts the program in another way, in each of these.
words_of() {
    case $1 in
    plain) echo --simulate -e instructions ;;
    native-cpu) echo --simulate --simulated-cpu=native -e instructions ;;
    pmu) echo stat -e instructions:u ;;
    models) echo --simulate -e instructions,cache-misses,dTLB-load-misses,branch-misses ;;
    cycles) echo --simulate -e instructions,sim-cycles,sim-syscalls ;;
    heap) echo --simulate -e instructions,sim-allocations ;;
    call-graph) echo record --simulate -g -e instructions ;;
    inside) echo --inside main -e instructions ;;
    stable) echo --simulate --stable -e instructions ;;
    esac
}

# run_in MODE COMMAND...: in an empty folder, and with no hwcount if the mode is `bare`. It leaves the
# output and the status in /tmp/MODE, standard error in /tmp/errors, and the instructions in $count.
run_in() {
    local mode=$1
    shift
    rm -rf /tmp/work /tmp/counts
    mkdir /tmp/work
    # shellcheck disable=SC2046 # no word has a space
    [ "$mode" = bare ] || set -- hwcount $(words_of "$mode") --json -o /tmp/counts -- "$@"
    (cd /tmp/work && env -i PATH=/usr/bin:/bin "$@" </dev/null 2>/tmp/errors; echo "status $?") >"/tmp/$mode" 2>/dev/null
    count=$(sed -n '/"value":/ { s/[^0-9]//gp; q; }' /tmp/counts 2>/dev/null)
}

# agrees NAME MODE COMMAND...: it does in that mode what it did when it was last run bare.
agrees() {
    local name=$1
    shift
    run_in "$@"
    cmp -s /tmp/bare "/tmp/$1" && return
    echo "not ok $name, $1: $(tail -c 300 "/tmp/$1" /tmp/errors) $(grep -m1 '"reason": "' /tmp/counts)"
    false
}

# verdict NAME TEST...
verdict() {
    local name=$1
    shift
    if [ "$@" ]; then echo "ok $name"; else echo "not ok $name: $* $(grep -m1 '"reason": "' /tmp/counts)"; fi
}

# scenario NAME MODE...: a function of translator/scenarios.
scenario() {
    local name=$1 mode expectation
    shift
    [ -e /tmp/scenarios ] || scenarios >/tmp/scenarios
    expectation=$(sed -n "s/^$name //p" /tmp/scenarios)
    [ "$expectation" != helper ] || return 0
    run_in bare /bin/scenarios "$name"
    case $expectation:$(tail -n 1 /tmp/bare) in
    :* | *' 99') echo "not ok $name, natively: $(cat /tmp/bare)" && return ;;
    *' 77') echo "skip $name: $(head -n 1 /tmp/bare)" && return ;;
    esac
    for mode; do
        agrees "$name" "$mode" /bin/scenarios "$name" || continue
        case $expectation in
        refused*) verdict "$name, $mode" -z "$count" -a -n "$(grep -F "${expectation#refused }" /tmp/counts)" ;;
        unchanged) echo "ok $name, $mode" ;;
        *) verdict "$name, $mode" -n "$count" ;;
        esac
    done
}

# random_program SEED MODE...: it computes the same with a timer and without, and counts what the
# PMU does.
random_program() {
    local seed=$1 program=/bin/random-$1 mode expected ticks
    shift
    run_in bare "$program"
    run_in pmu "$program"
    expected=$count
    for mode; do
        agrees "$program" "$mode" "$program" timer || continue
        ticks=$(wc -c </tmp/errors)
        [ $((seed % 2)) = 0 ] || expected=$((count - 12 * ticks))
        verdict "$program, $mode, $ticks ticks" "$count" = $((expected + 12 * ticks)) -a "$ticks" -gt 0
    done
}
