/* Reads one metric from a vendor's JSON file. Private to event/. */
#pragma once

#include "event/vendor_files.h"
#include "event/vendor_records.h"
#include "sys/jansson_loader.h"

/* Returns NULL if the entry is no metric. */
struct vendor_metric *vendor_json_metric(struct arena *arena, const struct jansson *json,
                                         const json_t *entry, struct vendor_file file);
