hwcount(1)

# NAME

hwcount - count, compare and profile a program's hardware events

# SYNOPSIS

*hwcount* [*stat*] [_option_...] [*--*] _command_ [_arg_...]++
*hwcount list* [*--available*] [*--family* _F_] [_pattern_...]++
*hwcount explain* _event_...++
*hwcount doctor*++
*hwcount compare* [_option_...] '_command_' '_command_'...++
*hwcount check* *--baseline* _file_ [_option_...] *--* _command_++
*hwcount record* [_option_...] *--* _command_++
*hwcount report* _file_...

# DESCRIPTION

hwcount counts events from a command's exec to its exit, in all its threads and
descendants. Each value says how it was obtained. What was not counted is null,
with the cause and the remedy. *hwcount-events*(7) describes the events.

A subcommand is recognised only as the first argument, and whatever follows *--*
is the program. *--help* and *--version* work everywhere.

The command gets the environment, descriptors, signal mask, dispositions and
limits that it would get without hwcount. SIGHUP, SIGINT, SIGQUIT, SIGTERM,
SIGUSR1 and SIGUSR2 reach it once, whether they were sent to hwcount or to the
process group, and the counts so far are reported. To tell the two apart, hwcount
starts a process named signal-witness after 2 ms; before that, a signal to the
group may be delivered twice.

# WHAT TO COUNT

*-e*, *--event* _list_
	Events, separated by commas. May be repeated. Without *-e*, *-M* or
	*--metric*, hwcount counts those of task-clock, context-switches,
	cpu-migrations, page-faults, cycles, instructions, branches and branch-misses
	that the machine has.

*-M*, *--metrics* _set_
	A set of metrics, with advice on reading it: *ipc*, *branch*, *cache*, *tlb*,
	*flops* or *os*.

*--metric* '_name_=_formula_'
	A metric of your own, as in 'per-ms=page-faults / (task-clock / 1e6)'.

*--passes*
	Find out which events fit together, and run the command as often as needed to
	multiplex nothing. The first run that fails ends it, and times are those of the
	first. Standard input is rewound if it is a file.

*--strict*
	Exit 125 unless each event is counted as asked: none unavailable, substituted,
	narrowed to user mode, or simulated unasked.

*--simulate*[=always|auto|never], *--cache-model* _parts_
	See SIMULATION.

With more events than counters, the kernel rotates them. Each value is then scaled
by its own times and marked *scaled*. One that ran for under a tenth of the time,
or under 20 ms, carries a warning; one that never ran is null. A group in braces is
never split: if it does not fit, all of it is null. Where a counter is timed by
another, as on a hybrid CPU, a gap below 1% or 100 µs does not count as scaling.

A user who may count only user mode gets values marked so, and context switches
from *getrusage*(2).

# WHERE AND WHEN

*-p*, *--pid* _pids_
	Count in running processes: all their threads, and those started later. It
	ends when they have exited, on a signal, or with _command_, which then only
	sets the duration.

*-t*, *--tid* _tids_
	The same for single threads, without those that they start.

*-a*, *--all-cpus*; *-C*, *--cpu* _cpus_; *-G*, *--cgroup* _cgroup_
	Count everything on all CPUs, on some (as in 0-3,8), or in a cgroup.

*--no-inherit*
	Leave out threads and processes that are started later.

*-D*, *--delay* _ms_
	Start counting late. *elapsed_ns* is still that of the whole run; rates and
	formulas use the rest.

*--timeout* _ms_
	Stop early. A command gets SIGTERM, and SIGKILL two seconds later.

*-r*, *--repeat* _n_; *--warmup* _n_
	Run _n_ times, after so many runs that are not kept. Each value is then a mean,
	with the standard deviation, Student's 95% interval, the minimum and the
	maximum. A ratio is worked out for each run. A run that fails ends the series
	with its status, and is left out unless it is the first. They cannot go with
	*-I*, *--per-thread*, *--per-cpu* or *--regions*.

Times are in milliseconds, and may have a fraction, down to 0.01.

# THE REPORT

*-j*, *--json*; *--csv*; *--markdown*
	See JSON and CSV below. Markdown is for *compare*, *check*, *record* and
	*report*.

*-o*, *--output* _file_
	Where the report goes; - is standard output. *%r* is the rank (0 without one),
	*%h* the host, *%p* the pid, and *%%* a percent sign. A regular file is checked
	first, and replaced only by a complete report, except that *-I* writes it tick
	by tick.

*-I*, *--interval* _ms_
	Also report each tick, on absolute deadlines. The ticks sum to the total; under
	multiplexing that holds for *raw*. On a terminal the total has a sparkline.

