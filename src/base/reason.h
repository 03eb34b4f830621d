/* Why a value is missing, and what the user can do about it. */
#pragma once

#include "base/arena.h"

/* A zeroed reason means that nothing is missing. */
struct reason {
    const char *cause;
    const char *remedy;  /* NULL if there is none. */
    const char *operand; /* The event of a formula that the cause is about, or NULL. */
};

#define NO_REASON ((struct reason){0})

static inline struct reason reason_of(const char *cause, const char *remedy)
{
    return (struct reason){.cause = cause, .remedy = remedy};
}

/* Returns "cause; remedy", or NULL for no reason. */
const char *reason_text(struct arena *arena, struct reason reason);

/* Returns the same, after "needs OPERAND: " if there is an operand. */
const char *reason_full_text(struct arena *arena, struct reason reason);

/* The inverse of reason_text(), for reasons that a saved file or an event table holds as text. */
struct reason reason_parse(struct arena *arena, const char *text);

/* Adds a sentence after the remedy, or after the cause if there is no remedy. */
struct reason reason_append(struct arena *arena, struct reason reason, const char *sentence);

/* Puts `context`, such as "in a.json", and a colon before the cause. */
struct reason reason_prefix(struct arena *arena, const char *context, struct reason reason);

struct reason reason_copy(struct arena *arena, struct reason reason);
