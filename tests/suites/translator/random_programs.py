"""random_programs.py BUILD SECONDS [FIRST_SEED]: tries random programs for so long, in TAP.

Each must end with the same registers, flags and memory natively and simulated, and have the counts
that single-stepping gives, also while a timer interrupts it. The files of one that fails are kept.
"""

import json
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generator import Generator

# A copy reaches its data by an absolute address, relative to rip, or through a borrowed register.
ADDRESSES = [0x400000, 0x555555554000, 0x200000000000]
# What on_tick and the restorer run, in random_frame.S.
TICK = {"sim-instructions": 10, "sim-branches": 1, "sim-returns": 1, "sim-loads": 4,
        "sim-stores": 2}
ALL_EXACT = (1 << 19) - 1
LONG_RUN, TIMER_US = 3000000, 100
# After so many rounds most of a program runs in hot traces.
HOT_ROUNDS = 30000


class Program:
    def __init__(self, build: Path, seed: int, folder: Path) -> None:
        self.build, self.folder = build, folder
        can_rewrite = seed % 4 == 3
        generator = Generator(seed, can_rewrite)
        self.is_fast = not generator.uses_kernel and not can_rewrite
        (folder / "body.s").write_text(generator.program())
        address = ADDRESSES[seed % len(ADDRESSES)]
        layout = ("-Wl,-N,-Ttext=" if can_rewrite else "-Wl,-Ttext-segment=") + hex(address)
        subprocess.run(["gcc", "-nostdlib", "-static", layout, "-Wl,--build-id=none", "-I.",
                        '-DBODY="body.s"', "-o", "program", Path(__file__).resolve().with_name(
                            "random_frame.S")], cwd=folder, check=True, capture_output=True)

    def run(self, tool: list[str], rounds: int, timer: int = 0, watched: int = 0) -> bytes:
        return subprocess.run([*tool, "./program"], input=struct.pack("3Q", rounds, timer, watched),
                              cwd=self.folder, stdout=subprocess.PIPE, check=True,
                              timeout=60).stdout

    def step(self, rounds: int) -> dict[str, int]:
        self.run([f"{self.build}/tests/suites/translator/oracle", "stepped"], rounds)
        lines = (self.folder / "stepped").read_text().splitlines()
        return {name: int(count) for name, count in map(str.split, lines)}

    def simulate(self, events: list[str], rounds: int, timer: int, watched: int) -> dict[str, int]:
        """Checks the final state, and returns the counts without those of the timer's handler."""
        state = self.run([f"{self.build}/src/hwcount", "--simulate", "--json", "-o", "counts",
                          "-e", ",".join(events), "--"], rounds, timer, watched)
        native = self.run([], rounds)
        differences = [at for at in range(8, len(native), 8)
                       if state[at:at + 8] != native[at:at + 8]]
        assert native and not differences, f"the state differs at the offsets {differences[:8]}"
        ticks = int.from_bytes(state[:8], "little")
        assert bool(ticks) == bool(timer), f"the timer ticked {ticks} times"
        values = json.loads((self.folder / "counts").read_text())["events"]
        assert all(each["value"] is not None for each in values), values[0]["reason"]
        return {each["name"]: each["value"] - ticks * TICK.get(each["name"], 0) for each in values}


def check(program: Program) -> None:
    stepped = program.step(2)
    branches = [name for name in stepped if name not in ("sim-loads", "sim-stores")]
    # Each of these makes the simulator emit other code.
    ways = [(branches, 0), (list(stepped), 0), (list(stepped), ALL_EXACT),
            ([*stepped, "cache-misses", "branch-misses"], 0)]
    rounds = LONG_RUN // stepped["sim-instructions"] + 2
    # A run that is too long to step must count the same with the timer as without.
    untimed = program.simulate(list(stepped), rounds, 0, 0)
    for length, timer, expected in ((2, 0, stepped), (rounds, TIMER_US, untimed)):
        for events, watched in ways:
            counts = program.simulate(events, length, timer, watched)
            wrong = {name: (counts[name], count) for name, count in expected.items()
                     if counts.get(name, count) != count}
            assert not wrong, f"{length} rounds, {len(events)} events, watched {watched}: {wrong}"
    if program.is_fast:
        # A program that watches its counts has no counters, and so gets no hot traces.
        cold = program.simulate(branches, HOT_ROUNDS, 0, ALL_EXACT)
        hot = program.simulate(branches, HOT_ROUNDS, TIMER_US, 0)
        assert hot == cold, f"hot traces count {hot}, and first ones {cold}"


def passes(build: Path, seed: int) -> bool:
    folder = Path(tempfile.mkdtemp(prefix=f"random-program-{seed}-"))
    try:
        check(Program(build, seed, folder))
    except (AssertionError, subprocess.SubprocessError) as error:
        print(f"not ok - random program {seed}, in {folder}: {error}",
              getattr(error, "stderr", None) or "", flush=True)
        return False
    shutil.rmtree(folder)
    return True


def main() -> int:
    build, deadline = Path(sys.argv[1]).resolve(), time.monotonic() + float(sys.argv[2])
    seed = first = int(sys.argv[3]) if sys.argv[3:] else int(time.time()) * 1000
    # Twelve in a row have every layout.
    while seed < first + 12 or time.monotonic() < deadline:
        if not passes(build, seed):
            return 1
        seed += 1
    print(f"ok - {seed - first} random programs, from seed {first}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
