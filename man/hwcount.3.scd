hwcount(3)

# NAME

hwcount - count events from inside a program

# SYNOPSIS

```
#include <hwcount.h>

int  hwcount_query(const char *event, struct hwcount_error *error);
int  hwcount_counters(void);
int  hwcount_open(struct hwcount_set **set, const char *events,
                  unsigned flags, struct hwcount_error *error);
void hwcount_close(struct hwcount_set *set);
int  hwcount_size(const struct hwcount_set *set);
int  hwcount_describe(struct hwcount_set *set, size_t index,
                      const struct hwcount_value **value);

int  hwcount_start(struct hwcount_set *set);
int  hwcount_read(struct hwcount_set *set, int64_t *values, size_t n);
int  hwcount_accum(struct hwcount_set *set, int64_t *values, size_t n);
int  hwcount_stop(struct hwcount_set *set, int64_t *values, size_t n);

int  hwcount_on_overflow(struct hwcount_set *set, size_t index,
                         uint64_t threshold, hwcount_overflow_fn *fn,
                         void *arg);
int  hwcount_overflow_signal(int signal);

int  hwcount_region_begin(const char *name);
int  hwcount_region_end(const char *name);
```

Build with *pkg-config --cflags --libs hwcount*. The same flags serve for C++ and Fortran;
for PAPI's interface, use *hwcount-papi*. Each has a section below.

# DESCRIPTION

Functions return 0 or a negative errno, and never print or exit. There is nothing to
initialise. A call that is refused leaves the set as it was.

## Sets

*hwcount_open*() makes a set from a list of events, written as in *hwcount-events*(7). Each
event must be available on this machine, and must be a count and not a ratio.
*hwcount_query*() says whether that would succeed, without making a set. _error_ may be
NULL. Otherwise a failure fills in its *code*, a *message*, and the *offset* of the faulty
piece of the list or -1.
*hwcount_counters*() returns how many hardware events can be counted at once.
*hwcount_close*() frees a set, running or not, and takes NULL.

A set belongs to the thread that opened it, and counts that thread. Any other thread, and
a forked child, can only close it. With the flag HWCOUNT_THREADS, it also counts the
threads that this one starts later, and those that they start. With HWCOUNT_PROCESS, it
counts every thread, including those that already run, such as an OpenMP pool.

HWCOUNT_PROCESS needs /proc, and takes a descriptor for each event and running thread.
Neither flag counts child processes. Linux before 5.13 cannot leave them out, so there the
values are unavailable once the process has a child, or while it ignores SIGCHLD.

*hwcount_start*() starts counting from zero. *hwcount_read*() stores the counts in _values_,
and *hwcount_accum*() adds them to _values_. Both then begin a new interval from zero, and
no event is lost between two intervals. *hwcount_stop*() stores the counts and stops. _n_ is
the length of _values_, and must be at least *hwcount_size*().

A read neither allocates nor locks. Hardware events that fit the PMU together are read
from user space where the kernel allows it; *hwcount doctor* says whether it does.
Otherwise a read makes one system call for all the software events, and one for each group
of hardware events. On a hybrid CPU it makes one for each kind of core, and if the group
had to wait for counters, one more for each CPU. The counts of an interval include the
instructions of one read.

*hwcount_describe*() gives a value's *name*, *via*, *match*, *source* and *scope*, and its
*status* in the last interval: HWCOUNT_COUNTED, HWCOUNT_SCALED for an estimate under
multiplexing, or HWCOUNT_UNAVAILABLE.

## Overflow

*hwcount_on_overflow*() calls _fn_(_index_, _address_, _arg_) after every _threshold_
events while the set runs. A threshold of 0 removes the callback.
_address_ is where the thread was interrupted.
The callback has a counter or breakpoint slot of its own, so the set's counts stay right.
If no counter is free, the kernel rotates the two: callbacks are then missed, and counts scaled.
On a hybrid CPU, each kind of core counts towards the threshold by itself.

The callback runs in a signal handler. It may call only async-signal-safe functions, and
none of this library. Callbacks wait while the thread blocks SIGRTMIN+4, or the real-time
signal last given to *hwcount_overflow_signal*(), and are dropped while the signal queue
is full.

The kernel itself sends SIGURG, or SIGWINCH if the program handles SIGURG, and the
program must leave that signal to the library from then on. Both are ignored by default,
so an overflow during an exec does not kill the new program.

