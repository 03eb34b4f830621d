"""The syntax of a table: KIND NAME key=value flag = FORMULA | TEXT, one record a line."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Container, Iterator, NoReturn


class SourceError(Exception):
    pass


def fold(name: str) -> str:
    return name.lower().replace("_", "-")


def fold_native(name: str) -> str:
    return fold(name).replace(".", ":")


def check_new(record: "Record", name: str, taken: Container[str]) -> str:
    if name in taken:
        record.fail(f"duplicate {record.kind} '{name}'")
    return name


@dataclass
class Record:
    """Whoever reads a record takes its attributes out; one left over is a fault."""

    place: str
    kind: str
    words: list[str]
    formula: str
    text: str

    def fail(self, message: str) -> NoReturn:
        raise SourceError(f"{self.place}: {message}")

    def take_name(self) -> str:
        if not self.words or not re.fullmatch(r"[\w-]+", self.words[0]):
            self.fail(f"'{self.kind}' needs a name of letters, digits, '-' and '_'")
        return self.words.pop(0)

    def take_native_name(self) -> str:
        if not self.words or not re.fullmatch(r"\w[\w.:]*", self.words[0]):
            self.fail(f"'{self.kind}' needs a name such as EVENT:MASK or event.mask")
        return self.words.pop(0)

    def take(self, key: str) -> str:
        for word in self.words:
            if word.startswith(key + "="):
                self.words.remove(word)
                return word[len(key) + 1:] or self.fail(f"'{key}' needs a value")
        return ""

    def take_list(self, key: str) -> list[str]:
        return [item for item in self.take(key).split(",") if item]

    def take_flag(self, flag: str) -> bool:
        present = flag in self.words
        if present:
            self.words.remove(flag)
        return present

    def take_number(self, key: str) -> int | None:
        text = self.take(key)
        return self.number(text) if text else None

    def take_ranges(self, key: str) -> list[tuple[int, int]]:
        bounds = (item.split("-", 1) for item in self.take_list(key))
        return [(self.number(pair[0]), self.number(pair[-1])) for pair in bounds]

    def number(self, text: str) -> int:
        if not re.fullmatch(r"0x[0-9a-fA-F]+|0|[1-9][0-9]*", text):
            self.fail(f"'{text}' is not a number")
        return int(text, 0)

    def need_text(self) -> str:
        return self.text or self.fail(f"'{self.kind}' needs a description after '|'")

    def need_formula(self) -> str:
        return self.formula or self.fail(f"'{self.kind}' needs its operands after ' = '")

    def finish(self) -> None:
        if self.words:
            self.fail(f"unknown or repeated attribute '{self.words[0]}'")


def parse_record(place: str, line: str) -> Record:
    head, _, text = line.partition("|")
    head, _, formula = head.partition(" = ")
    record = Record(place, "", [], formula.strip(), text.strip())
    if not (line.isascii() and line.isprintable()):
        record.fail("only printable ASCII is allowed")
    try:
        record.kind, *record.words = shlex.split(head)
    except ValueError:
        record.fail("a record is KIND NAME key=value... | description, with its quotes closed")
    return record


def read_records(path: Path) -> Iterator[Record]:
    """Skips blank lines and # comments. A line that ends in a backslash goes on in the next."""
    pending: list[str] = []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    for number, line in enumerate(lines + [""], 1):
        if not pending and line.lstrip().startswith("#"):
            continue
        pending.append(line.rstrip().removesuffix("\\"))
        if not line.rstrip().endswith("\\"):
            if whole := " ".join(" ".join(pending).split()):
                yield parse_record(f"{path}:{number - len(pending) + 1}", whole)
            pending = []
