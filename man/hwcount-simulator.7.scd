hwcount-simulator(7)

# NAME

hwcount-simulator - counting where there is no PMU

# DESCRIPTION

The simulator runs an x86-64 command on Valgrind's core. It is used with
*--simulate*, or by default when events were named, none of them can be counted
otherwise, and at least one can be simulated. One line on standard error then says
so.

Instructions, branches, loads, stores and floating-point operations are exact, and
marked *simulated*. Misses are marked *modelled*: they come from least-recently-used
caches and TLBs without prefetching, and from a predictor that matches histories of
8, 24 and 64 branches. Threads share the models, and an exec empties them. Cycles
cannot be simulated.

*--cache-model* changes parts of the default geometry, which is the same on every
machine. Caches have a size and ways, TLBs entries and ways, and the number of sets
must be a power of two:

	l1i=32K:8,l1d=32K:8,ll=8M:16,itlb=128:8,dtlb=64:4,line=64,page=4K

Kernel events and times would describe the simulator, so they are null, unless
*--passes* allows a native run too. Simulated and measured values never mix in a
formula. *-p*, *-t*, *-a*, *-C*, *-G*, *-I*, *-D* and *--no-inherit* are refused.

All counts are null, with the cause, if any process is setuid or 32-bit, meets an
instruction that Valgrind lacks, is killed by SIGKILL, outlives the command, has
over 500 threads at once, or runs another program after changing its user or root.

The simulated machine differs from the real one:

- Only user mode is counted.
- CPUID hides AVX-512, and there is no vDSO, so some code takes other paths.
- A system call that is newer than Valgrind fails with ENOSYS.
- A program built with AddressSanitizer does not start.
- Threads run one at a time, and their order can differ between runs.
- The size of the environment changes the work of starting a program.
- A program that is run by another has its path as its argv[0].
- A memory or arithmetic fault loses up to 60 instructions, with a warning.

# SEE ALSO

*hwcount*(1), *hwcount-events*(7)
