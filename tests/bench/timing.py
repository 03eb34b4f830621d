"""Runs commands against each other, and prints a figure beside its goal."""

import shlex
import shutil
import subprocess
from collections import namedtuple
from statistics import median

Timing = namedtuple("Timing", "ms kib cpu_ms")


def output_of(command):
    return subprocess.run(shlex.split(command), capture_output=True, text=True, check=True).stdout


def race(rounds, *commands):
    """The median wall time, greatest peak memory and median CPU time of each, run interleaved."""
    words = []
    for program, *arguments in map(shlex.split, commands):
        words += [":::", shutil.which(program), *arguments]
    runs = [[int(word) for word in line.split()]
            for line in output_of(shlex.join(["race", str(rounds), *words[1:]])).splitlines()]
    columns = [zip(*(run[1:] for run in runs if run[0] == i)) for i in range(len(commands))]
    return [Timing(median(ns) / 1e6, max(kib), median(us) / 1e3) for ns, kib, us in columns]


def show(title, figure, most=None):
    verdict = "" if most is None else f"goal {most:g}: {'met' if figure <= most else 'MISSED'}"
    print(f"  {title:66}{figure:10.3f}  {verdict}".rstrip(), flush=True)


def query(rows):
    """A command that keeps sqlite3 busy in its interpreter, sorter and B-trees."""
    return shlex.join(["sqlite3", ":memory:", f"""
        create table t as
            with recursive n(i) as (select 1 union all select i + 1 from n limit {rows})
            select i, i * 2654435761 % 1000003 as k, printf('%x', i * 40503) as s from n;
        create index by_k on t(k);
        select count(*), sum(length(a.s)) from t a join t b on a.i = b.k group by a.k % 16;"""])
