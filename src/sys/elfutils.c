#include "sys/elfutils.h"

#include "sys/loading.h"

const struct elfutils *elfutils_load(void)
{
    static struct elfutils calls;
    static bool has_tried, is_loaded;

    if (!has_tried) {
        void *library = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);

        has_tried = true;
#define LOAD(name) &&load_function(library, &calls.name, #name)
        is_loaded = library ELFUTILS_CALLS(LOAD) && calls.elf_version(EV_CURRENT) != EV_NONE;
    }
    return is_loaded ? &calls : NULL;
}
