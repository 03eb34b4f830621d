"""What a name from a vendor's event files costs, and what the option costs a launch without one."""

import json
import tempfile
from pathlib import Path

from timing import race, show

# Intel's largest files for one CPU: Cascade Lake's core events, and Ice Lake server's uncore.
SIZES = {"core": 1_950_000, "uncore": 2_600_000}
UNUSED_FIELDS = ("CounterMask Invert AnyThread EdgeDetect MSRIndex MSRValue PEBS Data_LA Errata "
                 "L1_Hit_Indication Offcore Deprecated TakenAlone SampleAfterValue").split()


def write_files(folder):
    """Writes files of those sizes, for any CPU, whose events have as many fields as Intel's."""
    for kind, size in SIZES.items():
        def event(name):
            return {"EventName": f"{kind}.{name}".upper(), "EventCode": "0x2a", "UMask": "0x01",
                    "BriefDescription": "A few words. " * 6, "PublicDescription": "More. " * 40,
                    **dict.fromkeys(UNUSED_FIELDS, "0")}

        count = size // len(json.dumps([event("last")], indent=4))
        events = [event(f"event_{i}") for i in range(count)] + [event("last")]
        Path(folder, f"{kind}.json").write_text(json.dumps(events, indent=4))
    Path(folder, "mapfile.csv").write_text("".join(f".*,1,/{k}.json,{k}\n" for k in SIZES))


def run():
    print("event_files: the last name of files as large as Intel's largest, 100 rounds")
    with tempfile.TemporaryDirectory() as folder:
        write_files(folder)
        explain = f"hwcount explain --event-files {folder}"
        plain, *named = race(100, f"{explain} r12a", *(f"{explain} {kind}.last" for kind in SIZES))
        for kind, timing in zip(SIZES, named):
            show(f"a name of the {kind} file: ms more than a raw event", timing.ms - plain.ms, 50)
        without, given = race(2000, "hwcount -e page-faults -- /bin/true",
                              f"hwcount --event-files {folder} -e page-faults -- /bin/true")
        show("a launch with the option and no such name: times one without", given.ms / without.ms)
