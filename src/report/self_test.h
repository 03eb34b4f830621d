/* The part of doctor's report that --self-test adds. */
#pragma once

#include "format/json.h"
#include "inspect/self_test.h"

void self_test_text(struct report_buffer *out, const self_test_vec *rows);
void self_test_json(struct arena *arena, json_t *array, const self_test_vec *rows);
