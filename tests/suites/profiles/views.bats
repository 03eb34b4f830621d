#!/usr/bin/env bats
# The questions that a profile answers, and the formats that other tools read.
load common
load ../../fixtures/simulated/programs

save_shares() {
    hwcount record --json -o saved -g -e faults:u "$@" shares pages
}

@test "--sort and --by choose the order and the rows, and --per-thread breaks threads down" {
    save_shares
    run -0 --separate-stderr hwcount report --csv --sort total --top 0 saved
    assert_line --index 1 --regexp '^function,(_start|__libc_start.*),[0-9],120[0-9][0-9],'
    json report --by binary saved
    holds '.rows[0] | (.name | test("/shares$")) and .self >= 12000 and .self < 12010'
    json record -e faults:u --per-thread shares threads
    holds '[.rows as $r | range($r | length) | select($r[.].kind == "thread") | $r[. + 1] | [.name, .self]][:3]
        == [["many", 9000], ["some", 2000], ["few", 1000]]'
    json record -e faults:u --by process --flamegraph picture -- sh -c 'shares pages; shares sort; true'
    holds '[.rows[:2][] | [(.name | test("^shares \\(pid")), (.self / 1000 | floor)]] == [[true, 12], [true, 1]]'
    hwcount report --flamegraph picture "$document" >/dev/null
    grep -q '<title>shares: 13,' picture
    refused "--by is function, binary" report --by file saved
}

@test "--callers gives callers and callees, inlined ones too, and suggests a name" {
    save_shares
    json report --callers 'all_*' saved
    holds '[.rows[1:][] | [.kind, .name, (.total / 10 | floor * 10)]] == [["caller", "main", 12000],
        ["callee", "many", 9000], ["callee", "some", 2000], ["callee", "few", 1000]]'
    refused "all_three" report --callers all_thre saved
    build inlined -O2 -g
    run -0 hwcount record -e faults:u --call-graph auto,2048 --callers middle ./inlined
    assert_line --regexp '100.0% .* 400 +outer '
    assert_line --regexp '75.0% .* 300 +leaf \(inlined\)'
    run -125 hwcount record --json -o kept -e faults:u --callers nothing ./inlined
    jq -e '.functions[0].self == 400' kept
}

@test "--annotate gives lines and instructions, and after a rebuild still the lines" {
    local id
    for id in sha1 none; do
        build inlined -O2 -g -Wl,--build-id=$id
        hwcount record --json -o saved -e faults:u ./inlined
        json report --annotate leaf saved
        holds --argjson line "$(line_of inlined '= 1;')" \
            '[.rows[] | select(.kind == "source" and .self > 0) | [.line, .self, (.name | test("= 1;"))]] == [[$line, 300, true]]'
        [[ $(uname -m) != x86_64 ]] ||
            holds '[.rows[] | select(.kind == "instruction" and .self > 0) | select(.name | test("^movb .0x01")) | .self] | add == 300'
        build inlined -O1 -g -Wl,--build-id=$id
        json report --annotate leaf saved
        holds '[.rows[] | select(.self > 0) | [.kind, .self]] == [["subject", 300], ["source", 300]]'
    done
    refused "version 0.1.0" report --annotate many "$tests/fixtures/format-1/record.json"
}

@test "the text of a source that was edited is never shown for the old lines" {
    cp "$here"/{inlined.c,pages.h,resident_code.h} .
    gcc -O2 -g inlined.c -o inlined
    hwcount record --json -o plain -e faults:u ./inlined
    hwcount record --json -o kept --source -e faults:u ./inlined
    sed -i '1i /* edited */' inlined.c
    gcc -O2 -g inlined.c -o inlined
    run -0 hwcount report --annotate leaf plain
    assert_line --regexp " 300 +inlined.c:$(line_of inlined '= 1;')\$"
    says "inlined.c has changed since"
    run -0 hwcount report --annotate leaf kept
    assert_line --regexp " 300 +inlined.c:$(line_of inlined '= 1;') .*= 1;"
    hwcount report --html page --source plain
    hwcount report --html unasked kept
    run -1 grep -l 'u003c 16' page unasked
    touch -d '1 hour ago' inlined
    run -0 hwcount record --annotate leaf -e faults:u ./inlined
    says "inlined.c was newer than the binary"
    refute_output --partial '= 1;'
}

