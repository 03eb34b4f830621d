# shellcheck shell=bash
# For tests of the simulator.

needs_simulator() {
    [[ $(uname -m) == x86_64 ]] || skip "the simulator is for x86-64"
}

# assemble NAME GCC-OPTION...: builds ./NAME from this folder, or from standard input if it has none.
assemble() {
    local source=("$tests/simulated/$1".[Sc])
    [[ -e ${source[0]} ]] || source=(-I "$tests/simulated" -include frame.inc -x assembler-with-cpp -)
    gcc -nostdlib -static -o "$1" "${@:2}" "${source[@]}"
}

# counts FILE ARG...: each "EVENT COUNT" line of FILE holds, with all of them counted in one run.
counts() {
    [[ -s $1 ]]
    json --simulate -e "$(cut -d' ' -f1 "$1" | paste -sd,)" "${@:2}"
    assert_equal "$(query '.events[] | "\(.name) \(.value)"')" "$(cat "$1")"
}
