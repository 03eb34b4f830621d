"""Reads the records about CPUs: their kinds, and the encodings of their own events."""

from model import Correction, Cpu, Database, Encoding
from source import Record, check_new, fold_native

MAX_CPUS = 64  # A set of them is one 64-bit word.


class CpuReader:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.sets: dict[str, int] = {}  # Each CPU and each list of CPUs, by name.

    def set_of(self, record: Record, names: list[str]) -> int:
        cpus = 0
        for name in names:
            cpus |= self.sets.get(name) or record.fail(f"there is no cpu '{name}'")
        return cpus

    def take_cpus(self, record: Record) -> int:
        return self.set_of(record, record.take_list("on"))

    def on_cpu(self, record: Record) -> None:
        name = check_new(record, record.take_name(), self.sets)
        if len(self.db.cpus) == MAX_CPUS:
            record.fail("too many cpus")
        key, _, value = record.take("cpuinfo").partition(":")
        texts = {"description": record.need_text(), "cpuinfo_key": key, "cpuinfo_value": value}
        texts |= {key: record.take(key) for key in ("formats", "vendor", "pmu", "libpfm")}
        cpu = Cpu(name, texts, record.take_number("family") or 0, record.take_ranges("models"),
                  (record.take_ranges("steppings") or [(0, 0xff)])[0], record.take_flag("turns"))
        if bool(texts["vendor"]) != bool(cpu.models):
            record.fail("vendor= and models= go together")
        self.sets[name] = 1 << len(self.db.cpus)
        self.db.cpus.append(cpu)

    def on_cpus(self, record: Record) -> None:
        name = check_new(record, record.take_name(), self.sets)
        self.sets[name] = self.set_of(record, record.need_formula().replace(",", " ").split())

    def on_encoding(self, record: Record) -> None:
        encoding = Encoding(record, record.take_native_name(), self.take_cpus(record),
                            record.number(record.take("config")))
        check_new(record, fold_native(encoding.name),
                  [fold_native(e.name) for e in self.db.encodings if e.cpus & encoding.cpus])
        self.db.encodings.append(encoding)

    def on_correction(self, record: Record) -> None:
        self.db.corrections.append(
            Correction(record.take_native_name(), record.take("libpfm"),
                       record.number(record.take("config")), record.take_number("config1") or 0))
