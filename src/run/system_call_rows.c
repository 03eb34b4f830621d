#include "run/system_call_rows.h"

#include "simulate/system_calls.h"

static int64_t weigh(const term_vec *terms, int64_t calls, int64_t cycles)
{
    const uint64_t counts[SIM_QUANTITIES] = {
        [SIM_SYSCALLS] = (uint64_t)calls, [SIM_CYCLES_KERNEL] = (uint64_t)cycles};

    return simulation_weigh(terms, counts);
}

bool system_calls_have_share(const term_vec *terms)
{
    VEC_FOR (term, terms)
        if (term->weight < 0)
            return false;
    return weigh(terms, 1, 1) > 0;
}

static int64_t sum_of_sites(struct journal journal, const term_vec *terms)
{
    struct journal_entry entry;
    uint64_t sum = 0;

    for (size_t offset = 0; journal_next(journal, &offset, &entry);)
        if (entry.head.kind == SIM_SITE)
            sum += (uint64_t)simulation_weigh(terms, entry.counts);
    return (int64_t)sum;
}

static void add_row(struct arena *arena, profile_row_vec *rows, const char *name, int64_t amount)
{
    if (amount > 0)
        VEC_ADD(
            arena, rows,
            (struct profile_row){ROW_SYSCALL, name, .self = (uint64_t)amount, .has_self = true});
}

profile_row_vec system_call_rows(struct arena *arena, struct journal journal, const term_vec *terms)
{
    system_call_count_vec calls = journal_system_calls(arena, journal, NULL, 0);
    int64_t rest = sum_of_sites(journal, terms);
    profile_row_vec rows = {0};

    if (!system_calls_have_share(terms))
        return rows;
    VEC_FOR (call, &calls) {
        int64_t amount = weigh(terms, call->calls, call->cycles);

        add_row(arena, &rows, call->name, amount);
        rest -= amount;
    }
    add_row(arena, &rows, "[outside system calls]", rest);
    profile_rows_sort(rows.items, rows.count, ORDER_SELF);
    return rows;
}
