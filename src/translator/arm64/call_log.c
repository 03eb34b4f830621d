#include "translator/arm64/call_log.h"

#include "translator/arm64/emit.h"
#include "translator/arm64/indirect.h"
#include "translator/arm64/log_writer.h"
#include "translator/arm64/stack_load.h"
#include "translator/tools/callgraph.h"

bool call_log_is_needed(const struct decoded_trace *decoded)
{
    const struct instruction *last = last_instruction(decoded);

    if (!probes.logs_calls || exit_after(last) != EXIT_DIRECT)
        return false;
    /* A call of the next instruction only finds its own address. */
    if (last->kind == KIND_CALL)
        return decoded->next != instruction_end(last);
    return is_indirect_branch(last) || decoded->leaves_function;
}

/* Most indirect jumps stay within their function, as a switch's do, and are not logged. */
static uint32_t *emit_skip_within_function(const struct instruction *jump, const struct step *step)
{
    uint64_t start, size = callgraph_function_around(step, &start);

    if (!size || size >= 16 * MIB)
        return NULL;
    emit_constant(X16, start);
    emit_subtract(X17, indirect_emit_target(jump, X17), X16);

    uint32_t *when_below = emit_branch(OP_IF_NEGATIVE | X17);
    emit_add(X17, X17, -(int64_t)size);

    uint32_t *when_within = emit_branch(OP_IF_NEGATIVE | X17);
    land_here(when_below);
    return when_within;
}

static enum flow flow_to_log(const struct instruction *in)
{
    if (in->kind == KIND_CALL || in->kind == KIND_INDIRECT_CALL)
        return FLOW_CALL;
    if (in->kind == KIND_RETURN)
        return FLOW_RETURN;
    return in->kind == KIND_INDIRECT_JUMP ? FLOW_INDIRECT_JUMP : FLOW_JUMP;
}

/* The stack pointer is logged as if calls pushed their return addresses, and returns popped them.
 */
static int64_t depth_of_stack(const struct instruction *in)
{
    bool has_returned = indirect_is_like_return(in) ||
                        (in->kind == KIND_INDIRECT_JUMP && stack_load_is_ended_by(in));

    return has_returned ? 0 : (int64_t)arch_return_address_depth();
}

#define IN_ENTRY(field) X16, offsetof(struct call_entry, field)

void call_log_emit(const struct decoded_trace *decoded)
{
    const struct instruction *last = last_instruction(decoded);
    const struct step *step = &decoded->steps[decoded->count - 1];
    uint32_t *when_within =
        last->kind == KIND_INDIRECT_JUMP ? emit_skip_within_function(last, step) : NULL;

    log_emit_pointer();
    if (!is_indirect_branch(last))
        emit_constant(X17, decoded->next);
    emit_store(is_indirect_branch(last) ? indirect_emit_target(last, X17) : X17, IN_ENTRY(target));
    emit_add(X17, SP, -depth_of_stack(last));
    emit_store(X17, IN_ENTRY(stack));
    emit_constant(X17, callgraph_entry_info(step, flow_to_log(last)));
    emit_store_32(X17, IN_ENTRY(info));
    emit_load(X17, X18, THREAD_OFFSET(tools.cost));
    emit_store(X17, IN_ENTRY(cost));
    emit_store(ZR, X18, THREAD_OFFSET(tools.cost));
    log_emit_advance(sizeof(struct call_entry));
    if (when_within)
        land_here(when_within);
}
