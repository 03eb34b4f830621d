#include "papi/event_codes.h"

#include <strings.h>

#include "base/map.h"
#include "base/text.h"
#include "lib/owner.h"

static const char *const preset_names[] = {HWCOUNT_PAPI_PRESETS};

/* These change only under the lock. The names are the map's keys, in the order of their codes. */
static struct arena native_arena;
static struct map native_codes;

const char *event_code_name(int code)
{
    size_t index = (unsigned)code % PAPI_NATIVE_MASK;
    const char *name = NULL;

    if (IS_PRESET(code))
        return index < ARRAY_SIZE(preset_names) ? preset_names[index] : NULL;
    owner_lock();
    if (IS_NATIVE(code) && index < native_codes.entries.count)
        name = native_codes.entries.items[index]->key;
    owner_unlock();
    return name;
}

static int preset_code(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(preset_names); i++)
        if (strcasecmp(preset_names[i], name) == 0)
            return PAPI_PRESET_MASK + (int)i;
    return PAPI_NULL;
}

int event_code_intern(const char *name)
{
    int code = preset_code(name);

    if (code != PAPI_NULL)
        return code;
    owner_lock();

    int *known =
        map_value(map_entry(&native_arena, &native_codes, name, strlen(name), sizeof(int)));
    if (known && !*known)
        *known = PAPI_NATIVE_MASK + (int)native_codes.entries.count - 1;
    if (known)
        code = *known;
    owner_unlock();
    return code;
}

/* The mode may be perf's, as in :uk and /u, or libpfm4's, as in :u=1. */
static bool names_a_mode(const char *name)
{
    for (const char *at = strpbrk(name, ":/"); at; at = strpbrk(at + 1, ":/")) {
        size_t length = strcspn(at + 1, ":/=");

        if (length && strspn(at + 1, "ukhpGHD") == length && strcspn(at + 1, "ukh") < length)
            return true;
    }
    return false;
}

const char *event_text(struct arena *arena, const char *name, int domain)
{
    if (!domain || !*name || names_a_mode(name))
        return name;
    return arena_printf(arena, "%s%s%s%s", name, name[strlen(name) - 1] == '/' ? "" : ":",
                        domain & PAPI_DOM_USER ? "u" : "", domain & PAPI_DOM_KERNEL ? "k" : "");
}

int event_open_alone(int code, int domain, struct hwcount_set **set)
{
    const char *name = event_code_name(code);
    struct arena arena = {0};
    struct hwcount_error error;

    *set = NULL;
    if (!name)
        return papi_error(PAPI_ENOEVNT);

    int rc = hwcount_open(set, event_text(&arena, name, domain), 0, &error);
    arena_free(&arena);
    return rc == 0 ? PAPI_OK
                   : papi_fail(rc == -EINVAL ? PAPI_ENOEVNT : papi_code_of(rc), error.message);
}

int PAPI_query_event(int code)
{
    struct hwcount_set *set;
    int rc = event_open_alone(code, PAPI_DOM_USER, &set);

    hwcount_close(set);
    return rc;
}

int PAPI_event_code_to_name(int code, char *name)
{
    const char *known = event_code_name(code);

    if (!name)
        return papi_error(PAPI_EINVAL);
    if (!known)
        return papi_error(PAPI_ENOEVNT);
    papi_copy_text(name, PAPI_MAX_STR_LEN, known);
    return PAPI_OK;
}

/* Returns 0 if hwcount knows the name as one event, whether or not that can be counted here. */
static int check_native_name(const char *name)
{
    struct hwcount_set *set;
    struct hwcount_error error;
    int rc = hwcount_open(&set, name, 0, &error);
    int size = hwcount_size(set);

    hwcount_close(set);
    if (rc == -ENOENT || rc == -EINVAL)
        return papi_fail(PAPI_ENOEVNT, error.message);
    if (size > 1)
        return papi_fail(PAPI_ENOEVNT, "the name stands for several events; add each by itself");
    return rc == -ENOMEM ? papi_error(PAPI_ENOMEM) : PAPI_OK;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    static const char component[] = "perf_event:::";

    if (!name || !code)
        return papi_error(PAPI_EINVAL);
    if (strnlen(name, PAPI_HUGE_STR_LEN) == PAPI_HUGE_STR_LEN)
        return papi_fail(PAPI_ENOEVNT, "the event's name is too long");
    if (strncmp(name, component, strlen(component)) == 0)
        name += strlen(component);
    if (strstr(name, ":::"))
        return papi_fail(PAPI_ENOEVNT, "hwcount has no component but perf_event");

    int rc = preset_code(name) == PAPI_NULL ? check_native_name(name) : PAPI_OK;
    if (rc != PAPI_OK)
        return rc;

    int found = event_code_intern(name);
    if (found == PAPI_NULL)
        return papi_error(PAPI_ENOMEM);
    *code = found;
    return PAPI_OK;
}

int PAPI_query_named_event(const char *name)
{
    int code = PAPI_NULL;
    int rc = PAPI_event_name_to_code(name, &code);

    return rc == PAPI_OK ? PAPI_query_event(code) : rc;
}

int PAPI_get_event_component(int code)
{
    return event_code_name(code) ? 0 : papi_error(PAPI_ENOCMP);
}
