#!/usr/bin/env bats
# The options of every subcommand that runs a command, and how arguments are read.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

@test "--env sets a variable, and --stable leaves only three and those named" {
    A=kept B=dropped HOME=/home/x hwcount -o out --stable --env A --env 'C=two words' --env UNSET env >seen
    assert_equal "$(grep -v '^LD_LIBRARY_PATH=' seen)" $'A=kept\nC=two words\nHOME=/home/x\nPATH='"$PATH"
    run env B=kept hwcount -o out --env C=1 --env C=2 sh -c 'echo "$B $C"'
    assert_line "kept 2"
    says "given twice; using 'C=2', not 'C=1'"
    refused "--env takes one NAME" --env A,B true
}

@test "a result holds --env as typed, and never a value that was passed on" {
    SECRET=hunter2 json --stable --env SECRET --env N=1 -e faults -- true
    holds '.stable and .env == ["SECRET", "N=1"]'
    run ! grep -q hunter2 report
}

@test "--stable fixes the addresses" {
    setarch -R true || skip "a filter refuses personality()"
    hwcount -o out -r 3 --stable grep stack /proc/self/maps >seen
    assert_equal "$(sort -u seen | wc -l)" 1
}

@test "tags and the time of the start are kept, and read back" {
    local before
    before=$(date +%s)
    json --tag commit=abc --tag ' machine = a "b"' -e faults -- true
    holds --argjson before "$before" '.tags == {commit: "abc", machine: "a \"b\""}
        and (.started | fromdate) >= $before - 1 and (.started | fromdate) <= now'
    hwcount report --json report | cmp - report
    refused "--tag takes NAME=VALUE" --tag =x true
}

@test "exports are written beside the report, with the same values" {
    hwcount -e faults --export-json a.json --export-csv a.csv --export-markdown a.md true 2>text
    grep -q "Counts for true" text
    hwcount report --csv a.json | cmp - a.csv
    hwcount report --markdown a.json | cmp - a.md
    hwcount -I 10 -e faults --export-json ticks.json sleep 0.1 2>text
    assert_equal "$(jq -rs '[.[0].kind, .[-1].kind] | join(" ")' ticks.json)" "interval stat"
}

@test "--ignore-failure keeps the runs that fail, and says so" {
    json_exits 3 -r 4 --ignore-failure -e faults -- sh -c 'exit 3'
    holds '.runs == 4 and (.warnings[0] | contains("status 3"))'
}

@test "a time may have a unit" {
    local time
    for time in 20 20ms '20 MS' 0.02s 20000us; do
        json -D "$time" -e faults -- sleep 0.05
        holds '.delay_ns == 20000000'
    done
    refused "may also have a unit" --timeout 5x true
    refused "may also have a unit" --timeout s true
}

@test "an option that is given twice loses no value without a word" {
    run hwcount -r 2 --rep=3 -o one -o two -e faults -e cs true
    assert_success
    says "--repeat is given twice; using '3', not '2'"
    says "--output is given twice; using 'two', not 'one'"
    refute_output --partial "--event"
    run -0 hwcount -r2 -r 2 -o one true -r 1 -r 2
    refute_output --partial twice
}

@test "an option of perf or hyperfine names our equivalent" {
    refused "perf stat's; use --csv" stat -x, true
    refused "use --no-inherit" -ai true
    refused "perf record's; use -o FILE" record -q true
    refused "use --sort total" report --children f
    refused "hyperfine's; 'hwcount compare' runs until" compare --min-runs 3 a b
    refused "unrecognized option" --no-such-option true
    run hwcount list hw
    assert_success
    says "--family generic"
}

@test "help and perf's subcommands get advice, unless they are programs" {
    run -127 hwcount help
    says "hwcount --help"
    run -127 hwcount annotate
    says "--annotate FUNCTION"
    printf '#!/bin/sh\nexit 7\n' >annotate
    chmod +x annotate
    run -7 env PATH="$PWD:$PATH" hwcount annotate
}
