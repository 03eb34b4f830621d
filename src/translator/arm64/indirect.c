#include "translator/arm64/indirect.h"

#include "translator/arm64/exits.h"
#include "translator/arm64/landings.h"
#include "translator/arm64/operands.h"
#include "translator/tools/probes.h"

#define OP_AUTHENTICATE 0xdac11000U /* autia */

enum { USES_KEY_B = 1 << 10, AUTHENTICATES = 1 << 11, HAS_MODIFIER = 1 << 24 };

/* A CPU that faults for a wrong signature does so here. Any other spoils the address. */
static void emit_authentication(const struct instruction *in)
{
    enum reg modifier = in->kind == KIND_RETURN ? SP : X16;

    emit_move(X17, operand_read(branch_register(in), X17));
    if (in->word & HAS_MODIFIER)
        modifier = operand_read(field_of(in->word, FIELD_D), X16);
    else if (in->kind != KIND_RETURN)
        emit_constant(X16, 0);
    commit_next();
    emit_setting(with_field(OP_AUTHENTICATE | (in->word & USES_KEY_B), FIELD_N, modifier), X17);
    emit_store(X17, X18, CPU_OFFSET(target));
}

void indirect_emit_check(const struct instruction *in)
{
    if (in->word & AUTHENTICATES)
        emit_authentication(in);
}

enum reg indirect_emit_target(const struct instruction *in, enum reg scratch)
{
    if (!(in->word & AUTHENTICATES))
        return operand_read(branch_register(in), scratch);
    emit_load(scratch, X18, CPU_OFFSET(target));
    return scratch;
}

static void emit_lookup(const struct instruction *in, bool is_inside)
{
    if (probes.ends_turns && in->kind != KIND_RETURN) {
        emit_load(X17, X18, THREAD_OFFSET(turn.work));
        exits_branch(OP_IF_NOT_NEGATIVE | X17,
                     (struct exit){.kind = EXIT_LOOKUP_AT_LIMIT,
                                   .is_inside = is_inside,
                                   .checks_limit = true},
                     false);
    }
    landings_emit_lookup(is_inside);
}

/*
 * The function to count inside returns with the stack pointer that it began with, and makes a tail
 * call with that too. Any branch from further up goes to the engine.
 */
static void emit_lookup_inside(const struct instruction *in)
{
    bool may_return = indirect_is_like_return(in);

    emit_load(X17, X18, THREAD_OFFSET(tools.not_inside_stack));
    emit_add_extended(X17, SP, X17, EXTEND_NONE, 0);
    emit_add(X17, X17, may_return);

    uint32_t *when_left = emit_branch(OP_IF_NOT_NEGATIVE | X17);
    emit_lookup(in, true);
    land_here(when_left);
    if (may_return) {
        uint32_t *when_above = emit_branch(OP_IF_NOT_ZERO | X17);

        landings_emit_lookup(false);
        land_here(when_above);
    }
    emit_jump(cache.unwound);
}

void indirect_emit_branch(const struct instruction *in, bool is_inside)
{
    emit_move(X16, indirect_emit_target(in, X16));
    if (in->kind == KIND_INDIRECT_CALL)
        emit_constant(X30, instruction_end(in));
    if (is_inside && in->kind != KIND_INDIRECT_CALL)
        emit_lookup_inside(in);
    else
        emit_lookup(in, is_inside);
}
