#include "analyze/limits.h"

#include "base/suggest.h"
#include "base/text.h"

const struct limit *limits_find(const limit_vec *limits, const char *name)
{
    const struct limit *found = NULL;

    VEC_FOR (limit, limits) {
        const char *own = limit->name.text;

        if (own && name ? name_equal(own, name) : own == name)
            found = limit;
    }
    return found;
}

const struct limit *limit_for(const limit_vec *limits, const char *region, const char *event)
{
    const struct limit *of_region = region ? limits_find(limits, region) : NULL;
    const struct limit *limit = limits_find(limits, event);

    if (limit && limit->is_none)
        return NULL;
    if (of_region)
        limit = of_region;
    if (!limit)
        limit = limits_find(limits, NULL);
    return limit && !limit->is_none ? limit : NULL;
}

bool limits_need_full_timing(const limit_vec *limits)
{
    const struct limit *whole = limit_for(limits, NULL, "sim-cycles");
    const struct limit *user = limit_for(limits, NULL, "sim-cycles:u");

    return (whole && whole->share < FINEST_SAMPLED_LIMIT) ||
           (user && user->share < FINEST_SAMPLED_LIMIT);
}

int limits_check_names(const limit_vec *limits, const string_vec *names, const char *whose,
                       struct error *error)
{
    VEC_FOR (limit, limits) {
        struct suggestions near = {.typed = limit->name.text};

        if (!near.typed || name_find(names, near.typed))
            continue;
        VEC_FOR (name, names)
            suggest_consider(&near, *name);

        int rc = ERROR_AT(error, limit->name, "%s has no event '%s'", whose, near.typed);
        suggest_hint(&near, error);
        return rc;
    }
    return 0;
}

string_vec limit_names_of(struct arena *arena, const struct result *result)
{
    string_vec names = {0};

    if (result_has_time(result, TIME_ELAPSED))
        VEC_ADD(arena, &names, "elapsed");
    VEC_FOR (value, &result->counts.values)
        VEC_ADD(arena, &names, value->name);
    VEC_FOR (region, &result->counts.regions)
        VEC_ADD(arena, &names, region->name);
    return names;
}
