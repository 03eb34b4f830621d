/* Reads the baseline file of a suite, and rewrites it with some of its entries changed. */
#pragma once

#include "analyze/suite.h"
#include "base/map.h"
#include "cli/cli.h"

struct suite_baseline {
    struct suite_result suite;
    struct map by_name; /* From a name to its struct benchmark *, for those that have a result. */
};

/* A file that does not exist gives an empty baseline if `may_be_absent`. */
int suite_baseline_load(struct cli *cli, const char *path, bool may_be_absent,
                        struct suite_baseline *baseline);

/* Returns the entry with that name, or NULL. */
const struct benchmark *suite_baseline_find(const struct suite_baseline *baseline,
                                            const char *name);

/* An entry of the file that is being written. */
struct baseline_entry {
    const char *name;
    const char *text; /* NULL to keep the entry that the file has, if it has one. */
};
typedef VEC(struct baseline_entry) baseline_entry_vec;

/* Replaces the file at `path`, which is open as `file`, with these entries in this order. */
int suite_baseline_write(struct cli *cli, const char *path, struct destination *file,
                         const baseline_entry_vec *entries);
