"""Turns records into the database. docs/eventdb.md describes each kind of record."""

import itertools
import re
from typing import Callable, Iterable

from cpus import CpuReader
from model import (Answer, Database, Event, Field, Formula, Layout, Mask, MaskGroup, Need,
                   Qualifier, Ratio, Set, place_in)
from source import Record, check_new, fold

TRAITS = ("any-mode", "kernel-only", "default", "signed", "common", "noisy")
USAGES = ("cpu-time", "faults", "switches", "user-time", "system-time", "max-rss")
MAX_BITS_IN_A_SET = 32


class Reader:
    """A record belongs to the family, layout, event and group of masks that precede it."""

    def __init__(self) -> None:
        self.db = Database()
        self.cpus = CpuReader(self.db)
        self.macros: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        self.words: dict[str, list[str]] = {}
        self.family: int | None = None
        self.layout: Layout | None = None
        self.event: Event | None = None
        self.group: MaskGroup | None = None

    def read_file(self, records: Iterable[Record]) -> None:
        kinds: dict[str, Callable[[Record], None]] = {
            "family": self.on_family, "cpu": self.cpus.on_cpu, "reason": self.on_reason,
            "words": self.on_words, "layout": self.on_layout, "field": self.on_field,
            "fact": self.on_fact, "qualifier": self.on_qualifier, "event": self.on_event,
            "derived": self.on_event, "masks": self.on_masks, "mask": self.on_mask,
            "needs": self.on_needs, "formula": self.on_formula, "equivalent": self.on_formula,
            "set": self.on_set, "ratio": self.on_ratio, "quantity": self.on_quantity,
            "simulate": self.on_simulate, "cpus": self.cpus.on_cpus, "macro": self.on_macro,
            "encoding": self.cpus.on_encoding, "correction": self.cpus.on_correction,
            "node": self.on_node, "advice": self.on_advice, "differs": self.on_differs,
            "known": self.on_known,
        }
        self.family = self.layout = self.event = self.group = None
        for record in records:
            if record.kind not in kinds:
                record.fail(f"unknown kind of record '{record.kind}'")
            kinds[record.kind](record)
            record.finish()

    def current_layout(self, record: Record) -> Layout:
        return self.layout or record.fail(f"'{record.kind}' must follow a layout")

    def current_event(self, record: Record) -> Event:
        return self.event or record.fail(f"'{record.kind}' must follow an event")

    def field_bits(self, record: Record, name: str) -> int:
        fields = self.current_layout(record).fields
        return fields[name].bits if name in fields else record.fail(f"there is no field '{name}'")

    def take_fields(self, record: Record) -> tuple[int, int]:
        """The config bits that `field=value` attributes cover, and those that they set."""
        covered = config = 0
        for each in self.current_layout(record).fields.values():
            if (value := record.take_number(each.name)) is not None:
                covered |= each.bits
                config |= place_in(record, each.bits, value)
        return covered, config

    def take_reason(self, record: Record, key: str) -> str:
        name = record.take(key)
        if name and name not in self.reasons:
            record.fail(f"there is no reason '{name}'")
        return self.reasons.get(name, "")

    def cpu_index(self, record: Record, name: str) -> int:
        names = [cpu.name for cpu in self.db.cpus]
        return names.index(name) if name in names else record.fail(f"there is no cpu '{name}'")

    def on_family(self, record: Record) -> None:
        self.family, self.layout, self.event = len(self.db.families), None, None
        name = check_new(record, record.take_name(), self.db.families)
        self.db.families[name] = record.need_text()

    def on_macro(self, record: Record) -> None:
        name = check_new(record, record.take_name(), self.macros)
        text = record.need_formula()
        self.macros[name] = f"({text})" if " " in text else text

    def with_macros(self, record: Record) -> str:
        return re.sub(r"\$(\w+)", lambda use: self.macros.get(use[1])
                      or record.fail(f"there is no macro '{use[1]}'"), record.need_formula())

    def on_reason(self, record: Record) -> None:
        name = check_new(record, record.take_name(), self.reasons)
        self.reasons[name] = record.need_text()

    def on_words(self, record: Record) -> None:
        name = check_new(record, record.take_name(), self.words)
        self.words[name] = [word.strip() for word in record.need_formula().split(",")]

    def on_layout(self, record: Record) -> None:
        cpu = record.take("cpu")
        self.layout = Layout(record.number(record.take("type")), record.take_number("config") or 0,
                             self.cpu_index(record, cpu) if cpu else None)
        self.event = None
        self.db.layouts.append(self.layout)

    def on_field(self, record: Record) -> None:
        fields = self.current_layout(record).fields
        name = check_new(record, record.take_name(), fields)
        first, _, last = record.take("bits").partition("-")
        low, high = record.number(first), record.number(last or first)
        if not low <= high < 64:
            record.fail("bits are LOW-HIGH, within 0-63")
        bits = (2 << high) - (1 << low)
        for other in fields.values():
            if other.bits & bits:
                record.fail(f"field '{name}' overlaps field '{other.name}'")
        fields[name] = Field(name, record.need_text(), bits, record.take("format"))

    def on_fact(self, record: Record) -> None:
        facts = self.current_layout(record).facts
        name = check_new(record, record.take_name(), facts)
        facts[name] = record.need_text()

    def on_qualifier(self, record: Record) -> None:
        owner = self.event.qualifiers if self.event else self.current_layout(record).qualifiers
        name, choice, number = record.take_name(), record.take("is"), record.take("number")
        if any(other.name == name and other.choice == choice for other in owner):
            record.fail(f"duplicate qualifier '{name}'")
        covered, sets = self.take_fields(record)
        if number:
            covered = self.field_bits(record, number)
            if width := record.take_number("width"):
                covered = place_in(record, covered, (1 << width) - 1)
        owner.append(Qualifier(name, record.take("alias"), choice, record.need_text(), covered,
                               sets, bool(number), self.take_reason(record, "refused")))

    def spellings(self, record: Record, pattern: str) -> list[str]:
        """Expands each $WORDS of a pattern; $WORDS? may also be left out."""
        parts: list[list[str]] = []
        for part in pattern.split("-"):
            name = part.strip("$?")
            if part.startswith("$") and name not in self.words:
                record.fail(f"there are no words '{name}'")
            parts.append(self.words[name] + [""] * part.endswith("?") if "$" in part else [part])
        return ["-".join(filter(None, words)) for words in itertools.product(*parts)]

    def name_event(self, record: Record, event: Event) -> None:
        index = len(self.db.events)
        for name in [event.name] + event.aliases:
            self.db.names[check_new(record, fold(name), self.db.names)] = index
        for pattern in record.take_list("spelled"):
            for name in self.spellings(record, pattern):
                if self.db.names.setdefault(fold(name), index) != index:
                    record.fail(f"duplicate event '{name}'")

    def on_event(self, record: Record) -> None:
        if self.family is None:
            record.fail("an event must follow a family")
        layout = self.current_layout(record) if record.kind == "event" else None
        event = Event(record, record.take_name(), record.need_text(), self.family, layout)
        event.aliases = record.take_list("alias")
        self.name_event(record, event)
        if layout:
            event.config = layout.config | self.take_fields(record)[1]
        for key, label in self.layout.facts.items() if self.layout else ():
            if value := record.take(key):
                event.facts.append((label, value))
        event.texts = {key: record.take(key) for key in ("unit", "mode")}
        event.texts |= {key: self.take_reason(record, key)
                        for key in ("refused", "unusable", "caveat")}
        event.numbers = {key: record.take_number(key) or 0
                         for key in ("reach", "peak", "detail", "floor")}
        event.numbers |= {"is_" + trait.replace("-", "_"): record.take_flag(trait)
                          for trait in TRAITS}
        if usage := record.take("rusage"):
            if usage not in USAGES:
                record.fail(f"rusage is one of {', '.join(USAGES)}")
            event.numbers["usage"] = "USAGE_" + usage.upper().replace("-", "_")
        if like := record.take("like"):
            model = self.db.events[self.db.index_of(record, like)]
            event.masks, event.qualifiers = list(model.masks), list(model.qualifiers)
        self.event, self.group = event, None
        self.db.events.append(event)

    def on_quantity(self, record: Record) -> None:
        self.on_event(record)
        event = self.current_event(record)
        event.config = record.number(record.take("id"))
        if event.config != sum("is_quantity" in other.numbers for other in self.db.events):
            record.fail("quantities are numbered in order, from 0")
        event.numbers["is_quantity"] = True

    def on_node(self, record: Record) -> None:
        """On a hybrid CPU, the first event of a node's family weights each kind of core."""
        parent = record.take("parent")
        self.on_event(record)
        self.current_event(record).numbers |= {
            "is_node": True, "parent": self.db.index_of(record, parent) if parent else "DB_NONE",
            "weight": [event.family for event in self.db.events].index(self.family or 0)}

    def on_advice(self, record: Record) -> None:
        self.current_event(record).texts |= {"advice": record.need_text(),
                                             "next_command": record.need_formula()}

    def on_differs(self, record: Record) -> None:
        self.current_event(record).differences.append(
            (self.cpus.take_cpus(record), record.need_text()))

    def on_masks(self, record: Record) -> None:
        event = self.current_event(record)
        name = record.take_name()
        self.group = MaskGroup(name, self.field_bits(record, record.take("field") or "mask"),
                               record.take_flag("one-of"), record.take_flag("required"))
        check_new(record, name, [mask.group.name for mask in event.masks])

    def on_mask(self, record: Record) -> None:
        event = self.current_event(record)
        group = self.group or MaskGroup("mask", self.field_bits(record, "mask"), False, False)
        name, alias, bit = record.take_name(), record.take("alias"), record.take_number("bit")
        value = record.number(record.take("value")) if bit is None else 1 << bit
        bits = place_in(record, group.field, value)
        taken = [fold(each) for mask in event.masks for each in (mask.name, mask.alias) if each]
        check_new(record, fold(name), taken)
        check_new(record, fold(alias), taken)
        for other in event.masks:
            if other.bits == bits if other.group == group else other.bits & bits:
                record.fail(f"mask '{name}' overlaps mask '{other.name}'")
        if len(event.masks) == MAX_BITS_IN_A_SET:
            record.fail("too many masks")
        event.masks.append(Mask(record, name, alias, record.need_text(), group, bits,
                                record.take_flag("default"), self.take_reason(record, "refused"),
                                record.take_list("excludes")))

    def on_needs(self, record: Record) -> None:
        whose = record.take_name()
        if whose not in ("own", "other"):
            record.fail("'needs' is followed by 'own' or 'other'")
        covered, value = self.take_fields(record)
        covered = covered or self.field_bits(record, record.take_name())
        unless = record.take("unless")
        self.current_event(record).needs.append(
            Need(record.need_text(), whose == "own", covered, value,
                 self.field_bits(record, unless) if unless else 0))

    def read_formula(self, record: Record, event: Event, equivalent: bool) -> Formula:
        grades = [grade for grade in ("exact", "approximate") if record.take_flag(grade)]
        if len(grades) > 1 or (equivalent and not grades):
            record.fail("grade it 'exact' or 'approximate'")
        if grades == ["approximate"]:
            record.need_text()
        cpus = self.cpus.take_cpus(record)
        smt = "ON" if record.take_flag("smt") else "OFF" if record.take_flag("no-smt") else "ANY"
        masks = [name for name in record.take("mask").split("+") if name]
        formula = Formula(record, self.with_macros(record), record.text, cpus,
                          "".join(grades) or "none", equivalent, masks, record.kind == "simulate",
                          smt)
        if any((formula.text, cpus, masks) == (f.text, f.cpus, f.masks) for f in event.formulas):
            record.fail(f"duplicate {record.kind} '{formula.text}'")
        return formula

    def on_formula(self, record: Record) -> None:
        event = self.current_event(record)
        event.formulas.append(self.read_formula(record, event, record.kind == "equivalent"))

    def on_simulate(self, record: Record) -> None:
        """It goes before the event's formulas for any CPU, which the simulator also tries."""
        event = self.db.events[self.db.index_of(record, record.take_name())]
        is_of_one_cpu = event.layout is not None and event.layout.cpu is not None
        event.formulas.insert(0, self.read_formula(record, event, is_of_one_cpu))

    def on_set(self, record: Record) -> None:
        name = check_new(record, record.take_name(), self.db.sets)
        self.db.sets[name] = Set(record, name, record.need_formula(), record.need_text())

    def on_known(self, record: Record) -> None:
        program = record.take_name()
        numbers = {key: record.number(record.take(key)) for key in ("count", "low", "high")}
        numbers["per"] = record.take_number("per") or 1
        for name in record.need_formula().split(","):
            event = self.db.index_of(record, name.strip())
            if event in self.db.answers:
                record.fail(f"'{name.strip()}' already has a known count")
            self.db.answers[event] = Answer(program, numbers)

    def on_ratio(self, record: Record) -> None:
        operands = re.fullmatch(r"(\S+) / (\S+)", record.need_formula())
        if not operands:
            record.fail("a ratio is 'EVENT / EVENT' or 'EVENT / elapsed'")
        self.db.ratios.append(Ratio(record, operands[1], operands[2],
                                    record.take_number("times") or 1, record.need_text()))
