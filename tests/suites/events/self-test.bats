#!/usr/bin/env bats
# doctor --self-test. The guests run it on real drivers.
load ../helpers
load ../../fixtures/scripted/machine

row() {
    echo "(.self_test[] | select(.event == \"$1\"))"
}

@test "the self-test has a row for each generic event and preset, and page faults are right" {
    needs_counters
    json list --family generic
    local names
    names=$(query -c '[.events[].name]')
    json doctor --self-test
    holds "$names + [\"PAPI_TOT_INS\", \"PAPI_CA_SNP\", \"multiplexing\", \"sampling\", \"user-reads\"] - [.self_test[].event] == []"
    holds "$(row page-faults) | .verdict == \"right\" and .expected == 1000"
    holds 'all(.self_test[]; (.verdict == "not counted") == (.value == null) and (.value == null) == (.reason != null))'
}

@test "it proves the simulator, and says wrong of one that runs a program wrongly" {
    [[ -e $HWCOUNT_BUILD/src/translator/hwcount-sim ]] || skip "there is no simulator"
    local simulated='[.self_test[] | select(.event | startswith("sim")) | .verdict]'
    json doctor --self-test
    holds "$simulated == [range(7) | \"right\"]"
    holds "$(row 'simulated threads') | .value == 4 * (200000 + 300 * 100 * 2)"
    mkdir translator
    cp "$HWCOUNT_BUILD/src/hwcount" .
    hwcount=./hwcount json doctor --self-test
    holds "$simulated == [range(7) | \"not counted\"]"
    # shellcheck disable=SC2016 # it is the script's
    printf '#!/bin/sh\nexec "%s" "$1" /bin/false false\n' "$HWCOUNT_BUILD/src/translator/hwcount-sim" >translator/hwcount-sim
    chmod +x translator/hwcount-sim
    hwcount=./hwcount json doctor --self-test
    holds "$simulated == [range(7) | \"wrong\"]"
}

@test "its JSON names no host, user or path of theirs" {
    mkdir secret-place
    cp "$(command -v hwcount)" secret-place/
    HOME=$PWD/secret-place secret-place/hwcount doctor --self-test --json >report
    run -1 grep -F -e secret-place -e "\"$(uname -n)\"" -e "$BATS_TEST_TMPDIR" report
}

@test "a count is right within its tolerance, and wrong outside it" {
    # The program has 200,000 rounds of 14 instructions, of which 12 are branches.
    machine '0 1 * 2828000 1000' '0 4 * 2424001 1000' '0 5 * 100000 500' '0 7 * 1 1000' '0 0 * 1 1000'
    intel_pmu cpu 4
    json doctor --self-test
    holds "$(row instructions) | [.verdict, .value, .expected, .low, .high] == [\"right\", 2828000, 2800000, 2772000, 2828000]"
    holds "$(row branches) | .verdict == \"wrong\" and .value == 2424001"
    holds "$(row branch-misses) | .verdict == \"not counted\" and (.reason | test(\"part of the time\"))"
    holds "$(row stalled-cycles-frontend) | .verdict == \"not counted\" and (.reason | test(\"no program\"))"
    holds "$(row cache-misses) | .verdict == \"not counted\" and (.reason | test(\"no such event\"))"
    run -0 hwcount-scripted doctor --self-test
    assert_line --regexp ' PAPI_BR_INS +wrong +2,424,001 +2,400,000 +2,376,000 to 2,424,000 +\[[0-9]\]$'
    says "it is counted as branches"
}

@test "the simulator counts in each program what the table expects" {
    [[ -e $HWCOUNT_BUILD/src/translator/hwcount-sim ]] || skip "there is no simulator"
    local program line checked=0
    for program in branches coin-tosses hits arithmetic cold-loads cold-stores far-pages; do
        # shellcheck disable=SC2162 # a backslash continues a line
        while read line; do
            [[ $line != "known $program "* ]] || echo "$line"
        done <"$tests/../eventdb/selftest.txt" >rows
        json --inside counted -e "$(sed 's/.* = //' rows | paste -sd,)" -- known-program "$program"
        while read -r line; do
            local count=0 per=1 low=0 high=0
            # shellcheck disable=SC2046 # each is NAME=NUMBER
            local $(grep -oE '[a-z]+=[0-9]+' <<<"$line")
            holds --arg names "${line#* = }" "($(head -n 1 errors) * $count / $per / 100) as \$percent
                | all(.events[] | select(.value and (.name | IN(\$names | splits(\", *\"))));
                    .value >= $low * \$percent and .value <= $high * \$percent)"
        done <rows
        checked=$((checked + $(query '[.events[].value | numbers] | length')))
    done
    ((checked > 40))
}
