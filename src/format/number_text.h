/* Numbers for people, the same in every locale. No figure that is not 0 is shown as 0. */
#pragma once

#include "base/arena.h"
#include "base/number.h"

struct number_text {
    const char *digits;
    const char *unit; /* may be NULL */
};

/* With its digits grouped. */
const char *number_text_grouped(struct arena *arena, struct number number);

/* Nanoseconds become milliseconds. */
struct number_text number_text_in_unit(struct arena *arena, struct number number, const char *unit);
/* Both in one text, and without the fraction of a whole number. */
const char *number_text_with_unit(struct arena *arena, struct number number, const char *unit);

struct number_text number_text_rate(struct arena *arena, double per_second);
const char *number_text_duration(struct arena *arena, double ns);
const char *number_text_bytes(struct arena *arena, double bytes);

/* Of `whole`. Only the whole is 100%. */
const char *number_text_share(struct arena *arena, uint64_t part, uint64_t whole);
