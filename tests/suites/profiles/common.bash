# shellcheck shell=bash
# What the tests of profiles share. Most count page faults, whose number is known, and not time.
load ../helpers

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

needs_program() {
    command -v "$1" >/dev/null || skip "needs $1"
}

needs_x86_64() {
    [[ $(uname -m) == x86_64 ]] || skip "needs x86-64"
}

# build PROGRAM OPTION...: compiles tests/suites/profiles/PROGRAM.c with $CC, or gcc.
build() {
    "${CC:-gcc}" -o "$1" "$here/$1.c" "${@:2}"
}

# faults ARG...: records page faults in user mode, and leaves the stacks in the file "folded".
# Small copies of the stacks all fit in an ordinary user's buffer, however late it is read.
faults() {
    json record -e faults:u --call-graph auto,2048 --folded folded "$@"
}

# stack_has PATTERN AMOUNT: the folded stacks that match add up to that.
stack_has() {
    local sum
    sum=$(grep -E -- "$1 [0-9]+\$" folded | awk '{ sum += $NF } END { print sum + 0 }')
    [[ $sum == "$2" ]] || fail "$sum, not $2, in stacks like $1: $(sort -t' ' -k2,2nr folded | head -n 5 | cut -c1-400)"
}

# as_ordinary_user COMMAND...: root lends its test's folder and a copy of hwcount to nobody, or to $uid.
as_ordinary_user() {
    ((EUID == 0)) || { "$@"; return; }
    [[ -e bin ]] || { mkdir bin && cp "$(command -v hwcount)" bin && chmod 777 . && chmod go+x "$BATS_RUN_TMPDIR"; }
    PATH=$PWD/bin:$PATH setpriv --reuid="${uid:-65534}" --regid=65534 --clear-groups env "$@"
}

# line_of PROGRAM TEXT
line_of() {
    grep -nF -- "$2" "$here/$1.c" | cut -d: -f1
}
