/* Reads a file of saved JSON documents: a single one, or the ticks of -I and then their totals. */
#pragma once

#include "format/json_reader.h"

/*
 * The first limit is for a file that hwcount did not write as it stands, and the second for one
 * that it did: jansson counts bytes in an int. Ticks are read line by line, and have no limit in
 * all.
 */
enum { MAX_SAVED_BYTES = 256 << 20, MAX_OWN_SAVED_BYTES = 2047 << 20 };

struct saved {
    struct json_reader reader;
    struct node document; /* The one that was last taken. */
    const char *kind;
    bool is_cut_short; /* The last failure was that the file ended too soon. */

    int fd; /* -1 once all has been read. */
    bool is_read_by_lines;
    char *text; /* What has been read and not yet dropped, with a 0 after it. */
    size_t size, capacity, limit;
    size_t offset; /* Where the next document begins in `text`. */
    size_t dropped_bytes, dropped_lines;
};

/* "-" is standard input. Whatever it returns, saved_close() must follow. */
int saved_open(struct saved *saved, struct arena *arena, const char *path, struct error *error);

/* Takes the next document. After one that is not a tick, the file must end. */
int saved_next(struct saved *saved);
/* Takes the last document. */
int saved_skip_ticks(struct saved *saved);
bool saved_is(const struct saved *saved, const char *kind);

/* Once the document's fields have been read: 0, or a negative errno if any was at fault. */
int saved_status(const struct saved *saved);

/* Frees the file's text, once all that is wanted has been loaded from it. */
void saved_free_text(struct saved *saved);
void saved_close(struct saved *saved);
