#!/usr/bin/env bats
# The regression gate.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

# edit FILTER: changes the baseline.
edit() {
    jq "$1" base.json >edited
    mv edited base.json
}

@test "an unchanged program passes, and 3% more page faults do not, every time" {
    hwcount --json -o base.json -e page-faults -- known pages 10000
    for _ in 1 2 3 4 5; do
        json check --baseline base.json -- known pages 10000
        holds '.verdict == "pass"'
        json_exits 1 check --baseline base.json -- known pages 10300
        holds '.verdict == "regression" and (.comparisons[0].ratio - 1.03 | fabs < 0.005)'
    done
}

@test "so with simulated instructions, in the baseline's cache model" {
    needs_simulator
    assemble old <<<'START mov $10000,%ecx; 1: loop 1b; EXIT'
    assemble new <<<'START mov $10300,%ecx; 1: loop 1b; EXIT'
    hwcount --json -o base.json --simulate --cache-model ll=1M -e instructions,cache-misses ./old
    json check --baseline base.json ./old
    holds '.result.cache_model | test("ll=1M")'
    json_exits 1 check --baseline base.json ./new
    holds '.comparisons[0] | .baseline == 10004 and .value == 10304'
    refused "cache model" check --baseline base.json --cache-model ll=2M ./old
    json check --update --baseline first.json ./old
    holds '[.result.events[].name][:4] == ["instructions:u", "sim-cycles", "sim-peak-memory", "sim-syscalls"]'
}

@test "limits can be given for all events and for each" {
    hwcount --json -o base.json -e "$(watch)" --metric "twice=2 * $(watch)" -- known writes 1000
    json check --baseline base.json -- known writes 1020
    json_exits 1 check --baseline base.json -- known writes 1021
    json check --baseline base.json --max-increase 10% -- known writes 1100
    json_exits 1 check --baseline base.json --max-increase Twice=5 --max-increase 10% -- known writes 1100
    holds '[.comparisons[].check] == ["pass", "regression"]'
    json check --baseline base.json --max-increase twice=none -- known writes 10
    refused "did you mean 'twice'" check --baseline base.json --max-increase twise=5% true
    refused "nothing to judge" check --baseline base.json --max-increase none true
}

@test "noise that straddles the limit is inconclusive, and a rise from 0 is a regression" {
    hwcount --json -o base.json -e "$(watch)" -- known writes 300
    json_exits 2 check --baseline base.json -- sh -c 'echo >>runs; known writes $(wc -l <runs)00'
    hwcount --json -o base.json -e "$(watch)" -- known writes 0
    json check --baseline base.json -- known writes 0
    json_exits 1 check --baseline base.json -- known writes 1
}

@test "a group's modifiers are measured again" {
    hwcount --json -o base.json -e '{faults,minor-faults}:u' -- known pages 5000
    json check --baseline base.json -- known pages 5000
    holds 'all(.result.events[]; .scope == "user")'
}

@test "it never passes by accident" {
    hwcount --json -o good.json -e faults:u true
    cp good.json base.json
    refused "signal 11" check --baseline base.json -- sh -c 'kill -SEGV $$'
    refused "status 1" check --baseline base.json false
    refused "not found" check --baseline base.json no-such-program
    refused "missing from the baseline" check --baseline base.json -e minor-faults true
    refused "overwrite" check --baseline base.json -o ./base.json true
    edit '.events[0].scope = "all"'
    refused "its scope is user" check --baseline base.json true
    edit '.events[0] += {scope: "user", source: "hardware"}'
    refused "its source is software" check --baseline base.json true
    edit '.events += [.events[0] | .name = "merced-isa-transitions"] | .events[0].source = "software"'
    refused "merced-isa-transitions" check --baseline base.json true
    jq '.exit.code = 3' good.json >base.json
    refused "run that failed" check --baseline base.json true
    refused "--update makes" check --baseline nowhere.json true
}

