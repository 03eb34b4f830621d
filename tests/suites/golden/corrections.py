"""The names that libpfm4 encodes wrongly, against the bits in Intel's tables."""

import platform

from harness import check, explain, rows, run


def check_all():
    if platform.machine() != "x86_64":
        return
    for row in rows("corrections"):
        for pmu in row["pmus"].split():
            name = f"{pmu}::{row['name']}"
            # Debian 12's libpfm4 has no tables for these two.
            if pmu in ("gnr", "adl_glc") and "knows no PMU" in run("explain", name).stderr:
                continue
            for spelled in (name, name.lower().replace(":", ".").replace("..", "::")):
                attr = explain(spelled)["attr"]
                check(f"{spelled} has Intel's bits", (attr["config"], attr["config1"]),
                      (row["config"], row["config1"]))
    # Debian 12's libpfm4 has this name wrong, and Debian 13's has it right.
    mixed = explain("spr::TOPDOWN:BAD_SPEC_SLOTS:c=1")["attr"]
    check("such a name with a qualifier has Intel's bits, or no encoding",
          mixed and mixed["config"], mixed and "0x10004a4")
