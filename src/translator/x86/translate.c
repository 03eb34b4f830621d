/* Emits traces, and the stubs that lead to them. */
#include "translator/tools/hooks.h"
#include "translator/x86/call_log.h"
#include "translator/x86/code_checks.h"
#include "translator/x86/exits.h"
#include "translator/x86/increments.h"
#include "translator/x86/landings.h"
#include "translator/x86/log_writer.h"
#include "translator/x86/protection_keys.h"
#include "translator/x86/stack_load.h"
#include "translator/x86/turn_probes.h"

/* The state of emitting one trace. */
struct builder {
    struct code *code;
    struct trace *trace;
    const struct decoded_trace *decoded;
    struct logger log; /* its `trace` is NULL if nothing is logged */
    struct call_logger calls;
};

static uint16_t offset_in_trace(const struct builder *b)
{
    return (uint16_t)(b->code->at - cache.code - b->trace->code);
}

static struct exit exit_to(const struct builder *b, enum exit_kind kind, uint64_t target)
{
    return (struct exit){.target = target,
                         .trace = trace_index(b->trace),
                         .kind = kind,
                         .is_inside = b->trace->is_inside};
}

static struct exit exit_to_start(const struct builder *b, enum exit_kind kind)
{
    struct exit exit = exit_to(b, kind, b->decoded->steps->pc);

    exit.is_inside = b->trace->is_entered_inside;
    return exit;
}

static void emit_hook(struct builder *b)
{
    struct exit exit = exit_to_start(b, EXIT_HOOK);

    exit.step = hooks_of(b->decoded->steps);
    if (exit.step)
        emit_jump(b->code, ALWAYS, cache_add_exit(exit));
    b->trace->hook_size = offset_in_trace(b);
}

/* Notes the stack pointer, above which the function to count inside has returned. */
static void emit_enter_inside(struct code *c)
{
    emit_store(c, at_spill(SPILL_SCRATCH), R11);
    emit_move(c, R11, RSP);
    emit_not(c, R11);
    emit_store(c, AT_FIELD(tools.not_inside_stack), R11);
    emit_load(c, R11, at_spill(SPILL_SCRATCH));
}

/* %rsp less the noted one, less 1, plus `more`. */
static void emit_stack_height(struct code *c, int more)
{
    emit_load(c, RCX, AT_FIELD(tools.not_inside_stack));
    emit_lea(c, RCX, (struct address){more, .base = RSP, .index = RCX});
}

/*
 * The function's own return is dealt with here. Anything else above its frame goes to the engine.
 */
static void emit_lookup_inside(struct code *c, const struct instruction *branch)
{
    emit_stack_height(c, 0);
    emit_sign_of_rcx(c);

    uint8_t *when_above = emit_skip_if_rcx_zero(c);
    turn_probes_emit_lookup(c, branch, true);
    land_here(c, when_above);
    emit_stack_height(c, 1 - (int)sizeof(uint64_t));

    uint8_t *when_returned = emit_skip_if_rcx_zero(c);
    emit_jump(c, ALWAYS, cache.unwound);
    land_here(c, when_returned);
    landings_emit_lookup(c, false);
}

static bool returns_within_trace(const struct builder *b, const struct instruction *call)
{
    for (const struct instruction *in = call; ++in < b->decoded->instructions + b->decoded->count;)
        if (in->is_guessed && branch_target(in) == instruction_end(call))
            return true;
    return false;
}

static void emit_push_return_address(struct builder *b, const struct instruction *in)
{
    uint64_t address = instruction_end(in);
    struct code *c = b->code;

    if (!returns_within_trace(b, in))
        landings_emit_prefetch(c, address, b->trace->is_inside);
    if (fits_32_bits((int64_t)address))
        emit_push_32(c, (int32_t)address);
    else
        emit_push_from(c, cache_add_constant(address));
}

/*
 * Leaves the target in %rax. Nothing of the program's changes before the last thing that can fault.
 */
