/* The tree of call paths, which all threads share. All needs callgraph_lock. */
#pragma once

#include "translator/runtime.h"

struct call_path {
    struct call_path *parent, *next; /* `next` is the one that was made after it */
    uint64_t function;               /* its first address */
    uint16_t module;
    bool is_repeat; /* the function is also further up */
    bool is_folded;
    bool is_due; /* to be written */
    uint32_t serial;
    uint64_t calls;
    int64_t cost;
};

/* Where control is after it has come from some path to some address. */
struct arrival {
    struct call_path *path;
    uint64_t start, end; /* of the function's code; both are the address if that is unknown */
    bool is_entry;       /* it is a call of the path's function */
    bool is_stub;        /* it stays in the caller's path */
};

/* `from` is NULL at the root. */
const struct arrival *call_paths_follow(struct call_path *from, uint16_t module, uint64_t pc);
/* Writes them to the journal, and zeroes their counts. */
void call_paths_write(void);
/* Zeroes them, in the child of a fork. */
void call_paths_clear(void);
