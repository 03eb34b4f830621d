"""What judging a framework's benchmarks costs, beside the framework's own run."""

import subprocess
import tempfile
import time
from pathlib import Path

from timing import show

SOURCE = """
#include <algorithm>
#include <benchmark/benchmark.h>
#include <vector>

static void BM_sort(benchmark::State &state)
{
    for (auto _ : state) {
        std::vector<unsigned> numbers(state.range(0));
        unsigned next = 1;
        for (unsigned &number : numbers)
            number = next = next * 1664525 + 1013904223;
        std::sort(numbers.begin(), numbers.end());
        benchmark::DoNotOptimize(numbers.data());
    }
}
BENCHMARK(BM_sort)->DenseRange(1, 100);
BENCHMARK_MAIN();
"""


def seconds(*command):
    began = time.monotonic()
    subprocess.run(command, capture_output=True, check=True)
    return time.monotonic() - began


def run():
    print("frameworks")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "bench")
        subprocess.run(["g++", "-O2", "-xc++", "-", "-o", program, "-lbenchmark", "-pthread"],
                       input=SOURCE, text=True, check=True)
        check = ["hwcount", "check", "--baseline", Path(folder, "base.json")]
        theirs = seconds(program)
        show("100 small benchmarks of Google Benchmark, as it runs them: s", theirs)
        show("making their baseline: times that", seconds(*check, "--update", program) / theirs)
        show("judging them: times that", seconds(*check, program) / theirs, 0.2)
