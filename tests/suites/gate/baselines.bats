#!/usr/bin/env bats
# bats file_tags=sanitized
# What a suite's baseline and reports hold, and that no update of a baseline is lost.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    suite=(check --suite suite --baseline base.json)
}

@test "no value of --define enters a baseline or a report" {
    mkdir hunter2
    touch hunter2/data
    cat >suite <<'LINES'
fetch --env KEY={TOKEN} --input {TOKEN}/data --tag t={N} -- sh job --token={TOKEN} {N}
loud -- sh -c 'test ! -e broken || { echo bad key {TOKEN} >&2; exit 1; }'
LINES
    echo 'echo "$1 $2 $KEY" >seen' >job
    local defines=(--define TOKEN=hunter2 --define N=7)
    json "${suite[@]}" "${defines[@]}" --update
    assert_equal "$(cat seen)" "--token=hunter2 7 hunter2"
    jq -e '.benchmarks[0] | .defines == ["TOKEN", "N"] and (.result | .command[2:] == ["--token={TOKEN}", "{N}"]
        and .env == ["KEY={TOKEN}"] and .input == "{TOKEN}/data" and .tags.t == "{N}")' base.json
    echo 'ls / >/dev/null' >>job
    touch broken
    json_exits 125 "${suite[@]}" "${defines[@]}" --export-markdown out.md --export-csv out.csv --bencher out.bmf
    holds '[.benchmarks[].verdict] == ["regression", "failed"] and (.benchmarks[1].reason | contains("bad key {TOKEN}"))'
    run -1 grep hunter2 base.json report errors out.*

    run ! env -u TOKEN -u N sh -c "$(query .update_command) fetch"
    TOKEN=hunter2 N=7 sh -c "$(query .update_command) fetch"
    json "${suite[@]}" "${defines[@]}" fetch
}

@test "an update fails, and changes nothing, while another is under way" {
    printf '%s\n' "slow -e faults -- sh -c 'test ! -p gate || { : >began; read _ <gate; rm gate; }'" 'quick -e faults true' >suite
    json "${suite[@]}" --update slow
    mkfifo gate
    start hwcount "${suite[@]}" --update slow
    await test -e began
    refused "another hwcount was updating base.json" "${suite[@]}" --update quick
    echo >gate
    wait "$pid"
    json "${suite[@]}" --update quick
    assert_equal "$(jq -r '.benchmarks[].name' base.json | xargs)" "slow quick"

    rm base.json began
    mkfifo gate
    start hwcount "${suite[@]}" --update slow
    await test -e began
    json "${suite[@]}" --update quick
    echo >gate
    wait "$pid" || echo "$?" >status
    assert_equal "$(cat status) $(jq -r '.benchmarks[].name' base.json)" "125 quick"
}

@test "a suite that is stopped names the benchmark that was running" {
    printf '%s\n' 'quick true' "stuck -- sh -c ': >began; exec sleep 1000'" >suite
    start hwcount "${suite[@]}" --update 2>log
    await test -e began
    kill -TERM "$pid"
    wait "$pid" || true
    grep -q "while the benchmark 'stuck' was running" log
}

@test "a merge conflict in a suite is named" {
    printf '%s\n' 'a true' '<<<<<<< HEAD' 'b true' '=======' 'c true' '>>>>>>> other' >suite
    refused "suite:2: this is a merge conflict" "${suite[@]}" --update
}

@test "Markdown stays within the size of GitHub's summary, and keeps the worst rows" {
    echo 'one true' >suite
    needs_simulator
    json "${suite[@]}" --update
    echo 'one ls /' >suite
    json_exits 1 "${suite[@]}"
    # many COUNT NAME: a report of so many regressions.
    many() {
        jq --argjson count "$1" --arg name "$2" '.benchmarks[0].result |= (del(.variables) | .events[] |= del(.functions, .own_functions))
            | .benchmarks = [range($count) as $i | .benchmarks[0] | .name = "\($name)-\($i)"]' report >many.json
        hwcount report --markdown -o summary.md many.json
        (($(wc -c <summary.md) <= 1048576))
    }
    many 2000 parser/documents/case
    assert_equal "$(grep -c '| sim-cycles .*| regression |' summary.md)" 2000
    grep -q 'The causes of 1900 more regressions' summary.md
    many 3000 "$(printf '_%.0s' {1..190})"
    grep -q '^### hwcount regression: 3000 regressed' summary.md
    tail -1 summary.md | grep -q 'The report is cut here'
}

@test "a baseline from another architecture is refused by name, and is not overwritten" {
    local own
    own=$(uname -m)
    echo 'one true' >suite
    json "${suite[@]}" --update --simulate -e instructions
    json check --baseline single.json --update --simulate -e instructions -- true
    sed -i "s/\"$own\"/\"riscv64\"/" base.json single.json
    cp base.json before.json
    refused "base.json was counted on riscv64, and this machine is $own" "${suite[@]}"
    refused "base.json was counted on riscv64" "${suite[@]}" --update
    refused "single.json was counted on riscv64, and this machine is $own" check --baseline single.json -- true
    cmp base.json before.json
}
