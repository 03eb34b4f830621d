#!/usr/bin/env bats
# The regression gate.
load ../helpers
load ../simulated/programs

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

# edit FILTER: changes the baseline.
edit() {
    jq "$1" base.json >edited && mv edited base.json
}

@test "an unchanged program passes, and 3% more page faults do not, every time" {
    hwcount --json -o base.json -e page-faults -- known pages 10000
    for _ in 1 2 3 4 5; do
        json check --baseline base.json -- known pages 10000
        holds '.verdict == "pass"'
        json_exits 1 check --baseline base.json -- known pages 10300
        holds '.verdict == "regression" and (.comparisons[0].ratio - 1.03 | fabs < 0.005)'
    done
}

@test "so with simulated instructions, in the baseline's cache model" {
    needs_simulator
    assemble old <<<'START mov $10000,%ecx; 1: loop 1b; EXIT'
    assemble new <<<'START mov $10300,%ecx; 1: loop 1b; EXIT'
    hwcount --json -o base.json --simulate --cache-model ll=1M -e instructions,cache-misses ./old
    json check --baseline base.json ./old
    holds '.result.cache_model | test("ll=1M")'
    json_exits 1 check --baseline base.json ./new
    holds '.comparisons[0] | .baseline == 10004 and .value == 10304'
    refused "cache model" check --baseline base.json --cache-model ll=2M ./old
    json check --update --baseline first.json ./old
    holds '[.result.events[].name] == ["instructions:u"]'
}

@test "limits can be given for all events and for each" {
    hwcount --json -o base.json -e "$(watch)" --metric "twice=2 * $(watch)" -- known writes 1000
    json check --baseline base.json -- known writes 1020
    json_exits 1 check --baseline base.json -- known writes 1021
    json check --baseline base.json --max-increase 10% -- known writes 1100
    json_exits 1 check --baseline base.json --max-increase Twice=5 --max-increase 10% -- known writes 1100
    holds '[.comparisons[].check] == ["pass", "regression"]'
    json check --baseline base.json --max-increase twice=none -- known writes 10
    refused "did you mean 'twice'" check --baseline base.json --max-increase twise=5% true
    refused "nothing to judge" check --baseline base.json --max-increase none true
}

@test "noise that straddles the limit is inconclusive, and a rise from 0 is a regression" {
    hwcount --json -o base.json -e "$(watch)" -- known writes 300
    json_exits 2 check --baseline base.json -- sh -c 'echo >>runs; known writes $(wc -l <runs)00'
    hwcount --json -o base.json -e "$(watch)" -- known writes 0
    json check --baseline base.json -- known writes 0
    json_exits 1 check --baseline base.json -- known writes 1
}

@test "a group's modifiers are measured again" {
    hwcount --json -o base.json -e '{faults,minor-faults}:u' -- known pages 5000
    json check --baseline base.json -- known pages 5000
    holds 'all(.result.events[]; .scope == "user")'
}

@test "it never passes by accident" {
    hwcount --json -o good.json -e faults:u true
    cp good.json base.json
    refused "signal 11" check --baseline base.json -- sh -c 'kill -SEGV $$'
    refused "status 1" check --baseline base.json false
    refused "not found" check --baseline base.json no-such-program
    refused "missing from the baseline" check --baseline base.json -e minor-faults true
    refused "overwrite" check --baseline base.json -o ./base.json true
    edit '.events[0].scope = "all"'
    refused "its scope is user" check --baseline base.json true
    edit '.events[0] += {scope: "user", source: "hardware"}'
    refused "its source is software" check --baseline base.json true
    edit '.events += [.events[0] | .name = "merced-isa-transitions"] | .events[0].source = "software"'
    refused "merced-isa-transitions" check --baseline base.json true
    jq '.exit.code = 3' good.json >base.json
    refused "run that failed" check --baseline base.json true
    refused "--update makes" check --baseline nowhere.json true
}

@test "--update makes or replaces the baseline, but only with a sound result" {
    json check --update --baseline '100%r.json' -e "$(watch)" -- known writes 100
    json check --update --baseline '100%r.json' -- known writes 200
    holds '.updated and .comparisons[0].ratio == 2'
    cp '100%r.json' before
    refused "status 1" check --update --baseline '100%r.json' false
    cmp before '100%r.json'
    json check --baseline '100%r.json' -- known writes 200
    echo '{"someone": "else"}' | tee before >base.json
    refused "not a result" check --update --baseline base.json true
    cmp before base.json
}