@test "report answers --lines and --per-thread from a profile that was saved without them" {
    build inlined -O2 -g
    hwcount record --json -o saved -e faults:u ./inlined
    json report --lines saved
    holds --argjson line "$(line_of inlined '= 1;')" '.functions[0].lines | .[0].line == $line and map(.self) == [300, 100]'
    hwcount record --json -o saved -e faults:u shares threads
    json report --per-thread saved
    holds '[.rows[0, 1] | .kind] == ["thread", "thread-function"] and (.rows[1] | .name == "many" and .self == 9000)'
    hwcount --json -o counts -e faults true
    refused "need one profile" report --lines counts
    refused "counts calls" report --sort calls saved
}

@test "callgrind_annotate lists a function once when it is run beside the source" {
    needs_program callgrind_annotate
    cp "$here"/{inlined.c,pages.h,resident_code.h} .
    gcc -O2 -g inlined.c -o inlined
    faults --callgrind calls ./inlined
    assert_equal "$(callgrind_annotate --inclusive=yes --auto=no calls | grep -c 'inlined.c:outer')" 1
}

@test "under --simulate, each instruction has its exact count, at objdump's address" {
    needs_simulator
    assemble calls
    json record --simulate --annotate f ./calls
    holds '[.rows[] | select(.kind == "instruction") | [.name, .self]] == [["ret", 3000]]'
    holds --argjson address "$((0x$(nm calls | awk '$3 == "f" { print $1 }')))" '.rows[-1].address == $address'
}

@test "go tool pprof reads the amounts, the inlined functions and the lines" {
    needs_program go
    build inlined -O2 -g
    hwcount record --json -o saved -e faults:u --call-graph auto,2048 --pprof direct ./inlined
    hwcount report --pprof again saved
    cmp direct again
    gzip -t again
    run -0 env GOCACHE="$HWCOUNT_BUILD/go-cache" go tool pprof -top -lines -symbolize=none again
    assert_line --regexp "^ +300 .* 300 .* leaf .*inlined.c:$(line_of inlined '= 1;')"
    assert_line --regexp "^ +0 .* 400 .* main .*inlined.c:$(line_of inlined 'outer(fresh')"
}

@test "callgrind_annotate reads the amounts, and recursion counts once" {
    needs_program callgrind_annotate
    save_shares --callgrind calls
    run -0 callgrind_annotate --auto=no calls
    assert_line --regexp '^ *9,000 .*shares.c:many '
    build stacks -O0 -pthread
    faults --callgrind calls ./stacks deep 5 8
    run -0 callgrind_annotate --auto=no --inclusive=yes --threshold=100 calls
    assert_line --regexp "^ *$(query '.functions[] | select(.name == "descend").total') .*:descend "
}

@test "a saved profile is saved again unchanged, and one of 0.1.0 gives every format" {
    save_shares --lines
    hwcount report --json saved | cmp - saved
    run -0 hwcount report --callers all_three --html page --pprof pprof --callgrind calls --folded folded \
        "$tests/fixtures/format-1/record.json"
    assert_line --regexp '75.0% .* 9,000 +many '
    stack_has '^__libc_start_call_main;main;all_three;some' 2000
}

@test "a profile whose figures contradict each other is refused" {
    local change
    save_shares --lines
    for change in '.sum.value += 1' '.functions[0].self += 1' '.functions[0].total += 1' '.samples += 1' \
        '.functions[0].lines[0].self += 1' '.stacks[0].value += 1' 'del(.stacks[0])' '.paths[0].leaves[0][1] += 1' \
        '.truncated += 1' '.threads[0].value += 1' '.locations[0].function = 9999' '.paths[0].thread = 9'; do
        jq "$change" saved >bad
        refused "must be" report bad
    done
    jq '.functions[1].self = 1' "$tests/fixtures/format-1/record.json" >bad
    refused ".functions[1]" report bad
}
