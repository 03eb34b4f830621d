/* The options of the library and of an event set. */
#include <unistd.h>

#include "papi/event_set.h"

/* Returns the part of `domain` that Linux can tell apart, or a PAPI error. */
static int checked_domain(int domain)
{
    struct arena arena = {0};
    struct machine machine = {.arena = &arena};
    int modes = domain & (PAPI_DOM_USER | PAPI_DOM_KERNEL);

    if (domain < PAPI_DOM_MIN || domain > PAPI_DOM_MAX)
        return papi_error(PAPI_EINVAL);
    if (!modes)
        return papi_fail(PAPI_ENOSUPP, "only the user and kernel domains can be counted");
    if (modes == PAPI_DOM_USER)
        return modes;
    if (papi_is_simulated())
        return papi_fail(PAPI_ENOSUPP, "the simulator counts only user mode");

    bool is_allowed = machine_access(&machine) == ACCESS_ALL;
    arena_free(&arena);
    if (!is_allowed)
        return papi_fail(PAPI_EPERM, "this user may not count kernel mode; see 'hwcount doctor'");
    return modes;
}

static int check_granularity(int granularity)
{
    if (granularity == PAPI_GRN_THR || granularity == PAPI_GRN_PROC || granularity == PAPI_GRN_SYS)
        return PAPI_OK;
    return papi_error(granularity == PAPI_GRN_PROCG || granularity == PAPI_GRN_SYS_CPU
                          ? PAPI_ENOSUPP
                          : PAPI_EINVAL);
}

int PAPI_set_cmp_domain(int domain, int component)
{
    if (!papi_is_ready())
        return papi_error(PAPI_ENOINIT);

    int modes = component == 0 ? checked_domain(domain) : papi_error(PAPI_ENOCMP);
    if (modes < 0)
        return modes;
    papi_set_default_domain(modes);
    return PAPI_OK;
}

int PAPI_set_domain(int domain)
{
    return PAPI_set_cmp_domain(domain, 0);
}

int PAPI_set_cmp_granularity(int granularity, int component)
{
    if (!papi_is_ready())
        return papi_error(PAPI_ENOINIT);

    int rc = component == 0 ? check_granularity(granularity) : papi_error(PAPI_ENOCMP);
    if (rc == PAPI_OK)
        papi_set_default_granularity(granularity);
    return rc;
}

int PAPI_set_granularity(int granularity)
{
    return PAPI_set_cmp_granularity(granularity, 0);
}

/* Returns where an option of an event set holds its handle, or NULL for any other option. */
static const int *handle_in(int option, const PAPI_option_t *value)
{
    switch (option) {
    case PAPI_DOMAIN:
        return &value->domain.eventset;
    case PAPI_GRANUL:
        return &value->granularity.eventset;
    case PAPI_MULTIPLEX:
        return &value->multiplex.eventset;
    case PAPI_INHERIT:
        return &value->inherit.eventset;
    case PAPI_ATTACH:
    case PAPI_DETACH:
        return &value->attach.eventset;
    case PAPI_CPU_ATTACH:
        return &value->cpu.eventset;
    default:
        return NULL;
    }
}

static int change_target(struct set_config *config, int option, const PAPI_option_t *value)
{
    bool is_attached = config->tid || config->has_cpu;

    if (option == PAPI_DETACH) {
        if (!config->tid)
            return papi_fail(PAPI_EINVAL, "the event set is not attached");
        config->tid = 0;
        return PAPI_OK;
    }
    if (papi_is_simulated())
        return papi_fail(PAPI_ENOSUPP, "the simulator counts only the threads of the caller");
    if (option == PAPI_INHERIT) {
        config->inherits = value->inherit.inherit;
        return PAPI_OK;
    }
    if (is_attached)
        return papi_fail(PAPI_EINVAL, "the event set is already attached");
    if (option == PAPI_CPU_ATTACH) {
        config->has_cpu = true;
        config->cpu = (int)value->cpu.cpu_num;
        return value->cpu.cpu_num < sysconf(_SC_NPROCESSORS_CONF)
                   ? PAPI_OK
                   : papi_fail(PAPI_EINVAL, "there is no such CPU");
    }
    config->tid = (pid_t)value->attach.tid;
    return value->attach.tid && value->attach.tid <= INT_MAX ? PAPI_OK : papi_error(PAPI_EINVAL);
}

static int change_config(struct set_config *config, int option, const PAPI_option_t *value)
{
    switch (option) {
    case PAPI_DOMAIN:
        config->domain = checked_domain(value->domain.domain);
        return config->domain < 0 ? config->domain : PAPI_OK;
    case PAPI_GRANUL:
        config->granularity = value->granularity.granularity;
        return check_granularity(config->granularity);
    case PAPI_MULTIPLEX:
        if (config->is_multiplexed)
            return papi_fail(PAPI_EINVAL, "the event set is already multiplexed");
        config->is_multiplexed = true;
        return PAPI_OK;
    default:
        return change_target(config, option, value);
    }
}

