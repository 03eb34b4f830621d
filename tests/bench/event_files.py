"""What a name from a vendor's event files costs, and what the option costs a launch without one."""

import json
import resource
import tempfile
from pathlib import Path
from statistics import median

from timing import output_of, race, show

# The bytes of Intel's files for Sapphire Rapids, and of its largest: Cascade Lake's core events.
USUAL = {"core": 372_000, "uncore": 197_000, "metrics": 523_000}
LARGEST = {**USUAL, "core": 1_950_000}
UNUSED_FIELDS = ("CounterMask Invert AnyThread EdgeDetect MSRIndex MSRValue PEBS Data_LA Errata "
                 "L1_Hit_Indication Offcore Deprecated TakenAlone SampleAfterValue").split()


def event(kind: str, name: str) -> dict[str, object]:
    return {"EventName": f"{kind}.{name}".upper(), "EventCode": "0x2a", "UMask": "0x01",
            "BriefDescription": "A few words. " * 6, "PublicDescription": "More. " * 40,
            **dict.fromkeys(UNUSED_FIELDS, "0")}


def metric(kind: str, name: str) -> dict[str, object]:
    events = [{"Name": f"CORE.EVENT_{i}", "Alias": alias} for i, alias in enumerate("abcdefgh")]
    return {"MetricName": f"{kind}_{name}", "BriefDescription": "More. " * 60, "Events": events,
            "Formula": " + ".join(["( a - b ) / ( c + d * e ) * max( f , g / h )"] * 8)}


def write_files(folder: str, sizes: dict[str, int]) -> None:
    """Writes files of those sizes, for any CPU, whose entries have as many fields as Intel's."""
    for kind, size in sizes.items():
        entry = metric if kind == "metrics" else event
        count = size // len(json.dumps([entry(kind, "last")], indent=4))
        entries = [entry(kind, f"event_{i}") for i in range(count)] + [entry(kind, "last")]
        Path(folder, f"{kind}.json").write_text(json.dumps(entries, indent=4))
    Path(folder, "mapfile.csv").write_text("".join(f".*,1,/{k}.json,{k}\n" for k in sizes))


def cpu_ms(command: str) -> float:
    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = so_far()
    output_of(command)
    return 1000 * (so_far() - before)


def run() -> None:
    names = "core.last", "uncore.last", "metrics_last"
    with tempfile.TemporaryDirectory() as folder:
        for title, sizes in ("Sapphire Rapids'", USUAL), ("Intel's largest", LARGEST):
            print(f"event_files: the last name of files as large as {title}, 15 rounds")
            write_files(folder, sizes)
            explain = f"hwcount explain --event-files {folder}"
            rounds = [[cpu_ms(f"{explain} {name}") for name in ("r12a", *names)] for _ in range(15)]
            plain, *named = map(median, zip(*rounds))
            for name, ms in zip(names, named):
                show(f"{name}: ms of CPU time more than a raw event", ms - plain, 50)
        without, given = race(500, "hwcount -e page-faults -- /bin/true",
                              f"hwcount --event-files {folder} -e page-faults -- /bin/true")
        show("a launch with the option and no such name: times one without", given.ms / without.ms)
