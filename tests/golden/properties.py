"""What must hold of any event and any run, tried on seeded random ones."""

import json
import random

from harness import BUILD, check, events_of, run

chance = random.Random(4)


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


def check_spellings():
    choices = []
    for event in events_of("list", "--json"):
        masks = [mask["name"] for mask in event["masks"]]
        for _ in range(4 if masks else 1):
            chosen = chance.sample(masks, chance.randint(0, min(3, len(masks))))
            if event["family"] in ("native", "sysfs"):
                continue
            if not masks or run("explain", spell(event["name"], chosen)).returncode == 0:
                choices.append((event["name"], chosen))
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
    known = BUILD / "tests/workloads/known"
    watch = f"mem:{run('address', program=known).stdout.strip()}/8:w:u"
    for _ in range(12 if run("-e", watch, "true").returncode == 0 else 0):
        kind, count, each = chance.choice(["threads", "forks"]), *chance.sample(range(1, 60), 2)
        *ticks, total = map(json.loads, run(
            "--json", "--per-thread", "-I", str(chance.choice([0.3, 1, 7])),
            "-e", f"{watch},page-faults", known, kind, str(count), str(each)).stdout.splitlines())
        sums = [[sum(row["events"][i]["value"] for row in rows) for i in (0, 1)]
                for rows in (ticks, total["threads"], [total])]
        check(f"ticks and threads sum to the total, for {count} {kind} of {each} writes",
              sums, 3 * [[count * each, sums[2][1]]])


def check_all():
    check_spellings()
    check_sums()
