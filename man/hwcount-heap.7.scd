hwcount-heap(7)

# NAME

hwcount-heap - exact counts of a program's allocations, its peak and its leaks

# DESCRIPTION

The simulator follows each call of *malloc*(3) and its kin. The program needs no change
and no preloaded library, and its own allocator runs as it is.

*sim-allocations*
	Calls that gave a block. A *realloc* counts as one more allocation of the whole new
	size, and frees the old block first.

*sim-allocated-bytes*
	The bytes that those calls asked for, without the allocator's overhead.

*sim-peak-heap*
	The most bytes that were held at once. Of several processes, the one with the highest
	peak counts. The child of a fork holds its parent's blocks too.

*sim-leaked-bytes*
	The bytes that were still held when their process ended or executed another program,
	whether or not a pointer to them was left. This is memcheck's "in use at exit". It
	includes what libraries keep for good, such as the buffer of standard output, and 71
	KiB of libstdc++. With *--per-thread*, it all goes to the thread that ended the
	process.

These events work in *stat*, *compare*, *check* and *record*. With *--inside* they describe
only the blocks that the function allocated, wherever those were freed.

In a region or in the library, *sim-peak-heap* is how far the process's peak rose meanwhile,
and there is no *sim-leaked-bytes*. The library can count the others if the program was
launched with one of them.

# PROFILES

*record --heap* gives all four events for each function that calls an allocator, and under it
for its heaviest stacks. *-e* picks among them, and its first event orders the table and is the
one that flame graphs show. Every allocation is counted.

Stacks are unwound by the files' tables, so they need neither frame pointers nor debug data.
Recursion is shown once. A function that ends in a jump to another is put back if it was called
directly. A stack starts with [folded] if it could not be followed to its start, as in generated
code without frame pointers, or if it is over 1,024 frames deep. With *-g* or *--scripts*, the
stacks are those of the simulator's call graph, which has none of these limits but takes several
times as long.

By stack, *sim-peak-heap* is what each held at the moment of the peak. The threads of a process
are added together. With *--benchmarks*, the peak and the leaks are those of all the blocks from
the timed loops, including any runs that only warm up.

Below the table, and on the page of *--html*, is the heap over time: the most that the process
with the highest peak held in each of up to 512 slices. Time is in instructions, since the
simulator's clock is not the program's.

# ALLOCATORS

An allocator is found by the names of its functions, in the program or in any library:

- malloc, calloc, realloc, reallocarray, aligned_alloc, memalign, posix_memalign, valloc,
  pvalloc, free, free_sized and free_aligned_sized;
- jemalloc's mallocx, rallocx, dallocx and sdallocx, and mimalloc's aligned forms;
- each of these after je\_, \_rjem\_, tc\_ or mi\_;
- C++'s new and delete, in a file that also defines malloc. Otherwise the calls of malloc
  and free that they make are counted. Rust's standard allocator calls malloc too.

When one of them calls another, that counts once.

A static program needs its symbols. If it is stripped, the events are null. If only some of
the command's processes have no malloc, the events are marked as approximate.

Memory that a program manages itself is seen only as the blocks that it is cut from, and not
at all if it comes straight from *mmap*(2). That holds for Go, Java and JavaScript, and for
Python's small objects unless PYTHONMALLOC=malloc is set, as *record --heap --scripts* does.
*sim-peak-memory* covers them all; see *hwcount-cost*(7).

# EXAMPLES

Find the lines that allocate what is never freed:

```
hwcount record --heap -e sim-leaked-bytes --lines -- ./prog
```

Fail a build that allocates more often, or holds more:

```
hwcount check --update --baseline heap.json -e sim-allocations,sim-peak-heap -- ./prog
hwcount check --baseline heap.json -- ./prog
```

See how much of what one function allocates is never freed:

```
hwcount -e sim-leaked-bytes --inside strdup -- ./prog
```

# SEE ALSO

*hwcount*(1), *hwcount-check*(1), *hwcount-record*(1), *hwcount-simulator*(7)
