#include "translator/tools/cycles/operations.h"

#include "translator/base/memory.h"

/* An address that is less than so many bytes from a logged one is taken to be in its line. */
enum { NEAR_ADDRESS = 64, LARGEST_OBJECT = 1024 };

/* Slow instructions stay apart, so that a profile gives each its own time. */
enum { MOST_MERGED_HALF_CYCLES = 8 };

static const struct {
    uint16_t issue_ticks;
    uint8_t half_cycles, unit, busy_half_cycles;
} classes[] = {CORE_CLASSES};

/* There is one for each step in the code cache. */
struct step_issue {
    uint16_t ticks : 15;
    uint16_t goes_back : 1;
    struct step_access access;
};

static struct pool pool, issue_pool;
static struct operation *operations;
static uint32_t count;

/* The trace that is being translated. */
static struct {
    struct trace *in_cache;
    uint8_t step;
    /*
     * The flags are ready when these places are. A comparison needs no operation unless something
     * other than a branch reads them, or one of the places changes before any branch has.
     */
    uint8_t flag_places[2];
    bool has_comparison, has_branched;
    /* Those that it logs. The form of one becomes 0 when a place that it came from changes. */
    struct address_summary addresses[MAX_RUN_ADDRESSES];
    unsigned address_count;
} trace;

static void reserve(struct pool *which, size_t size)
{
    while (!pool_reserve(which, size))
        memory_use_reserve();
}

static struct step_issue *issue_of(const struct step *step)
{
    return (struct step_issue *)issue_pool.start + (step - cache.steps);
}

static void append(struct operation operation)
{
    reserve(&pool, (count + 2) * sizeof(operation));
    operations[count + 1] = (struct operation){.step = NO_STEP};
    operations[count++] = operation;
}

void operations_begin_trace(struct trace *new_trace)
{
    if (!operations) {
        pool = pool_create(0, 1024 * MIB);
        issue_pool = pool_create(0, sizeof(struct step_issue) << STEP_BITS);
        operations = (struct operation *)pool.start;
    }
    reserve(&issue_pool, (new_trace->first_step + MAX_STEPS) * sizeof(struct step_issue));
    append((struct operation){.step = NO_STEP});
    new_trace->first_operation = count;
    trace.in_cache = new_trace;
    trace.flag_places[0] = trace.flag_places[1] = PLACE_FLAGS;
    trace.has_comparison = false;
    trace.address_count = 0;
}

void operations_clear(void)
{
    count = 0;
}

const struct operation *operations_of(struct trace_run run)
{
    return &operations[run_trace(run)->first_operation];
}

const struct operation *operation_at_address(struct trace_run run, unsigned index)
{
    const struct operation *op = operations_of(run);

    while (op->step != NO_STEP && (op->kind == OPERATION_COMPUTE || op->address != index))
        op++;
    return op;
}

unsigned operations_issue_ticks(const struct step *step)
{
    return issue_of(step)->ticks;
}

const struct step_access *operations_access(const struct step *step)
{
    return &issue_of(step)->access;
}

