#include "translator/tools/cycles/operations.h"

#include "translator/base/memory.h"

/* So many, and those of one more instruction, fit in an operation. */
enum { MANY_ISSUE_TICKS = 2048 };

/* Slow instructions stay apart, so that a profile gives each its own time. */
enum { MOST_MERGED_HALF_CYCLES = 8 };

static const struct {
    uint8_t issue_ticks, half_cycles, unit, busy_half_cycles;
} classes[] = {CORE_CLASSES};

struct operation *operations;

static struct pool pool;
static uint32_t count;
static struct table branch_numbers; /* by address, so that all copies of a branch share one */

/* The trace that is being translated. */
static struct {
    uint8_t step;
    unsigned issue_ticks; /* that no operation carries yet */
    /*
     * The flags are ready when these places are. A comparison needs no operation unless something
     * other than a branch reads them, or one of the places changes before any branch has.
     */
    uint8_t flag_places[2];
    bool has_comparison, has_branched;
} trace;

static void append(struct operation operation)
{
    while (!pool_reserve(&pool, (count + 2) * sizeof(operation)))
        memory_use_reserve();
    operations[count + 1] = (struct operation){.step = NO_STEP};
    operations[count++] = operation;
}

uint32_t operations_begin_trace(uint32_t first_step)
{
    if (!operations) {
        pool = pool_create(0, OPERATIONS_SIZE);
        operations = (struct operation *)pool.start;
    }
    append((struct operation){.step = NO_STEP, .first_step = first_step});
    trace.flag_places[0] = trace.flag_places[1] = PLACE_FLAGS;
    trace.has_comparison = false;
    return count;
}

uint32_t operations_count(void)
{
    return __atomic_load_n(&count, __ATOMIC_RELAXED);
}

void operations_clear(void)
{
    count = 0;
}

uint64_t operations_run(uint32_t first, unsigned steps, bool is_turned)
{
    enum {
        TAKES_VALUE = 1 << OPERATION_LOAD | 1 << OPERATION_STORE | 1 << OPERATION_UPDATE |
                      1 << OPERATION_PREFETCH | 1 << OPERATION_INDIRECT,
    };
    struct trace_run run = {.first = first, .is_turned = is_turned};
    uint64_t word;

    for (const struct operation *op = &operations[first]; op->step < steps; op++) {
        run.operation_count++;
        run.value_count += TAKES_VALUE >> op->kind & 1;
    }
    __builtin_memcpy(&word, &run, sizeof(word));
    return word;
}

/* Only a JIT runs out of numbers. Its new branches then start with what older ones had learned. */
static uint32_t branch_number(uint64_t pc)
{
    if (branch_numbers.count == MAX_BRANCHES - 1)
        table_clear(&branch_numbers);

    uint64_t *number = table_at(&branch_numbers, pc);
    if (!*number)
        *number = branch_numbers.count;
    return (uint32_t)*number;
}

/* Two computations in a row on one place often come to one, which has the very same timing. */
static bool merge(struct operation *first, struct operation second)
{
    uint8_t other = second.source == second.result ? second.other_source : second.source;

    if (first->step == NO_STEP || first->kind != OPERATION_COMPUTE ||
        second.kind != OPERATION_COMPUTE || first->result != second.result ||
        (second.source != second.result && second.other_source != second.result) ||
        first->half_cycles + second.half_cycles > MOST_MERGED_HALF_CYCLES)
        return false;
    if (other != NO_PLACE && other != second.result) {
        if (first->half_cycles || first->other_source != NO_PLACE)
            return false;
        first->other_source = other;
    }
    first->step = first->half_cycles > second.half_cycles ? first->step : second.step;
    first->half_cycles += second.half_cycles;
    return true;
}

static void add(struct operation operation)
{
    operation.step = trace.step;
    if (!merge(&operations[count - 1], operation))
        append(operation);
}

static void add_with_issue(struct operation operation)
{
    operation.issue_ticks = trace.issue_ticks;
    trace.issue_ticks = 0;
    add(operation);
}

static void set_flags_from(uint8_t place)
{
    trace.flag_places[0] = trace.flag_places[1] = place;
    trace.has_comparison = false;
}

static void finish_comparison(void)
{
    if (!trace.has_comparison)
        return;
    add((struct operation){.source = trace.flag_places[0],
                           .other_source = trace.flag_places[1],
                           .result = PLACE_FLAGS,
                           .half_cycles = classes[CLASS_INTEGER].half_cycles});
    set_flags_from(PLACE_FLAGS);
}

static void add_with_result(struct operation operation)
{
    if (!trace.has_branched &&
        (operation.result == trace.flag_places[0] || operation.result == trace.flag_places[1]))
        finish_comparison();
    add(operation);
}

static uint8_t take(struct places *places, uint8_t otherwise)
{
    return places->count ? places->items[--places->count] : otherwise;
}

/*
 * An operation has two sources and one result. More take further ones, which have no latency.
 * Returns the place of the result.
 */
