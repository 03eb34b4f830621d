/* Every name that can be listed or suggested. */
#pragma once

#include "base/suggest.h"
#include "event/catalog_entry.h"
#include "sys/machine.h"

struct catalog_family {
    const char *name, *description;
};
typedef VEC(struct catalog_family) family_vec;

/* In the order in which they are listed. */
family_vec catalog_families(struct arena *arena);

/* Appends the events of one family. Returns 0, or why tracefs cannot be read. */
int catalog_add(struct machine *machine, const char *family, catalog *entries);

/* The same for the family vendor, whose files may be damaged. */
int catalog_add_vendors(struct machine *machine, catalog *entries, struct error *error);

/*
 * Does each word of `pattern` occur in the entry's names, descriptions or masks? * and ? are wild.
 */
bool catalog_matches(struct arena *arena, const struct catalog_entry *entry, const char *pattern);

void catalog_suggest(struct machine *machine, struct suggestions *near);
