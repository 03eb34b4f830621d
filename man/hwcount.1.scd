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
*hwcount report* [_option_...] _file_...

# DESCRIPTION

hwcount counts events from a command's exec to its exit, in all its threads and
descendants. Each value says how it was obtained. A value that could not be counted is
null, and comes with the cause and the remedy. *hwcount-events*(7) describes the events.

This page covers *stat*, and the options that all subcommands share.
*hwcount-compare*(1), *hwcount-check*(1), *hwcount-record*(1) and *hwcount-report*(1)
cover the subcommands of those names, and *hwcount-list*(1) covers *list*, *explain* and *doctor*.

A subcommand is recognised only as the first argument, and whatever follows *--*
is the program. *--help* and *--version* work everywhere. Where an option that takes
one value is given twice, the later wins, and hwcount says so.

The command gets the environment, descriptors, signal mask, dispositions and
limits that it would get without hwcount. A signal that would kill hwcount goes to the
command instead, and the counts so far are reported. The command gets the signal once,
whether it was sent to hwcount alone or to the whole process group. To tell those two
apart, hwcount starts a helper named signal-witness after 2 ms. Until then, a signal to
the group may be delivered twice.

# WHAT TO COUNT

*-e*, *--event* _list_
	Events, separated by commas. May be repeated. Without *-e*, *-M* or
	*--metric*, hwcount counts those of task-clock, context-switches,
	cpu-migrations, page-faults, cycles, instructions, branches and branch-misses
	that the machine has.

*-M*, *--metrics* _set_
	A set of metrics, with advice on reading it: *ipc*, *branch*, *cache*, *tlb*,
	*flops*, *os*, *cost*, *topdown* or *topdown2*. With *--event-files*, there are also
	*topdown3* to *topdown6*, and the vendor's metrics and their groups.

*--topdown*
	Show where the core's time goes. It is the same as *-M topdown*. With no PMU,
	or with *--simulate*, both give *-M cost*; see *hwcount-cost*(7).

*-d*, *--detailed*
	Add the events of the first-level and last-level data caches. *-dd* also adds those
	of the instruction cache and the TLBs, and *-ddd* those of prefetches.

*--filter* _expression_, *--event-files* _folder_
	See *hwcount-events*(7).

*--metric* '_name_=_formula_'
	A metric of your own, as in 'per-ms=page-faults / (task-clock / 1e6)'.

*--passes*
	Find out which events fit on the counters together, and run the command as often as
	it takes to count each event for a whole run. hwcount stops after a run that fails.
	The times in the report are those of the first run.

*--strict*
	Exit 125 if any event is unavailable, is replaced by an equivalent, can be counted
	only in user mode, or would be simulated without *--simulate*.

*--simulate*[=always|auto|never], *--cache-model* _parts_
	See *hwcount-simulator*(7).

With more events than counters, the kernel lets them take turns, which is called
multiplexing. Each value is then scaled up to the whole run, and marked *scaled*. An event
that was counted for under a tenth of the time, or under 20 ms, carries a warning, and one
that never had a turn is null. A group in braces is never split: if it does not fit, all
of it is null. On a hybrid CPU, and wherever else a second counter supplies the length of
the run, a gap below 1% or 100 µs does not count as scaling.

If the kernel lets you count only user mode, the values are marked so, and context
switches come from *getrusage*(2).

# WHERE AND WHEN

*-p*, *--pid* _pids_
	Count in running processes, with all their threads and any that they start later.
	Counting ends when they have exited, or on a signal. If a _command_ is given too, it
	is not counted, and counting ends when it does.

*-t*, *--tid* _tids_
	Count in these running threads, but not in threads that they start.

*-a*, *--all-cpus*; *-C*, *--cpu* _cpus_; *-G*, *--cgroup* _cgroup_
	Count everything on all CPUs, on some (as in 0-3,8), or in a cgroup.

*--no-inherit*
	Leave out threads and processes that are started later.

*-D*, *--delay* _ms_
	Start counting after this long. *elapsed_ns* is still that of the whole run, but
	rates and formulas use only the time after the delay.

*--timeout* _ms_
	Stop early. The command and every process that it has started get SIGTERM, also
	those in another process group or session. Any that is left two seconds later gets
	SIGKILL.

*-r*, *--repeat* _n_; *--warmup* _n_
	*-r* runs the command _n_ times, and *--warmup* first runs it _n_ times without
	counting. Each value is then a mean, with the standard deviation, Student's 95%
	interval, the minimum and the maximum. A ratio is worked out for each run, and
	outliers are pointed out. A run that fails ends the series with its status, and is
	left out of the mean unless it is the first. A region that some runs do not enter is
	null. These options cannot go with *-I*, *--per-thread* or *--per-cpu*.

*--ignore-failure*
	A status other than 0 does not end the passes, a series, a comparison or a check.
	The run is included, with a warning. *--timeout* still ends them.

Times are in milliseconds, down to 0.01, or have a unit: us, ms, s, min or h.

