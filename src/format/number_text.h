/* Formats numbers for people, the same in every locale. Only 0 is ever shown as 0. */
#pragma once

#include "base/arena.h"
#include "base/number.h"

struct number_text {
    const char *digits;
    const char *unit; /* NULL for a plain count. */
};

/* Returns the number with its digits in groups of three. */
const char *number_text_grouped(struct arena *arena, struct number number);

/* Returns the digits and the unit apart. Nanoseconds become milliseconds. */
struct number_text number_text_in_unit(struct arena *arena, struct number number, const char *unit);
/* Returns the digits and the unit in one text. A whole number has no fraction. */
const char *number_text_with_unit(struct arena *arena, struct number number, const char *unit);

struct number_text number_text_rate(struct arena *arena, double per_second);
const char *number_text_duration(struct arena *arena, double ns);
const char *number_text_bytes(struct arena *arena, double bytes);

/* Returns `part` as a percentage of `whole`. Nothing less than the whole is shown as 100%. */
const char *number_text_share(struct arena *arena, uint64_t part, uint64_t whole);
