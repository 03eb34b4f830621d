"""The Blue Gene/Q L2 unit's ids, selectors and modes."""

from harness import check, config_of, explain, rows, run


def check_all():
    for row in rows("l2unit-events"):
        event = explain(row["bgpm_name"])
        fields = {field["name"]: field["value"] for field in event["fields"]}
        mixed = clashes("l2unit-hits", row["name"])
        check(row["name"], (event["canonical"], config_of(event), fields["selector"], mixed),
              (row["name"], int(row["id"]), row["selector"], row["mode"] != "combined"))


def clashes(first, second):
    return "cannot be mixed" in run("explain", "--json", first, second).stdout
