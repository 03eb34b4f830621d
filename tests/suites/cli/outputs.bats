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
    refused "would overwrite a file that the command names" -o prog ./prog ran
    [[ ! -e ran ]]
}

@test "an output that the command names is refused, in any subcommand and form" {
    local named="would overwrite a file that the command names"
    seq 1000 | tee data >kept
    ln -s data soft
    ln data hard
    refused "$named" -o data -- wc -l data
    refused "$named" --export-csv soft -- dd if=hard of=ran
    refused "$named" -o data -- grep -fdata kept
    refused "$named" -o hard -- sh -c 'wc -l <data >ran'
    refused "$named" -o made -- cp data made
    refused "$named" record --folded data -- wc -l "$PWD/soft"
    refused "$named" compare --export-markdown data true 'wc -l data'
    refused "$named" compare --export-json data --setup 'cat data; touch ran' true
    refused "$named" check --baseline new --update -e faults --bencher data -- wc data
    mkdir folder
    printf '%s\n' 'a -e faults -- touch ../ran' 'b -e faults --input=../data -- wc' >folder/suite
    refused "$named" check --suite folder/suite --baseline new --update -o data a
    refused "would overwrite an input" check --suite folder/suite --baseline new --update -o folder/suite
    cmp data kept
    [[ ! -e ran && ! -e made && ! -e new ]]
    # Neither a program that is looked up in PATH nor a word of a script is a file here.
    hwcount -o true -e faults true
    hwcount -o true -e faults true
    hwcount -o word -e faults sh -c ': word'
}

@test "an option whose file was left out does not destroy the program or the result after it" {
    cp "$(type -P true)" binary
    printf '#!/bin/sh\n' >script
    echo : >bare
    chmod +x bare
    hwcount record -g -e faults --json -o profile true
    hwcount -e faults --json -o counts true
    cp counts counts.json
    local name before
    before=$(cksum binary script bare profile counts counts.json)
    for name in binary script bare; do
        refused "would overwrite a program" compare -r 2 --export-json "./$name" true
    done
    cp profile other
    refused "would overwrite a saved profile" report --html profile other
    refused "would overwrite a saved profile" record -o profile true
    refused "would overwrite a saved result" report --bencher counts counts.json
    refused "would overwrite a saved result" -o counts.json true
    assert_equal "$(cksum binary script bare profile counts counts.json)" "$before"
    hwcount record -e faults --json -o profile true
    hwcount -e faults -o counts true
}

@test "customSmallerIsBetter gets no ratio" {
    hwcount --json -o saved -e faults --metric 'speed=1e9 * faults / task-clock' true
    hwcount report --benchmark-action action --bencher bencher saved
    assert_equal "$(jq -c 'map(.name)' action)" '["true: faults","true: elapsed"]'
    jq -e .true.speed bencher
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

@test "when the report takes the file that the command's output was meant for, hwcount says so" {
    hwcount --json -e faults printf hello >report 2>errors
    grep -q '^hwcount: .* -o FILE' errors
    hwcount --csv -e faults echo hello 2>&1 >report | grep -q '^hwcount: .* -o FILE'
    on_terminal 'hwcount --json -e faults echo hello >report' | grep -q ' -o FILE'
    assert_equal "$(hwcount --json -e faults sh -c 'echo >elsewhere' 2>&1 >report)" ""
    assert_equal "$({ hwcount --json -e faults echo hello | cat >report; } 2>&1)" hello
}

@test "a file that is written in place survives a full disk" {
    unshare -m true 2>/dev/null || skip "needs root"
    hwcount --json -o kept -e faults true
    mkdir disk
    touch mounted
    run unshare -m bash -ec '
        mount -t tmpfs -o size=64k none disk
        cp kept disk/a; cp kept disk/b; cat /dev/zero >disk/fill && exit 1
        mount --bind disk/a mounted
        chmod 555 disk
        hwcount --json -o mounted -r 50 true && exit 1
        setpriv --bounding-set=-dac_override hwcount --json -o disk/b -r 50 true && exit 1
        cmp kept disk/a; cmp kept disk/b
        rm disk/fill
        hwcount --json -o mounted -r 50 true; jq .runs disk/a
        hwcount --json -o mounted -e faults true; jq .runs disk/a'
    assert_success
    assert_equal "$(grep -c '^hwcount: .*No space left' <<<"$output")" 2
    assert_equal "${lines[*]: -2}" "50 null"
}

@test "a reader that stops reading does not disable --timeout, and then gets whole ticks" {
    mkfifo pipe
    exec 7<>pipe
    start hwcount -e faults,cs --json -I 0.1 --timeout 1s -o pipe -- sh -c 'echo $$ >pid; exec sleep 100' 7<&-
    await test -s pid
    await sh -c '! kill -0 "$(cat pid)" 2>/dev/null'
    exec 8<pipe 7<&-
    cat <&8 >lines
    jq -es '.[-1].timed_out and ([.[:-1][].events[0].value] | add) == .[-1].events[0].value' lines
}

@test "the whole ticks of a run that was killed are still shown" {
    hwcount --json -o lines -I 5 -e faults sh -c 'until sed -n 4p lines | grep -q .; do sleep 0.01; done'
    head -n 3 lines >whole
    head -n 4 lines | head -c -9 >torn
    local file
    for file in whole torn; do
        run -125 hwcount report --ticks "$file"
        says "cut short"
        assert_equal "$(grep -c ' faults' <<<"$output")" 3
    done
}

@test "a file of ticks is read however large it is" {
    hwcount --json -o lines -I 5 -e faults sleep 0.05
    # White space makes it large without making it slow to parse.
    local tick
    tick=$(head -n 1 lines)$(printf '%100000s' '')
    { yes "$tick" | head -n 2800 && tail -n 1 lines; } | hwcount report --json - >again
    assert_equal "$(jq -c .events again)" "$(tail -n 1 lines | jq -c .events)"
}

@test "a result whose figures contradict each other is refused" {
    hwcount --json -o repeated -r 3 -e faults true
    hwcount --json -o threads --per-thread -e faults true
    local file edit message
    while IFS='|' read -r file edit message; do
        jq "$edit" "$file" >bad
        refused "$message" report bad
    done <<'END'
repeated|.events[0].min -= 1|.events[0].min must be the least
repeated|.events[0].max += 1|.events[0].max must be the greatest
repeated|.events[0].stddev += 1|.events[0].stddev must be the standard deviation
repeated|.runs = 30|.runs must be the number of samples
repeated|.elapsed_ns *= 2|.elapsed_ns must be the mean
repeated|.times.elapsed_ns.samples[0] = 1|.times.elapsed_ns.min must be
repeated|.exit.signal = 9|a code or a signal
threads|.events[0].value = 1|must be the sum of its rows
threads|.events[0].reason = "none"|null, as there is a value
threads|.events[0] += {status: "unavailable", reason: "x"}|null, as the status is unavailable
END
}
