#!/usr/bin/env bats
# A fault in an event table fails the build, with its file and line.
load ../helpers

# fault 'MESSAGE' LINE...: the last line is at fault, after five sound ones.
fault() {
    printf '%s\n' 'family f | F' 'layout type=4' 'field mask bits=0-3 | M' 'event e | E' \
        '  mask a bit=0 | A' "${@:2}" >table.txt
    run -1 /usr/bin/python3 -B "$tests/../eventdb/compiler" out.c presets.h table.txt
    assert_output "table.txt:$((4 + $#)): $1"
    [[ ! -e out.c ]]
}

@test "a duplicate" {
    fault "duplicate event 'e'" 'event E | Again'
    fault "duplicate mask 'a'" 'mask A bit=1 | Again'
}

@test "an overlapping bit" {
    fault "mask 'b' overlaps mask 'a'" 'mask b bit=0 | B'
    fault "field 'g' overlaps field 'mask'" 'field g bits=3-4 | G'
    fault "0x10 does not fit its field" 'mask b bit=4 | B'
}

@test "a dangling name" {
    fault "there is no event 'x'" 'derived d | D' 'formula = e + x'
    fault "e has no mask 'z'" 'derived d | D' 'formula = e:z'
    fault "there is no cpu 'vax'" 'equivalent on=vax exact = e'
}

@test "a formula that is malformed, ungraded or circular" {
    fault "malformed formula 'e +'" 'derived d | D' 'formula = e +'
    fault "grade it 'exact' or 'approximate'" 'equivalent = e'
    fault "cycle: d -> d" 'derived d | D' 'formula = d * 2'
}

@test "a slip of the pen" {
    fault "unknown kind of record 'evnt'" 'evnt x | X'
    fault "unknown or repeated attribute 'defalt'" 'mask b bit=1 defalt | B'
    fault "'event' needs a description after '|'" 'event x'
}

@test "a table saved with CRLF and a byte order mark compiles alike" {
    local tables=("$tests"/../eventdb/{cpus,generic}.txt)
    /usr/bin/python3 -B "$tests/../eventdb/compiler" plain.c presets.h "${tables[@]}"
    sed '1s/^/\xef\xbb\xbf/; s/$/\r/' "${tables[1]}" >windows.txt
    /usr/bin/python3 -B "$tests/../eventdb/compiler" windows.c presets.h "${tables[0]}" windows.txt
    cmp plain.c windows.c
}
