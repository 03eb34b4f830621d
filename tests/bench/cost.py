"""sim-cycles against real CPU time: on pairs of ways to do one job, and on Debian's programs."""

import json
import os
import random
import shlex
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean, median

from models import shorter_workloads
from timing import output_of, query, race, show

SOURCES = Path(__file__).resolve().parent / "pairs"
ROUNDS = 5
SHIFTS = (16, 1000, 4000)
SHIFTED = ("rows_or_columns", "hash_or_tree", "vector_or_list", "append_or_stream",
           "virtual_calls_grouped_or_mixed", "find_or_regex", "number_or_string_keys")

# The constants in eventdb/core.txt were fitted to the first of these, and never to the second.
FITTED_PROGRAMS = {
    "gzip": "gzip -c text",
    "xz": "xz -T1 -c short",
    "zstd": "zstd -c -5 --single-thread text",
    "sort": "sort --parallel=1 text",
    "md5sum": "md5sum long",
    "mawk": "mawk '{ for (i = 1; i < NF; i++) n[$i]++ } END { print length(n) }' text",
    "Python": "/usr/bin/python3 -c 'n = {}\nfor w in open(\"text\").read().split(): "
              "n[w] = n.get(w, 0) + 1'",
    "sqlite3": query(60000),
    "gcc": "gcc -O2 -S -o /dev/null loops.c",
}
UNSEEN_PROGRAMS = {
    "bzip2": "bzip2 -c text",
    "gunzip": "gzip -dc long.gz",
    "unxz": "xz -dc text.xz",
    "lz4": "lz4 -c long",
    "sha256sum": "sha256sum long",
    "base64": "base64 long",
    "wc": "wc -w long",
    "sed": r"sed -E 's/([a-z]+) ([a-z]+)/\2 \1/' text",
    "perl": "perl -ne '$n{$_}++ for split' text",
    "jq": "jq 'map(.value) | add' items.json",
    "bc": "bc -l pi.bc",
    "objdump": "objdump -d /bin/bash",
}


def write_inputs() -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(20000)]
    drawn = chance.choices(words, [1 / rank for rank in range(1, 20001)], k=800000)
    text = "".join(f"{' '.join(drawn[at:at + 8])} {chance.randrange(10**6)}\n"
                   for at in range(0, len(drawn), 8))
    files = {"text": text, "long": text * 8, "short": text[:1000000],
             "items.json": json.dumps([{"id": i, "name": drawn[i], "value": chance.random()}
                                       for i in range(50000)]),
             "pi.bc": "scale = 900; 4 * a(1)\nquit\n",
             "loops.c": "".join(f"int f{k}(int *a, int n) {{ int s = 0; for (int i = 0; i < n; i++)"
                                f" s += a[i] * {k} > n ? a[i] / {k + 1} : i; return s; }}\n"
                                for k in range(60))}
    for name, content in files.items():
        Path(name).write_text(content, encoding="ascii")
    subprocess.run("gzip -k long && xz -1 -k text", shell=True, check=True)


def build(program: str, objects: Iterable[str], *options: str) -> None:
    subprocess.run(["g++", "-O2", *options, SOURCES / "main.cpp", *objects, "-o", program],
                   check=True)


