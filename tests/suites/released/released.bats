#!/usr/bin/env bats
# What was made for release 0.1.0 keeps working. README.md in this folder describes the data.
load ../helpers

setup() {
    needs_counters
    [[ $(uname -m) == x86_64 ]] || skip "the workload and the simulator are for x86-64"
    cd "$BATS_TEST_TMPDIR" || return
    here=$tests/suites/released
    library=$HWCOUNT_BUILD/src/lib
    gcc -nostdlib -static -Wl,-Tdata=0x600000 -o fixed "$here/fixed.S"
}

@test "the library exports each symbol of the release, under its version and soname" {
    nm -D --defined-only "$library/libhwcount.so.0" | awk '{ print $3 }' | tr -s @ >exported
    run -1 grep -vxFf exported <(tr -s @ <"$here/symbols.txt")
    readelf -d "$library/libhwcount.so.0" | grep -qF 'soname: [libhwcount.so.0]'
}

@test "programs built against the release's headers run with this library" {
    local link=(-L"$library" "-Wl,-rpath,$library" -lhwcount)
    gcc -o program "$here/program.c" "${link[@]}"
    ./program
    json --regions -e faults ./program
    holds '.regions | map([.name, .calls]) == [["counts", 1]]'
    gcc -I"$here/include" -o classic "$here/classic.c" "${link[@]}"
    run -0 --separate-stderr hwcount --simulate ./classic
    assert_output 3.000
}

@test "every option keeps its meaning" {
    local command
    for command in stat list explain doctor compare check record report; do
        /usr/bin/python3 "$here/options.py" "$command"
    done
}

@test "the CSV columns keep their names, places and values" {
    local file
    for file in "$here"/csv/*.csv; do
        hwcount report --csv "$tests/fixtures/format-1/$(basename "$file" .csv).json" >now.csv
        # Columns may be added at the end. An interval that reached below 0 may now end there.
        /usr/bin/python3 -c 'import csv, sys
old, new = (list(csv.reader(open(name, newline=""))) for name in sys.argv[1:])
for row in old + new:
    row[:] = ["0" if name == "ci95_low" and cell.startswith("-") else cell for name, cell in zip(old[0], row)]
assert old and old == [row[:len(old[0])] for row in new], (old, new)' "$file" now.csv
    done
}

@test "each saved result is judged as a baseline, with the very same counts" {
    local file
    for file in "$here"/saved/*; do
        echo "$file"
        json check --baseline "$file" -- ./fixed
        holds --slurpfile old "$file" '.verdict == "pass"
            and [.result.events[] | [.name, .value]] == [$old[-1].events[] | [.name, .value]]
            and [.comparisons[].event] == ([.result.events[] | select(.is_ratio | not).name] | select(. != []) // ["per-k"])
            and all(.comparisons[]; .baseline == .value)'
        json_exits 1 check --baseline "$file" -- ./fixed twice
        holds '.verdict == "regression"'
    done
}

@test "the branch predictor misses exactly as often as it did" {
    gcc -nostdlib -static -Wl,-Ttext=0x500000,-Tdata=0x600000 -o branches "$here/branches.S"
    json --simulate -e sim-taken-misses,sim-not-taken-misses,sim-indirect-misses,sim-return-misses ./branches
    holds '[.events[].value] == [16375, 6317, 5027, 9985]'
}

@test "each saved result opens whole" {
    local file
    for file in "$here"/saved/*; do
        hwcount report --json --ticks "$file" >again
        look_at again
        holds_all_of "$file"
    done
}

@test "a saved suite gives the verdicts that it gave, and an update moves it to today's defaults" {
    cp "$here"/saved-suite/* .
    local file suite=(check --suite suite --baseline baseline.json)
    for file in baseline.json report.json; do
        json report "$file"
        holds_all_of "$file"
    done
    json "${suite[@]}" --define MORE=x
    holds '[.benchmarks[].result.stability] == ["full", "full", "full", "off"] and all(.benchmarks[].comparisons[]; .ratio == 1)'
    refused "suite:1: {MORE} has no value" "${suite[@]}"
    sed 's/^1: /1: nop; /' "$here/fixed.S" | gcc -nostdlib -static -Wl,-Tdata=0x600000 -o fixed -x assembler-with-cpp -
    json_exits 1 "${suite[@]}" --define MORE=x
    holds 'all(.benchmarks[]; .verdict == "regression")'
    json "${suite[@]}" --update --define MORE=x
    jq -e '[.benchmarks[].result | .stability, .command[1]] == ["safe", "{MORE}", "safe", "{MORE}", "safe", "{MORE}", "off", "{MORE}"]' baseline.json
}

@test "the simulator takes as many addresses as it did, so a program's mappings lie where they did" {
    local start size
    read -r start size < <(readelf -lW "$HWCOUNT_BUILD/src/translator/hwcount-sim" |
        awk '$1 == "LOAD" { last = $3 " " $6 } END { print last }')
    # In commit 334949c the last segment began at 0x8cf30, and had 0x474a88 bytes.
    assert_equal $(((start + size - 1) / 4096)) $(((0x8cf30 + 0x474a88 - 1) / 4096))
}

@test "against a baseline of the release, a line that another thread has written still hits" {
    gcc -O1 -D_GNU_SOURCE -pthread -o costs "$tests/fixtures/simulated/costs.c"
    json --simulate -e L1-dcache-load-misses ./costs one_line 20000
    holds '.events[0].value > 40000'
    json check --baseline "$here/saved/modelled.json" --max-increase 1e9% ./costs one_line 20000
    holds '.result.events[0] | .name == "L1-dcache-load-misses" and .value < 10000'
}

@test "against a baseline of the release, the stack still follows the environment as it did" {
    gcc -o where -x c - <<<'#include <stdio.h>
int main(int argc, char **argv) { printf("%p\n", (void *)&argv); }'
    local path
    for path in /bin "/bin:$(printf %0100d 0)"; do
        hwcount check --baseline "$here/saved/stable.json" --max-increase 1e9% --env "PATH=$path" ./where
    done >seen
    assert_equal "$(sort -u seen | wc -l)" 2
}
