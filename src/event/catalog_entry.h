/* A name as `list` shows it. */
#pragma once

#include "base/arena.h"
#include "event/db.h"
#include "event/vendor_records.h"

struct catalog_mask {
    const char *name, *description;
    const char *refusal; /* Why Linux cannot program it, or NULL. */
};

struct catalog_entry {
    const char *name, *family, *description;
    const struct db_event *builtin;
    struct vendor_metric *vendor_metric;
    VEC(struct catalog_mask) masks;
};
typedef VEC(struct catalog_entry) catalog;

/* A name that -M takes. */
struct catalog_set {
    const char *name, *members, *guide;
};
typedef VEC(struct catalog_set) catalog_set_vec;
