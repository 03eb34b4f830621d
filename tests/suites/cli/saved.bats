#!/usr/bin/env bats
# Reading saved results, showing them again, and merging them.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

@test "every format-1 file opens, and loses nothing" {
    local file format
    for file in "$tests"/fixtures/format-1/*.json*; do
        hwcount report --json --ticks "$file" >again
        look_at again
        holds_all_of "$file"
        for format in --csv --markdown --ticks; do
            [[ $(hwcount report $format "$file") ]]
        done
    done
    [[ $format ]]
}

# Reads CSV, and prints every cell. Of those that differ from run to run, it prints whether they are empty.
steady_cells() {
    /usr/bin/python3 -c 'import csv, sys
for row in csv.DictReader(sys.stdin):
    for name in "elapsed_ns", "user_ns", "system_ns", "max_rss_bytes":
        row[name] = bool(row[name])
    print(*row.items(), sep="\n")'
}

steady_text() {
    sed -E 's/ +[0-9.]+ .?\/s +| +/ /g; /elapsed/d'
}

@test "a saved result prints as a fresh one does" {
    load ../../fixtures/scripted/machine
    machine '0 * * 3000 500'
    pmu cpu 4
    local mode options events=(-e 'cycles,ipc,faults,PAPI_L1_STM' --metric 'x=faults / faults')
    for mode in --repeat=3 '-a --per-cpu' ''; do
        read -ra options <<<"$mode"
        $hwcount --json -o saved "${options[@]}" "${events[@]}" true
        $hwcount --csv "${options[@]}" "${events[@]}" true | steady_cells >fresh
        grep -qF "('value', '6000')" fresh
        hwcount report --csv saved | steady_cells | diff fresh -
    done
    assert_equal "$(hwcount report --csv saved | sed -n 2p | cut -d, -f19-22)" \
        "$(jq -r '[.elapsed_ns, .user_ns, .system_ns, .max_rss_bytes] | @csv' saved)"
    assert_equal "$(hwcount report saved | steady_text)" "$($hwcount -o - "${events[@]}" true | steady_text)"
}

@test "reformatting, CRLF, a byte order mark and unknown fields change nothing" {
    hwcount --json -o saved -r 2 -e faults --metric 'one=faults / faults' true
    jq -S '.extra = [1] | .events[0].extra = {}' saved | sed '1s/^/\xef\xbb\xbf/; s/$/\r/' >mangled
    hwcount report saved >expected
    hwcount report mangled | diff expected -
    jq -c . saved | hwcount report - | diff expected -
}

@test "the lines of -I read as their totals, also as a baseline" {
    hwcount --json -o lines -I 1 -e "$(watch)" -- known writes 5000
    json report lines
    holds '.kind == "stat" and .events[0].value == 5000'
    jq . lines >pretty
    json check --baseline pretty -- known writes 5000
    head -n -1 lines >short
    refused "short:$(wc -l <lines): the file is cut short" report short
}

@test "a bad file is refused with its name, the place and the cause" {
    hwcount --json -o good -r 2 -e faults true
    head -n 9 good >bad
    refused "bad:10: not JSON" report bad
    says "cut short"
    echo '{"results": []}' >bad
    refused "bad is not a result of hwcount" report bad
    jq '.format = 2' good >bad
    refused "upgrade hwcount" report bad
    jq '.events[0].value = "many"' good >bad
    refused "bad: .events[0].value must be a number" report good bad
    jq '.events[0].value *= 2' good >bad
    refused "the mean of its samples" report bad
    cat good good >bad
    refused "more follows" report bad
    truncate -s 257M bad
    refused "256 MiB" report bad
    refused "Is a directory" report .
    jq '.stacks |= [.[0] | .value = 8e18 | ., ., .]' "$tests/fixtures/format-1/record.json" >bad
    refused "bad: .stacks must be a list whose values add up" report bad
}

@test "merging gives the sum, the spread and the outlier, and no sum that would be false" {
    local writes=(500 510 90 505) rank
    for rank in 0 1 2 3; do
        SLURM_PROCID=$rank hwcount --json -o 'out.%r' -e "$(watch)" --metric "half=$(watch) / 2" \
            --metric "one=$(watch) / $(watch)" -- known writes "${writes[rank]}"
    done
    json report out.*
    holds '.results == 4 and (.events[0] | [.value, .min, .max, .mean, .outlier.rank] == [1605, 90, 510, 401.25, 2])'
    holds '[.events[1, 2] | .value, .mean] == [802.5, 200.625, null, 1]'
    jq '.events[0].scope = "all" | del(.events[1, 2]) | .exit.code = 1' out.1 >other
    json report out.* other
    holds '[.events[] | .value, .mean] == [range(6) | null] and all(.events[].reason; test("other"))'
    holds '[.warnings[] | select(test("different commands") | not)] | length == 2'
}

@test "each rank of mpirun writes its own file" {
    cat >ranks.c <<'END'
#include <mpi.h>
#include <sys/mman.h>
int main(int argc, char **argv)
{
    int rank;
    char *memory = mmap(0, 1 << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    madvise(memory, 1 << 30, MADV_NOHUGEPAGE);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long i = 0; i < 10000 && rank == 2; i++)
        memory[i << 16] = 1;
    return MPI_Finalize();
}
END
    mpicc.openmpi -o ranks ranks.c
    allow_mpirun
    timeout 120 mpirun.openmpi -n 4 hwcount --json -o 'out.%r.json' -e faults -- ./ranks
    json report out.{0,1,2,3}.json
    holds '.events[0] | .outlier.rank == 2 and .max - .min > 9000'
}

@test "a merge conflict is called that, in any saved file" {
    hwcount check --baseline baseline --update -e faults true
    hwcount record -e faults --json -o profile true
    hwcount --json -o ticks -I 5 -e faults sleep 0.05
    sed -i '5s/.*/<<<<<<< HEAD\n&\n=======\n&\n>>>>>>> topic/' baseline
    sed -i '0,/^ *{"name".*/s//<<<<<<< HEAD\n&\n=======\n&\n>>>>>>> topic/; s/$/\r/' profile
    sed -i '2s/^/<<<<<<< HEAD\n/' ticks
    refused "baseline:5: the file has an unresolved merge conflict" check --baseline baseline --update true
    refused "merge conflict" report profile
    refused "ticks:2: the file has an unresolved merge conflict" report ticks
}

@test "JSON that is nearly all brackets is refused in little memory" {
    local head item
    for head in '[' '{"format": 1, "kind": "stat", "events": [' '{"format": 1, "kind": "record", "threads": ['; do
        for item in '{}' '[]' '""' 0 '{"a":0}'; do
            { echo "$head" && yes "$item," | tr -d '\n' | head -c 20M; } >large
            run -125 prlimit --as=$((200 << 20)) "${HWCOUNT_PLAIN_BUILD-$HWCOUNT_BUILD}/src/hwcount" report large
            says "not a result of hwcount"
        done
    done
}
