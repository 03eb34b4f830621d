hwcount-list(1)

# NAME

hwcount-list - find events, and see what this machine can count

# SYNOPSIS

*hwcount list* [*--available*] [*--family* _F_] [_pattern_...]++
*hwcount explain* _event_...++
*hwcount doctor*

# DESCRIPTION

*list* shows the events whose names, descriptions or masks hold each word of
_pattern_, in which \* and ? are wild. It marks those that really open here, and
those that can be simulated. Tracepoints appear only for a pattern, or as a family.

*--available*
	Only what can be counted or simulated.

*--family* _F_
	Only software, process, generic, p4, merced, l2unit, preset, metric, topdown, sim,
	native, vendor, sysfs or tracepoint.

*--event-files* _folder_
	Add the vendor's names for this CPU, as the family vendor; *explain* takes it too.
	See *hwcount-events*(7).

*--complete* _text_
	Print each way to finish an event list. The shells' completion uses it.

*explain* shows a name's own encoding or formula, and how it would be counted here.
It exits 0 for any known name.

*doctor* probes what this machine can count, and gives the remedy for the rest. It
says whether the presets and libpfm4 know this CPU, how many counters each kind of core
has free, and whether the library reads them without a system call. It changes nothing.

# EXAMPLES

```
hwcount list --available --family preset branch
hwcount list --family topdown
hwcount explain PAPI_BR_NTK tma-memory-bound
```

# JSON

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

# SEE ALSO

*hwcount*(1), *hwcount-events*(7)