# THE COMMAND'S INPUT AND ENVIRONMENT

Where a command is run more than once, every run gets the same standard input. A file
is rewound. From a pipe or a socket, hwcount keeps what the first run read, up to 256
MiB, and feeds each run through a pipe of its own. It takes nothing from a pipe that
the command does not read, and never waits for one.

*--input* _file_
	Give each run this file as its standard input.

*--env* _name_[=_value_]
	Set a variable, or keep one that *--stable* leaves out. May be repeated.

*--stable*[=safe|full], *--no-stable*
	Take out what makes counts vary between runs and between machines. At both levels,
	addresses are not randomised, and the stack starts at the same place whatever the
	size of the environment. In the simulator, threads also run in an order that repeats,
	and the clock follows their work; see *hwcount-threads*(7). *--stable* alone is *full*. *check* uses *safe* by default,
	and the other subcommands use neither.

	*safe* changes nothing that a program relies on. It leaves out the variables that
	only describe a CI job (CI, CI\_\*, GITHUB\_\*, RUNNER\_\* and the like), a terminal
	(TERM, TMUX, LS_COLORS) or a login (SHLVL, OLDPWD, SSH_TTY), and names them if the
	command fails. It keeps those among them that hold a folder or a token, and any that
	the command's words refer to as $_NAME_. It sets PYTHONHASHSEED and PERL_HASH_SEED
	where they are unset. Outside the simulator it adds HWCOUNT_STACK_PADDING, which
	brings the arguments and the environment to a multiple of 16 KiB. Random bytes for
	keys are real.

	*full* leaves only PATH, HOME, LD_LIBRARY_PATH and what *--env* names. In the
	simulator, all the random bytes that the kernel hands out are seeded, so *keys that
	are made under it are not secret*. Outside the simulator it fixes the stack of the
	command alone, to a multiple of 4 KiB, and not that of a script.

# THE REPORT

*-j*, *--json*; *--csv*; *--markdown*
	Report in that format, and not as text. JSON and CSV have their sections below.
	Markdown is for *compare*, *check*, *record* and *report*.

*-o*, *--output* _file_
	Where the report goes; - is standard output. *%r* is the rank (0 without one),
	*%h* the host, *%p* the pid, and *%%* a percent sign. A regular file is checked
	first, and replaced only by a complete report, except that *-I* writes it tick
	by tick. A file that cannot be renamed over, such as a mount point, is rewritten
	once the room for it has been reserved.

	No output destroys a file that is in use. Before anything runs, hwcount refuses an
	output that is an input, another output, a program, or a file that the command's
	arguments name, also through a link. It also refuses to put another format in place
	of a saved profile, a suite's baseline or a saved result whose name has .json in it.
	To replace such a file, remove it first.

*--export-json* _file_, *--export-csv* _file_, *--export-markdown* _file_
	Also write the report to this file, in that format.

*--tag* _name_=_value_
	Keep a label in the result's *tags*. May be repeated.

*-I*, *--interval* _ms_
	Also report what was counted in each interval of this length, which is called a tick.
	Ticks do not drift, and they add up to the total; under multiplexing, it is their
	*raw* counts that do. On a terminal the total has a sparkline. If the program that
	reads the report falls behind, ticks are left out, and the next one covers their time.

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

*--benchmarks*[=_framework_], *--no-benchmarks*, *--per-call*
	Give a row for each benchmark of a framework, with its values for one iteration; see
	*hwcount-benchmarks*(7).

When a command is launched, a text report goes to standard error. Any other format
goes to standard output, and the command's own standard output is then joined to
standard error. If standard output is a file and the command does write, hwcount says
so. Colour and progress appear only on a terminal.

# JSON

A document is UTF-8, and the same in every locale. It starts with *format* (1),
*kind* and *version*. Later releases may add fields. With *-I* the output is one
document a line: an *interval* for each tick, then the *stat*. The schema is
installed as share/hwcount/hwcount.schema.json. What is not known is null.

## A value

*name*, *value*, *unit*
	The name is as typed.

*status*, *reason*, *missing*
	The status is *counted*, *scaled* (an estimate) or *unavailable*. For the last, *reason*
	has the cause and the remedy, and *missing* the operand that could not be counted.

*source*, *scope*
	The source is *hardware*, *software*, *rusage*, *simulated* or *modelled*. The scope is
	the modes that were really counted: *all*, *user* or *kernel*.

*via*, *match*, *formula*, *notes*
	*via* is the equivalent that was counted in place of the name, and *match* says if it
	is *exact* or *approximate*. *formula* spells it out in the events that were really
	counted. *notes* are remarks on the value.

*raw*, *enabled_ns*, *running_ns*, *pass*
	The count before scaling, and its times. A formula has those of the operand that
	ran least.

*ratio*, *parts*
	*ratio* is a *value* with a *label*, such as instructions per cycle. On a hybrid CPU,
	*parts* has the *value* and *status* for each *pmu*, and for a top-down node also the
	*time_share* of the run that was spent on that kind of core.

