/* Messages on standard error. */
#pragma once

#include "base/error.h"

/* The message, a caret under the faulty piece, and the hint. */
void complain(const struct error *error);

void complain_of_warnings(const string_vec *warnings);
