/* Describes the running program: where it and its libraries are loaded, and its use of memory. */
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/owner.h"
#include "papi/library.h"
#include "sys/files.h"

static void *address_of(const struct dl_phdr_info *object, ElfW(Addr) address)
{
    return (void *)(object->dlpi_addr + address); /* NOLINT(performance-no-int-to-ptr) */
}

static void describe_object(const struct dl_phdr_info *object, PAPI_address_map_t *map)
{
    COPY_TEXT(map->name, object->dlpi_name);
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        void *start = address_of(object, segment->p_vaddr);

        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_X) {
            map->text_start = map->text_start ? map->text_start : start;
            map->text_end = address_of(object, segment->p_vaddr + segment->p_memsz);
        } else if (segment->p_flags & PF_W) {
            map->data_start = map->data_start ? map->data_start : start;
            map->data_end = address_of(object, segment->p_vaddr + segment->p_filesz);
            map->bss_start = map->data_end;
            map->bss_end = address_of(object, segment->p_vaddr + segment->p_memsz);
        }
    }
}

static PAPI_exe_info_t executable;

/* The program itself comes first. */
static int describe_first(struct dl_phdr_info *object, size_t size, void *map)
{
    (void)size;
    describe_object(object, map);
    return 1;
}

static void describe_executable(void)
{
    dl_iterate_phdr(describe_first, &executable.address_info);
    if (readlink("/proc/self/exe", executable.fullname, sizeof(executable.fullname) - 1) < 0)
        COPY_TEXT(executable.fullname, program_invocation_name);
    COPY_TEXT(executable.address_info.name, basename(executable.fullname));
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, describe_executable);
    return &executable;
}

/* The program has no name here, and the vDSO has no path. */
static int add_library(struct dl_phdr_info *object, size_t size, void *list)
{
    PAPI_shlib_info_t *libraries = list;

    (void)size;
    if (!strchr(object->dlpi_name, '/'))
        return 0;

    PAPI_address_map_t *maps =
        reallocarray(libraries->map, (size_t)libraries->count + 1, sizeof(*maps));
    if (!maps)
        return -1;
    libraries->map = maps;
    memset(&maps[libraries->count], 0, sizeof(*maps));
    describe_object(object, &maps[libraries->count++]);
    return 0;
}

/* The list holds until the next call. */
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void)
{
    static PAPI_shlib_info_t libraries;
    PAPI_shlib_info_t now = {0};

    if (dl_iterate_phdr(add_library, &now) != 0) {
        free(now.map);
        return NULL;
    }
    owner_lock();
    free(libraries.map);
    libraries = now;
    owner_unlock();
    return &libraries;
}

static long long kib_of(struct arena *arena, const char *status, const char *key)
{
    const char *text = file_field(arena, status, key);

    return text ? strtoll(text, NULL, 10) : 0;
}

int PAPI_get_dmem_info(PAPI_dmem_info_t *info)
{
    if (!info)
        return papi_error(PAPI_EINVAL);

    struct arena arena = {0};
    const char *status = file_text(&arena, "/proc/self/status");
    *info = (PAPI_dmem_info_t){
        .size = kib_of(&arena, status, "VmSize"),
        .peak = kib_of(&arena, status, "VmPeak"),
        .resident = kib_of(&arena, status, "VmRSS"),
        .high_water_mark = kib_of(&arena, status, "VmHWM"),
        .shared = kib_of(&arena, status, "RssFile") + kib_of(&arena, status, "RssShmem"),
        .locked = kib_of(&arena, status, "VmLck"),
        .text = kib_of(&arena, status, "VmExe"),
        .library = kib_of(&arena, status, "VmLib"),
        .heap = kib_of(&arena, status, "VmData"),
        .stack = kib_of(&arena, status, "VmStk"),
        .pte = kib_of(&arena, status, "VmPTE"),
        .pagesize = getpagesize(),
    };

    bool is_known = info->size && !arena.failed;
    arena_free(&arena);
    return is_known ? PAPI_OK : papi_error(PAPI_ESYS);
}
