hwcount-cost(7)

# NAME

hwcount-cost - a repeatable estimate of CPU time and memory

# DESCRIPTION

Instructions do not follow time: a cache miss, a division and a system call each count
as one. *sim-cycles* estimates the time itself. The simulator replays the program on a
model of one fixed core, so the value is the same on every host and under any load. It
is always marked *modelled*. It is for comparing two versions of a program, and for
finding where the time goes; it is not the cycles of any real CPU.

These events work wherever another does: in *stat*, *compare*, *check* and *record*,
with *--inside* and *--regions*, and in the library.

*sim-cycles*
	The CPU time of all threads and processes, the kernel's included, in cycles. It is
	the sum of the next four, and *sim-cycles:u* that of the first three.
	*-M cost* shows them with their shares, and so does
	*--topdown* where there is no PMU.

*sim-cycles-core*
	Issuing instructions, and waiting for the results of earlier ones.

*sim-cycles-branch*
	Recovering from mispredicted branches.

*sim-cycles-memory*
	Waiting for data or code that the first-level caches lack.

*sim-cycles-kernel*
	System calls, page faults, and starting threads, processes and programs.

*sim-syscalls*
	System calls, as a native run would make them: one that the vDSO answers is left
	out. It is exact. *record --by syscall* names them.

*sim-rep-bytes*
	Bytes that rep instructions moved, stored or compared. It is exact.

*sim-page-faults*
	First writes to private pages of 4 KiB, by the program or by a call such as
	*read*(2). A page faults again once it has been unmapped or discarded, and in
	the child of a fork.

*sim-peak-memory*
	The most bytes of such pages that one process held at once. Code, files that are
	only read, and shared memory are left out, so it is below the resident size. For a
	function or a region, it is how far that raised the peak.

*sim-l2-load-misses*, *sim-l2-store-misses*
	Loads and stores that missed the second level of the model's caches.

*sim-mispredictions*
	Branches that the model's predictor got wrong.

*sim-sharing-misses*
	Accesses to a line that another thread had written since this one last used it.

# WHAT THE MODEL KNOWS

On arm64 the core is like a Neoverse N1, and has not been fitted to measurements. What
follows describes that of x86-64.

The core issues about four instructions a cycle. Each of some thirty classes of instruction
has a latency and a throughput. A round of a loop takes at least as long as its longest
chain of dependence, which is followed through registers, flags and memory, across branches
and calls. It also takes 15 cycles for each load of which a store just before has only a
part, as when a struct is written by fields and then copied whole. About 200 instructions
can be in flight, so independent misses overlap. A miss whose address came from an earlier
miss waits for that.

The predictor matches the last 8 and the last 64 or so stretches of code between taken
branches. It misses the end of any longer streak. A mispredicted branch also waits for the loads that are under way.

There are caches of 64 KiB, 1 MiB and 4 MiB, of which threads share the last, and a TLB
of 2,048 pages. The prefetcher follows neighbouring lines, and constant strides of up to
2 KiB. A miss that it foresaw costs only bandwidth. Prefetch instructions work.
*--cache-model* changes none of this, and the other miss events come from the simpler
models of *hwcount-simulator*(7).

A system call has a flat cost by its kind, and one for each byte that it moves. A fork has
one for each page that the process holds. The costs of calls and of page faults are those of
a virtual machine; bare metal is cheaper.

Code is known by the order in which it first ran and never by its addresses, so that a change in one
function does not move the estimate for another.

# WHAT IT DOES NOT KNOW

- Waiting: for a disk, the network, a lock or the clock.
- What a system call really does. A write costs the same to /dev/null as to a file.
- Huge pages, NUMA, other programs' use of the caches, and two threads on one core.
- Chains of dependence outside loops, or round a loop that has another loop in it or over
  some 400 instructions. There an instruction costs only its time to issue.
- That the chains of one short loop and of the next can overlap. Many short sums are overestimated.
- Alignment of code or data, denormal numbers, the operands of a division, and mispredicted
  returns.
- How closely threads really overlap. If one keeps writing a line that another uses, with no
  system call in between but for a futex in that line, they are taken to run side by side. The
  line is then lost every 150 cycles, and a loss among loads from it stops the thread for 120.
  The losses of different lines overlap. Up to 64 lines are followed so, and a fight over a
  larger table is underestimated. Without *--stable*, the count varies with the scheduling.
- The system calls with which threads that run side by side would wait for a busy mutex. Its line
  is lost only as often as it is locked and unlocked.

A function's share is the time by which it held back the end of all work so far. A short
function that runs behind its caller's cache miss can cost nothing.

# SAMPLING

The first 25 million cycles of a process are timed in full. After that, if only the total is
wanted, the model times short samples and estimates the time between them. Every access still
goes through the caches, so page faults, memory and misses are counted in full, and so is the
kernel's time. The samples are the same in every run. They lie closer where the time varies
more, and no gap is left while threads fight over a line or while much code is being fetched,
as in a compiler.

Sampling has three effects on the total:

- An edit that moves the samples can move it by up to 0.4%.
- One short phase that is many times slower than the rest can be off by 1% of it.
- It differs from that of a run that is timed in full, mostly by under 0.2%, and by up to 3%
  where branches are hard to learn or misses come in bursts.

A run is timed in full by *record*, the library, *--inside*, *--regions*, *--benchmarks* and
*--per-thread*, and when *sim-mispredictions* or a part in user mode is asked for, as by
*-M cost*. So is that of *compare*, or a new baseline, with a limit or a threshold below 1%. *check*
times a run as its baseline was timed, and raises a limit that the samples alone could exceed.
In JSON, *engine* has *samples_time* where sampling was allowed.

# ACCURACY AND SPEED

Between two ways to do one job, the estimated ratio of the times is typically off by a
factor of 1.3, and that of instructions by 2 to 7. It can miss even a severalfold
change that comes from something listed above, or from the size of the real last-level cache.
A change of a few percent says what
the modelled core would do, and a real one may differ. Moving code or data changes the
estimate by under 0.5%, and that of a short function by more. docs/benchmarks.md has the measurements.

Starting a program costs about a million cycles, which hides a change in one that does
little else. Give it more work, or count *--inside* a function.

The model makes a program run 5 to 20 times as long, so choose a workload that takes a
second or less. Threads that fight over a line can take 100 times as long as they would with
a line each. Instructions and system calls alone cost about twice the program's time.

# EXAMPLES

See which part takes the time, and then which lines:

```
hwcount -M cost -- ./prog
hwcount record -e sim-cycles-memory --lines -- ./prog
```

Compare two builds, in one function alone:

```
hwcount compare -e sim-cycles,sim-page-faults --inside malloc ./old ./new
```

# SEE ALSO

*hwcount*(1), *hwcount-check*(1), *hwcount-simulator*(7)
