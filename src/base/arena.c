#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One malloc for each allocation, so that sanitizers see every overrun. */
struct arena_block {
    struct arena_block *next;
    max_align_t data[];
};

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    struct arena_block *block = NULL;
    size_t bytes;

    if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= SIZE_MAX - sizeof(*block))
        block = calloc(1, sizeof(*block) + bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

const char *arena_copy(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_array(arena, length + 1, 1);

    return copy ? memcpy(copy, text, length) : "";
}

const char *arena_keep(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

const char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0) {
        arena->failed = true;
        return "";
    }
    const char *copy = arena_copy(arena, text, (size_t)length);
    free(text);
    return copy;
}

const char *arena_join(struct arena *arena, const char *list, const char *separator,
                       const char *item)
{
    return list ? arena_printf(arena, "%s%s%s", list, separator, item) : item;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;

        arena->blocks = block->next;
        free(block);
    }
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    struct arena_block **end = &other->blocks;

    while (*end)
        end = &(*end)->next;
    *end = arena->blocks;
    *arena = (struct arena){other->blocks, arena->failed || other->failed};
    *other = (struct arena){0};
}

bool vec_reserve(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return true;

    size_t grown = count ? count * 2 : 4;
    void *old;
    void *moved = arena_array(arena, grown, size);
    if (!moved)
        return false;
    memcpy(&old, items, sizeof(old));
    if (count)
        memcpy(moved, old, count * size);
    memcpy(items, &moved, sizeof(moved));
    *capacity = grown;
    return true;
}

size_t strings_intern(struct arena *arena, string_vec *strings, const char *text)
{
    size_t at = 0;

    while (at < strings->count && strcmp(strings->items[at], text) != 0)
        at++;
    if (at == strings->count)
        VEC_ADD(arena, strings, text);
    return at;
}
