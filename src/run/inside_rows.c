#include "run/inside_rows.h"

#include "run/simulator_values.h"

struct sums {
    int64_t counts[SIM_QUANTITIES];
    bool is_present, is_inexact;
};

uint32_t inside_rows_options(const struct plan *plan)
{
    size_t names = plan->simulator.inside.count;

    return (names ? SIM_OTHER_THREADS : 0) | (names > 1 ? SIM_INSIDE_ROWS : 0);
}

static void add_counts(struct sums *sums, const struct journal_entry *entry, bool is_inexact)
{
    sums->is_present = true;
    sums->is_inexact |= is_inexact;
    for (size_t i = 0; i < SIM_QUANTITIES; i++)
        sums->counts[i] += (int64_t)entry->counts[i];
}

/* Returns a bit for each name of --inside that one of the simulator's names means. */
static uint64_t names_meant(const entry_meaning_vec *meanings, uint64_t ranges)
{
    uint64_t names = 0;

    for (size_t i = 0; i < meanings->count && i < SIM_ROW_NAMES; i++)
        names |= ranges >> i & 1 ? meanings->items[i].names : 0;
    return names;
}

static void add_row(struct arena *arena, const struct plan *plan, const char *name, uint64_t calls,
                    const struct sums *sums, row_vec *rows)
{
    VEC_ADD(arena, rows,
            (struct row){.id = -1,
                         .name = name,
                         .calls = calls,
                         .values = simulator_values_of(arena, plan, sums->counts)});
}

static const char *why_not_told_apart(const struct simulation *simulation,
                                      const struct inside_function *function)
{
    const struct range_server *server = &simulation->server;

    if (function->is_inlined)
        return "it was inlined, so it has no call by which to tell it from the others";
    if (server->cache->meanings.count > SIM_ROW_NAMES)
        return "too many functions are named to tell them apart";
    if (server->is_of_scripts && range_server_runtime(server) == RUNTIME_JAVA)
        return "the JVM changes return addresses, so its methods cannot be told apart";
    return NULL;
}

static void add_functions(struct arena *arena, const struct simulation *simulation,
                          const struct run_info *run, row_vec *rows)
{
    const entry_meaning_vec *meanings = &simulation->server.cache->meanings;
    struct sums *sums = arena_array(arena, run->inside.count, sizeof(*sums));
    struct journal_entry entry;

    for (size_t offset = 0; sums && journal_next(simulation->journal, &offset, &entry);) {
        uint64_t names = entry.head.kind == SIM_ROW ? names_meant(meanings, entry.head.address) : 0;

        for (size_t i = 0; i < run->inside.count; i++)
            if (names >> i & 1)
                add_counts(&sums[i], &entry, false);
    }
    for (size_t i = 0; sums && i < run->inside.count && !arena->failed; i++) {
        const struct inside_function *function = &run->inside.items[i];

        add_row(arena, simulation->plan, function->name, function->calls, &sums[i], rows);

        const char *cause = why_not_told_apart(simulation, function);
        if (arena->failed || !cause)
            continue;
        VEC_FOR (value, &rows->items[rows->count - 1].values) {
            value->status = STATUS_UNAVAILABLE;
            value->reason = reason_of(cause, "count it with an --inside of its own");
        }
    }
}

static void add_other_threads(struct arena *arena, const struct simulation *simulation,
                              const struct run_info *run, row_vec *rows)
{
    struct journal_entry entry;
    struct sums sums = {0};
    uint64_t calls = 0;

    for (size_t offset = 0; journal_next(simulation->journal, &offset, &entry);)
        if (entry.head.kind == SIM_OTHER_THREAD)
            add_counts(&sums, &entry, entry.head.id);
    if (!sums.is_present)
        return;
    VEC_FOR (function, &run->inside)
        calls += function->calls;
    add_row(arena, simulation->plan, OTHER_THREADS, calls, &sums, rows);
    if (arena->failed || !sums.is_inexact || run->stability != STABILITY_OFF)
        return;
    VEC_FOR (value, &rows->items[rows->count - 1].values)
        value_mark_approximate(arena, value,
                               "threads ran in parallel, so each was counted from one of its "
                               "system calls to the next; --stable makes that exact");
}

row_vec inside_rows(struct arena *arena, const struct simulation *simulation,
                    const struct run_info *run)
{
    row_vec rows = {0};

    if (simulation->header->settings.options & SIM_INSIDE_ROWS)
        add_functions(arena, simulation, run, &rows);
    add_other_threads(arena, simulation, run, &rows);
    return rows;
}
