/* A new result against a saved baseline. */
#pragma once

#include "analyze/compare.h"
#include "event/request.h"

/* These are the exit statuses too. */
enum ruling { RULING_PASS, RULING_REGRESSION, RULING_INCONCLUSIVE, RULINGS };
extern const char *const ruling_names[RULINGS];

struct limit {
    struct word event; /* its text is NULL for every event */
    bool is_none;
    double share;
};
typedef VEC(struct limit) limit_vec;

struct gated {
    struct comparison comparison; /* its threshold is the limit */
    const char *unit;
    struct number before, after;
    enum ruling ruling;
};

struct gate {
    const char *baseline; /* the file's name */
    bool is_updated;
    enum ruling ruling;
    VEC(struct gated) events;
    struct result result;
};

/* Fails unless it is a sound run of a command, and has each event that the limits name. */
int gate_accept(const struct result *baseline, const limit_vec *limits, struct error *error);

/* Asks for the baseline's events as they were asked for then. */
int gate_request(struct arena *arena, const struct result *baseline, struct request *request,
                 struct error *error);

/* Judges gate->result. Fails if a value is missing, or was not obtained as the baseline's was. */
int gate_judge(struct arena *arena, struct gate *gate, const struct result *baseline,
               const limit_vec *limits, struct error *error);

/* Fails if a value that has a limit is null. */
int gate_check_whole(struct arena *arena, const struct result *result, const char *whose,
                     const limit_vec *limits, struct error *error);
