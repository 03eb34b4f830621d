#!/usr/bin/env bats
# bats file_tags=long
# Installed copies, each built from this tree in its own way, and used with its source gone.
load ../helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    git init -q origin
    git -C "$tests/.." ls-files -z --cached --others --exclude-standard |
        tar -C "$tests/.." --null --ignore-failed-read -cT - | tar -xC origin
    git -C origin add .
    git -C origin -c user.name=test -c user.email=test@example.org commit -qm 'This tree'
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    git clone -q "file://$BATS_FILE_TMPDIR/origin" source
    cp source/examples/loop.c source/tests/suites/library/classic.c .
}

# install_from FOLDER MESON-OPTION...
install_from() {
    meson setup build "$1" --prefix "$PWD/some where" --libdir lib -Dwerror=true "${@:2}"
    meson install -C build --quiet
    rm -rf source build "$1"
    mv "some where" prefix
}

# works PREFIX: it counts, simulates, records, and links programs.
works() {
    local flags
    hwcount=$1/bin/hwcount
    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name hwcount.pc)")
    LD_LIBRARY_PATH=$(dirname "$PKG_CONFIG_PATH")
    export PKG_CONFIG_PATH LD_LIBRARY_PATH
    local variables=(--define-variable=prefix="$1")

    read -ra flags < <(pkg-config "${variables[@]}" --cflags --libs hwcount)
    gcc -std=c99 -Wall -Wextra -pedantic -Werror loop.c "${flags[@]}" -o loop
    g++ -Wall -Wextra -pedantic -Werror -x c++ loop.c -x none "${flags[@]}" -o loop++
    readelf -d loop | grep -qF '[libhwcount.so.0]'
    # The archive must not clash with a program's own names.
    echo 'int arena_free, db_find, kernel_open;' >own.c
    read -ra flags < <(pkg-config "${variables[@]}" --static --cflags --libs hwcount)
    gcc loop.c own.c "${flags[@]/#-lhwcount/-l:libhwcount.a}" -o loop-static
    read -ra flags < <(pkg-config "${variables[@]}" --cflags --libs hwcount-papi)
    gcc -std=c99 -Wall -Wextra -pedantic -Werror classic.c "${flags[@]}" -lpapi -o classic
    g++ -Wall -Werror -x c++ classic.c -x none "${flags[@]}" -o classic++
    [[ ! -e $1/include/papi.h ]]

    needs_counters
    for program in loop loop++ loop-static; do
        run -0 "./$program" page-faults
        assert_output --regexp '^(25[5-7]|1[5-7]) page-faults$'
    done
    json --regions -e faults ./loop
    holds '.regions[0].name == "fill"'
    json record -e faults ./loop
    holds '.functions[0].name == "main"'
    [[ $(uname -m) == x86_64 ]] || return 0
    run -0 --separate-stderr "$hwcount" --simulate ./classic
    assert_output 3.000
}

@test "from a clone, with gcc" {
    install_from source
    works "$PWD/prefix"
    for page in "$tests"/../man/*.scd; do
        man --warnings -M prefix/share/man "$(basename "$page" .scd)"
    done >pages 2>warnings
    assert_equal "$(cat warnings)" ""
    grep -q '^EXIT STATUS' pages
    grep -q hwcount_accum pages
    [[ -s prefix/share/hwcount/hwcount.schema.json ]]
    assert_equal "$(nm -D --defined-only prefix/lib/libhwcount.so | grep -oP ' T \K(?!hwcount_papi_)\w+' | sort)" \
        "$(grep -oP '^HWCOUNT_API \w+ \K\w+' prefix/include/hwcount.h | sort)"
}

@test "from a release tarball, with clang" {
    meson setup source/build source
    meson dist -C source/build --no-tests
    tar -xf source/build/meson-dist/hwcount-*.tar.xz
    # The other two builds are optimised, which takes twice as long.
    CC=clang install_from hwcount-* --bindir=bin --libexecdir=lib/private -Doptimization=0 -Ddebug=false
    works "$PWD/prefix"
}

@test "from Debian packages" {
    (cd source && dpkg-buildpackage -b -us -uc -J2 >../log 2>&1) || fail "$(tail -n 30 log)"
    rm -rf source
    for package in ./*hwcount{,0,-dev}_*.deb; do
        [[ ! -e $package ]] || dpkg -x "$package" root
    done
    dpkg -f hwcount_*.deb Depends | grep -q 'libpfm4.*libdw1'
    dpkg -f libhwcount0_*.deb Depends | grep -q libpfm4
    [[ -s root/usr/share/zsh/vendor-completions/_hwcount && -s root/usr/share/bash-completion/completions/hwcount ]]
    works "$PWD/root/usr"
}