@test "--update makes or replaces the baseline, but only with a sound result" {
    json check --update --baseline '100%r.json' -e "$(watch)" -- known writes 100
    json check --update --baseline '100%r.json' -- known writes 200
    holds '.updated and .comparisons[0].ratio == 2'
    cp '100%r.json' before
    refused "status 1" check --update --baseline '100%r.json' false
    cmp before '100%r.json'
    json check --baseline '100%r.json' -- known writes 200
    echo '{"someone": "else"}' | tee before >base.json
    refused "not a result" check --update --baseline base.json true
    cmp before base.json
}

# Builds a program that counts its runs in ./runs, and loops as often as the next of ./amounts says.
make_varying() {
    needs_simulator
    gcc -O1 -static -o varying -x c - <<'C'
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
int main(void)
{
    int log = open("runs", O_WRONLY | O_APPEND | O_CREAT, 0644);
    long amounts[64], run = lseek(log, 0, SEEK_END), count = 0;
    FILE *file = fopen("amounts", "r");

    while (fscanf(file, "%ld", &amounts[count]) == 1)
        count++;
    for (volatile long i = amounts[run % count]; i; i--) {}
    return write(log, "x", 1) != 1;
}
C
}

# takes RUNS STATUS AMOUNTS ARG...: a check exits with STATUS, having run the program RUNS times.
takes() {
    rm -f runs
    echo "$3" >amounts
    json_exits "$2" check --baseline base.json "${@:4}" ./varying
    assert_equal "$(wc -c <runs)" "$1"
}

@test "a count that repeats costs one run to pass, and is never a regression from one" {
    make_varying
    takes 3 0 100000 --update --simulate -e instructions
    takes 1 0 100000
    takes 1 0 101000
    takes 3 1 103000
    takes 3 1 103000 -r 1
    takes 10 2 "103000 97000 101000 100000 98000"
}

@test "naming the causes of sim-cycles takes one more run, which a pass does without" {
    make_varying
    takes 4 0 1000000 --update
    jq -e '.events[1] | (.samples | length) == 3 and .own_functions[0].name == "main"' base.json
    takes 1 0 1000000
    takes 4 1 1300000
}

@test "a count that varies is measured until its spread is known, and the likely cause is named" {
    make_varying
    takes 10 0 "90000 110000 100000" --update --simulate -e instructions
    holds '.result.warnings | any(test("varies by .* likely cause is .*a file"))'
    jq -e '.events[0].samples | length == 10' base.json
    takes 10 2 "110000 90000 100000"
    takes 10 1 "150000 140000 160000"
    takes 3 0 "50000 51000 52000"
}

@test "a baseline of one run is not taken to be exact" {
    make_varying
    echo 100000 >amounts
    hwcount --json -o base.json --simulate -e instructions ./varying
    takes 1 0 100000
    takes 3 1 103000
    takes 10 2 "110000 90000 100000"
}

@test "each region of the baseline is judged, and --update keeps them" {
    gcc -O1 -o regions -I"$tests/../include" -x c - -L"${HWCOUNT_PLAIN_BUILD:-$HWCOUNT_BUILD}/src/lib" \
        -Wl,-rpath,"${HWCOUNT_PLAIN_BUILD:-$HWCOUNT_BUILD}/src/lib" -lhwcount <<'C'
#include <hwcount.h>
#include <stdlib.h>
#include <sys/mman.h>
static void touch(long pages)
{
    volatile char *memory = mmap(0, pages << 12, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise((void *)memory, pages << 12, MADV_NOHUGEPAGE);
    while (pages--)
        memory[pages << 12] = 1;
}
int main(int argc, char **argv)
{
    touch(atol(argv[2]));
    hwcount_region_begin(argv[1]);
    touch(atol(argv[3]));
    return hwcount_region_end(argv[1]);
}
C
    hwcount --json -o base.json --regions -e faults ./regions load 3000 1000
    json check --baseline base.json ./regions load 3000 1000
    json_exits 1 check --baseline base.json ./regions load 1000 3000
    holds '[.comparisons[] | [.region, .check]] == [[null, "pass"], ["load", "regression"]]'
    json check --baseline base.json --max-increase load=300% ./regions load 1000 3000
    refused "region 'load' of the baseline" check --baseline base.json ./regions other 3000 1000
    json check --update --baseline base.json ./regions load 1000 3000
    json check --baseline base.json ./regions load 1000 3000
    holds '.comparisons[1] | .region == "load" and (.baseline - 3000 | fabs < 10)'

    json compare --regions -r 2 -e faults './regions load 1 1000' './regions load 1 2000' './regions other 1 1'
    holds '[.comparisons[] | select(.region) | [.index, .region, .verdict]] == [[1, "load", "higher"],
        [1, "other", "inconclusive"], [2, "load", "inconclusive"], [2, "other", "inconclusive"]]'
    hwcount report "$document" | grep -q 'faults in load'
}

