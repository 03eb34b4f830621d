#!/usr/bin/env bats
# bats file_tags=sanitized
# Call sites, and totals where paths are folded. Each figure is worked out from the program's source.
load ../helpers
load programs

setup_file() {
    needs_simulator
    cd "$BATS_FILE_TMPDIR" || return
    local name
    for name in sites paths; do
        gcc -O2 -g -o $name "$sources/$name.c"
        hwcount record --simulate -g -e "$work" --json -o $name.json ./$name
    done
}

line() {
    grep -n "/\* $1 \*/" "$sources/sites.c" | cut -d: -f1
}

# rows PROFILE KIND OPTION...: prints "NAME LINE CALLS TOTAL" for each row of that kind.
rows() {
    hwcount report --json "${@:3}" "$1.json" | jq -r --arg kind "$2" \
        '.rows[] | select(.kind == $kind and .address == null) | "\(.name) \(.line) \(.calls) \(.total)"'
}

@test "--annotate has each call on its line, with its number and its cost" {
    assert_equal "$(rows sites call --annotate main | sed 's/work .* 1 300$/wrapped/')" \
        "work $(line thrice) 3 30
work $(line once) 1 2000
wrapped
nested $(line nested) 1 7000"
    run hwcount report --annotate main sites.json
    assert_line --regexp ' 30 +3 +=> work$'
    assert_line --partial 'self 5 (<0.1%), total 9,335 (100.0%), 1 call'
}

@test "--callers has each line's calls, and those of a function by itself" {
    assert_equal "$(rows sites caller --callers work)" "nested null 1 7000
main null 4 2030
wrapper null 1 300"
    run hwcount report --callers work sites.json
    assert_line --regexp " 30 +3 +at sites.c:$(line thrice)$"
    assert_line --regexp " 300 +1 +wrapper .*at sites.c:$(line 'in wrapper') "
    run hwcount report --no-inline --callers nested sites.json
    assert_line --regexp "^ +50 +nested \(recursive\) at sites.c:"
    run hwcount report --csv --no-inline --callers nested sites.json
    assert_line --regexp '^caller,nested,.*,50'
}

@test "an inlined function's total has its callees, under recursion too" {
    run hwcount report --top 0 sites.json
    assert_line --regexp ' 3\.3% +wrapper \(inlined\)'
    assert_line --regexp ' 75\.0% +go_down \(inlined\)'
    assert_equal "$(rows sites subject --callers wrapper)" "wrapper null null 305"
    assert_equal "$(rows sites subject --callers go_down)" "go_down null null 7000"
}

@test "the callgrind file has each line's calls, recursive ones too" {
    hwcount report --callgrind out -o /dev/null sites.json
    run awk '/^calls=/ { calls = substr($1, 7); getline; if ($2 || calls == 50) print $1, calls, $2 }' out
    assert_line "$(line thrice) 3 30"
    assert_line "$(line once) 1 2000"
    assert_line "$(line nested) 1 7000"
    assert_line --regexp '^[0-9]+ 50 0$'
}

@test "calls have their lines in a run whose outputs need no addresses" {
    hwcount record --simulate -g -e "$work" --callgrind direct -o /dev/null ./sites
    run awk '/^calls=/ { calls = substr($1, 7); getline; print $1, calls, $2 }' direct
    assert_line "$(line thrice) 3 30"
    assert_line "$(line once) 1 2000"
}

# Level N below top() costs 3 * 2^(N-1) a call, and is called 2^(19-N) times. sweeps() adds three
# calls of level 10. even(6) makes (6^7 - 1) / 5 calls of even(), and a third as many of odd().
@test "with 2 million paths, every total and every caller's share is exact" {
    local level extra
    look_at paths.json
    holds '(.paths | length) < 140000 and (.notes | join("") | test("\\[folded\\]")) and .warnings == []'
    for level in 1 2 5 9 10 11 19; do
        extra=$((level > 10 ? 0 : level == 10 ? 3 : 3 << (9 - level)))
        totals "left_$level $(((1 << (19 - level)) + extra)) $((786432 + extra * (3 << (level - 1))))"
    done
    totals 'even 55987 74649' 'odd 18662 74648'
    assert_equal "$(rows paths caller --callers right_3)" "left_4 null 32864 394368
right_4 null 32864 394368"
    assert_equal "$(rows paths callee --callers odd)" "even null 55986 74646
work null 18662 18662"
    assert_equal "$(rows paths subject --callers sweep)" "sweep null null $((3 * (5 + 1536)))"
    assert_equal "$(rows paths call --annotate left_2 | cut -d' ' -f1,3,4 | sort)" "left_1 131456 394368
right_1 131456 394368"
}

@test "there, only thin stacks are folded, and they keep their innermost function" {
    hwcount report --no-inline --folded folded -o table paths.json
    grep -q ';main;top;.*\[folded\];left_0 ' folded
    assert_equal "$(awk '/;top;left_19;/ { sum += $NF } END { print sum }' folded)" 786432
    assert_equal "$(awk '/;top;left_19;right_18;left_17;left_16;/ { sum += $NF } END { print sum }' folded)" 98304
    assert_equal "$(awk '/;right_0 / { sum += $NF } END { print sum }' folded)" $((1048576 + 3072))
}

@test "a saved profile whose call sites disagree with its totals is refused" {
    jq '.call_sites[0].outermost = 1e9' sites.json >wrong.json
    run -125 hwcount report wrong.json
    says "adds up to"
    jq '.call_sites[0].function = 1e6' sites.json >wrong.json
    run -125 hwcount report wrong.json
    says "the position of one of .functions"
}
