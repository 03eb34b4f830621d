hwcount-events(7)

# NAME

hwcount-events - the events that hwcount knows, and how they are written

# NAMES

```
software, generic  page-faults  instructions:u  L1-dcache-load-misses
p4                 p4-branch-retired,mask=+mmnp,+mmnm
merced, l2unit     merced-l3-reads:data:miss  l2unit-misses
preset, metric     PAPI_BR_NTK  ipc
topdown            tma-backend-bound
process            duration_time  user_time  system_time  max-rss
sim                sim-calls  sim-packed-double
native (libpfm4)   BR_INST_RETIRED:COND  skl::L2_RQSTS:MISS:c=1
vendor             uops_issued.any
raw, sysfs         r01c4  cpu/event=0xc4,umask=1/u  msr/tsc/
tracepoint         syscalls:sys_enter_write  sched:sched_wak*
breakpoint         mem:0x404018/8:w
```

Built-in names and masks ignore letter case, and take - and \_ alike. The prefix p4-
is required, so that cycles, instructions and branches keep perf's meanings. A
breakpoint is an address, a length of 1, 2, 4 (the default) or 8, and r, w, rw (the
default) or x. pmcstat's unhalted-cycles, branch-mispredicts, dc-misses and ic-misses
name the generic events.

# GRAMMAR

Splitting a list consults neither a table nor the machine. Spaces around commas do
not matter.

. What is between two slashes is opaque, but for a breakpoint's length. Braces make
  a group, which is counted all together or not at all. They do not nest, and may be
  followed by modifiers.
. Any other comma starts a new event, unless the next piece starts with + or with
  _word_=, or is one of usr, os, edge, inv, complement, cascade and precise. Such a
  piece qualifies the event before it.
. +_x_ may only follow mask= or another +_x_. mask=+a,+b and mask=a+b and :a:b are the
  same.
. The last field after a colon is a set of modifiers if it is made of the letters
  below, in that case, with only p repeated. The event's own masks and libpfm4's
  modifiers win over I, P, S, W and e.
. _pmu_/.../, mem: and _pmu_::_name_ are known by their shape. Any other name is tried
  in the built-in tables, as rHEX, as a tracepoint, among the core's sysfs events, in
  *--event-files*, in libpfm4, among the presets' own events, among other PMUs' sysfs
  events, and in the cache of pmu-tools.

A formula is events, numbers, *elapsed* (in seconds), parentheses, + - \* / < > with a
space on each side, min(_a_, _b_), max(_a_, _b_), and _a_ if _c_ else _b_. Operands that
are shared are counted once, and those of one formula run together where the PMU
allows. Sums of counts stay exact integers. A missing operand or a division by zero
makes it null.

# MODIFIERS AND TERMS

They are those of *perf-list*(1).

*u*, *k*, *h*; *G*, *H*; *I*
	Only user, kernel or hypervisor mode; only guests, or the host; not while idle.

*D*, *e*, *W*, *S*
	Pinned; alone on the PMU; a weak group, which is taken apart if it does not fit;
	read as a group, which counting does anyway.

*p*, *pp*, *ppp*, *P*
	Precise samples, or the most precise that the CPU has. *hwcount record* honours them,
	or fails with the reason; AMD's IBS cannot be limited to a mode. A count is the same
	without them, and a note says so.

*name=*_label_, *period=*_N_, *freq=*_N_
	Between slashes, after a PMU or any event: cycles/name=work/u. The label is shown in
	place of the name. The other two are for *hwcount record*.

*--filter* _expression_
	Count the tracepoints of the *-e* before it only where this holds, as in
	'count > 100'. The fields are in the tracepoint's format file.

A tracepoint's name may hold \*, ? and [...], and gives a value for each match. So may a
PMU's, which can also lack uncore\_ and its number: imc/cas_count_read/ is the sum over
all memory controllers.

These forms of perf's are refused, each with its reason: the modifiers b, R and X;
the terms percore, cpu, inherit, metric-id and config3, and those that shape perf's
samples; named groups; %probes; BPF programs; and cache names that begin with L2-,
under which perf counts the last level.

# HOW A NAME IS COUNTED

. As itself, on the CPU that it belongs to. An encoding is never opened on another,
  which would accept it and count something unrelated.
. Through an equivalent on this CPU, graded exact or approximate. An approximate
  value is marked in every format, in text with a ~.
. In the simulator; see *hwcount*(1).
. Otherwise it is unavailable, with the cause and the remedy.

*hwcount explain* shows which it is.

# HYBRID CPUS

An event is counted on each kind of core, and the parts are shown under their sum. A
preset has a formula for each kind. If one kind lacks the event, the value is null
unless the program stayed off those cores; if it spent under 1% of the run there, the
value is approximate.

cpu_core/_event_/ and cpu_atom/_event_/ count on one kind alone. A note says how much of
the run that covers, and the value is null if the program never ran there.

# TOP-DOWN ANALYSIS

Each cycle, a core has a few slots in which to start work. *-M topdown* shows where
they went, and *-M topdown2* splits each share by its cause:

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

The mark goes to the largest stall if that takes a fifth of the slots, and otherwise to
the largest share. Each node is also an event for *-e* and *--metric*, whose value is a
fraction of 1. The formulas are the vendors', and *hwcount explain* shows them.

- Skylake to Granite Rapids, and P-cores, have both levels. With SMT, Skylake's shares
  are approximate.
- E-cores and Sierra Forest have both, with tma-resource-bound in place of
  tma-memory-bound, and no parts of tma-retiring.
- Zen 4 and 5 have both, and also tma-smt-contention.
- Neoverse N2, V1 and V2 have the first. N1 has two shares of stalled cycles instead.

