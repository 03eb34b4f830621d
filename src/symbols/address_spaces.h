/* What each process has mapped where, as the run goes on. */
#pragma once

#include <sys/types.h>

#include "symbols/binary.h"

struct mapping {
    uint64_t start, end, offset;
    struct binary *binary;
};
typedef VEC(struct mapping) mapping_vec;

struct address_spaces {
    struct arena *arena;
    struct map processes; /* of mapping_vec, each sorted and disjoint */
    struct map binaries;
    struct binary kernel, unknown;
    time_t jit_since; /* 0 for processes that were running before */
};

/* As the kernel or /proc tells of it. */
struct mapped {
    pid_t pid;
    uint64_t start, size, offset;
    const char *name;
    struct identity identity;
    struct timespec when;
    const char *root; /* to put before the name to open it, or NULL */
};

void address_spaces_open(struct address_spaces *spaces, struct arena *arena, time_t jit_since);
/* NULL without memory. */
struct binary *address_spaces_binary(struct address_spaces *spaces, const struct mapped *mapped);
void address_spaces_map(struct address_spaces *spaces, const struct mapped *mapped);
void address_spaces_fork(struct address_spaces *spaces, pid_t parent, pid_t child);
void address_spaces_exec(struct address_spaces *spaces, pid_t pid);
/* For a process that was running before. */
void address_spaces_read_proc(struct address_spaces *spaces, pid_t pid);

/* NULL for a process that was never seen. */
const mapping_vec *address_spaces_of(const struct address_spaces *spaces, pid_t pid);
/* Its binary is `unknown` if nothing is mapped there. */
struct frame address_spaces_frame(struct address_spaces *spaces, const mapping_vec *space,
                                  uint64_t address);

void address_spaces_close(struct address_spaces *spaces);
