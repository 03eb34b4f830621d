"""The equivalents of the three old families, and their grades."""

from harness import check, explain, rows

ALIASES = {"branch-instructions": "branches", "cpu-cycles": "cycles"}
# The table's equivalent holds for these masks of the event.
MASKS = {
    "merced-branch-taken-detail": ":instruction-slot0:instruction-slot1:instruction-slot2",
    "merced-branch-mispredict-detail": ":wrong-path",
}
# Its equivalent is the sum of two masks that cannot be chosen together.
WITHOUT = {"merced-branch-path-prediction": ":mispred-taken"}


def check_offered(name, graded):
    expected = {" ".join(ALIASES.get(word, word) for word in formula.split()): grade
                for formula, grade in graded if formula != "-" and grade != "none"}
    check(f"equivalents of {name}",
          {way["formula"]: way["match"] for way in explain(name)["alternatives"]
           if way["equivalent"] and not way["simulated"]}, expected)


def check_all():
    for row in rows("p4-equivalents"):
        check_offered(row["event"], [(row["linux_generic"], row["generic_grade"]),
                                     (row["modern_papi"], row["papi_grade"])])
    for row in rows("other-equivalents"):
        name, grade = row["name"], "none" if row["name"] in WITHOUT else row["match"]
        check_offered(name + (MASKS | WITHOUT).get(name, ""),
                      [(row["perf_generic"], grade), (row["papi_preset"], grade)])
