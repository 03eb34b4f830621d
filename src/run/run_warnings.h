/* What can make a finished run's counts incomplete or unsure, and saying so. */
#pragma once

#include "run/session.h"

/* Adds warnings to the result, and refuses in the session's sheet what was not really counted. */
void audit_session(struct session *session, struct result *result);

/* The part of that which is about descendants that still run. */
void audit_survivors(struct session *session, string_vec *warnings);

/* Warns of estimates that rest on too little. */
void audit_values(struct arena *arena, struct result *result);
