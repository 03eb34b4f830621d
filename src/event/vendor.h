/* The names in vendors' event files, for CPUs that are newer than the installed libpfm4. */
#pragma once

#include "base/error.h"
#include "event/catalog_entry.h"
#include "sys/machine.h"

/* Appends the events of the folder that the user named, or else of pmu-tools' cache. */
int vendor_catalog(struct machine *machine, catalog *entries, struct error *error);
