/* The warnings and notes that help to read a verdict. */
#pragma once

#include "analyze/check.h"

/* They are about this check, so a baseline is saved before they are added. */
void check_add_warnings(struct arena *arena, const struct check_task *task,
                        struct check_result *checked);
