#!/usr/bin/env bats
# --regions, and the library inside the simulator.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

# A sanitizer in the program has page faults of its own, and can be neither traced nor simulated.
without_sanitizer() {
    PATH=${HWCOUNT_PLAIN_BUILD-$HWCOUNT_BUILD}/tests/fixtures/workloads:$PATH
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
}

@test "a region lies under the innermost one that encloses all its calls, on every thread" {
    json --regions -e faults -- marked +a +b +c -c +d -d -b +e +d -d -e -a +f +g -g -f threads=1 +g -g
    holds '[.regions[] | .name + (.parent // "")] == ["a", "ba", "cb", "da", "ea", "f", "g"]'
    run -0 hwcount --regions -e faults -- marked +a +b -b -a +z -z +a +b +c -c -b -a
    assert_equal "$(grep -oP '^ +[abcz] ' <<<"$output" | tr -d '\n')" '  a     b       c   z '
}

@test "markers neither read nor close a file that took the number of their descriptor" {
    head -c 1000 /dev/zero >victim
    ulimit -n 1024
    json --regions -e faults,cs -- marked +a -a fork hijack +b -b intact
    holds '.regions[1].events[0] | .value == null and (.reason | test("closing descriptors"))'
}

@test "markers leave the program its descriptors" {
    without_sanitizer
    (($(ulimit -Hn) >= 1024)) || skip "needs a hard limit of 1024 descriptors"
    ulimit -Sn 128
    json --regions -e faults,minor-faults,major-faults -- marked crowd=100 files=100
    holds '.regions[0] | .calls == 100 and all(.events[]; .value != null)'
    json_exits 3 --regions -e faults -- marked crowd=1 files=128
    ulimit -Hn 128
    json --regions -e faults,minor-faults,major-faults -- marked crowd=100 files=50
    holds '.regions[0] | .calls == 100 and all(.events[].reason; test("ulimit -Hn"))'
}

@test "a limit on file sizes means fewer slots, and the program keeps the limit" {
    without_sanitizer
    ulimit -Sf 30
    json --regions -e faults -- sh -c 'marked crowd=100; ulimit -f >limit'
    holds '.regions[0].calls == 100 and .warnings == []'
    assert_equal "$(cat limit)" 60
    ulimit -Hf 30
    json --regions -e faults -- marked +a pages=100 -a
    regions_are '[["a", 1, 100]]'
    json --regions -e faults -- marked crowd=100
    holds '.regions[0].events[0] | .value == null and (.reason | test("ulimit -f"))'
    ulimit -f 10
    refused "ulimit -f" --regions -e faults true
}

@test "in the simulator, the markers' own work is left out at any depth" {
    without_sanitizer
    needs_simulator
    json --simulate --regions -e instructions,branches -- marked +a +b +c empty=10000 -c -b -a
    # What remains is the calls themselves, and the loop around them.
    holds '.regions[3] | .name == "empty" and .events[0].value / .calls < 15'
    holds '.regions[0].events[0].value | . > 10000 and . < 10000 * 30'
    run -0 hwcount --simulate -o counts -- marked idle=instructions
    ((output > 0 && output < 15))
}

@test "in the simulator, a whole-process set counts a thread that already runs" {
    without_sanitizer
    needs_simulator
    run -0 hwcount --simulate -e instructions -o counts -- marked pool=instructions
    ((output > 2000000 && output < 2050000))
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
