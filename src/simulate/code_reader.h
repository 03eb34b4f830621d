/* Reads a journal's records about code, and finds each one's binary and process. */
#pragma once

#include "simulate/journal.h"
#include "symbols/address_spaces.h"

/* Zeroed but for the first three members, it is at the journal's start. */
struct code_reader {
    struct journal journal;
    struct address_spaces *spaces;
    struct timespec began; /* By the wall clock. A file that has changed since is not read. */

    size_t offset;
    struct map files;    /* From a file's number to its binary. */
    struct map programs; /* From a pid to the name of its first thread. */

    /* The record that was last read. */
    struct journal_entry entry;
    struct frame frame;
    const char *program;
};

/* Goes to the next record of this kind, which is SIM_SITE or SIM_PATH. False at the end. */
bool code_reader_next(struct code_reader *reader, enum sim_record_kind kind);
