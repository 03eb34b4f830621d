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

Build with *pkg-config --cflags --libs hwcount*.

# DESCRIPTION

Functions return 0 or a negative errno, and never print or exit. There is nothing to
initialise. A call that is refused leaves the set as it was.

## Sets

*hwcount_open*() takes a list of events, as in *hwcount-events*(7). Each must be a whole
count that is available here. *hwcount_query*() only tries that. _error_ may be NULL;
otherwise it gets the *code*, the *offset* of the faulty piece or -1, and a *message*.
*hwcount_counters*() returns how many hardware events can be counted at once.
*hwcount_close*() frees a set, running or not, and takes NULL.

A set belongs to the thread that opened it. Any other thread, and a forked child, can
only close it. With the flag HWCOUNT_THREADS, which takes Linux 5.13, it also counts
the threads that this one starts later, but no child processes.

*hwcount_start*() counts from zero. *hwcount_read*() stores the counts and goes on from
zero, *hwcount_accum*() adds them and goes on from zero, and *hwcount_stop*() stores them
and stops. No event falls between two intervals. _values_ has room for _n_, at least
*hwcount_size*().

A read neither allocates nor locks. Hardware events that fit the PMU together are read
from user space where the kernel allows it; *hwcount doctor* says whether it does.
Otherwise it takes one system call for all software events, and one for each group of
hardware events. Each interval includes the instructions of one read.

*hwcount_describe*() gives a value's *name*, *via*, *match*, *source* and *scope*, and its
*status* in the last interval: HWCOUNT_COUNTED, HWCOUNT_SCALED for an estimate under
multiplexing, or HWCOUNT_UNAVAILABLE.

## Overflow

*hwcount_on_overflow*() calls _fn_(_index_, _address_, _arg_) after every _threshold_
events while the set runs; 0 removes it. _address_ is where the thread was interrupted.
It takes one more counter or breakpoint slot, so the set's own counts stay right.

The callback runs in a signal handler. It may call only async-signal-safe functions, and
none of this library. The signal is SIGRTMIN+4, or the real-time signal last given to
*hwcount_overflow_signal*(). Callbacks are dropped while the signal queue is full; so that
this does not kill the program, SIGIO gets an empty handler if it has none.

## Regions

*hwcount_region_begin*() and *hwcount_region_end*() mark a region. They do nothing unless
the program runs under *hwcount --regions*, which chooses the events and reports calls and
counts for each name, over all threads and child processes.

Regions nest, up to 64 deep, and end innermost first on the thread where they began. A
region includes those within it; within itself, it is counted once. A forked child starts
with none open. Names have up to 127 bytes, and there may be 131,072 pairs of a thread and
a name. What closed before a crash is reported. An unclosed or mismatched region is a
warning.

The markers find hwcount through HWCOUNT_REGIONS in the environment, and need to be the
same user. They keep descriptors open, which the program must leave alone.

## In the simulator

Under *hwcount --simulate*, sets and regions read the simulator's counts, for any event
that it has. Each interval includes a constant few dozen instructions of the calls
themselves. Kernel events and overflow are refused there, as is everything under *hwcount
record --simulate*.

## PAPI's classic calls

With *pkg-config --cflags --libs hwcount-papi*, papi.h offers PAPI_library_init,
PAPI_query_event, PAPI_num_counters, PAPI_start_counters, PAPI_read_counters,
PAPI_accum_counters, PAPI_stop_counters, PAPI_event_name_to_code, PAPI_event_code_to_name,
PAPI_strerror and PAPI_shutdown, with the return codes and the presets. They count user
mode, for each thread apart. The header has a folder of its own and defines no symbol of
PAPI's, so a real PAPI can be installed beside it.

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
	rusage, or with HWCOUNT_THREADS.

*-EPERM*
	The set is another thread's.

*-ERANGE*
	_n_ is too small.

*-EBADFD*, *-EBUSY*
	The set is not running, or already is. *-EBUSY* also means that the program has its own
	handler for the overflow signal.

*-ENODATA*
	A value was not counted. It is left untouched, the others are delivered, and the next
	interval has begun. The interval in which multiplexing sets in, after a read from user
	space, is one such.

*-ENAMETOOLONG*, *-EOVERFLOW*, *-ENOSPC*
	Past a limit of regions. *-ENOSPC* also means that no breakpoint slot is left for a
	callback.

# SEE ALSO

*hwcount*(1), *hwcount-events*(7)
