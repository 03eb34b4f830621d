#!/usr/bin/env bats
# hwcount record: what is charged to which function, and how it is shown.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

PAGES='[.functions[:3][] | [.name, .self]] == [["many", 9000], ["some", 2000], ["few", 1000]]'

@test "three functions are charged just the pages that they touch" {
    json record -e page-faults -c 1 -- shares pages
    holds "$PAGES"
    holds '.lost == 0 and .samples == ([.functions[].self] | add) and (.functions[0].file | test("/shares$"))'
    holds '.sum.status == "counted"'
    json record -e page-faults -c 100 -- taskset -c "$(first_cpu)" shares pages
    holds '.functions[0].self == 9000 and .samples < 130 and .sum.status == "scaled"'
}

@test "so they are through an exec, a fork and threads" {
    json record -e page-faults -- sh -c 'true; exec shares threads'
    holds "$PAGES"
}

@test "a 3:1 split of CPU time is found, and the default event is named" {
    json record -- shares time
    holds '.event == "cycles" or (.event == "cpu-clock" and (.notes[0] | test("cpu-clock")))'
    holds '.functions[:2] | map(.name) == ["longer", "shorter"] and (.[0].self / (map(.self) | add) - 0.75 | fabs < 0.05)'
}

@test "-g finds the callers, and total includes the callees" {
    json record -g -e page-faults --folded folded -- shares pages
    holds 'any(.functions[]; .name == "all_three" and .self == 0 and .total >= 12000 and .total < 12005)'
    grep -q ';main;all_three;some 2000$' folded
    assert_equal "$(awk '{ sum += $NF } END { print sum }' folded)" "$(query .samples)"
}

@test "where copies of the stack are lost, the count stays exact and frame pointers give the callers" {
    json record -g -e page-faults --folded folded -- sh -c 'kill -STOP $PPID; shares sort; kill -CONT $PPID'
    holds '.lost == 0 and any(.functions[]; .name == "compare" and .total >= 1000 and .total < 1005)'
}

@test "dwarf finds the callers through a libc that has no frame pointers" {
    json record --call-graph=DWARF -e page-faults -c 10 --folded folded -- shares sort
    grep -qE '^_start;.*;main;sort;.*qsort.*;compare;few [0-9]+0$' folded
}

@test "it finds them from the linkage table and the vDSO too" {
    json record --call-graph=dwarf -e cpu-clock:u -- shares clock
    holds '.sum.value as $all | any(.functions[]; .name == "main" and .total > 0.95 * $all)'
}

@test "--lines names the line" {
    json record --lines -e page-faults -- shares pages
    holds ".functions[0].lines == [.functions[0].lines[0] | select(.self == 9000 and (.file | test(\"shares.c\"))
        and .line == $(grep -n 'TOUCH(memory, 9000)' "$tests/fixtures/workloads/shares.c" | cut -d: -f1))]"
}

@test "it attaches to a process, and ends with it" {
    mkfifo go
    start known waiters 3 400 <>go >ready
    await grep -q ready ready
    json record -p "$pid" -e "$(watch)" -- sh -c 'echo >go; exec sleep 600'
    holds '.samples == 1200 and (.functions[0].name | test("work|write_watched"))'
}

@test "the command's status is kept, and a signal gives the profile so far" {
    json_exits 3 record -e faults -- sh -c 'exit 3'
    json_exits 124 record --timeout 100 -e faults sleep 60
    json_exits 143 record -e faults -- sh -c 'shares pages; kill -TERM $PPID; exec sleep 60'
    holds "$PAGES"
    run -127 hwcount record no-such-program
}

@test "lost samples are counted" {
    json record -e faults -- sh -c 'kill -STOP $PPID; for i in $(seq 20); do shares pages; done; kill -CONT $PPID; shares sort'
    holds '.lost > 0 and .samples + .lost > 241000 and .sum.status == "scaled" and any(.warnings[]; test("lost"))'
}

@test "in the simulator, each function has its own exact count" {
    needs_simulator
    assemble calls
    json record --simulate -e sim-returns -- sh -c './calls; ./calls'
    holds 'any(.functions[]; .name == "f" and .self == 6000) and .source == "simulated" and .samples == 0'
    json record --simulate ./calls
    holds '[.functions[] | [.name, .self]] == [["_start", 8004], ["f", 3000], ["g", 1000]]'
    assemble random
    json --simulate -e branch-misses ./random
    local all
    all=$(query '.events[0].value')
    json record --simulate -e p4-branch-retired,mask=+mmnm,+mmtm ./random
    holds "[.functions[].self] == [$all]"
    refused "ratio" record --simulate -e branch-mpki ./calls
}

@test "what cannot be sampled is refused with the cause" {
    refused "-c takes" record -c 0 true
    refused "perf_event_max_sample_rate" record -F 99999999 true
    refused "nanoseconds" record -e task-clock -c 5 true
    refused "formula" record -e faults-per-second true
    refused "Itanium" record -e merced-isa-transitions true
    refused "one event" record -e faults,cs true
    refused "cannot write" record --flamegraph nowhere/x.svg touch started
    [[ ! -e started ]]
}

@test "a saved profile gives the same report and the same pictures" {
    hwcount record --json -o saved -e faults --folded folded --flamegraph picture shares pages
    run -0 hwcount report --folded folded-again --flamegraph picture-again saved
    assert_line --regexp '^ +7[0-9.]+% █{10} +9,000 +7[0-9.]+% +many +shares$'
    cmp folded folded-again
    cmp picture picture-again
}

@test "an awkward name stays text in each format" {
    local name=$'=a<b>&"c\';\e[2J\xff'
    hwcount record --json -o saved -e faults --folded folded --flamegraph picture shares jit "$name" >map
    rm "$(cat map)"
    look_at saved
    holds '.functions[0] | .name == "=a<b>&\"c'\'';\u001b[2J\ufffd" and .self == 700'
    grep -qF "=a<b>&\"c':\\x1b[2J\\xff 700" folded
    run -0 /usr/bin/python3 -c 'import xml.etree.ElementTree as x; print(*x.parse("picture").getroot().itertext())'
    says "=a<b>&\"c';\\x1b[2J\\xff"
    run -0 hwcount report --csv saved
    says "function,\"'=a<b>&\"\"c"
    run -0 hwcount report saved
    refute_output --partial $'\e'
}
