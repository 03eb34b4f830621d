#include "translator/x86/call_log.h"

#include "translator/tools/callgraph.h"

static const struct instruction *last_of(const struct decoded_trace *decoded)
{
    return &decoded->instructions[decoded->count - 1];
}

static bool is_indirect(const struct instruction *in)
{
    return in->kind >= KIND_INDIRECT_JUMP && in->kind <= KIND_RETURN;
}

bool call_log_is_needed(const struct decoded_trace *decoded)
{
    const struct instruction *last = last_of(decoded);

    if (!probes.logs_calls || instruction_needs_engine(last))
        return false;
    /* `call 1f; 1: pop` only finds its own address. */
    if (last->kind == KIND_CALL)
        return decoded->next != instruction_end(last);
    return is_indirect(last) || decoded->leaves_function;
}

void call_log_emit_check(struct code *c, struct trace *trace, bool follows_code)
{
    uint8_t *over = follows_code ? emit_skip(c) : NULL;
    const uint8_t *when_full = c->at;

    emit_load(c, RCX, at_spill(SPILL_RCX));
    emit_jump(c, ALWAYS,
              cache_add_exit((struct exit){.target = trace_steps(trace)->pc,
                                           .trace = trace_index(trace),
                                           .kind = EXIT_LOG_FULL,
                                           .is_inside = trace->is_entered_inside}));
    if (over)
        land_here(c, over);
    else
        trace->entry_offset = (uint8_t)(c->at - when_full);
    emit_store(c, at_spill(SPILL_RCX), RCX);
    emit_load_byte(c, RCX, at_thread(offsetof(struct thread, tools.log_offset) + 7));
    emit_jump_if_rcx_zero(c, when_full);
    emit_load(c, RCX, at_spill(SPILL_RCX));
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

static enum flow flow_to_log(const struct instruction *in)
{
    if (in->kind == KIND_CALL || in->kind == KIND_INDIRECT_CALL)
        return FLOW_CALL;
    if (in->kind == KIND_RETURN)
        return FLOW_RETURN;
    return in->kind == KIND_INDIRECT_JUMP ? FLOW_INDIRECT_JUMP : FLOW_JUMP;
}

void call_log_emit(struct code *c, const struct decoded_trace *decoded)
{
    const struct instruction *last = last_of(decoded);
    const struct step *step = &decoded->steps[decoded->count - 1];
    uint8_t *when_within =
        last->kind == KIND_INDIRECT_JUMP ? emit_skip_within_function(c, step) : NULL;

    if (!is_indirect(last)) {
        emit_store(c, at_spill(SPILL_RAX), RAX);
        emit_store(c, at_spill(SPILL_RCX), RCX);
        emit_constant(c, RAX, decoded->next);
    }
    emit_load(c, RCX, AT_FIELD(tools.log_offset));
    emit_store(c, IN_ENTRY(target), RAX);
    emit_store(c, IN_ENTRY(stack), RSP);
    emit_store_32(c, IN_ENTRY(info), entry_info(step, ENTRY_CALL, flow_to_log(last)));
    emit_load(c, RAX, AT_FIELD(tools.cost));
    emit_store(c, IN_ENTRY(cost), RAX);
    emit_constant(c, RAX, 0);
    emit_store(c, AT_FIELD(tools.cost), RAX);
    emit_load(c, RAX, is_indirect(last) ? IN_ENTRY(target) : at_spill(SPILL_RAX));
    emit_lea(c, RCX, at_register(RCX, sizeof(struct call_entry)));
    emit_store(c, AT_FIELD(tools.log_offset), RCX);
    if (!is_indirect(last))
        emit_load(c, RCX, at_spill(SPILL_RCX));
    if (when_within)
        land_here(c, when_within);
}
