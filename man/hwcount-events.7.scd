hwcount-events(7)

# NAME

hwcount-events - the events that hwcount knows, and how they are written

# DESCRIPTION

An event is something that can be counted while a program runs, such as an instruction,
a cache miss or a page fault. The CPU's performance monitoring unit (PMU) counts some,
the kernel counts others, and hwcount's simulator counts many where there is no PMU.
*hwcount list* finds events, and *hwcount explain* shows what a name means here.

These are the families of events, with examples of their names:

```
software, generic  page-faults  instructions:u  L1-dcache-load-misses
preset, metric     PAPI_BR_NTK  ipc
topdown            tma-backend-bound
process            duration_time  user_time  system_time  max-rss
sim                sim-calls  sim-packed-double
native (libpfm4)   BR_INST_RETIRED:COND  skl::L2_RQSTS:MISS:c=1
vendor             uops_issued.any  tma_dram_bound  memory_bandwidth_read
raw, sysfs         r01c4  cpu/event=0xc4,umask=1/u  msr/tsc/
tracepoint         syscalls:sys_enter_write  sched:sched_wak*
breakpoint         mem:0x404018/8:w
call               call:parse  call:libc:malloc
p4                 p4-branch-retired,mask=+mmnp,+mmnm
merced, l2unit     merced-l3-reads:data:miss  l2unit-misses
```

In the names and masks that are built in, letter case does not matter, and - is the same
as \_. The generic events also have the names that FreeBSD's pmcstat gives them:
unhalted-cycles, branch-mispredicts, dc-misses and ic-misses.

A breakpoint counts accesses to an address. After the address may come a length of 1, 2,
4 or 8 bytes, and an access of r, w, rw or x. The defaults are 4 and rw.

A tracepoint's name may hold the wildcards \*, ? and [...], and then gives a value for
each tracepoint that matches. A PMU's name may hold them too, and may leave out the prefix
uncore\_ and the unit's number. Then the counts are summed, so that imc/cas_count_read/
covers all memory controllers.

# LISTS OF EVENTS

Commas separate the events of a list, and spaces around them do not matter. Events in
braces form a group, which is counted all together or not at all. Groups cannot be nested.
Modifiers after the closing brace apply to each member.

A mask selects a variant of an event. The forms _event_:a:b, _event_,mask=a+b and
_event_,mask=+a,+b all mean the same. A comma therefore does not always start a new event.
It does not between two slashes, or if the text after it starts with + or with _word_=,
or is one of usr, os, edge, inv, complement, cascade and precise. Such text qualifies the
event before it.

The forms _pmu_/.../, mem:..., call:... and _pmu_::_name_ are known by their shape. hwcount looks
for any other name in these places, in this order:

. its own tables;
. raw encodings, which are r and a hexadecimal number;
. tracepoints;
. the events that the core's PMU publishes in sysfs;
. the folder of *--event-files*;
. libpfm4;
. the CPU's events that hwcount's presets are made of;
. the events that other PMUs publish;
. the cache of pmu-tools;
. the metrics of the vendor's files.

# MODIFIERS

Modifiers are letters after an event's last colon, or after its closing slash, as in
*perf-list*(1). Their case matters, and only p may be repeated. If the event has a mask or
a libpfm4 modifier called I, P, S, W or e, the letter means that instead.

*u*, *k*, *h*
	Count only in user mode, kernel mode or hypervisor mode. They can be combined. Clocks,
	and the events of the family process, cover all modes whatever is asked, and a note
	says so. *hwcount record* does sample a clock only in the chosen mode.

*G*, *H*
	Count only in virtual machines' guests, or only in the host. Only the CPU's own
	counters can count in guests, so any other event with *G* is null.

*I*
	Leave out idle time. Linux heeds this only when it samples a clock.

*D*
	Pin the event, so that it never gives up its counter to another.

*e*
	Have the PMU to itself while it counts.

*W*
	Make a group weak: if it does not fit the PMU, its members are counted separately.

*S*
	Read a group's members together. hwcount always does.

*p*, *pp*, *ppp*, *P*
	Take precise samples, at that level or with *P* at the highest that the CPU has.
	*hwcount record* does so, or fails with the reason. AMD's precise sampling (IBS)
	cannot be limited to a mode. A count is the same without them, and a note says so.

