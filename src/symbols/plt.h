/* Names the stubs of the procedure linkage table after the functions that they lead to. */
#pragma once

#include "symbols/binary.h"

/* Appends a symbol "name@plt" for each stub. The binary's other symbols must be sorted. */
void plt_add_symbols(struct binary *binary);