## Regions

*hwcount_region_begin*() and *hwcount_region_end*() mark a region. They do nothing unless
the program runs under *hwcount --regions*, which chooses the events and reports calls and
counts for each name, over all threads and child processes.

Regions nest, up to 64 deep. They must end innermost first, on the thread where they began.
A region's counts include those of the regions within it, and a region that is entered
again while it is open is not counted twice. A forked child starts with no region open.
Names have up to 127 bytes, and there may be 131,072 pairs of a thread and a name. If the
program crashes, the regions that had ended are still reported. An unclosed or mismatched
region gets a warning.

The report shows each region under the innermost one that enclosed all its calls, on every
thread. A region counts only the thread that marks it, so in OpenMP the markers belong
inside the parallel section. *hwcount report* merges the regions of several ranks.
A tracepoint with a *--filter* is null in regions.

The markers find hwcount through HWCOUNT_REGIONS in the environment, and the program must
run as the same user. The memory that the two share counts as a file, so a low *ulimit -f* leaves room
for fewer pairs.

Each thread keeps a file descriptor for each event. So that the program loses none of its
own, these get numbers above its soft limit, which is raised for a moment to allow that.
If the hard limit leaves no room there, they take at most the upper half of the program's
numbers, and each marker makes one more system call to check that they are still its own.
A region is null if one of its threads found no room, or had its descriptors closed.

## In the simulator

Under *hwcount --simulate*, sets and regions read the simulator's counts, for any event
that it has. The library's own work in a start, a read, a stop or a marker is left out,
except for about five instructions of the call. That work can still evict the program's
data from the modelled caches, and the totals of the whole command include it. Kernel events and overflow are refused there,
as is everything under *hwcount record --simulate*.

# C++

_hwcount.hpp_ wraps the C calls in two classes. It needs C++11, and no other library.

```
hwcount::region guard("solve");      // until the end of the scope

hwcount::set counters("instructions,branches", HWCOUNT_PROCESS);
counters.start();
std::int64_t instructions = counters.stop()[0];
```

A *hwcount::region* never throws; *status*() gives what its marker returned. A
*hwcount::set* can be moved, and has *start*, *read*, *accum*, *stop*, *size*, *describe*,
and *get* for the C calls. It throws std::system_error with the errno, or aborts if
exceptions are off.

# FORTRAN

Compile the module's source with the program, since a compiled module suits only one
compiler. *pkg-config --variable=fortran_module hwcount* prints its path.

```
use hwcount
call hwcount_region_begin('solve')
call hwcount_region_end('solve', status)
```

_status_ is optional. Trailing blanks are no part of a name.

# PAPI

With *pkg-config --cflags --libs hwcount-papi*, _papi.h_ offers the C interface of PAPI 7,
and the classic and rate calls of PAPI 5. Programs must be compiled against it: the header
has a folder of its own, and the library has no symbol of PAPI's, so a real PAPI can be
installed beside it.

There is one component, perf_event. An event is a preset, or any one name of
*hwcount-events*(7), libpfm4's included. PAPI_strerror() gives the cause and remedy of the
thread's last error, such as to run the program under *hwcount --simulate*. With
PAPI_set_debug(), an event that is refused is also printed, but no level of debugging ends
the program.

## Differences

- A set belongs to the thread that created it, and ends with that thread. Any other, and a
  forked child, gets PAPI_EPERM. A set holds up to 64 events.
- A multiplexed event that never got a counter gives PAPI_ECLOST, and its value is left
  untouched. The kernel multiplexes, also with PAPI_MULTIPLEX_FORCE_SW.
- An event that happens only in the kernel, such as a context switch, is counted in the
  user domain too, where it would otherwise read 0. The domains are user and kernel.
- PAPI_GRN_PROC is HWCOUNT_PROCESS.
- Overflow and PAPI_profil() work as under *Overflow*, also when software overflow is
  forced. So they take a second counter, and the counts stay right. A handler may call
  PAPI_read() and PAPI_get_overflow_event_index(). All samples weigh the same.
- The *note* of PAPI_get_event_info() says if an event is simulated, modelled or
  approximate, or why it is unavailable.
