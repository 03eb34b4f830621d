/* A file of saved documents: one, or the ticks of -I and then one. */
#pragma once

#include "format/json_reader.h"

enum { MAX_SAVED_BYTES = 256 << 20 };

struct saved {
    struct json_reader reader;
    struct node document; /* the one that was last taken */
    const char *kind;
    char *text;
    size_t size, offset;
};

/* "-" is standard input. Whatever it returns, saved_close() must follow. */
int saved_open(struct saved *saved, struct arena *arena, const char *path, struct error *error);

/* Takes the next document. After one that is not a tick, the file must end. */
int saved_next(struct saved *saved);
/* Takes the last. */
int saved_skip_ticks(struct saved *saved);
bool saved_is(const struct saved *saved, const char *kind);

/* After its fields were taken: 0, or a negative errno if any was at fault. */
int saved_status(const struct saved *saved);
void saved_close(struct saved *saved);
