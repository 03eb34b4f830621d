#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void error_describe(struct error *error, struct word at, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(error->message, sizeof(error->message), format, args);
    va_end(args);
    error->at = at;
    error->hint[0] = '\0';
}

void error_hint(struct error *error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(error->hint, sizeof(error->hint), format, args);
    va_end(args);
}

struct word word_slice(struct arena *arena, struct word word, size_t start, size_t end)
{
    while (start < end && text_is_space(word.text[start]))
        start++;
    while (end > start && text_is_space(word.text[end - 1]))
        end--;
    return (struct word){arena_copy(arena, word.text + start, end - start), word.source,
                         word.offset + start};
}

word_vec word_split(struct arena *arena, struct word list, const char *separators)
{
    word_vec items = {0};

    for (size_t start = 0;; start++) {
        size_t end = start + strcspn(list.text + start, separators);

        VEC_ADD(arena, &items, word_slice(arena, list, start, end));
        if (!list.text[end])
            return items;
        start = end;
    }
}
