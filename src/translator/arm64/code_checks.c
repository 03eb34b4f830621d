#include "translator/arm64/code_checks.h"

#include "translator/arm64/exits.h"

/* Such a trace follows no branch, so its words lie in a row. Two are compared at once. */
static unsigned words_at(const struct decoded_trace *decoded, unsigned index)
{
    return decoded->instructions[index].pc % sizeof(uint64_t) || index + 1 == decoded->count ? 1
                                                                                             : 2;
}

/* Returns the first of the values to compare with. */
static const uint64_t *emit_expected_words(const struct decoded_trace *decoded)
{
    const struct instruction *in = decoded->instructions;
    uint32_t *over = emit_branch(OP_JUMP);

    for (unsigned i = 0; i < decoded->count; i += words_at(decoded, i))
        emit_literal(in[i].word | (words_at(decoded, i) == 2 ? (uint64_t)in[i + 1].word << 32 : 0));
    land_here(over);
    return (const uint64_t *)(over + 1);
}

/* A load of the program's words goes to x17. arch_abandon_read() relies on that. */
static void emit_comparisons(const struct decoded_trace *decoded, struct exit when_stale)
{
    const uint64_t *expected = emit_expected_words(decoded);

    for (unsigned i = 0; i < decoded->count; i += words_at(decoded, i)) {
        uint64_t pc = decoded->instructions[i].pc;

        emit_constant(X17, pc - pc % PAGE);
        if (words_at(decoded, i) == 2)
            emit_load(X17, X17, pc % PAGE);
        else
            emit_load_32(X17, X17, pc % PAGE);
        emit_aim(emit_load_literal(X16), expected++);
        emit_subtract(X17, X17, X16);
        if (i)
            exits_branch_again(OP_IF_NOT_ZERO | X17);
        else
            exits_branch(OP_IF_NOT_ZERO | X17, when_stale, false);
    }
}

void code_checks_emit(const struct decoded_trace *decoded, struct exit exit)
{
    if (decoded->is_suspended) {
        exit.kind = EXIT_SUSPENDED;
        emit_constant(X17, (uint64_t)decoded->is_suspended);
        emit_load(X17, X17, 0);
        exits_branch(OP_IF_NOT_ZERO | X17, exit, false);
    }
    if (!decoded->is_checked)
        return;
    exit.kind = EXIT_STALE;
    emit_comparisons(decoded, exit);
    if (!decoded->is_settled) {
        exit.kind = EXIT_BUSY;
        emit_increment(THREAD_OFFSET(checks_left), -1);
        exits_branch(OP_IF_NEGATIVE | X17, exit, false);
    }
}
