"""Reads the tables of expected values, asks hwcount, and prints a line of TAP for each check."""

import csv
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(os.environ["HWCOUNT_BUILD"])
outcomes = []


def rows(name):
    with open(Path(__file__).with_name(name + ".tsv"), newline="") as file:
        table = list(csv.DictReader(file, delimiter="\t"))
    assert table
    return table


def check(title, got, expected):
    outcomes.append(got == expected)
    print("ok" if got == expected else "not ok", len(outcomes), title)
    if got != expected:
        print(f"#   expected {expected}\n#   got      {got}")


def run(*arguments, program="src/hwcount", **environment):
    return subprocess.run([BUILD / program, *arguments], env=os.environ | environment,
                          capture_output=True, text=True)


def events_of(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["events"]


def explain(name, **environment):
    (event,) = events_of("explain", "--json", name, **environment)
    return event


def config_of(event):
    return event["attr"] and int(event["attr"]["config"], 16)


def on_machine(files, *arguments, **environment):
    """Runs hwcount on the scripted kernel, whose machine has these files."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            path = Path(folder, re.sub("^cpu/", "sys/bus/event_source/devices/cpu/", name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        return events_of(*arguments, program="tests/hwcount-scripted", HWCOUNT_MACHINE=folder,
                         **environment)
