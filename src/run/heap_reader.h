/* Reads the stacks of allocations from a journal. */
#pragma once

#include "plan/linear.h"
#include "run/profile_collector.h"
#include "simulate/path_table.h"

struct heap_reader {
    struct arena scratch;
    struct recording *recording;
    struct code_reader reader;
    struct path_table paths;
    bool is_unwound;       /* The paths are not the call graph's, and so lack tail calls. */
    struct map allocators; /* From a frame to whether it is in one, plus 1. */
    struct map callees;
};

/* Reads the call paths. The reader must be closed. */
void heap_reader_open(struct heap_reader *heap, struct recording *recording,
                      struct journal journal);
void heap_reader_close(struct heap_reader *heap);

/*
 * Fills in a path's frames, from the call of the allocator outwards, and returns how many. That is
 * 0 if the journal lacks the path.
 */
size_t heap_reader_frames(struct heap_reader *heap, uint32_t path,
                          struct frame frames[MAX_FRAMES + 1]);

/* Adds the stacks of an event of the heap. */
void heap_reader_add_stacks(struct heap_reader *heap, const term_vec *terms);

/* Gives the profile the history of the heap that had the highest peak. */
void heap_reader_add_history(struct heap_reader *heap);
