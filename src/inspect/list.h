/* What `list` and `explain` tell: which names there are, and what becomes of each here. */
#pragma once

#include "event/catalog.h"
#include "event/decode.h"
#include "plan/plan.h"

struct listed {
    struct catalog_entry entry;
    struct reason reason; /* Why it cannot be counted here, if so. */
    const char *via;
    enum match match;
    enum source source;
};

struct listed_family {
    struct catalog_family family;
    VEC(struct listed) events;
};

struct listing {
    VEC(struct listed_family) families;
    catalog_set_vec sets;
    string_vec warnings;
};

struct listing_filter {
    const char *family, *pattern; /* Each is NULL to match anything. */
    bool only_available;
    enum simulate simulate;
    struct simulator_options simulator;
};

int list_events(struct machine *machine, const struct listing_filter *filter,
                struct listing *listing, struct error *error);

/* One of the formulas that the tables hold for a name. */
struct alternative {
    const struct db_formula *row;
    string_vec cpus; /* The CPUs that it is for. With none, it is for any. */
    bool suits_here; /* It is for this machine's CPU, and so has an expression. */
    struct expression expression;
};

struct explanation {
    const struct output *output;
    const char *type_name;
    const char *definition; /* Its own formula, whatever the host; or NULL. */
    field_vec fields;
    VEC(struct alternative) alternatives;
};

struct explanations {
    struct plan plan;
    VEC(struct explanation) events;
};

int explain_events(struct machine *machine, const struct request *request, enum simulate simulate,
                   struct simulator_options simulator, struct explanations *explanations,
                   struct error *error);
