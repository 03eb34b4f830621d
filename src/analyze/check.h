/* A new result against a saved baseline. */
#pragma once

#include "analyze/compare.h"
#include "event/request.h"

/* These are the exit statuses too. */
enum check_verdict { CHECK_PASS, CHECK_REGRESSION, CHECK_INCONCLUSIVE, CHECK_VERDICTS };
extern const char *const check_verdict_names[CHECK_VERDICTS];

struct limit {
    struct word event; /* its text is NULL for every event */
    bool is_none;
    double share;
};
typedef VEC(struct limit) limit_vec;

struct checked_event {
    struct comparison comparison; /* its threshold is the limit */
    const char *unit;
    struct number before, after;
    enum check_verdict verdict;
};

struct check_result {
    const char *baseline; /* the file's name */
    bool is_updated;
    enum check_verdict verdict;
    VEC(struct checked_event) events;
    struct result result;
};

/* Fails unless it is a sound run of a command, and has each event that the limits name. */
int check_accept(const struct result *baseline, const limit_vec *limits, struct error *error);

/* Asks for the baseline's events as they were asked for then. */
int check_request(struct arena *arena, const struct result *baseline, struct request *request,
                  struct error *error);

/* Judges gate->result. Fails if a value is missing, or was not obtained as the baseline's was. */
int check_judge(struct arena *arena, struct check_result *checked, const struct result *baseline,
                const limit_vec *limits, struct error *error);

/* Fails if a value that has a limit is null. */
int check_all_counted(struct arena *arena, const struct result *result, const char *whose,
                      const limit_vec *limits, struct error *error);
