hwcount-simulator(7)

# NAME

hwcount-simulator - counting where there is no PMU

# DESCRIPTION

The simulator runs an x86-64 command from a copy of its code, to which it has added
counters. Threads run in parallel, and the program behaves as it does natively. It is used with
*--simulate*, or by default when events were named, none of them can be counted
otherwise, and at least one can be simulated. One line on standard error then says
so.

Instructions, branches, loads, stores and floating-point operations are exact, and
marked *simulated*. Misses are marked *modelled*: they come from least-recently-used
caches and TLBs without prefetching, and from a predictor that matches histories of
8, 24 and 64 branches. Threads share the last-level cache. Each has its own first-level
caches, TLBs and predictor, as if it had a core to itself. An exec empties them all. Cycles
cannot be simulated.

*--cache-model* changes parts of the default geometry, which is the same on every
machine. Caches have a size and ways, TLBs entries and ways, and the number of sets
must be a power of two:

	l1i=32K:8,l1d=32K:8,ll=8M:16,itlb=128:8,dtlb=64:4,line=64,page=4K

Kernel events and times would describe the simulator, so they are null, unless
*--passes* allows a native run too. Simulated and measured values never mix in a
formula. *-p*, *-t*, *-a*, *-C*, *-G*, *-I*, *-D* and *--no-inherit* are refused.

# OPTIONS

*--simulated-cpu* fixed|native
	What CPUID tells the program. *fixed*, the default, is one AVX2 model with the
	same caches on every host and no vDSO, so that libraries take the same paths
	everywhere. A host without AVX2 hides what it lacks. *native* is the host's CPU
	and vDSO. Any instruction that the host has runs either way, AVX-512 included.

A result's *engine* gives the simulator's *name*, *version* and *cpu*.

Under *--stable* the random bytes of *getrandom*(2), /dev/random, /dev/urandom and
AT_RANDOM are the same in every run, and CPUID hides RDRAND and RDSEED. Keys that
a program makes then are not secret.

# WHAT GIVES NULL

All counts are null, with the cause, if any process is killed by SIGKILL or outlives
the command. They are null too, and the process goes on natively with its own result, if it:

- is setuid or 32-bit, or is the simulator itself;
- uses %gs, as Wine does;
- meets an instruction that the simulator does not know (APX), a far branch, a
  transaction, or a 32-bit system call;
- installs a seccomp filter that forbids the simulator's own system calls;
- asks to be traced, or sets the trap flag.

# DIFFERENCES FROM A NATIVE RUN

- Only user mode is counted.
- Addresses are not randomised, and libraries lie just below the program. Where a
  container forbids *personality*(2), the stack and anonymous memory still move, and
  modelled counts vary a little.
- The size of the environment changes the work of starting a program.
- Threads that run in parallel can do different work in each run.
- *rseq*(2) and shadow stacks are refused, as by an older kernel.
- The simulator's memory is in the same process. It counts against *ulimit -v*, with
  8 MiB of addresses for each thread. It is left out of /proc/self/maps, but shows
  in smaps, and to other processes.
- A process that changes its user or root, or mounts another /proc, has one more
  descriptor, just below 1024, through which its counts reach hwcount. If it replaces
  that with *dup2*(2) and then runs another program, the counts are null.
- Other processes see the simulator as /proc/PID/exe.

# SEE ALSO

*hwcount*(1), *hwcount-events*(7)