static uint8_t add_computation(struct instruction_summary *s, uint8_t half_cycles)
{
    struct operation last = {.half_cycles = half_cycles, .source = take(&s->sources, NO_PLACE)};

    while (s->sources.count > 1) {
        add((struct operation){.source = last.source,
                               .other_source = take(&s->sources, NO_PLACE),
                               .result = PLACE_COMPUTED});
        last.source = PLACE_COMPUTED;
    }
    last.other_source = take(&s->sources, NO_PLACE);
    last.result = take(&s->results, s->writes_flags ? PLACE_FLAGS : PLACE_UNUSED);
    add_with_result(last);
    while (s->results.count)
        add_with_result(
            (struct operation){.source = last.result, .result = take(&s->results, NO_PLACE)});
    if (s->writes_flags)
        set_flags_from(last.result);
    return last.result;
}

/* Returns whether that was all of the instruction. */
static bool add_load(struct instruction_summary *s)
{
    bool is_all = s->class == CLASS_MOVE && !s->sources.count && s->results.count == 1;
    enum operation_kind kind = s->store == OPERAND_LOGGED ? OPERATION_UPDATE : OPERATION_LOAD;

    add_with_result(
        (struct operation){.kind = s->is_prefetch ? OPERATION_PREFETCH : kind,
                           .source = s->base,
                           .other_source = s->index,
                           .result = is_all ? take(&s->results, NO_PLACE) : PLACE_LOADED});
    places_add(&s->sources, PLACE_LOADED);
    return is_all || s->is_prefetch;
}

static void add_store(struct instruction_summary *s)
{
    bool is_copy = s->class == CLASS_MOVE && s->sources.count <= 1 && !s->results.count;
    uint8_t value;

    if (is_copy) {
        value = take(&s->sources, NO_PLACE);
    } else {
        places_add(&s->results, PLACE_COMPUTED);
        value = add_computation(s, classes[s->class].half_cycles);
    }
    add((struct operation){.kind =
                               s->load == OPERAND_LOGGED ? OPERATION_STORE_BACK : OPERATION_STORE,
                           .source = value});
}

/* A call's store is that of its return address, which waits for nothing. */
static void add_branch(struct instruction_summary *s)
{
    struct operation branch = {.kind = s->branch, .branch = branch_number(s->pc)};

    if (s->store == OPERAND_LOGGED)
        add((struct operation){.kind = OPERATION_STORE});
    branch.source = s->reads_flags ? trace.flag_places[0] : take(&s->sources, NO_PLACE);
    branch.other_source = s->reads_flags ? trace.flag_places[1] : NO_PLACE;
    trace.has_branched = true;
    add_with_issue(branch);
}

static void add_plain(struct instruction_summary *s)
{
    uint8_t half_cycles = classes[s->class].half_cycles;

    if (s->load == OPERAND_IN_PLACE)
        half_cycles += 2 * TICKS_FORWARD_LATENCY / TICKS_PER_CYCLE;
    if (s->class == CLASS_INTEGER && s->writes_flags && !s->results.count &&
        s->sources.count <= 2) {
        trace.flag_places[0] = take(&s->sources, NO_PLACE);
        trace.flag_places[1] = take(&s->sources, NO_PLACE);
        trace.has_comparison = true;
        trace.has_branched = false;
    } else if (s->results.count || s->writes_flags) {
        add_computation(s, half_cycles);
    }
}

void operations_add(const struct instruction_summary *summary, unsigned step)
{
    struct instruction_summary s = *summary;
    uint8_t unit = FIRST_UNIT_PLACE + classes[s.class].unit;

    trace.step = (uint8_t)step;
    if (trace.issue_ticks > MANY_ISSUE_TICKS)
        add_with_issue((struct operation){.kind = OPERATION_ISSUE});
    trace.issue_ticks += classes[s.class].issue_ticks;
    trace.issue_ticks += s.load ? TICKS_LOAD_ISSUE : 0;
    trace.issue_ticks += s.store ? TICKS_STORE_ISSUE : 0;
    if (s.reads_flags && !s.branch) {
        finish_comparison();
        places_add(&s.sources, trace.flag_places[0]);
    }
    trace.has_comparison &= !s.writes_flags;
    /* A unit is a place too: each use of it waits for the one before. */
    if (classes[s.class].unit != UNIT_NONE)
        add((struct operation){
            .source = unit, .result = unit, .half_cycles = classes[s.class].busy_half_cycles});
    if (s.load == OPERAND_LOGGED && add_load(&s))
        return;
    if (s.branch)
        add_branch(&s);
    else if (s.store == OPERAND_LOGGED)
        add_store(&s);
    else
        add_plain(&s);
}

void operations_end_trace(void)
{
    if (!trace.has_branched)
        finish_comparison();
    if (trace.issue_ticks)
        add_with_issue((struct operation){.kind = OPERATION_ISSUE});
}
