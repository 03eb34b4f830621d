#include "sys/elfutils.h"

#include <stdlib.h>

#include "sys/loading.h"

const struct elfutils *elfutils_load(void)
{
    static struct elfutils calls;
    static bool tried, is_whole;

    if (!tried) {
        void *library = dlopen("libdw.so.1", RTLD_LAZY | RTLD_LOCAL);

        tried = true;
#define LOAD(name) &&load_function(library, &calls.name, #name)
        is_whole = library ELFUTILS_CALLS(LOAD);
    }
    return is_whole ? &calls : NULL;
}

const char *demangle(struct arena *arena, const char *name)
{
    static char *(*cxa_demangle)(const char *, char *, size_t *, int *);
    static bool tried;
    int status;

    if (strncmp(name, "_Z", 2) != 0)
        return name;
    if (!tried) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);

        tried = true;
        if (library)
            load_function(library, &cxa_demangle, "__cxa_demangle");
    }

    char *plain = cxa_demangle ? cxa_demangle(name, NULL, NULL, &status) : NULL;
    name = plain ? arena_keep(arena, plain) : name;
    free(plain);
    return name;
}
