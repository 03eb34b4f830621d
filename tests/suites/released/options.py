"""options.py SUBCOMMAND: each spelling of an option that the release took must keep its meaning.

A meaning is shown by a run: an option's value, the other arguments, and what must then be true.
"""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROFILE = f"{HERE}/../../fixtures/format-1/record.json"
COUNT = ["-j", "-e", "faults"]
APPEND = ["sh", "-c", "echo run >>made"]
OPERANDS = {"stat": ["true"], "list": ["sim-loads"], "explain": ["sim-loads"], "doctor": [],
            "compare": ["--repeat=1", "true", "true"], "record": ["true"], "report": [PROFILE],
            "check": ["--repeat=1", "--baseline=baseline", "true"]}


class Run:
    def __init__(self, arguments):
        for name in "made", "new":
            Path(name).unlink(missing_ok=True)
        done = subprocess.run(["hwcount", *arguments], capture_output=True, text=True, timeout=120)
        self.status, self.out, self.text = done.returncode, done.stdout, done.stdout + done.stderr
        self.made = Path("made").read_text() if Path("made").exists() else ""

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def result(self):
        """The result of the first command, whatever the subcommand."""
        return self.json.get("result") or self.json.get("results", [self.json])[0]

    @property
    def names(self):
        return [event["name"] for event in self.result["events"]]

    def refused(self, text):
        return self.status == 125 and text in self.text


def shared_meanings(command):
    usual = OPERANDS[command]
    fresh = ["--repeat=1", "--update", "--baseline=new", "true"] if command == "check" else usual
    counted = {"compare": ["sh -c 'echo run >>made'", "true"],
               "check": ["--baseline=baseline", *APPEND]}.get(command, APPEND)
    asleep = {"compare": ["sleep 60", "true"],
              "check": ["--baseline=baseline", "sleep", "60"]}.get(command, ["sleep", "60"])
    return {
        "--help": (None, [], lambda run: run.status == 0 and "--json  " in run.out),
        "--usage": (None, [], lambda run: run.status == 0 and "[--json]" in run.out),
        "--version": (None, [], lambda run: run.status == 0 and run.out.startswith("hwcount ")),
        "--json": (None, usual, lambda run: run.json["format"] == 1),
        "--csv": (None, usual, lambda run: run.out.startswith("kind,")),
        "--markdown": (None, usual, lambda run: "\n|" in run.out),
        "--output": ("made", ["-j", *usual], lambda run: json.loads(run.made)["format"] == 1),
        "--event": ("minor-faults", ["-j", *fresh], lambda run: "minor-faults" in run.names),
        "--metric": ("x=faults * 2", ["-j", *fresh], lambda run: "x" in run.names),
        "--metrics": ("nothing", usual, lambda run: run.refused("sets: ipc")),
        "--simulate": ("=sometimes", usual, lambda run: run.refused("never, auto, always")),
        "--cache-model": ("l1d=3K:7", ["--simulate", *usual], lambda run: run.refused("l1d")),
        "--passes": (None, [*COUNT, *fresh], lambda run: run.result["passes"] == 1),
        "--repeat": ("3", [*COUNT, *counted], lambda run: run.made.count("run") == 3),
        "--warmup": ("2", [*COUNT, "-r1", *counted], lambda run: run.made.count("run") == 3),
        "--strict": (None, ["-e", "faults,l2unit-req-reject", *fresh],
                     lambda run: run.refused("--strict")),
        "--timeout": ("10", ["-e", "faults", *asleep],
                      lambda run: run.status == 124 or run.refused("ran into --timeout")),
        "--top": ("1", [PROFILE], lambda run: "many" in run.out and "few" not in run.out),
        "--folded": ("made", usual, lambda run: "<svg" not in run.made and run.made),
        "--flamegraph": ("made", usual, lambda run: "<svg" in run.made),
        "--pid": ("4194303", [], lambda run: run.refused("process 4194303")),
    }


def stat_meanings():
    return {
        "--simulate": (None, [*COUNT, "-e", "instructions", "true"],
                       lambda run: run.json["events"][1]["source"] == "simulated"),
        "--all-cpus": (None, [*COUNT, "--per-cpu", "true"], on_cpus(os.cpu_count())),
        "--cpu": ("0", [*COUNT, "--per-cpu", "true"], on_cpus(1)),
        "--per-cpu": (None, [*COUNT, "-C0", "true"], on_cpus(1)),
        "--cgroup": ("nowhere", [*COUNT, "true"], lambda run: run.refused("cgroup")),
        "--tid": ("4194303", [], lambda run: run.refused("thread 4194303")),
        "--delay": ("1", [*COUNT, "true"], lambda run: run.json["delay_ns"] == 1000000),
        "--interval": ("1", [*COUNT, "sleep", "0.01"], lambda run: '"interval"' in run.out),
        "--no-inherit": (None, [*COUNT, "true"], lambda run: run.json["no_inherit"]),
        "--per-thread": (None, [*COUNT, "true"], lambda run: len(run.json["threads"]) == 1),
        "--regions": (None, [*COUNT, "marked", "+a", "-a"],
                      lambda run: run.json["regions"][0]["name"] == "a"),
    }


