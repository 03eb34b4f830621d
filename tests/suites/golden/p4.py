"""The Pentium 4's events, masks, qualifiers and presets."""

from harness import check, config_of, events_of, explain, on_machine, rows, run

NETBURST = {"rules": "* * * 1 1000", "cpu/type": "4", "cpu/format/cccr": "config:0-31",
            "cpu/format/escr": "config:32-62", "cpu/format/ht": "config:63"}


def check_vectors():
    for row in rows("p4-vectors"):
        event, compared = explain(row["event"]), int(row["compare_mask"], 16)
        attr = event["attr"]
        check(row["event"],
              (attr["type"], config_of(event) & compared, attr["exclude_user"],
               attr["exclude_kernel"]),
              (4, int(row["config"], 16) & compared, row["exclude_user"] == "1",
               row["exclude_kernel"] == "1"))


def check_rejects():
    for row in rows("p4-rejects"):
        if row["kind"] == "linux":
            (event,) = on_machine(NETBURST, "explain", "--json", row["event"])
            check(f"{row['event']} is known, and unavailable",
                  (event["attr"], event["available"], "Linux" in event["reason"]),
                  (None, False, True))
        else:
            done = run("explain", row["event"])
            check(f"{row['event']} is an error", (done.returncode, "^" in done.stderr), (125, True))


def check_events():
    listed = events_of("list", "--json", "--family", "p4")
    check("p4 lists every event and mask",
          {event["name"]: {mask["name"] for mask in event["masks"]} for event in listed},
          {row["name"]: {mask["mask"] for mask in rows("p4-masks") if mask["event"] == row["name"]}
           for row in rows("p4-events")})
    for row in rows("p4-events"):
        config = config_of(explain(row["name"]))
        check(f"{row['name']} has its index and default mask",
              config and (config >> 57, config >> 41 & 0xffff),
              None if row["linux_index"] == "-"
              else (int(row["linux_index"]), int(row["default_mask"], 16)))


def check_masks():
    for row in rows("p4-masks"):
        spellings = {row["mask"], row["header_spelling"]} - {"-"}
        configs = {config_of(explain(f"{row['event']},mask={name}")) for name in spellings}
        check(f"{row['event']} mask {row['mask']}",
              {config and config >> 41 & 0xffff for config in configs},
              {1 << int(row["bit"]) if row["kernel_accepts"] == "yes" else None})


def check_presets():
    for row in rows("p4-presets"):
        (event,) = on_machine(NETBURST, "explain", "--json", row["preset"])
        (way,) = [way for way in event["alternatives"] if "Pentium 4 (Netburst)" in way["cpus"]]
        configs = [config_of(operand) for operand in way["operands"]]
        check(f"{row['preset']} on a Pentium 4", (event["available"], configs),
              (True, [int(config, 16) for config in row["configs"].split()]))


def check_all():
    check_vectors()
    check_rejects()
    check_events()
    check_masks()
    check_presets()
