hwcount-events(7)

# NAME

hwcount-events - the events that hwcount knows, and how they are written

# NAMES

```
software, generic  page-faults  instructions:u  L1-dcache-load-misses
p4                 p4-branch-retired,mask=+mmnp,+mmnm
merced, l2unit     merced-l3-reads:data:miss  l2unit-misses
preset, metric     PAPI_BR_NTK  ipc
sim                sim-calls  sim-packed-double
native (libpfm4)   BR_INST_RETIRED:COND  skl::L2_RQSTS:MISS:c=1
raw, sysfs         r01c4  cpu/event=0xc4,umask=1/u  msr/tsc/
tracepoint         syscalls:sys_enter_write
breakpoint         mem:0x404018/8:w
```

Built-in names and masks ignore letter case, and take - and \_ alike. The prefix p4-
is required, so that cycles, instructions and branches keep perf's meanings. A
breakpoint is an address, a length of 1, 2, 4 (the default) or 8, and r, w, rw (the
default) or x.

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
. The last field after a colon is a set of modifiers if it is made of u (user), k
  (kernel), h (hypervisor), G (guest), H (host), D (pinned) and p (precise), in that
  case, with only p repeated.
. _pmu_/.../, mem: and _pmu_::_name_ are known by their shape. Any other name is tried
  in the built-in tables, as rHEX, as a tracepoint, and in libpfm4.

A formula is events, numbers, *elapsed* (in seconds), parentheses, and + - \* / with a
space on each side. Operands that are shared are counted once, and those of one
formula run together where the PMU allows. Sums of counts stay exact integers. A
missing operand or a division by zero makes it null.

# HOW A NAME IS COUNTED

. As itself, on the CPU that it belongs to. An encoding is never opened on another,
  which would accept it and count something unrelated.
. Through an equivalent on this CPU, graded exact or approximate. An approximate
  value is marked in every format, in text with a ~.
. In the simulator; see *hwcount*(1).
. Otherwise it is unavailable, with the cause and the remedy.

*hwcount explain* shows which it is.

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

All 108 of PAPI's names are known. There are formulas for Skylake to Sapphire Rapids,
Zen 2 to 4, Neoverse, the Pentium 4 and the simulator, and generic ones for any other
CPU. PAPI_BR_TKN and PAPI_BR_NTK mean conditional branches.

perf's names for the last-level cache that begin with L2- are not accepted: on most
CPUs they would put a false name on a number. On AMD Zen, cache-misses are misses in
L2.

# THE SIMULATOR

A rep instruction counts once, with a load or a store for each element. Any other
instruction is at most one load and one store. Floating-point arithmetic is addition,
subtraction, multiplication, division, minimum, maximum, roots, reciprocals and dot
products; a fused multiply-add is two operations a lane. cache-references are the
misses of the first level, and cache-misses those of the last.

# WHAT HAS NOT BEEN CHECKED

No real Pentium 4, Itanium or Blue Gene/Q was available, and no preset or equivalent
was checked on hardware. Linux's own Pentium 4 driver accepts every encoding that was
tried, on an emulated machine. The x86 presets encode under libpfm4; the Neoverse ones
are unverified. Hybrid CPUs and uncore PMUs were tested against a scripted kernel. The
grades exact and approximate are model-labelled.

# SEE ALSO

*hwcount*(1), *hwcount*(3)
