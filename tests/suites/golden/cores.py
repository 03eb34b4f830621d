"""Today's cores on the scripted kernel: their encodings, presets and top-down formulas."""

import re

from harness import check, config_of, on_machine, rows

CORES = {row["core"]: row for row in rows("cores")}
METRICS = {0x8000: 40_000, 0x8100: 7_000, 0x8200: 20_000, 0x8300: 33_000, 0x8400: 13_000,
           0x8500: 4_000, 0x8600: 12_000, 0x8700: 23_000, 0x400: 100_000}
# Counts that keep every node of every core above 0. Any other event counts 300 to 1,299.
LARGE = {0x3c: 25_000, 0x76: 25_000, 0x11: 25_000, 0x3e: 60_000, 0x3d: 50_000, 0x3f: 70_000,
         0x3b: 9_000, 0x7aa: 9_000, 0x10e: 30_000, 0x2c2: 20_000, 0x19c: 15_000, 0x74: 9_000,
         0x2a4: 9_000, 0x1000001a0: 15_000, 0x2d6: 5_000, 0xc1: 5_000, 0xc0: 18_000,
         0x500019c: 2_000, 0x156: 2_000, 0x479: 9_000, 0x40004a3: 9_000}
PRESETS = ["PAPI_BR_CN", "PAPI_BR_NTK", "PAPI_BR_TKN", "PAPI_BR_UCN", "PAPI_BR_MSP", "PAPI_L1_DCM",
           "PAPI_L2_DCM", "PAPI_L2_TCM"]


def count_of(config):
    return (METRICS | LARGE).get(config, 300 + config * 7919 % 1000)


def machine_of(core, rules="* * * 1 1000"):
    vendor, family, model, stepping = CORES[core]["cpu"].split("-")
    model, stepping, pmu = int(model, 16), int(stepping, 16), CORES[core]["pmu"]
    fields = {"vendor_id": vendor, "cpu family": family, "model": model, "stepping": stepping}
    if vendor.startswith("0x"):
        fields = {"CPU implementer": vendor, "CPU architecture": family, "CPU part": hex(model),
                  "CPU variant": hex(stepping >> 4), "CPU revision": stepping & 15}
    return {"rules": rules, f"sys/bus/event_source/devices/{pmu}/type": "4",
            f"sys/bus/event_source/devices/{pmu}/cpus": "0",
            "proc/cpuinfo": "\n".join(f"{key}\t: {value}" for key, value in fields.items())}


def operands_used(core):
    """The encoding of each native event that a preset or a node is made of on this core."""
    names = [event["name"] for family in ("preset", "topdown")
             for event in on_machine(machine_of(core), "list", "--json", "--family", family)]
    smt = {"sys/devices/system/cpu/smt/active": "1"}
    events = [event for more in ({}, smt)
              for event in on_machine(machine_of(core) | more, "explain", "--json", *names)]
    return {operand["name"]: config_of(operand) for event in events
            for each in [event] + event["alternatives"] for operand in each["operands"]
            if operand["attr"]["type"] == 4}


def check_encodings():
    table = rows("encodings")
    for core in sorted({core for row in table for core in row["cores"].split()}):
        used = operands_used(core)
        expected = {row["name"]: int(row["config"], 16) for row in table
                    if core in row["cores"].split()}
        check(f"the encodings of {core} agree with their second sources", used, expected)


def check_presets():
    for core in CORES:
        if not CORES[core]["cpu"].startswith("0x"):
            events = on_machine(machine_of(core), "explain", "--json", *PRESETS)
            check(f"{core} has presets of its own",
                  [event["name"] for event in events
                   if {operand["attr"]["type"] for operand in event["operands"]} != {4}], [])


def vendors_values(nodes, configs):
    """Works out the vendor's own formulas, which Python can read once their names are numbers."""
    functions = {"max": max, "d_ratio": lambda a, b: a / b if b else 0, "smt_on": False}

    def text_of(name):
        if name in nodes:
            return re.sub(r"[A-Za-z][\w.:]*", lambda word: text_of(word[0]), f"({nodes[name]})")
        return str(count_of(configs[name])) if name in configs else name

    return {name: eval(text_of(name), functions) for name in nodes}


def check_topdown(core, table):
    configs = {name: int(config, 16) for row in table
               for name, config in re.findall(r"(\S+)=(\S+)", row["events"])}
    expected = vendors_values({row["node"]: row["formula"] for row in table}, configs)
    rules = "".join(f"4 {config} * {count_of(config)} 1000\n"
                    for config in {0x400, *configs.values()}) + "1 * * 0 1000"
    events = on_machine(machine_of(core, rules), "--json", "-e",
                        ",".join("tma_" + name for name in expected), "--", "true")
    for row, event in zip(table, events):
        check(f"{row['node']} on {core}",
              (event["value"] and round(event["value"], 9), event.get("parent")),
              (round(expected[row["node"]], 9),
               None if row["parent"] == "-" else "tma-" + row["parent"].replace("_", "-")))
    listed = on_machine(machine_of(core, rules), "--json", "-M", "topdown2", "--", "true")
    check(f"topdown2 has the nodes of {core}", len(listed), len(table))


def check_all():
    check_encodings()
    check_presets()
    table = rows("topdown")
    for core in sorted({core for row in table for core in row["cores"].split()}):
        check_topdown(core, [row for row in table if core in row["cores"].split()])
