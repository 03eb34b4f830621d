hwcount-list(1)

# NAME

hwcount-list - find events, and see what this machine can count

# SYNOPSIS

*hwcount list* [_option_...] [_pattern_...]++
*hwcount explain* [_option_...] _event_...++
*hwcount doctor* [_option_...]

# DESCRIPTION

These three subcommands measure no program of yours. *list* finds the name of an event,
*explain* shows what a name means on this machine, and *doctor* finds out why
something cannot be counted. *hwcount-events*(7) describes the events themselves.

# LIST

*list* prints events, family by family. With a _pattern_, it prints those in whose
name, description or masks every word of the pattern occurs. Letter case does not
matter, and \* and ? are wildcards. There are thousands of tracepoints, so they appear
only if you give a pattern or ask for their family.

hwcount tries each event before it prints it. A *+* marks one that the kernel counts
here, an *s* one that the simulator can count, and a *-* one that cannot be counted,
with the cause in a footnote.

*--available*
	Leave out the events that can be neither counted nor simulated here.

*--family* _name_
	Print only one family: software, process, generic, p4, merced, l2unit, preset,
	metric, topdown, sim, native, vendor, sysfs or tracepoint.

*--complete* _text_
	Take _text_ as an unfinished list of events, and print each way to finish its last
	name. The completion scripts for bash, zsh and fish use this. It cannot go with a
	pattern, *--available*, *--family* or *--json*.

# EXPLAIN

For each event, *explain* prints the fields of its *perf_event_attr* or its formula,
and then how it would be counted here: as itself, through an equivalent, in the
simulator, or not at all. The exit status is 0 for any name that hwcount knows, even
if this machine cannot count it.

The events are given as arguments, or with the options that a measurement takes:

*-e*, *--event* _list_
	Explain these events, as if they were arguments.

*-M*, *--metrics* _set_
	Explain each member of a set of metrics.

*--topdown*
	The same as *-M topdown*.

*-d*, *--detailed*
	Also explain the cache events that *-d* adds to a measurement.

*--metric* '_name_=_formula_'
	Explain a formula of your own.

*--filter* _expression_
	Show the tracepoints of the *-e* before it with this filter.

# OPTIONS OF LIST AND EXPLAIN

*--event-files* _folder_
	Also know the events and metrics in the CPU vendor's files. They are the family vendor,
	and a pattern also finds a metric by the names of its groups. See
	*hwcount-events*(7).

*--simulate*[=always|auto|never]
	Answer for a measurement that has this option. With always, only what the simulator
	can count is available, and with never, only what the kernel can.

*--inside* _function_
	Answer for a measurement that has this option, which is always simulated.

*--cache-model* _parts_, *--simulated-cpu* _cpu_, *--simulated-cpus* _n_, *--scripts*
	These are checked as they are in a measurement, so that its options can be pasted
	here. They do not change which events are available.

# DOCTOR

*doctor* tries each thing that hwcount needs from the machine, and gives a remedy for
each that fails. It changes no setting. It reports:

- what the kernel lets this user count, and whether a container's filter is in the way;
- how many hardware counters each kind of core has free;
- whether a program can read its own counters without a system call;
- whether software events, breakpoints and tracepoints work;
- whether hwcount's presets and libpfm4 know this CPU;
- whether the simulator is installed and starts.

*--self-test*
	Also count small programs whose true counts are known, and say for each generic event
	and preset whether this CPU counts it *right* or *wrong*. That takes a few seconds. An
	event is *not counted* if this machine lacks it, or if no program can have a known
	count of it, as with stalls and the instruction cache. Each kind of core of a hybrid
	CPU is tested apart. The exit status is 0 whatever the verdicts are.

	It also proves the simulator on this machine, with known loops, a fast timer, code that
	changes, and threads that share a word. Those counts must be exact, but for the few
	instructions that call a loop.

The self-test counts in user mode, and gives an event three tries to come within its tolerance:

[[ *Events*
:[ *Program*
:[ *Tolerance*
|  instructions, branches
:  a loop with each kind of branch
:  1%
|  floating point
:  scalars and vectors of both precisions
:  1%
|  loads, stores
:  accesses that all hit
:  97% to 105%
|  mispredictions
:  a branch on a random bit
:  85% to 130%
|  cycles
:  a chain of dependent additions
:  97% to 125%
|  ref-cycles
:  the same, by the time stamp counter
:  10%
|  cache and TLB misses
:  flushed lines, or 16,384 pages
:  70% to 300%
|  multiplexing
:  twice as many events as counters
:  15%
|  sampling
:  a sample for each 500,000 cycles
:  5%
|  user-reads
:  instructions, read with no system call
:  1%

The bounds on misses are wide because prefetches and walks of the page tables add to them. What
the same instructions count when they all hit is taken off, so an event that counts hits is wrong.
A preset is judged by what its name
says, so one that is marked approximate can be wrong in just the way that its note describes.
The tolerances have been tried only on emulated machines. If an event is wrong, please report
it with the JSON, which names the CPU and the kernel, but no host, user or file.

# OPTIONS OF ALL THREE

*-j*, *--json*
	Print the JSON that is described below.

*-o*, *--output* _file_
	Write to this file instead of standard output. See *hwcount*(1).

# JSON

*list*
	*events* has an object for each event, with its *name*, *family*, *description* and
	*masks*. If it is *available*, *source* says what would count it, and *via* and
	*match* name the formula that stands for it and say how well. If not, *reason* says
	why. A vendor's metric has *is_metric*. *sets* has the *name*, *events* and *guide* of each set for *-M*.

*explain*
	*events* has the same members but for the masks, and adds the *canonical* spelling of
	the name. *attr* is the event's own encoding: *type*, *config*, *config1*, *config2*,
	*bp_type*, *exclude_user*, *exclude_kernel*, and the names of all the *flags* that
	its modifiers set. *fields* takes that apart into *bits*, *value* and *meaning*. A
	derived event has a *formula* instead.

	*counted_as* is the formula that would be computed here, and *operands* are the events
	in it. *alternatives* lists every formula that hwcount has for the name, each with its
	*formula* and *note*, the *cpus* that it is for, whether it is an *equivalent* on
	other CPUs or is *simulated*, and whether it *suits_here*.

*doctor*
	Each of the *findings* has a *name*, a *status* (info, ok, limited or missing), a
	*value* and a *remedy*. Each of the *pmus* has a *name*, a *type*, a *kind* and the
	number of usable *counters*.

	Each row of *self_test* has the *event*, the *program*, the *expected* count, the *value*
	and the *verdict*, which is right from *low* to *high*. *pmu* is the kind of core, *via*
	and *notes* describe a preset's formula, and *reason* says why it was not counted.

# EXAMPLES

Find the presets about branches that can be counted here:

```
hwcount list --available --family preset branch
```

See how a preset and a top-down node would be counted:

```
hwcount explain PAPI_BR_NTK tma-memory-bound
```

See what the simulator would count for cache-misses:

```
hwcount explain --simulate cache-misses
```

Check this CPU's counters, and save the findings for a bug report:

```
hwcount doctor --self-test --json -o doctor.json
```

# SEE ALSO

*hwcount*(1), *hwcount-events*(7)
