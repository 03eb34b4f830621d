#include "result/profile_parts.h"

#include <string.h>
#include <sys/param.h>

#include "result/profile_events.h"
#include "result/profile_functions.h"

struct choice {
    uint32_t first_slice, end_slice;
    bool takes_busy, takes_idle;
};

/* Returns the event's amount in the paths that are left. */
static struct number cut_paths(struct arena *arena, const struct profile *whole,
                               call_path_vec *paths, struct choice choice)
{
    call_path_vec kept = {0};
    uint64_t weight = 0;

    VEC_FOR (path, paths) {
        VEC(struct path_leaf) leaves = {0};
        struct call_path part = *path;

        if (!(whole->threads.items[path->thread].is_idle ? choice.takes_idle : choice.takes_busy))
            continue;
        for (size_t i = 0; i < path->leaf_count; i++) {
            struct path_leaf leaf = path->leaves[i];

            if (leaf.slice < choice.first_slice || leaf.slice >= choice.end_slice)
                continue;
            leaf.slice -= choice.first_slice;
            VEC_ADD(arena, &leaves, leaf);
            weight += leaf.weight;
        }
        part.leaves = leaves.items;
        part.leaf_count = leaves.count;
        if (leaves.count)
            VEC_ADD(arena, &kept, part);
    }
    *paths = kept;
    return number_of_count(weight);
}

static uint64_t cpu_wait_of(const struct profile *profile)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < profile_event_count(profile) && profile->is_off_cpu; i++)
        if (strcmp(profile_event_at(profile, i)->name, BLOCKED_EVENT) != 0)
            sum += (uint64_t)profile_event_at(profile, i)->number.integer;
    return MIN(sum, INT64_MAX);
}

/* The part has all the functions of the whole, some of them with no amount. */
static struct profile part_of(struct arena *arena, const struct profile *whole,
                              struct choice choice)
{
    struct profile part = *whole;
    bool has_lines = false;

    memset(&part.functions, 0, sizeof(part.functions));
    memset(&part.locations, 0, sizeof(part.locations));
    memset(&part.call_sites, 0, sizeof(part.call_sites));
    memset(&part.other_events, 0, sizeof(part.other_events));
    part.event.number = cut_paths(arena, whole, &part.paths, choice);
    part.samples = paths_samples(&part.paths);
    part.truncated = 0;
    VEC_FOR (path, &part.paths)
        part.truncated += path->is_truncated ? path_weight(path) : 0;
    VEC_FOR (other, &whole->other_events)
        VEC_ADD(arena, &part.other_events, *other);
    VEC_FOR (other, &part.other_events)
        other->event.number = cut_paths(arena, whole, &other->paths, choice);
    part.cpu_wait = cpu_wait_of(&part);
    VEC_FOR (function, &whole->functions) {
        has_lines |= function->lines.count > 0;
        VEC_ADD(arena, &part.functions, (struct function){function->name, function->file});
    }
    VEC_FOR (location, &whole->locations)
        VEC_ADD(arena, &part.locations, *location);
    if (arena->failed)
        return *whole;
    profile_sum_functions(arena, &part);
    if (has_lines && part.paths.count)
        profile_list_lines(arena, &part);
    return part;
}

int profile_cut_to_stretch(struct arena *arena, struct profile *profile, uint64_t from, uint64_t to,
                           struct error *error)
{
    const struct timeline whole = profile->timeline;

    if (from >= whole.to || to <= whole.from)
        return ERROR(error, EINVAL, "--time lies outside the profile, which is from %.3fs to %.3fs",
                     (double)whole.from / 1e9, (double)whole.to / 1e9);

    uint64_t first = (MAX(from, whole.from) - whole.from) / whole.slice;
    uint64_t end = (MIN(to, whole.to) - whole.from + whole.slice - 1) / whole.slice;
    *profile = part_of(arena, profile, (struct choice){(uint32_t)first, (uint32_t)end, true, true});
    profile->timeline =
        (struct timeline){whole.from + first * whole.slice,
                          MIN(whole.from + end * whole.slice, whole.to), whole.slice, true};
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

void profile_mark_idle_threads(struct profile *profile, uint64_t length)
{
    VEC_FOR (path, &profile->paths)
        for (size_t i = 0; i < path->leaf_count && profile->is_off_cpu; i++)
            profile->threads.items[path->thread].is_idle |=
                path->leaves[i].longest > length / 10 * 9;
}

size_t profile_idle_threads(const struct profile *profile)
{
    uint64_t idle_weight = 0;
    size_t count = 0;

    VEC_FOR (thread, &profile->threads)
        count += thread->is_idle;
    VEC_FOR (path, &profile->paths)
        idle_weight +=
            count && profile->threads.items[path->thread].is_idle ? path_weight(path) : 0;

    /* If the other threads hardly wait, the long waits are what there is to see. */
    uint64_t rest = profile_sum(profile) - idle_weight;
    bool hides_others =
        idle_weight > rest && rest > (profile->timeline.to - profile->timeline.from) / 100;
    return count > 1 && hides_others ? count : 0;
}

struct profile profile_of_threads(struct arena *arena, const struct profile *profile, bool idle)
{
    return part_of(arena, profile, (struct choice){0, UINT32_MAX, !idle, idle});
}
