/* Reads the values of options. Each fills in `error`, naming `option`, if the text is bad. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Returns the text without the spaces around it. */
struct word option_word(struct arena *arena, const char *text);

int option_time(struct arena *arena, const char *option, const char *text, bool may_be_zero,
                int64_t *ns, struct error *error);
int option_count(struct arena *arena, const char *option, const char *text, uint64_t min,
                 uint64_t max, uint64_t *count, struct error *error);

/* "2%" or "2" becomes 0.02. */
int option_percent(struct arena *arena, const char *option, struct word word, double *share,
                   struct error *error);

/* Returns the position of `text` among the choices, or a negative errno. */
int option_choice(struct arena *arena, const char *option, const char *text,
                  const char *const *choices, size_t count, struct error *error);

/* A combination of options that makes no sense, and what to tell the user. */
struct option_rule {
    bool is_broken;
    const char *message;
};

/* Fails with the message of the first rule that is broken. */
int option_check_rules(const struct option_rule *rules, size_t count, struct error *error);