*--per-thread*
	Add a row for each thread; the rows sum to the total. With *-p*, a thread that
	starts later is in the row of the thread that started it. On kernels that do
	not report the counts of a thread that ends, 6.1 among them, hwcount traces a
	launched command instead. That adds context switches, and keeps debuggers and
	setuid programs from working.

*--per-cpu*
	Add a row for each CPU, with *-a*, *-C* or *-G*.

*--regions*
	Add a row for each region that the program marks; see *hwcount*(3). Regions
	take counters and breakpoint slots of their own, beside those of the totals.

When a command is launched, a text report goes to standard error. Any other format
goes to standard output, and the command's own standard output is then joined to
standard error. Colour and progress appear only on a terminal.

# SIMULATION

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

# LIST, EXPLAIN AND DOCTOR

*list* shows the events whose names, descriptions or masks hold each word of
_pattern_, in which \* and ? are wild. It marks those that really open here, and
those that can be simulated. Tracepoints appear only for a pattern, or as a family.

*--available*
	Only what can be counted or simulated.

*--family* _F_
	Only software, generic, p4, merced, l2unit, preset, metric, sim, native, sysfs
	or tracepoint.

*--complete* _text_
	Print each way to finish an event list. The shells' completion uses it.

*explain* shows a name's own encoding or formula, and how it would be counted here.
It exits 0 for any known name.

*doctor* probes what this machine can count, and gives the remedy for the rest. It
changes nothing.

# COMPARE

*compare* runs each command once a round, in shuffled order, so that drift hits all
alike. For elapsed time and each event it gives the ratio of the means to the first
command's, Fieller's 95% interval over the rounds, and a verdict. *higher* and
*lower* need the whole interval beyond the threshold, and *same* needs it wholly
inside; otherwise it is *inconclusive*.

Without *-r*, it stops when every interval is within half the threshold of its ratio
at two looks running, when nothing varies at all, or when the budget is spent, but
not before three rounds. It looks at round 10, and then each time that there are
half as many rounds again. A command that fails ends it with that status; a signal
ends it with the rounds so far.

*--threshold* _percent_
	The least difference that matters; 1% by default.

*--budget* _ms_
	Start no round after this long; 5000 by default.

*--shell*
	Give each command to *sh -c*. Otherwise quotes and backslashes are heeded, and
	nothing is expanded.

*--prepare* '_command_'
	Run this, untimed, before each run.

*--show-output*
	Do not discard what the commands print.

# CHECK

*check* measures a command as a baseline was measured: its events, metrics and
modifiers, its passes and delay, and the simulator with its cache model. It runs as
often as the baseline did, and natively at least five times, unless *-r* is given.

An event is a *regression* if the 95% interval of its ratio lies wholly above the
limit, and a *pass* if none of it does. A baseline of one run is taken to vary as
the new runs do. Only a rise is judged, so guard cpi and not ipc. The interval
cannot see how a machine's speed has drifted since the baseline, so times are better
judged by *compare*.

*--baseline* _file_
	Any result that *stat* saved with *--json*. *-e* picks some of its events.

*--max-increase* [_event_=]_percent_
	The limit for one event, or for all others; 2% by default. *none* leaves an
	event out. Elapsed time is judged only if it is named: *elapsed=10%*.

*--update*
	Replace the baseline in one step, or make it, and exit 0. With *-e*, the new
	one has those events instead; a first one has instructions:u by default. A failed
	run or a damaged file changes nothing.

# RECORD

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

# REPORT

*report* prints a saved result of *stat*, *compare*, *check*, *record* or *report*
in any format; - is standard input. The order of keys, white space and unknown
fields do not matter.

*--ticks*
	Print the ticks that *-I* saved, too.

Given several results of *stat*, it merges their totals: the sum, minimum, mean and
maximum of each event, and which result lies furthest from the median. A ratio has
no sum. An event that is missing from any file, or was obtained in different ways,
is null. Threads, CPUs and regions are not merged.

# JSON

A document is UTF-8, and the same in every locale. It starts with *format* (1),
*kind* and *version*. Later releases may add fields. With *-I* the output is one
document a line: an *interval* for each tick, then the *stat*. The schema is
installed as share/hwcount/hwcount.schema.json. What is not known is null.

## A value

*name*, *value*, *unit*
	The name is as typed.

*status*, *reason*, *missing*
	*counted*, *scaled* (an estimate), or *unavailable*, with the cause and remedy,
	and the operand that they are about.

*source*, *scope*
	*hardware*, *software*, *rusage*, *simulated* or *modelled*; and *all*, *user* or
	*kernel*, as really counted.

*via*, *match*, *formula*, *notes*
	What stood for the name, *exact* or *approximate*; the same in the events that
	were counted; and remarks on it.

