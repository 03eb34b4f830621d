/* The JSON document "record": a profile. */
#pragma once

#include "format/json_reader.h"
#include "format/report_buffer.h"
#include "result/profile.h"

void profile_json(struct report_buffer *out, const struct profile *profile);
struct profile profile_load(const struct node *document);
