/* The one component, which stands for PAPI's perf_event. */
#include <pthread.h>

#include "lib/set.h"
#include "papi/event_info.h"
#include "papi/library.h"
#include "sys/host.h"

#define COMPONENT_NAME "perf_event"

static PAPI_component_info_t info = {
    .name = COMPONENT_NAME,
    .short_name = "perf",
    .description = "Linux perf_event counters, or hwcount's simulator, through libhwcount",
    .version = HWCOUNT_VERSION,
    .initialized = 1,
    .num_mpx_cntrs = MAX_SET_EVENTS,
    .default_domain = PAPI_DOM_USER,
    .available_domains = PAPI_DOM_USER,
    .default_granularity = PAPI_GRN_THR,
    .available_granularities = PAPI_GRN_THR | PAPI_GRN_PROC,
    .kernel_multiplex = 1,
    .cntr_umasks = 1,
    .fast_real_timer = 1,
};

static bool reads_in_user_space(void)
{
    struct hwcount_set *set;
    bool is_so = hwcount_open(&set, "instructions:u", 0, NULL) == 0 && hwcount_start(set) == 0 &&
                 set->pages && !set->is_previous_timed;

    hwcount_close(set);
    return is_so;
}

static void describe_component(void)
{
    struct arena arena = {0};
    struct machine machine = {.arena = &arena};
    bool is_native = !papi_is_simulated();

    COPY_TEXT(info.kernel_version, host_describe(&arena).kernel);
    info.num_cntrs = PAPI_num_hwctrs();
    info.num_preset_events = event_count_presets();
    info.num_native_events = event_count_natives();
    info.hardware_intr = info.attach = info.cpu = info.inherit = is_native;
    /* Linux does not need it, but PAPI says so, and programs then use it to wait for the target. */
    info.attach_must_ptrace = 1;
    info.hardware_intr_sig = overflow_signal();
    info.fast_counter_read = reads_in_user_space();
    if (is_native)
        info.available_granularities |= PAPI_GRN_SYS;
    if (is_native && machine_access(&machine) == ACCESS_ALL)
        info.available_domains |= PAPI_DOM_KERNEL;
    arena_free(&arena);
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (component != 0)
        return NULL;
    pthread_once(&once, describe_component);
    return &info;
}

int PAPI_num_components(void)
{
    return 1;
}

int PAPI_get_component_index(const char *name)
{
    return name && strcmp(name, COMPONENT_NAME) == 0 ? 0 : papi_error(PAPI_ENOCMP);
}

int PAPI_disable_component(int component)
{
    return papi_error(component == 0 ? PAPI_ENOSUPP : PAPI_ENOCMP);
}

int PAPI_disable_component_by_name(const char *name)
{
    return PAPI_disable_component(PAPI_get_component_index(name));
}

/* Programs ask this in loops, and finding it out opens many counters. */
int PAPI_num_hwctrs(void)
{
    static int known;
    int count = __atomic_load_n(&known, __ATOMIC_RELAXED);

    if (!count) {
        count = hwcount_counters();
        __atomic_store_n(&known, count, __ATOMIC_RELAXED);
    }
    return count;
}

int PAPI_num_cmp_hwctrs(int component)
{
    return component == 0 ? PAPI_num_hwctrs() : papi_error(PAPI_ECMP);
}
