/* Writing records for hwcount. If they cannot be written, hwcount misses the last, and says so. */
#pragma once

#include <pub_tool_basics.h>

#include "sys/sim_protocol.h"

void journal_open(const HChar *path);
/* Fills in the size and the pid. The record may wait in a buffer. */
void journal_add(struct sim_record record, const ULong *counts, const HChar *text);
/* Adds a record without counts, and writes all. */
void journal_tell(enum sim_record_kind kind, ULong address, const HChar *text);
void journal_flush(void);
