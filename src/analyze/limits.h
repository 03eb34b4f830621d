/* The rises that --max-increase allows. */
#pragma once

#include "analyze/comparison.h"
#include "base/error.h"

struct limit {
    struct word name; /* An event or a region. Its text is NULL in a limit for all others. */
    bool is_none;     /* What it names is not judged. */
    double share;
};

/* Where two have the same name, the later one holds. */
typedef VEC(struct limit) limit_vec;

/* Returns the limit with that name, or the one for all others if `name` is NULL; or NULL. */
const struct limit *limits_find(const limit_vec *limits, const char *name);

/*
 * Returns the limit for an event in a region, which is NULL for the whole run; or NULL if it is not
 * judged. The region's own goes first, unless the event is left out.
 */
const struct limit *limit_for(const limit_vec *limits, const char *region, const char *event);

/* Samples of sim-cycles can decide no finer limit than this. */
#define FINEST_SAMPLED_LIMIT 0.01
bool limits_need_full_timing(const limit_vec *limits);

/* Fails unless each limit names one of `names`. `whose` begins the message. */
int limits_check_names(const limit_vec *limits, const string_vec *names, const char *whose,
                       struct error *error);

/* Returns the names that a limit can have for this result. */
string_vec limit_names_of(struct arena *arena, const struct result *result);
