/* All that the user asked to count, in order: events, sets of metrics, and metrics of their own. */
#pragma once

#include "event/db.h"
#include "event/formula.h"

struct metric {
    struct word name;
    const char *text; /* The formula, as typed. */
    struct formula formula;
    size_t position; /* Where its name stands in the request's list. */
};

struct request {
    struct spec_list list;
    VEC(struct metric) metrics;
    VEC(const struct db_set *) sets;
    size_t text_length;
    size_t last_list, last_list_end; /* The positions of the events that were added last. */
    unsigned detail;                 /* How often -d was given. */
    bool is_default; /* No event was named, so those that this machine lacks are left out. */
};

enum { MAX_EVENT_TEXT = 65536 };

int request_add_events(struct arena *arena, struct request *request, const char *list,
                       struct error *error);

/* Gives a filter to the events of the last list. A second one must hold as well as the first. */
int request_add_filter(struct arena *arena, struct request *request, const char *filter,
                       struct error *error);

/* A comma-separated list of the names of sets. */
int request_add_sets(struct arena *arena, struct request *request, const char *names,
                     struct error *error);

/* NAME=FORMULA. */
int request_add_metric(struct arena *arena, struct request *request, const char *definition,
                       struct error *error);

int request_add_defaults(struct arena *arena, struct request *request, struct error *error);

/* Returns the events that -d adds, but for those that the request names itself. */
struct spec_list request_details(struct arena *arena, const struct request *request);

const struct metric *request_find_metric(const struct request *request, const char *name);
