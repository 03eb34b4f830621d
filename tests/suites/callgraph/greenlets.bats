#!/usr/bin/env bats
# Switches that overwrite the stack on which they run. The figures are worked out from the sources.
load ../helpers
load programs

setup_file() {
    needs_simulator
    [[ $(uname -m) == x86_64 ]] || skip "such switches are followed on x86-64"
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O2 -g -o greenlets "$sources/greenlets.c"
    gcc -O2 -g -shared -fPIC -o liblinked.so "$sources/library.c"
    gcc -O2 -g -shared -fPIC -o libplugin.so -Dlibrary_function=plugin_function "$sources/library.c"
}

# inside FUNCTION COUNT COMMAND...
inside() {
    json --inside "$1" -e "$work" "${@:3}"
    assert_equal "$* $(query '.events[0].value')" "$* $2"
}

@test "each coroutine has paths of its own, however its frames are copied in" {
    local way
    for way in by_adding by_loading by_repeating by_popping; do
        json record --simulate -g --no-inline -e "$work" --folded folded ./greenlets $way
        assert_equal "$(sed 's/.*;main;/main;/' folded | sort)" "$(sort <<END
main;work 3
main;nest;work 1000
main;schedule;work 60000
start;light_job;work 3
start;heavy_job;work 300
start;nested_job;work 10
start;starting_job;work 100000
END
        )"
        totals 'light_job 1 3' 'heavy_job 1 300' 'schedule 1 60000' 'main 1 61003'
    done
}

@test "a function does not count while its frames are copied out" {
    local way
    for way in by_adding by_loading by_repeating by_popping; do
        inside light_job 3 ./greenlets $way
        inside heavy_job 300 ./greenlets $way
        inside schedule 60000 ./greenlets $way
        inside starting_job 100000 ./greenlets $way
    done
}

@test "Python's greenlets" {
    /usr/bin/python3 -c 'import greenlet' || skip "needs python3-greenlet"
    inside library_function 30 /usr/bin/python3 -I "$sources/greenlets.py"
    $hwcount record --simulate -g --no-inline -e "$work" --folded python.folded \
        /usr/bin/python3 -I "$sources/greenlets.py"
    assert_equal "$(grep -o '[a-z]*_function;work .*' python.folded | sort)" \
        $'library_function;work 30\nplugin_function;work 400'
}