def on_cpus(count):
    return lambda run: (run.refused("perf_event_paranoid") and os.geteuid()
                        or len(run.json["cpus"]) == count)


def list_meanings():
    return {
        "--available": (None, ["-j", "l2unit"],
                        lambda run: run.names and "l2unit-req-reject" not in run.names),
        "--family": ("sim", ["-j"], lambda run: {name[:4] for name in run.names} == {"sim-"}),
        "--complete": ("page-fau", [], lambda run: run.out == "page-faults\n"),
    } | explain_meanings()


def explain_meanings():
    # Nothing is counted, so the model is taken and has no effect.
    return {"--cache-model": ("l1d=16K:4", ["-j", "sim-loads"],
                              lambda run: run.names == ["sim-loads"])}


def compare_meanings():
    once = [*COUNT, "-r1"]
    return {
        "--budget": ("1", [*COUNT, "sleep 0.002", "true"], lambda run: run.result["runs"] == 3),
        "--prepare": ("sh -c 'echo run >>made'", [*once, "true", "true"],
                      lambda run: run.made.count("run") == 2),
        "--shell": (None, [*once, "echo run >made", "true"], lambda run: run.made == "run\n"),
        "--show-output": (None, [*once, "expr 1234560 + 7", "true"],
                          lambda run: "1234567\n" in run.text),
        "--threshold": ("25", [*once, "true", "true"], lambda run: run.json["threshold"] == 0.25),
    }


def check_meanings():
    return {
        "--baseline": ("baseline", ["-j", "true"], lambda run: run.json["baseline"] == "baseline"),
        "--max-increase": ("25", ["-j", *OPERANDS["check"]],
                           lambda run: run.json["comparisons"][0]["threshold"] == 0.25),
        "--update": (None, [*COUNT, "-r1", "--baseline=made", "true"], lambda run: run.made),
    }


def record_meanings():
    pages = [*COUNT, "known", "pages", "50"]
    return {
        "--simulate": (None, ["-j", "known", "pages", "1"],
                       lambda run: run.json["source"] == "simulated"),
        "--event": ("faults", ["-j", "true"], lambda run: run.json["event"] == "faults"),
        "--count": ("7", pages, lambda run: run.json["period"] == 7),
        "--frequency": ("99", ["-j", "true"], lambda run: run.json["frequency"] == 99),
        "--call-graph": ("fp", pages, lambda run: run.json["call_graph"] == "fp"),
        "--lines": (None, pages, lambda run: any(f.get("lines") for f in run.json["functions"])),
        # No server is named, so none is contacted, and all that shows is that it takes no value.
        "--debuginfod": (None, pages, lambda run: run.json["command"][0] == "known"),
        "--folded": ("made", pages, lambda run: "<svg" not in run.made and run.made),
        "--flamegraph": ("made", pages, lambda run: "<svg" in run.made),
        "--top": ("1", pages[1:], lambda run: run.status == 0 and run.text.count("  known\n") == 1),
    }


def report_meanings():
    return {"--ticks": (None, ["-j", f"{HERE}/saved/ticks.jsonl"],
                        lambda run: '"interval"' in run.out)}


def spellings(row, value):
    """The option with its value after '=' and with the value apart, and the letter."""
    words = [row["option"]] + ([row["letter"]] if row["letter"] != "-" else [])
    if value is None:
        return [[word] for word in words]
    if value.startswith("="):
        return [[row["option"] + value]]
    return [[f"{row['option']}={value}"]] + [[word, value] for word in words]


def is_true(meaning, run):
    try:
        return meaning(run)
    except (ValueError, LookupError, TypeError):
        return False


def main(command):
    meanings = shared_meanings(command) | globals().get(f"{command}_meanings", dict)()
    with open(HERE / "options.tsv", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["subcommand"] == command]
    assert rows
    os.environ.pop("DEBUGINFOD_URLS", None)
    Run([*COUNT, "-o", "baseline", "true"])
    faults = []
    for row in rows:
        value, others, meaning = meanings[row["option"]]
        for words in spellings(row, value):
            run = Run([command, *words, *others])
            if not is_true(meaning, run):
                faults.append(f"hwcount {command} {' '.join(words + others)}: "
                              f"status {run.status}: {run.text[:300]}")
                break
    sys.exit("\n".join(faults) or None)


main(sys.argv[1])