static int set_option_of_set(int handle, int option, const PAPI_option_t *value)
{
    struct event_set *set;
    int rc = event_set_find_stopped(handle, &set);

    if (rc != PAPI_OK)
        return rc;
    if (!set->config.has_component)
        return papi_error(PAPI_ENOCMP);

    struct set_config config = set->config;
    rc = change_config(&config, option, value);
    if (rc != PAPI_OK)
        return rc;
    if (config.granularity != PAPI_GRN_THR && (config.tid || config.inherits))
        return papi_fail(PAPI_ENOSUPP,
                         "only a set of a thread can be attached to one, or inherited");
    return event_set_configure(set, &config);
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
    if (option != PAPI_DEBUG && !papi_is_ready())
        return papi_error(PAPI_ENOINIT);
    if (!value)
        return papi_error(PAPI_EINVAL);
    if (handle_in(option, value))
        return set_option_of_set(*handle_in(option, value), option, value);
    switch (option) {
    case PAPI_DEBUG:
        return value->debug.handler ? papi_error(PAPI_ENOSUPP) : PAPI_set_debug(value->debug.level);
    case PAPI_DEFDOM:
        return PAPI_set_cmp_domain(value->defdomain.domain, value->defdomain.def_cidx);
    case PAPI_DEFGRN:
        return PAPI_set_cmp_granularity(value->defgranularity.granularity,
                                        value->defgranularity.def_cidx);
    case PAPI_DEF_MPX_NS:
    case PAPI_DEF_ITIMER:
    case PAPI_DEF_ITIMER_NS:
    case PAPI_DATA_ADDRESS:
    case PAPI_INSTR_ADDRESS:
    case PAPI_USER_EVENTS_FILE:
        return papi_error(PAPI_ENOSUPP);
    default:
        return papi_error(PAPI_EINVAL);
    }
}

static int get_option_of_set(int handle, int option, PAPI_option_t *value)
{
    const struct event_set *set = event_set_of(handle);

    if (!set)
        return event_set_refusal(handle);

    const struct set_config *config = &set->config;
    switch (option) {
    case PAPI_DOMAIN:
        value->domain.domain = config->domain;
        return PAPI_OK;
    case PAPI_GRANUL:
        value->granularity.granularity = config->granularity;
        return PAPI_OK;
    case PAPI_MULTIPLEX:
        value->multiplex.ns = value->multiplex.flags = 0;
        return config->is_multiplexed;
    case PAPI_INHERIT:
        value->inherit.inherit = config->inherits;
        return PAPI_OK;
    case PAPI_CPU_ATTACH:
        value->cpu.cpu_num = (unsigned)config->cpu;
        return config->has_cpu;
    default:
        value->attach.tid = (unsigned long)config->tid;
        return (config->tid != 0) == (option == PAPI_ATTACH);
    }
}

/* These options are returned in `value`. */
static int get_structure(int option, PAPI_option_t *value)
{
    if (handle_in(option, value))
        return get_option_of_set(*handle_in(option, value), option, value);
    switch (option) {
    case PAPI_DEBUG:
        value->debug = (PAPI_debug_option_t){.level = papi_defaults().debug_level};
        return PAPI_OK;
    case PAPI_PRELOAD:
        value->preload = (PAPI_preload_info_t){"LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':'};
        return PAPI_OK;
    case PAPI_HWINFO:
        value->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info();
        return PAPI_OK;
    case PAPI_EXEINFO:
        value->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info();
        return PAPI_OK;
    case PAPI_SHLIBINFO:
        value->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info();
        return value->shlib_info ? PAPI_OK : papi_error(PAPI_ENOMEM);
    case PAPI_COMPONENTINFO:
        value->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(0);
        return PAPI_OK;
    default:
        return papi_error(PAPI_EINVAL);
    }
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component)
{
    if (component != 0)
        return papi_error(PAPI_ECMP);
    if (option != PAPI_DEBUG && option != PAPI_LIB_VERSION && !papi_is_ready())
        return papi_error(PAPI_ENOINIT);
    switch (option) {
    case PAPI_LIB_VERSION:
        return PAPI_VERSION;
    case PAPI_DEFDOM:
        return papi_defaults().domain;
    case PAPI_DEFGRN:
        return papi_defaults().granularity;
    case PAPI_MAX_HWCTRS:
        return PAPI_num_hwctrs();
    case PAPI_MAX_MPX_CTRS:
        return MAX_SET_EVENTS;
    case PAPI_MAX_CPUS:
        return PAPI_get_hardware_info()->totalcpus;
    case PAPI_CLOCKRATE:
        return PAPI_get_hardware_info()->cpu_max_mhz ? PAPI_get_hardware_info()->cpu_max_mhz
                                                     : papi_error(PAPI_ENOSUPP);
    case PAPI_DEF_MPX_NS:
    case PAPI_DEF_ITIMER:
    case PAPI_DEF_ITIMER_NS:
    case PAPI_USER_EVENTS_FILE:
        return papi_error(PAPI_ENOSUPP);
    default:
        return value ? get_structure(option, value) : papi_error(PAPI_EINVAL);
    }
}

int PAPI_get_opt(int option, PAPI_option_t *value)
{
    return PAPI_get_cmp_opt(option, value, 0);
}

/* The kernel multiplexes, and needs no preparation. */
int PAPI_multiplex_init(void)
{
    return PAPI_OK;
}

int PAPI_set_multiplex(int handle)
{
    return PAPI_set_opt(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex.eventset = handle});
}

int PAPI_get_multiplex(int handle)
{
    return PAPI_get_opt(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex.eventset = handle});
}

int PAPI_attach(int handle, unsigned long tid)
{
    return PAPI_set_opt(PAPI_ATTACH, &(PAPI_option_t){.attach = {handle, tid}});
}

int PAPI_detach(int handle)
{
    return PAPI_set_opt(PAPI_DETACH, &(PAPI_option_t){.attach.eventset = handle});
}
