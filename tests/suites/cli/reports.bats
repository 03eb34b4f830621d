#!/usr/bin/env bats
# The three formats, and where they go.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

csv_as_json() {
    /usr/bin/python3 -c 'import csv, json, sys
print(json.dumps(list(csv.DictReader(open(sys.argv[1], newline=""), strict=True))))' "$1"
}

@test "text groups digits, aligns them, and gives units, times and memory" {
    run hwcount -e "task-clock,$(watch)" -- known writes 12345
    assert_line 'Counts for known writes 12345'
    assert_line --regexp '^ +[0-9.,]+ ms +task-clock +[0-9.]+ CPUs used$'
    assert_line --regexp '^ +12,345 +mem:.* [0-9.]+ [KM]/s +user mode$'
    assert_line --regexp 'elapsed, .* user, .* system, .*iB peak memory$'
    local clock=${lines[1]%% ms*} writes=${lines[2]%%345*}345
    assert_equal ${#clock} ${#writes}
}

@test "values that are missing for one cause share one note" {
    run hwcount -e faults,l2unit-req-reject,l2unit-req-retire -- true
    assert_success
    assert_line --regexp 'not counted +l2unit-req-reject +\[[12]\]$'
    assert_equal "$(grep -c 'event of the Blue Gene' <<<"$output")" 1
}

@test "JSON, CSV and text are the same in a German locale" {
    localedef -i de_DE -f UTF-8 ./de_DE.UTF-8
    local german=(env "LOCPATH=$PWD" LC_ALL=de_DE.UTF-8) asked=(--metric 'x=1.5 * 1234.5' -- true)
    assert_equal "$("${german[@]}" printf %.1f 2)" 2,0
    hwcount="${german[*]} hwcount" json "${asked[@]}"
    grep -q '"value": 1851.75,' report
    "${german[@]}" hwcount --csv "${asked[@]}" | grep -q '^total,x,1851.75,'
    "${german[@]}" hwcount -o - "${asked[@]}" | grep -q '1,851.8'
}

@test "JSON starts with its format and kind, and names the host and the rank" {
    PMI_RANK=3 json -e faults -- true
    jq -e 'keys_unsorted[:2] == ["format", "kind"] and .rank == 3' report
    holds --arg name "$(uname -n)" --arg kernel "$(uname -r)" '.host | .name == $name and .kernel == $kernel'
}

@test "the schema rejects a null that claims to be counted, and a field that it lacks" {
    json -e faults -- true
    query '.events[0].value = null' >null
    query '.events[0].extra = 1' >extra
    run -1 /usr/bin/python3 "$tests/scripts/validate.py" null
    run -1 /usr/bin/python3 "$tests/scripts/validate.py" extra
}

@test "CSV has CRLF, one header for every mode, and quotes its commas" {
    hwcount --csv -o plain -e "$(watch)" -e l2unit-req-reject,usr -- known writes 5
    hwcount --csv -o ticks -I 10 --per-thread -e faults -- sleep 0.05
    assert_equal "$(head -n 1 ticks)" "$(head -n 1 plain)"
    assert_equal "$(grep -c $'\r$' plain)" 3
    csv_as_json plain | jq -e 'map([.value, .status]) == [["5", "counted"], ["", "unavailable"]]
        and .[1].name == "l2unit-req-reject,usr"'
    csv_as_json ticks | jq -e 'map(.kind) | unique == ["interval", "thread", "total"]'
}

@test "no CSV cell can run as a spreadsheet formula" {
    cp "$(command -v known)" '=cmd|x'
    hwcount --csv -o out --per-thread --metric '@SUM(1)=1' --metric '-2+3=faults' -- './=cmd|x' writes 1
    csv_as_json out | jq -e 'any(.thread == "'\''=cmd|x") and all(.[][]; test("^[=+@-]") | not)'
}

@test "control characters and broken UTF-8 in arguments stay text" {
    local nasty=$'\e]0;title\a\xff\n"é'
    json -e faults -- true "$nasty"
    holds '.command[1] == "\u001b]0;title\u0007\ufffd\n\"é"'
    run hwcount -e faults -- true "$nasty"
    assert_line "Counts for true \$'\\x1b]0;title\\x07\\xff\\x0a\"é'"
    for option in -e --no-such- -C -M -p; do
        run -125 hwcount "$option$nasty" true
        [[ $output != *[$'\e\a\xff']* ]]
    done
}

@test "colour appears only on a terminal, and not under NO_COLOR" {
    run -0 hwcount -e faults -- true
    refute_output --partial $'\e'
    run on_terminal 'env -u NO_COLOR hwcount -e faults -- true'
    assert_output --partial $'\e[1m'
    run -0 on_terminal 'NO_COLOR=1 hwcount -e faults -- true'
    refute_output --partial $'\e'
}

@test "a report that cannot be written is found out before the command starts" {
    refused "cannot write the report to no/such" -o no/such -e faults -- touch ran
    refused "Is a directory" -o . -e faults -- touch ran
    refused "unknown % sequence" -o 'a%x' -e faults -- touch ran
    [[ ! -e ran ]]
}

@test "a file is replaced only by a complete report, and keeps its mode" {
    mkdir folder
    echo old >folder/out
    chmod 640 folder/out
    run -127 hwcount -o folder/out -e faults -- ./nothing
    run -125 hwcount -o folder/out -e nothing -- true
    run -125 bash -c 'ulimit -f 0; hwcount -o folder/out -e faults -- true'
    run hwcount -o folder/out -e faults -- sh -c 'cat folder/*t'
    assert_output old
    grep -q faults folder/out
    assert_equal "$(ls -A folder) $(stat -c %a folder/out)" "out 640"
}

@test "symlinks, FIFOs and devices are written through" {
    ln -s real link
    hwcount -o link -e faults -- true
    [[ -L link ]]
    grep -q faults real
    mkfifo fifo
    start cat fifo >piped
    hwcount -o fifo -e faults -- true
    wait "$pid"
    [[ -p fifo ]]
    grep -q faults piped
    refused "No space left" -o /dev/full -e faults -- true
    { echo before && hwcount -o /dev/stdout -e faults -- true && echo after; } >shared
    assert_equal "$(grep -Eo 'before|faults|after' shared | uniq | xargs)" "before faults after"
}

@test "a report to a closed pipe or descriptor is a failure" {
    run bash -c 'hwcount --json -e faults -- true >&-'
    assert_failure 125
    run bash -c 'set -o pipefail; hwcount --json -e faults -- sh -c "until [ -e gone ]; do sleep 0.01; done" |
        { exec <&-; touch gone; }'
    assert_failure 125
}

@test "-o fills in the rank, the host and the pid" {
    OMPI_COMM_WORLD_RANK=7 sh -c 'echo $$ >pid; exec hwcount -o "%r.%h.%p.%%" -e faults -- true'
    [[ -s 7.$(uname -n).$(cat pid).% ]]
}
