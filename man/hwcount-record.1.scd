hwcount-record(1)

# NAME

hwcount-record - show which functions cause an event, or where a program waits

# SYNOPSIS

*hwcount record* [_option_...] *--* _command_ [_arg_...]++
*hwcount record* [_option_...] *-p* _pids_ [*--* _command_]

# DESCRIPTION

*record* runs a command, and prints a table of the functions that caused one event, the
heaviest first. By default that event is CPU cycles, or cpu-clock on a machine without
hardware counters, so the table shows where the time goes.

There are two ways to get a profile:

- *Sampling* is the default. The kernel interrupts the program at intervals and notes
  where it is. The program runs at nearly its full speed, and the figures are estimates.
- With *--simulate*, the command runs in the simulator, which counts every instruction
  that is executed. It is slower, but the figures are exact, and with *-g* so is the
  number of calls of each function. See *hwcount-simulator*(7).

Samples are added up as they arrive, so the memory that *record* needs depends on the
number of different stacks and not on the length of the run.

Below the table, the report says what the profile did not see and what to do about it:
time that was spent in the kernel or blocked, samples that were lost, code without
names, and stacks that were cut short.

Save a profile with *--json*, and *hwcount report* can later show it in every way that
*record* can. The options that choose a view or write a file, such as *--lines*, *--callers*,
*--annotate*, *--html* and *--flamegraph*, are the same for both, and are described in
*hwcount-report*(1). If one of them has no answer, because no function has that name for
instance, *record* still writes its usual report, and exits with 125.

# OPTIONS

## What to record

*-e*, *--event* _event_
	The event to profile, such as *page-faults* or *cache-misses*; see
	*hwcount-events*(7). With *--simulate* the default is *instructions*.

	A simulated profile can hold several events, as in *-e cache-misses,cache-references*.
	The table then has a column for each, for every function and line, and one for a ratio
	such as a miss rate if both its events are there. The first event orders the rows, but
	a row with over 5% of another is never left out. Totals, *--callers*, *--annotate* and
	the files for other viewers are of the first event; *report -e* puts another first.

*-F*, *--frequency* _hz_
	Take so many samples in each second of CPU time. For hardware events and clocks,
	the default is 4000. If the user may lock only a little memory (*ulimit -l*), *-g*
	lowers that default, and the report says so.

