/* Tracepoints, as tracefs lists them. */
#pragma once

#include "base/reason.h"
#include "sys/machine.h"

/*
 * The subsystems, or with `subsystem` the tracepoints in it. Returns -ENOENT when tracefs is not
 * mounted and -EACCES when this user may not read it.
 */
int tracefs_names(struct machine *machine, const char *subsystem, const string_vec **names);

/* The tracepoint's id, or a negative errno. Both names must come from tracefs_names(). */
long tracefs_id(struct machine *machine, const char *subsystem, const char *name);

/* The cause and the remedy for a failure of either. */
struct reason tracefs_advice(struct machine *machine, int failure);

/* Where a field such as "pid_t pid" lies in the tracepoint's data, or -1. Ask for its id first. */
long tracefs_field_offset(struct machine *machine, const char *subsystem, const char *name,
                          const char *field);
