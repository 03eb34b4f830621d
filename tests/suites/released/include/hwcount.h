/*
 * libhwcount: counting events from inside a program. See hwcount(3).
 *
 * Functions return 0 or a negative errno, and never print or exit. A call that is refused leaves
 * the set as it was. There is nothing to initialise.
 */
#ifndef HWCOUNT_H
#define HWCOUNT_H

#include <stddef.h>
#include <stdint.h>

/* Binding a call on first use would be counted as the program's work. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 6
#define HWCOUNT_API __attribute__((visibility("default"), noplt))
#else
#define HWCOUNT_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A set belongs to the thread that opened it. Any other thread, and a forked child, gets -EPERM
 * from it, but may close it.
 */
struct hwcount_set;

/* Always optional. */
struct hwcount_error {
    int code;          /* as returned */
    int offset;        /* of the faulty piece in the text, in bytes; or -1 */
    char message[248]; /* the cause, and the remedy */
};

/* Also count the threads that this one starts after hwcount_open(), and those that they start. */
#define HWCOUNT_THREADS 1u

/*
 * `events` is a list, as `hwcount -e` takes it. Fails with -ENOENT for an unknown name, -EINVAL for
 * bad syntax, -EDOM for a ratio, and -EOPNOTSUPP if any event cannot be counted here.
 */
HWCOUNT_API int hwcount_open(struct hwcount_set **set, const char *events, unsigned flags,
                             struct hwcount_error *error);
HWCOUNT_API void hwcount_close(struct hwcount_set *set);
/* 0 if hwcount_open() would take it. */
HWCOUNT_API int hwcount_query(const char *event, struct hwcount_error *error);
/* How many hardware events can be counted at once, without multiplexing; 0 with no PMU. */
HWCOUNT_API int hwcount_counters(void);

/* The number of values, or a negative errno. */
HWCOUNT_API int hwcount_size(const struct hwcount_set *set);

/* Counts from zero. -EBUSY if it is running. */
HWCOUNT_API int hwcount_start(struct hwcount_set *set);

/*
 * Each ends one interval and, but for hwcount_stop(), begins the next; no event falls between them.
 * They neither allocate nor lock. -ERANGE if `n` is below hwcount_size(), and -EBADFD unless the
 * set is running. -ENODATA if a value was not counted: that one is left untouched, the others are
 * delivered, and hwcount_describe() says which is which.
 */
HWCOUNT_API int hwcount_read(struct hwcount_set *set, int64_t *values, size_t n);  /* stores */
HWCOUNT_API int hwcount_accum(struct hwcount_set *set, int64_t *values, size_t n); /* adds */
HWCOUNT_API int hwcount_stop(struct hwcount_set *set, int64_t *values, size_t n);  /* stores */

enum hwcount_status {
    HWCOUNT_COUNTED,
    HWCOUNT_SCALED, /* multiplexed, and so an estimate */
    HWCOUNT_UNAVAILABLE
};
enum hwcount_source {
    HWCOUNT_RUSAGE = 1,
    HWCOUNT_SOFTWARE,
    HWCOUNT_HARDWARE,
    HWCOUNT_SIMULATED,
    HWCOUNT_MODELLED
};
enum hwcount_scope { HWCOUNT_USER = 1, HWCOUNT_KERNEL, HWCOUNT_ALL };
enum hwcount_match { HWCOUNT_ITSELF, HWCOUNT_EXACT, HWCOUNT_APPROXIMATE };

/* How a value is obtained. Later releases may add members at the end. */
struct hwcount_value {
    const char *name;           /* as typed */
    const char *via;            /* the event or formula that stands for it, or NULL */
    enum hwcount_status status; /* in the interval that ended last */
    enum hwcount_source source;
    enum hwcount_scope scope;
    enum hwcount_match match;
};

/* `*value` belongs to the set, and holds until the next call on it. */
HWCOUNT_API int hwcount_describe(struct hwcount_set *set, size_t index,
                                 const struct hwcount_value **value);

/*
 * Runs in a signal handler on the set's thread, and so may call only async-signal-safe functions,
 * and none of this library. `address` is where the thread was interrupted. What it does is counted.
 */
typedef void hwcount_overflow_fn(size_t index, void *address, void *arg);

/*
 * Calls `fn` after every `threshold` events while the set runs; 0 removes it. It takes one more
 * counter or breakpoint slot, so that the set's own counts stay right. -EINVAL for a formula of
 * several counters; -EOPNOTSUPP in the simulator, for rusage, and with HWCOUNT_THREADS.
 */
HWCOUNT_API int hwcount_on_overflow(struct hwcount_set *set, size_t index, uint64_t threshold,
                                    hwcount_overflow_fn *fn, void *arg);

/*
 * Chooses the real-time signal for later calls of hwcount_on_overflow(), which installs its
 * handler. It is SIGRTMIN + 4 otherwise.
 */
HWCOUNT_API int hwcount_overflow_signal(int signal);

#define HWCOUNT_REGION_NAME_MAX 127
#define HWCOUNT_REGION_DEPTH_MAX 64

/*
 * Counted under `hwcount --regions`; otherwise they do nothing. A region ends on the thread where
 * it began, the innermost first: -EINVAL if not. -ENAMETOOLONG and -EOVERFLOW past the limits.
 */
HWCOUNT_API int hwcount_region_begin(const char *name);
HWCOUNT_API int hwcount_region_end(const char *name);

#ifdef __cplusplus
}
#endif

#endif
