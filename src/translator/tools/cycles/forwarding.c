#include "translator/tools/cycles/forwarding.h"

enum { RECENT_STORES = 16 };

/* Until a call shows where the stack is, it is given a place that no logged address can have. */
#define UNKNOWN_STACK (UINT64_C(1) << 62)
#define LARGEST_FRAMES (UINT64_C(1) << 32)

struct search {
    struct blocked_loads *blocked;
    uint64_t stack, unknown_stack;
    /* Those since the last blocked load, in a ring. The ones before it have reached the cache. */
    unsigned store_count;
    struct store {
        uint64_t start, end;
    } stores[RECENT_STORES];
};

static bool is_blocked(const struct search *search, uint64_t start, uint64_t end)
{
    for (unsigned back = 1; back <= MIN(search->store_count, RECENT_STORES); back++) {
        const struct store *store = &search->stores[(search->store_count - back) % RECENT_STORES];

        if (store->start < end && start < store->end)
            return start < store->start || store->end < end;
    }
    return false;
}

static void use_memory(struct search *search, const struct step *step, uint64_t address)
{
    const struct step_access *access = operations_access(step);
    struct blocked_loads *blocked = search->blocked;

    if (access->loads && blocked->count < MAX_BLOCKED_LOADS &&
        is_blocked(search, address, address + access->size)) {
        blocked->steps[blocked->count++] = (uint32_t)(step - cache.steps);
        search->store_count = 0;
    }
    if (access->stores)
        search->stores[search->store_count++ % RECENT_STORES] =
            (struct store){address, address + access->size};
}

/* A callee mostly reaches its caller's frame through a pointer, and so by a real address. */
static void locate_stack(struct search *search, uint64_t stack)
{
    uint64_t distance = stack - search->stack;

    for (unsigned i = 0; i < MIN(search->store_count, RECENT_STORES); i++) {
        struct store *store = &search->stores[i];

        if (search->stack >= UNKNOWN_STACK &&
            store->start - search->stack + LARGEST_FRAMES / 2 < LARGEST_FRAMES)
            *store = (struct store){store->start + distance, store->end + distance};
    }
    search->stack = stack;
}

static void search_run(struct search *search, const struct run_history *history, int64_t position)
{
    struct trace_run run = run_at(history_at(history, position));
    const struct operation *op = operations_of(run);

    for (unsigned i = 0; i < run_step_count(run); i++) {
        const struct step *step = trace_steps(run_trace(run)) + i;
        const struct step_access *access = operations_access(step);
        uint64_t address = search->stack + (uint64_t)(int64_t)access->stack_offset;

        for (; op->step <= i; op++)
            if (op->kind != OPERATION_COMPUTE)
                address = logged_address(*history_at(history, position + 1 + op->address)) +
                          (uint64_t)(int64_t)op->offset;
        if (access->size)
            use_memory(search, step, address);
        search->stack += (uint64_t)(int64_t)access->stack_change;
        if (access->is_call)
            locate_stack(search, address);
        if (access->loses_stack)
            search->stack = search->unknown_stack += LARGEST_FRAMES;
    }
}

void forwarding_find_blocked(struct blocked_loads *blocked, const struct run_history *history,
                             int64_t start, int64_t end)
{
    struct search search = {blocked, UNKNOWN_STACK + LARGEST_FRAMES,
                            UNKNOWN_STACK + LARGEST_FRAMES};

    blocked->count = 0;
    for (; start < end; start += run_word_count(run_at(history_at(history, start))))
        search_run(&search, history, start);
}
