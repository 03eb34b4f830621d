#!/usr/bin/env bats
# bats file_tags=sanitized
# A check measures and judges with the options that its baseline was made with.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    check=(check --baseline base.json)
    suite=(check --suite suite --baseline base.json)
}

# build NAME LOOPS: a program of LOOPS + 4 instructions.
build() {
    assemble "$1" <<<"START mov \$$2,%ecx; 1: loop 1b; EXIT"
}

# Each option of check is in one of these three lists.
kept=(--event=instructions --metrics=branch --topdown --metric=twice=sim-loads --filter=fd==1 --detailed
    --event-files=files --simulate=always --inside=_start --scripts --cache-model=ll=1M --simulated-cpu=native
    --simulated-cpus=3 --warmup=1 --passes --strict --timeout=1min --input=data --env=A=b --stable=full --no-stable
    --ignore-failure --max-increase=7% --regions --benchmarks=go --no-benchmarks --per-call)
for_one_run=(--repeat=2 --tag=a=b)
of_files_and_reports=(--baseline --update --suite --define --jobs --json --csv --markdown --output --export-json
    --export-csv --export-markdown --bencher --benchmark-action --help --usage --version)

@test "each option of check has a place: a baseline keeps it, or it is known not to shape a verdict" {
    assert_equal "$(hwcount check --help | grep -oP '^ {2,6}(-., )?\K--[\w-]+' | sort)" \
        "$(printf '%s\n' "${kept[@]%%=*}" "${for_one_run[@]%%=*}" "${of_files_and_reports[@]}" | sort)"
}

@test "each such option is saved, restored, and printed in the command that updates" {
    build a 1000
    mkdir files
    touch data
    echo 'a ./a' >suite
    local option
    for option in "${kept[@]}" "${for_one_run[@]}"; do
        echo "$option"
        echo '{"format": 1, "kind": "suite", "verdict": "pass", "benchmarks": []}' >base.json
        # These need a PMU, a tracepoint, a function's size or a framework; other tests have them.
        [[ ! $option =~ ^--(topdown|filter|inside|per-call|benchmarks) ]] || continue
        json_exits 125 "${suite[@]}" "$option"
        holds --arg option "$option" '.update_command | endswith(" " + $option) or endswith(" \u0027\($option)\u0027")'
        eval "$(query .update_command)"
        json "${suite[@]}" --max-increase 1000%
        holds --arg option "$option" --argjson is_kept "$([[ " ${kept[*]} " == *" $option "* ]] && echo true || echo false)" \
            '(.benchmarks[0].result.options + ["--max-increase=7%"] | any(. == $option)) == $is_kept'
    done
}

@test "a limit is kept, and one that is given replaces it for that name alone" {
    build old 100000
    build new 101000
    json "${check[@]}" --update --simulate -e instructions,branches --max-increase 0.1% --max-increase branches=none ./old
    json_exits 1 "${check[@]}" ./new
    holds '[.comparisons[] | [.event, .threshold]] == [["instructions", 0.001]]'
    json "${check[@]}" --max-increase 5% ./new
    holds '[.comparisons[] | [.event, .threshold]] == [["instructions", 0.05]]'
    json "${check[@]}" --update -e instructions ./old
    json_exits 1 "${check[@]}" ./new
    refused "did you mean 'instructions'" "${check[@]}" --update --max-increase instructoins=1% ./old
}

@test "--warmup and --timeout are kept, from stat too" {
    hwcount --json -o base.json --simulate -e instructions --stable=safe --warmup 2 --timeout 1min -- sh -c 'echo >>runs'
    rm runs
    json "${check[@]}" -- sh -c 'echo >>runs'
    assert_equal "$(wc -l <runs)" 3
    sed -i 's/--timeout=1min/--timeout=10ms/' base.json
    refused "ran into --timeout" "${check[@]}" sleep 60
}

@test "a filter is kept, and tells two events of one name apart" {
    needs_root
    with_tracefs() { unshare --mount sh -c 'mount -t tracefs none /sys/kernel/tracing; exec hwcount "$@"' sh "$@"; }
    hwcount=with_tracefs
    $hwcount -o out --strict -e syscalls:sys_enter_write true || skip "tracepoints cannot be counted"
    local writes=(-e syscalls:sys_enter_write --filter 'count == 1' -e syscalls:sys_enter_write --filter 'count == 2')
    json "${check[@]}" --update "${writes[@]}" -- sh -c 'echo; echo; echo x'
    json_exits 1 "${check[@]}" -- sh -c 'echo; echo x; echo x'
    holds '[.comparisons[] | [.baseline, .value, .check]] == [[2, 1, "pass"], [1, 2, "regression"]]'
    hwcount report "$document"
    refused "its --filter is none" "${check[@]}" -e syscalls:sys_enter_write true
}

