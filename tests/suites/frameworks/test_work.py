"""Benchmarks for pytest-benchmark. WORK and SET_UP give the numbers of steps."""

import os

import pytest


def number(name):
    return int(os.environ[name]) // 10


def parse(steps):
    total = 0
    for _ in range(steps):
        total ^= 1
    return steps


def show(steps):
    total = 0
    for _ in range(steps):
        total |= 1


def test_parse(benchmark):
    show(number("SET_UP"))
    assert benchmark(parse, number("WORK")) == number("WORK")


@pytest.mark.parametrize("steps", [2000, 4000])
def test_show(benchmark, steps):
    benchmark(show, steps)


def test_pedantic(benchmark):
    benchmark.pedantic(show, args=(3000,), setup=lambda *_: show(number("SET_UP")), rounds=5)


def test_that_is_no_benchmark():
    show(number("SET_UP"))
