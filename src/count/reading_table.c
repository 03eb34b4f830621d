#include "count/reading_table.h"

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

void reading_table_apply_clocks(struct reading_table *readings, const struct plan *plan)
{
    VEC_FOR (each, &plan->counters) {
        const struct group *group = (*each)->group;
        const struct counter *clock = !group ? NULL : group->is_own_clock ? *each : group->clock;

        if (!clock)
            continue;
        if (!readings->reasons[(*each)->index].cause)
            readings->reasons[(*each)->index] = readings->reasons[clock->index];
        for (size_t row = 0; row < readings->targets.count; row++) {
            struct reading *reading = reading_table_cell(readings, row, (*each)->index);

            reading->enabled = reading_table_cell(readings, row, clock->index)->running;
            reading->is_timed_apart = true;
        }
    }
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
