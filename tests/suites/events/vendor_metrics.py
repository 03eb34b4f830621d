"""Holds every metric of a vendor's files against Python's evaluation of the same files.

vendor_metrics.py BUILD FOLDER...

A FOLDER is tools/perf/pmu-events/arch of Linux, or a clone of intel/perfmon. Each CPU below that it
has files for is played by the scripted kernel, on which an event's count is a hash of its encoding.
This script works out the encodings by itself, so a wrong one shows as a wrong value.
"""

import csv
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

CPUS = {"Skylake": "GenuineIntel-6-5E-3", "Skylake server": "GenuineIntel-6-55-4",
        "Ice Lake": "GenuineIntel-6-7E-5", "Ice Lake server": "GenuineIntel-6-6A-6",
        "Sapphire Rapids": "GenuineIntel-6-8F-8", "Alder Lake": "GenuineIntel-6-97-2",
        "Zen 3": "AuthenticAMD-25-1-1", "Zen 4": "AuthenticAMD-25-11-1",
        "Neoverse N1": "0x00000000410fd0c0"}
LEAST_SHARE_OF_CORE_METRICS = 0.95
OWN_SETS = "ipc branch cache tlb flops os".split()
TSC_HZ = 2e9
CONSTANTS = {"smt_on": 1, "hyperthreading_on": 1, "threads_per_core": 2, "core_wide": 0,
             "num_cpus": 2, "num_cpus_online": 2, "num_cores": 2, "num_dies": 1, "num_packages": 1,
             "socket_count": 1, "cores_per_socket": 2, "chas_per_socket": 2, "has_pmem": 0,
             "system_tsc_freq": TSC_HZ, "slots": 8,
             "system.sockets[0].cpus.count * system.socket_count": 2}

# The first bit and the width of each term. The uncore's layout is made up, and has room for all.
CORE_FORMAT = {"event": (0, 8), "umask": (8, 8), "edge": (18, 1), "any": (21, 1), "inv": (23, 1),
               "cmask": (24, 8)}
WIDE_FORMAT = {"event": (0, 12), "umask": (12, 32), "ch_mask": (44, 8), "fc_mask": (52, 3),
               "cmask": (55, 4), "edge": (59, 1), "inv": (60, 1), "rdwrmask": (61, 2)}
IN_CONFIG1 = ("offcore_rsp ldlat frontend filter_opc filter_opc0 filter_opc1 filter_tid enallcores "
              "enallslices sliceid threadmask").split()
FIELDS = {"EventCode": "event", "UMask": "umask", "CounterMask": "cmask", "EdgeDetect": "edge",
          "Invert": "inv", "AnyThread": "any", "PortMask": "ch_mask", "FCMask": "fc_mask",
          "RdWrMask": "rdwrmask"}
FIXED = {"inst_retired.any": {"event": 0xc0}, "cpu_clk_unhalted.thread": {"event": 0x3c},
         "cpu_clk_unhalted.core": {"event": 0x3c},
         "cpu_clk_unhalted.thread_any": {"event": 0x3c, "any": 1}}
TOPDOWN = {"retiring": "retiring", "bad-spec": "bad_speculation", "fe-bound": "frontend_bound",
           "be-bound": "backend_bound", "heavy-ops": "heavy_operations",
           "br-mispredict": "branch_mispredicts", "fetch-lat": "fetch_latency",
           "mem-bound": "memory_bound"}
PUBLISHED = {"slots": 0x400, "cycles-t": 0x13c, "cycles-ct": 0x23c, "tx-start": 0x1c9,
             "el-start": 0x1c8,
             **{f"topdown-{name}": 0x8000 + 0x100 * i for i, name in enumerate(TOPDOWN)}}
GENERIC = {"cycles": 0, "cpu-cycles": 0, "instructions": 1, "branches": 4, "branch-misses": 5,
           "ref-cycles": 9}
OTHER_PMUS = {"msr": "tsc aperf mperf smi", "power": "energy-pkg energy-ram energy-cores",
              "cstate_core": "c1-residency c3-residency c6-residency c7-residency",
              "cstate_pkg": " ".join(f"c{i}-residency" for i in (2, 3, 6, 7, 8, 9, 10))}
