"""run.py [NAME...]: runs each function of scenarios/ natively and in each of MODES, in TAP.

run.py --modes prints the options of each mode on a line, for real/run.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(os.environ["HWCOUNT_BUILD"])
HERE = BUILD / "tests/suites/translator"
SKIPPED = 77
ENVIRONMENT = {"PATH": "/usr/bin:/bin"}

# The engine emits other code, or starts the program in another way, in each of these. The events
# are more to count besides the instructions, or None if the mode takes only one.
MODES = {
    "plain": (["--simulate"], []),
    "models": (["--simulate"], ["sim-loads", "cache-misses", "dTLB-load-misses", "branch-misses"]),
    "cycles": (["--simulate"], ["sim-cycles", "sim-syscalls"]),
    "heap": (["--simulate"], ["sim-allocations"]),
    "call graph": (["record", "--simulate", "-g"], None),
    "inside": (["--inside", "main"], []),
    "stable": (["--simulate", "--stable"], []),
}


class Skipped(Exception):
    pass


def run(folder, *command):
    """Returns the output and the status as a shell shows it. Each run starts with no files."""
    shutil.rmtree(folder / "work", ignore_errors=True)
    (folder / "work").mkdir()
    done = subprocess.run(command, cwd=folder / "work", env=ENVIRONMENT, timeout=60, check=False,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return done.stdout, done.returncode if done.returncode >= 0 else 128 - done.returncode


def simulate(folder, command, native, mode, events, *options):
    """Returns the counts of the events that the mode can take."""
    words, more = MODES[mode]
    events = events[:1] if more is None else list(dict.fromkeys([*events, *more]))
    result = run(folder, BUILD / "src" / "hwcount", *words, "--json", "-o", folder / "counts",
                 "-e", ",".join(events), *options, "--", *command)
    assert result == native, f"natively {native}, but in the mode {mode} {result}"
    counts = json.loads((folder / "counts").read_text())
    (folder / "counts").unlink()
    return [counts["sum"]] if more is None else counts["events"]


def compare_with_stepping(folder, command, native):
    result = run(folder, HERE / "oracle", folder / "stepped", *command)
    assert result == native, f"natively {native}, but stepped {result}"
    lines = (folder / "stepped").read_text().splitlines()
    stepped = {name: int(count) for name, count in map(str.split, lines)}
    # The last two are loads and stores, which also make the simulator emit other code.
    runs = [("plain", list(stepped)[:-2])]
    runs += [(mode, list(stepped)) for mode in ("plain", "models", "call graph")]
    # So does a count of instructions alone, in these modes.
    runs += [(mode, ["instructions"]) for mode in ("cycles", "stable")]
    for mode, events in runs:
        for each in simulate(folder, command, native, mode, events, "--simulated-cpu=native"):
            expected = stepped.get(each["name"], each["value"])
            assert each["value"] == expected, f"{mode}: {each}, but stepping gives {expected}"


def check_counted(folder, command, native, mode, expectation):
    event = simulate(folder, command, native, mode, ["instructions"])[0]
    if expectation.startswith("refused "):
        assert event["value"] is None and expectation[8:] in event["reason"], f"{mode}: {event}"
    elif expectation != "unchanged":
        assert event["value"], f"{mode}: {event}"


def check(folder, name, expectation):
    for linking, modes in (("static", ["plain"]), ("dynamic", MODES)):
        command = [HERE / f"scenarios-{linking}", name]
        native = run(folder, *command)
        if native[1] == SKIPPED:
            raise Skipped(native[0].decode().strip())
        assert b"FAILED" not in native[0], f"natively {native}"
        if expectation == "stepped" and linking == "static":
            compare_with_stepping(folder, command, native)
            continue
        for mode in modes:
            check_counted(folder, command, native, mode, expectation)


def main():
    if sys.argv[1:] == ["--modes"]:
        for words, more in MODES.values():
            print(*words, "-e", ",".join(["instructions", *(more or [])]))
        return 0
    if not (HERE / "oracle").exists():
        print("1..0 # skip the simulator was not built")
        return 0
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    listing = subprocess.check_output([HERE / "scenarios-static"], text=True)
    failures = 0
    for name, expectation in (line.split(" ", 1) for line in listing.splitlines()):
        if expectation == "helper" or (sys.argv[1:] and name not in sys.argv[1:]):
            continue
        try:
            with tempfile.TemporaryDirectory() as folder:
                check(Path(folder), name, expectation)
            print(f"ok - {name}", flush=True)
        except Skipped as why:
            print(f"ok - {name} # skip {why}", flush=True)
        except (AssertionError, subprocess.SubprocessError) as error:
            print(f"not ok - {name}: {error}", flush=True)
            failures += 1
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
