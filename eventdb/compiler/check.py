"""Checks that need the whole database: dangling names, malformed formulas and cycles."""

import re

from model import Database, Event, Formula
from source import Record

NUMBER = re.compile(r"\d+(\.\d+)?(e\d+)?|elapsed")


def operands_of(formula: Formula) -> list[str]:
    tokens = re.findall(r"[()]|[^\s()]+", formula.text)
    shape = "".join(t if t in "()" else "o" if t in ("+", "-", "*", "/") else "v" for t in tokens)
    while (shorter := shape.replace("(v)", "v").replace("vov", "v")) != shape:
        shape = shorter
    if shape != "v":
        formula.record.fail(f"malformed formula '{formula.text}'")
    return [t for t in tokens if t not in tuple("()+-*/") and not NUMBER.fullmatch(t)]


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


def is_native(db: Database, formula: Formula) -> bool:
    """Only libpfm4 knows the names in such a formula; the tests encode them."""
    return any(cpu.libpfm and formula.cpus >> index & 1 for index, cpu in enumerate(db.cpus))


def check_formulas(db: Database, event: Event, path: list[str]) -> None:
    for formula in event.formulas:
        event.config_with(formula.record, formula.masks)
        for operand in operands_of(formula):
            if is_native(db, formula):
                continue
            used = check_operand(db, formula.record, operand)
            # An event with an encoding ends the chain: it is counted as itself or substituted.
            if used.name in path and not used.layout:
                formula.record.fail(f"cycle: {' -> '.join(path + [used.name])}")
            if not used.layout:
                check_formulas(db, used, path + [used.name])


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
