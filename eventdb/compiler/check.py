"""Checks that need the whole database: dangling names, malformed formulas and cycles."""

import re

from model import Database, Event, Formula
from source import Record, fold_native

NUMBER = re.compile(r"\d+(\.\d+)?(e\d+)?|elapsed")


def operands_of(formula: Formula) -> list[str]:
    """The tables use a subset of the grammar: arithmetic, min and max."""
    tokens = re.findall(r"(?:min|max)\(|[()]|, |[^\s()]*[^\s(),]", formula.text)
    kinds = {"min(": "f", "max(": "f", "(": "(", ")": ")", ", ": ","} | dict.fromkeys("+-*/", "o")
    shape = "".join(kinds.get(token, "v") for token in tokens)
    while (shorter := re.sub(r"\(v\)|vov|fv,v\)", "v", shape)) != shape:
        shape = shorter
    if shape != "v":
        formula.record.fail(f"malformed formula '{formula.text}'")
    return [token for token in tokens if token not in kinds and not NUMBER.fullmatch(token)]


def check_operand(db: Database, record: Record, operand: str) -> Event:
    name, *pieces = re.split(r"[,:]", operand)
    event = db.events[db.index_of(record, name)]
    qualifiers = event.qualifiers + (event.layout.qualifiers if event.layout else [])
    for piece in pieces:
        key, _, value = piece.partition("=")
        if not any(q.name == key and (q.takes_number or q.choice == value) for q in qualifiers):
            for mask in filter(None, piece.removeprefix("mask=").split("+")):
                event.mask_named(record, mask)
    return event


def is_native(db: Database, formula: Formula, operand: str) -> bool:
    """A CPU's own event must have an encoding on every CPU that the formula is for."""
    known = sum(encoding.cpus for encoding in db.encodings
                if fold_native(encoding.name) == fold_native(operand))
    for index, cpu in enumerate(db.cpus):
        if known and (formula.cpus & ~known) >> index & 1:
            formula.record.fail(f"'{operand}' has no encoding on {cpu.name}")
    return bool(known and formula.cpus)


def check_formulas(db: Database, event: Event, path: list[str], cpus: int = 0) -> None:
    """`cpus` are those that the formulas on the path are for; 0 is any."""
    for formula in event.formulas:
        if cpus and formula.cpus and not cpus & formula.cpus:
            continue
        event.config_with(formula.record, formula.masks)
        for operand in operands_of(formula):
            if is_native(db, formula, operand):
                continue
            used = check_operand(db, formula.record, operand)
            # An event with an encoding ends the chain: it is counted as itself or substituted.
            if used.name in path and not used.layout:
                formula.record.fail(f"cycle: {' -> '.join(path + [used.name])}")
            if not used.layout:
                check_formulas(db, used, path + [used.name], formula.cpus or cpus)


def check_references(db: Database) -> None:
    for event in db.events:
        for mask in event.masks:
            for name in mask.excludes:
                event.mask_named(mask.record, name)
        check_formulas(db, event, [event.name])
    for metric_set in db.sets.values():
        for name in metric_set.events.split(","):
            check_operand(db, metric_set.record, name.strip())
    for ratio in db.ratios:
        db.index_of(ratio.record, ratio.numerator)
        if ratio.denominator != "elapsed":
            db.index_of(ratio.record, ratio.denominator)
