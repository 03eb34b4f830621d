"""Hot loops in threads, greenlets and a child process, for PyPy's compiler."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from greenlet import greenlet


def collatz(limit):
    steps = 0
    for number in range(1, limit):
        while number > 1:
            number = 3 * number + 1 if number % 2 else number // 2
            steps += 1
    return steps


with ThreadPoolExecutor(3) as pool:
    print(list(pool.map(collatz, range(2000, 2006))))
main = greenlet.getcurrent()
print(greenlet(lambda: main.switch(collatz(3000))).switch(), flush=True)
if os.fork() == 0:
    sys.exit(collatz(500) % 100)
print("child", os.wait()[1])
