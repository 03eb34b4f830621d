#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq has variables too
# record --by data. misses.c works the expected values out; a mebibyte has 16,384 lines.
load programs

# amount NAME: an expression for the row of data whose name matches.
amount() {
    echo '([.rows[] | select(.kind == "data" and (.name | test("'"$1"'"))) | .self] | add)'
}

@test "misses go to a global, to the heap by its allocation, and to the stack" {
    json record --by data -e L1-dcache-load-misses -- misses arrays
    holds "$(amount '^table$') == 4 * 16384"
    holds "$(amount '^heap from make_index') == 2 * 16384"
    holds "$(amount '^heap from make_rows') == 3 * 16384"
    holds "$(amount '^.stack.$') | . >= 16384 and . < 16384 + 200"
    holds '([.rows[] | select(.kind == "data") | .self] | add) == .sum.value'
    holds --argjson line "$(line_of misses.c 'the index */')" \
        '.rows[] | select(.name | startswith("heap from make_index")) | .line == $line'
}

@test "the table says who reads the data, and where it came from" {
    run -0 hwcount record --by data -e L1-dcache-load-misses --top 3 -- misses arrays
    assert_line --regexp '65,536 +table +misses$'
    assert_line --regexp "49,152 +in scan \(misses.c:$(line_of misses.c 'one in eight')\)"
    assert_line --regexp '49,152 +from arrays \(misses.c:[0-9]+\) < main'
}

@test "every kind of miss adds up, and so do the cycles that they cost" {
    local event
    for event in cache-misses dTLB-load-misses sim-l2-load-misses sim-cycles-memory L1-icache-load-misses; do
        json record --by data -e $event -- misses arrays
        holds '([.rows[] | select(.kind == "data") | .self] | add) == .sum.value and .sum.value > 0'
    done
    holds '[.rows[] | select(.kind == "data") | .name] == ["[code]"]'
    json record --by data -e LLC-load-misses,dTLB-load-misses,instructions -- misses arrays
    holds '.rows[] | select(.name == "table") | .self == 16384 and (.others[0] | . >= 1024 and . <= 1028) and .others[1] == null'
    json record --by data -- misses arrays
    holds '.event == "sim-cycles-memory"'
    holds "$(amount '^table$|^heap from make|^.stack.$') > 0.5 * .sum.value"
}

@test "the line that threads fight over is named, with the words that they write" {
    json record --by data -e sim-sharing-misses -- misses fight 500
    holds "$(amount '^counters$') | . >= 990 and . <= 1000"
    holds '.rows[] | select(.kind == "cache-line" and (.name | endswith("at offset 128, 136"))) | .self >= 990'
    holds --argjson line "$(line_of misses.c 'they fight here')" \
        '.rows[] | select(.kind == "access" and .line == $line) | .self >= 990'
}

@test "a container is named by its user, a mapping by its maker, and a copy by both its ends" {
    cat >kinds.cc <<'C'
#include <sys/mman.h>
#include <vector>
enum { SIZE = 1 << 20 };
namespace space { char source[SIZE]; }
__attribute__((noinline)) long read_all(const volatile char *bytes, long size) {
    long sum = 0;
    for (long i = 0; i < size; i += 64) sum += bytes[i];
    return sum;
}
__attribute__((noinline)) void fill(std::vector<char> &bytes) { bytes.resize(SIZE); asm volatile(""); }
__attribute__((noinline)) char *arena() {
    char *volatile start = (char *)mmap(0, 4 * SIZE, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start;
}
int main() {
    std::vector<char> bytes;
    char *mapped = arena(), *from = space::source, *to = mapped;
    long size = SIZE;
    fill(bytes);
    munmap(mapped + SIZE, SIZE);
    asm volatile("rep movsb" : "+S"(from), "+D"(to), "+c"(size) : : "memory");
    return read_all(bytes.data(), SIZE) + read_all(mapped, SIZE) + read_all(mapped + 2 * SIZE, 2 * SIZE);
}
C
    local flags
    for flags in -O0 "-O2 -static"; do
        # shellcheck disable=SC2086 # several words
        g++ $flags -g -o kinds kinds.cc
        json record --by data -e L1-dcache-load-misses,L1-dcache-store-misses -- ./kinds
        holds "$(amount '^heap from fill .kinds.cc:10.$') | . >= 16384 and . < 16390"
        holds '.rows[] | select(.name | startswith("mapping from arena")) | [.self, .others[0]] == [3 * 16384, 16384]'
        holds "$(amount '^space::source$') | . >= 16384 and . <= 16385"
    done
}

@test "a saved profile keeps its data, and one without says how to get it" {
    hwcount record --by data -e cache-misses,L1-dcache-load-misses --export-json saved.json -o fresh -- misses arrays
    hwcount report --by data saved.json | diff - fresh
    json report --by data -e L1-dcache-load-misses saved.json
    holds '.rows[0] | .name == "table" and .self == 4 * 16384'
    hwcount record --simulate -e cache-misses --json -o plain.json -- misses arrays
    refused "record a miss event with --by data" report --by data plain.json
    refused "--by data needs a miss event" record --by data -e instructions -- true
}
