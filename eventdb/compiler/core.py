"""Compile the table of the modelled core into a C header: core.py core.txt [OTHER]

The other table gives another core, by the records in which that differs.
"""

import re
import sys
from fractions import Fraction
from pathlib import Path

from source import Record, SourceError, check_new, read_records

TICKS_PER_CYCLE = 16


def symbol(name: str) -> str:
    return name.upper().replace("-", "_")


def take_time(record: Record, key: str, steps_per_cycle: int, most: int) -> int:
    """A time in cycles as a whole number of steps, which is 0 if the key is absent."""
    text = record.take(key) or "0"
    if not re.fullmatch(r"\d+(\.\d+)?", text):
        record.fail(f"'{text}' is not a number")
    steps = Fraction(text) * steps_per_cycle
    if steps.denominator != 1 or steps > most:
        record.fail(f"{key} must be a multiple of 1/{steps_per_cycle} "
                    f"up to {most // steps_per_cycle}")
    return int(steps)


class Core:
    def __init__(self) -> None:
        self.classes: dict[str, str] = {}
        self.units = ["NONE"]
        self.numbers: dict[str, int] = {}
        self.calls: dict[str, str] = {}

    def read_class(self, record: Record) -> None:
        name = check_new(record, symbol(record.take_name()), self.classes)
        unit = symbol(record.take("unit") or "none")
        if unit not in self.units:
            self.units.append(unit)
        self.classes[name] = (f"{{{take_time(record, 'issue', TICKS_PER_CYCLE, 640)}, "
                              f"{take_time(record, 'latency', 2, 200)}, UNIT_{unit}, "
                              f"{take_time(record, 'busy', 2, 200)}}}")

    def read_number(self, record: Record) -> None:
        name = symbol(record.take_name())
        count = record.take_number("count")
        if count is None:
            self.numbers[check_new(record, f"TICKS_{name}", self.numbers)] = take_time(
                record, "cycles", TICKS_PER_CYCLE, 2**31 - 1)
        else:
            self.numbers[check_new(record, f"CORE_{name}", self.numbers)] = count

    def read_call(self, record: Record) -> None:
        ticks = [take_time(record, key, TICKS_PER_CYCLE, 2**31 - 1)
                 for key in ("cycles", "per-kib")]
        for name in record.need_formula().split():
            self.calls[check_new(record, name, self.calls)] = f"{{{ticks[0]}, {ticks[1]}}}"

    def read(self, record: Record) -> None:
        readers = {"class": self.read_class, "number": self.read_number, "call": self.read_call}
        if record.kind not in readers:
            record.fail(f"unknown kind of record '{record.kind}'")
        readers[record.kind](record)
        record.finish()

    def replace(self, table: Path) -> None:
        other = Core()
        other.units = self.units
        for record in read_records(table):
            other.read(record)
            if not (other.classes.keys() <= self.classes.keys()
                    and other.numbers.keys() <= self.numbers.keys()):
                record.fail("the first table has no such record")
        self.classes.update(other.classes)
        self.numbers.update(other.numbers)
        self.calls.update(other.calls)

    def header(self) -> str:
        return "\n".join([
            "/* Generated from eventdb/core.txt. */",
            "#pragma once",
            "#include <sys/syscall.h>",
            f"enum {{ TICKS_PER_CYCLE = {TICKS_PER_CYCLE} }};",
            *(f"enum {{ {name} = {value} }};" for name, value in self.numbers.items()),
            f"enum core_unit {{ {''.join(f'UNIT_{name}, ' for name in self.units)}UNITS }};",
            f"enum core_class {{ {', '.join(f'CLASS_{name}' for name in self.classes)} }};",
            f"#define CORE_CLASSES {', '.join(self.classes.values())}",
            # Not every architecture has every call.
            *(f"#ifdef SYS_{name}\n#define CORE_CALL_{name} [SYS_{name}] = {cost},\n"
              f"#else\n#define CORE_CALL_{name}\n#endif" for name, cost in self.calls.items()),
            f"#define CORE_CALLS {' '.join(f'CORE_CALL_{name}' for name in self.calls)}"])


def main(table: str, *others: str) -> int:
    core = Core()
    try:
        for record in read_records(Path(table)):
            core.read(record)
        for other in others:
            core.replace(Path(other))
    except SourceError as error:
        print(error, file=sys.stderr)
        return 1
    print(core.header())
    return 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
