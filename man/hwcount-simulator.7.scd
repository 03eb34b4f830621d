hwcount-simulator(7)

# NAME

hwcount-simulator - count instructions, branches and misses without hardware counters

# DESCRIPTION

Most virtual machines and CI runners have no performance monitoring unit (PMU), which
is the part of a CPU that counts events. The simulator gives counts there too. It runs an
x86-64 or arm64 command from a copy of its code, to which it has added counters. It follows every
thread and every child process, and the program gives the same output and status as it
does natively. The program does not have to be built in any special way.

hwcount uses the simulator when you give *--simulate*. It also does so by itself when you
have named events, none of them can be counted in another way, and at least one can be
simulated. One line on standard error then says so.

Each value is marked with how far you can trust it:

*simulated*
	The count is exact: it is the number of instructions, branches, loads, stores or
	floating-point operations that the program executed in user mode.

*modelled*
	The count comes from a model of the hardware, which is the same on every machine.
	It is good for comparing two versions of a program, but it is not what your own
	CPU would count. See *THE MODELS*.

Times and the kernel's events, such as page faults, would describe the simulator and
not the program. They are therefore null, unless *--passes* allows a native run beside the
simulated one. A formula never mixes simulated and measured values. The simulator has to
start the command itself and count all of it, so *-p*, *-t*, *-a*, *-C*, *-G*, *-I*, *-D* and
*--no-inherit* are refused.

# OPTIONS

*--simulate*[=always|auto|never]
	When to use the simulator. *--simulate* alone means *always*. The default is *auto*,
	which uses it only where nothing else can count the events.

*--inside* _function_
	Count only while _function_ runs, together with all that it calls. This leaves out
	the start of the program, its set-up and its output. It implies *--simulate*. See
	*COUNTING INSIDE A FUNCTION*.

*--scripts*
	Make *--inside* mean a function of Python, JavaScript or Java, and have profiles and the
	causes of *check* name a script's own functions. See SCRIPTS in *hwcount-record*(1).

*--cache-model* _parts_
	Change parts of the modelled caches. _parts_ is a list with commas, and what it
	leaves out keeps its default. A cache is given by its size and its ways, and a TLB
	by its entries and its ways. The number of sets must be a power of two. The
	default is:

	l1i=32K:8,l1d=32K:8,ll=8M:16,itlb=128:8,dtlb=64:4,line=64,page=4K

*--simulated-cpu* fixed|native
	What the program is told about the CPU. Libraries choose their code by that, so
	it changes the counts. *fixed*, the default, is one model with AVX2 and without a
	vDSO, so that counts are the same on every host. A host without AVX2 hides what it
	lacks. *native* shows the host's own CPU and vDSO. Either way, a program can use
	any instruction that the host has, AVX-512 included.

	On arm64 the fixed CPU is a Neoverse N1. Neither CPU has SVE, SME or MTE.

*--simulated-cpus* _n_
	How many CPUs the program is shown. See *hwcount-threads*(7).

The field *engine* of a JSON result has the simulator's *name*, *version* and *cpu*.

# COUNTING INSIDE A FUNCTION

Give *--inside* a function's name as *hwcount record* shows it, such as *parse*,
*shop::Till::total* or *main.job*. The parameters of a C++ function can be left out, and
a \* stands for any text. The function can be in the program or in a library, but it needs
a symbol or debug data. It is an error if no function of that name ran.

The option can be given up to 64 times. Work that lies inside two of the functions is
counted once in the total. The result says how often each was called. With several names,
each also has a row among the regions, with all that ran while it did. For those rows the
simulator steps in at every call, which is slow for a function that is called millions of times.

A thread or a process that is started inside the function is counted to its end. What the
other threads of the process do meanwhile, as in a pool, is the row _other threads_. The
goroutines that a Go function starts are in that row too. *check* judges it, and allows it
to grow by the limit's share of the total. Processes that already ran are not counted.
Without *--stable*, threads run in parallel, and after 32 calls the row is marked as approximate.

Counting stops when the function returns, or is left by an exception or by *longjmp*(3).
It pauses while a coroutine or a goroutine is switched away from, also where a scheduler
copies coroutines in and out of one stack. On x86-64 that holds too for the greenlets of Python and
PyPy, whose switch overwrites the stack which it runs on. A new greenlet counts as a callee of
the code that starts it, until that code runs again. A switch that first overwrites its
stack and then calls *longjmp*(3), as Ruby's callcc does, is taken for a plain *longjmp*.
A signal handler that
interrupts the function counts as inside it. The models also see what runs outside, so
the caches are as warm as they would be.

If the compiler has inlined the function, its copies are found from the debug data.
That is approximate, and the value is marked so. Declare the function *noinline* for an
exact count. A linker's *--icf* folds functions that have the same code into one, whose
calls cannot be told apart. The value then includes them all, is marked as approximate, and
names the other function.

# THE CALL GRAPH

*hwcount record --simulate -g* follows every call, and so needs neither samples nor
frame pointers. For each call instruction it keeps how often each function was called from
there, and what that cost. From these come the totals, *--callers*, *--annotate* and
*--callgrind*, which are exact however large the program is. A cost counts once in a total,
however often recursion has put the function on the stack.

A jump to another function is a tail call, and counts as a call. A signal's handler is
called by the instruction that it interrupts. The instructions of a stub in the PLT count as
the call's own. Each thread and each coroutine has stacks of its own.

