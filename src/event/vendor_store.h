/*
 * The vendors' events and metrics for this CPU. They come from the folder that the user named, or
 * else from pmu-tools' cache. A file is parsed when a name is first looked for in it, and only
 * once.
 */
#pragma once

#include "base/error.h"
#include "event/vendor_records.h"
#include "sys/machine.h"

/* Returns the folder of --event-files or HWCOUNT_EVENT_FILES, or NULL. */
const char *vendor_named_folder(const struct machine *machine);

/* On a hybrid CPU, these two may find one for each kind of core. */
int vendor_find_events(struct machine *machine, const char *name, vendor_event_vec *events,
                       struct error *error);
int vendor_find_metrics(struct machine *machine, const char *name, vendor_metric_vec *metrics,
                        struct error *error);

/* Gives the metrics but for the few that perf keeps among the uncore's events. */
int vendor_load_metrics(struct machine *machine, const vendor_metric_vec **metrics,
                        struct error *error);
int vendor_load_all(struct machine *machine, const struct vendor_records **all,
                    struct error *error);

/* After any of those: says that the user's folder has no files for this CPU, or gives NULL. */
const char *vendor_files_lacking(struct machine *machine);