UNITS = {"l3pmc": "amd_l3", "dfpmc": "amd_df", "umcpmc": "amd_umc", "cbo": "uncore_cbox",
         "upi ll": "uncore_upi", "imph-u": "uncore_arb", "ncu": "uncore_clock"}
INTEL_SUFFIXES = {"c": "cmask", "e": "edge", "i": "inv", "u": "umask"}
PERF_NAME = r"(?<![\w.])(?:[A-Za-z_#])(?:[\w.:@]|\\.)*"


class Missing(Exception):
    """The metric needs an event that the files do not define, or that cannot be counted."""


def entries_of(path):
    data = json.loads(path.read_text())
    return data if isinstance(data, list) else data.get("Events", data.get("Metrics", []))


def read_files(folder, cpu):
    """Returns the entries of all the files that the folder's mapfile gives the CPU."""
    base = folder / ("arm64" if cpu.startswith("0x") else "x86")
    base = base if base.is_dir() else folder
    entries = []
    for row in csv.reader((base / "mapfile.csv").read_text().splitlines()):
        pattern = row[0].replace("[:xdigit:]", "0-9A-F") if len(row) >= 4 else ""
        if not re.fullmatch(pattern + r"(-\d)?", cpu):
            continue
        path = base / row[2].lstrip("/")
        if path.is_dir():
            standard = {(e.get("EventName") or e["MetricName"]).lower(): e
                        for file in base.glob("*.json") for e in entries_of(file)}
            return [{**standard.get(e.get("ArchStdEvent", "").lower(), {}), **e}
                    for file in sorted(path.glob("*.json")) for e in entries_of(file)]
        if row[3] in ("core", "hybridcore", "uncore", "uncore experimental", "metrics"):
            core = {"Core": {"Unit": "cpu_core"}, "Atom": {"Unit": "cpu_atom"}}.get(row[6], {})
            entries += [{**core, **e} for e in entries_of(path)]
    return entries


def number(text):
    first = str(text).split(",")[0].strip()
    return int(first, 16 if "x" in first.lower() else 10) if first[:1].isdigit() else 0


