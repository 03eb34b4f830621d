/* A PMU's format files, which say where each term goes: "config:0-7,32-35". */
#pragma once

#include "event/definition.h"

struct format {
    unsigned word; /* It is 0 for config, 1 for config1 and 2 for config2. */
    uint64_t bits;
};

int format_parse(struct arena *arena, const char *text, struct format *format);

/* Returns the PMU whose formats describe the event's encoding, or NULL. */
const struct pmu *format_pmu_of(struct machine *machine, const struct event_def *def);

/* Lists the PMU's formats. For a NULL PMU, these two use the formats that x86 cores have. */
string_vec format_names(struct machine *machine, const struct pmu *pmu);

/* Finds the PMU's format of that exact name; config, config1 and config2 always exist. */
int format_find(struct machine *machine, const struct pmu *pmu, const char *name,
                struct format *format);

uint64_t format_limit(struct format format);

/* Spreads the value over the format's bits, lowest first. */
void format_store(struct format format, struct encoding *encoding, uint64_t value);
uint64_t format_load(struct format format, struct encoding encoding);