@test "one event in two modes is judged in each" {
    needs_root
    json "${check[@]}" --update -e '{page-faults,minor-faults}:u,page-faults' -- known pages 1000
    json "${check[@]}" -- known pages 1000
    holds '[.comparisons[].event] == ["page-faults:u", "minor-faults", "page-faults"]'
    json compare -r 2 -e '{page-faults}:k,page-faults' 'known pages 1000' 'known pages 2000'
    holds '.comparisons[-1] | .event == "page-faults" and .ratio > 1.5'
}

@test "--update -e keeps --inside, the cache model and the CPU" {
    gcc -O1 -o prog -x c - <<<'__attribute__((noipa)) void f(void) { for (volatile int i = 99; i; i--) {} } int main(void) { f(); }'
    json "${check[@]}" --update -e cache-misses --inside f --cache-model ll=1M --simulated-cpu native ./prog
    local made_by
    for made_by in . 'del(.options, .variables)'; do
        jq "$made_by" base.json >other.json
        json check --baseline other.json --update -e instructions,cache-misses ./prog
        holds '.result | .inside[0].name == "f" and .engine.cpu == "native" and (.cache_model | test("ll=1M"))'
    done
}

@test "values that are not UTF-8 come back byte for byte" {
    local name=$'caf\xe9\\x41' script='cat; printf %s "$A"'
    echo in >"$name"
    json "${check[@]}" --update --simulate --input "$name" --env "A=$name" -- sh -c "{ $script; } >seen" "$name"
    rm seen
    json "${check[@]}" -- sh -c "{ $script; } >seen" "$name"
    assert_equal "$(cat seen)" $'in\n'"$name"
    holds '.result.warnings == []'
}

@test "a baseline whose run read its standard input is not passed with less" {
    seq 5000 >data
    json "${check[@]}" --update --simulate cksum <data
    json "${check[@]}" cksum <data
    seq 5000 | json "${check[@]}" cksum
    json "${check[@]}" --input data cksum </dev/null
    refused "read 23893 bytes of standard input, and this one was given 0" "${check[@]}" cksum </dev/null
    refused "given 0" "${check[@]}" --update cksum </dev/null
    seq 10 | refused "given 21" "${check[@]}" cksum
    seq 5000 | json "${check[@]}" --update cksum
    : | refused "given 0" "${check[@]}" cksum
    hwcount --json -o base.json --simulate -e instructions cksum <data
    refused "given 0" "${check[@]}" cksum </dev/null
}

@test "an input is saved by a path that holds in another checkout" {
    mkdir -p first/bench
    seq 1000 >first/data
    echo 'sum cksum' >first/bench/suite
    local input
    for input in data "$PWD/first/data"; do
        (cd first && json check --suite bench/suite --baseline base.json --update --input "$input")
        jq -e '.benchmarks[0].result | .input == "../data" and .options == ["--input=../data"]' first/base.json
    done
    (cd first && json check --baseline one.json --update --simulate --input "$PWD/data" cksum)
    mv first second
    cd second
    json check --suite bench/suite --baseline base.json
    json check --baseline one.json cksum
}

@test "-d on a line, or on the command line beside a line's events, adds the cache events" {
    build a 1000
    printf '%s\n' 'own -d ./a' 'plain ./a' >suite
    json "${suite[@]}" --update
    holds '[.benchmarks[].result.events | map(.name) | any(test("L1-dcache"))] == [true, false]'
    printf '%s\n' 'own ./a' 'plain --simulate -e branches ./a' >suite
    json "${suite[@]}" --update own
    holds '.benchmarks[0].result.events | .[1].name == "sim-cycles" and all(.name | test("L1-dcache") | not)'
    json "${suite[@]}" --update -d plain
    holds '.benchmarks[0].result.events | .[0].name == "branches" and any(.name | test("L1-dcache"))'
}

@test "the command that a report shows saves the figure that it shows, after a line has changed" {
    seq 5000 >data
    echo 'sum cksum' >suite
    json "${suite[@]}" --update --input data
    echo 'sum sort -n' >suite
    local given
    for given in --input=data --max-increase=2%; do
        cp base.json before
        json_exits 1 "${suite[@]}" "$given"
        eval "$(query .update_command) sum"
        holds --slurpfile new base.json '.benchmarks[0].comparisons[0].value / $new[0].benchmarks[0].result.events[0].value - 1 | fabs < 0.001'
        mv before base.json
    done
}

@test "an option that only a later version knows is refused" {
    build a 1000
    json "${check[@]}" --update --simulate ./a
    sed -i 's/"--simulate"/"--frobnicate"/' base.json
    refused "the option '--frobnicate', which this version of hwcount lacks" "${check[@]}" ./a
}
