/* An encoding taken apart, for people. */
#pragma once

#include "event/definition.h"

struct decoded_field {
    const char *name;
    const char *bits; /* as "config:41-56"; NULL for a fact that is not part of the encoding */
    const char *value;
    const char *meaning; /* may be NULL */
};
typedef VEC(struct decoded_field) field_vec;

field_vec event_decode(struct machine *machine, const struct event_def *def);

/* "raw", "software", or the name of the PMU. */
const char *event_type_name(struct machine *machine, uint32_t type);
