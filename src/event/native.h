/* What the rest of hwcount asks libpfm4, besides encodings. */
#pragma once

#include "base/error.h"
#include "base/reason.h"
#include "event/catalog_entry.h"
#include "sys/machine.h"

/* The name and description of the core PMU that libpfm4 finds; NULL if it knows none here. */
const char *native_core(struct machine *machine);

/* The cause and the remedy where native_core() finds none. */
struct reason native_advice(void);

/* Appends the events of this machine's PMUs. Their masks are slow to fetch. */
void native_catalog(struct machine *machine, bool with_masks, catalog *entries);

/*
 * Hints at why libpfm4 lacks `name`, where it can tell: the name is another CPU's, the library is
 * missing, or it does not know this CPU. The last two are not offered for a likely typo.
 */
bool native_hint(struct machine *machine, const char *name, bool is_typo, struct error *error);
