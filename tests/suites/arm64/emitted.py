"""emitted.py LOG: checks QEMU's log of the code cache for the faults that QEMU itself forgives.

The log has each instruction as QEMU first meets it, and again whenever it has been changed, and the
registers before each time that it runs. It covers the cache, and the engine's dc and ic.
"""

import re
import sys
from collections import Counter
from pathlib import Path

LINE = 64
CACHE = range(0x1540000000, 0x1548000000)
FLUSHES = {0xd50b7b20: "dc", 0xd50b7520: "ic"}


def is_jump(word):
    return word >> 26 == 5


def is_access(word):
    return word & 0x0a000000 == 0x08000000


def is_exclusive(word):
    return word & 0x3f800000 == 0x08000000 and word & 0x80200000 != 0x00200000


def steps(log):
    """Yields the address, the word and the registers of each instruction that runs."""
    words = {}
    pattern = (r"^0x(\w+): +(?:\nOBJD-T: (\w{8})|(\w{8}) )|"
               r"^ ?PC=(\w+) ((?:.*X\d\d=.*\n)+)")
    for address, as_bytes, as_number, pc, registers in re.findall(pattern, log, re.M):
        if address:
            words[int(address, 16)] = (int(as_number, 16) if as_number else
                                       int.from_bytes(bytes.fromhex(as_bytes), "little"))
        else:
            yield int(pc, 16), words[int(pc, 16)], registers


def check(log):
    seen, last_run = Counter(), {}
    cleaned, dropped = {}, {}  # by line, when it was cleaned: last, and before its last ic
    since_load = None  # the accesses since an exclusive load
    for time, (pc, word, registers) in enumerate(steps(log), 1):
        if pc not in CACHE:
            line = int(re.search(f"X{word & 31:02}=(\\w+)", registers)[1], 16) // LINE
            if FLUSHES[word & ~31] == "dc":
                cleaned[line] = time
            else:
                dropped[line] = cleaned.get(line, 0)
            continue
        when, old = last_run.get(pc, (0, None))
        if word != old:
            assert dropped.get(pc // LINE, 0) > when, f"{pc:#x} ran as {word:#x} with no flush"
            assert old is None or is_jump(old) and is_jump(word), f"{pc:#x} was {old:#x}"
            seen["new" if old is None else "patched"] += 1
        last_run[pc] = time, word
        if is_exclusive(word) and not word >> 22 & 1:
            assert since_load == 0, f"{since_load} accesses came before the store at {pc:#x}"
            seen["pairs"] += 1
            since_load = None
        elif is_exclusive(word):
            since_load = 0
        elif is_access(word) and since_load is not None:
            since_load += 1
    return seen


if __name__ == "__main__":
    counts = check(Path(sys.argv[1]).read_text())
    print(counts["new"], counts["patched"], counts["pairs"])
