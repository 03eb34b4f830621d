/* Memory that is freed all at once, and growable arrays that live in it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/*
 * A failed allocation sets `failed` for good. The string functions then return "" and never NULL,
 * so whoever owns the arena must look at `failed` before acting on anything built in it.
 */
struct arena {
    struct arena_block *blocks;
    bool failed;
};

/* Returns zeroed memory, or NULL. */
void *arena_array(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_array(arena, 1, sizeof(type)))

const char *arena_copy(struct arena *arena, const char *text, size_t length);
/* Copies a whole string. Returns NULL for NULL. */
const char *arena_keep(struct arena *arena, const char *text);
const char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Joins `list`, `separator` and `item`. Returns `item` alone if `list` is NULL. */
const char *arena_join(struct arena *arena, const char *list, const char *separator,
                       const char *item);

void arena_free(struct arena *arena);
/* Moves all of `other` into `arena`. */
void arena_adopt(struct arena *arena, struct arena *other);

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Appends a copy of the value; false without memory. The items may move. */
#define VEC_ADD(arena, vec, ...)                                                                   \
    (vec_reserve(arena, &(vec)->items, (vec)->count, &(vec)->capacity, sizeof((vec)->items[0]))    \
         ? ((vec)->items[(vec)->count++] = (__VA_ARGS__), true)                                    \
         : false)

#define VEC_FOR(item, vec)                                                                         \
    for (__typeof__((vec)->items[0]) *item = (vec)->items;                                         \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

bool vec_reserve(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size);

typedef VEC(const char *) string_vec;
typedef VEC(size_t) index_vec;

/* Appends `text` unless an equal one is there, and returns its position. */
size_t strings_intern(struct arena *arena, string_vec *strings, const char *text);
