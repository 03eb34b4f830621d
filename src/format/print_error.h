/* Messages on standard error. */
#pragma once

#include "base/error.h"

/* The message, a caret under the faulty piece, and the hint. */
void print_error(const struct error *error);

void print_warnings(const string_vec *warnings);
