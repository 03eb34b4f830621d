"""What must hold of any event and any run, tried on seeded random ones."""

import itertools
import json
import os
import random
import re
from pathlib import Path

from harness import BUILD, check, events_of, rows, run

chance = random.Random(4)

MERCED_FIELDS = {(row["event"], row["mask"]): row["field"] for row in rows("merced-masks")}
# The Itanium's fields that hold a number, where the others hold a bit for each mask.
NUMBERED_FIELDS = {"tag", "outcome", "path", "stage", "mode"}
REQUIRED_FIELDS = {"merced-branch-taken-detail": "slot", "merced-branch-path-prediction": "result"}
P4_EXCLUSIONS = {(row["event"].split(",")[0], frozenset(re.findall(r"[=+]([\w-]+)", row["event"])))
                 for row in rows("p4-rejects") if row["kind"] == "exclusive"}


def exclude_each_other(name, one, other):
    if name in ("p4-machine-clear", "merced-fp-operations-retired"):
        return True
    field = MERCED_FIELDS.get((name, one))
    if field and field == MERCED_FIELDS[name, other]:
        return field in NUMBERED_FIELDS or name == "merced-branch-path-prediction"
    return (name, frozenset([one, other])) in P4_EXCLUSIONS


def is_legal(name, masks):
    """Whether the CPU's manual allows these masks together. hwcount has no say in this."""
    fields = [MERCED_FIELDS.get((name, mask)) for mask in masks]
    return ((name not in REQUIRED_FIELDS or REQUIRED_FIELDS[name] in fields)
            and not any(exclude_each_other(name, *two) for two in itertools.combinations(masks, 2)))


def explain_all(names):
    return [event for at in range(0, len(names), 100)
            for event in events_of("explain", "--json", *names[at:at + 100])]


def disguise(word):
    return "".join(chance.choice([c.lower(), c.upper()]) if c not in "-_" else chance.choice("-_")
                   for c in word)


def spell(name, masks):
    masks = chance.sample(masks, len(masks))
    if not masks:
        return name
    return name + chance.choice([":" + ":".join(masks), ",mask=" + "+".join(masks),
                                 " , mask=+" + ", +".join(masks)])


def mask_choices():
    """Every pair of an event's masks, and some random sets of them."""
    for event in events_of("list", "--json"):
        masks = [mask["name"] for mask in event["masks"]]
        # The other families depend on the machine.
        if event["family"] not in ("native", "sysfs", "vendor"):
            yield from ((event["name"], list(two)) for two in itertools.combinations(masks, 2))
            for _ in range(4 if masks else 1):
                yield event["name"], chance.sample(masks, chance.randint(0, min(3, len(masks))))


def check_spellings():
    tried = list(mask_choices())
    choices = [choice for choice in tried if is_legal(*choice)]
    illegal = [spell(*choice) for choice in tried if not is_legal(*choice)]
    check("masks that cannot go together are refused",
          [name for name in illegal if run("explain", name).returncode != 125], [])
    check("some such masks were tried", len(illegal) > 5, True)
    plain = explain_all([spell(*choice) for choice in choices])
    again = explain_all([event["canonical"] for event in plain])
    disguised = explain_all([spell(disguise(name), [disguise(mask) for mask in masks])
                             for name, masks in choices])
    check("hundreds of events were tried", len(plain) > 500, True)
    for title, others in ("the canonical form", again), ("another case and order", disguised):
        check(f"{title} means the same",
              [other["name"] for event, other in zip(plain, others, strict=True)
               if any(event[key] != other[key] for key in ("attr", "canonical", "via"))], [])


def check_sums():
    known = BUILD / "tests/fixtures/workloads/known"
    watch = f"mem:{run('address', program=known).stdout.strip()}/8:w:u"
    if os.geteuid() and int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        print("ok # skip perf_event_paranoid keeps this user from counting")
        return
    for _ in range(12):
        kind, count, each = chance.choice(["threads", "forks"]), *chance.sample(range(1, 60), 2)
        *ticks, total = map(json.loads, run(
            "--json", "--per-thread", "-I", str(chance.choice([0.3, 1, 7])),
            "-e", f"{watch},page-faults", known, kind, str(count), str(each)).stdout.splitlines())
        sums = [[sum(row["events"][i]["value"] for row in parts) for i in (0, 1)]
                for parts in (ticks, total["threads"], [total])]
        check(f"ticks and threads sum to the total, for {count} {kind} of {each} writes",
              sums, 3 * [[count * each, sums[2][1]]])


def check_all():
    check_spellings()
    check_sums()
