#!/usr/bin/env bats
# --regions, and the library inside the simulator.
load ../helpers
load ../simulated/programs

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

# A sanitizer in the program has page faults of its own, and can be neither traced nor simulated.
without_sanitizer() {
    PATH=${HWCOUNT_PLAIN_BUILD-$HWCOUNT_BUILD}/tests/workloads:$PATH
}

# regions_are JSON: [name, calls, value] of each. A few faults of a program's first steps are allowed.
regions_are() {
    holds --argjson all "$1" '[.regions[] | [.name, .calls, (.events[0].value / 100 | floor * 100)]] == $all'
}

@test "regions nest, and add up their calls" {
    without_sanitizer
    json --regions -e faults -- marked pages=700 +outer pages=100 +inner pages=200 -inner +inner pages=200 -inner -outer
    regions_are '[["outer", 1, 500], ["inner", 2, 400]]'
    holds '.warnings == [] and .events[0].value > 1200'
}

@test "a region within itself is counted once" {
    without_sanitizer
    json --regions -e faults -- marked +a pages=100 +a pages=100 -a -a
    regions_are '[["a", 2, 200]]'
}

@test "they work across threads, forks and execs, and by thread" {
    without_sanitizer
    json --regions --per-thread -e faults -- sh -c 'marked threads=3 +a pages=100 -a; marked +b -b fork +a pages=200 -a'
    regions_are '[["a", 5, 700], ["b", 1, 0]]'
    holds '.regions[0] | [.threads[].name] == ["worker", "worker", "worker", "marked", "marked"]'
    holds '.regions[0] | .events[0].value == ([.threads[].events[0].value] | add)'
}

@test "formulas are worked out for each region, and switches are true for any user" {
    json --regions --metric 'half=faults / 2' -e faults,faults-per-second,cs -- marked +a pages=100 -a
    holds '.regions[0].events | .[0].value * 2 == .[1].value and .[2].value == null and .[3].status == "counted"'
}

@test "text and CSV show them, with a name that stays text" {
    run -0 hwcount --regions -e faults -- marked $'+=a\e[2J' $'-=a\e[2J'
    assert_line --regexp '^  =a\\x1b\[2J +1 +[0-9]+$'
    run -0 hwcount --csv --regions -e faults -- marked +=a -=a
    assert_line --regexp "^region,faults,.*,'=a,1,"
}

@test "wide and combining characters keep the columns straight" {
    run -0 hwcount --regions -e major-faults -- marked +abcdefg -abcdefg +日本語 -日本語 $'+e\xcc\x81' $'-e\xcc\x81'
    assert_line --partial '  abcdefg      1'
    assert_line --partial '  日本語       1'
    assert_line --partial $'  e\xcc\x81            1'
}

@test "what closed before a crash is reported, and what did not is a warning" {
    without_sanitizer
    json_exits 137 --regions -e faults -- marked +done pages=100 -done +open crash
    regions_are '[["done", 1, 100]]'
    holds '.warnings | length == 1 and (.[0] | test("open.*unclosed"))'
}

@test "a mismatched end, a long name, deep nesting and no marker at all are warnings" {
    json --regions -e faults -- marked +a +b -a -b -a -c "+$(printf %0128d 0)"
    regions_are '[["a", 1, 0], ["b", 1, 0]]'
    holds '.warnings | length == 3 and (map(select(test("mismatched"))) | length == 2) and any(test("127 bytes"))'
    # shellcheck disable=SC2046 # 65 words
    json --regions -e faults -- marked $(yes +a | head -n 65)
    holds 'any(.warnings[]; test("over 64 deep"))'
    json --regions -e faults true
    holds '.regions == [] and (.warnings[0] | test("no region"))'
}

@test "counts that the program overwrote are not believed" {
    local head=$((16 + 64 * 48 + 8 + 64 * 256)) offset
    for offset in 8 $((head + 17)) $((head + 160 + 56 + 32)); do
        json --regions -e faults -- marked +a -a "scribble=$offset"
        holds '.regions == [] and (.warnings[0] | test("overwrote")) and .events[0].value > 0'
    done
}

@test "without hwcount, or without --regions, the markers do nothing" {
    marked -a +b
    echo precious >file
    HWCOUNT_REGIONS=$PWD/file marked +a -a
    assert_equal "$(cat file)" precious
    json -e faults -- marked -a
    holds 'has("regions") == false and .warnings == []'
    refused "-r" --regions -r 2 true
}

@test "in the simulator, a region counts one loop exactly, beside a constant" {
    without_sanitizer
    needs_simulator
    json --simulate --regions -e instructions,branches -- marked spin=1 +a spin=1000 -a +b spin=3000 -b
    holds '[.regions[].events | map(.value)] | transpose | map(.[1] - .[0]) == [4000, 2000]'
    holds '.regions[0].events[0] | .source == "simulated"'
}

@test "so does a set, whatever the command asked for" {
    local first total status rc
    without_sanitizer
    needs_simulator
    hwcount --simulate -e instructions -o counts -- marked four=PAPI_BR_TKN >seen
    read -r first total status rc <seen
    ((first >= 999999 && first < 1000030 && total - 3 * first < 9 && 3 * first - total < 9 && !status && !rc))
    run -1 hwcount --simulate -o counts -- marked idle=page-faults
    says "would describe the simulator"
    run -0 hwcount --simulate -o counts -- marked alarms=PAPI_BR_UCN
    assert_output "-22 0"
}
