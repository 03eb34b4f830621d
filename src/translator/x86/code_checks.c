#include "translator/x86/code_checks.h"

#include "translator/x86/exits.h"

static const uint8_t *add_exit(const struct trace *trace, enum exit_kind kind)
{
    return cache_add_exit((struct exit){.target = trace_steps(trace)->pc,
                                        .trace = trace_index(trace),
                                        .kind = kind,
                                        .is_inside = trace->is_entered_inside});
}

/* The pieces are aligned, in case the program has asked for faults on any access that is not. */
static void emit_comparisons(struct code *c, const struct decoded_trace *decoded,
                             const uint8_t *when_stale)
{
    uint64_t start = decoded->instructions[0].pc;
    uint8_t bytes[MAX_STEPS * MAX_LENGTH + 16];
    struct code copy = {bytes};

    for (unsigned i = 0; i < decoded->count && (!i || decoded->instructions[i].pc != start); i++)
        emit_bytes(&copy, decoded->instructions[i].bytes, decoded->instructions[i].length);
    emit_constant(c, RCX, start);
    for (int64_t at = 0, end = copy.at - bytes, size; at < end; at += size) {
        uint32_t expected;

        for (size = 4; (start + at) % size || at + size > end;)
            size /= 2;
        __builtin_memcpy(&expected, bytes + at, sizeof(expected));
        emit_compare(c, at_register(RCX, at), expected, (unsigned)size);
        emit_jump(c, IF_NOT_EQUAL, when_stale);
    }
}

static void emit_check_of_bytes(struct code *c, const struct trace *trace,
                                const struct decoded_trace *decoded)
{
    emit_borrow_pair(c);
    emit_save_flags(c);
    emit_comparisons(c, decoded, add_exit(trace, EXIT_STALE));
    if (!decoded->is_settled) {
        emit_add(c, AT_FIELD(checks_left), -1);
        emit_jump(c, IF_NEGATIVE, add_exit(trace, EXIT_BUSY));
    }
    emit_restore_flags(c);
    emit_constant(c, RCX, 0);
    emit_return_pair(c);
}

static void emit_check_of_page(struct code *c, const struct trace *trace, const void *is_suspended)
{
    emit_store(c, at_spill(SPILL_RCX), RCX);
    emit_constant(c, RCX, (uint64_t)is_suspended);
    emit_load(c, RCX, at_register(RCX, 0));

    uint8_t *when_runnable = emit_skip_if_rcx_zero(c);
    emit_jump(c, ALWAYS, add_exit(trace, EXIT_SUSPENDED));
    land_here(c, when_runnable);
    emit_load(c, RCX, at_spill(SPILL_RCX));
}

void code_checks_emit(struct code *c, const struct trace *trace,
                      const struct decoded_trace *decoded)
{
    if (decoded->is_suspended)
        emit_check_of_page(c, trace, decoded->is_suspended);
    if (decoded->is_checked)
        emit_check_of_bytes(c, trace, decoded);
}
