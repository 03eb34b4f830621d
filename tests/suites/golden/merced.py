"""The Itanium's encodings, and its formulas evaluated on a scripted Itanium."""

import re

from harness import check, config_of, events_of, explain, on_machine, rows, run

EVENTS = {row["name"]: row for row in rows("merced-events")}
# These two take two counters each, so a mask names the one that has the event's code.
PARTS = {"merced-fp-operations-retired": "high", "merced-implicit-stops": "all-stops"}


def encode(name):
    """The PMC value: each field takes the masks chosen for it, or else its default."""
    event, *chosen = name.split(":")
    masks = [row for row in rows("merced-masks") if row["event"] == event]
    decided = {row["field"] for row in masks if row["mask"] in chosen}
    config = int(EVENTS[event]["code"], 16) << 8
    for row in masks:
        if row["mask"] in chosen or (row["default"] == "yes" and row["field"] not in decided):
            config |= int(row["value"], 16) << (16 if row["register"] == "umask" else 24)
    return config


def count_of(config):
    """A different count for each encoding, rising with it so that no difference is negative."""
    return 1000 + (config >> 8 & 0x7f) ** 2 * 17 + (config >> 16) * 3


def on_itanium(name, configs):
    rules = [f"4 {config:#x} * {count_of(config)} 1000" for config in configs]
    (event,) = on_machine({
        "rules": "\n".join(["counters 4 0", *rules, "1 * * 0 1000"]),
        "proc/cpuinfo": "model name : Merced", "cpu/type": "4",
        "cpu/format/event": "config:8-14", "cpu/format/umask": "config:16-19",
        "cpu/format/thres": "config:20-22", "cpu/format/ism": "config:24-25",
    }, "--json", "--strict", "-e", name, "true")
    return event["value"]


def check_events():
    for name, row in EVENTS.items():
        found = events_of("list", "--json", "--family", "merced", row["mnemonic"])
        check(f"{row['mnemonic']} finds {name}", name in [event["name"] for event in found], True)
        if row["default_umask"] == "required":
            check(f"{name} needs a mask", run("explain", name).returncode, 125)
        else:
            check(name, config_of(explain(f"{name}:{PARTS[name]}" if name in PARTS else name)),
                  int(row["code"], 16) << 8 | int(row["default_umask"], 16) << 16)
    check("a threshold", config_of(explain("merced-inst-retired,threshold=5")), 0x500800)


def check_masks():
    for row in rows("merced-masks"):
        name = f"{row['event']}:{row['mask']}"
        if row["event"] == "merced-branch-path-prediction" and row["field"] == "stage":
            name += ":mispred-taken"
        check(name, config_of(explain(name)), encode(name))


def check_formulas():
    operand = re.compile(r"merced-[\w:-]+")
    for row in rows("merced-derived"):
        name, formula = row["name"], row["formula"]
        if formula == "-":
            (event,) = on_machine({"rules": "1 * * 0 1000", "cpu/type": "4"},
                                  "explain", "--json", name)
            check(f"{name} cannot be computed", (event["formula"], "driver" in event["reason"]),
                  (None, True))
            continue
        worked = eval(operand.sub(lambda match: str(count_of(encode(match[0]))), formula))
        value = on_itanium(name, map(encode, operand.findall(formula)))
        check(f"{name} = {formula}", (explain(name)["formula"], f"{value:.12g}"),
              (formula, f"{worked:.12g}"))
    check("FP operations are 4 x count(0x0a) + count(0x09)",
          on_itanium("merced-fp-operations-retired", [0xa00, 0x900]), 4 * 2700 + 2377)
    check("implicit stops are count(0x2f) - count(0x2e)",
          on_itanium("merced-implicit-stops", [0x2f00, 0x2e00]), 38553 - 36972)


def check_all():
    check_events()
    check_masks()
    check_formulas()
