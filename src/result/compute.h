/* Works out an expression's number from readings. Private to result/; see evaluate.h. */
#pragma once

#include "result/evaluate.h"

/* An evaluation, narrowed to the rows of its readings from `first` up to `end`. */
struct window {
    const struct evaluation *evaluation;
    size_t first, end;
    bool is_total;
};

/* Sets the value's number, status, times and parts, or the reason why it has no number. */
void compute_value(const struct window *window, const struct expression *expression,
                   struct value *value);

/* Makes the value unavailable, unless it already is. */
void value_refuse(struct value *value, struct reason reason);

/* The same, for a reason that is about one event of its formula. */
void value_refuse_operand(struct value *value, const struct planned_event *operand,
                          struct reason reason);

void value_add_note(struct arena *arena, struct value *value, const char *note);
