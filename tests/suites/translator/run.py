"""run.py [NAME...]: runs each function of scenarios/ natively and simulated, in TAP."""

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


class Skipped(Exception):
    pass


def run(folder, *command):
    """Returns the output and the status as a shell shows it. Each run starts with no files."""
    shutil.rmtree(folder / "work", ignore_errors=True)
    (folder / "work").mkdir()
    done = subprocess.run(command, cwd=folder / "work", env=ENVIRONMENT, timeout=60, check=False,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return done.stdout, done.returncode if done.returncode >= 0 else 128 - done.returncode


def simulate(folder, command, native, events, *options):
    result = run(folder, BUILD / "src" / "hwcount", "--simulate", "--json", "-o", folder / "counts",
                 "-e", ",".join(events), *options, "--", *command)
    assert result == native, f"natively {native}, but simulated {result}"
    return json.loads((folder / "counts").read_text())["events"]


def compare_with_stepping(folder, command, native):
    result = run(folder, HERE / "oracle", folder / "stepped", *command)
    assert result == native, f"natively {native}, but stepped {result}"
    lines = (folder / "stepped").read_text().splitlines()
    stepped = {name: int(count) for name, count in map(str.split, lines)}
    # Loads and stores, and the models, each make the simulator emit other code.
    for events in (list(stepped)[:-2], list(stepped), [*stepped, "cache-misses"]):
        for each in simulate(folder, command, native, events, "--simulated-cpu=native"):
            expected = stepped.get(each["name"], each["value"])
            assert each["value"] == expected, f"{each}, but stepping gives {expected}"


def check(folder, name, expectation):
    for linking in ("static", "dynamic"):
        command = [HERE / f"scenarios-{linking}", name]
        native = run(folder, *command)
        if native[1] == SKIPPED:
            raise Skipped(native[0].decode().strip())
        assert b"FAILED" not in native[0], f"natively {native}"
        if expectation == "stepped" and linking == "static":
            compare_with_stepping(folder, command, native)
            continue
        [event] = simulate(folder, command, native, ["instructions"])
        if expectation.startswith("refused "):
            assert event["value"] is None and expectation[8:] in event["reason"], event
        elif expectation != "unchanged":
            assert event["value"], event


def main():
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
