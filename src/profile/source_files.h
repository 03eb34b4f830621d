/* Gives the text of a profile's source lines, but never that of a file which has changed since. */
#pragma once

#include "result/profile.h"
#include "symbols/binary.h"

enum { CONTEXT_LINES = 2 }; /* How many are shown on each side of a line that has an amount. */

/* Zeroed but for its first two members, it is ready. */
struct source_files {
    struct arena *arena;
    const struct profile *profile;
    struct map files;  /* From the position of a source to what has been read of it. */
    struct map kept;   /* From a source and a line to the text that the profile holds. */
    size_t kept_count; /* How many of the profile's lines are in that map so far. */
};

/*
 * Returns what a profile keeps to know the file again: a checksum of its lines; "" if it cannot be
 * read; or "newer" if it was edited after the binary was built.
 */
const char *source_checksum(struct arena *arena, const char *path, const struct binary *binary);

/* Lines count from 1. Returns NULL if the text is not known. Tabs have become spaces. */
const char *source_files_line(struct source_files *files, uint32_t source, uint64_t line);

/* Returns a sentence that says why the file's text is not known, or NULL. */
const char *source_files_problem(struct source_files *files, uint32_t source);

/* Puts the lines around each location into the profile. Adds a note for each changed file. */
void profile_keep_source(struct arena *arena, struct profile *profile, string_vec *notes);
