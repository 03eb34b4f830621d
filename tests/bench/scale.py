"""Many threads, many processes, and many ticks."""

import json
import subprocess
import tempfile

from timing import output_of, race, show


def tasks(kind, count):
    watch = f"mem:{output_of('known address').strip()}/8:w:u"
    result = json.loads(output_of(f"hwcount --json -e {watch} -- known {kind} {count} 3"))
    show(f"{count:,} {kind}: error in the count", abs(result["events"][0]["value"] - 3 * count), 0)
    few, many, alone = race(3, *(f"hwcount -e page-faults -- known {kind} {n} 3"
                                 for n in (count, 10 * count)), f"known {kind} {10 * count} 3")
    show(f"ten times the {kind}: growth of time", many.ms / few.ms)
    show(f"ten times the {kind}: times the program alone", many.ms / alone.ms)
    show(f"ten times the {kind}: growth of memory", many.kib / few.kib, 10)


def memory_over_ticks():
    """The high-water mark of one process, read after 1,000 ticks and after 100,000."""
    marks = []
    with subprocess.Popen("hwcount --json -I 0.1 -e page-faults -- sleep 600".split(),
                          stdout=subprocess.PIPE) as ours:
        for ticks in (1000, 99000):
            for _ in range(ticks):
                ours.stdout.readline()
            with open(f"/proc/{ours.pid}/status") as status:
                marks += [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
        ours.terminate()
        ours.stdout.read()
    show("memory after 100,000 ticks: times that after 1,000", marks[1] / marks[0], 1.01)


def drift(times):
    """A tick that the machine was too busy to take would lengthen the mean, so it counts too."""
    return abs((times[-1] - times[0]) / (len(times) - 1) / 0.010 - 1) * 100


def ticks():
    lines = output_of("hwcount --json -I 10 -e page-faults -- sleep 10").splitlines()[:-2]
    show("mean tick at -I 10: % off", drift([json.loads(x)["time_ns"] / 1e9 for x in lines]), 0.1)
    with tempfile.NamedTemporaryFile("r") as file:
        output_of(f"perf stat -x, -I 10 -o {file.name} -e page-faults -- sleep 10")
        show("mean tick at -I 10: % off, perf stat",
             drift([float(line.split(",")[0]) for line in file if "page-faults" in line][:-1]))


def run():
    print("scale")
    tasks("threads", 2000)
    tasks("forks", 5000)
    memory_over_ticks()
    ticks()
