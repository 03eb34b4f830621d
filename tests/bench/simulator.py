"""The simulator beside Valgrind's own tools."""

import random
import tempfile

from timing import query, race, show

CACHES = "--I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64"
CACHEGRIND = "valgrind --tool=cachegrind --cachegrind-out-file=/dev/null"


def compare(title, command, has_goals):
    tools = (
        "", "valgrind --tool=none", "hwcount --simulate -e instructions,branches --",
        "hwcount --simulate -e instructions,branches,PAPI_BR_TKN,PAPI_BR_NTK --",
        f"{CACHEGRIND} --cache-sim=no --branch-sim=yes",
        "hwcount --simulate -e instructions,PAPI_L1_DCA,cache-references,cache-misses --",
        f"{CACHEGRIND} --cache-sim=yes {CACHES}")
    alone, none, ours, directed, theirs, our_caches, their_caches = race(
        5, *(f"{tool} {command}" for tool in tools))
    show(f"{title}: alone, ms", alone.ms)
    show(f"{title}, instructions and branches: times the program alone", ours.ms / alone.ms)
    show(f"{title}, instructions and branches: times --tool=none", ours.ms / none.ms, 1.2)
    show(f"{title}, instructions and branches: times cachegrind", ours.ms / theirs.ms,
         0.6 if has_goals else None)
    show(f"{title}, and taken and not taken: times --tool=none", directed.ms / none.ms)
    show(f"{title}, and taken and not taken: times cachegrind", directed.ms / theirs.ms)
    show(f"{title}, caches: times the program alone", our_caches.ms / alone.ms)
    show(f"{title}, caches: times cachegrind", our_caches.ms / their_caches.ms, 1)


def run():
    print("simulator")
    ours, none = race(20, "hwcount --simulate -e instructions -- /bin/true",
                      "valgrind --tool=none /bin/true")
    show("start-up, ms", ours.ms)
    show("start-up: times --tool=none", ours.ms / none.ms)
    compare("sqlite3", query(200000), True)
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(20000)]
    with tempfile.NamedTemporaryFile("w") as text:
        print(*chance.choices(words, k=3000000), file=text, flush=True)
        compare("zstd", f"zstd -c -5 --single-thread {text.name}", False)
