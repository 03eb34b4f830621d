#include "translator/x86/call_log.h"

#include "translator/tools/callgraph.h"
#include "translator/tools/counts.h"

/* A guess makes a return or a jump through a slot direct, but it is logged as what it is. */
static enum flow flow_to_log(const struct instruction *in)
{
    enum kind kind = in->is_guessed ? forms[in->form].kind : in->kind;

    if (kind == KIND_CALL || kind == KIND_INDIRECT_CALL)
        return FLOW_CALL;
    if (kind == KIND_RETURN)
        return FLOW_RETURN;
    return kind == KIND_INDIRECT_JUMP ? FLOW_INDIRECT_JUMP : FLOW_JUMP;
}

bool call_log_is_needed(const struct instruction *in, const struct step *step, uint64_t next)
{
    if (!probes.logs_calls)
        return false;
    if (instruction_is_indirect(in) || flow_to_log(in) == FLOW_RETURN)
        return true;
    /* `call 1f; 1: pop` only finds its own address. */
    if (in->kind == KIND_CALL)
        return in->is_guessed || next != instruction_end(in);
    if (!in->is_guessed)
        return callgraph_leaves_function(step, next);

    uint64_t start, size = callgraph_function_around(step, &start);
    return next - start >= size;
}

bool call_log_is_within_step(const struct instruction *in)
{
    return in->is_logged && !log_is_on() && (in->kind == KIND_CALL || in->kind == KIND_JUMP);
}

/* All entries are of one size, and each has this check, so the offset cannot pass 0. */
void call_log_emit_check(struct call_logger *log, unsigned index)
{
    struct code *c = log->code;
    struct exit exit = {.target = log->instructions[index].pc,
                        .resume = (uint32_t)(c->at - cache.code),
                        .trace = trace_index(log->trace),
                        .kind = EXIT_CALL_LOG_FULL,
                        .step = (uint8_t)index,
                        .is_inside = log->trace->is_inside};

    if (log_is_on())
        return;
    emit_load(c, RCX, AT_FIELD(tools.log_offset));
    emit_far_jump_if_rcx_zero(c, cache_add_exit(exit));
    log->holds_offset = true;
}

static struct address in_entry(size_t field)
{
    struct address address = at_register(RCX, (int64_t)field);

    address.segment = PREFIX_GS;
    return address;
}

#define IN_ENTRY(field) in_entry(offsetof(struct call_entry, field))

/*
 * Most indirect jumps stay within their function, as a switch's do, and are not logged. Only the
 * low 32 bits of the target are compared, which takes no second register.
 */
static uint8_t *emit_skip_within_function(struct code *c, const struct step *step)
{
    uint64_t start, size = callgraph_function_around(step, &start);
    struct address distance = at_register(RAX, (int32_t)-start);

    if (!size || size > INT32_MAX)
        return NULL;
    distance.is_short = true;
    emit_lea(c, RCX, distance);
    emit_not(c, RCX);
    emit_lea(c, RCX, at_register(RCX, (int64_t)size));
    emit_sign_of_rcx(c);
    return emit_skip_if_rcx_zero(c);
}

static void emit_target(struct code *c, uint64_t target)
{
    if (fits_32_bits((int64_t)target)) {
        emit_store_64(c, IN_ENTRY(target), (int32_t)target);
        return;
    }
    emit_constant(c, RAX, target);
    emit_store(c, IN_ENTRY(target), RAX);
}

/*
 * The thread's `cost` gets that of the whole trace at one place, and a side exit makes up for the
 * difference. So it is left at the negative of what an exit just here would add. Returns whether
 * the code has changed %rax.
 */
static bool emit_cost(struct call_logger *log, unsigned index)
{
    const struct step *steps = trace_steps(log->trace);
    unsigned done = index + 1, count = log->trace->step_count, first = log->logged_steps;
    bool is_counted =
        log->trace->counted_before <= index || !call_log_is_within_step(&log->instructions[index]);
    int64_t lacking =
        is_counted ? -count_cost_of(steps + done, count - done) : count_cost_of(steps, done);
    struct code *c = log->code;

    if (first) {
        emit_store_64(c, IN_ENTRY(cost), (int32_t)count_cost_of(steps + first, done - first));
    } else {
        emit_load(c, RAX, AT_FIELD(tools.cost));
        if (lacking)
            emit_lea(c, RAX, at_register(RAX, lacking));
        emit_store(c, IN_ENTRY(cost), RAX);
    }
    emit_store_64(c, AT_FIELD(tools.cost), (int32_t)-lacking);
    log->logged_steps = done;
    return !first;
}

void call_log_emit(struct call_logger *log, unsigned index)
{
    const struct instruction *in = &log->instructions[index];
    const struct step *step = &trace_steps(log->trace)[index];
    struct code *c = log->code;
    uint8_t *when_within =
        in->kind == KIND_INDIRECT_JUMP ? emit_skip_within_function(c, step) : NULL;

    if (when_within || !log->holds_offset)
        emit_load(c, RCX, AT_FIELD(tools.log_offset));
    log->holds_offset = false;
    if (instruction_is_indirect(in) || in->is_guessed)
        emit_store(c, IN_ENTRY(target), RAX);
    else
        emit_target(c, index + 1 < log->trace->step_count ? in[1].pc : log->next);
    emit_store(c, IN_ENTRY(stack), RSP);
    emit_store_32(c, IN_ENTRY(info), callgraph_entry_info(step, flow_to_log(in)));
    if (emit_cost(log, index) && instruction_is_indirect(in))
        emit_load(c, RAX, IN_ENTRY(target));
    emit_lea(c, RCX, at_register(RCX, sizeof(struct call_entry)));
    emit_store(c, AT_FIELD(tools.log_offset), RCX);
    if (when_within)
        land_here(c, when_within);
}