A call path is the whole chain of calls by which a function was reached. Flame graphs,
*--folded* and *--pprof* show these, with repeated rounds of a recursion left out. Of more
than about 131,072 paths, the thinnest are merged, and a frame named *[folded]* stands for
the callers that they lack. Two kinds of total can then be too low: that of inlined code
which calls its way back into the function around it, and that of generated code which is
entered at several places. A warning tells of the second.

The simulator counts each path and each instruction, but not each instruction on each path.
So where a flame graph shows a function in several places, its width is exact in each, but
its own instructions, inlined ones too, are dealt out among those places in turn.

# PROGRAMS THAT GENERATE CODE

Java, Node and other runtimes with a just-in-time compiler run in the simulator as they
are, and the code that they generate is counted too. They compile and collect garbage on
other threads and by the clock, so their counts repeat only under *--stable*. In a profile,
generated
code has names only if the runtime writes them down, in /tmp/perf-_pid_.map or a jitdump file.
*--scripts* asks it to; see SCRIPTS in *hwcount-record*(1). A child of fork also has its
parent's names. Where a runtime has put one function in the place of another, the later name
stands for both.

# THE MODELS

Caches and TLBs evict the entry that was used least recently, and do no prefetching.
All threads share the last-level cache. Each thread has its own first-level caches, TLBs
and branch predictor, as if it had a core to itself. The predictor matches the last 8, 24
and 64 branches against what it has seen before. An exec empties all of them. A line
that another thread has written misses in the first level when it is next used.

*sim-cycles*, which estimates CPU time, has a fuller model of its own; see *hwcount-cost*(7).
*hwcount-heap*(7) describes the events of the heap.

# COUNTS THAT REPEAT

A program can do different work in each run, because its hash tables are seeded at
random, or because its stack lies elsewhere. *--stable*, which *hwcount*(1) describes, removes
these causes at one of two levels. Both make threads take turns and the clock follow the
work, which *hwcount-threads*(7) describes.

At the level *safe*, the simulator seeds only the random bytes that are not meant for
keys: those of AT_RANDOM, and of *getrandom*(2) with GRND_INSECURE. It also fixes the seed of
Node's hash tables, if Node exports V8's function HashSeed::InitializeRoots, as 20.20 does;
Math.random() stays random. At the level *full* it also
seeds the rest of *getrandom*(2), /dev/random and /dev/urandom, and hides the instructions
RDRAND and RDSEED. *Keys that a program makes at the level full are not secret.*

At both levels, each process starts with the same stack pointer, whatever the size of its
environment, its arguments and its path. The first argument has a fixed address, and each
environment variable is aligned. A program that changes its title for *ps*(1) may then have
only the room of its arguments for that.

# WHEN THE COUNTS ARE NULL

The simulator never reports a count that misses part of the work. All counts are null,
with the cause, if any process is killed by SIGKILL or outlives the command.

They are also null if a process does one of the things below. That process then goes on
natively, so the command still gives its usual result.

- It is setuid or 32-bit, or it is the simulator itself.
- It uses the register %gs, as Wine does.
- It meets an instruction that the simulator does not know (those of APX), a far
  branch, a transaction, or a 32-bit system call. On arm64 those are the instructions
  of SVE, SME and MTE, and those that copy memory; *-mcpu=neoverse-n1* avoids them.
- It installs a seccomp filter that forbids the simulator's own system calls.
- It asks to be traced, or sets the trap flag.

# DIFFERENCES FROM A NATIVE RUN

- On arm64, an exclusive store fails only if the value has changed, or a signal has come.
- Addresses are not randomised, and libraries lie just below the program. Where a
  container forbids *personality*(2), the stack and anonymous memory still move, and
  modelled counts vary a little. A *ulimit -s* above 128 MiB moves anonymous memory too,
  which can change the misses of the TLB by a tenth or more.
- A larger environment is more work for a program as it starts.
- Without *--stable*, threads run in parallel, and can do different work in each run.
- *rseq*(2) and shadow stacks are refused, as an older kernel would refuse them.
- The simulator's memory is in the same process. It counts against *ulimit -v*, with
  8 MiB of addresses for each thread. It is left out of /proc/self/maps, but it shows
  in smaps, and to other processes.
- A process that changes its user or its root, or mounts another /proc, has one more
  descriptor, just below 1024. Its counts reach hwcount through that. If it replaces
  the descriptor with *dup2*(2) and then runs another program, the counts are null.
- Other processes see the simulator as /proc/_pid_/exe.

# EXAMPLES

Count instructions and branches exactly, on any machine:

```
hwcount --simulate -e instructions,branches -- ./prog
```

Count only the work of allocating memory, and see how often *malloc*(3) was called:

```
hwcount --inside malloc -e instructions -- sort somefile >/dev/null
```

See how a first-level data cache of 48 KiB would change the misses:

```
hwcount --simulate -e L1-dcache-load-misses -- ./prog
hwcount --simulate --cache-model l1d=48K:12 -e L1-dcache-load-misses -- ./prog
```

Find which functions execute the instructions, and who calls them:

```
hwcount record --simulate -g -- ./prog
```

# SEE ALSO

*hwcount*(1), *hwcount-record*(1), *hwcount-events*(7), *hwcount-threads*(7)
