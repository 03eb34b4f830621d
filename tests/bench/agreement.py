"""The top ten functions of hwcount record and of perf record, which sample the same run."""

import json
import math
import os
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from timing import output_of, show

SOURCES = {
    "a.cc": """#include <algorithm>
#include <map>
#include <regex>
int main() {
    std::map<std::string, int> words;
    std::vector<long> numbers;
    std::regex pattern("(1|2)+3[0-9]*");
    for (long i = 0; i < 400000; i++) {
        std::string word = std::to_string(i * 7919 % 50021);
        words[word] += std::regex_search(word, pattern);
        numbers.push_back(i * 2654435761 % 1000003);
    }
    std::stable_sort(numbers.begin(), numbers.end());
    return numbers[0] + words.empty();
}""",
    "a.rs": """use std::collections::{BTreeMap, HashMap};
fn main() {
    let (mut hashed, mut sorted) = (HashMap::new(), BTreeMap::new());
    for i in 0..2000000u64 {
        *hashed.entry(format!("{}", i * 7919 % 50021)).or_insert(0) += 1;
        sorted.insert(i * 2654435761 % 100003, i);
    }
    assert!(hashed.len() < sorted.len());
}""",
    "a.go": """package main
import ("sort"; "strconv")
func main() {
    words := map[string]int{}
    list := []string{}
    for i := 0; i < 1500000; i++ {
        list = append(list, strconv.Itoa(i * 7919 % 50021))
        words[list[i]]++
    }
    sort.Strings(list)
}""",
    "a.js": """function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
const words = new Map();
for (let i = 0; i < 1e6; i++) words.set(JSON.stringify({k: i % 5e4}), fib(i % 12));""",
}
PROGRAMS = {
    "C++": ("g++ -O2 -g a.cc -o program", "./program"),
    "Rust": ("rustc -O -g a.rs -o program", "./program"),
    "Go": ("go build -o program a.go", "./program"),
    "Node": ("true", "node --perf-basic-prof --no-logfile-per-isolate --logfile=/dev/null a.js"),
}


def perf_counts(profile):
    """perf's samples, keyed by its symbol. Code without a symbol is left out."""
    pids = {thread["pid"] for thread in profile["threads"]}
    lines = output_of("perf script -i data --no-demangle -F pid,ip,sym,dso").splitlines()
    found = [re.fullmatch(r" *(\d+) +\w+ (.*) \((.*)\)", line) for line in lines]
    ours = [each for each in found if each and int(each[1]) in pids]
    for pid in pids:
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
    return Counter((each[3], each[2]) for each in ours if each[2] != "[unknown]"), len(ours)


def names_of(binary, symbol):
    """All the names at the symbol's address, since two tools may choose different aliases."""
    table = subprocess.run(["sh", "-c", 'nm -D "$0"; nm "$0"', binary], capture_output=True,
                           text=True, check=False).stdout
    rows = [row.split("@")[0].split() for row in table.splitlines()]
    addresses = {row[0] for row in rows if row[-1] == symbol.split("@")[0]}
    aliases = [row[-1] for row in rows if row[0] in addresses] + [symbol]
    plain = output_of(shlex.join(["c++filt", "--no-verbose", "--", *aliases])).splitlines()
    return {symbol, *plain}


def compare(name, command):
    record = "hwcount record --json -o profile -e cpu-clock:u -F 3989 --"
    output_of(f"perf record -N -o data -e cpu-clock:u -F 4000 -- {record} {command}")
    profile = json.loads(Path("profile").read_text())
    counts, total = perf_counts(profile)
    worst = 0
    for (binary, symbol), count in counts.most_common(10):
        names = names_of(binary, symbol)
        amount = sum(each["self"] for each in profile["functions"] if each["name"] in names)
        theirs, ours = count / total, amount / profile["sum"]["value"]
        error = math.sqrt(theirs * (1 - theirs) / total + ours * (1 - ours) / profile["samples"])
        worst = max(worst, abs(ours - theirs) / error)
        if abs(ours - theirs) > 3.5 * error:
            print(f"    {symbol[:60]}: {ours:.1%}, and in perf {theirs:.1%}")
    show(f"{name}: largest difference in perf's top ten, in standard errors", worst, 3.5)


def run():
    print("record: agreement with perf")
    os.environ.pop("DEBUGINFOD_URLS", None)
    before = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for file, text in SOURCES.items():
            Path(file).write_text(text)
        for name, (build, command) in PROGRAMS.items():
            output_of(f"env GOCACHE={folder}/cache {build}")
            compare(name, command)
        os.chdir(before)
