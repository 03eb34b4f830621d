/* Follows what each process has mapped where, as the run goes on. */
#pragma once

#include <sys/types.h>

#include "symbols/binary.h"
#include "symbols/mappings.h"

/* One process's code. It is freed when the process exits. */
struct address_space {
    pid_t pid;
    struct mappings mappings;
    struct binary *program; /* The file that it mapped first, or NULL. */
    struct binary *jit;     /* Stands for all of its anonymous code, or is NULL. */
};

struct address_spaces {
    struct arena *arena;
    void *processes;               /* A tsearch() tree of struct address_space. */
    struct map files;              /* From a name and an identity to the newest such binary. */
    VEC(struct binary *) binaries; /* All but the next two. */
    VEC(int) debug_folders;        /* Descriptors of those in containers. */
    struct binary kernel, unknown;
    time_t jit_since;   /* JIT maps from before this are stale. 0 for each process's start. */
    bool opens_nothing; /* For tests: no file that a record names is read. */
};

/* A new mapping of code, as the kernel or /proc describes it. */
struct mapped {
    pid_t pid;
    uint64_t start, size, offset;
    const char *name;
    struct identity identity;
    struct timespec when; /* By the wall clock. */
    pid_t tid;            /* A thread through whose folder in /proc to find the file, or 0. */
};

void address_spaces_open(struct address_spaces *spaces, struct arena *arena, time_t jit_since);

/* Returns the binary that the mapping shows, or NULL without memory. */
struct binary *address_spaces_binary(struct address_spaces *spaces, const struct mapped *mapped);

void address_spaces_map(struct address_spaces *spaces, const struct mapped *mapped);
void address_spaces_fork(struct address_spaces *spaces, pid_t parent, pid_t child);

/* Forgets a process's mappings, when it exits or executes another program. */
void address_spaces_forget(struct address_spaces *spaces, pid_t pid);

/* Reads a running process's mappings through one of its threads. False if that shows none. */
bool address_spaces_read_proc(struct address_spaces *spaces, pid_t pid, pid_t tid);

/* Returns NULL for a process that has no mappings. */
struct address_space *address_spaces_find(const struct address_spaces *spaces, pid_t pid);

/* A process at one moment, which is what gives an address its meaning. */
struct code_context {
    struct address_spaces *spaces;
    const struct address_space *space; /* May be NULL. */
    uint64_t time;                     /* On the monotonic clock. */
};

/* The frame's binary is `unknown` if nothing is mapped at the address. */
struct frame frame_at(const struct code_context *context, uint64_t address);

void address_spaces_close(struct address_spaces *spaces);
