/*
 * PAPI's regions, as ours. Under `hwcount --regions` they go into its report. Otherwise the program
 * collects them itself, and saves them as it exits.
 */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/own_work.h"
#include "lib/regions.h"
#include "papi/library.h"
#include "papi/region_file.h"
#include "papi/thread_state.h"
#include "plan/build.h"
#include "regions/collect.h"
#include "regions/papi_events.h"
#include "sys/pfm.h"

static struct {
    int status; /* What the calls return if nothing is collected. */
    pid_t pid;
    long long start_ns;
    struct region_file file;
    string_vec warnings;
    struct plan plan;
    struct regions regions;
    struct machine machine;
    struct arena arena;
} own;

static void save_regions(void)
{
    struct result result = {.run.warnings = own.warnings};
    struct error error;

    /* A forked child's regions are in the same memory, and the parent saves them. */
    if (getpid() != own.pid)
        return;
    result.run.has_elapsed = !papi_is_simulated();
    result.run.times[TIME_ELAPSED] = PAPI_get_real_nsec() - own.start_ns;
    if (regions_collect(&own.regions, &own.arena, &own.plan, &result, &error) < 0 ||
        region_file_write(&own.file, &own.arena, &own.plan, &result, &error) < 0)
        fprintf(stderr, "hwcount-papi: %s\n", error.message);
}

static void add_event(struct request *request, const char *name)
{
    struct error error;

    if (request_add_events(&own.arena, request, name, &error) < 0)
        VEC_ADD(&own.arena, &own.warnings, arena_keep(&own.arena, error.message));
}

/* As in PAPI, a name that is not known is left out, and the defaults apply if none remains. */
static struct request choose_events(void)
{
    static const char *const defaults[] = {"task-clock", "PAPI_TOT_INS", "PAPI_TOT_CYC",
                                           "PAPI_FP_INS", "PAPI_FP_OPS"};
    string_vec names = papi_events_names(&own.arena);
    struct request request = {0};
    struct hwcount_error error;

    VEC_FOR (name, &names) {
        int rc = hwcount_query(*name, &error);

        if (rc != 0)
            fprintf(stderr, "hwcount-papi: PAPI_EVENTS: %s\n", error.message);
        if (rc == -ENOENT || rc == -EINVAL)
            VEC_ADD(&own.arena, &own.warnings,
                    arena_printf(&own.arena, "left out of PAPI_EVENTS: %s", error.message));
        else
            add_event(&request, *name);
    }
    if (request.list.specs.count)
        return request;
    for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
        if (hwcount_query(defaults[i], NULL) == 0)
            add_event(&request, defaults[i]);
    if (!request.list.specs.count)
        add_event(&request, defaults[0]);
    return request;
}

static int collect_own_regions(struct error *error)
{
    const struct plan_options options = {.is_in_library = true, .has_rusage = true};
    struct request request = choose_events();

    own.machine.arena = &own.arena;
    own.pid = getpid();
    own.start_ns = PAPI_get_real_nsec();
    owner_lock();
    pfm_leave_environment();

    bool has_failed = region_file_open(&own.file, &own.arena, error) < 0 ||
                      plan_build(&own.machine, &request, &options, &own.plan, error) < 0;
    owner_unlock();
    if (has_failed || regions_create(&own.regions, &own.arena, &own.plan, error) < 0)
        return -EINVAL;
    return regions_attach(own.regions.fd) && atexit(save_regions) == 0 ? 0 : ERROR_NO_MEMORY(error);
}

static void start_collecting(void)
{
    struct error error;

    if (regions_are_collected() || papi_events_are_none())
        return;
    if (collect_own_regions(&error) < 0) {
        fprintf(stderr, "hwcount-papi: no regions are counted: %s\n", error.message);
        own.status = PAPI_EMISC;
    }
}

static int code_of_marker(int rc)
{
    if (rc == -ENAMETOOLONG || rc == -EOVERFLOW)
        return papi_fail(PAPI_EINVAL, "the region's name is too long, or it is nested too deeply");
    if (rc == -EINVAL)
        return papi_fail(PAPI_EINVAL, "that region is not the innermost open one of this thread");
    return papi_error(rc == -ENOSPC ? PAPI_ENOMEM : papi_code_of(rc));
}

static int begin(void *name, void *unused_values, size_t unused_number)
{
    (void)unused_values, (void)unused_number;
    return own.status == PAPI_OK ? code_of_marker(hwcount_region_begin(name))
                                 : papi_error(own.status);
}

static int prepare_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct papi_thread *thread = papi_thread_get();

    if (!thread)
        return PAPI_ENOMEM;
    papi_add_init_level(PAPI_LOW_LEVEL_INITED | PAPI_HIGH_LEVEL_INITED);
    pthread_once(&once, start_collecting);
    thread->has_regions = true;
    return PAPI_OK;
}

static bool has_regions(void)
{
    return papi_thread && papi_thread->has_regions;
}

int PAPI_hl_region_begin(const char *name)
{
    if (!name)
        return papi_error(PAPI_EINVAL);
    if (!has_regions() && prepare_thread() != PAPI_OK)
        return PAPI_ENOMEM;
    return uncounted(begin, (void *)name, NULL, 0);
}

static int end_or_read(void *name, void *unused_values, size_t is_end)
{
    (void)unused_values;
    if (!name)
        return papi_error(PAPI_EINVAL);
    if (!has_regions())
        return papi_error(PAPI_ENOTRUN);
    if (own.status != PAPI_OK || !regions_are_collected())
        return papi_error(own.status);
    return code_of_marker(is_end ? hwcount_region_end(name) : regions_checkpoint(name));
}

int PAPI_hl_region_end(const char *name)
{
    return uncounted(end_or_read, (void *)name, NULL, true);
}

int PAPI_hl_read(const char *name)
{
    return uncounted(end_or_read, (void *)name, NULL, false);
}

int PAPI_hl_stop(void)
{
    if (!has_regions())
        return papi_fail(PAPI_ENOEVNT, "this thread has begun no region");
    if (!regions_release_thread())
        return papi_fail(PAPI_EISRUN, "a region is still open");
    papi_thread->has_regions = false;
    return PAPI_OK;
}
