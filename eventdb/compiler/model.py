"""What the tables say. src/event/db.h documents the same things as C sees them."""

from dataclasses import dataclass, field

from source import Record, fold


def place_in(record: Record, bits: int, value: int) -> int:
    """Moves a value into the run of config bits that holds it."""
    placed = value * (bits & -bits)
    if placed & ~bits:
        record.fail(f"{value:#x} does not fit its field")
    return placed


@dataclass
class Cpu:
    name: str
    texts: dict[str, str]
    family: int
    models: list[tuple[int, int]]
    steppings: tuple[int, int]
    turns: bool


@dataclass
class Encoding:
    record: Record
    name: str
    cpus: int
    config: int


@dataclass
class Correction:
    name: str
    pmus: str
    config: int
    config1: int


@dataclass
class Field:
    name: str
    description: str
    bits: int
    format: str


@dataclass
class Qualifier:
    name: str
    alias: str
    choice: str
    description: str
    field: int
    sets: int
    takes_number: bool
    refusal: str


@dataclass
class Layout:
    type: int
    config: int
    cpu: int | None
    fields: dict[str, Field] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    qualifiers: list[Qualifier] = field(default_factory=list)


@dataclass
class MaskGroup:
    name: str
    field: int
    one_of: bool
    required: bool


@dataclass
class Mask:
    record: Record
    name: str
    alias: str
    description: str
    group: MaskGroup
    bits: int
    is_default: bool
    refusal: str
    excludes: list[str]


@dataclass
class Formula:
    record: Record
    text: str
    note: str
    cpus: int
    match: str
    is_equivalent: bool
    masks: list[str]
    is_simulated: bool
    smt: str


@dataclass
class Need:
    message: str
    own: bool
    field: int
    value: int
    unless: int


@dataclass
class Event:
    record: Record
    name: str
    description: str
    family: int
    layout: Layout | None
    config: int = 0
    aliases: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, int | str] = field(default_factory=dict)
    facts: list[tuple[str, str]] = field(default_factory=list)
    masks: list[Mask] = field(default_factory=list)
    qualifiers: list[Qualifier] = field(default_factory=list)
    formulas: list[Formula] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)
    differences: list[tuple[int, str]] = field(default_factory=list)

    def mask_named(self, record: Record, name: str) -> Mask:
        for mask in self.masks:
            if fold(name) in (fold(mask.name), fold(mask.alias)):
                return mask
        record.fail(f"{self.name} has no mask '{name}'")

    def config_with(self, record: Record, names: list[str]) -> int:
        chosen = [self.mask_named(record, name) for name in names]
        config = self.config
        for mask in self.masks:
            if mask in chosen or (mask.is_default and all(c.group != mask.group for c in chosen)):
                config |= mask.bits
        return config


@dataclass
class Set:
    record: Record
    name: str
    events: str
    guide: str


@dataclass
class Ratio:
    record: Record
    numerator: str
    denominator: str
    factor: int
    label: str


@dataclass
class Answer:
    program: str
    numbers: dict[str, int]


@dataclass
class Database:
    families: dict[str, str] = field(default_factory=dict)
    cpus: list[Cpu] = field(default_factory=list)
    encodings: list[Encoding] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    names: dict[str, int] = field(default_factory=dict)
    sets: dict[str, Set] = field(default_factory=dict)
    ratios: list[Ratio] = field(default_factory=list)
    answers: dict[int, Answer] = field(default_factory=dict)

    def index_of(self, record: Record, name: str) -> int:
        if fold(name) not in self.names:
            record.fail(f"there is no event '{name}'")
        return self.names[fold(name)]
