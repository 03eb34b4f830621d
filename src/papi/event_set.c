#include "papi/event_set.h"

#include <sched.h>
#include <stdlib.h>

#include "papi/event_codes.h"
#include "papi/overflow.h"

static struct self_target target_of(const struct set_config *config)
{
    if (config->has_cpu)
        return (struct self_target){.is_cpu = true, .cpu = config->cpu};
    if (config->granularity == PAPI_GRN_SYS)
        return (struct self_target){.is_cpu = true, .cpu = sched_getcpu()};
    if (config->granularity == PAPI_GRN_PROC)
        return (struct self_target){.extent = EXTENT_PROCESS};
    return (struct self_target){.extent = config->inherits ? EXTENT_DESCENDANTS : EXTENT_THREAD,
                                .tid = config->tid};
}

static int open_events(const struct set_config *config, struct hwcount_set **counters,
                       struct hwcount_error *error)
{
    struct arena arena = {0};
    const char *list = NULL;

    for (size_t i = 0; i < config->count; i++) {
        const struct set_event *event = &config->events[i];
        int domain = event->ignores_domain ? 0 : config->domain;

        list =
            arena_join(&arena, list, ",", event_text(&arena, event_code_name(event->code), domain));
    }
    *counters = NULL;
    *error = (struct hwcount_error){.code = -ENOMEM, .message = "out of memory"};

    int rc = arena.failed ? -ENOMEM : set_open(counters, list, target_of(config), error);
    arena_free(&arena);
    return rc;
}

/* The message is about one event. Whether that opens by itself tells where the fault lies. */
static int why_refused(const struct set_config *config, const struct hwcount_error *error)
{
    struct hwcount_set *alone;
    const struct set_event *last = &config->events[config->count - 1];

    if (error->code != -EOPNOTSUPP && error->code != -EINVAL)
        return papi_code_of(error->code);
    if (event_open_alone(last->code, last->ignores_domain ? 0 : config->domain, &alone) != PAPI_OK)
        return PAPI_ENOEVNT;
    hwcount_close(alone);
    if (target_is_caller(target_of(config)))
        return PAPI_ECNFLCT;
    return papi_is_simulated() ? PAPI_ENOSUPP : PAPI_EPERM;
}

static int open_counters(struct event_set *set, const struct set_config *config)
{
    struct hwcount_set *counters;
    struct hwcount_error error;
    int rc;

    if (!config->count)
        return PAPI_OK;
    if (open_events(config, &counters, &error) != 0)
        return papi_fail_aloud(why_refused(config, &error), error.message);
    if (counters->size != config->count)
        rc = papi_fail_aloud(PAPI_ENOEVNT, "a name stands for several events; add each by itself");
    else if (set_is_multiplexed(counters) && !config->is_multiplexed)
        rc = papi_fail_aloud(PAPI_ECNFLCT, "the events do not fit the counters together; call "
                                           "PAPI_set_multiplex() for estimates");
    else
        rc = overflow_arm(set, config, counters);
    if (rc == PAPI_OK)
        set->counters = counters;
    else
        hwcount_close(counters);
    return rc;
}

int event_set_configure(struct event_set *set, const struct set_config *config)
{
    /* The old counters may hold the last breakpoint slot, so they go first. */
    hwcount_close(set->counters);
    set->counters = NULL;

    int rc = open_counters(set, config);
    if (rc != PAPI_OK) {
        int saved = errno;

        open_counters(set, &set->config);
        errno = saved;
        return rc;
    }
    set->config = *config;
    memset(set->last_values, 0, sizeof(set->last_values));
    set->last_status = PAPI_OK;
    return PAPI_OK;
}

static void bind_to_component(struct set_config *config)
{
    if (config->has_component)
        return;
    config->has_component = true;
    config->domain = papi_defaults().domain;
    config->granularity = papi_defaults().granularity;
}

int PAPI_create_eventset(int *handle)
{
    int rc = PAPI_register_thread();

    if (rc != PAPI_OK)
        return rc;
    return handle && *handle == PAPI_NULL ? event_set_create(handle) : papi_error(PAPI_EINVAL);
}

