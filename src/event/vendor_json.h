/* Reads the events of a vendor's JSON file, in Intel's format or in perf's. */
#pragma once

#include "base/error.h"
#include "event/vendor_files.h"

struct vendor_event {
    const char *name, *description;
    const char *pmu;   /* Its PMU without a unit's number, or NULL for the only kind of core. */
    const char *terms; /* Its encoding as sysfs terms. NULL if a standard event has it. */
    const char *unsupported; /* Why it cannot be written as terms, or NULL. */
};
typedef VEC(struct vendor_event) vendor_event_vec;

/* Appends the events of the file's text. */
int vendor_json_parse(struct arena *arena, struct vendor_file file, const char *text, size_t length,
                      vendor_event_vec *events, struct error *error);

/* Reads and parses the file, and returns 1. With a `name` that its text lacks, it returns 0. */
int vendor_json_read(struct arena *arena, struct vendor_file file, const char *name,
                     vendor_event_vec *events, struct error *error);
