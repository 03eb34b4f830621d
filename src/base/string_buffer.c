#include "base/string_buffer.h"

#include <string.h>

void string_buffer_add(struct arena *arena, struct string_buffer *buffer, const char *bytes,
                       size_t length)
{
    /* The arena zeroes what it gives, so the text always has its terminator. */
    if (length >= buffer->capacity - buffer->length) {
        char *grown = arena_array(arena, buffer->length + length + 1, 2);

        if (!grown)
            return;
        buffer->text = memcpy(grown, string_buffer_text(buffer), buffer->length);
        buffer->capacity = 2 * (buffer->length + length + 1);
    }
    memcpy(buffer->text + buffer->length, bytes, length);
    buffer->length += length;
}

void string_buffer_put(struct arena *arena, struct string_buffer *buffer, const char *text)
{
    string_buffer_add(arena, buffer, text, strlen(text));
}