*modifiers*, *own_metric*, *is_ratio*
	The modifiers of its group; whether *--metric* defined it; and whether it is a ratio
	or a rate, which cannot be added up.

*label*, *filter*, *parent*
	What *name=* called it, its *--filter*, and the top-down node above it.

*level*, *threshold*
	Its level in the tree of *-M topdown3* and deeper, and whether a vendor's metric is
	*over* or *under* its threshold.

*functions*
	In a simulated baseline, the *name*, *file* and own *value* of its functions.

*samples*, *stddev*, *ci95*, *min*, *median*, *max*
	With *-r*, the value of each run, and their statistics.

## The kinds

*stat*
	*host* (*name*, *cpu*, *kernel*, *architecture*), *rank*, the job's number of *ranks* and its id as
	*job* where the launcher gives them, *command*, *subject* (what was attached
	to), *exit* (*code*, *signal*), *timed_out*, *elapsed_ns*, *user_ns*,
	*system_ns*, *max_rss_bytes*, *delay_ns*, *no_inherit*, *passes*, *runs*,
	*started* (in UTC), *tags*, *input*, *env* (as typed), *stability* (off, safe or full),
	*stable* (true for full), *engine* (*name*,
	*version*, *cpu*), *inside* (*name*, *calls*), *cache_model*, *warnings*, *notes*,
	*sets* (*name*, *guide*), and the values as
	*events*. With *-r*, *times* has the spread of the four figures. *threads*
	(*tid*, *name*), *cpus* (*cpu*) and *regions* (*name*, *parent*, *calls*, *threads*) are
	lists whose members have *events* of their own.

	Where they apply, it has the *options* that a check would use again, the
	*input_bytes* that the command read of hwcount's standard input, and the
	*runs_with_survivors*, in which descendants outlived it. A baseline adds the names of
	its *variables* and its *libraries* (*name*, *id*); one from version 0.1.0 has an
	*environment_digest* in the place of the names.

*interval*
	*time_ns* since the start, the tick's own *elapsed_ns*, and its *events*.

The other kinds are described with their subcommands.

# CSV

RFC 4180, with a header row. Every counting mode has the same columns, named as in
JSON. *kind* is total, thread, cpu, part, region or interval, or two of them joined,
as in interval-cpu. Text that a spreadsheet would run as a formula gets a leading
apostrophe. Notes and warnings go to standard error.

# EXIT STATUS

The command's own, or 128 + _n_ if signal _n_ killed it. After Ctrl-C has
ended the command or a series, hwcount reports and then dies of SIGINT itself, so that
a shell's loop ends too. Otherwise:

124
	*--timeout* ended the command.

125
	hwcount failed: bad usage, an unknown event, nothing that could be counted,
	*--strict*, a bad saved file, or a report that could not be written.

126, 127
	The command is not executable, or was not found.

*check* has statuses of its own; see *hwcount-check*(1).

# ENVIRONMENT

NO_COLOR
	Turns colour off.

PAPI_EVENTS
	With *--regions*, the events to count when none are named; see *hwcount*(3).

OMPI_COMM_WORLD_RANK, PMIX_RANK, PMI_RANK, SLURM_PROCID
	The first that is set gives the rank.

# LIMITS

4,096 events and 64 KiB of their text; formulas of 32 parentheses, 16 nested metrics
and 65,536 terms in all; a pattern of 1,024 bytes; 1,000,000 runs; 64 commands to
compare; 64 counters with *--regions*; saved results of 2 GiB as hwcount wrote them,
and otherwise of 256 MiB, with any number of ticks.

The kernel stops counting a process when it runs a setuid program. hwcount notices
that of the command itself, and of descendants that take much of the time, but not
of short ones. Work done after the command's exit is not counted, with a warning.

The kernel takes some 70 ms to close a tracepoint. So that you need not wait for that,
hwcount leaves a process behind which does.

# EXAMPLES

Count a program's page faults and CPU time:

```
hwcount -e page-faults,task-clock -- ./prog
```

Count its instructions. Where there is no PMU, the simulator does:

```
hwcount -e instructions -- ./prog
```

Take the mean of ten runs after one that warms the caches, each with the same input:

```
hwcount -r 10 --warmup 1 --input somefile -- gzip >/dev/null
```

Define a metric, and report it ten times a second:

```
hwcount --metric 'per-ms=page-faults / (task-clock / 1e6)' -I 100ms -- ./prog
```

Watch a process that is already running, for a fifth of a second:

```
sleep 1 &
hwcount -p $! --timeout 0.2s
```

Save a result with a label, and show it again as CSV:

```
hwcount --tag build=release --export-json run.json -- ./prog
hwcount report --csv run.json
```

# SEE ALSO

*hwcount-compare*(1), *hwcount-check*(1), *hwcount-record*(1), *hwcount-report*(1),
*hwcount-list*(1), *hwcount-events*(7), *hwcount-simulator*(7), *hwcount*(3), *perf_event_open*(2)