static void emit_indirect(struct builder *b, unsigned index)
{
    const struct instruction *in = &b->decoded->instructions[index];
    struct address address = in->address;
    struct code *c = b->code;

    b->decoded->steps[index].flags |= STEP_BORROWS_PAIR;
    emit_borrow_pair(c);
    if (in->kind == KIND_RETURN) {
        if (in->is_logged)
            call_log_emit_check(&b->calls, index);
        emit_pop(c, RAX);
        if (in->immediate)
            emit_lea(c, RSP, at_register(RSP, (uint16_t)in->immediate));
        return;
    }
    if (in->is_rip_relative) {
        emit_constant(c, RAX, (uint64_t)address.displacement);
        address.base = RAX;
        address.displacement = 0;
    }
    if (in->has_address)
        emit_load(c, RAX, address);
    else if (in->rm != RAX)
        emit_move(c, RAX, in->rm);
    if (in->is_logged)
        call_log_emit_check(&b->calls, index);
    if (in->kind == KIND_INDIRECT_CALL)
        emit_push_return_address(b, in);
}

/* No turn can end after the trace's early test. */
static bool checks_limit(const struct builder *b, unsigned index, uint64_t target)
{
    return (!b->decoded->limit_test || index < b->decoded->limit_test) &&
           step_checks_limit(&b->decoded->steps[index], target);
}

static void emit_side_exit(struct builder *b, enum condition condition, unsigned index)
{
    const struct instruction *in = &b->decoded->instructions[index];
    bool stays_if_taken = b->decoded->steps[index].flags & STEP_TAKEN;
    struct exit exit =
        exit_to(b, EXIT_SIDE, stays_if_taken ? instruction_end(in) : branch_target(in));

    exit.checks_limit = checks_limit(b, index, exit.target);
    exit.step = (uint8_t)index;
    exit.logged = (uint8_t)b->log.count;
    emit_exit(b->code, condition, exit);
}

/* Returns whether it has also emitted the trace's final exit. */
static bool emit_conditional(struct builder *b, unsigned index)
{
    const struct instruction *in = &b->decoded->instructions[index];
    const struct step *step = &b->decoded->steps[index];
    bool is_taken = step->flags & STEP_TAKEN;
    enum condition condition = in->opcode & 15;
    struct code *c = b->code;

    /* A loop that is already counted closes with one jump. */
    if (in->kind == KIND_CONDITIONAL && is_taken && index + 1 == b->decoded->count &&
        b->trace->counted_before <= index && !checks_limit(b, index, b->decoded->next) &&
        !in->is_logged) {
        emit_exit(c, condition, exit_to(b, EXIT_DIRECT, b->decoded->next));
        emit_side_exit(b, ALWAYS, index);
        return true;
    }
    if (b->log.trace)
        log_direction(&b->log, step, !is_taken, false);
    if (in->kind == KIND_CONDITIONAL) {
        emit_side_exit(b, condition ^ is_taken, index);
    } else {
        uint8_t *to_stay = emit_skip_like(c, in);

        if (!is_taken) {
            uint8_t *when_taken = to_stay;

            to_stay = emit_skip(c);
            land_here(c, when_taken);
        }
        emit_side_exit(b, ALWAYS, index);
        land_here(c, to_stay);
    }
    if (b->log.trace)
        log_direction(&b->log, step, is_taken, true);
    return false;
}

/* The trace goes on only if the branch goes where it is expected to. */
static void emit_guess(struct builder *b, unsigned index)
{
    const struct instruction *in = &b->decoded->instructions[index];
    struct exit exit = exit_to(b, EXIT_WRONG_GUESS, in->pc);
    bool is_return = forms[in->form].kind == KIND_RETURN;
    struct code *c = b->code;

    exit.step = (uint8_t)index;
    b->calls.holds_offset = false;
    if (!is_return)
        emit_constant(c, RAX, (uint64_t)in->address.displacement);
    emit_load(c, RAX, at_register(is_return ? RSP : RAX, 0));
    landings_emit_guess(c, branch_target(in), cache_add_exit(exit));
    if (is_return)
        emit_lea(c, RSP, at_register(RSP, sizeof(uint64_t)));
}