- PAPI_flops() and PAPI_flips() give totals since their first call, as in PAPI 5. The
  other rate calls give what happened since the previous one. PAPI_epc() gives -1 for
  reference cycles that cannot be counted.
- The timers' cycles tick at a fixed rate. In the simulator, times and rates per second
  are those of the slowed program.
- PAPI_get_hardware_info() knows no TLBs and no cache policies.

## Not supported

These return PAPI_ENOSUPP:

- PAPI_write(), PAPI_disable_component() and PAPI_disable_component_by_name();
- the options PAPI_DEF_ITIMER, PAPI_DEF_ITIMER_NS, PAPI_DEF_MPX_NS, PAPI_DATA_ADDRESS,
  PAPI_INSTR_ADDRESS and PAPI_USER_EVENTS_FILE, and a debug handler;
- PAPI_CLOCKRATE where Linux does not know it;
- the granularities PAPI_GRN_PROCG and PAPI_GRN_SYS_CPU, and a domain with neither user
  nor kernel mode;
- overflow of a derived event, or of a set that counts more than the caller;
  PAPI_PROFIL_DATA_EAR and PAPI_PROFIL_INST_EAR;
- enumerating presets by category, and combinations of masks;
- in the simulator: overflow, the kernel domain, attaching and inheriting.

PAPI's Fortran interface, its device queries and its software-defined events are not
declared.

## Regions

PAPI_hl_region_begin() and PAPI_hl_region_end() are the markers of *Regions*, and must
nest. PAPI_hl_read() adds the counts so far as a call of the region "NAME (read)".

Under *hwcount --regions*, they go into its report, and PAPI_EVENTS names the events
unless *-e* does. Otherwise the program counts PAPI_EVENTS itself, or without that the
time, instructions, cycles and floating-point work that are available. As it exits, it
saves _papi_hl_output/rank_N.json_, or outside an MPI job _process_PID.json_, under
PAPI_OUTPUT_DIRECTORY or the current folder. These are hwcount's results and not PAPI's
format: *hwcount report papi_hl_output/\** shows and merges them. An earlier run's
results move to _papi_hl_output-TIME_, so that they are neither overwritten nor merged with
the new ones. Saving needs libjansson.so.4, and PAPI_EVENTS=NONE turns it off.

# ERRORS

*-ENOENT*
	An unknown event.

*-EINVAL*
	Bad syntax, a null pointer, a bad index, overflow on a formula of several counters, or
	the end of a region that is not the innermost.

*-EDOM*
	A ratio in a set.

*-EOPNOTSUPP*
	An event that cannot be counted here; or overflow in the simulator, on a value from
	rusage, or for several threads.

*-EAGAIN*
	Threads kept starting while a set with HWCOUNT_PROCESS was being opened.

*-EPERM*
	The set is another thread's.

*-ERANGE*
	_n_ is too small.

*-EBADFD*, *-EBUSY*
	The set is not running, or already is. *-EBUSY* also means that the program has its own
	handler for the real-time signal, or for both SIGURG and SIGWINCH.

*-ENODATA*
	A value was not counted. It is left untouched, the others are delivered, and the next
	interval has begun. The interval in which multiplexing sets in, after a read from user
	space, is one such.

*-ENAMETOOLONG*, *-EOVERFLOW*, *-ENOSPC*
	Past a limit of regions. *-ENOSPC* also means that no breakpoint slot is left for a
	callback.

# EXAMPLES

This program counts the page faults of one call, and also marks the call as a region:

```
#include <hwcount.h>
#include <stdio.h>
#include <string.h>

char table[1 << 20];

int main(void)
{
	struct hwcount_error error;
	struct hwcount_set *set;
	int64_t faults;

	if (hwcount_open(&set, "page-faults", 0, &error) < 0) {
		puts(error.message);
		return 1;
	}
	hwcount_region_begin("fill");
	hwcount_start(set);
	memset(table, 1, sizeof(table));
	if (hwcount_stop(set, &faults, 1) == 0)
		printf("%ld page faults\\n", (long)faults);
	hwcount_region_end("fill");
	hwcount_close(set);
}
```

Build it, and run it alone. Then have hwcount count other events in its region:

```
cc fill.c $(pkg-config --cflags --libs hwcount) -o fill
./fill
hwcount --regions -e task-clock,minor-faults -- ./fill
```

# SEE ALSO

*hwcount*(1), *hwcount-events*(7)
