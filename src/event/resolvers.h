/*
 * The resolver for each kind of name, for use inside event/. Each returns 0, NOT_MINE, or a
 * negative errno for a name of its own that is used wrongly.
 */
#pragma once

#include "base/suggest.h"
#include "event/resolve.h"

enum { NOT_MINE = 1 };

typedef int resolver(struct machine *machine, const struct spec *spec, struct event_def *def,
                     struct error *error);

resolver resolve_builtin, resolve_raw, resolve_sysfs, resolve_breakpoint, resolve_tracepoint,
    resolve_native;

/* A name shaped like a tracepoint's, while tracefs cannot be read to tell. */
resolver resolve_hidden_tracepoint;

/* For a resolver whose events take neither masks, from field `first` on, nor qualifiers. */
int refuse_extras(const struct spec *spec, size_t first, struct error *error);

/* Hints at the right way to write modifiers, if `field` looks like a try at them. */
bool hint_modifiers(const char *field, struct error *error);

/* Reads `word` as a number up to `limit`. */
int read_number(struct word word, const char *what, uint64_t limit, uint64_t *value,
                struct error *error);
