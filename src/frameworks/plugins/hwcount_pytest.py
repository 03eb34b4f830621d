"""Has pytest run each benchmark a fixed number of times, and tells hwcount's simulator when.

hwcount names this module in PYTEST_PLUGINS. It is loaded before any test is collected.
"""

import gc
import importlib
import importlib.util
import os
import sys
from typing import Any, Callable, Dict, List, Tuple

REQUEST = b"/proc/hwcount/"
START, STOP, OVERHEAD = REQUEST + b"start", REQUEST + b"stop", REQUEST + b"overhead"

# These fill caches, and let the interpreter specialise the loops that the benchmark runs.
WARM_UP_CALLS = 2

Arguments = Tuple[Tuple[Any, ...], Dict[str, Any]]


def call_between(start: bytes, stop: bytes, function: Callable[..., Any], given: Arguments) -> Any:
    args, kwargs = given
    os.access(start, os.F_OK)
    result = function(*args, **kwargs)
    os.access(stop, os.F_OK)
    return result


def do_nothing(*args: Any, **kwargs: Any) -> None:
    """Stands in where a benchmark has no teardown."""


def measure(name: str, function: Callable[..., Any], set_up: Callable[[], Arguments],
            tear_down: Callable[..., Any]) -> Any:
    for _ in range(WARM_UP_CALLS):
        given = set_up()
        function(*given[0], **given[1])
        tear_down(*given[0], **given[1])
    given = set_up()
    was_collecting = gc.isenabled()
    # A collection that other code has made due would land in whichever benchmark runs next.
    gc.collect(1)
    gc.disable()
    try:
        # tuple() is about the cheapest call, and shows what the two requests around one cost.
        for _ in range(16):
            call_between(b"/proc/self", b"/proc/self", tuple, ((), {}))
        call_between(START, STOP, tuple, ((), {}))
        os.access(OVERHEAD, os.F_OK)
        result = call_between(START, STOP, function, given)
    finally:
        os.access(STOP, os.F_OK)
        if was_collecting:
            gc.enable()
    os.access(REQUEST + b"dump/" + os.fsencode(name)[:2000], os.F_OK)
    tear_down(*given[0], **given[1])
    return result


def raw(fixture: Any, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return measure(fixture.fullname, function, lambda: (args, kwargs), do_nothing)


def raw_pedantic(fixture: Any, target: Callable[..., Any], args: Tuple[Any, ...] = (),
                 kwargs: Any = None, setup: Any = None, teardown: Any = None, **_: Any) -> Any:
    def set_up() -> Arguments:
        return (setup and setup()) or (args, kwargs or {})

    return measure(fixture.fullname, target, set_up, teardown or do_nothing)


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
