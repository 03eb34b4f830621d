"""How often compare cries wolf, and how merging grows."""

import json
import tempfile
from pathlib import Path

from timing import output_of, race, show


def false_alarms(trials=100):
    command = "hwcount compare --json --budget 300 -e task-clock" + 2 * " 'known pages 500'"
    alarms = sum(json.loads(output_of(command))["comparisons"][0]["verdict"] in ("higher", "lower")
                 for _ in range(trials))
    show(f"a command against itself, called different: % of {trials} trials",
         100 * alarms / trials, 5)


def merging():
    result = json.loads(output_of("hwcount --json -- /bin/true"))
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{rank}" for rank in range(10000)]
        for rank, file in enumerate(files):
            Path(file).write_text(json.dumps(result | {"rank": rank}, indent=2))
        few, many = race(5, *(" ".join(["hwcount report", *files[:n]]) for n in (1000, 10000)))
    show("merging 10,000 ranks, ms", many.ms)
    show("merging 10,000 ranks: times 1,000", many.ms / few.ms)


def run():
    print("decide")
    false_alarms()
    merging()
