/* The call paths of a journal, by their ids. */
#pragma once

#include "simulate/code_reader.h"

struct counted_path {
    struct counted_path *parent;
    struct frame function; /* Where it was entered. */
    struct frame site;     /* The call, in the parent's function. */
    uint64_t weight, calls;
    bool is_folded; /* The calls between its parent and it are left out. */
    uint32_t pid;

    /* These are for whoever uses the table. */
    uint32_t thread;
    uint64_t total;
};

struct path_table {
    struct map by_id;
    VEC(struct counted_path *) paths; /* Each comes after its parent. */
    struct binary *folded;            /* It stands for the callers that are left out. */
};

/* Adds the SIM_PATH record that was last read. The frames' binaries outlive `arena`. */
void path_table_add(struct arena *arena, struct path_table *table, struct code_reader *reader);

/* Returns NULL for an id that the journal lacks. */
struct counted_path *path_table_find(const struct path_table *table, uint32_t id);

/* Fills in at most `room` frames, the innermost first, and returns how many. Callers are calls. */
size_t path_frames(struct path_table *table, const struct counted_path *path, struct frame *frames,
                   size_t room);

/* Tells whether two places in generated code lie in one function, or both in none that is named. */
bool frames_share_function(struct frame a, struct frame b);
