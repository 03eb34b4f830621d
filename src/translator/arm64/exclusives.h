/*
 * On some CPUs an exclusive store fails whenever any load or store has come since the exclusive
 * load, so a counter between the two would make an endless loop. Instead the load notes its address
 * and what it has read, and the store is a compare-and-swap with nothing inside. It thus succeeds
 * if the value has changed and changed back, and never fails by chance.
 */
#pragma once

#include "translator/arm64/instruction.h"

void exclusives_emit_load(const struct instruction *in);
void exclusives_emit_store(const struct instruction *in);
void exclusives_emit_clear(void);