*-c*, *--count* _threshold_
	Take a sample each time that the event has happened so often. For events that the
	kernel counts itself, such as page faults, the default is 1, which makes the profile
	exact. An event can also carry its own rate, as in *-e cycles/period=5000/* or
	*freq=*, and then neither *-c* nor *-F* may be given.

*--heap*
	Show which stacks allocate, how many bytes, what they hold at the heap's peak, and what
	they never free. It runs the command in the simulator, and is exact. *-e* with
	*sim-allocations*, *sim-allocated-bytes*, *sim-peak-heap* or *sim-leaked-bytes* picks
	among the four. See *hwcount-heap*(7).

*--by data*
	Show which data caused the misses, in place of which code. It runs the command in the
	simulator. The first event must be a miss of a cache or a TLB, or *sim-cycles-memory*,
	which is the default. A row is one of these:

	- A global or static variable, by its name. Data without a name goes by its section.
	- *heap from* the line that allocated the blocks. That is the innermost line of your
	  own code, so a vector goes to whoever made it grow. Its callers are listed under it.
	- *mapping from* the line that called *mmap*(2), likewise.
	- All stacks; the code itself; or the allocator's memory outside the blocks in use.

	Under each row are the lines of source that missed in it. With *sim-sharing-misses*, so
	are the cache lines that threads fight over, each with the offsets in the variable or
	the block at which they reached it. Several offsets, or one cache line under several
	variables, mean false sharing.

*--by syscall*
	Give a row to each system call. It runs the command in the simulator. The first event
	is *sim-syscalls*, which is the default, *sim-cycles-kernel* or *sim-cycles*; see
	*hwcount-cost*(7).

*--off-cpu*
	Show where the program waits, in place of where it runs. This option implies *-g*, and
	charges each wait to the program's own code and not to the kernel's. Under each function,
	the table lists its heaviest stacks. See *WAITS*.

*--simulate*[=always|auto|never], *--cache-model* _parts_, *--simulated-cpu* _cpu_, *--simulated-cpus* _n_
	Count in the simulator; see *hwcount-simulator*(7).

*--inside* _function_
	Profile only what happens while this function runs, including all that it calls.
	That leaves out a program's start-up, or the harness around a benchmark. The name may
	contain \* as a wildcard, and the option may be repeated. It implies *--simulate*.

*--scripts*
	Show the functions of a program in Python, JavaScript or Java, and not those of its
	runtime; see SCRIPTS.

*--timeout* _ms_
	End the command, or stop watching a running process, after this time.

*-p*, *--pid* _pids_; *-t*, *--tid* _tids_
	Profile processes or threads that are already running. A _command_ then only sets how
	long that lasts.

*-a*, *--all-cpus*; *-C*, *--cpu* _cpus_; *-G*, *--cgroup* _cgroup_
	Profile everything that runs on all CPUs, on some, or in a cgroup.

*-D*, *--delay* _ms_
	Begin to record after this time.

*--input*, *--env*, *--stable*, *--no-stable*, *--ignore-failure*, *--tag*
	These set up the command and label the result, as in *hwcount*(1).

## Callers

*-g*
	Also record each function's callers. This gives the table a *total* column, and is
	what flame graphs are drawn from. Every option that needs callers implies it.

*--call-graph* auto|fp|dwarf[,_bytes_]
	Choose how the callers are found when sampling.

	With *auto*, which is what *-g* means, and with *dwarf*, each sample copies the top
	of the stack. hwcount walks through the copy with the unwinding tables that compilers
	put in every binary (.eh_frame, .debug_frame or Go's own), so the program needs no
	frame pointers. If the stack is deeper than the copy, hwcount follows frame pointers
	from there, and stops at the first function that was compiled without one.

	The copy is 32 KiB. It is 16 KiB where the kernel's buffers are small, and for
	events such as page faults of which every one is sampled. _bytes_ sets another size,
	up to 65528. The tables are used for 64-bit programs on x86-64 and arm64; elsewhere
	*auto* is the same as *fp*.

	*fp* only follows frame pointers, up to kernel.perf_event_max_stack of them. That
	slows the program least, but all of it must be built with -fno-omit-frame-pointer.

A function that ends in a call, which the compiler has made a jump, is no longer on the
stack when a sample is taken. If the program was built with -g and optimisation, hwcount
puts it back from the call sites in the debug data. That is not possible for a function that
was itself called through a pointer. Where several chains of such jumps could have led to the
sample, only the functions that all of them begin with are put back.

## The report

*--debuginfod*
	Fetch missing symbols and debug data from the servers that DEBUGINFOD_URLS names.
	Without this option, hwcount contacts no server.

*-j*, *--json*; *--csv*; *--markdown*; *-o*, *--output* _file_; *--export-json*, *--export-csv*, *--export-markdown*
	These choose the report's format and where it goes, as in *hwcount*(1).

# NAMES OF FUNCTIONS

Names come from a binary's symbol tables, its separate debug file, Go's own table, the
vDSO and /proc/kallsyms. The names of C++ and Rust are demangled. Source lines and
inlined functions come from DWARF data, which may be compressed or split into .dwo files.

hwcount opens each binary within about 10 ms of its being mapped, and through the
process's own root folder. So a program keeps its names when it runs in a container or a
chroot, when its file is deleted or replaced during the run, when it is run from a memfd,
and when it moves its code to huge pages. A file that is damaged,
or gone before hwcount could open it, has no names, and the report warns of that.

These names are not those of ordinary functions:

_name_*@plt*
	The stub through which a function of a shared library is called.

_binary_*+0x*_offset_
	Code that has no symbol. Where the unwinding tables tell where its function starts,
	the offset is that of the start.

*[truncated]*
	The outermost frame of a stack whose further callers are not known. A warning gives
	the cause.

*[folded]*
	Callers that the simulator has left out of a thin stack; see LIMITS.

# WAITS

*--off-cpu* divides the time that threads are off the CPU among three events, each added up
over all threads.

[[ *off-cpu*
:[ From when a thread blocks until it is woken. The table calls it *blocked*, and gives the
   number of these waits and the longest.
|  *woken*
:  From a wake-up until the thread gets a CPU. A new thread's first wait is charged to
   *[new thread]*.
|  *preempted*
:  From when a running thread loses its CPU until it gets one again.

If the last two are large, the program needs more CPUs or a higher quota, and not faster
I/O or fewer locks. Graphs and other files show the first event. *hwcount report -e woken*
puts another first, and the page has a menu.

No privilege is needed, but it gives more:

[[ *Who*
:[ *Stacks*
:[ *Wake-ups*
|  Root, with tracefs mounted and outside a pid namespace
:  All
:  Each is timed by the tracepoint sched:sched_wakeup
|  Anyone who may sample the kernel
:  All
:  From /proc/_tid_/schedstat
|  Any other user
:  Of blocking, read from /proc
:  From /proc/_tid_/schedstat

The line for *woken* says which source it has. The tracepoint is opened on every CPU, since
any process may do the waking. With *-a*, *-C* or *-G* it is the only source, and without it
*woken* is left out. *-C* keeps the waits that begin on those CPUs.

A stack from /proc can be missed if the wait lasts under a millisecond, and is not to be had
for a preempted thread. Such time is charged to the thread, as *[stack not seen]*.

schedstat holds a thread's sum, and is read every millisecond. If waits in several stacks
have ended since the last reading, they share the increase. A wait that ends before the
first reading, or just before its thread exits, is all taken as blocking. *woken* is then
marked as approximate, with the number of such waits.

A thread is idle if one wait takes over 90% of the recording, as in a pool that has no
work. If several idle threads outweigh the rest, the table lists them separately, the
flame graph leaves them out, and the page opens without them. All other formats, and
*--by thread*, include them.

# SCRIPTS

With *--scripts*, the profile is of the program's own functions in Python 3.12 or later,
JavaScript on Node, or Java 17 or later. Each is charged with what the interpreter, the
garbage collector and native libraries did while it was the innermost one. This works with
sampling, *--off-cpu* and *--simulate*.

[[ *py::Reader.parse:reader.py*
:[ A function of Python, and its file
|  *js::parse:reader.js:12*
:  A function of JavaScript, and the line where it begins
|  *Reader.parse(int)*
:  A method that Java has compiled
|  *[interpreted methods]*
:  All that Java has not compiled yet
|  *[outside the script]*
:  The runtime's start and end, its own threads, and other programs

*--callers* and *--inside* also take the bare name, such as *parse*. Runtimes name only
functions, so there are no lines. A function that Node or Java has inlined counts as part
of its caller.

hwcount asks the runtimes for names through PYTHONPERFSUPPORT, NODE_OPTIONS and
JAVA_TOOL_OPTIONS, so the command may be a wrapper such as npm or a shell script. Java says
on its standard error that it has picked those up. Each runtime then writes
/tmp/perf-_pid_.map, which hwcount reads and removes. Python's calls cost a little more
while it names them.

With *--scripts*, *--inside* means a function of the script. Node then inlines no function,
so that no call is missed. Each resumption of a generator counts as a call, and so does
Node's move to optimised code in the middle of a loop.

## --inside in Java

```
hwcount --scripts --inside Reader.parse -e instructions -- java -jar app.jar
```

A method is named as [_class_.]_method_[(_types_)], such as *parse*, *Reader.<init>* or
*com.example.Reader.parse(int, java.lang.String)*. The class and the method may each have
wildcards. Every call counts, whether the method is interpreted or compiled at the time. The
compilers' and the collector's work is in the row *other threads*. Add *--stable* to have the
counts repeat.

hwcount loads an agent into the JVM, and keeps the compilers from inlining the named methods.
That adds up to nine instructions to each interpreted call of them, and some thousands to each
class that is loaded. It needs HotSpot 17 to 25 on x86-64.

Where a count would be wrong, there is none:

- The JDK's own methods cannot be named, as the JVM replaces many with code of its own.
- A run is refused if it has virtual threads, or if another agent redefines the class.
- Several *--inside* give their total and their calls, and each one's row is null.

## Runtimes that you start yourself

For a process that runs already, or to see the runtime's frames between the script's,
start it as below. hwcount reads both /tmp/perf-_pid_.map and jitdump, and leaves them in
place. *--scripts*, on *record -p* or on *report*, then keeps only the script's frames.

Python
	*python3 -X perf*. This is also needed with *-I* or *-E*, which ignore variables.

Node
	*node --perf-basic-prof --interpreted-frames-native-stack*, or *--perf-prof* for a
	jitdump.

Java
	*java -XX:+PreserveFramePointer*, which lets callers be found. Before the recording
	ends, *jcmd* _pid_ *Compiler.perfmap* writes the map.

Microsoft .NET
	DOTNET_PerfMapEnabled=1. *--scripts* does not know its names.

A map that is older than the process, or that belongs to another user, is ignored.

# LIMITS

A stack keeps its innermost 1,024 frames. If memory runs short, new stacks keep only their
innermost few, and the report says so.

The first 2,048 threads that have samples are kept apart. Later threads of the same name
are added together. Without *-g*, the simulator adds together all the threads of a process.
With *-g*, once it has read a million call sites, it adds together the further processes of
each program.

In the simulator's call graph, totals, callers and numbers of calls are exact however large
the program is. Only the stacks are limited, to about 131,072. In a program that has more,
such as a compiler, the thinnest get *[folded]* in place of some callers. See
*hwcount-simulator*(7).

# JSON

A profile is a document of the kind *record*. It describes the run as a *stat* does (see
*hwcount*(1)), and adds the fields below. It names source files, but holds none of their
text unless *--source* is given.

*event*, *sum*, *source*
	The event's name, its total as a value, and how it was counted.

*period*, *frequency*, *call_graph*, *off_cpu*
	How it was recorded. *call_graph* is fp, dwarf, auto, exact or null, or
	allocations for an event of the heap, which has exact stacks but no calls.

*samples*, *lost*, *throttled*, *truncated*
	How many samples were taken and lost, how often the kernel slowed the sampling, and
	the amount that is in stacks that were cut short.

*timeline*
	The time that the profile covers, as *from_ns* and *to_ns* after the start of the
	recording, the length of a slice as *slice_ns*, and whether *--time* has cut it to a
	*stretch*. It is absent from the simulator's profiles.

*scripts*
	Whether *--scripts* has left only the functions of a script. The *file* of each is then
	its script.

*cpu_wait_ns*
	With *--off-cpu*, the sum of *preempted* and *woken*, which are in *other_events*. It is
	absent if that is 0.

*functions*
	The functions, the heaviest first. Each has its *name*, its binary as *file*, its
	*self* and *total* amounts, and its *calls* if those were counted. With *--lines* it
	has *lines*, each with a *file*, a *line* and *self*. Inlined code counts as part of
	the function that it was inlined into.

*stacks*
	Each different stack, as a list of positions in *functions* with the outermost first,
	and its *value*. This is all that most scripts need. With *--off-cpu*, a stack also has
	the number of *waits* that began in it, and the longest as *longest_ns*.

*paths*
	The same stacks, down to the instruction. A path has its *thread*, as a position in
	*threads*; its *callers*, as positions in *locations* with the outermost first;
	whether it was *truncated*; and its *leaves*. A leaf is an array that holds the
	location that was running, its amount, its calls, its slice of the timeline, its samples
	and its longest wait. Zeros at the end of that array are left out.

*call_sites*
	Only in an exact call graph: the calls of one *function* from one *location* in one
	*thread*, with their number as *calls* and their cost, callees included, as *total*. A
	function that begins a stack has no location. Under recursion a cost lies within several
	calls, and *total* counts it once for each site. Four more amounts, which are left out
	where they equal *total*, count it once for other sums. *outermost* adds up to the
	callee's total, *outermost_from_caller* to one caller's share of that, and
	*outermost_in_binary* to the total of the callee's binary. *innermost* adds up to the
	caller's total less its self.

*locations*
	Each instruction that occurs in a path, with its *function*, its *binary* and its
	*address* there, and its *source* and *line*. *inlined* lists the functions that were
	inlined at it, the outermost first, each with a position in *inlined_functions*, a
	position in *sources*, and a line.

*source_checksums*, *source_lines*
	For each of the *sources*, a checksum by which *report* knows whether the file has been
	edited. With *--source*, the lines that were kept, each with its *source*, *line* and
	*text*.

*binaries*
	Each file that code ran from: its *path*, its *build_id* or else a *checksum* of its
	code, and the *start*, *end* and file *offset* of that code.

*threads*
	Each thread's *pid*, *tid*, *program*, *name* and *value*, and whether it is *idle*.
	A thread that changes its name has an entry for each name.

*heap*
	With an event of the heap, the *pid* and the *program* of the process that had the
	highest peak. Its *instructions* are cut into slices of *slice* each, and *held* has the
	most bytes during each.

*data*
	With *--by data*, the first event's table, in the form of *rows*. Each row of the kind
	*data* is followed by its parts: *stack*, *access* and *cache-line*. Each of
	*other_events* has its own. With *--by syscall*, the rows are of the kind *syscall*.

*other_events*, *other_paths*
	With several events, each one after the first has its *sum* and its *call_graph*. Their
	paths are as in *paths*, with a position in *other_events* as *event*. In a simulated
	profile *rows* then has the table. In any rows, *others* holds a row's own amount of each, or null if that is not
	known. In CSV, the rows of each event follow those of the one before.

*rows*
	The table that *--by*, *--per-thread*, *--callers*, *--annotate* or *--timeline* asked
	for. A row has its *kind*, *name*, *file*, *line*, *address*, *self* and *total*, and
	with *--off-cpu* its *waits* and *longest_ns*. A row of the kind *slice* covers the
	time from *from_ns* to *to_ns*: *total* is its whole amount, and *name* and *self* are
	those of its heaviest function. In an exact call graph, callers and callees have *calls*,
	and a row of the kind *call* holds the calls of one function from one line of the row
	before it. CSV has the same rows.

# EXAMPLES

See where a program spends its time, down to the line:

```
hwcount record --lines -- ./prog
```

Save a profile with its callers, and then explore it in the terminal and in a browser:

```
hwcount record -g --json -o profile.json -- ./prog
hwcount report --sort total profile.json
hwcount report --html profile.html profile.json
```

Find the code that takes page faults:

```
hwcount record -e page-faults -g -- ./prog
```

Count exactly what happens inside one function:

```
hwcount record -g --inside malloc -- ls
```

Find where a program waits:

```
hwcount record --off-cpu -- sleep 0.1
```

# SEE ALSO

*hwcount*(1), *hwcount-report*(1), *hwcount-simulator*(7)
