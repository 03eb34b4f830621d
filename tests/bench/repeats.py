"""What a series of runs costs, and whether its late runs differ from its early ones."""

import json
from statistics import median

from timing import output_of, race, show


def run():
    print("repeats: /bin/true")
    ours, theirs = race(9, "hwcount -r 1000 -- /bin/true", "hyperfine -N -r 1000 /bin/true")
    show("1,000 runs: times hyperfine -N", ours.ms / theirs.ms, 1.1)
    few, many = race(3, "hwcount -r 1000 -- /bin/true", "hwcount -r 10000 -- /bin/true")
    show("10,000 runs: times 1,000", many.ms / few.ms)
    times = json.loads(output_of("hwcount --json -r 10000 -- /bin/true"))["times"]
    for title, key in ("elapsed time", "elapsed_ns"), ("peak memory", "max_rss_bytes"):
        samples = times[key]["samples"]
        show(f"{title} of the last 1,000 runs: times the first 1,000",
             median(samples[-1000:]) / median(samples[:1000]))
