#include "translator/tools/cycles/address_sources.h"

#include "translator/tools/cycles/operations.h"

/* A path's `recent` tells apart all that differ within so many runs. */
enum { RUNS_SEARCHED = 6 };

/* It goes back through the operations, with the places whose values the address still needs. */
struct search {
    struct address_sources *sources;
    unsigned found, needed_count;
    int64_t position; /* of the address */
    bool is_needed[PLACES];
};

static void need(struct search *search, uint8_t place)
{
    if (place == NO_PLACE)
        return;
    search->needed_count += !search->is_needed[place];
    search->is_needed[place] = true;
}

static void add_source(struct search *search, int64_t position)
{
    uint8_t *distances = search->sources->distances;
    uint8_t distance = (uint8_t)(search->position - position);

    for (unsigned i = 0; i < search->found; i++)
        if (distances[i] == distance)
            return;
    distances[search->found++] = distance;
}

static bool is_over(const struct search *search)
{
    return !search->needed_count || search->found == MAX_ADDRESS_SOURCES;
}

/* Goes through the operations of the run at `position` that come before `end`. */
static void search_run(struct search *search, const struct operation *end, int64_t position)
{
    for (const struct operation *op = end - 1; op->step != NO_STEP && !is_over(search); op--) {
        if (!search->is_needed[op->result])
            continue;
        search->is_needed[op->result] = false;
        search->needed_count--;
        if (op->kind == OPERATION_LOAD)
            add_source(search, position + 1 + op->address);
        need(search, op->source);
        need(search, op->other_source);
    }
}

/* Returns the position of the run that ends at `end`, or -1. A wild address can look like a run. */
static int64_t run_before(const struct run_history *history, int64_t end)
{
    for (unsigned words = 1; words <= MAX_RUN_ADDRESSES + 2; words++) {
        struct trace_run run = run_at(history_at(history, end - words));

        if (run_ticks(run) && run_word_count(run) == words && run_trace_index(run) &&
            run_trace_index(run) < cache.trace_count &&
            run_step_count(run) <= run_trace(run)->step_count)
            return end - words;
    }
    return -1;
}

void address_sources_find(struct address_sources *sources, const struct run_history *history,
                          const uint64_t *run, unsigned index)
{
    int64_t position = history_position(history, run);
    const struct operation *load = operation_at_address(run_at(run), index);
    struct search search = {sources, .position = position + 1 + index};

    need(&search, load->source);
    need(&search, load->other_source);
    search_run(&search, load, position);
    for (int i = 0; i < RUNS_SEARCHED && !is_over(&search); i++) {
        position = run_before(history, position);
        if (position < 0)
            return;

        struct trace_run earlier = run_at(history_at(history, position));
        const struct operation *end = operations_of(earlier);

        while (end->step < run_step_count(earlier))
            end++;
        search_run(&search, end, position);
    }
}
