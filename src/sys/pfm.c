#include "sys/pfm.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#include "sys/loading.h"

/* libpfm4 4.13 never frees a list of PMUs, which LeakSanitizer reports once the library is gone. */
#ifdef __SANITIZE_ADDRESS__
#define LOAD_FLAGS (RTLD_LAZY | RTLD_NODELETE)
#else
#define LOAD_FLAGS RTLD_LAZY
#endif

static struct pfm calls;
static __typeof__(pfm_terminate) *terminate;
static void *library;
static bool tried, leaves_environment;

#define BIND(name) load_function(library, &calls.name, "pfm_" #name)

static bool start(void)
{
    static const char switch_name[] = "LIBPFM_ENCODE_INACTIVE";
    __typeof__(pfm_initialize) *initialize;

    if (!(load_function(library, &initialize, "pfm_initialize") &&
          load_function(library, &terminate, "pfm_terminate") && BIND(strerror) &&
          BIND(find_event) && BIND(get_event_next) && BIND(get_event_info) &&
          BIND(get_event_attr_info) && BIND(get_pmu_info) && BIND(get_os_event_encoding)))
        return false;

    /*
     * The environment is the only way to ask for other CPUs' encodings; the target must not see it.
     */
    bool borrowed = !leaves_environment && !getenv(switch_name) && setenv(switch_name, "1", 0) == 0;
    bool started = initialize() == PFM_SUCCESS;
    if (borrowed)
        unsetenv(switch_name);
    return started;
}

const struct pfm *pfm_load(void)
{
    if (!tried) {
        tried = true;
        library = dlopen("libpfm.so.4", LOAD_FLAGS);
        if (library && !start()) {
            dlclose(library);
            library = NULL;
        }
    }
    return library ? &calls : NULL;
}

void pfm_unload(void)
{
    if (library) {
        terminate();
        dlclose(library);
    }
    library = NULL;
    tried = false;
}

void pfm_leave_environment(void)
{
    leaves_environment = true;
}
