/* A region's name in a table, indented to show its depth in the tree. */
#pragma once

#include "format/report_buffer.h"

static inline const char *region_label(const struct report_buffer *out, int depth, const char *name)
{
    /* Markdown drops the spaces at the start of a cell, but keeps an em space. */
    const char *indent = out->terminal.is_markdown ? "\u2003" : "  ";

    for (; depth > 0; depth--)
        name = arena_join(out->arena, indent, "", name);
    return name;
}
