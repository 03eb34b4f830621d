#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq has variables too
# Several events in one simulated profile.
load programs

events=L1-dcache-load-misses,L1-dcache-loads,sim-calls

@test "each line has its own amount of each event" {
    json record --simulate -e $events --lines -- misses arrays
    holds '[.sum.name, .other_events[].sum.name] | join(",") == "'$events'"'
    holds --argjson line "$(line_of misses.c 'each misses')" \
        '.rows[] | select(.kind == "line" and .name == "skip" and .line == $line) | [.self, .others[]] == [7 * 16384, 7 * 16384, 0]'
    holds --argjson line "$(line_of misses.c 'one in eight misses')" \
        '.rows[] | select(.kind == "line" and .name == "scan" and .line == $line) | [.self, .others[]] == [3 * 16384, 24 * 16384, 0]'
    holds '.rows[] | select(.kind == "function" and .name == "arrays") | .others[1] == 10'
}

@test "each event adds up to what is counted alone, with and without a call graph" {
    json --simulate --stable -e $events -- misses arrays
    local sums graph
    sums=$(query -c '[.events[].value]')
    for graph in "" -g; do
        json record --simulate --stable $graph -e $events -- misses arrays
        holds --argjson sums "$sums" '[.sum.value, .other_events[].sum.value] == $sums'
        holds --argjson sums "$sums" '[.rows[] | select(.kind == "function") | [.self, .others[]]] | transpose | map(add) == $sums'
    done
}

@test "the table shows a line's miss rate, and the first event orders it" {
    run -0 hwcount record --simulate -e $events --lines --top 2 -- misses arrays
    assert_line --regexp 'L1-dcache-load-misses +L1-dcache-loads +sim-calls +% of loads +function'
    assert_line --regexp "114,688 +114,688 +0 +100.0% +misses.c:$(line_of misses.c 'each misses')"
    assert_line --regexp "49,152 +393,216 +0 +12.5% +misses.c:$(line_of misses.c 'one in eight')"
    assert_regex "$output" ' skip .* scan '
}

@test "a saved profile shows the same, and any of its events can go first" {
    hwcount record --simulate -e $events --export-json saved.json -o fresh --lines -- misses arrays
    hwcount report --lines saved.json | diff - fresh
    json report -e l1-dcache-loads saved.json
    holds '.event == "L1-dcache-loads" and .functions[0].name == "scan" and .other_events[0].sum.name == "L1-dcache-load-misses"'
    run -0 hwcount report --csv saved.json
    assert_line --regexp '^line,scan,49152,.*,L1-dcache-load-misses,'
    assert_line --regexp '^function,scan,393217,.*,L1-dcache-loads,'
    refused "has no event 'cycles'; it has L1-dcache-load-misses, " report -e cycles saved.json
    jq '.other_events[0].sum.value += 1' saved.json >wrong.json
    refused "adds up to each .sum" report wrong.json
}

@test "an event that cannot be simulated, or a ratio, is refused before the run" {
    refused "task-clock" record --simulate -e instructions,task-clock -- touch ran
    refused "is a ratio" record --simulate -e instructions,branch-miss-ratio -- touch ran
    [[ ! -e ran ]]
}
