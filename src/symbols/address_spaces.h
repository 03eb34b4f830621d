/* What each process has mapped where, as the run goes on. */
#pragma once

#include <sys/types.h>

#include "symbols/binary.h"

struct mapping {
    uint64_t start, end, offset;
    struct binary *binary;
};
typedef VEC(struct mapping) mapping_vec;

struct spaces {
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

void spaces_open(struct spaces *spaces, struct arena *arena, time_t jit_since);
/* NULL without memory. */
struct binary *spaces_binary(struct spaces *spaces, const struct mapped *mapped);
void spaces_map(struct spaces *spaces, const struct mapped *mapped);
void spaces_fork(struct spaces *spaces, pid_t parent, pid_t child);
void spaces_exec(struct spaces *spaces, pid_t pid);
/* For a process that was running before. */
void spaces_read_proc(struct spaces *spaces, pid_t pid);

/* NULL for a process that was never seen. */
const mapping_vec *spaces_of(const struct spaces *spaces, pid_t pid);
/* Its binary is `unknown` if nothing is mapped there. */
struct frame spaces_frame(struct spaces *spaces, const mapping_vec *space, uint64_t address);

void spaces_close(struct spaces *spaces);
