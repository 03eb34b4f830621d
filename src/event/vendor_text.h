/* Searches the text of a vendor's event file for a name, which is far quicker than parsing it. */
#pragma once

#include "base/arena.h"

/* False means that the file has no event of that name. */
bool vendor_text_holds(struct arena *arena, const char *text, const char *name);

/*
 * Empties each innermost JSON object that lacks the name, and returns the new length. Line breaks
 * stay, so that an error in the rest keeps its line.
 */
size_t vendor_text_keep_only(struct arena *arena, char *text, const char *name);
