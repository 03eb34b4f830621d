#include "translator/cache/code_cache.h"

#include <linux/futex.h>
#include <time.h>

#include "translator/base/memory.h"

/* When any of these is reached the cache is emptied, which bounds the engine's memory. */
#define MAX_CODE (64 * MIB)
#define MAX_CONSTANTS (22 * MIB)
enum { MAX_ALL_STEPS = 3 << 20, MAX_EXITS = 3 << 19, MAX_TRACES = 1 << 20 };

/* The most that one trace and its stubs can take. */
enum { TRACE_CODE = UINT16_MAX, TRACE_EXITS = MAX_STEPS + 8 };

/* Waiting for threads to stop: so many yields, and then a nudge after so many milliseconds. */
enum { QUICK_TRIES = 1000, SLOW_TRIES = 50 };

enum { LANDINGS = 1 << 16, ALL_LANDINGS_SIZE = sizeof(void *) * 4 * LANDINGS };

_Static_assert(MAX_ALL_STEPS <= 1 << STEP_BITS, "the log names a step in these bits");

struct cache cache;

static struct pool code, exit_code, constants, traces, steps, exits, counters, landings;
static struct table trace_by_pc;
static size_t constant_count;
static uint32_t near_counter_count;
static const uint8_t *way_out, *missed[2];
static bool has_second_landings[2];

static uint8_t *code_of_exit(uint32_t exit)
{
    return exit_code.start + (size_t)exit * arch.exit_stub_size;
}

const uint8_t *cache_add_exit(struct exit exit)
{
    uint32_t index = cache.exit_count++;

    cache.exits[index] = exit;
    arch_emit_exit_stub(code_of_exit(index), index, way_out);
    return code_of_exit(index);
}

const uint8_t *cache_next_exit_code(void)
{
    return code_of_exit(cache.exit_count);
}

void *cache_add_constant(uint64_t value)
{
    uint64_t *constant = (uint64_t *)constants.start + constant_count++;

    *constant = value;
    return constant;
}

size_t cache_add_counter(struct trace *trace, unsigned step)
{
    bool is_near = trace->origin && near_counter_count < arch.near_counters;
    uint32_t index = is_near ? ++near_counter_count : cache.counter_count++;

    cache.counters[index] = (struct counter){trace_index(trace), trace->counters, (uint8_t)step};
    trace->counters = index;
    return offsetof(struct thread, counters) + index * sizeof(uint64_t);
}

bool cache_has_room(void)
{
    size_t exit_count = cache.exit_count + TRACE_EXITS;

    return pool_reserve(&code, (size_t)(cache.next.at - cache.code) + TRACE_CODE) &&
           pool_reserve(&exit_code, exit_count * arch.exit_stub_size) &&
           pool_reserve(&constants, (constant_count + MAX_STEPS + 1) * sizeof(uint64_t)) &&
           pool_reserve(&traces, (cache.trace_count + 1) * sizeof(struct trace)) &&
           pool_reserve(&steps, (cache.step_count + MAX_STEPS) * sizeof(struct step)) &&
           pool_reserve(&exits, exit_count * sizeof(struct exit)) &&
           table_reserve(&trace_by_pc, 1) && cache.counter_count + 2 <= MAX_COUNTERS &&
           pool_reserve(&counters, (cache.counter_count + 2) * sizeof(struct counter));
}

static void clear_landings(const uint8_t **table, bool is_inside)
{
    for (size_t i = 0; i < LANDINGS; i++)
        table[i] = missed[is_inside];
}

/* Each is mapped only when it is needed. */
static const uint8_t **landing_table(bool is_inside, bool is_second)
{
    size_t index = settings.options & SIM_INSIDE ? 2 * is_second + is_inside : is_second;

    if (!pool_reserve(&landings, (index + 1) * LANDINGS * sizeof(void *)))
        return NULL;
    return (const uint8_t **)landings.start + index * LANDINGS;
}

const uint8_t **cache_second_landings(bool is_inside)
{
    const uint8_t **table = landing_table(is_inside, true);

    if (table && !has_second_landings[is_inside]) {
        clear_landings(table, is_inside);
        has_second_landings[is_inside] = true;
    }
    return table;
}

static void begin_generation(void)
{
    cache.next.at = cache.code;
    cache.trace_count = cache.step_count = cache.exit_count = 1;
    cache.counter_count = 1 + arch.near_counters;
    constant_count = near_counter_count = 0;
    cache.generation++;
    way_out = cache.next.at;
    arch_emit_way_out();
    for (int is_inside = 0; is_inside <= !!(settings.options & SIM_INSIDE); is_inside++) {
        missed[is_inside] =
            cache_add_exit((struct exit){.kind = EXIT_LOOKUP, .is_inside = is_inside});
        clear_landings(cache.landings[is_inside], is_inside);
        has_second_landings[is_inside] = false;
    }
    cache.unwound = cache_add_exit((struct exit){.kind = EXIT_UNWOUND, .is_inside = true});
}