class Machine:
    """A scripted machine with every PMU that the files name, and two units of each uncore."""

    def __init__(self, folder, cpu, entries):
        self.folder, self.pmus, self.rules = folder, {}, {}
        self.events = {}
        is_hybrid = any(e.get("Unit") == "cpu_atom" for e in entries)
        self.core = "armv8_pmuv3_0" if cpu.startswith("0x") else "cpu_core" if is_hybrid else "cpu"
        self.describe_cpu(cpu)
        if "Intel" in cpu:
            self.add_pmu(self.core, 4, CORE_FORMAT, PUBLISHED, cpus="0" if is_hybrid else None)
        else:
            self.add_pmu(self.core, 4, {**WIDE_FORMAT, "event": (0, 16), "umask": (16, 16)}, {},
                         cpus=None if "AMD" in cpu else "0-1")
        if is_hybrid:
            self.add_pmu("cpu_atom", 10, CORE_FORMAT, {}, cpus="1")
        for name, events in OTHER_PMUS.items():
            self.add_pmu(name, 20 + len(self.pmus), CORE_FORMAT,
                         {event: i for i, event in enumerate(events.split())},
                         cpumask=None if name == "msr" else "0")
        for entry in entries:
            if "EventName" in entry:
                self.add_event(entry)

    def put(self, path, text):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{text}\n")

    def describe_cpu(self, cpu):
        if cpu.startswith("0x"):
            self.put("proc/cpuinfo", "CPU implementer : 0x41\nCPU architecture: 8\n"
                     f"CPU variant : 0x0\nCPU part : 0x{cpu[-4:-1]}\nCPU revision : 0")
        else:
            vendor, family, model, stepping = cpu.split("-")
            self.put("proc/cpuinfo", f"vendor_id : {vendor}\ncpu family : {family}\n"
                     f"model : {int(model, 16)}\nmodel name : Scripted @ 2.00GHz\n"
                     f"stepping : {stepping}")
        self.put("proc/sys/kernel/nmi_watchdog", 0)
        self.put("sys/devices/system/cpu/online", "0-1")
        self.put("sys/devices/system/cpu/smt/active", 1)
        for i in range(2):
            for part, cpus in ("core", i), ("die", "0-1"), ("package", "0-1"):
                self.put(f"sys/devices/system/cpu/cpu{i}/topology/{part}_cpus_list", cpus)

    def add_pmu(self, name, kind, layout, published, **files):
        self.pmus[name] = kind, layout, published
        files = {"type": kind, "caps/slots": 8, **files,
                 **{f"format/{term}": "config1:0-63" for term in IN_CONFIG1},
                 **{f"format/{term}": f"config:{first}-{first + width - 1}"
                    for term, (first, width) in layout.items()},
                 **{f"events/{event}": f"event={code & 255},umask={code >> 8}"
                    for event, code in published.items()}}
        if name.startswith("uncore_cha"):
            files["format/thresh"] = files.pop("format/cmask")
        for file, text in files.items():
            if text is not None:
                self.put(f"sys/bus/event_source/devices/{name}/{file}", text)

    def add_event(self, entry):
        name, unit = entry["EventName"].lower(), entry.get("Unit", self.core).lower()
        terms = {term: number(entry[field]) for field, term in FIELDS.items() if field in entry}
        terms["event"] = terms.get("event", 0) | number(entry.get("ExtSel", 0)) << 8
        if not terms.get("ch_mask") and not terms.get("fc_mask"):
            terms["umask"] = terms.get("umask", 0) | number(entry.get("UMaskExt", 0)) << 8
        pmus = [unit]
        if unit not in self.pmus:
            stem = UNITS.get(unit, f"uncore_{unit}")
            pmus = [stem] if re.search(r"_\d$", stem) else [f"{stem}_0", f"{stem}_1"]
            if "fixed" in (entry.get("Counter", "").lower(), entry.get("CounterType", "").lower()):
                terms = {"event": 0xff}
        for pmu in pmus:
            if pmu not in self.pmus:
                self.add_pmu(pmu, 20 + len(self.pmus), WIDE_FORMAT, {}, cpumask="0")
        self.events.setdefault(name, []).append((pmus, FIXED.get(name, terms)))

    def read(self, kind, config):
        """Counts of like size keep the differences in the formulas from all being cut off at 0."""
        return self.rules.setdefault(
            (kind, config), 10**8 + zlib.crc32(f"{kind} {config}".encode()) % (9 * 10**8))

    def read_terms(self, pmu, terms):
        kind, layout, _ = self.pmus[pmu]
        return self.read(kind, sum(value << layout[term][0] for term, value in terms.items()
                                   if value and term in layout))

    def counts(self, name, core, extra):
        """Returns the event's count on each PMU that has it. `core` is a kind of core, or a PMU."""
        name = name.lower()
        name = "cycles" if name == "cpu_cycles" else name  # Arm's name for the generic event.
        if name in GENERIC and not extra:
            return [self.read(0, GENERIC[name] | (self.pmus[core][0] << 32 if core != "cpu" and
                                                  core.startswith("cpu") else 0))]
        if name in self.pmus[core][2]:
            code = self.pmus[core][2][name]
            return [self.read_terms(core, {"event": code & 255, "umask": code >> 8, **extra})]
        for pmus, terms in self.events.get(name, []) if name else [([core], {})]:
            if core in pmus or not pmus[0].startswith("cpu"):
                return [self.read_terms(pmu, {**terms, **extra}) for pmu in pmus
                        if pmu == core or core not in pmus]
        raise Missing(name)

    def write_rules(self):
        """A task of the hybrid CPU spends all its time on both kinds, so that nothing is scaled."""
        self.put("rules", "".join(f"{kind} {config:#x} * {count} 1000\n"
                                  for (kind, config), count in self.rules.items())
                 + "* * * 0 1000")


