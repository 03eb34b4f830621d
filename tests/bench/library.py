"""What libhwcount's calls cost, and how long merging the regions of many ranks takes."""

import json
import tempfile
from pathlib import Path

from timing import output_of, race, show


def reads():
    print("library: four software events")
    ns = {name: float(time) for name, time in map(str.split, output_of("reads").splitlines())}
    show("a bare group read, ns", ns["bare"])
    show("hwcount_read: times that", ns["read"] / ns["bare"], 1.05)
    show("PAPI_read through libhwcount: times that", ns["our-papi-read"] / ns["bare"], 1.05)
    show("a marker without hwcount, ns", ns["marker"], 5)
    if "their-papi-read" in ns:
        show("PAPI_read through PAPI: times a bare read", ns["their-papi-read"] / ns["bare"])
        show("hwcount_read: times PAPI's PAPI_read", ns["read"] / ns["their-papi-read"], 1)
        show("hwcount_accum: times PAPI's PAPI_accum", ns["accum"] / ns["their-papi-accum"], 0.5)
    else:
        print("  PAPI will not count them on this machine")


def merging(events):
    steps = " ".join(f"+region{i} pages=1 -region{i}" for i in range(100))
    result = json.loads(output_of(f"hwcount --json --regions -e {','.join(events)} marked {steps}"))
    template = json.dumps(result | {"rank": "RANK"}, indent=2)
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{rank}" for rank in range(10000)]
        for rank, file in enumerate(files):
            Path(file).write_text(template.replace('"RANK"', str(rank)))
        timing, = race(1, " ".join(["hwcount report", *files]))
    title = f"{len(events)} event(s), {len(template) * len(files) / 1e6:.0f} MB of JSON"
    show(f"{title}: seconds", timing.ms / 1000, 10)
    show(f"{title}: peak memory, MB", timing.kib * 1024 / 1e6, 100)


def run():
    reads()
    print("library: merging 10,000 ranks of 100 regions")
    merging(["task-clock"])
    merging(["task-clock", "page-faults", "minor-faults", "context-switches"])
