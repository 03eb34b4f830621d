#!/usr/bin/env bats
# What is built and installed.
load ../helpers

@test "the program needs only libc and jansson to start" {
    run -0 sh -c "readelf -d '$HWCOUNT_BUILD/src/hwcount' | grep -o 'lib[a-z]*\.so' | grep -v libdl | sort | xargs"
    assert_output "libc.so libjansson.so"
}

@test "meson installs the program, the schema and the manual" {
    meson install -C "$HWCOUNT_BUILD" --no-rebuild --quiet --destdir "$PWD/to"
    run -0 to/usr/local/bin/hwcount --version
    assert_output --regexp '^hwcount [0-9]'
    [[ -s to/usr/local/share/hwcount/hwcount.schema.json ]]
    man --warnings -M to/usr/local/share/man hwcount hwcount-events >pages 2>warnings
    assert_equal "$(cat warnings)" ""
    grep -q '^EXIT STATUS' pages
}

@test "the manual describes every option" {
    local command option
    for command in $(hwcount --help | sed -n '/^Subcommands/,$s/^  \([a-z]*\) .*/\1/p'); do
        for option in $(hwcount "$command" --help | grep -oE -- '--[a-z][a-z-]+' | grep -v usage); do
            grep -qF -- "*$option*" "$tests/../man/hwcount.1.scd" || fail "$command $option"
        done
    done
    [[ $command && $option ]]
}

@test "a folder includes only folders that come before it" {
    local folder allowed=
    cd "$tests/../src"
    for folder in base sys event plan count result lib run profile report cli sim; do
        allowed+=${allowed:+|}$folder
        run -1 sh -c "grep -r '#include \"' $folder | grep -vE '\"($allowed)/'"
    done
}

@test "MIN and MAX, which evaluate twice, are given no call that can answer otherwise the second time" {
    run -1 grep -rE '\b(MIN|MAX)\(.*(clock_now|_tend|read)\(' "$tests/../src"
}