class Evaluator:
    """Python has the syntax of both formats, once the names in perf's are calls."""

    def __init__(self, machine, metrics, seconds):
        self.machine, self.metrics, self.seconds = machine, metrics, seconds
        self.uses_uncore = False

    def counts(self, name, core, extra):
        counts = self.machine.counts(name, core, extra)
        self.uses_uncore |= len(counts) > 1 or not core.startswith(("cpu", "arm"))
        return counts

    def perf_counts(self, text, core):
        pieces = text.replace("\\", "").split("@")
        if len(pieces) == 1:
            name, _, modifiers = pieces[0].partition(":")
            if "R" in modifiers:
                raise Missing(text)
            return self.counts("tsc", "msr", {}) if name == "TSC" else self.counts(name, core, {})
        pmu = next((p for p in (pieces[0], f"uncore_{pieces[0]}") if p in self.machine.pmus), None)
        name, extra = "" if pmu or pieces[0] in ("cpu", "cha") else pieces[0], {}
        for term in pieces[1].split(","):
            key, equals, value = term.partition("=")
            if equals or key in CORE_FORMAT:
                extra[key.replace("thresh", "cmask")] = number(value) if equals else 1
            else:
                name = key
        if "R" in pieces[2]:
            raise Missing(text)
        return self.counts(name, pmu or core, extra)

    def has_event(self, text, core):
        try:
            return bool(self.perf_counts(text, core))
        except Missing:
            return False

    def perf_name(self, text, metric, core):
        if text.startswith("#"):
            return CONSTANTS[text[1:].lower()]
        if text == "duration_time":
            return self.seconds
        for other in self.metrics:
            if (other["MetricName"].lower() == text.lower() and other is not metric
                    and self.core_of(other) == core):
                return self.unscaled(other)
        return sum(self.perf_counts(text, core))

    def perf_formula(self, text, metric):
        core = self.core_of(metric)
        words = ("if", "else", "min", "max", "d_ratio")
        text = re.sub(rf"(has_event|source_count)\(({PERF_NAME})\)|{PERF_NAME}",
                      lambda m: f"{m[1]}({m[2]!r})" if m[1] else
                      m[0] if m[0] in words else f"name({m[0]!r})", text)
        return eval(text.replace("&", " and ").replace("|", " or "), {
            "name": lambda name: self.perf_name(name, metric, core),
            "has_event": lambda name: self.has_event(name, core),
            "source_count": lambda name: len(self.perf_counts(name, core)),
            "d_ratio": lambda a, b: a / b if b else 0})

    def intel_event(self, text, core):
        name, *suffixes = text.split(":")
        if name == "TSC":
            return sum(self.counts("tsc", "msr", {}))
        if "percore" in suffixes or "retire_latency" in suffixes:
            raise Missing(text)
        for published, own in TOPDOWN.items():
            name = f"topdown-{published}" if name.lower() == f"perf_metrics.{own}" else name
        matches = (re.fullmatch(r"([ceiu])(\d\w*)", suffix) for suffix in suffixes)
        counts = self.counts(name, core, {INTEL_SUFFIXES[m[1]]: number(m[2]) for m in matches if m})
        return counts[0] if "one_unit" in suffixes else sum(counts)

    def intel_constant(self, name, metric):
        if name.lower().startswith("durationtimein"):
            return self.seconds * (1000 if "milli" in name.lower() else 1)
        # The BaseFormula of these shows that they mean the ticks of the whole run.
        if name == "SYSTEM_TSC_FREQ" and metric["Category"] == "TMA":
            return TSC_HZ * self.seconds
        return float(name) if name[0].isdigit() else CONSTANTS[name.lower()]

    def intel_name(self, alias, metric):
        for event in metric["Events"]:
            if event["Alias"] == alias:
                return self.intel_event(event["Name"], self.core_of(metric))
        names = {each["Alias"]: each["Name"] for each in metric["Constants"]}
        return self.intel_constant(names.get(alias, alias), metric)

    @staticmethod
    def intel_formula(text, look_up):
        text = re.sub(r"(?<![\w.])(?!(?:if|else|min|max)\b)[A-Za-z_]\w*", r"name('\g<0>')", text)
        text = re.sub(r"([<>]) =", r"\1=", re.sub(r"\|+", " or ", re.sub("&+", " and ", text)))
        return eval(text, {"name": look_up})

    def core_of(self, metric):
        return metric["Unit"] if metric.get("Unit", "").startswith("cpu_") else self.machine.core

    def unscaled(self, metric):
        if "MetricExpr" in metric:
            return self.perf_formula(metric["MetricExpr"], metric)
        return self.intel_formula(metric["Formula"], lambda alias: self.intel_name(alias, metric))

    def value(self, metric):
        scale = re.match(r"[\d.]+(e-?\d+)?", metric.get("ScaleUnit", "1"))
        return self.unscaled(metric) * float(scale[0] if scale else 1)

    def is_over(self, metric):
        if "MetricExpr" in metric:
            return bool(self.perf_formula(metric["MetricThreshold"], dict(metric)))
        legacy = {each["LegacyName"]: each for each in self.metrics}
        names = {a["Alias"]: a["Value"] for a in metric["Threshold"]["ThresholdMetrics"]}
        return bool(self.intel_formula(metric["Threshold"]["Formula"],
                                       lambda alias: self.unscaled(legacy[names[alias]])))


