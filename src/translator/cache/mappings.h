/*
 * What the engine knows of the program's address space: each mapping that is executable, shared or
 * of a file. Memory that is not listed is private and anonymous, or absent. All needs engine_lock.
 */
#pragma once

#include "translator/base/runtime.h"

struct mapping {
    uint64_t start, end;
    uint8_t protection; /* as the program set it */
    bool is_shared;     /* its bytes can change without a write through this mapping */
    bool has_file;
    uint16_t module; /* or 0 */
};

/* One placement of a file in memory. It outlives the mapping, since counts refer to it. */
struct module {
    struct file *file;
    uint64_t base; /* an address less this is an offset in the file */
};

struct file {
    const char *path;
    uint64_t inode, changed;
    uint32_t serial; /* its number in the journal, once it has been written there */
    bool has_ranges;
    size_t function_count, range_count; /* the functions come first */
    size_t heap_range_count;            /* these follow the others */
    size_t called_count;                /* and these come last */
    const struct sim_range *ranges;
};

/* NULL if it is not listed. The pointer holds until the list changes. */
const struct mapping *mapping_at(uint64_t address);
/* The first that ends above `address`, or NULL. */
const struct mapping *mapping_from(uint64_t address);

/* Whether so many more can be listed. Adding one without room uses the reserve of memory. */
bool mappings_make_room(size_t more);

/* These two leave the traces of the range alone. pages.h has the versions that drop them. */
void mappings_add(struct mapping mapping);
void mappings_remove(uint64_t start, uint64_t end);

/* Where a library of this size can lie near the code cache, or 0. */
uint64_t mappings_room_for_library(uint64_t size);

/* 0 if counts are not kept by address, so that no names are needed. */
uint16_t module_of_descriptor(int fd, uint64_t base);
/* It needs no engine_lock, but a fork must not come meanwhile: hold a tool's lock instead. */
uint16_t module_holding(uint64_t address);
uint16_t module_named(const char *name, uint64_t base);
uint16_t module_moved(uint16_t index, uint64_t distance);
const struct module *module_at(uint16_t index);
/* The file's number in the journal, where it is named on first use; or 0 for no module. */
uint32_t module_serial(uint16_t index);
