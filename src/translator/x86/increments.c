#include "translator/x86/increments.h"

#include "translator/tools/hot_traces.h"
#include "translator/x86/call_log.h"
#include "translator/x86/log_writer.h"

static enum reg overwritten_register(const struct instruction *in)
{
    if (in->traits & TRAIT_SETS_REG && in->reg != in->rm && in->reg != in->address.base &&
        in->reg != in->address.index && (in->has_address || in->reg != (in->rm & 3)))
        return in->reg == RSP ? NO_REG : in->reg;
    /* With an immediate, ModRM's reg names no register, and the comparison is only cautious. */
    if (in->traits & TRAIT_SETS_RM && in->reg != in->rm)
        return in->rm == RSP ? NO_REG : in->rm;
    return NO_REG;
}

static bool is_conditional(const struct instruction *in)
{
    return in->kind == KIND_CONDITIONAL || in->kind == KIND_LOOP;
}

/* The last step in [first, end) that overwrites the flags, or else a register; or `end`. */
static unsigned find_free_place(const struct decoded_trace *decoded, unsigned first, unsigned end)
{
    for (unsigned i = end; i-- > first;)
        if (overwrites_flags(&decoded->instructions[i]))
            return i;
    for (unsigned i = end; i-- > first;)
        if (overwritten_register(&decoded->instructions[i]) != NO_REG)
            return i;
    return end;
}

/* The first step of the straight run that ends before `end`. */
static unsigned start_of_run(const struct decoded_trace *decoded, unsigned end)
{
    while (end && !is_conditional(&decoded->instructions[end - 1]))
        end--;
    return end;
}

/* A run that takes a side exit after this place adds to two counters, so later is better. */
unsigned increments_choose_place(const struct decoded_trace *decoded)
{
    const struct instruction *last = &decoded->instructions[decoded->count - 1];
    unsigned end = decoded->count - is_conditional(last), start = start_of_run(decoded, end);

    if (log_is_on())
        return decoded->count;
    if (decoded->limit_test)
        return decoded->limit_test;

    unsigned place = find_free_place(decoded, start, end);
    if (place < end)
        return place;
    /* Most runs of a hot trace get to its end, so an earlier place costs little more. */
    if (decoded->guide && (place = find_free_place(decoded, 0, start)) < start)
        return place;
    return call_log_is_within_step(last) ? end - 1 : end;
}

static void emit_with_flags(struct code *c, const struct increments *increments)
{
    for (unsigned i = 0; i < increments->count; i++)
        emit_add(c, at_thread(increments->items[i].offset), increments->items[i].amount);
}

/* With NO_REG it borrows one that compiled code seldom waits for. */
static void emit_with_register(struct code *c, const struct increments *increments, enum reg free)
{
    enum reg reg = free == NO_REG ? R11 : free;

    if (increments->count && free == NO_REG)
        emit_store(c, at_spill(SPILL_SCRATCH), reg);
    for (unsigned i = 0; i < increments->count; i++) {
        emit_load(c, reg, at_thread(increments->items[i].offset));
        emit_lea(c, reg, at_register(reg, increments->items[i].amount));
        emit_store(c, at_thread(increments->items[i].offset), reg);
    }
    if (increments->count && free == NO_REG)
        emit_load(c, reg, at_spill(SPILL_SCRATCH));
}

void increments_emit_before(struct code *c, struct trace *trace, const struct instruction *in)
{
    struct increments increments;

    count_plan(trace, trace->step_count, &increments);
    if (overwrites_flags(in))
        emit_with_flags(c, &increments);
    else
        emit_with_register(c, &increments, overwritten_register(in));
}

void increments_emit_with_register(struct code *c, struct trace *trace, enum reg free)
{
    struct increments increments;

    count_plan(trace, trace->step_count, &increments);
    emit_with_register(c, &increments, free);
}

/* The exit's own jump tells its condition. */
static bool is_taken_if_equal(const struct exit *exit)
{
    return exit->is_conditional && (cache.code[exit->jump_end - 5] & 15) == IF_EQUAL;
}

/* Emits code that sets the flags as they were at the exit. Returns false if there is none. */
static bool emit_same_flags(struct code *c, const struct trace *trace, const struct exit *exit)
{
    const struct step *first = trace_steps(trace), *setter = first + exit->step;

    while (setter > first && forms[setter->type].kind == KIND_CONDITIONAL)
        setter--;
    if (forms[setter->type].traits & TRAIT_ZERO_IS_EQUAL && is_taken_if_equal(exit))
        emit_compare_equal(c);
    else if (setter->flags & STEP_COMPARES)
        emit_bytes(c, cache.code + trace->code + setter[1].offset - setter->length, setter->length);
    else
        return false;
    return true;
}

/* The caller's next exit is the stub's own. Its code leads to the engine, even when linked. */
static void emit_way_to_engine(struct code *c)
{
    emit_jump(c, ALWAYS, cache_next_exit_code());
}

/* `when_due` has just been emitted, and sets the flags. Returns where to enter the code. */
static const uint8_t *count_down_with_flags(struct code *c, const struct increments *increments,
                                            const uint8_t *when_due)
{
    emit_way_to_engine(c);

    const uint8_t *start = c->at;
    emit_with_flags(c, increments);
    emit_add(c, AT_FIELD(tools.exits_left), -1);
    emit_jump(c, IF_EQUAL, when_due);
    return start;
}

static const uint8_t *count_down_with_register(struct code *c, const struct increments *increments)
{
    const struct increments less = {1, {{offsetof(struct thread, tools.exits_left), -1}}};
    const uint8_t *when_due = c->at;

    emit_load(c, RCX, at_spill(SPILL_SCRATCH));
    emit_way_to_engine(c);

    const uint8_t *start = c->at;
    emit_store(c, at_spill(SPILL_SCRATCH), RCX);
    emit_with_register(c, increments, RCX);
    emit_with_register(c, &less, RCX);
    emit_jump_if_rcx_zero(c, when_due);
    emit_load(c, RCX, at_spill(SPILL_SCRATCH));
    return start;
}

/* The flags can be overwritten if they can then be made again as they were. */
const uint8_t *increments_emit_side_exit(struct code *c, struct trace *trace,
                                         const struct exit *exit)
{
    struct code flags = {c->at};
    const uint8_t *start = c->at;
    struct increments increments;

    count_plan(trace, exit->step, &increments);

    /* Only so many fit within the reach of jrcxz. */
    bool counts_down =
        increments.count && increments.count <= 2 && hot_traces_count_down(trace, exit);

    if (!increments.count || trace->temporary_reg != NO_REG ||
        !emit_same_flags(&flags, trace, exit)) {
        if (counts_down)
            return count_down_with_register(c, &increments);
        emit_with_register(c, &increments, trace->temporary_reg);
        return start;
    }
    if (counts_down) {
        *c = flags;
        start = count_down_with_flags(c, &increments, start);
    } else {
        emit_with_flags(c, &increments);
    }
    emit_same_flags(c, trace, exit);
    return start;
}
