"""Has pytest run each benchmark a fixed number of times, and tells hwcount's simulator when.

hwcount names this module in PYTEST_PLUGINS. It is loaded before any test is collected.
"""

import gc
import importlib
import importlib.util
import itertools
import os
import sys
import time
from typing import Any, Callable, Dict, List, Tuple

REQUEST = b"/proc/hwcount/"
START, STOP, OVERHEAD = REQUEST + b"start", REQUEST + b"stop", REQUEST + b"overhead"
NOWHERE = b"/"

# A benchmark is repeated for about this long. It is 0 unless the clock follows the work.
LOOP_NS = int(os.environ["HWCOUNT_LOOP_NS"])
MAX_ITERATIONS = 4096

Arguments = Tuple[Tuple[Any, ...], Dict[str, Any]]


def repeat(start: bytes, stop: bytes, function: Callable[..., Any], given: Arguments,
           count: int) -> Any:
    args, kwargs = given
    result = None
    loop = itertools.repeat(None, count)
    os.access(start, os.F_OK)
    for _ in loop:
        result = function(*args, **kwargs)
    os.access(stop, os.F_OK)
    return result


def name_of(function: Callable[..., Any]) -> str:
    """Gives the name that --scripts would, if it is a function of Python's."""
    code = getattr(function, "__code__", None)
    return f"py::{function.__qualname__}:{os.path.basename(code.co_filename)}" if code else ""


def measure(name: str, function: Callable[..., Any], set_up: Callable[[], Arguments],
            tear_down: Any, may_repeat: bool) -> Any:
    def run(start: bytes, stop: bytes, count: int) -> Tuple[Any, int]:
        given = set_up()
        repeat(start, stop, function, given, 0)
        if start == START:
            os.access(OVERHEAD, os.F_OK)
        began = time.perf_counter_ns()
        try:
            return repeat(start, stop, function, given, count), time.perf_counter_ns() - began
        finally:
            os.access(stop, os.F_OK)
            if tear_down:
                tear_down(*given[0], **given[1])

    os.access(REQUEST + b"prepare", os.F_OK)
    # A collection that other code has made due would land in whichever benchmark runs next.
    was_collecting = gc.isenabled()
    gc.collect(1)
    gc.disable()
    try:
        # These calls fill caches, and let the interpreter specialise the code.
        count = 1
        run(NOWHERE, NOWHERE, count)
        most = MAX_ITERATIONS if may_repeat else 1
        while run(NOWHERE, NOWHERE, count)[1] * 2 < LOOP_NS and count < most:
            count *= 2
        result = run(START, STOP, count)[0]
    finally:
        if was_collecting:
            gc.enable()
    os.access(REQUEST + os.fsencode(f"report/{count}/{name_of(function)}/{name}")[:2000], os.F_OK)
    return result


def raw(fixture: Any, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return measure(fixture.fullname, function, lambda: (args, kwargs), None, True)


def raw_pedantic(fixture: Any, target: Callable[..., Any], args: Tuple[Any, ...] = (),
                 kwargs: Any = None, setup: Any = None, teardown: Any = None, **_: Any) -> Any:
    def set_up() -> Arguments:
        return (setup and setup()) or (args, kwargs or {})

    return measure(fixture.fullname, target, set_up, teardown, not setup and not teardown)


def pytest_configure(config: Any) -> None:
    if uses_codspeed:
        return
    fixture = importlib.import_module("pytest_benchmark.fixture").BenchmarkFixture
    fixture._raw = raw
    fixture._raw_pedantic = raw_pedantic


def pytest_collection_modifyitems(items: List[Any]) -> None:
    """Tests that are no benchmarks would only take time."""
    items[:] = [item for item in items if item.get_closest_marker("benchmark")
                or {"benchmark", "codspeed_benchmark"} & set(getattr(item, "fixturenames", ()))]


# pytest-codspeed sends Callgrind's requests itself, once it believes that Valgrind runs it.
uses_codspeed = "--codspeed" in sys.argv or not importlib.util.find_spec("pytest_benchmark")
if uses_codspeed:
    os.environ.setdefault("CODSPEED_ENV", "hwcount")
    os.access(REQUEST + b"valgrind", os.F_OK)