/* These four must lie near each other. */
static struct pool *const code_pools[] = {&code, &exit_code, &constants, &landings};

static bool place_code(uint64_t base)
{
    for (size_t i = 0; i < ARRAY_SIZE(code_pools); i++)
        memory_unmap(code_pools[i]->start, code_pools[i]->mapped);
    code = pool_create(base, MAX_CODE);
    exit_code = pool_create(base + MAX_CODE, (size_t)MAX_EXITS * arch.exit_stub_size);
    landings = pool_create(base + CODE_SIZE - ALL_LANDINGS_SIZE, ALL_LANDINGS_SIZE);
    constants = pool_create((uint64_t)landings.start - MAX_CONSTANTS, MAX_CONSTANTS);
    ASSERT(exit_code.start + exit_code.capacity <= constants.start);
    cache.code = cache.next.at = code.start;
    cache.landings[false] = landing_table(false, false);
    cache.landings[true] = landing_table(true, false);
    if (!cache_has_room() || !cache.landings[false] || !cache.landings[true])
        return false;
    begin_generation();
    return true;
}

void cache_use_huge_pages(const struct thread *thread)
{
    pool_make_huge(&code);
    pool_make_huge(&landings);
    memory_make_huge(thread->counters, cache.counter_count * sizeof(*thread->counters));
}

bool cache_has_mapped(uint64_t start, uint64_t end)
{
    for (size_t i = 0; i < ARRAY_SIZE(code_pools); i++) {
        uint64_t pool = (uint64_t)code_pools[i]->start;

        if (code_pools[i]->mapped && start < pool + code_pools[i]->mapped && end > pool)
            return true;
    }
    return false;
}

bool cache_is_blocked(void)
{
    return code.is_blocked || exit_code.is_blocked || constants.is_blocked;
}

bool cache_move(uint64_t base)
{
    ASSERT(cache.is_closed && cache.trace_count == 1);
    return place_code(base);
}

bool cache_start(void)
{
    traces = pool_create(0, MAX_TRACES * sizeof(struct trace));
    steps = pool_create(0, MAX_ALL_STEPS * sizeof(struct step));
    exits = pool_create(0, MAX_EXITS * sizeof(struct exit));
    counters = pool_create(0, MAX_COUNTERS * sizeof(struct counter));
    cache = (struct cache){.traces = (struct trace *)traces.start,
                           .steps = (struct step *)steps.start,
                           .exits = (struct exit *)exits.start,
                           .counters = (struct counter *)counters.start};
    return place_code(CODE_BASE);
}

/*
 * A link skips the test only if this remainder rises, which it cannot do for long. A landing's exit
 * has no trace, as any may have run before it.
 */
static bool may_skip_log_test(const struct exit *exit, const struct trace *target)
{
    return exit->trace &&
           exit->trace % TRACES_PER_LOG_TEST < trace_index(target) % TRACES_PER_LOG_TEST;
}

void cache_link(uint32_t index, struct trace *target)
{
    struct exit *exit = &cache.exits[index];

    if (exit->is_linked)
        return;
    exit->is_linked = true;
    exit->next_incoming = target->incoming;
    target->incoming = index;
    arch_patch_jump(cache.code + exit->jump_end, exit->is_conditional,
                    trace_entry(target) +
                        (may_skip_log_test(exit, target) ? target->log_test_size : 0));
}

static void unlink_from(struct trace *trace)
{
    for (; trace->incoming; trace->incoming = cache.exits[trace->incoming].next_incoming) {
        struct exit *exit = &cache.exits[trace->incoming];

        exit->is_linked = false;
        arch_patch_jump(cache.code + exit->jump_end, exit->is_conditional,
                        code_of_exit(trace->incoming));
    }
}

static bool is_any_thread_in_cache(void)
{
    FOR_THREADS (each)
        if (__atomic_load_n(&each->is_in_cache, __ATOMIC_SEQ_CST))
            return true;
    return false;
}

/* A thread can wait in a page fault for ever, as under userfaultfd. Only a signal gets it out. */
static void nudge_threads(void)
{
    siginfo_t info = {.si_signo = NUDGE_SIGNAL, .si_code = NUDGE_CODE};

    FOR_THREADS (each)
        if (__atomic_load_n(&each->is_in_cache, __ATOMIC_ACQUIRE))
            SYSCALL(rt_tgsigqueueinfo, each->process->pid, each->tid, NUDGE_SIGNAL, &info);
}

