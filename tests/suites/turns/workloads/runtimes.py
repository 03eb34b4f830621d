"""Programs with threads or processes, one for each runtime. None is given a flag for its sake."""

import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent

# For each: the command that builds it, the one that runs it, and the usual amount of work.
# {steps} is a number of idle steps at the start, which moves all that follows.
RUNTIMES = {
    "go": ("go build -o trees {here}/trees.go", "./trees {work} {steps}", 100),
    "java": ("javac -d . {here}/Maps.java", "java -cp . Maps {work} {steps}", 150),
    "node": ("", "node {here}/objects.js {work} {steps}", 50),
    "openmp": ("gcc -O2 -fopenmp -o stencil {here}/stencil.c", "./stencil {work} {steps}", 1000),
    "pool": ("g++ -O2 -pthread -o pool {here}/pool.cc", "./pool {work} {steps}", 500),
    "python-threads": ("", "/usr/bin/python3 {here}/squares.py threads {work} {steps}", 100),
    "python-processes": ("", "/usr/bin/python3 {here}/squares.py processes {work} {steps}", 100),
    "pipeline": ("", "{here}/pipeline.sh {work} {steps}", 100),
    "make": ("", "make -s -j2 -f {here}/build.mk WORK={work} STEPS={steps}", 40),
}


# The idle steps that take some 40,000 instructions. Twenty times that is most of a turn.
STRIDES = {"go": 10000, "java": 700, "node": 700, "openmp": 8000, "pool": 8000,
           "python-threads": 150, "python-processes": 150, "pipeline": 400, "make": 400}


def build(name):
    """Builds it in the working folder."""
    words = [word.format(here=HERE) for word in RUNTIMES[name][0].split()]
    if words:
        subprocess.run(words, check=True)


def command(name, more_work=0.0, strides=0):
    _, line, work = RUNTIMES[name]
    return [word.format(here=HERE, work=round(work * (1 + more_work)),
                        steps=strides * STRIDES[name])
            for word in line.split()]