int PAPI_assign_eventset_component(int handle, int component)
{
    struct event_set *set = event_set_of(handle);

    if (!set)
        return event_set_refusal(handle);
    if (component != 0)
        return papi_error(PAPI_ENOCMP);
    if (set->config.has_component)
        return papi_fail(PAPI_EINVAL, "the event set already has a component");
    bind_to_component(&set->config);
    return PAPI_OK;
}

int PAPI_get_eventset_component(int handle)
{
    const struct event_set *set = event_set_of(handle);

    if (!set)
        return event_set_refusal(handle);
    return set->config.has_component ? 0 : papi_error(PAPI_ENOCMP);
}

static bool is_kernel_only(int code)
{
    struct hwcount_set *alone = NULL;

    if (IS_NATIVE(code))
        event_open_alone(code, PAPI_DOM_USER, &alone);

    bool is_so = alone && alone->plan.outputs.items->def.is_kernel_only;
    hwcount_close(alone);
    return is_so;
}

int PAPI_add_event(int handle, int code)
{
    struct event_set *set;
    int rc = event_set_find_stopped(handle, &set);

    if (rc != PAPI_OK)
        return rc;
    if (!IS_PRESET(code) && !IS_NATIVE(code))
        return papi_error(PAPI_EINVAL);
    if (!event_code_name(code))
        return papi_error(PAPI_ENOEVNT);
    if (event_set_position(set, code) >= 0)
        return papi_fail(PAPI_ECNFLCT, "the event is already in the set");
    if (set->config.count == MAX_SET_EVENTS)
        return papi_error(PAPI_ECOUNT);

    struct set_config config = set->config;
    bind_to_component(&config);
    config.events[config.count++] =
        (struct set_event){.code = code, .ignores_domain = is_kernel_only(code)};
    return event_set_configure(set, &config);
}

int PAPI_remove_event(int handle, int code)
{
    struct event_set *set;
    int rc = event_set_find_stopped(handle, &set);

    if (rc != PAPI_OK)
        return rc;

    int position = event_set_position(set, code);
    if (position < 0)
        return papi_fail(PAPI_EINVAL, "the event is not in the set");

    struct set_config config = set->config;
    PAPI_sprofil_t *histograms = config.events[position].overflow.histograms;
    config.count--;
    for (size_t i = (size_t)position; i < config.count; i++)
        config.events[i] = config.events[i + 1];
    rc = event_set_configure(set, &config);
    if (rc == PAPI_OK)
        free(histograms);
    return rc;
}

/* After a failure, it returns how many succeeded, or the error if none did. */
static int change_each(int (*change)(int, int), int handle, const int *codes, int count)
{
    if (!codes || count <= 0)
        return papi_error(PAPI_EINVAL);
    for (int i = 0; i < count; i++) {
        int rc = change(handle, codes[i]);

        if (rc != PAPI_OK)
            return i ? i : rc;
    }
    return PAPI_OK;
}

int PAPI_add_events(int handle, int *codes, int count)
{
    return change_each(PAPI_add_event, handle, codes, count);
}

int PAPI_remove_events(int handle, int *codes, int count)
{
    return change_each(PAPI_remove_event, handle, codes, count);
}

int PAPI_add_named_event(int handle, const char *name)
{
    int code = PAPI_NULL;
    int rc = PAPI_event_name_to_code(name, &code);

    return rc == PAPI_OK ? PAPI_add_event(handle, code) : rc;
}

int PAPI_remove_named_event(int handle, const char *name)
{
    int code = PAPI_NULL;
    int rc = PAPI_event_name_to_code(name, &code);

    return rc == PAPI_OK ? PAPI_remove_event(handle, code) : rc;
}

int PAPI_num_events(int handle)
{
    const struct event_set *set = event_set_of(handle);

    return set ? (int)set->config.count : event_set_refusal(handle);
}

int PAPI_list_events(int handle, int *codes, int *count)
{
    const struct event_set *set = event_set_of(handle);

    if (!count || *count < 0 || (*count && !codes))
        return papi_error(PAPI_EINVAL);
    if (!set)
        return event_set_refusal(handle);
    for (size_t i = 0; i < set->config.count && i < (size_t)*count; i++)
        codes[i] = set->config.events[i].code;
    *count = (int)set->config.count;
    return PAPI_OK;
}