def expect(machine, metrics, metric, seconds):
    """Returns the value, or None if there is none; and whether it needs more than the cores."""
    evaluator = Evaluator(machine, metrics, seconds)
    try:
        return evaluator.value(metric), evaluator.uses_uncore
    except (Missing, ZeroDivisionError):
        return None, evaluator.uses_uncore


def judge(machine, metrics, metric, got, seconds):
    """Returns what became of the metric, in a word; and whether it needs more than the cores."""
    want, uses_uncore = expect(machine, metrics, metric, seconds)
    if got["value"] is None:
        print(f"  {metric['MetricName']}: null: {got.get('missing') or ''} {got['reason']}")
        return "refused" if got["reason"] else "differ", uses_uncore
    # The nodes of the tree are fractions where the files have percentages, and so have no unit.
    is_percent = re.search("%|percent", metric.get("ScaleUnit", metric.get("UnitOfMeasure", "")))
    value = got["value"] * (100 if is_percent and not got["unit"] else 1)
    if want is None or not math.isclose(value, want, rel_tol=1e-7, abs_tol=1e-9):
        print(f"  {metric['MetricName']}: DIFFERS: {value}, not {want}")
        return "differ", uses_uncore
    is_over = got.get("threshold") and Evaluator(machine, metrics, seconds).is_over(metric)
    if is_over is not None and is_over != (got["threshold"] == "over"):
        print(f"  {metric['MetricName']}: DIFFERS: it is not {got['threshold']} its threshold")
        return "differ", uses_uncore
    return "equal", uses_uncore


def check(build, folder, cpu, scratch):
    """Returns how many metrics had each outcome, those of the cores apart."""
    entries = read_files(folder, cpu)
    metrics = [e for e in entries if "MetricExpr" in e or "Formula" in e]
    machine = Machine(scratch, cpu, entries)
    outcomes = Counter()
    for metric in metrics:
        expect(machine, metrics, metric, 1)
    machine.write_rules()
    for start in range(0, len(metrics), 20):
        batch = metrics[start:start + 20]
        # For -M, the name of one of hwcount's own sets means that set.
        names = [m["MetricName"] for m in batch]
        options = [f"-ecpu/{name}/" if name.lower() in OWN_SETS else f"-M{name}" for name in names]
        report = json.loads(subprocess.run(
            [build / "tests/hwcount-scripted", "--json", "--simulate=never", "--event-files",
             folder, "-e", "faults", *options, "--", "true"], stdout=subprocess.PIPE, check=True,
            env={**os.environ, "HWCOUNT_MACHINE": str(scratch)}).stdout)
        values = {value["name"]: value for value in report["events"]}
        for metric, name in zip(batch, names):
            got = next(values[each] for each in (name, f"{metric.get('Unit')}/{name}/",
                                                 f"cpu/{name}/") if each in values)
            outcome, uses_uncore = judge(machine, metrics, metric, got, report["elapsed_ns"] / 1e9)
            outcomes.update([outcome, *([] if uses_uncore else ["core", f"core {outcome}"])])
            outcomes["thresholds"] += "threshold" in got
    return outcomes


def main(build, *folders):
    has_failed = False
    for folder in folders:
        for title, cpu in CPUS.items():
            with tempfile.TemporaryDirectory() as scratch:
                n = check(build, folder, cpu, Path(scratch))
            if not n:
                continue
            print(f"{folder.name}, {title}: {n['equal']} equal, {n['refused']} null with a cause, "
                  f"{n['differ']} differ; {n['thresholds']} thresholds; "
                  f"{n['core equal']} of {n['core']} core metrics")
            has_failed |= n["differ"] or n["core equal"] < LEAST_SHARE_OF_CORE_METRICS * n["core"]
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
