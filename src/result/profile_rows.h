/* Sums a profile into the rows of a table: by function, binary, process or thread. */
#pragma once

#include "result/profile.h"

enum row_kind {
    ROW_FUNCTION,
    ROW_INLINED, /* It is part of the function in an earlier row. */
    ROW_LINE,    /* So is this. */
    ROW_BINARY,
    ROW_PROCESS,
    ROW_THREAD,
    ROW_THREAD_FUNCTION, /* It is part of the thread in an earlier row. */
    ROW_SUBJECT,         /* This is the function that --callers or --annotate asked about. */
    ROW_CALLER,
    ROW_CALLEE,
    ROW_SOURCE,
    ROW_INSTRUCTION,
    ROW_STACK,      /* It is the part of an earlier function's waits that has these callers. */
    ROW_SLICE,      /* It is a stretch of the timeline. */
    ROW_CALL,       /* It is the calls of one function from one line, in an earlier row. */
    ROW_DATA,       /* A variable, the blocks from one place, or the like. */
    ROW_ACCESS,     /* It is the part of that which one line of source caused. */
    ROW_CACHE_LINE, /* Or the part that is in one line of the cache. */
    ROW_SYSCALL,
    ROW_KINDS
};

extern const char *const row_kind_names[ROW_KINDS];

/* An annotated copy of an inlined function is named by it, this, and the function that holds it. */
#define INLINED_IN ", inlined in "

struct profile_row {
    enum row_kind kind;
    const char *name, *file;
    uint64_t self, total;
    bool has_self, has_total;
    uint64_t line, address; /* Each is 0 if it has none. */
    bool is_inlined;
    uint64_t calls;
    bool has_calls;          /* Only in the answers to --callers and --annotate. */
    uint64_t waits, longest; /* Only with --off-cpu. `longest` is 0 if they are not known. */
    bool is_timed;           /* It is a ROW_SLICE, and has these two. */
    uint64_t from, to;
    const struct function *function; /* Only for ROW_FUNCTION. */
    const uint64_t *others; /* Its own amount of each of the profile's other events; or NULL. */
};

/* Among `others`, an amount that is not known. */
#define NO_AMOUNT UINT64_MAX

/* Whether it belongs to an earlier row. */
static inline bool profile_row_is_part(const struct profile_row *row)
{
    return row->kind == ROW_INLINED || row->kind == ROW_LINE || row->kind == ROW_THREAD_FUNCTION ||
           row->kind == ROW_STACK || row->kind == ROW_ACCESS || row->kind == ROW_CACHE_LINE;
}

/* Sorts the rows, the heaviest first. */
void profile_rows_sort(struct profile_row *rows, size_t count, enum profile_order order);

/*
 * Returns the rows that the view asks for, each followed by its parts. Only the first `top` threads
 * are broken down by function, unless that is 0.
 */
profile_row_vec profile_rows(struct arena *arena, const struct profile *profile,
                             const struct profile_view *view, size_t top);
