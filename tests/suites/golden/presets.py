"""PAPI's presets, each encoded under the libpfm4 model that it is for."""

import platform

from harness import check, config_of, explain, on_machine, rows

INTEL = {"rules": "* * * 1 1000", "cpu/type": "4", "proc/cpuinfo": "vendor_id : GenuineIntel"}
GRADES = {"direct": "exact", "approx": "approximate"}


def encodings(way):
    return sorted((operand["attr"]["type"], config_of(operand)) for operand in way["operands"])


def expected_encodings(row):
    pairs = (text.rpartition("/") for text in row["configs"].split())
    return sorted((int(kind or 4), int(config, 0)) for kind, _, config in pairs)


def check_all():
    for row in rows("presets"):
        title, grade = f"{row['preset']} on {row['pmu']}", GRADES[row["fit"]]
        is_generic = row["pmu"] == "generic"
        if row["pmu"].startswith("arm") or not (is_generic or platform.machine() == "x86_64"):
            ways = [(w["formula"], w["match"]) for w in explain(row["preset"])["alternatives"]]
            check(title, (row["formula"], grade) in ways, True)
            continue
        (event,) = on_machine(INTEL, "explain", "--json", row["preset"],
                              **{} if is_generic else {"LIBPFM_FORCE_PMU": row["pmu"]})
        ways = [way for way in event["alternatives"] if way["suits_here"]
                and is_generic == (way["cpus"] in ([], ["any Intel CPU"]))]
        check(title, [(encodings(way), way["match"]) for way in ways[:1]],
              [(expected_encodings(row), grade)])
