/*
 * Finds the vendors' event files for this CPU in a folder. That is a clone of intel/perfmon, perf's
 * pmu-events/arch, or the cache of pmu-tools. Each has a mapfile.csv that maps CPUs to files.
 */
#pragma once

#include "base/error.h"
#include "sys/machine.h"

struct vendor_file {
    const char *path;
    const char *pmu; /* The PMU of the events that name none, or NULL for the only kind of core. */
    bool has_only_metrics;
    bool is_loaded;
};

struct vendor_files {
    VEC(struct vendor_file) own;
    string_vec standard; /* Arm's architectural events, which the CPU's own files refer to. */
};

/* A folder that has no files for this CPU is no error, but one without a mapfile.csv is. */
int vendor_files_find(struct machine *machine, const char *folder, struct vendor_files *files,
                      struct error *error);

/* Adds the files that the text of the mapfile.csv in `folder` names for this CPU. */
int vendor_files_from_map(struct machine *machine, const char *folder, const char *map,
                          struct vendor_files *files, struct error *error);

/* Returns this CPU as a mapfile names it, as in "GenuineIntel-6-8F-8". */
const char *vendor_cpu_name(struct machine *machine);

/* Intel's largest file has 2.6 MB, and jansson may need 30 times a file's size. */
enum { MAX_VENDOR_FILE_BYTES = 8 << 20 };

/* Reads a whole file, less its byte order mark, and puts a 0 after it. The caller frees `*text`. */
int vendor_file_read(const char *path, char **text, size_t *length, struct error *error);