@test "the verdict is on standard error, whatever the format and the file" {
    hwcount --json -o base.json -e "$(watch)" -- known writes 100
    local format
    for format in --json --csv --markdown --output=report.txt; do
        hwcount check "$format" --baseline base.json -- known writes 200 >out 2>errors || true
        grep -q '^hwcount: regression' errors
        grep -q 'from 100 to 200' errors
    done
}

@test "a verdict says what is not as in the baseline, which holds no variable's value" {
    SECRET=hunter2 json check --update --baseline base.json --env SECRET --env OPEN=yes -e "$(watch)" -- known writes 100
    run -1 grep hunter2 base.json
    SECRET=hunter2 json check --baseline base.json -- known writes 100
    holds '.result | .env == ["SECRET", "OPEN=yes"] and all(.warnings[]; test("outlier"))'
    jq '.environment_digest = "none" | .libraries = [{name: "libold.so", id: "1"}]' base.json >other.json
    json check --baseline other.json -- sh -c 'known writes 100'
    holds '.result.warnings | any(test("another command: known writes 100")) and any(test("environment"))
        and any(test("libc.so.6 is new.*libold.so is gone"))'
}

@test "--stable and --input are measured again" {
    echo 100 >amount
    json check --update --baseline base.json --stable --input amount -e "$(watch)" -- sh -c 'read n; known writes $n$MORE'
    MORE=0 json check --baseline base.json -- sh -c 'read n; known writes $n$MORE'
    holds '.result.stable and .comparisons[0].value == 100'
    MORE=0 json_exits 1 check --baseline base.json --no-stable -- sh -c 'read n; known writes $n$MORE'
    holds '.result.warnings | any(test("--stable is off, and that of the baseline was full"))'
}

@test "a limit that is given twice says so, and notes are shown with --update and in CSV" {
    hwcount --json -o base.json -e "$(watch)" -- known writes 100
    run -0 hwcount check --baseline base.json --max-increase 1% --max-increase 50% -- known writes 120
    says "given twice; using '50%', not '1%'"
    run -0 hwcount check --update --ignore-failure --baseline new.json -e faults false
    says "because of --ignore-failure"
    run -0 hwcount check --update --csv --ignore-failure --baseline new.json false
    says "because of --ignore-failure"
}

@test "a saved check whose figures contradict each other is refused" {
    hwcount --json -o base.json -e "$(watch)" -- known writes 100
    json_exits 1 check --baseline base.json -- known writes 200
    hwcount report "$document"
    local change
    for change in '.verdict = "pass"' '.comparisons[0].check = "pass" | .verdict = "pass"' '.comparisons = []' \
        '.comparisons[0].ratio = 1' '.comparisons[0].ci95 = [3, 1]' '.comparisons[0].threshold = 5' \
        '.comparisons[0] += {value: 400, baseline: 200}' '.comparisons[0].event = "cycles"'; do
        jq "$change" "$document" >bad.json
        refused "must be" report bad.json
    done
}
