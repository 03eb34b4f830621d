#include "count/reading_table.h"

bool sheet_create(struct arena *arena, const struct plan *plan, site_vec sites, struct sheet *sheet)
{
    size_t columns = plan->counters.count;

    *sheet = (struct sheet){
        .sites = sites,
        .columns = columns,
        .room = sites.count,
        .cells = arena_array(arena, sites.count * columns, sizeof(struct reading)),
        .refusals = arena_array(arena, columns, sizeof(const char *)),
    };
    for (size_t i = 0; sheet->refusals && i < columns; i++)
        sheet->refusals[i] = plan->counters.items[i]->refusal;
    return sheet->cells && sheet->refusals;
}

bool sheet_extend(struct arena *arena, struct sheet *sheet, struct site site)
{
    return vec_reserve(arena, &sheet->cells, sheet->sites.count, &sheet->room,
                       sheet->columns * sizeof(struct reading)) &&
           VEC_ADD(arena, &sheet->sites, site);
}

void reading_add(struct reading *sum, struct reading more)
{
    sum->count += more.count;
    sum->enabled += more.enabled;
    sum->running += more.running;
    sum->is_present |= more.is_present;
}

void reading_merge(struct reading *whole, struct reading more)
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

void sheet_apply_clocks(struct sheet *sheet, const struct plan *plan)
{
    VEC_FOR (each, &plan->counters) {
        const struct group *group = (*each)->group;
        const struct counter *clock = !group ? NULL : group->is_own_clock ? *each : group->clock;

        if (!clock)
            continue;
        if (!sheet->refusals[(*each)->index])
            sheet->refusals[(*each)->index] = sheet->refusals[clock->index];
        for (size_t row = 0; row < sheet->sites.count; row++) {
            struct reading *reading = sheet_cell(sheet, row, (*each)->index);

            reading->enabled = sheet_cell(sheet, row, clock->index)->running;
            reading->is_timed_apart = true;
        }
    }
}

void sheet_refuse(struct sheet *sheet, const struct plan *plan, unsigned first, unsigned last,
                  const char *refusal)
{
    VEC_FOR (counter, &plan->counters) {
        unsigned pass = plan_pass_of(plan, *counter);

        if (pass >= first && pass <= last && !sheet->refusals[(*counter)->index])
            sheet->refusals[(*counter)->index] = refusal;
    }
}
