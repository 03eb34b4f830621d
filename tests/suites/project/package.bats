#!/usr/bin/env bats
# What is built and installed.
load ../helpers

# needed_by FILE: the libraries that it names, but for those that older glibcs keep apart from libc.
needed_by() {
    readelf -d "$1" | grep NEEDED | grep -o 'lib[a-z]*\.so' | grep -vE 'lib(dl|rt|pthread)' | sort | xargs
}

@test "the program needs only libc to start, and jansson where there is no static one" {
    run -0 needed_by "$HWCOUNT_BUILD/src/hwcount"
    assert_output --regexp '^libc\.so( libjansson\.so)?$'
    assert_equal "$(needed_by "$HWCOUNT_BUILD/src/lib/libhwcount.so")" libc.so
}

# strays PATTERN FOLDER: prints each include of another folder's header that does not match.
strays() {
    grep -rnE '#\s*include "[^"]*/' "$2" | grep -vE "\"($1)" || true
}

@test "a folder includes only folders that come before it" {
    local folder allowed='' order=(base sys process symbols event plan count result simulate regions
        analyze frameworks lib papi profile run inspect format saved report options check cli)
    cd "$tests/../src"
    for folder in "${order[@]}"; do
        allowed+=${allowed:+|}$folder/
        [[ ! -d $folder ]] || assert_equal "$(strays "$allowed" "$folder")" ""
    done
    # Any other folder is the simulator's own executable, which shares only the protocol.
    for folder in */; do
        [[ " ${order[*]} " != *" ${folder%/} "* ]] || continue
        assert_equal "$(strays "$folder|sys/sim_protocol\.h" "$folder")" ""
    done
}

@test "MIN and MAX, which evaluate twice, are given no call that can answer otherwise the second time" {
    # The translator's clock follows the program's work, and so stands still in the engine.
    run -1 grep -rE --exclude-dir=translator '\b(MIN|MAX)\([^()]*(clock_now|_tend|read)\(' "$tests/../src"
}
