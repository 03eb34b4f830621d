#include "translator/cache/mappings.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "translator/base/journal.h"
#include "translator/base/memory.h"

/* The highest first, because the kernel hands addresses out downwards. */
static struct mapping *list;
static size_t count;
/* Held besides engine_lock while the list changes, for module_holding(). */
static struct lock list_lock;

static struct module modules[UINT16_MAX];
static size_t module_count = 1;

/* How many end above `address`. */
static size_t count_above(uint64_t address)
{
    size_t low = 0, high = count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (list[middle].end > address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct mapping *mapping_from(uint64_t address)
{
    size_t above = count_above(address);

    return above ? &list[above - 1] : NULL;
}

const struct mapping *mapping_at(uint64_t address)
{
    const struct mapping *mapping = mapping_from(address);

    return mapping && mapping->start <= address ? mapping : NULL;
}

bool mappings_make_room(size_t more)
{
    static struct pool pool;

    if (!list) {
        pool = pool_create(0, 512 * MIB);
        list = (struct mapping *)pool.start;
    }
    return pool_reserve(&pool, (count + more) * sizeof(*list));
}

static void insert(size_t at, struct mapping mapping)
{
    while (!mappings_make_room(1))
        memory_use_reserve();
    memmove(&list[at + 1], &list[at], (count++ - at) * sizeof(*list));
    list[at] = mapping;
}

static void erase(size_t first, size_t end)
{
    memmove(&list[first], &list[end], (count - end) * sizeof(*list));
    count -= end - first;
}

/* Makes sure that no mapping spans `address`. Returns how many lie above it. */
static size_t split(uint64_t address)
{
    size_t above = count_above(address);

    if (above && list[above - 1].start < address) {
        insert(above, list[above - 1]);
        list[above - 1].start = list[above].end = address;
    }
    return above;
}

static void join_with_next(size_t at)
{
    if (at + 1 >= count)
        return;

    struct mapping *high = &list[at], *low = high + 1;
    if (low->end == high->start && low->protection == high->protection &&
        low->is_shared == high->is_shared && low->has_file == high->has_file &&
        low->module == high->module) {
        high->start = low->start;
        erase(at + 1, at + 2);
    }
}

static void remove_range(uint64_t start, uint64_t end)
{
    size_t first = split(end), last = split(start);

    erase(first, last);
}

void mappings_remove(uint64_t start, uint64_t end)
{
    lock(&list_lock);
    remove_range(start, end);
    unlock(&list_lock);
}

static void replace_range(struct mapping mapping)
{
    remove_range(mapping.start, mapping.end);
    if (!(mapping.protection & PROT_EXEC) && !mapping.is_shared && !mapping.has_file)
        return;

    size_t at = count_above(mapping.start);
    insert(at, mapping);
    join_with_next(at);
    if (at)
        join_with_next(at - 1);
}

void mappings_add(struct mapping mapping)
{
    lock(&list_lock);
    replace_range(mapping);
    unlock(&list_lock);
}

uint16_t module_holding(uint64_t address)
{
    lock(&list_lock);

    const struct mapping *mapping = mapping_at(address);
    uint16_t module = mapping ? mapping->module : 0;
    unlock(&list_lock);
    return module;
}

uint64_t mappings_room_for_library(uint64_t size)
{
    uint64_t end = LIBRARIES_END;

    for (size_t i = count_above(end); i < count && list[i].end + size > end; i++)
        end = list[i].start;
    return end > LIBRARIES_BASE && size <= end - LIBRARIES_BASE ? end - size : 0;
}

static uint16_t find_module(const char *path, const struct stat *status, uint64_t base)
{
    struct file *file = NULL;
    uint64_t changed = (uint64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;

    for (size_t i = 1; i < module_count; i++) {
        struct file *each = modules[i].file;

        if (each->inode != status->st_ino || each->changed != changed ||
            !text_equal(each->path, path))
            continue;
        if (modules[i].base == base)
            return (uint16_t)i;
        file = each;
    }
    if (module_count == ARRAY_SIZE(modules))
        return 0;
    if (!file) {
        char *copy = memory_keep(strlen(path) + 1);

        put_text(copy, path);
        file = memory_keep(sizeof(*file));
        *file = (struct file){.path = copy, .inode = status->st_ino, .changed = changed};
    }
    modules[module_count] = (struct module){file, base};
    return (uint16_t)module_count++;
}

/* A JIT maps such a file twice, to write and to run, and names its code by the address. */
static bool holds_generated_code(int fd, const char *path)
{
    char magic[4] = "";

    if (!text_after(path, "/memfd:") && !text_after(path, "/dev/zero"))
        return false;
    SYSCALL(pread64, fd, magic, sizeof(magic), 0);
    return memcmp(magic, "\177ELF", sizeof(magic)) != 0;
}

uint16_t module_of_descriptor(int fd, uint64_t base)
{
    char path[PATH_SIZE];
    struct stat status = {0};

    if (!(settings.options & (SIM_BY_SITE | SIM_CALL_GRAPH | SIM_INSIDE | SIM_FOLLOWS_HEAP)) &&
        !(settings.quantities & SIM_CALLED_BITS))
        return 0;
    path_of_descriptor(fd, path);
    SYSCALL(fstat, fd, &status);
    if (text_after(base_name(path), "jit-"))
        journal_add((struct sim_record){.kind = SIM_JIT_DUMP, .pid = (uint32_t)SYSCALL(getpid, 0)},
                    NULL, 0, path);
    return *path && !holds_generated_code(fd, path) ? find_module(path, &status, base) : 0;
}

uint16_t module_named(const char *name, uint64_t base)
{
    return find_module(name, &(struct stat){0}, base);
}

uint16_t module_moved(uint16_t index, uint64_t distance)
{
    if (!index || !distance)
        return index;
    if (module_count == ARRAY_SIZE(modules))
        return 0;
    modules[module_count] = (struct module){modules[index].file, modules[index].base + distance};
    return (uint16_t)module_count++;
}

const struct module *module_at(uint16_t index)
{
    return &modules[index];
}

uint32_t module_serial(uint16_t index)
{
    struct file *file = modules[index].file;

    if (file && !file->serial) {
        file->serial = journal_serial();
        journal_tell(SIM_FILE, file->serial, file->path);
    }
    return file ? file->serial : 0;
}