*raw*, *enabled_ns*, *running_ns*, *pass*
	The count before scaling, and its times. A formula has those of the operand that
	ran least.

*ratio*, *parts*
	A *value* and its *label*, such as instructions per cycle; and on a hybrid CPU,
	the *value* and *status* of each *pmu*.

*modifiers*, *own_metric*
	Those of its group, and whether *--metric* defined it.

*samples*, *stddev*, *ci95*, *min*, *max*
	With *-r*.

## The kinds

*stat*
	*host* (*name*, *cpu*, *kernel*), *rank*, *command*, *subject* (what was attached
	to), *exit* (*code*, *signal*), *timed_out*, *elapsed_ns*, *user_ns*,
	*system_ns*, *max_rss_bytes*, *delay_ns*, *no_inherit*, *passes*, *runs*,
	*cache_model*, *warnings*, *notes*, *sets* (*name*, *guide*), and the values as
	*events*. With *-r*, *times* has the spread of the four figures. *threads*
	(*tid*, *name*), *cpus* (*cpu*) and *regions* (*name*, *calls*, *threads*) are
	lists whose members have *events* of their own.

*interval*
	*time_ns* since the start, the tick's own *elapsed_ns*, and its *events*.

*compare*
	*commands*, *threshold*, *results* (a *stat* for each), and *comparisons*:
	*command*, its *index*, *event*, *ratio*, *ci95*, *verdict*, *threshold*, *reason*.

*check*
	*verdict*, the name of the *baseline*, *updated*, the new *result*, and
	*comparisons*, which add *baseline*, *value*, *unit*, and their own verdict as
	*check*.

*report*
	The number of *results*, *elapsed* and *events*. Each *value* is a sum, beside
	*min*, *max*, *mean* and the *outlier* (*rank*, *host*, *file*, *value*).

*record*
	*event*, its *sum* as a value, *source*, *period* or *frequency*, *call_graph*,
	*samples*, *lost*, *throttled*; *functions*, heaviest first (*name*, *file*,
	*self*, *total*, and *lines* of *file*, *line*, *self*); and *stacks* (positions
	in *functions*, the outermost first, and a *value*).

*list*
	*events*: *name*, *family*, *description*, *masks*, *available*, *source*, *via*,
	*match*, *reason*.

*explain*
	*events*, as in *list*, with the *canonical* name; its own *attr* (*type*,
	*config*, *config1*, *config2*, *bp_type*, *exclude_user*, *exclude_kernel*) or
	*formula*; its *fields* (*bits*, *value*, *meaning*); what it is *counted_as*, and
	those *operands*; and all *alternatives* (*formula*, *note*, *equivalent*,
	*simulated*, *cpus*, *suits_here*).

*doctor*
	*findings* (*name*, *status*, *value*, *remedy*) and *pmus* (*name*, *type*,
	*kind*, usable *counters*).

# CSV

RFC 4180, with a header row. Every counting mode has the same columns, named as in
JSON. *kind* is total, thread, cpu, part, region or interval, or two of them joined,
as in interval-cpu. Text that a spreadsheet would run as a formula gets a leading
apostrophe. Warnings go to standard error.

# EXIT STATUS

The command's own, or 128 + _n_ if signal _n_ killed it. Otherwise:

124
	*--timeout* ended the command.

125
	hwcount failed: bad usage, an unknown event, nothing that could be counted,
	*--strict*, a bad saved file, or a report that could not be written.

126, 127
	The command is not executable, or was not found.

*check* exits 0 for a pass, 1 for a regression and 2 if that is inconclusive. It
exits 125 if it cannot judge: the command failed, an event is missing, or its
source, scope, formula or cache model is not the baseline's.

# ENVIRONMENT

NO_COLOR
	Turns colour off.

OMPI_COMM_WORLD_RANK, PMIX_RANK, PMI_RANK, SLURM_PROCID
	The first that is set gives the rank.

# LIMITS

4,096 events and 64 KiB of their text; formulas of 32 parentheses, 16 nested metrics
and 65,536 terms in all; a pattern of 1,024 bytes; 1,000,000 runs; 64 commands to
compare; 64 counters with *--regions*; stacks of 256 frames; saved files of 256 MiB.

The kernel stops counting a process when it runs a setuid program. hwcount notices
that of the command itself, and of descendants that take much of the time, but not
of short ones. Work done after the command's exit is not counted, with a warning.

The kernel takes some 70 ms to close a tracepoint. A process that hwcount leaves
behind for that long does the waiting.

# SEE ALSO

*hwcount-events*(7), *hwcount*(3), *perf_event_open*(2)
