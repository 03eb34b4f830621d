/* The tree of call paths, which all threads share. All needs the call graph's lock. */
#pragma once

#include "translator/base/runtime.h"

struct call_path {
    int64_t cost;
    uint64_t calls;
    struct call_path *parent;
    uint64_t function; /* its first address */
    uint16_t module;
    bool is_repeat; /* the function is also further up */
    bool is_folded; /* the calls between its parent and it are left out */
    bool is_wanted; /* to be kept whole when paths are folded, or to be written */
    uint32_t serial, depth;

    struct call_path *next, *previous; /* in a list that has each parent before its children */
    struct call_path *same_hash;
    uint64_t total; /* with its callees; worked out only to fold */
};

/* What is known of the code at an address. The fields are as in struct arrival. */
struct place {
    uint64_t key, start, end;
    bool is_entry, is_stub;
};

/* Where control is after it has come from some path to some address. */
struct arrival {
    struct call_path *path;
    uint64_t start, end; /* of the function's code; both are the address if that is unknown */
    bool is_entry;       /* it is a call of the path's function */
    bool is_stub;        /* it stays in the caller's path */
    bool counts_as_call; /* it has a path of its own */
};

/* The answers of these two hold until the next call. `from` is NULL at the root. */
const struct place *call_paths_place(uint16_t module, uint64_t pc);
const struct arrival *call_paths_follow(struct call_path *from, uint16_t module, uint64_t pc);

bool call_paths_are_too_many(void);
bool call_paths_were_folded(void);
/* Frees most of the paths, but none that has been marked `is_wanted`. */
void call_paths_fold(void);

/* Writes them to the journal, and zeroes their counts. */
void call_paths_write(void);
/* Zeroes them, in the child of a fork. */
void call_paths_clear(void);
