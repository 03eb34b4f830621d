#include "count/reading_table.h"

#include <sys/param.h>

bool reading_table_create(struct arena *arena, const struct plan *plan, task_or_cpu_vec targets,
                          struct reading_table *readings)
{
    size_t columns = plan->counters.count;

    *readings = (struct reading_table){
        .targets = targets,
        .columns = columns,
        .room = targets.count,
        .cells = arena_array(arena, targets.count * columns, sizeof(struct reading)),
        .reasons = arena_array(arena, columns, sizeof(struct reason)),
    };
    for (size_t i = 0; readings->reasons && i < columns; i++)
        readings->reasons[i] = plan->counters.items[i]->reason;
    return readings->cells && readings->reasons;
}

bool reading_table_extend(struct arena *arena, struct reading_table *readings,
                          struct task_or_cpu where)
{
    return vec_reserve(arena, &readings->cells, readings->targets.count, &readings->room,
                       readings->columns * sizeof(struct reading)) &&
           VEC_ADD(arena, &readings->targets, where);
}

void reading_add(struct reading *sum, struct reading more)
{
    sum->count += more.count;
    sum->enabled += more.enabled;
    sum->running += more.running;
    sum->is_present |= more.is_present;
}

void reading_add_cpu(struct reading *whole, struct reading more)
{
    uint64_t enabled = whole->enabled > more.enabled ? whole->enabled : more.enabled;

    whole->is_timed_apart = whole->is_present;
    reading_add(whole, more);
    whole->enabled = enabled;
}

static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

void reading_subtract(struct reading *rest, struct reading part)
{
    rest->count = less(rest->count, part.count);
    rest->enabled = less(rest->enabled, part.enabled);
    rest->running = less(rest->running, part.running);
}

/* The leader of the first group that one kind of core has in a row, which is also read first. */
struct first_of_kind {
    const struct pmu *core;
    uint64_t running;
};

enum { MAX_KINDS = 8, ENABLING_SLACK_NS = 100000 };

/*
 * If the first groups of all kinds of core ran, between them, for as long as they were enabled,
 * then each ran for just the time that the task was on its kind. That is a truer clock than a
 * software event, which the kernel stamps apart. Returns how many there are, or 0 if not. Where
 * groups take turns, enabled time that the kernel lost would make it seem so.
 */
static size_t find_exact_clocks(const struct reading_table *readings, const struct plan *plan,
                                size_t row, struct first_of_kind *firsts)
{
    uint64_t enabled = 0;
    uint64_t running = 0;
    size_t count = 0;

    VEC_FOR (group, &plan->groups) {
        const struct counter *leader = (*group)->members.items[0];
        const struct reading *reading = reading_table_cell(readings, row, leader->index);
        bool is_first = !(*group)->is_clock && counter_is_hybrid(leader) && reading->is_present &&
                        !leader->is_pinned && !leader->is_spread && count < MAX_KINDS;

        for (size_t i = 0; i < count; i++)
            is_first &= firsts[i].core != leader->pmu;
        if (!is_first)
            continue;
        if (!count)
            enabled = reading->enabled;
        running += reading->running;
        firsts[count++] = (struct first_of_kind){leader->pmu, reading->running};
    }
    if (plan->is_by_thread || plan->is_multiplexed)
        return 0;
    return running && running + ENABLING_SLACK_NS >= enabled ? count : 0;
}

static const struct counter *clock_of(const struct counter *counter)
{
    if (!counter->group)
        return NULL;
    return counter->group->is_own_clock ? counter : counter->group->clock;
}

static void apply_clocks_in_row(struct reading_table *readings, const struct plan *plan, size_t row)
{
    struct first_of_kind firsts[MAX_KINDS];
    size_t exact = find_exact_clocks(readings, plan, row, firsts);

    VEC_FOR (counter, &plan->counters) {
        struct reading *reading = reading_table_cell(readings, row, (*counter)->index);
        const struct counter *clock = clock_of(*counter);

        if (!clock)
            continue;

        uint64_t time = reading_table_cell(readings, row, clock->index)->running;
        for (size_t i = 0; i < exact; i++)
            if (firsts[i].core == clock->pmu)
                time = firsts[i].running;
        reading->enabled = MAX(time, reading->running);
        reading->is_timed_apart = true;
    }
}

void reading_table_apply_clocks(struct reading_table *readings, const struct plan *plan)
{
    VEC_FOR (counter, &plan->counters) {
        const struct counter *clock = clock_of(*counter);

        if (clock && !readings->reasons[(*counter)->index].cause)
            readings->reasons[(*counter)->index] = readings->reasons[clock->index];
    }
    for (size_t row = 0; row < readings->targets.count; row++)
        apply_clocks_in_row(readings, plan, row);
}

void reading_table_refuse(struct reading_table *readings, const struct plan *plan, unsigned first,
                          unsigned last, struct reason reason)
{
    VEC_FOR (counter, &plan->counters) {
        unsigned pass = plan_pass_of(plan, *counter);

        if (pass >= first && pass <= last && !readings->reasons[(*counter)->index].cause)
            readings->reasons[(*counter)->index] = reason;
    }
}
