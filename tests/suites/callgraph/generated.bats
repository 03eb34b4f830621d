#!/usr/bin/env bats
# bats file_tags=sanitized
# Generated code in the simulator's profiles. Each figure is worked out from generated.c.
load ../helpers
load programs

setup_file() {
    needs_simulator
    gcc -O1 -D_GNU_SOURCE -o "$BATS_FILE_TMPDIR/generated" "$sources/generated.c"
}

# profile OPTION... WAY
profile() {
    hwcount record --simulate -e "$work" --json -o profile.json "${@:1:$#-1}" ./generated "${*: -1}" >maps
    xargs rm -f <maps
    look_at profile.json
}

@test "names come from a map or a jitdump, in a child of fork and in a memfd too" {
    local way option
    for way in map dump child memfd; do
        for option in --no-inline -g; do
            profile $option $way
            assert_equal "$way $(query -c '[.functions[] | select(.self > 0) | [.name, .self]]')" \
                "$way"' [["loop",3000],["tail",300],["leaf",30]]'
        done
    done
}

@test "code that is reached by a jump has its own calls and its own callees" {
    profile -g map
    totals 'entry 3 3330' 'loop 3 3330' 'leaf 3 30' 'main 1 3330'
    run hwcount report --callers leaf profile.json
    assert_line --regexp ' 30 +3 +loop '
}

@test "under LuaJIT, all that a script costs is below its entry" {
    hwcount record --simulate -g --json -o profile.json luajit -e '
        local t = {}
        for i = 1, 100000 do t[i % 100] = tostring(i) .. string.rep("x", i % 7) end'
    look_at profile.json
    holds '(.functions[] | select(.name == "lua_cpcall").total) / .sum.value | . > 0.95 and . <= 1'
}