/* A call or a jump that is guessed, or that is logged here. */
static void emit_direct_with_pair(struct builder *b, unsigned index)
{
    const struct instruction *in = &b->decoded->instructions[index];

    b->decoded->steps[index].flags |= STEP_BORROWS_PAIR;
    emit_borrow_pair(b->code);
    if (in->is_logged)
        call_log_emit_check(&b->calls, index);
    if (index == b->trace->counted_before)
        increments_emit_with_register(b->code, b->trace, RAX);
    if (in->is_guessed)
        emit_guess(b, index);
    if (in->kind == KIND_CALL)
        emit_push_return_address(b, in);
    if (in->is_logged)
        call_log_emit(&b->calls, index);
    emit_return_pair(b->code);
}

/* For a last step that may lead into the next function, or that does so on a condition. */
static void emit_check_of_call_log(struct builder *b, unsigned index)
{
    emit_borrow_pair(b->code);
    call_log_emit_check(&b->calls, index);
    emit_return_pair(b->code);
    b->calls.holds_offset = false;
}

static void emit_plain(struct builder *b, const struct instruction *in, struct step *step)
{
    if (in->is_repeated)
        turn_probes_emit_repeat(b->code, in);
    if (in->is_repeated && instruction_needs_engine(in)) {
        emit_store(b->code, AT_CPU(repeats), RCX);
        b->trace->repeat_offset = offset_in_trace(b);
    }
    if (in->stack_load)
        stack_load_emit(b->code, in->stack_load);
    step->borrowed = emit_copy(b->code, in);
    if (in->traits & TRAIT_COMPARES && !in->has_address)
        step->flags |= STEP_COMPARES;
}

/* Returns whether it has also emitted the trace's final exit. */
static bool emit_step(struct builder *b, unsigned index)
{
    const struct instruction *in = &b->decoded->instructions[index];
    struct step *step = &b->decoded->steps[index];

    step->offset = offset_in_trace(b);
    step->logged = (uint8_t)b->log.count;
    if (in->is_guessed || call_log_is_within_step(in)) {
        emit_direct_with_pair(b, index);
        return false;
    }
    if (in->is_logged && !instruction_is_indirect(in) && !b->log.trace)
        emit_check_of_call_log(b, index);
    if (index == b->trace->counted_before)
        increments_emit_before(b->code, b->trace, in);
    if (index && index == b->decoded->limit_test)
        turn_probes_emit_early_test(b->code, exit_to(b, EXIT_NEAR_LIMIT, in->pc), index,
                                    overwrites_flags(in));
    if (b->log.trace)
        log_instruction(&b->log, in, step);
    if (in->kind == KIND_PLAIN || in->kind == KIND_TRAP || in->kind == KIND_XGETBV) {
        emit_plain(b, in, step);
    } else if (in->kind == KIND_CONDITIONAL || in->kind == KIND_LOOP) {
        return emit_conditional(b, index);
    } else if (in->kind == KIND_CALL) {
        emit_push_return_address(b, in);
    } else if (instruction_is_indirect(in)) {
        emit_indirect(b, index);
    }
    if (b->log.trace && index + 1 < b->decoded->count)
        log_transfer(&b->log, step, in[1].pc);
    return false;
}

static enum exit_kind exit_after(const struct instruction *last)
{
    if (last->kind == KIND_SYSCALL)
        return EXIT_SYSCALL;
    if (last->kind == KIND_REQUEST)
        return EXIT_REQUEST;
    if (last->stack_load)
        return EXIT_STACK_SWITCH;
    if (turn_probes_exit_after(last) != EXIT_DIRECT)
        return turn_probes_exit_after(last);
    return instruction_needs_engine(last) ? EXIT_EMULATE : EXIT_DIRECT;
}

static void emit_last_call_entry(struct builder *b, const struct instruction *last)
{
    b->calls.holds_offset &= b->trace->counted_before < b->decoded->count;
    if (!instruction_is_indirect(last))
        emit_borrow_pair(b->code);
    call_log_emit(&b->calls, b->decoded->count - 1);
    if (!instruction_is_indirect(last))
        emit_return_pair(b->code);
}

