/* What can make a finished run's counts incomplete or unsure, and saying so. */
#pragma once

#include "run/session.h"

/* Adds warnings to the result, and refuses in the session's sheet what was not really counted. */
void warn_about_session(struct session *session, struct result *result);

/* The part of that which is about descendants that still run. */
void warn_about_survivors(struct session *session, string_vec *warnings);

/* Warns of estimates that rest on too little. */
void warn_about_estimates(struct arena *arena, struct result *result);
