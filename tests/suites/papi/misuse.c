/*
 * Prints the return code of each misuse. Built against PAPI itself and against ours, it must print
 * the same.
 */
#include <papi.h>
#include <stdio.h>

#define SHOW(call) printf("%d %s\n", (int)(call), #call)

static long long values[4];
static int faults, clock_code;

static void ignore(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
}

static void without_a_set(int set)
{
    int number = 1;

    SHOW(PAPI_add_event(set, faults));
    SHOW(PAPI_remove_event(set, faults));
    SHOW(PAPI_start(set));
    SHOW(PAPI_read(set, values));
    SHOW(PAPI_accum(set, values));
    SHOW(PAPI_reset(set));
    SHOW(PAPI_stop(set, values));
    SHOW(PAPI_state(set, &number));
    SHOW(PAPI_num_events(set));
    SHOW(PAPI_list_events(set, &number, &number));
    SHOW(PAPI_cleanup_eventset(set));
    SHOW(PAPI_destroy_eventset(&set));
    SHOW(PAPI_set_multiplex(set));
    SHOW(PAPI_attach(set, 1));
    SHOW(PAPI_overflow(set, faults, 1, 0, ignore));
}

static void with_an_empty_set(int set)
{
    SHOW(PAPI_start(set));
    SHOW(PAPI_read(set, values));
    SHOW(PAPI_accum(set, values));
    SHOW(PAPI_reset(set));
    SHOW(PAPI_stop(set, values));
    SHOW(PAPI_set_multiplex(set));
    SHOW(PAPI_attach(set, 1));
    SHOW(PAPI_overflow(set, faults, 1, 0, ignore));
    SHOW(PAPI_get_eventset_component(set));
    SHOW(PAPI_assign_eventset_component(set, 99));
    SHOW(PAPI_add_event(set, 0));
    SHOW(PAPI_add_event(set, PAPI_FNV_INS));
    SHOW(PAPI_add_event(set, PAPI_PRESET_MASK | 127));
    SHOW(PAPI_add_named_event(set, NULL));
    SHOW(PAPI_add_events(set, NULL, 1));
}

static void with_a_stopped_set(int set)
{
    int number = 0;

    SHOW(PAPI_add_event(set, faults));
    SHOW(PAPI_add_event(set, faults));
    SHOW(PAPI_add_events(set, (int[]){clock_code, PAPI_FNV_INS}, 2));
    SHOW(PAPI_remove_events(set, (int[]){clock_code, clock_code}, 2));
    SHOW(PAPI_list_events(set, NULL, &number) + number);
    SHOW(PAPI_assign_eventset_component(set, 0));
    SHOW(PAPI_read(set, values));
    SHOW(PAPI_read(set, NULL));
    SHOW(PAPI_accum(set, NULL));
    SHOW(PAPI_reset(set));
    SHOW(PAPI_stop(set, values));
    SHOW(PAPI_state(set, NULL));
    SHOW(PAPI_state(set, &number) + number);
    SHOW(PAPI_overflow(set, clock_code, 1, 0, ignore));
    SHOW(PAPI_overflow(set, faults, -1, 0, ignore));
    SHOW(PAPI_overflow(set, faults, 0, 0, ignore));
    SHOW(PAPI_overflow(set, faults, 1, 0, NULL));
    SHOW(PAPI_get_overflow_event_index(set, 0, &number, &number));
    SHOW(PAPI_get_multiplex(set));
    SHOW(PAPI_destroy_eventset(&set));
}

static void with_a_running_set(int set)
{
    int other = PAPI_NULL;
    int state = 0;

    PAPI_create_eventset(&other);
    PAPI_add_event(other, clock_code);
    SHOW(PAPI_start(set));
    SHOW(PAPI_start(set));
    SHOW(PAPI_start(other));
    SHOW(PAPI_state(set, &state) + state);
    SHOW(PAPI_add_event(set, clock_code));
    SHOW(PAPI_remove_event(set, faults));
    SHOW(PAPI_set_multiplex(set));
    SHOW(PAPI_overflow(set, faults, 1, 0, ignore));
    SHOW(PAPI_cleanup_eventset(set));
    SHOW(PAPI_destroy_eventset(&set));
    SHOW(PAPI_read(set, NULL));
    SHOW(PAPI_stop(set, NULL));
}

static void of_the_library(void)
{
    PAPI_event_info_t info;
    char name[PAPI_MAX_STR_LEN];
    int number = 5;

    SHOW(PAPI_create_eventset(NULL));
    SHOW(PAPI_create_eventset(&number));
    SHOW(PAPI_destroy_eventset(NULL));
    SHOW(PAPI_event_name_to_code(NULL, &number));
    SHOW(PAPI_event_code_to_name(faults, NULL));
    SHOW(PAPI_event_code_to_name(0, name));
    SHOW(PAPI_get_event_info(0, &info));
    SHOW(PAPI_get_event_info(faults, NULL));
    SHOW(PAPI_query_event(PAPI_FNV_INS));
    SHOW(PAPI_set_domain(0));
    SHOW(PAPI_set_granularity(0));
    SHOW(PAPI_set_debug(9));
    SHOW(PAPI_get_opt(999, NULL));
    SHOW(PAPI_get_opt(PAPI_DEFDOM, NULL));
    SHOW(PAPI_set_thr_specific(9, NULL));
    SHOW(PAPI_thread_id());
    SHOW(PAPI_get_component_index("no-such-component"));
    SHOW(PAPI_rate_stop());
    SHOW(PAPI_hl_stop());
    SHOW(PAPI_strerror(-99) == NULL);
}

int main(void)
{
    int set = PAPI_NULL;

    SHOW(PAPI_is_initialized());
    SHOW(PAPI_create_eventset(&set));
    SHOW(PAPI_register_thread());
    SHOW(PAPI_library_init(0));
    PAPI_library_init(PAPI_VER_CURRENT);
    if (PAPI_event_name_to_code("perf::PAGE-FAULTS", &faults) != PAPI_OK ||
        PAPI_event_name_to_code("perf::TASK-CLOCK", &clock_code) != PAPI_OK)
        return 77;
    SHOW(PAPI_is_initialized());
    of_the_library();
    without_a_set(PAPI_NULL);
    without_a_set(7);
    PAPI_create_eventset(&set);
    with_an_empty_set(set);
    with_a_stopped_set(set);
    with_a_running_set(set);
    PAPI_shutdown();
    SHOW(PAPI_is_initialized());
    return 0;
}
