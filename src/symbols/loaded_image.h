/* Reads a running process's mappings from /proc, and rebuilds a deleted library from them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A line of /proc/PID/maps. */
struct proc_mapping {
    uint64_t start, end, offset, device, inode;
    bool is_readable, is_executable;
    const char *name;
};

/* Calls `visit` for each mapping, the lowest first. Returns how many there were. */
size_t proc_mappings_visit(pid_t tid, void (*visit)(const struct proc_mapping *, void *context),
                           void *context);

/*
 * Copies from the thread's memory the loaded parts of the file `name`, which is mapped at
 * `address`. They hold its exported symbols, unwinding tables and build id. Returns an ELF image
 * without sections, from malloc(); or NULL.
 */
char *loaded_image_read(pid_t tid, uint64_t address, const char *name, size_t *size);
