/* An array that moves as it grows, and that can be freed. All zeros is an empty one. */
#pragma once

#include "translator/base/runtime.h"

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t size; /* in bytes */                                                                \
    }

/* Makes room for `count` items. New ones are zeros. Without memory it uses the reserve. */
#define ARRAY_RESERVE(array, count)                                                                \
    do {                                                                                           \
        size_t needed_size = (size_t)(count) * sizeof(*(array)->items);                            \
                                                                                                   \
        if (needed_size > (array)->size)                                                           \
            (array)->items = array_grow((array)->items, &(array)->size, needed_size);              \
    } while (0)

#define ARRAY_FREE(array) ((array)->items = array_free((array)->items, &(array)->size))

void *array_grow(void *items, size_t *size, size_t needed);
void *array_free(void *items, size_t *size);
