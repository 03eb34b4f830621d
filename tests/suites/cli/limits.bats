#!/usr/bin/env bats
# Each stated limit, under a cap on memory and time: just within it works, and past it is refused.
load ../helpers

setup() {
    needs_counters
    [[ $HWCOUNT_BUILD != *sanitized ]] || skip "a sanitizer reserves terabytes"
    cd "$BATS_TEST_TMPDIR" || return
    printf '#!/bin/sh\nulimit -v 400000; ulimit -t 20; exec hwcount "$@"\n' >capped
    chmod +x capped
    # shellcheck disable=SC2034 # used by the helpers
    hwcount=./capped
}

# repeated N TEXT [SEPARATOR]
repeated() {
    yes -- "$2" | head -n "$1" | paste -sd "${3-,}"
}

@test "4,096 events, and 64 KiB of their text" {
    json -e "$(repeated 4096 faults)" true
    holds '.events | length == 4096'
    refused 4096 -e "$(repeated 4097 faults)" true
    json explain "p4-branch-retired:$(repeated 13000 mmnp :)"
    refused "64 KiB" explain "p4-branch-retired:$(repeated 13200 mmnp :)"
}

@test "32 parentheses, 16 nested metrics, and 65,536 terms" {
    local i metrics=(--metric m0=faults)
    json --metric "x=$(repeated 32 '(' ' ') 1 $(repeated 32 ')' ' ')" true
    refused 32 --metric "x=$(repeated 33 '(' ' ') 1 $(repeated 33 ')' ' ')" true
    for i in $(seq 16); do metrics+=(--metric "m$i=m$((i - 1))"); done
    json "${metrics[@]:0:32}" true
    refused 16 "${metrics[@]}" true
    refused 65536 --metric "a=$(repeated 999 '1 +' ' ') 1" --metric "b=$(repeated 999 'a +' ' ') 1" true
}

@test "a pattern, a file, the runs, the commands and the counters of regions" {
    json list "$(repeated 512 '*' e)"
    refused 1024 list "$(repeated 513 '*' e)"
    refused "256 MiB" report /dev/zero
    repeated 100000 '[' ' ' >deep
    refused "not JSON" report deep
    refused 1000000 -r 1000001 true
    # shellcheck disable=SC2046 # one word each
    json compare -r 2 $(repeated 64 true ' ')
    # shellcheck disable=SC2046
    refused 64 compare $(repeated 65 true ' ')
    refused "64 counters" --regions -e "$(repeated 65 '{faults}')" true
}

@test "a file that is within its limit, but too much for the memory, is a clear error" {
    { echo '{"format": 1, "kind": "stat", "x": ['; repeated 1500000 '{"name":"page-faults","value":1000}'; echo ']}'; } >large
    refused "out of memory" report large
}
