"""Writes the database as C arrays. Strings are offsets into one pool, so nothing is relocated."""

from model import Cpu, Database, Event, Layout, Mask, Qualifier, Formula

TABLES = {"families": "family", "cpus": "cpu", "layouts": "layout", "fields": "field",
          "qualifiers": "qualifier", "masks": "mask", "formulas": "formula", "needs": "need",
          "facts": "fact", "events": "event", "names": "name", "sets": "set", "ratios": "ratio",
          "models": "model_range", "encodings": "encoding", "corrections": "correction",
          "differences": "difference", "answers": "answer"}
NONE = "DB_NONE"


class Emitter:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.pool = {"": 0}
        self.pool_size = 1
        self.rows: dict[str, list[str]] = {table: [] for table in TABLES}

    def text(self, text: str) -> int:
        if text not in self.pool:
            self.pool[text] = self.pool_size
            self.pool_size += len(text) + 1
        return self.pool[text]

    def add(self, table: str, texts: dict[str, str], **values: int | str) -> None:
        values |= {key: self.text(text) for key, text in texts.items()}
        members = (f".{key} = {value if isinstance(value, str) else hex(value) + 'u'}"
                   for key, value in values.items() if value)
        self.rows[table].append("{" + (", ".join(members) or "0") + "}")

    def since(self, table: str, first: int) -> str:
        return f"{{{first}, {len(self.rows[table]) - first}}}"

    def add_cpu(self, cpu: Cpu) -> None:
        first = len(self.rows["models"])
        for low, high in cpu.models:
            self.add("models", {}, min=low, max=high)
        self.add("cpus", {"name": cpu.name} | cpu.texts, family=cpu.family,
                 models=self.since("models", first), min_stepping=cpu.steppings[0],
                 max_stepping=cpu.steppings[1], takes_turns=cpu.turns)

    def add_qualifier(self, q: Qualifier) -> None:
        self.add("qualifiers", {"name": q.name, "alias": q.alias, "choice": q.choice,
                                "description": q.description, "refused": q.refusal},
                 field=q.field, sets=q.sets, takes_number=q.takes_number)

    def add_layout(self, layout: Layout) -> None:
        first = {table: len(self.rows[table]) for table in ("fields", "qualifiers")}
        for each in layout.fields.values():
            self.add("fields", {"name": each.name, "description": each.description,
                                "format": each.format}, bits=each.bits)
        for qualifier in layout.qualifiers:
            self.add_qualifier(qualifier)
        self.add("layouts", {}, type=layout.type, cpu=NONE if layout.cpu is None else layout.cpu,
                 **{table: self.since(table, start) for table, start in first.items()})

    def add_mask(self, event: Event, mask: Mask) -> None:
        siblings = excludes = 0
        for index, other in enumerate(event.masks):
            siblings |= (other.group == mask.group) << index
            if other is not mask and (other.group == mask.group and mask.group.one_of
                                      or other.name in mask.excludes
                                      or mask.name in other.excludes):
                excludes |= 1 << index
        self.add("masks", {"name": mask.name, "alias": mask.alias, "group": mask.group.name,
                           "description": mask.description, "refused": mask.refusal},
                 bits=mask.bits, siblings=siblings, excludes=excludes, is_default=mask.is_default,
                 is_required=mask.group.required)

    def add_formula(self, event: Event, formula: Formula) -> None:
        self.add("formulas", {"text": formula.text, "note": formula.note},
                 config=event.config_with(formula.record, formula.masks), cpus=formula.cpus,
                 match="MATCH_" + formula.match.upper(), is_equivalent=formula.is_equivalent,
                 is_simulated=formula.is_simulated, smt="SMT_" + formula.smt)

    def add_event(self, event: Event) -> None:
        first = {table: len(self.rows[table])
                 for table in ("masks", "qualifiers", "formulas", "needs", "facts",
                               "differences")}
        for mask in event.masks:
            self.add_mask(event, mask)
        for qualifier in event.qualifiers:
            self.add_qualifier(qualifier)
        for formula in event.formulas:
            self.add_formula(event, formula)
        for need in event.needs:
            self.add("needs", {"message": need.message}, own=need.own, field=need.field,
                     value=need.value, unless=need.unless)
        for label, value in event.facts:
            self.add("facts", {"label": label, "value": value})
        for cpus, note in event.differences:
            self.add("differences", {"note": note}, cpus=cpus)
        layouts = [id(layout) for layout in self.db.layouts]
        self.add("events", {"name": event.name, "aliases": ",".join(event.aliases),
                            "description": event.description} | event.texts,
                 config=event.config, family=event.family,
                 layout=layouts.index(id(event.layout)) if event.layout else NONE,
                 **event.numbers,
                 **{table: self.since(table, start) for table, start in first.items()})

    def add_all(self) -> None:
        db = self.db
        # The names come first in the pool, so that a look-up touches few pages.
        for name, index in sorted(db.names.items()):
            self.add("names", {"name": name}, event=index)
        for name, description in db.families.items():
            self.add("families", {"name": name, "description": description})
        for cpu in db.cpus:
            self.add_cpu(cpu)
        for encoding in db.encodings:
            self.add("encodings", {"name": encoding.name}, cpus=encoding.cpus,
                     config=encoding.config)
        for fix in db.corrections:
            self.add("corrections", {"name": fix.name, "pmus": fix.pmus}, config=fix.config,
                     config1=fix.config1)
        for layout in db.layouts:
            self.add_layout(layout)
        for event in db.events:
            self.add_event(event)
        for each in db.sets.values():
            self.add("sets", {"name": each.name, "events": each.events, "guide": each.guide})
        for index, answer in db.answers.items():
            self.add("answers", {"program": answer.program}, event=index, **answer.numbers)
        for ratio in db.ratios:
            self.add("ratios", {"label": ratio.label}, factor=ratio.factor,
                     numerator=db.index_of(ratio.record, ratio.numerator),
                     denominator=NONE if ratio.denominator == "elapsed"
                     else db.index_of(ratio.record, ratio.denominator))


def c_string(text: str) -> str:
    return '"' + "".join("\\" + c if c in '\\"?' else c for c in text) + '\\0"'


def emit(db: Database) -> str:
    emitter = Emitter(db)
    emitter.add_all()
    lines = ["/* Generated from eventdb/. */", '#include "event/db.h"', ""]
    for table, rows in emitter.rows.items():
        lines.append(f"const struct db_{TABLES[table]} db_{table}[] = {{")
        lines += [f"    {row}," for row in rows or ["{0}"]]
        lines += ["};", f"const struct db_range db_all_{table} = {{0, {len(rows)}}};", ""]
    lines += ["const char db_pool[] ="] + [f"    {c_string(text)}" for text in emitter.pool]
    return "\n".join(lines) + ";\n"


def emit_presets(db: Database) -> str:
    """The constants of papi.h. A preset's code is its position in its family."""
    families = list(db.families)
    names = [event.name for event in db.events if families[event.family] == "preset"]
    lines = ["/* Generated from hwcount's event tables; include papi.h instead. */",
             "#define PAPI_PRESET_MASK (-0x7fffffff - 1)"]
    lines += [f"#define {name} (PAPI_PRESET_MASK + {index})" for index, name in enumerate(names)]
    lines += ["#define HWCOUNT_PAPI_PRESETS " + ", ".join(f'"{name}"' for name in names)]
    return "\n".join(lines) + "\n"