def cpu_seconds(command: str) -> float:
    with subprocess.Popen(shlex.split(command), stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return usage.ru_utime + usage.ru_stime


def simulate(command: str, options: str = "") -> dict[str, int]:
    cpu_seconds(f"hwcount --simulate --strict --json -o result.json -e sim-cycles,instructions "
                f"{options} -- {command}")
    events = json.loads(Path("result.json").read_text(encoding="utf-8"))["events"]
    return {event["name"]: event["value"] for event in events}


def measure(commands: list[str], has_threads: bool = False) -> dict[str, list[float]]:
    """Each command's CPU time, from rounds that are spread out, and its two estimates."""
    rounds = [[cpu_seconds(each) for each in commands] for _ in range(ROUNDS)]
    counts = [simulate(each, "--stable=safe" if has_threads else "") for each in commands]
    # In their fastest run, threads may have shared a CPU, and so never have fought for a line.
    return {"time": [median(times) if has_threads else min(times) for times in zip(*rounds)],
            **{event: [each[event] for each in counts] for event in counts[0]}}


def off_by(ratios: Iterable[float]) -> float:
    return geometric_mean(max(ratio, 1 / ratio) for ratio in ratios)


def judge_pairs(group: str, goal: float | None, most_missed: int) -> None:
    names = output_of(f"./{group}").split()
    values = measure([f"./{group} {name} {way}" for name in names for way in "ab"],
                     group == "threads")
    ratios = {key: [b / a for a, b in zip(each[::2], each[1::2])] for key, each in values.items()}
    for name, real, estimate in zip(names, ratios["time"], ratios["sim-cycles"]):
        show(f"{name}: real ratio {real:.2f}, estimated", estimate)
    for event in ("instructions", "sim-cycles"):
        both = list(zip(ratios["time"], ratios[event]))
        is_judged = event == "sim-cycles"
        # A pair that differs by over 25% must move by over 2% in the same direction.
        missed = sum(estimate <= 1.02 if real > 1 else estimate >= 0.98
                     for real, estimate in both if not 0.8 <= real <= 1.25)
        show(f"{group} pairs, {event}: missed", missed, most_missed if is_judged else None)
        show(f"{group} pairs, {event}: off by", off_by(estimate / real for real, estimate in both),
             goal if is_judged else None)


def judge_programs(group: str, programs: dict[str, str]) -> None:
    values = measure(list(programs.values()))
    for event in ("instructions", "sim-cycles"):
        rates = [count / time for count, time in zip(values[event], values["time"])]
        scale = geometric_mean(rates)
        for name, rate in zip(programs, rates if event == "sim-cycles" else ()):
            show(f"{name}: estimate over time, after the common scale", rate / scale)
        show(f"{group} programs, {event}: off by", off_by(rate / scale for rate in rates),
             1.3 if event == "sim-cycles" else None)


def judge_steadiness(objects: list[str]) -> None:
    build("moved-0000", objects)
    for shift in SHIFTS:
        build(f"moved-{shift:04}", objects, f"-DSHIFT={shift}")
    moves = []
    for name in SHIFTED:
        first, *others = (simulate(f"./moved-{shift:04} {name} b")["sim-cycles"]
                          for shift in (0, *SHIFTS))
        moves.append(max(abs(each / first - 1) for each in others) * 100)
        show(f"{name}: largest move, %", moves[-1])
    show("largest move when code, data and heap are shifted, %", max(moves), 0.5)


def judge_speed(folder: str) -> None:
    slowdowns = []
    for title, command in shorter_workloads(folder).items():
        alone, ours = race(ROUNDS, command,
                           f"hwcount --simulate --strict -e sim-cycles -- {command}")
        slowdowns.append(ours.cpu_ms / alone.cpu_ms)
        show(f"{title}: times the program alone", slowdowns[-1])
        show(f"{title}: more memory, MB", (ours.kib - alone.kib) * 1024 / 1e6, 200)
    show("geometric mean: times the program alone", geometric_mean(slowdowns), 8)


def run() -> None:
    print("cost")
    groups = {"causes": (1.5, 0), "fitted": (1.5, 0), "unseen": (1.6, 1)}
    start = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run(["gcc", "-O2", SOURCES / "basic.c", "-o", "basic"], check=True)
        judge_pairs("basic", 1.5, 0)
        for group, goals in groups.items():
            subprocess.run(["g++", "-O2", "-c", SOURCES / f"{group}.cpp"], check=True)
            build(group, [f"{group}.o"])
            judge_pairs(group, *goals)
        build("threads", [], "-pthread", str(SOURCES / "threads.cpp"))
        judge_pairs("threads", None, 0)
        write_inputs()
        judge_programs("fitted", FITTED_PROGRAMS)
        judge_programs("unseen", UNSEEN_PROGRAMS)
        judge_steadiness([f"{group}.o" for group in groups])
        judge_speed(folder)
        os.chdir(start)
