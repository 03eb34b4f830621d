#!/usr/bin/env bats
# No output takes the place of an input, of another output, or of what the command wrote.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

@test "an output that is an input is refused, under any name" {
    hwcount --json -o saved -e faults true
    cp saved kept
    ln -s saved soft
    ln saved hard
    local name
    for name in saved ./saved soft hard; do
        refused "would overwrite an input" report saved -o "$name"
    done
    refused "would overwrite an input" report kept saved -o soft
    refused "would overwrite an input" report - -o soft <saved
    refused "would overwrite an input" --input saved --export-csv hard touch ran
    refused "would overwrite an input" -o hard touch ran <saved
    cmp saved kept
    cp "$(type -P touch)" prog
    refused "would overwrite an input" -o prog ./prog ran
    [[ ! -e ran ]]
}

@test "two outputs cannot be one file, even a new one" {
    mkdir folder
    refused "would overwrite another output" -o new --export-json folder/../new touch ran
    refused "would overwrite another output" --export-csv new --export-json new touch ran
    run sh -c 'hwcount -o both touch ran >both'
    assert_failure 125
    [[ ! -e ran && ! -e new ]]
    hwcount -o /dev/null --export-json /dev/null true
}

@test "text in a file that is named like JSON is pointed out before the run" {
    run hwcount -o p.JSON -e faults echo ran
    assert_line --index 0 --regexp '^hwcount: p.JSON will hold text.*--json'
    run hwcount --json -o p.json -e faults true
    assert_output ""
}
