/* A name as `list` shows it. */
#pragma once

#include "base/arena.h"
#include "event/db.h"

struct catalog_mask {
    const char *name, *description;
    const char *refusal; /* Why Linux cannot program it, or NULL. */
};

struct catalog_entry {
    const char *name, *family, *description;
    const struct db_event *builtin;
    VEC(struct catalog_mask) masks;
};
typedef VEC(struct catalog_entry) catalog;
