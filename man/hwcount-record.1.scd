hwcount-record(1)

# NAME

hwcount-record - show which functions cause an event, or where a program waits

# SYNOPSIS

*hwcount record* [_option_...] *--* _command_++
*hwcount record* [_option_...] *-p* _pids_ [*--* _command_]++
*hwcount report* [_option_...] _profile.json_

# DESCRIPTION

*record* shows which functions cause one event. The default event is cycles, or else
cpu-clock. Samples are added up as they arrive, so memory follows the distinct stacks
and not the length of the run. A profile with any threshold but 1 is an estimate. With
*--simulate* nothing is sampled: each instruction has its own count, by default of
instructions, and *-g* gives the exact call graph with each function's calls.

Every profile gives the run's times, and says what it did not see and what to change:
time in the kernel or spent blocked, lost samples, throttling, code without names, and
stacks that were cut short.

A profile saved with *--json* keeps addresses, lines and threads, so *report* can answer
every question and write every format below from it. *report* refuses one whose
figures contradict each other.

# RECORDING

*-c*, *--count* _threshold_; *-F*, *--frequency* _hz_
	A sample after so many events, or so many times a second. The default is 4000
	Hz for hardware events and clocks, and every event for the others. Where little
	memory may be locked (*ulimit -l*), *-g* lowers the default rate and says so.

*-g*; *--call-graph* auto|fp|dwarf[,_bytes_]
	Find the callers. *auto*, which *-g* means, and *dwarf* copy the top of the stack
	and walk it by .eh_frame, .debug_frame or Go's table, through signal frames.
	Past the copy, frame pointers go on for as long as the tables say that they are
	kept. The copy is 32 KiB, or 16 KiB in small buffers and for counted events such
	as page faults; _bytes_ sets it, up to 65528. *fp* follows only frame pointers,
	which costs least, up to kernel.perf_event_max_stack of them. The tables are
	used for 64-bit programs on x86-64 and arm64. A stack keeps 1,024 frames.

*--off-cpu*
	Profile the time from each moment that a thread blocks until it runs again, in
	nanoseconds, summed over the threads. Being preempted is not blocking. It implies
	*-g*, and charges the user's code. It needs no privilege: a user who may not
	sample the kernel gets each stack from /proc during the wait, so waits of under a
	millisecond may be charged to "[stack not seen]".

*-p*, *-t*, *-a*, *-C*, *-G*, *-D*
	As for counting; see *hwcount*(1).

*--per-thread*
	Show each thread, with its own five heaviest functions.

*--lines*
	Break each function down by source line.

*--debuginfod*
	Fetch missing symbols from the servers in DEBUGINFOD_URLS. Otherwise none is
	contacted.

# QUESTIONS

A _function_ is a demangled name, with or without its arguments and template
arguments, in which \* is wild. It may have been inlined.

*--top* _n_
	Show so many rows, with long C++ names abbreviated; 20 by default. 0 shows all,
	with whole names. A function's row includes the code that was inlined into it,
	whose heaviest functions are listed below it.

*--sort* self|total
	Order the rows by their own amount, or by that with their callees.

*--by* function|binary|process|thread
	Choose the rows. A process or thread also becomes the root of its stacks.

*--callers* _function_
	Show who called it and what it called, as shares of its total.

*--annotate* _function_
	Show its source lines and, on x86-64, its instructions, with their own amounts.
	A sample may be charged to the instruction after the one that caused it; with
	*--simulate* the counts are exact. The binary must still be the one that ran, by
	its build id or else a checksum of its code.

*--no-inline*
	Leave inlined functions out of tables, graphs and folded stacks.

If a question has no answer, *record* writes its usual report and exits with 125.

# FILES TO WRITE

Each implies *-g*, as do *--callers* and *--sort total*. A stack that was cut short
starts with the frame "[truncated]".

*--html* _file_
	One page that works offline: a flame graph with zoom and search, a table of
	functions, callers, callees, and a choice of thread. It has the names of
	source files and line numbers, and shows their text once you pick the folder in
	the browser.

*--source*
	Put the source lines near each sample and call into the page of *--html*.

*--flamegraph* _file_
	A picture in SVG. Stacks of several programs have each one's name as their root.

*--folded* _file_
	The stacks, for speedscope or flamegraph.pl. A ; in a name becomes a colon.

*--pprof* _file_
	For *go tool pprof*, with the program and thread as labels.

*--callgrind* _file_
	For KCachegrind and *callgrind_annotate*. Calls that were not counted are given
	as 1.

# NAMES

Names come from symbol tables, separate debug files, Go's own table, the vDSO and
/proc/kallsyms. C++ and both of Rust's manglings are decoded. A stub in the linkage
table is _name_@plt. Lines and inlined functions come from DWARF data, which may be
compressed or split into .dwo files. Code without a symbol is shown as binary and
offset: that of its function's start, where the unwinding tables tell it.

Generated code is named from /tmp/perf-_pid_.map or from a jitdump file, as
*node --perf-basic-prof* and *node --perf-prof* write them.

A binary is opened within about 10 ms of being mapped, through the process's own root,
so it keeps its names in a container or chroot, and after it has been deleted or
replaced. One that is gone before then, or is damaged, has no names and gives a
warning.

# LIMITS

When memory runs short, new stacks keep only their innermost frames, and the report
says so. After 2,048 threads with samples, further ones are told apart only by name.

# JSON

*record*
	*event*, its *sum* as a value, *source*, *period* or *frequency*, *call_graph*
	(fp, dwarf, auto, exact or null), *off_cpu*, *samples*, *lost*, *throttled*, the
	run's times, and *truncated*, the amount in stacks that were cut short.

*functions*
	The heaviest first: *name*, *file*, *self*, *total*, *calls* where they are exact,
	and *lines* of *file*, *line* and *self*. Inlined code counts as its caller's.

*stacks*
	Positions in *functions*, the outermost first, and a *value*.

*paths*
	The same in full detail: a position in threads as *thread*, *callers* as
	positions in locations, the outermost first, *truncated*, and *leaves*. A leaf is
	an array of a location, its amount, and any calls.

*locations*
	An instruction: its *function*, its *binary* and *address* there, and its *source*
	and *line*. Each function that was *inlined* at it follows, the outermost first,
	with a position in *inlined_functions*, a position in *sources*, and a line.

*binaries*
	*path*, *build_id* or *checksum*, and the *start*, *end* and file *offset* of the
	code.

*threads*
	*pid*, *tid*, *program*, *name* and *value*. A thread that is renamed has several.

*rows*
	What *--by*, *--per-thread*, *--callers* or *--annotate* asked for: *kind*, *name*,
	*file*, *line*, *address*, *self* and *total*. CSV has the same rows.

# EXAMPLES

Save a profile with its stacks, and then explore it:

```
hwcount record -g --json -o profile.json -- ./prog
hwcount report --sort total profile.json
hwcount report --by process --html profile.html profile.json
```

Find where a program waits:

```
hwcount record --off-cpu -- sleep 0.1
```

# SEE ALSO

*hwcount*(1), *hwcount-simulator*(7)
