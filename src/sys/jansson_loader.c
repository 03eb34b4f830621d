#include "sys/jansson_loader.h"

#include "sys/loading.h"

const struct jansson *jansson_load(void)
{
    static struct jansson calls;
    static bool is_loaded;
    void *library = is_loaded ? NULL : dlopen("libjansson.so.4", RTLD_LAZY | RTLD_LOCAL);

#define LOAD(name) &&load_function(library, &calls.name, #name)
    is_loaded |= library JANSSON_CALLS(LOAD);
    return is_loaded ? &calls : NULL;
}
