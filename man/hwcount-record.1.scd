hwcount-record(1)

# NAME

hwcount-record - show which functions cause an event

# SYNOPSIS

*hwcount record* [_option_...] *--* _command_

# DESCRIPTION

*record* shows which functions cause one event, in a command or with *-p*. The
default event is cycles, or else cpu-clock. Samples are added up as they arrive. A
profile with any threshold but 1 is an estimate, and lost samples and throttling are
reported. With *--simulate* nothing is sampled: each function has its own count, by
default of instructions, and there are no stacks.

*-c*, *--count* _threshold_; *-F*, *--frequency* _hz_
	A sample after so many events, or so many times a second. The default is 4000
	Hz for hardware events and clocks, and every event for the others.

*-g*, *--call-graph* fp|dwarf
	Find the callers, by frame pointers or by the binaries' unwinding tables. *dwarf*
	sees the top 16 KiB of a stack, and stops at a signal handler's frame.

*--lines*
	Break each function down by source line.

*--top* _n_
	Show so many functions, with five lines each; 20 by default. 0 shows all.

*--folded* _file_; *--flamegraph* _file_
	Also write the stacks for speedscope or flamegraph.pl, where a ; in a name
	becomes a colon; or draw them in SVG. Both imply *-g*.

*--debuginfod*
	Fetch missing symbols from the servers in DEBUGINFOD_URLS. Otherwise none is
	contacted.

Names come from symbol tables, separate debug files, the vDSO, /proc/kallsyms, and
/tmp/perf-_pid_.map. Inlined code counts as its caller's. Code without a symbol is
shown as binary and offset: that of its function's start, where the unwinding tables
tell it. A binary that was deleted or changed during the run has no names, and a
warning.

# JSON

*record*
	*event*, its *sum* as a value, *source*, *period* or *frequency*, *call_graph*,
	*samples*, *lost*, *throttled*; *functions*, heaviest first (*name*, *file*,
	*self*, *total*, and *lines* of *file*, *line*, *self*); and *stacks* (positions
	in *functions*, the outermost first, and a *value*).

# SEE ALSO

*hwcount*(1), *hwcount-simulator*(7)
