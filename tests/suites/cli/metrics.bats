#!/usr/bin/env bats
# Formulas, on counts that are known.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

@test "operators have their usual precedence, and metrics build on each other" {
    json --metric "w=$(watch)" --metric 'a=2 + w * 3 - 10 / 4' --metric 'b=(a + 0.5) / (W - 20)' \
        --metric 'c=1 - 2 - 3' -- known writes 100
    holds '[.events[].value] == [100, 299.5, 3.75, -4]'
}

@test "a shared operand takes one counter" {
    local number metrics=()
    for number in {1..20}; do metrics+=(--metric "m$number=$(watch) * $number"); done
    json "${metrics[@]}" -- known writes 10
    holds '[.events[].value] == [range(10; 201; 10)]'
}

@test "sums stay exact 64-bit integers" {
    json --metric "big=9007199254740992 + $(watch)" -- known writes 1
    grep -q '"value": 9007199254740993,' report
}

@test "a missing operand makes the result null, and is named" {
    json -e faults --metric 'x=faults / l2unit-req-reject' -- true
    holds '.events[1] | .value == null and (.reason | startswith("needs l2unit-req-reject: "))'
}

@test "division by zero is null" {
    json --metric "x=1 / $(watch)" -- true
    holds '.events[0] | .value == null and (.reason | test("division by zero"))'
}

@test "elapsed is wall time in seconds" {
    json --metric 'ns=elapsed * 1e9' -- sleep 0.05
    holds '(.events[0].value - .elapsed_ns | fabs) < 1 and .elapsed_ns >= 5e7'
}

@test "a set comes with a guide to reading it" {
    json -M OS -- known sleeps 10
    holds '.sets[0].name == "os" and ((.events | map({(.name): .value}) | add) as $v
        | ($v["faults-per-second"] * .elapsed_ns / 1e9 - $v["page-faults"] | fabs) < 0.001)'
    run hwcount -M os -- true
    says "os: A cpus-used below"
}

@test "min, max, comparisons and if choose between operands" {
    json --metric "w=$(watch)" --metric 'low=min(w, 7)' --metric 'high=max(w,7)' --metric 'more=w > 7' \
        --metric 'less=w < 7' --metric 'safe=1 / (w - 100) if w > 100 else 5' -- known writes 100
    holds '[.events[].value] == [100, 7, 100, 1, 0, 5]'
}