/* Every way into a trace is a link, so without links each thread stops within one trace. */
void cache_stop_threads(void)
{
    const struct timespec millisecond = {.tv_nsec = 1000000};

    ASSERT(is_locked(&engine_lock));
    __atomic_store_n(&cache.is_closed, true, __ATOMIC_SEQ_CST);
    if (!is_any_thread_in_cache())
        return;
    for (uint32_t i = 1; i < cache.trace_count; i++)
        unlink_from(&cache.traces[i]);
    for (unsigned tries = 1; is_any_thread_in_cache(); tries++) {
        if (tries < QUICK_TRIES)
            SYSCALL(sched_yield, 0);
        else
            SYSCALL(futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, &millisecond);
        if (tries > QUICK_TRIES && tries % SLOW_TRIES == 0)
            nudge_threads();
    }
}

void cache_enter(struct thread *t, const struct trace *trace)
{
    ASSERT(is_locked(&engine_lock) && !trace->is_dropped);
    __atomic_store_n(&cache.is_closed, false, __ATOMIC_RELEASE);
    t->resume = (uint64_t)trace_entry(trace);
    t->is_in_cache = true;
}

/* The thread says that it is in the cache before it looks, so whoever closes that waits for it. */
bool cache_try_to_enter(struct thread *t, uint32_t index, uint64_t generation)
{
    const struct trace *trace = &cache.traces[index];

    __atomic_store_n(&t->is_in_cache, true, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&cache.is_closed, __ATOMIC_SEQ_CST) || cache.generation != generation ||
        t->process->is_native || trace->is_dropped || trace_steps(trace)->pc != t->pc ||
        trace->is_entered_inside != t->is_inside) {
        __atomic_store_n(&t->is_in_cache, false, __ATOMIC_RELEASE);
        return false;
    }
    t->resume = (uint64_t)trace_entry(trace);
    return true;
}

void cache_clear(void)
{
    ASSERT(cache.is_closed);
    table_clear(&trace_by_pc);
    begin_generation();
}

/*
 * Traces are mostly looked up in the order of their addresses, so near ones get near places. The
 * top byte of a key has no say in its place.
 */
static uint64_t key_of(uint64_t pc, bool is_inside)
{
    return pc / 32 | pc % 32 << 56 | (uint64_t)is_inside << 61 | UINT64_C(1) << 62;
}

struct trace *cache_find(uint64_t pc, bool is_inside)
{
    uint64_t index = pc >> 48 ? 0 : table_get(&trace_by_pc, key_of(pc, is_inside));

    return index && !cache.traces[index].is_dropped ? &cache.traces[index] : NULL;
}

void cache_publish(struct trace *trace)
{
    ASSERT(trace == &cache.traces[cache.trace_count] && trace->step_count <= MAX_STEPS);
    ASSERT(cache.next.at - cache.code - trace->code <= TRACE_CODE);
    *table_at(&trace_by_pc, key_of(trace_steps(trace)->pc, trace->is_entered_inside)) =
        trace_index(trace);
    cache.step_count += trace->step_count;
    __atomic_store_n(&cache.trace_count, cache.trace_count + 1, __ATOMIC_RELEASE);
}

void cache_drop(struct trace *trace)
{
    trace->is_dropped = true;
    unlink_from(trace);
}

void cache_drop_at(uint64_t pc)
{
    for (int is_inside = 0; is_inside < 2; is_inside++) {
        struct trace *trace = cache_find(pc, is_inside);

        if (trace)
            cache_drop(trace);
    }
}

void cache_replace(struct trace *old, struct trace *hot)
{
    old->is_dropped = true;
    while (old->incoming) {
        uint32_t index = old->incoming;

        old->incoming = cache.exits[index].next_incoming;
        cache.exits[index].is_linked = false;
        cache_link(index, hot);
    }
}

bool cache_holds(uint64_t address)
{
    return address - (uint64_t)cache.code < CODE_SIZE;
}

const struct trace *cache_trace_at(uint64_t address)
{
    uint64_t offset = address - (uint64_t)cache.code;
    uint32_t low = 0, high = __atomic_load_n(&cache.trace_count, __ATOMIC_ACQUIRE);

    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;

        if (cache.traces[middle].code <= offset)
            low = middle;
        else
            high = middle;
    }

    const struct trace *trace = &cache.traces[low];
    return low && offset - trace->code < trace->size ? trace : NULL;
}