uint64_t operations_run(const struct trace *of, unsigned steps, bool is_side_exit)
{
    uint64_t ticks = 0, addresses = 0, flags = run_has_target(of, steps) ? RUN_HAS_TARGET : 0;

    for (unsigned i = 0; i < steps; i++) {
        const struct step *step = trace_steps(of) + i;
        enum flow flow = step_type(step)->flow;
        bool is_taken = flow != FLOW_NEXT;

        if (flow == FLOW_CONDITIONAL)
            is_taken = !(step->flags & STEP_TAKEN) == (is_side_exit && i + 1 == steps);
        ticks += issue_of(step)->ticks + (is_taken ? TICKS_TAKEN_BRANCH : 0);
        flags |= is_taken && issue_of(step)->goes_back ? RUN_GOES_BACK : 0;
    }
    for (const struct operation *op = &operations[of->first_operation]; op->step < steps; op++)
        if (op->kind != OPERATION_COMPUTE)
            addresses = MAX(addresses, op->address + 1U);

    uint64_t exit = 2 * steps + is_side_exit;
    struct trace_run run = {ticks << RUN_TICKS_SHIFT | exit << RUN_EXIT_SHIFT | RUN_MARK |
                            (trace_index(of) ^ RUN_TRACE_FLIP) << RUN_TRACE_SHIFT | flags |
                            addresses};

    return run.word | (run_extra_work(run) ? RUN_IS_SLOW : 0);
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
    for (unsigned i = 0; operation.result && i < trace.address_count; i++)
        if (operation.result == trace.addresses[i].base ||
            operation.result == trace.addresses[i].index)
            trace.addresses[i].form = 0;
    operation.step = trace.step;
    if (!merge(&operations[count - 1], operation))
        append(operation);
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

/*
 * A load of a field is taken to be in the line of its object's start, or a whole number of lines
 * from that. So it makes no difference where in a line the allocator has put the object.
 */
static void round_to_object(struct address_summary *address)
{
    if (address->base != NO_PLACE && address->displacement > -LARGEST_OBJECT &&
        address->displacement < LARGEST_OBJECT)
        address->displacement -= address->displacement % NEAR_ADDRESS;
}

static bool is_near(const struct address_summary *known, const struct address_summary *address)
{
    int64_t offset = address->displacement - known->displacement;

    return address->form && known->form == address->form && known->base == address->base &&
           known->index == address->index && offset > -NEAR_ADDRESS && offset < NEAR_ADDRESS;
}

/* Returns an operation that has only the fields for its address. */
static struct operation find_address(struct address_summary *address, enum access access)
{
    const struct address_summary wanted = *address;

    for (unsigned i = 0; access != ACCESS_PREFETCH && i < trace.address_count; i++) {
        if (!is_near(&trace.addresses[i], &wanted))
            continue;
        address->displacement = trace.addresses[i].displacement;
        if (!access_writes(access) || access_writes(trace_access(trace.in_cache, i)))
            return (struct operation){.address = (uint8_t)i,
                                      .offset =
                                          (int8_t)(wanted.displacement - address->displacement)};
    }
    ASSERT(trace.address_count < MAX_RUN_ADDRESSES);
    if (access == ACCESS_LOAD)
        round_to_object(address);
    trace.in_cache->accesses |= access << 2 * trace.address_count;
    trace.addresses[trace.address_count] = *address;
    if (access == ACCESS_PREFETCH)
        trace.addresses[trace.address_count].form = 0;
    return (struct operation){.address = (uint8_t)trace.address_count++,
                              .offset = (int8_t)(wanted.displacement - address->displacement)};
}

static enum access access_of(const struct instruction_summary *s)
{
    if (s->is_prefetch)
        return ACCESS_PREFETCH;
    if (s->load != OPERAND_LOGGED)
        return ACCESS_STORE;
    return operations_write_operand(s) ? ACCESS_UPDATE : ACCESS_LOAD;
}

/* Returns whether that was all of the instruction. */
static bool add_load(struct instruction_summary *s, struct operation load)
{
    bool is_all = s->class == CLASS_MOVE && !s->sources.count && s->results.count == 1;

    load.kind = OPERATION_LOAD;
    load.source = s->address.base;
    load.other_source = s->address.index;
    load.result = is_all ? take(&s->results, NO_PLACE) : PLACE_LOADED;
    load.half_cycles = 2 * TICKS_LOAD_LATENCY / TICKS_PER_CYCLE;
    add_with_result(load);
    places_add(&s->sources, PLACE_LOADED);
    return is_all || s->is_prefetch;
}

/* Only an integer can pass from a store to a load by renaming. */
static uint8_t forward_half_cycles(const struct instruction_summary *s)
{
    return 2 * (s->uses_vectors ? TICKS_VECTOR_FORWARD_LATENCY : TICKS_FORWARD_LATENCY) /
           TICKS_PER_CYCLE;
}

static void add_store(struct instruction_summary *s, struct operation store)
{
    bool is_copy = s->class == CLASS_MOVE && s->sources.count <= 1 && !s->results.count;

    if (is_copy) {
        store.source = take(&s->sources, NO_PLACE);
    } else {
        places_add(&s->results, PLACE_COMPUTED);
        store.source = add_computation(s, classes[s->class].half_cycles);
    }
    store.kind = OPERATION_STORE;
    store.half_cycles = forward_half_cycles(s);
    add(store);
}

/* Nothing waits for a branch, or for the return address that a call stores. */
static void add_branch(const struct instruction_summary *s)
{
    trace.has_branched = true;
    if (s->store != OPERAND_LOGGED)
        return;

    struct operation store = find_address(&(struct address_summary){0}, ACCESS_STORE);

    store.kind = OPERATION_STORE;
    add(store);
}

static void add_plain(struct instruction_summary *s)
{
    uint8_t half_cycles = classes[s->class].half_cycles;

    if (s->load == OPERAND_IN_PLACE)
        half_cycles += forward_half_cycles(s);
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

static void add_exchange(const struct places *pair)
{
    add((struct operation){.source = pair->items[0], .result = PLACE_COMPUTED});
    add((struct operation){.source = pair->items[1], .result = pair->items[0]});
    add((struct operation){.source = PLACE_COMPUTED, .result = pair->items[1]});
}

static void add_parts(struct instruction_summary *s, struct operation access)
{
    if (s->load == OPERAND_LOGGED && add_load(s, access))
        return;
    if (s->is_branch)
        add_branch(s);
    else if (s->store == OPERAND_LOGGED)
        add_store(s, access);
    else if (s->exchanges)
        add_exchange(&s->results);
    else
        add_plain(s);
}

bool operations_add(struct instruction_summary *summary, unsigned step)
{
    struct instruction_summary s = *summary;
    uint8_t unit = FIRST_UNIT_PLACE + classes[s.class].unit;
    unsigned known = trace.address_count;
    struct operation access = {0};

    trace.step = (uint8_t)step;
    *issue_of(trace_steps(trace.in_cache) + step) =
        (struct step_issue){classes[s.class].issue_ticks + (s.load ? TICKS_LOAD_ISSUE : 0) +
                                (s.store ? TICKS_STORE_ISSUE : 0),
                            s.goes_back, s.access};
    if (s.load == OPERAND_LOGGED || operations_write_operand(&s))
        access = find_address(&summary->address, access_of(&s));

    bool is_new_address = trace.address_count > known;

    for (unsigned i = 0; s.restores && i < trace.address_count; i++)
        trace.addresses[i].form = 0;
    if (s.reads_flags && !s.is_branch) {
        finish_comparison();
        places_add(&s.sources, trace.flag_places[0]);
    }
    trace.has_comparison &= !s.writes_flags;
    /* A unit is a place too: each use of it waits for the one before. */
    if (classes[s.class].unit != UNIT_NONE)
        add((struct operation){
            .source = unit, .result = unit, .half_cycles = classes[s.class].busy_half_cycles});
    add_parts(&s, access);
    if (s.moves_base && s.address.base != NO_PLACE)
        add_with_result((struct operation){.source = s.address.base,
                                           .result = s.address.base,
                                           .half_cycles = classes[CLASS_INTEGER].half_cycles});
    for (unsigned i = 0; i < s.pushes + s.pops; i++)
        add((struct operation){.result = s.pushes ? PLACE_PUSHED : PLACE_POPPED});
    return is_new_address;
}

void operations_end_trace(void)
{
    if (!trace.has_branched)
        finish_comparison();
}