static void emit_end(struct builder *b)
{
    const struct decoded_trace *decoded = b->decoded;
    const struct instruction *last = &decoded->instructions[decoded->count - 1];
    struct exit exit = exit_to(b, exit_after(last), decoded->next);
    struct code *c = b->code;

    if (b->trace->counted_before == decoded->count)
        increments_emit_with_register(
            c, b->trace, instruction_is_indirect(last) ? RCX : b->trace->temporary_reg);
    if (b->log.trace) {
        log_transfer(&b->log, &decoded->steps[decoded->count - 1],
                     instruction_is_indirect(last) ? 0 : decoded->next);
        log_finish(&b->log);
    }
    if (last->is_logged && !call_log_is_within_step(last))
        emit_last_call_entry(b, last);
    if (decoded->inside.calls_from_inlined) {
        emit_enter_inside(c);
        exit.is_inside = true;
    }
    if (instruction_is_indirect(last) && b->trace->is_inside && last->kind != KIND_INDIRECT_CALL)
        emit_lookup_inside(c, last);
    else if (instruction_is_indirect(last))
        turn_probes_emit_lookup(c, last, exit.is_inside);
    else if (exit.kind != EXIT_DIRECT)
        emit_jump(c, ALWAYS, cache_add_exit(exit));
    else if (checks_limit(b, decoded->count - 1, exit.target))
        turn_probes_emit_exit(c, exit);
    else
        emit_exit(c, ALWAYS, exit);
}

static enum sim_record_kind refusal_for(const struct instruction *in)
{
    /* The CPU faults at the branch to such an address, and the engine no longer knows which. */
    if ((int64_t)(in->pc << 16) >> 16 != (int64_t)in->pc)
        return SIM_WILD_BRANCH;
    if (in->kind == KIND_UNKNOWN)
        return 0;
    return in->kind == KIND_USES_GS ? SIM_USES_GS : SIM_UNKNOWN;
}

struct trace *arch_translate(uint64_t pc, bool is_inside, struct guide *guide,
                             enum sim_record_kind *refusal)
{
    static struct decoded_trace decoded;
    struct trace *trace = &cache.traces[cache.trace_count];
    struct builder b = {.code = &cache.next, .trace = trace, .decoded = &decoded};
    bool has_ended = false;

    *trace = (struct trace){.code = (uint32_t)(cache.next.at - cache.code),
                            .first_step = cache.step_count,
                            .origin = guide ? trace_index(guide->trace) : 0,
                            .log_reg = NO_REG,
                            .temporary_reg = NO_REG,
                            .is_entered_inside = is_inside};
    decoded.guide = guide;

    uint32_t rights = protection_keys_open();
    decode_trace(&decoded, pc, is_inside);
    protection_keys_restore(rights);
    if (!decoded.count) {
        *refusal = refusal_for(decoded.instructions);
        return NULL;
    }
    trace->step_count = (uint8_t)decoded.count;
    trace->counted_before = (uint8_t)increments_choose_place(&decoded);
    trace->is_inside = is_inside || decoded.inside.enters;
    trace->is_checked = decoded.is_checked;
    trace->is_loop = decoded.next == pc;
    b.calls = (struct call_logger){b.code, trace, decoded.instructions, decoded.next};
    code_checks_emit(b.code, trace, &decoded);
    if (turn_can_end_before(decoded.instructions))
        turn_probes_emit_stop(b.code, exit_to_start(&b, EXIT_BEFORE_ATOMIC));
    emit_hook(&b);
    if (decoded.inside.enters)
        emit_enter_inside(b.code);
    if (log_is_on())
        b.log = log_begin(b.code, trace, decoded.registers, offset_in_trace(&b) != 0);
    for (unsigned i = 0; i < decoded.count; i++)
        has_ended = emit_step(&b, i);
    if (!has_ended)
        emit_end(&b);
    trace->size = offset_in_trace(&b);
    cache_publish(trace);
    return trace;
}

uint32_t arch_emit_side_stub(uint32_t index)
{
    struct exit *exit = &cache.exits[index];
    struct trace *trace = &cache.traces[exit->trace];
    const uint8_t *stub = increments_emit_side_exit(&cache.next, trace, exit);

    if (trace->log_reg != NO_REG)
        log_end(&cache.next, trace, log_extent_of(exit));

    struct exit next = {.target = exit->target, .trace = exit->trace, .is_inside = exit->is_inside};
    uint32_t onward =
        exit->checks_limit ? turn_probes_emit_exit(&cache.next, next) : emit_stub_exit(next);
    exit->is_linked = true;
    arch_patch_jump(cache.code + exit->jump_end, exit->is_conditional, stub);
    return onward;
}
