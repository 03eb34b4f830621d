/* A text that grows at its end, in time and memory that are proportional to its length. */
#pragma once

#include "base/arena.h"

/* A zeroed buffer is empty. Without memory, the arena is marked as failed. */
struct string_buffer {
    char *text;
    size_t length, capacity;
};

void string_buffer_add(struct arena *arena, struct string_buffer *buffer, const char *bytes,
                       size_t length);
void string_buffer_put(struct arena *arena, struct string_buffer *buffer, const char *text);

/* Never NULL. It is valid for as long as the arena is. */
static inline const char *string_buffer_text(const struct string_buffer *buffer)
{
    return buffer->text ? buffer->text : "";
}
