"""squares.py threads|processes WORK STEPS: a pool of either kind sums squares."""

import sys
from multiprocessing.pool import Pool, ThreadPool


def squares(start):
    return sum(i * i for i in range(start, start + 8000))


for _ in range(int(sys.argv[3])):
    pass
with (ThreadPool if sys.argv[1] == "threads" else Pool)(3) as pool:
    print(sum(pool.map(squares, range(int(sys.argv[2])), chunksize=1)))
