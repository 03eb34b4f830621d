/* An encoding taken apart, for people. */
#pragma once

#include "event/definition.h"

struct decoded_field {
    const char *name;
    const char *bits; /* As in "config:41-56". It is NULL for a fact that is in no bits. */
    const char *value;
    const char *meaning; /* It may be NULL. */
};
typedef VEC(struct decoded_field) field_vec;

field_vec event_decode(struct machine *machine, const struct event_def *def);

/* Returns a name for attr.type: "raw", "software" and so on, or that of the PMU. */
const char *event_type_name(struct machine *machine, uint32_t type);