Where the counters allow, level 1 is one group, and failing that each node is, so that
a fraction comes from one stretch of time. Intel's *slots* and *topdown-\** events can
be named anywhere in a list: hwcount has *slots* lead their group.

A hybrid CPU gets a tree for each kind of core, the one that ran most first. A node's
own value weighs the kinds by their slots. With no PMU the nodes are null, since the
simulator does not model a pipeline.

# VENDORS' EVENT FILES

*--event-files* _folder_, or HWCOUNT_EVENT_FILES, adds the vendor's names for this CPU,
however new it is. The folder is a clone of intel/perfmon, perf's pmu-events/arch, or
the cache of pmu-tools. Without either, that cache is looked in: $CACHEDIR, or
pmu-events in $XDG_CACHE_HOME or ~/.cache. hwcount downloads nothing.

```
git clone --depth 1 https://github.com/intel/perfmon
hwcount list --event-files perfmon --family vendor stall
hwcount --event-files perfmon -e uops_issued.any:u -- ./prog
```

Core and uncore events are read, and metrics are not. An event that needs a term which
the kernel lacks is null. A damaged file is an error, with its name and position. To
find a name quickly, only the files that hold it are parsed, and of a file above 512 KiB
only its outline and the events that hold it.

# PENTIUM 4

The names, masks and qualifiers are those of FreeBSD's hwpmc, as PAPI's map-p4.c
uses them. The spellings of Valve's EventMasks.h work too. With no mask, an event
has its default ones. The qualifiers are usr, os, threshold=, edge, complement, tag=,
active=any, busreqtype=, and metric= for p4-replay-event.

- Names that Linux cannot program, such as p4-x87-simd-moves-uop and cascade, are
  known, and unavailable.
- The masks of p4-machine-clear are bits 0, 2 and 6, as in EventMasks.h and libpfm4.
  FreeBSD has 0, 2 and 3, and Linux 0, 1 and 2.
- hwpmc has no way to name a replay metric, so metric= is hwcount's own.
- Three events count only what another tags, or need a metric. hwcount warns if that
  is missing.
- Events that share a selection register collide silently in the kernel. hwcount
  gives them turns of 10 ms, or passes.
- With Hyper-Threading, some events need CAP_PERFMON, and eight fail even then.

# ITANIUM (MERCED)

69 monitored and 63 derived events, after Microsoft's merced.h. *hwcount list* also
finds them by Intel's mnemonics. The encoding is the PMC register without its
privilege bits. Mainline Linux has no driver; on one that publishes the fields event,
umask and thres, hwcount places them as it says.

merced.h has slips. Retired instructions are event 0x08, not 0x09; RSE loads are 0x72,
not 0x32; floating-point operations are four times event 0x0a plus event 0x09; and
0x2f counts all stops. Of the derived events, 29 stand as written, 26 are corrected or
filled in, and 8 need matchers that no driver offers. The corrections rest on libpfm4
and on PAPI's presets, not on Intel's manual. merced-branch-path-prediction has no
equivalent, since branch-misses is the sum of two of its masks.

# BLUE GENE/Q L2 UNIT

32 events, with their BGPM ids. Sixteen are summed over the cache's slices and sixteen
are not, and the two kinds cannot be mixed. That machine has no perf_event, so the
encodings are for reference. Its L2 is the last level, and so are the equivalents.

# PRESETS

All 108 of PAPI's names are known. PAPI_BR_TKN and PAPI_BR_NTK mean conditional
branches. A CPU is recognised by its vendor, family and model, and needs no libpfm4:

Intel
	Skylake to Comet Lake; Ice, Tiger and Rocket Lake; Alder, Raptor, Meteor, Lunar and
	Arrow Lake; Sapphire, Emerald and Granite Rapids; Sierra Forest; the Pentium 4.

AMD
	Zen 2 to 5. There, cache-misses are misses in L2, and branches include interrupts
	and exceptions.

Arm
	Neoverse N1, N2, V1 and V2. On arm64, branch-misses include speculative ones.

Any other CPU gets the presets that the kernel's generic events can give, and a note
that it is unknown.

# LIBPFM4'S WRONG ENCODINGS

libpfm4 4.13, as Debian 12 and 13 have it, gives some Intel names the bits of other
events: TOPDOWN:BAD_SPEC_SLOTS on Sapphire Rapids would count all slots. hwcount uses
Intel's bits for those that differ from its tables. Mixed with other masks or with
libpfm4's modifiers, such a name is null; TOPDOWN:BAD_SPEC_SLOTS/cmask=1/ works.

# THE SIMULATOR

A rep instruction counts once, with a load or a store for each element. Any other
instruction is at most one load and one store. Floating-point arithmetic is addition,
subtraction, multiplication, division, minimum, maximum, roots, reciprocals and dot
products; a fused multiply-add is two operations a lane. cache-references are the
misses of the first level, and cache-misses those of the last.

# WHAT HAS NOT BEEN CHECKED

Nothing has run on real counters. Under QEMU, over a model of the counters, Linux 6.1's
own drivers have run hwcount for Skylake server, Ice Lake server, Sapphire Rapids, Alder
Lake, Zen 3 and Zen 4. Its arm64 driver has counted QEMU's instructions and cycles, and
its Pentium 4 driver accepts every encoding that was tried. Other CPUs, uncore PMUs,
PEBS, IBS and Apple's cores were tested only against a scripted kernel.

Each encoding of the presets and top-down nodes agrees with a second table, but for two
of Zen 5's, which rest on perf's alone: de_src_op_disp.all, in tma-bad-speculation, and
ex_no_retire.load_not_complete, in tma-memory-bound and tma-core-bound. The grades exact
and approximate are model-labelled.

# SEE ALSO

*hwcount*(1), *hwcount-list*(1), *hwcount*(3), *perf-list*(1)
