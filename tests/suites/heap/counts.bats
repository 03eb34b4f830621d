#!/usr/bin/env bats
# The heap's events, counted and gated. The programs' comments work the expected values out.
load programs

# counts [ALLOCATIONS, BYTES, PEAK, LEAKED] ARG...
counts() {
    json -e "$heap_events" "${@:2}"
    holds "[.events[].value] == $1"
}

story='[2021, 1220000, 1010000, 20000]'

@test "allocations, bytes, the peak and leaks are exact" {
    counts "$story" -- blocks story
    holds '.events[] | .source == "simulated" and .match != "approximate"'
}

@test "each of malloc's kin counts once, and realloc never holds both blocks" {
    counts '[9, 511000, 366000, 256000]' -- blocks kinds
}

@test "a call that fails gives no block, and leaves realloc's alone" {
    counts '[2, 30, 30, 10]' -- blocks failures
}

@test "many blocks can be held at once" {
    counts '[300000, 7200000, 7200000, 0]' -- blocks many 300000
}

@test "signals do not change the counts" {
    counts '[200000, 6400000, 48, 0]' -- blocks signals 100000
}

@test "threads can free each other's blocks" {
    json -e "$heap_events" -- blocks threads 0
    local bare
    bare=$(query -c '[.events[].value]')
    json -e "$heap_events" -- blocks threads 20000
    holds --argjson bare "$bare" '[.events[].value] | .[0] - $bare[0] == 160000 and
        .[1] - $bare[1] == 80000 * 64 and .[3] == $bare[3] and .[2] - $bare[2] <= 5 * 48 and .[2] > 0'
}

@test "a child of fork holds its parent's blocks, but does not leak them again" {
    counts '[31, 1030000, 1010000, 30000]' -- blocks forks
}

@test "the peak of several processes is that of the largest" {
    json -e sim-peak-heap -- sh -c 'blocks story; blocks kinds; blocks story'
    holds '.events[0].value == 1010000'
}

@test "--inside counts the blocks that the function allocates, wherever they are freed" {
    counts '[20, 20000, 20000, 20000]' --inside leak -- blocks story
    counts '[2000, 200000, 100, 0]' --inside churn -- blocks story
}

@test "static programs are followed, with glibc and with musl" {
    for compiler in gcc musl-gcc; do
        command -v $compiler || skip "needs $compiler"
        $compiler -O2 -static -pthread -o static "$sources/blocks.c"
        counts "$story" --inside story -- ./static story
        counts '[9, 511000, 366000, 256000]' --inside kinds -- ./static kinds
    done
}

@test "a stripped static program has no counts, and its other events stay" {
    gcc -O2 -s -static -pthread -o stripped "$sources/blocks.c"
    json --simulate -e sim-allocations,instructions -- ./stripped story
    holds '.events[0] | .value == null and (.reason | test("stripped has no function named malloc"))'
    holds '.events[1].value > 0'
    json --simulate -e sim-allocations,instructions -- sh -c './stripped story; true'
    holds '.events[0] | .match == "approximate" and (.notes[0] | test("stripped has no function"))'
    holds '.events[1].match != "approximate"'
}

@test "other allocators are followed, in C and in C++" {
    for name in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2; do
        needs_library $name
        counts "$story" --inside story -- env LD_PRELOAD="$library" blocks story
        counts '[9, 511000, 366000, 256000]' --inside kinds -- env LD_PRELOAD="$library" blocks kinds
        counts '[105, 19492, 8000, 4000]' --inside main -- env LD_PRELOAD="$library" objects all
    done
}

@test "each form of new counts once, linked either way" {
    counts '[105, 19492, 8000, 4000]' --inside main -- objects all
    g++ -O2 -std=c++17 -static -o static "$sources/objects.cc"
    counts '[105, 19492, 8000, 4000]' --inside main -- ./static all
}

@test "a program's own new counts as the blocks that it cuts its objects from" {
    cat >pool.cc <<'C'
#include <cstdlib>
char *pool;
__attribute__((noipa)) void *operator new(std::size_t size) { return (pool += size) - size; }
__attribute__((noipa)) void operator delete(void *, std::size_t) noexcept {}
int main() {
    pool = (char *)malloc(8000);
    for (long *volatile each, i = 0; i < 1000; i++) delete (each = new long);
}
C
    g++ -O0 -o pool pool.cc
    counts '[1, 8000, 8000, 8000]' --inside main -- ./pool
}

@test "Rust's allocations are followed" {
    rustc -O -g "$sources/boxes.rs"
    counts '[102, 13800, 8000, 5000]' --inside boxes::work -- ./boxes
}

@test "real programs agree with memcheck and with DHAT" {
    command -v valgrind || skip "needs valgrind"
    local options=(--run-libc-freeres=no --run-cxx-freeres=no) command
    echo 'create table t(a); insert into t select hex(value) from generate_series(1, 5000);
        create index i on t(a);' >work.sql
    for command in "sqlite3 -init work.sql :memory: .quit" "objects all"; do
        # shellcheck disable=SC2086 # the command is several words
        {
            valgrind "${options[@]}" $command 2>&1 | tr -d , >memcheck
            valgrind --tool=dhat --dhat-out-file=/dev/null "${options[@]}" $command 2>&1 | tr -d , >dhat
            counts "[$(grep -oP 'usage: \K\d+' memcheck), $(grep -oP '\d+(?= bytes allocated)' memcheck),
                $(grep -oP 't-gmax: +\K\d+' dhat), $(grep -oP 'in use at exit: \K\d+' memcheck)]" -- $command
        }
    done
}

@test "check gates the heap's events, and names the function that allocates more" {
    cat >grow.cc <<'C'
void *volatile sink;
__attribute__((noinline)) void same() { for (int i = 0; i < 50; i++) delete (int *)(sink = new int); }
__attribute__((noinline)) void grower() { for (int i = 0; i < N; i++) sink = new int[100]; }
int main() { same(); grower(); }
C
    g++ -O1 -DN=100 -o grow grow.cc
    hwcount check --update -e "$heap_events" --baseline base.json -- ./grow
    hwcount check --baseline base.json -- ./grow
    g++ -O1 -DN=200 -o grow grow.cc
    run -1 hwcount check --baseline base.json -- ./grow
    assert_line --regexp 'grower'
    refute_line --regexp 'operator new'
}

@test "regions have their allocations, and no leaks; the library needs the heap followed" {
    cat >marked.c <<'C'
#include <hwcount.h>
#include <stdlib.h>
void *volatile sink;
int main(int argc, char **argv) {
    if (argc > 1)
        return hwcount_open(&(struct hwcount_set *){0}, argv[1], 0, NULL) != 0;
    for (int i = 0; i < 3; i++) {
        hwcount_region_begin("three");
        sink = malloc(100);
        hwcount_region_end("three");
    }
}
C
    gcc -o marked marked.c -I"$tests/../include" -L"$HWCOUNT_BUILD/src/lib" -Wl,-rpath,"$HWCOUNT_BUILD/src/lib" -lhwcount
    json --regions -e sim-allocations,sim-allocated-bytes,sim-leaked-bytes -- ./marked
    holds '[.regions[0].events[].value] == [3, 300, null]'
    json_exits 1 --simulate -e instructions -- ./marked sim-allocations
    json_exits 1 -e sim-allocations -- ./marked sim-leaked-bytes
    json -e sim-allocations -- ./marked sim-allocated-bytes
}
