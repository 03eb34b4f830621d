/* Reads the baseline of a command or of a suite, and replaces it. */
#pragma once

#include "analyze/suite.h"
#include "format/destination.h"
#include "format/json.h"

struct baseline_file {
    struct arena *arena;
    const char *path;
    bool updates; /* It will be replaced, and need not exist yet. */
    int lock;     /* With `updates`: the open file, or -1 if there was none. */
};

/*
 * An update holds a lock from here until baseline_close(), and fails if another one does. Otherwise
 * the later of two would replace the file with entries that it read before the earlier was done.
 */
int baseline_open(struct baseline_file *file, struct arena *arena, const char *path, bool updates,
                  struct error *error);
void baseline_close(struct baseline_file *file);

/* Sets `*result` to NULL for a file that an update is about to make. */
int baseline_load_result(const struct baseline_file *file, const struct result **result,
                         struct error *error);

typedef VEC(const struct benchmark *) benchmark_vec;

struct suite_baseline {
    struct suite_result suite;
    struct map by_name; /* From a name to its struct benchmark *, for those that have a result. */
    struct map by_line; /* From a line's name to a benchmark_vec of the same. */
};

/* A file that an update is about to make gives an empty baseline. */
int baseline_load_suite(const struct baseline_file *file, struct suite_baseline *baseline,
                        struct error *error);

/* Returns the entry with that name, or NULL. */
const struct benchmark *suite_baseline_find(const struct suite_baseline *baseline,
                                            const char *name);

/* Returns the entries of the suite's line with that name. A framework's line has several. */
benchmark_vec suite_baseline_of_line(const struct suite_baseline *baseline, const char *line);

/* Writes the document to `destination`, which is open on the file, and frees it. */
int baseline_write(const struct baseline_file *file, struct destination *destination,
                   json_t *document, struct error *error);

/* An entry of a suite's baseline that is being written. */
struct baseline_entry {
    const char *name;
    const char *json; /* NULL to keep the entry that the file has, if it has one. */
};
typedef VEC(struct baseline_entry) baseline_entry_vec;

/* Writes a suite's baseline with these entries, in this order. */
int baseline_write_suite(const struct baseline_file *file, struct destination *destination,
                         const baseline_entry_vec *entries, struct error *error);
