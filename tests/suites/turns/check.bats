#!/usr/bin/env bats
# What check makes of threads, sleeps and loops that run for a fixed time.
# shellcheck disable=SC2016 # the $ is jq's or the inner shell's
load ../helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [[ -x $HWCOUNT_BUILD/src/translator/hwcount-sim ]] || skip "needs the simulator"
    orders=$HWCOUNT_BUILD/tests/suites/turns/orders
    check=(check --baseline b.json)
}

@test "the default gate catches an added sleep, but not one millisecond" {
    json "${check[@]}" --update -- sleep 0.000
    holds '.result.events | map(.name) | index("sim-wait-time")'
    json "${check[@]}" -- sleep 0.001
    json_exits 1 "${check[@]}" -- sleep 0.020
    holds '.comparisons | map(select(.check == "regression") | [.event, .value]) == [["sim-wait-time", 20000000]]'
    holds '.explanation[0] | test("20.* ms more in sleeps")'
    holds '.result.warnings | map(test("drift")) | any | not'
    rm b.json
    json "${check[@]}" --update --no-stable -- true
    holds '.result.events | map(.name) | index("sim-wait-time") | not'
}

# The helper gets a whole turn for each that the first thread uses up. So 3% more work doubles
# the count where it takes the first thread past the end of a turn.
@test "a rise that another order explains is no regression, and a larger one is" {
    json "${check[@]}" --update -e instructions --max-increase 5% -- "$orders" helper 471000
    holds '.result.events[0] | .min == .max and (.turn_samples | length == 10)'
    holds '.result.events[0] | (.turn_samples | max) > 1.5 * .value'
    json "${check[@]}" -- "$orders" helper 471001
    holds '.result.runs == 1 and (.result.events[0] | has("turn_samples") | not)'
    json "${check[@]}" -- "$orders" helper 485000
    holds '.result.events[0].value > 1.3 * .comparisons[0].value'
    holds '.comparisons[0] | .ratio > 1 and .ratio < 1.031 and .threshold == 0.05'
    holds '.result.notes | map(test("order of the threads")) | any'
    json_exits 1 "${check[@]}" -- "$orders" helper 5000000
    holds '.comparisons[0].turn_lengths == 3 and .causes[0].name == "work"'
}

@test "a rise that the spread over orders hides is no pass" {
    local both=(sh -c '"$0" helper "$1"; "$0" timed "$2"' "$orders")

    hwcount "${check[@]}" --update -e instructions -- "${both[@]}" 485000 1
    # At the usual length this is less work, and at all others it is 600,000 instructions more.
    json_exits 1 "${check[@]}" -- "${both[@]}" 471000 300000
    holds ".result.events[0].value < $(jq '.events[0].value' b.json)"
    holds '.comparisons[0] | .value - .baseline | . > 550000 and . < 600000'
    hwcount "${check[@]}" --json -o saved.json -- "${both[@]}" 471000 300000 || true
    run -0 hwcount report saved.json
    # A tenth more work also doubles the count at two lengths, so its size is in doubt.
    json_exits 2 "${check[@]}" -- "${both[@]}" 535000 1
    holds '.comparisons[0] | .turn_lengths == 10 and .ci95[0] < 1.02 and .ci95[1] > 1.1'
}

@test "memory that depends on the order may rise by twice its deviation, unless a limit names it" {
    json "${check[@]}" --update -e sim-peak-memory -- "$orders" garbage 1000
    local deviation
    deviation=$(query '.result.events[0].turn_samples | (add / length) as $mean
        | (map(pow(. - $mean; 2)) | add) / (length - 1) | sqrt')
    # 40 pages are more than the usual floor of 32.
    json "${check[@]}" -- "$orders" garbage 1040
    holds ".comparisons[0].floor | . > 300000 and (. - 2 * $deviation | fabs) < 1"
    json_exits 1 "${check[@]}" --max-increase sim-peak-memory=2% -- "$orders" garbage 1040
    json_exits 1 "${check[@]}" -- "$orders" garbage 1400
}

@test "repeats that stat saved count as one order, and -r gives a suite's entry more" {
    hwcount --simulate --stable=safe -r 12 -e instructions --json -o b.json -- "$orders" helper 471000
    json_exits 2 "${check[@]}" -- "$orders" helper 585000
    rm b.json
    echo "helper -e instructions -- $orders helper 471000" >suite
    hwcount "${check[@]}" --suite suite --update
    hwcount "${check[@]}" --suite suite --update -r 12
    look_at b.json
    holds '.benchmarks[0].result.events[0].turn_samples | length == 12'
}

@test "threads whose order does not matter keep their limit, and pass in one run" {
    json "${check[@]}" --update -e instructions -- "$orders" pause 100000
    json "${check[@]}" -- "$orders" pause 100100
    holds '.result.runs == 1 and .comparisons[0].threshold == 0.02'
    json_exits 1 "${check[@]}" -- "$orders" pause 103000
}

@test "a command that works for a fixed time is refused, but not one that only reads the clock" {
    refused "works for a fixed time" "${check[@]}" --update -e instructions -- "$orders" fixed-time 5000
    says "fixed number of rounds"
    [[ ! -e b.json ]]
    refused "function of --inside works for a fixed time" "${check[@]}" --update -e instructions \
        --inside fixed_time -- "$orders" fixed-time 5000
    refused "works for a fixed time" "${check[@]}" --update -e instructions -- "$orders" work-until-woken 20
    json "${check[@]}" --update -e instructions -- "$orders" timed 1000000
    holds '.result.warnings == []'
}

# The loop has two million instructions, and each round of the rest has two.
@test "so is one of which a small part lasts for a fixed time, unless that is within the limit" {
    local update=("${check[@]}" --update -e instructions)

    refused "about 20% of its count" "${update[@]}" -- "$orders" partly-fixed 3900000
    refused "about 4% of its count" "${update[@]}" -- "$orders" partly-fixed 24000000
    says "max-increase"
    json "${update[@]}" --max-increase 25% -- "$orders" partly-fixed 3900000
    rm b.json
    # A row is judged by itself, however small it is beside the others.
    refused "'briefly' works for a fixed time" "${update[@]}" --max-increase 25% \
        --inside briefly --inside steadily -- "$orders" partly-fixed 3900000
}

@test "under --inside, what is repeated for a fixed time is judged for each call" {
    echo "timed -e instructions --inside work -- $orders fixed-time {ROUNDS}" >suite
    json "${check[@]}" --suite suite --define ROUNDS=5000 --update
    holds '.benchmarks[0].result | .per_call and (.events[0].value | . > 10000 and . < 10010)'
    json "${check[@]}" --suite suite --define ROUNDS=5000
    json_exits 1 "${check[@]}" --suite suite --define ROUNDS=5500
    holds '.benchmarks[0].comparisons[0].ratio | . > 1.099 and . < 1.101'
}

@test "a baseline keeps its CPUs, and one that was made without turns is measured without them" {
    json "${check[@]}" --update -e instructions --simulated-cpus 5 -- sh -c '"$0" cpus >seen' "$orders"
    json "${check[@]}" -- sh -c '"$0" cpus >seen' "$orders"
    assert_equal "$(<seen)" "5 5 1"
    gojq 'del(.engine.turn_length, .engine.cpus, .options)' b.json >old.json
    json check --baseline old.json --max-increase 50% -- sh -c '"$0" cpus >seen' "$orders"
    assert_equal "$(<seen)" "$("$orders" cpus)"
    holds '.result.engine | has("turn_length") | not'
}
