/* Emits traces, and the stubs that lead to them. */
#include "translator/arm64/call_log.h"
#include "translator/arm64/code_checks.h"
#include "translator/arm64/exclusives.h"
#include "translator/arm64/exits.h"
#include "translator/arm64/fixed_cpu.h"
#include "translator/arm64/indirect.h"
#include "translator/arm64/log_writer.h"
#include "translator/arm64/operands.h"
#include "translator/tools/counts.h"
#include "translator/tools/hooks.h"
#include "translator/tools/hot_traces.h"

/* A side exit of this chance has its counter in the trace. */
enum { LIKELY_EXIT = CERTAIN / 32 };

/* The state of emitting one trace. */
struct builder {
    struct trace *trace;
    const struct decoded_trace *decoded;
    struct logger log; /* its `trace` is NULL if nothing is logged */
};

static uint16_t offset_in_trace(const struct builder *b)
{
    return (uint16_t)(cache.next.at - cache.code - b->trace->code);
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

/* Notes the stack pointer, with which the function to count inside will return. */
static void emit_enter_inside(void)
{
    emit_add(X17, SP, 1);
    emit_subtract(X17, ZR, X17);
    emit_store(X17, X18, THREAD_OFFSET(tools.not_inside_stack));
}

static void emit_stop_before_atomic(const struct builder *b)
{
    emit_load(X17, X18, THREAD_OFFSET(turn.atomics.stops));
    exits_branch(OP_IF_NOT_ZERO | X17, exit_to_start(b, EXIT_BEFORE_ATOMIC), false);
    emit_load(X17, X18, THREAD_OFFSET(turn.atomics.stops_later));
    emit_store(X17, X18, THREAD_OFFSET(turn.atomics.stops));
}

/* A thread that is interrupted in this code has done nothing that it cannot do again. */
static void emit_start(struct builder *b)
{
    struct exit hook = exit_to_start(b, EXIT_HOOK);

    code_checks_emit(b->decoded, hook);
    if (turn_can_end_before(b->decoded->instructions))
        emit_stop_before_atomic(b);
    hook.step = hooks_of(b->decoded->steps);
    if (hook.step)
        emit_exit(hook);
    b->trace->hook_size = offset_in_trace(b);
    forget_scratch();
    if (b->decoded->inside.enters)
        emit_enter_inside();
    if (log_is_on() || call_log_is_needed(b->decoded))
        log_emit_check(exit_to_start(b, EXIT_LOG_FULL));
    if (log_is_on())
        b->log = log_begin(b->trace);
}

static void emit_conditional(struct builder *b, unsigned index)
{
    enum { OPPOSITE_CONDITION = 1, OPPOSITE_TEST = 1 << 24 };
    const struct instruction *in = &b->decoded->instructions[index];
    const struct step *step = &b->decoded->steps[index];
    const struct guide *guide = b->decoded->guide;
    bool is_taken = step->flags & STEP_TAKEN;
    struct exit exit = exit_to(b, EXIT_SIDE, is_taken ? instruction_end(in) : in->target);
    uint32_t word = in->word;

    if (b->log.trace)
        log_direction(&b->log, step, !is_taken, false);
    if (!in->reads_flags)
        word = with_field(word, FIELD_D, operand_read(field_of(word, FIELD_D), X17));
    if (is_taken)
        word ^= in->reads_flags ? OPPOSITE_CONDITION : OPPOSITE_TEST;
    exit.checks_limit = step_checks_limit(step, exit.target);
    exit.step = (uint8_t)index;
    exit.logged = (uint8_t)b->log.count;
    commit_next();
    exits_branch(word, exit, guide && guide->exit_chances[index] >= LIKELY_EXIT);
    if (b->log.trace)
        log_direction(&b->log, step, is_taken, true);
}

/* The trace goes on only if the branch goes where it is expected to. */
static void emit_guess(const struct builder *b, unsigned index)
{
    const struct instruction *in = &b->decoded->instructions[index];
    struct exit exit = exit_to(b, EXIT_WRONG_GUESS, in->pc);
    enum reg target = operand_read(branch_register(in), X17);

    exit.step = (uint8_t)index;
    emit_constant(X16, in->target);
    emit_subtract(X16, X16, target);
    exits_branch(OP_IF_NOT_ZERO | X16, exit, false);
}

/* It becomes the load with no offset that has the same size, from an address in x17. */
static void emit_load_of_literal(const struct instruction *in)
{
    static const uint32_t loads[2][4] = {{0xb9400000, 0xf9400000, 0xb9800000, 0xf9800000},
                                         {0xbd400000, 0xfd400000, 0x3dc00000, 0xfdc00000}};
    bool is_vector = bits_of(in->word, 26, 1);
    uint32_t word = with_field(loads[is_vector][bits_of(in->word, 30, 2)], FIELD_N, X17);
    enum reg to = field_of(in->word, FIELD_D);

    emit_constant(X17, in->target);
    commit_next();
    if (in->writes & RESERVED_REGISTERS) {
        emit_setting(word, X17);
        operand_write(to, X17);
    } else {
        emit(word | to);
    }
}

static void emit_plain(const struct instruction *in)
{
    uint64_t answer;

    if (in->kind == KIND_READ_SYSTEM && fixed_cpu_read(in->word, &answer)) {
        operand_write_constant(field_of(in->word, FIELD_D), answer);
        return;
    }
    if (in->stack_load) {
        emit_add(X17, SP, 0);
        emit_store(X17, X18, THREAD_OFFSET(tools.stacks.left_stack));
        emit_constant(X17, in->stack_load);
        emit_store(X17, X18, CPU_OFFSET(stack_load));
    }
    operands_emit_copy(in);
}

/* Unless it says otherwise, the first instruction that this emits commits the step. */
static void emit_instruction(struct builder *b, unsigned index)
{
    const struct instruction *in = &b->decoded->instructions[index];

    commit_next();
    switch (in->kind) {
    case KIND_ADDRESS:
        operand_write_constant(field_of(in->word, FIELD_D), in->target);
        break;
    case KIND_LOAD_LITERAL:
        emit_load_of_literal(in);
        break;
    case KIND_LOAD_EXCLUSIVE:
        exclusives_emit_load(in);
        break;
    case KIND_STORE_EXCLUSIVE:
        exclusives_emit_store(in);
        break;
    case KIND_CLEAR_EXCLUSIVE:
        exclusives_emit_clear();
        break;
    case KIND_CONDITIONAL:
        emit_conditional(b, index);
        break;
    case KIND_JUMP:
        if (in->is_guessed)
            emit_guess(b, index);
        break;
    case KIND_CALL:
        emit_constant(X30, instruction_end(in));
        break;
    case KIND_SYSCALL:
    case KIND_REQUEST:
        break;
    default:
        if (is_indirect_branch(in))
            indirect_emit_check(in);
        else
            emit_plain(in);
    }
}

static void emit_step(struct builder *b, unsigned index)
{
    const struct instruction *in = &b->decoded->instructions[index];
    struct step *step = &b->decoded->steps[index];
    const uint32_t *start = emit_place();

    step->offset = offset_in_trace(b);
    step->logged = (uint8_t)b->log.count;
    if (b->log.trace)
        log_instruction(&b->log, in, step);
    emit_instruction(b, index);
    step->borrowed = (uint8_t)(commit_place - start);
    if (b->log.trace)
        log_transfer(&b->log, in, step);
}

static void emit_end(struct builder *b)
{
    const struct decoded_trace *decoded = b->decoded;
    const struct instruction *last = last_instruction(decoded);
    struct exit exit = exit_to(b, exit_after(last), decoded->next);

    if (b->log.trace)
        log_finish(&b->log);
    emit_increments(b->trace, decoded->count);
    if (call_log_is_needed(decoded))
        call_log_emit(decoded);
    if (decoded->inside.calls_from_inlined) {
        emit_enter_inside();
        exit.is_inside = true;
    }
    if (is_indirect_branch(last)) {
        indirect_emit_branch(last, exit.is_inside);
        return;
    }
    exit.checks_limit = step_checks_limit(trace_last_step(b->trace), exit.target);
    emit_onward_exit(exit);
}

struct trace *arch_translate(uint64_t pc, bool is_inside, struct guide *guide,
                             enum sim_record_kind *refusal)
{
    static struct decoded_trace decoded;
    struct trace *trace = &cache.traces[cache.trace_count];
    struct builder b = {.trace = trace, .decoded = &decoded};
    uint32_t origin = guide ? trace_index(guide->trace) : 0;

    decoded.guide = guide;
    decode_trace(&decoded, pc, is_inside);
    if (!decoded.count) {
        *refusal = decoded.is_fetched ? SIM_UNKNOWN : 0;
        return NULL;
    }
    *trace = (struct trace){.code = (uint32_t)(cache.next.at - cache.code),
                            .first_step = cache.step_count,
                            .origin = origin,
                            .step_count = (uint8_t)decoded.count,
                            .counted_before = (uint8_t)decoded.count,
                            .is_entered_inside = is_inside,
                            .is_inside = is_inside || decoded.inside.enters,
                            .is_checked = decoded.is_checked,
                            .is_loop = decoded.next == pc};
    emit_start(&b);
    for (unsigned i = 0; i < decoded.count; i++)
        emit_step(&b, i);
    emit_end(&b);
    exits_finish(trace_entry(trace));
    trace->size = offset_in_trace(&b);
    cache_publish(trace);
    return trace;
}

uint32_t arch_emit_side_stub(uint32_t index)
{
    struct exit *exit = &cache.exits[index];
    struct trace *trace = &cache.traces[exit->trace];
    const uint8_t *stub = cache.next.at;
    uint32_t *when_due = NULL;

    if (log_is_on())
        log_end(trace, log_extent_of(exit));
    emit_increments(trace, exit->step);
    if (hot_traces_count_down(trace, exit)) {
        emit_increment(THREAD_OFFSET(tools.exits_left), -1);
        when_due = emit_branch(OP_IF_ZERO | X17);
    }

    const uint8_t *way_to_engine = cache_next_exit_code();
    uint32_t onward = emit_onward_exit((struct exit){
        .target = exit->target, .is_inside = exit->is_inside, .checks_limit = exit->checks_limit});

    if (when_due) {
        land_here(when_due);
        emit_jump(way_to_engine);
    }
    exits_finish(stub);
    exit->is_linked = true;
    arch_patch_jump(cache.code + exit->jump_end, false, stub);
    return onward;
}

/* A CPU ignores the top byte of a branch's target. */
void arch_finish_exit(struct thread *t, const struct exit *exit)
{
    if (exit->kind == EXIT_SIDE)
        log_end_stopped(t, &cache.traces[exit->trace], log_extent_of(exit));
    if (exit->kind == EXIT_UNWOUND || exit->kind == EXIT_LOOKUP ||
        exit->kind == EXIT_LOOKUP_AT_LIMIT)
        t->pc = (uint64_t)((int64_t)(cpu_of(t)->target << 8) >> 8);
}
