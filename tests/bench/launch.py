"""What wrapping a short command costs."""

from timing import race, show

EVENTS = "task-clock,context-switches,cpu-migrations,page-faults"


def run():
    print("launch: /bin/true, 2,000 rounds")
    least, *rest = race(2000, "launcher /bin/true",
                        f"hwcount -e {EVENTS} -- /bin/true", f"perf stat -e {EVENTS} -- /bin/true",
                        "hwcount -- /bin/true", "perf stat -- /bin/true")
    show("a minimal launcher, ms", least.ms)
    for title, ours, perf in [("four software events", *rest[:2]), ("default events", *rest[2:])]:
        show(f"{title}: times the launcher", ours.ms / least.ms, 1.2)
        show(f"{title}: times perf stat", ours.ms / perf.ms, 0.25)
        show(f"{title}: peak memory, MB", ours.kib * 1024 / 1e6, 4)

    first, last = race(2000, "hwcount -e page-faults -- /bin/true",
                       "hwcount -e faults-per-second -- /bin/true")
    show("a metric from the end of the tables: times a plain event", last.ms / first.ms)
    ours, perf = race(30, "hwcount list", "perf list")
    show("list: times perf list", ours.ms / perf.ms, 1)
