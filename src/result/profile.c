#include "result/profile.h"

#include <sys/param.h>

const char *const order_names[ORDERS] = {"self", "total", "calls"};

uint64_t path_weight(const struct call_path *path)
{
    uint64_t weight = 0;

    for (size_t i = 0; i < path->leaf_count; i++)
        weight += path->leaves[i].weight;
    return weight;
}

static void add_path(const struct profile *profile, const struct call_path *path, size_t number,
                     struct function_amounts *amounts)
{
    const struct location *locations = profile->locations.items;
    uint64_t weight = path_weight(path);

    for (size_t i = 0; i < path->depth; i++) {
        struct function_amounts *caller = &amounts[locations[path->callers[i]].function];

        if (caller->last_path != number)
            caller->total += weight;
        caller->last_path = number;
    }
    for (size_t i = 0; i < path->leaf_count; i++) {
        const struct path_leaf *leaf = &path->leaves[i];
        struct function_amounts *function = &amounts[locations[leaf->location].function];

        function->self += leaf->weight;
        function->calls += leaf->calls;
        function->samples += leaf->samples;
        function->longest = MAX(function->longest, leaf->longest);
        if (function->last_path != number)
            function->total += leaf->weight;
    }
}

/* Folded paths make a total too low, and then the call sites give it. */
static void add_folded(struct arena *arena, const struct profile *profile, const bool *is_chosen,
                       struct function_amounts *amounts)
{
    uint64_t *totals = arena_array(arena, profile->functions.count, sizeof(*totals));

    for (size_t i = 0; totals && i < profile->call_sites.count; i++) {
        const struct call_site *site = &profile->call_sites.items[i];

        if (!is_chosen || is_chosen[site->thread])
            totals[site->function] += site->outermost;
    }
    for (size_t i = 0; totals && i < profile->functions.count; i++)
        amounts[i].total = MAX(amounts[i].total, totals[i]);
}

struct function_amounts *profile_amounts(struct arena *arena, const struct profile *profile,
                                         const bool *is_chosen)
{
    struct function_amounts *amounts =
        arena_array(arena, profile->functions.count, sizeof(*amounts));

    for (size_t i = 0; amounts && i < profile->paths.count; i++)
        if (!is_chosen || is_chosen[profile->paths.items[i].thread])
            add_path(profile, &profile->paths.items[i], i + 1, amounts);
    if (amounts && profile->call_sites.count)
        add_folded(arena, profile, is_chosen, amounts);
    return amounts;
}

const char *thread_program(const struct profile_thread *thread)
{
    return thread->program ? thread->program : "[unknown]";
}

const char *thread_process_label(struct arena *arena, const struct profile_thread *thread)
{
    if (!thread->pid)
        return thread_program(thread);
    return arena_printf(arena, "%s (pid %ld)", thread_program(thread), thread->pid);
}

const char *thread_label(struct arena *arena, const struct profile_thread *thread)
{
    const char *name = thread->name ? thread->name : thread_program(thread);

    return thread->tid ? arena_printf(arena, "%s (tid %ld)", name, thread->tid) : name;
}
