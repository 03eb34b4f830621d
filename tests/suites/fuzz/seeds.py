"""seeds.py PARSER FOLDER: writes sound inputs for the fuzzer to start from."""

import struct
import sys
from pathlib import Path

TESTS = Path(__file__).parents[2]


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def ring_record(kind, misc, body, stream=0):
    header = struct.pack("<IHH", kind, misc, len(body) + 8)
    return words(stream << 8 | len(body) // 8 + 1) + header + body


def journal_record(kind, counts=()):
    body = words(*counts) + b"name\0\0\0\0"
    return struct.pack("<4I2Q", kind, 32 + len(body), 7, 7, 0, (1 << len(counts)) - 1) + body


def card(name):
    side = words(0, 3, 0, 0, 500, 1000, 900, 40, 1000, 1000)
    return struct.pack("<4I128s16s", 7, 1, 1, 1, name, b"thread") + side + side


RING = (ring_record(10, 0, words(7, 0x1000, 0x4000, 0, 1, 2, 3, 5) + b"/a/b.so\0" + words(7, 1))
        + ring_record(7, 0, words(7 << 32 | 8, 8, 2, 8, 2))
        + ring_record(9, 2, words(0x2000, 8, 3, 1, 3, 2**64 - 512, 0x2000, 0x3000,
                                  2, 0x9000, 0x9000, 0x2000, 32, 0x9010, 0x2100, 0, 0x2200, 32)))
# Two samples whose periods add up to 2**64 + 1.
WRAPPING = b"".join(ring_record(9, mode, words(0x2000, 8, 3, 2**63 + mode - 1)) for mode in (1, 2))
# A thread blocks, is woken, runs, is preempted and runs again.
SWITCHES = (ring_record(14, 1 << 13, words(8 << 32 | 8, 10))
            + ring_record(9, 1, words(0, 0, 20, 36, 0, 0, 8 << 32, 0), stream=3)
            + b"".join(ring_record(14, misc, words(8 << 32 | 8, time))
                       for misc, time in ((0, 30), (3 << 13, 40), (0, 50))))
EVENT_FILES = TESTS / "suites/events/files"
SEEDS = {
    "event-files": [file.read_bytes() for file in sorted(EVENT_FILES.glob("**/*.*"))],
    "events": [line.split("\t")[0] for line
               in (TESTS / "suites/golden/p4-vectors.tsv").read_text().splitlines()[1::10]]
    + ["{cycles,cs}:u,r01c4:pp", "software/config=2,name=x/k", "mem:0x404018/8:w", "sched:sched_x",
       "skl::L2_RQSTS:MISS:c=1", "merced-l3-reads:data,threshold=1", "l1d=48K:12,line=64", "'a' b"],
    "formulas": ["a=(instructions + 2) * branches / 1e3;b=a - elapsed", "x=PAPI_BR_PRC:u * -3"],
    "formats": ["config:0-7,32-35", "config2:63", "config1"],
    "saved": [file.read_bytes() for file in (TESTS / "fixtures/format-1").iterdir()],
    "rings": [RING + bytes(extra) for extra in range(6)] + [WRAPPING]
    + [RING + SWITCHES + bytes(extra) for extra in range(7)],
    "journals": [journal_record(0) + journal_record(3, range(32)) + journal_record(2)],
    "regions": [card(b"one") + card(b"two") + card(b"one")],
}

for number, seed in enumerate(SEEDS.get(sys.argv[1], [])):
    Path(sys.argv[2], f"seed-{number}").write_bytes(seed.encode() if type(seed) is str else seed)
