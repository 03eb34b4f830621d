/*
 * Names code that a process generated, from the two files that runtimes write for profilers:
 * /tmp/perf-PID.map, and a jitdump, which the process announces by mapping it.
 */
#pragma once

#include "symbols/binary.h"
#include "symbols/mappings.h"

struct jit {
    struct binary *binary;
    pid_t own_pid;     /* The process's id in its own pid namespace. */
    int tmp_fd;        /* Its /tmp if that is not ours, held so that it outlives it; or -1. */
    time_t not_before; /* A map last written before this is an earlier process's. */
    bool has_samples;

    int dump_fd;          /* -1 without a jitdump, or once it has proved damaged. */
    uint64_t dump_offset; /* Where its next record starts. */
    bool has_usable_times;
    uint64_t last_time; /* The time of the last sample, whose frames share one look at the dump. */
    struct mappings code; /* The functions that are in memory now, each at an offset of its own. */
    uint64_t code_size;   /* The sum of the sizes of all functions so far. */
};

/* Looks at /proc/`tid`, unless `tid` is 0. Returns NULL without memory. */
struct jit *jit_new(struct binary *binary, pid_t pid, pid_t tid, time_t not_before);

/* Opens a map, unless it is another user's. Returns -1 then, or if there is none. */
int jit_open_map(const char *path);

/* Tells whether a mapped file is a jitdump. */
bool jit_is_dump(const char *path);
void jit_open_dump(struct jit *jit, pid_t tid, const char *path);

/*
 * Returns the offset by which the binary's symbols know the code that was at `address` at `time`,
 * on the monotonic clock. A runtime may put one function where another was.
 */
uint64_t jit_offset_of(struct jit *jit, uint64_t address, uint64_t time);

/* Reads the rest of both files into the binary's symbols, and closes them. */
void jit_finish(struct jit *jit);
void jit_close(struct jit *jit);
