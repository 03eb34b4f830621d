/* Reads a vendor's JSON file, in Intel's format or in perf's. */
#pragma once

#include "base/error.h"
#include "event/vendor_files.h"
#include "event/vendor_records.h"

/* Appends the events and the metrics of the file's text. */
int vendor_json_parse(struct arena *arena, struct vendor_file file, const char *text, size_t length,
                      struct vendor_records *records, struct error *error);

/* Reads and parses the file, and returns 1. With a `name` that its text lacks, it returns 0. */
int vendor_json_read(struct arena *arena, struct vendor_file file, const char *name,
                     struct vendor_records *records, struct error *error);

/* Returns "PATH:LINE" for the event or metric of that name. jansson keeps no positions. */
const char *vendor_json_position(struct arena *arena, const char *path, const char *name);
