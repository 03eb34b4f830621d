#include "translator/base/array.h"

#include "translator/base/memory.h"

void *array_grow(void *items, size_t *size, size_t needed)
{
    size_t new_size = page_up(MAX(needed, 2 * *size));
    void *moved;

    while (!(moved = memory_map(new_size)))
        memory_use_reserve();
    memcpy(moved, items, *size);
    memory_unmap(items, *size);
    *size = new_size;
    return moved;
}

void *array_free(void *items, size_t *size)
{
    memory_unmap(items, *size);
    *size = 0;
    return NULL;
}
