"""Two greenlets take turns, each within a function of library.c that makes 10 additions."""

import ctypes

import greenlet

Callback = ctypes.CFUNCTYPE(None)
linked, plugin = ctypes.PyDLL("./liblinked.so"), ctypes.PyDLL("./libplugin.so")


def take_turns(function, rounds):
    yielding = Callback(lambda: main.switch())
    for _ in range(rounds):
        function(yielding)


main = greenlet.getcurrent()
jobs = [greenlet.greenlet(lambda: take_turns(linked.library_function, 3)),
        greenlet.greenlet(lambda: take_turns(plugin.plugin_function, 40))]
while jobs:
    for job in jobs:
        job.switch()
    jobs = [job for job in jobs if not job.dead]
