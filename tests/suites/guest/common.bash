# shellcheck shell=bash
# What the guests share. Each boots Debian's own kernel under QEMU's emulation, without a
# network, and runs a job: a shell script in which `try NAME COMMAND...` keeps the command's output
# and status. Booting is the cost, so one boot serves a whole file of tests, which look at results.

guest=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
cache=$HWCOUNT_BUILD/../guests/bookworm
root=$BATS_FILE_TMPDIR/root
results=$BATS_FILE_TMPDIR/results

# can_be_had FUNCTION TOOL...: for setup_file. FUNCTION fetches what the guest needs. If it fails or a
# tool is missing, so does this, and each test is skipped; in CI, each fails.
can_be_had() {
    local tool problem=
    mkdir -p "$cache" "$root"/{bin,dev,etc,proc,sys,tmp,results} "$results"
    cd "$BATS_FILE_TMPDIR" || return
    for tool in apt-get cpio "${@:2}"; do
        command -v "$tool" >/dev/null || problem="$tool is not installed"
    done
    [[ $problem ]] || "$1" >fetch.log 2>&1 || problem="its packages: $(tail -n 1 fetch.log)"
    export GUEST_PROBLEM=$problem
    [[ -z $problem ]]
}

setup() {
    [[ -z $GUEST_PROBLEM || ${CI-} != true ]] || fail "no guest: $GUEST_PROBLEM"
    [[ -z $GUEST_PROBLEM ]] || skip "no guest: $GUEST_PROBLEM"
    cd "$BATS_TEST_TMPDIR" || return
}

# The guests run Debian 12 on every host: the tests know its kernel's symbols and behaviour. Only
# the mirror is the host's.
write_sources() {
    local mirror
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || fail "apt knows no Debian mirror; run 'apt-get update'" || return
    mkdir -p apt/{lists,archives}/partial apt/empty
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm main" >apt/sources.list
}

# guest_apt ARCHITECTURE PROGRAM ARG...: with those sources, and a private and empty state.
guest_apt() {
    "$2" -qq -oAPT::Architecture="$1" -oAPT::Architectures="$1" -oDebug::NoLocking=1 \
        -oDir::Etc::SourceList="$PWD/apt/sources.list" -oDir::Etc::SourceParts="$PWD/apt/empty" \
        -oDir::State::Lists="$PWD/apt/lists" -oDir::State::status=/dev/null \
        -oDir::State::extended_states="$PWD/apt/states" -oDir::Cache="$PWD/apt" \
        -oAPT::Default-Release= -oAPT::Sandbox::User="$(id -un)" "${@:3}"
}

# with_lock NAME COMMAND...: test files run side by side, and share the cache.
with_lock() {
    { flock 9 && "${@:2}"; } 9>"$cache/$1.lock"
}

fetch_amd64() {
    [[ $(uname -m) == x86_64 ]] || fail "an x86 guest needs an x86-64 host" || return
    with_lock amd64 fetch amd64
}

# fetch ARCHITECTURE PACKAGE...: unpacks the kernel, busybox, and these packages with the libraries
# that they need, in $cache/ARCHITECTURE. Nothing is installed on the host.
fetch() {
    local image package
    [[ ! -d $cache/$1 ]] || return 0
    write_sources && guest_apt "$1" apt-get update &&
        image=$(guest_apt "$1" apt-cache depends "linux-image-cloud-$1" | grep -om1 'linux-image-[0-9].*') &&
        guest_apt "$1" apt-get install -y --download-only --no-install-recommends busybox-static "${@:2}" &&
        guest_apt "$1" apt-get download "$image" || return
    for package in ./*.deb apt/archives/*.deb; do
        dpkg -x "$package" unpacked || return
    done
    mv unpacked/boot/vmlinuz-* unpacked/kernel &&
        cp "$(find unpacked -type f -path '*/bin/busybox')" unpacked/busybox &&
        rm -rf unpacked/{,usr/}lib/modules unpacked/usr/share && mv unpacked "$cache/$1"
}

# add_library SYSTEM NAME: copies a library of the system at SYSTEM, and those that it needs.
add_library() {
    local path
    [[ ! -e $root/lib/$2 ]] || return 0
    path=$(find "$1"/{,usr/}lib/*-linux-gnu/ -maxdepth 1 -name "$2" -print -quit)
    install -D "$path" "$root/lib/$2"
    add_needs "$1" "$path"
}

add_needs() {
    local name
    for name in $(readelf -d "$2" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        add_library "$1" "$name"
    done
}

# add_program SYSTEM FILE...
add_program() {
    local file
    for file in "${@:2}"; do
        cp "$file" "$root/bin/"
        add_needs "$1" "$file"
    done
}

# pack ARCHITECTURE JOB: writes ./initrd.
pack() {
    install "$cache/$1/busybox" "$root/bin/"
    install "$guest/init" "$root/"
    cp "$2" "$root/job"
    ln -sfn lib "$root/lib64"
    printf '%s\n' root:x:0:0::/:/bin/sh tester:x:1000:1000::/tmp:/bin/sh >"$root/etc/passwd"
    chmod -R a+rX "$root"
    (cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >initrd
}

# shellcheck disable=SC2034 # used by each guest
qemu_options=(-accel tcg -m 512 -nodefaults -nic none -display none -no-reboot -initrd initrd
    -serial file:console -chardev 'file,id=results,path=results.tgz' -device 'pci-serial,chardev=results')

unpack_results() {
    tar -xzf results.tgz -C "$results" || fail "the guest gave no results: $(tail -n 30 console)"
}

# outcome NAME [STATUS]: checks the status of a case, 0 by default, and sets $output to all it said.
outcome() {
    output=$(cat "$results/$1".{out,err})
    # shellcheck disable=SC2034 # assert_line reads it
    mapfile -t lines <<<"$output"
    [[ $(<"$results/$1.status") == "${2-0}" ]] || fail "status $(<"$results/$1.status"): $output"
}

# result NAME: looks at the JSON of a case that succeeded.
result() {
    outcome "$1"
    look_at "$results/$1.out"
}
