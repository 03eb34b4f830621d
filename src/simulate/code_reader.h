/* Reads a journal's records about code, and finds each one's binary and process. */
#pragma once

#include "simulate/journal.h"
#include "symbols/address_spaces.h"

/* Zeroed but for the first four members, it is at the journal's start. */
struct code_reader {
    struct journal journal;
    struct address_spaces *spaces;
    struct timespec began; /* By the wall clock. A file that has changed since is not read. */
    bool skips_addresses;  /* Code without lines is then placed only by its function. */

    size_t offset;
    struct map files;    /* From a file's number to its binary. */
    struct map programs; /* From a pid to the names of its first thread. */
    struct map threads;  /* From a tid to its name. */
    struct map parents;  /* From a pid to that of the process that it is a copy of. */

    /* The record that was last read. */
    struct journal_entry entry;
    struct frame frame;
    struct frame site; /* Only for SIM_PATH and SIM_CALL. */
    const char *program;
};

/* Goes to the next record of this kind, which must be one about code. False at the end. */
bool code_reader_next(struct code_reader *reader, enum sim_record_kind kind);
/* The same for any of several kinds, with a SIM_BIT for each. */
bool code_reader_next_of(struct code_reader *reader, uint64_t kinds);

/* Places an address of the last record's process. Without memory, the frame has no binary. */
struct frame code_reader_frame(struct code_reader *reader, uint32_t file, uint64_t address);

/* Returns the last record's site, or the function `caller` if the site is not known to lie in it.
 */
struct frame code_reader_site(const struct code_reader *reader, struct frame caller);

/* Tells whether the instructions of the function around `frame` are told apart. */
bool code_reader_keeps_addresses(const struct code_reader *reader, struct frame frame);

/* Returns NULL if the journal has not named it so far. */
const char *code_reader_thread_name(const struct code_reader *reader, uint32_t tid);
