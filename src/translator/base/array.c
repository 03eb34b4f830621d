#include "translator/base/array.h"

#include "translator/base/memory.h"

void *array_grow(void *items, size_t *size, size_t needed)
{
    size_t new_size = KERNEL_PAGE;
    void *moved;

    while (new_size < needed)
        new_size *= 2;
    while (!(moved = memory_map_large(new_size)))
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
