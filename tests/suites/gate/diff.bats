#!/usr/bin/env bats
# bats file_tags=sanitized
# The causes of a regression, and report --diff.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
}

# build NAME FUNCTION:LOOPS...: a program that calls each function, which takes LOOPS + 2 instructions.
build() {
    local each calls='' functions=''
    for each in "${@:2}"; do
        calls+="call \"${each%:*}\"; "
        functions+=".type \"${each%:*}\",@function; \"${each%:*}\": mov \$${each##*:},%ecx; 1: loop 1b; ret; "
        functions+=".size \"${each%:*}\",.-\"${each%:*}\"; "
    done
    assemble "$1" <<<"START $calls EXIT; $functions"
}

profiles() {
    build old parse.constprop.0:1000 print:5000 gone:300 same:70
    build new parse.constprop.3:4000 print:4500 'fresh<i>:20' same:70
    hwcount record --simulate --json -o old.json ./old
    hwcount record --simulate --json -o new.json ./new
}

@test "two profiles give each function's change, the largest first, matched across builds" {
    profiles
    json report --diff old.json new.json
    holds '[.functions[] | [.name, .old, .new]] == [["parse", 1002, 4002], ["print", 5002, 4502], ["gone", 302, 0], ["fresh<i>", 0, 22]]'
    hwcount report --json "$document" | cmp - "$document"
    run -0 hwcount report --diff old.json new.json
    assert_line --regexp '1,002 +4,002 +\+3,000 +\+299.40% +parse +new$'
    run -0 hwcount report --csv --diff old.json new.json
    assert_line --partial 'function,print,5002,4502,'
}

@test "functions without names are matched by address, and that is said" {
    profiles
    run -0 hwcount report --diff old.json new.json
    refute_output --partial "by address"
    strip old new
    hwcount record --simulate --json -o old.json ./old
    hwcount check --simulate -e instructions --update --baseline base.json ./old
    mv new old
    hwcount record --simulate --json -o new.json ./old
    run -0 hwcount report --diff old.json new.json
    says "old has no names for some functions, so they are matched by address"
    run -1 hwcount check --baseline base.json ./old
    says "old has no names for some functions, so they are matched by address"
}

@test "the flame graph is red where it grew and blue where it shrank" {
    profiles
    hwcount report --diff old.json new.json --flamegraph diff.svg
    run -0 /usr/bin/python3 -c 'import xml.etree.ElementTree as tree
for box in tree.parse("diff.svg").findall(".//{*}g"):
    print(box.find("{*}title").text, box.find("{*}rect").get("fill"))'
    assert_line --regexp '^parse: 4,002, was 1,002 \(\+299.40%\) hsl\(0,90%'
    assert_line --regexp '^print: 4,502, was 5,002 .* hsl\(220,'
    assert_line --regexp '^same: 72, was 72 .* hsl\(0,0%'
    assert_line --regexp '^fresh<i>: 22, was 0 \(new\)'
}

@test "two results give each event's change, and null where one lacks it" {
    hwcount --json -o old.json -e "$(watch),faults" known writes 100
    hwcount --json -o new.json -e "cs,$(watch)" known writes 100000
    json report --diff old.json new.json
    holds '[.events[] | select(.name != "elapsed")][0] | .old == 100 and .new == 100000'
    holds '[.events[-2:][] | [.name, .old == null, .new == null]] == [["cs", true, false], ["faults", false, true]]'
    refused "two profiles" report --diff old.json new.json --flamegraph x.svg
    refused "two files" report --diff old.json
}

@test "what cannot be compared is refused" {
    profiles
    hwcount record --simulate -e branches --json -o branches.json ./new
    hwcount --json -o result.json true
    refused "one of branches" report --diff old.json branches.json
    refused "two of a kind" report --diff old.json result.json
    refused "overwrite" report --diff old.json new.json --flamegraph old.json
    refused "other views" report --diff old.json new.json --folded x
}

@test "--sort compares totals or calls, and --lines the lines" {
    cat >calls.c <<'END'
#define APART __attribute__((noipa))
APART void leaf(void) { __asm__("nop"); }
APART void inner(void) __asm__("culprit.part.0");
APART void inner(void) { for (int i = 0; i < N; i++)
    leaf(); }
APART void culprit(void) { inner(); __asm__("nop"); }
int main(void) { culprit(); }
END
    local n
    for n in 1000 9000; do
        gcc -O1 -g -DN=$n calls.c -o calls
        hwcount record --simulate -g --json -o $n ./calls
    done
    # A turn of the loop is a call, a nop, a return, a subtraction and a branch.
    json report --diff --sort total 1000 9000
    holds '.measure == "total" and [.functions[] | select(.name | IN("main", "culprit")) | .new - .old] == [40000, 40000]'
    json report --diff --sort calls 1000 9000
    holds '[.functions[] | [.name, .old, .new]] == [["leaf", 1000, 9000]]'
    json report --diff --lines 1000 9000
    holds '[.lines[] | [.name, .new - .old]] | sort == [["calls.c:2 in leaf", 16000], ["calls.c:4 in culprit", 16000], ["calls.c:5 in culprit", 8000]]'
    assert_equal "$(hwcount report "$document")" "$(hwcount report --diff --lines 1000 9000)"
    hwcount record --simulate --json -o flat ./calls
    refused "flat has no callers" report --diff --sort total 1000 flat
}
