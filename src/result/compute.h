/* Works out an expression's number from readings. Private to result/; see evaluate.h. */
#pragma once

#include "result/evaluation.h"

/* Sets the value's number, status, times and parts, or the reason why it has no number. */
void compute_value(const struct window *window, const struct expression *expression,
                   struct value *value);

/* Makes the value unavailable for a reason that is about one event of its formula. */
void value_refuse_operand(struct value *value, const struct planned_event *operand,
                          struct reason reason);