# TERMS

Terms stand between slashes after a PMU or an event, as in cycles/name=work/u. A PMU's own
terms, such as umask= and cmask=, are the files of its format folder in sysfs. Any event
takes these:

*name=*_label_
	Show the label in place of the event's name.

*period=*_N_, *freq=*_N_
	Have *hwcount record* take a sample every _N_ events, or _N_ samples a second. They
	stand in for its options *-c* and *-F*, and change no count.

hwcount refuses these forms of perf's, and says why: the modifiers b, R and X; the terms
percore, cpu, inherit, metric-id and config3, and those that shape perf's own file of
samples; groups with a name; %probes; BPF programs; and the cache events that begin with
L2-, for which perf really counts the last level.

# OPTIONS

*--filter* _expression_
	Count only those hits of a tracepoint for which the expression holds, as in
	'count > 100'. It applies to all the events of the *-e* before it, which must be
	tracepoints. The tracepoint's file named format, in tracefs, lists its fields.

*--event-files* _folder_
	Take more names from the CPU vendor's files in this folder. See VENDORS' FILES. The
	variable HWCOUNT_EVENT_FILES does the same.

# FORMULAS

The option *--metric* takes a formula. It is made of events, numbers, *elapsed* (the
run's time in seconds), parentheses, and the operators + - \* / < and >. Names hold dashes
and slashes, so an operator needs a space on each side. There are also min(_a_, _b_),
max(_a_, _b_) and _a_ if _c_ else _b_. The operators % & ^ and | work on whole numbers, and
bind as in C.

An event that several formulas share is counted once. The events of one formula are
counted at the same time if the PMU has room for them. Sums of counts stay exact integers.
A formula is null if it lacks an operand, or divides by zero.

# HOW A NAME IS COUNTED

hwcount takes the first of these ways that works:

. It counts the event itself, if the event belongs to this CPU. It never gives one CPU's
  encoding to another, which would accept it and count something unrelated.
. It counts an equivalent that this CPU has. Each is graded exact or approximate. Every
  format marks an approximate value, and text does so with a ~.
. It counts the event in the simulator; see *hwcount-simulator*(7).
. It reports the value as null, with the cause and a remedy.

# HYBRID CPUS

Some CPUs have two kinds of core, such as Intel's P-cores and E-cores. hwcount counts an
event on each kind, and shows the parts under their sum. A preset has a formula for each
kind. If one kind lacks the event and the program ran there, the value is null. If that
was for less than 1% of the run, the value is approximate instead.

cpu_core/_event_/ and cpu_atom/_event_/ count on one kind alone. A note says how much of
the run that covers, and the value is null if the program never ran there.

# TOP-DOWN ANALYSIS

In each cycle, a core has a few slots in which to start work. *-M topdown* shows what
share of them did useful work, and what wasted the others. *-M topdown2* divides each
share further by its cause:

```
tma-retiring              40.0%  ██████████
├ tma-light-operations    26.7%  ██████▋
└ tma-heavy-operations    13.3%  ███▍
tma-bad-speculation        6.7%  █▋
├ tma-branch-mispredicts   3.9%  █
└ tma-machine-clears       2.8%  ▊
tma-frontend-bound        20.0%  █████
├ tma-fetch-latency       11.7%  ██▉
└ tma-fetch-bandwidth      8.2%  ██
tma-backend-bound         33.3%  ████████▍
├ tma-memory-bound        23.5%  █████▉      <- look here
└ tma-core-bound           9.8%  ██▌

The core waits for memory; smaller data, visited in order, helps.
Next: hwcount record -e cache-misses -- ./prog
```

The arrow points at the largest stall if that takes at least a fifth of the slots, and
otherwise at the largest share. Each node of the tree is also an event for *-e* and
*--metric*, with a value between 0 and 1. The formulas are the vendors', and *hwcount
explain* shows them. The CPUs differ in what they offer:

- Skylake to Granite Rapids, and P-cores, have both levels. On Skylake with
  Hyper-Threading, the shares are approximate.
- E-cores and Sierra Forest have both levels. They have tma-resource-bound in place of
  tma-memory-bound, and do not divide tma-retiring.
- Zen 4 and Zen 5 have both levels, and also tma-smt-contention.
- Neoverse N2, V1 and V2 have the first level. N1 has two shares of stalled cycles instead.

A share is sound only if its events were counted at the same time. hwcount therefore puts
all of the first level in one group if the counters suffice, and otherwise the events of
each node. Intel's topdown-\* events must be in a group that slots leads. hwcount sees to
that, so you can name them anywhere in a list.

A hybrid CPU gets a tree for each kind of core, starting with the kind that ran the most.
A node's own value is the mean over the kinds, weighted by their slots. Without a PMU the
nodes are null, and both sets give the four parts of *sim-cycles* instead; see
*hwcount-cost*(7).

# VENDORS' FILES

CPU vendors publish their events as JSON files, which cover CPUs that are newer than
hwcount and libpfm4. *--event-files* names a folder of such files. It may be a clone of
the repository intel/perfmon, the folder tools/perf/pmu-events/arch of Linux's source, or
the cache of pmu-tools. Without the option, hwcount looks for that cache in $CACHEDIR, or
else as pmu-events in $XDG_CACHE_HOME or ~/.cache. hwcount downloads nothing.

```
git clone --depth 1 https://github.com/intel/perfmon
hwcount list --event-files perfmon --family vendor stall
hwcount --event-files perfmon -e uops_issued.any:u -- ./prog
```

The folder's mapfile.csv says which files belong to which CPU. Its cells may be quoted,
and separated by commas, semicolons or tabs. All files must be UTF-8, and of at most 8 MiB.
A damaged file is an error that gives its name and the position. No file is read unless a
name has to be looked for there.

Events of the cores and of the uncore are read. The files give made-up codes to the events
of fixed counters, and hwcount replaces them with the codes that Linux takes. An event is
null if it needs a term that the kernel lacks, or a register that hwcount does not know.
It is also null if it has a number other than 0 in a field that hwcount does not know, since
that may be part of its encoding. A text in such a field only gets a note.

# VENDORS' METRICS

The same files define metrics, such as memory bandwidth and the latency of cache misses, and
put them in groups. hwcount reads perf's format and Intel's. *-e* and *--metric* take the name
of a metric, and *-M* takes that of a metric or a group. *hwcount list --family vendor* shows
them all, and *hwcount explain* shows a metric's formula as it is counted on this machine.

```
hwcount --event-files perfmon -M MemoryBW -- ./prog
hwcount --event-files perfmon -e memory_bandwidth_read -a -- sleep 1
hwcount --event-files perfmon -M topdown4 --passes -- ./prog
```

A metric's value is scaled as its file says, and has the file's unit. The nodes of the
top-down tree are the exception: they are fractions of 1, as hwcount's own are. Intel's nodes
can also be given perf's names, so that tma_l1_bound is L1_Bound.

If a name is also one of hwcount's own, *-e* takes hwcount's and *-M* takes the vendor's,
unless it is one of hwcount's sets. With *--event-files*, a top-down node that is written with
underscores, as in tma_retiring, is the vendor's. On a hybrid CPU each kind of core has its own
metrics, which are reported apart, as cpu_core/_name_/ and cpu_atom/_name_/.

A metric is null, with the cause, if this machine lacks one of its events or does not tell a
figure that it needs. So are those that need a sampled retire latency, or a sum over the threads
of a core. A formula that cannot be read makes its metric null, and the cause gives the file,
the line and the character. Events of the uncore count the work of the whole machine, and need
the privilege to do so.

hwcount fills in the constants of a formula from this machine, and does not count the events of
a branch that they rule out. #core_wide is 1 only with *-a*. The rate of the time stamp counter
comes from the CPU's name or its BogoMIPS in /proc/cpuinfo. For a user who cannot count
msr/tsc/, the event TSC is that rate times task-clock.

The events of one metric are counted as a group as far as the counters allow, unless its
MetricConstraint forbids that. Metrics share the events that they have in common.

Many metrics have a threshold, above which they deserve attention. A value then says whether it
is over or under that. A threshold often refers to other metrics, and is judged only if their
events are counted anyway.

## The deeper top-down levels

*-M topdown3* to *-M topdown6* count the vendor's tree down to that level. The text report
opens a node, by showing those below it, unless it is under its threshold. An arrow marks each
node that is over its threshold while none below it is. JSON and CSV have every node.

```
tma_retiring           40.0%  ██████████
tma_backend_bound      30.0%  ███████▌
└ tma_memory_bound     25.0%  ██████▎
  ├ tma_l1_bound        5.3%  █▍
  └ tma_dram_bound     18.0%  ████▌       <- look here
```

These trees need far more events than a CPU has counters. By default the events take turns
within one run, and the shares are estimates. With *--passes*, hwcount runs the command as often
as it takes to count each event for a whole run. It never does that unasked, since a command may
not be safe to repeat.

# CALLS OF A FUNCTION

*call:*_function_ counts the entries to a function, in all threads and children of the command.
*call:*_library_*:*_function_ looks in one file only. That is a path, or a name such as z, libz
or libz.so.1. The function is named as for *--inside*: by its demangled name with its namespaces,
in which \* stands for any text.

```
hwcount -e call:parse,page-faults -- ./prog
hwcount --metric 'each=instructions / call:json::parse' --simulate -- ./prog
hwcount record -g -e call:libc:malloc -- ./prog
```

For root, the kernel counts them with a uprobe, beside any other events. Nothing is written to
tracefs, and the uprobe goes when hwcount ends. It adds about a microsecond to each call, which
shows in the times and in the counts of kernel mode. Otherwise the simulator counts them, as it
does any event that the kernel cannot. It is chosen unasked if the kernel can count none of the
events, and *--simulate --passes* counts the kernel's events in a run of their own.

[[ *Topic*
:[ *A uprobe*
:[ *The simulator*
|  Where the name is looked for
:  in the program and the libraries that it links, or in the file at the path given
:  in every file whose code runs
|  Limit
:  16 functions and inlined copies for each event
:  8 events
|  New threads and children
:  are traced with ptrace; with *-p*, they make the count null
:  are counted
|  *record*
:  one function, with *-t* or *-a*
:  any command
|  *compare*
:  only with a path
:  any commands
|  *--regions*
:  no
:  yes

A jump to the function from another, as in a tail call, is an entry. A branch back to its own first
instruction is not, and so neither is recursion that the compiler has made into a loop. A uprobe
cannot tell such a branch from a call, so a function that may have one is left to the simulator.
With *--simulate=never* it gets a uprobe, and its count is marked approximate.

So is the count of a function that was inlined, whose copies are found by its debug data. Without
that, inlined calls are missed. A function that exists but is never called counts 0, and a name
that no file has is an error. So is an IFUNC, such as glibc's strlen, whose own code only picks a
variant; 'call:\_\_strlen\_\*' counts the variants, if glibc's debug symbols are installed.

# PRESETS

hwcount knows all 108 preset names of the PAPI library. PAPI_BR_TKN and PAPI_BR_NTK count
conditional branches only. The presets need no libpfm4. They have formulas for these CPUs,
which are recognised by their vendor, family and model:

Intel
	Skylake to Comet Lake; Ice, Tiger and Rocket Lake; Alder, Raptor, Meteor, Lunar and
	Arrow Lake; Sapphire, Emerald and Granite Rapids; Sierra Forest; and the Pentium 4.

AMD
	Zen 2 to Zen 5. On these, cache-misses are misses in L2, and branches include
	interrupts and exceptions.

Arm
	Neoverse N1, N2, V1 and V2. On arm64, branch-misses include branches on paths that
	were executed speculatively and thrown away.

Any other CPU gets the presets that the kernel's generic events can give, with a note that
hwcount does not know it.

# LIBPFM4

The family native has the names that the library libpfm4 gives to each CPU's own events.
Its version 4.13, which Debian 12 and 13 have, gives some of Intel's names the encoding of
another event. For example, TOPDOWN:BAD_SPEC_SLOTS would count all slots on Sapphire
Rapids. hwcount uses Intel's own encoding for those names. It cannot do so if you add
other masks or libpfm4's modifiers, and the value is then null. Terms do work, as in
TOPDOWN:BAD_SPEC_SLOTS/cmask=1/.

# EVENTS IN THE SIMULATOR

An instruction with a rep prefix counts as one instruction, with a load or a store for each
element. Any other instruction counts as at most one load and one store.

Floating-point operations are additions, subtractions, multiplications, divisions, minima,
maxima, roots, reciprocals and dot products. A fused multiply-add counts as two operations
for each element of its vector.

cache-references are the misses of the modelled first-level caches, and cache-misses are
those of the last level.

# PENTIUM 4

The names, masks and qualifiers are those of FreeBSD's hwpmc, as PAPI's map-p4.c uses them.
The spellings of Valve's EventMasks.h work too. Each name needs the prefix p4-, so that
cycles, instructions and branches keep their usual meanings. An event that is given no mask
has its default masks. The qualifiers are usr, os, threshold=, edge, complement, tag=,
active=any and busreqtype=. p4-replay-event also takes metric=, which hwpmc lacks.

- Linux cannot program some names, such as p4-x87-simd-moves-uop and the qualifier cascade.
  hwcount knows them, and reports them as null.
- The masks of p4-machine-clear are bits 0, 2 and 6, as in EventMasks.h and libpfm4.
  FreeBSD uses bits 0, 2 and 3, and Linux bits 0, 1 and 2.
- p4-front-end-event and p4-execution-event count only what another event tags, and
  p4-replay-event needs a metric=. Without that they are null.
- The kernel lets two events that share a selection register overwrite each other. hwcount
  avoids that by giving them turns of 10 ms, or separate runs with *--passes*.
- With Hyper-Threading, some events need CAP_PERFMON, and eight fail even with it.

# ITANIUM (MERCED)

The 69 monitored and 63 derived events follow Microsoft's merced.h, and *hwcount list* also
finds them by Intel's mnemonics. An encoding is the value of the PMC register without its
privilege bits. Mainline Linux has no driver for this CPU. If a driver publishes the fields
event, umask and thres, hwcount puts them where it says.

merced.h has mistakes, which hwcount corrects. Retired instructions are event 0x08 and not
0x09. RSE loads are 0x72 and not 0x32. Floating-point operations are four times event 0x0a
plus event 0x09. Event 0x2f counts all stops. Of the derived events, 29 stand as written, 26
are corrected or completed, and 8 need address or opcode matchers that no driver offers. The
corrections rest on libpfm4 and PAPI's presets, and not on Intel's manual.

merced-branch-path-prediction has no equivalent on other CPUs, because branch-misses is the
sum of two of its masks.

# BLUE GENE/Q L2 UNIT

There are 32 events, with the numbers that IBM's BGPM library gives them. Sixteen are summed
over the cache's slices and sixteen are not, and the two kinds cannot be mixed in one run.
That machine has no perf_event, so the encodings are only for reference. Its L2 is the last
level of cache, and so the equivalents on other CPUs count their last level.

# WHAT HAS NOT BEEN CHECKED

hwcount has not run on real hardware counters. Linux 6.1's own drivers have run it under
QEMU, over a model of the counters, for Skylake server, Ice Lake server, Sapphire Rapids,
Alder Lake, Zen 3 and Zen 4. The arm64 driver has counted QEMU's instructions and cycles,
and the Pentium 4 driver has accepted every encoding that was tried. Other CPUs, uncore
PMUs, PEBS, IBS and Apple's cores were tested only against a scripted stand-in for the
kernel.

Each encoding that the presets and top-down nodes use agrees with a second published table.
Two of Zen 5's rest on perf's table alone: de_src_op_disp.all, in tma-bad-speculation, and
ex_no_retire.load_not_complete, in tma-memory-bound and tma-core-bound.

The grades exact and approximate are model-labelled: a language model gave them from the
vendors' descriptions of the events, and no person has checked them.

# EXAMPLES

Count page faults in user mode only, under a label of your own:

```
hwcount -e page-faults/name=faults/u -- ./prog
```

Count two events as a group, so that they cover the same time:

```
hwcount -e '{task-clock,minor-faults}' -- ./prog
```

Count a preset. Where there is no PMU, the simulator counts it:

```
hwcount -e PAPI_BR_NTK -- ./prog
```

See what a Pentium 4 event encodes to, and what stands for it on this machine:

```
hwcount explain p4-branch-retired,mask=+mmnp,+mmnm
```

# SEE ALSO

*hwcount*(1), *hwcount-list*(1), *hwcount-simulator*(7), *hwcount*(3), *perf-list*(1)
