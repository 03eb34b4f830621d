#include "translator/arm64/decoded_trace.h"

#include "translator/arm64/fixed_cpu.h"
#include "translator/arm64/log_writer.h"
#include "translator/arm64/stack_load.h"
#include "translator/base/user.h"
#include "translator/cache/code_reader.h"
#include "translator/cache/mappings.h"
#include "translator/tools/called.h"
#include "translator/tools/callgraph.h"
#include "translator/tools/counts.h"
#include "translator/tools/hooks.h"

/* Past this many instructions a trace ends at the next branch, as few runs get so far. */
enum { ENOUGH_STEPS = 10 };
/* A hot loop is copied once more while its trace is no longer, and this likely to go on. */
enum { UNROLLED_STEPS = 24, UNROLLED_CHANCE = CERTAIN / 4 * 3 };

#define RETURN_TO_X30 0xd65f03c0U
#define JUMP_TO_X17 0xd61f0220U

/* The program's signal handlers return to this code of the engine's, as a vDSO may be absent. */
static bool is_signal_return(uint64_t pc)
{
    return pc - (uint64_t)arch_signal_return < 2 * (uint64_t)INSTRUCTION_SIZE;
}

static enum fetch fetch(struct code_reader *reader, uint64_t pc, struct instruction *in)
{
    if (pc % INSTRUCTION_SIZE)
        return FETCH_FAILED;

    enum fetch state = is_signal_return(pc) ? FETCH_FIXED : code_reader_turn_to(reader, pc);

    if (state == FETCH_FAILED)
        return state;
    *in = decode(pc, *(const uint32_t *)pointer(pc));
    if (in->kind == KIND_SCALABLE)
        in->kind = fixed_cpu_hides_scalable() ? KIND_UNKNOWN : KIND_TRAP;
    return state;
}

/* A request is an `orr` that does nothing, after four rotations that add up to none. */
static void notice_request(struct instruction *in)
{
    static const uint32_t request[] = {0x93cc0d8c, 0x93cc358c, 0x93cccd8c, 0x93ccf58c, 0xaa0a014a};
    uint32_t words[ARRAY_SIZE(request)];

    if (in->word == request[ARRAY_SIZE(request) - 1] &&
        user_read(words, instruction_end(in) - sizeof(words), sizeof(words)) &&
        memcmp(words, request, sizeof(words)) == 0)
        in->kind = KIND_REQUEST;
}

/* Returns what the slot holds if the last instruction is the jump of a stub in the PLT, or 0. */
static uint64_t target_of_stub(const struct decoded_trace *decoded)
{
    const struct instruction *jump = &decoded->instructions[decoded->count];
    uint64_t target = 0;

    if (decoded->count >= 3 && jump->word == JUMP_TO_X17 && jump[-3].kind == KIND_ADDRESS &&
        jump[-2].access.base == X16 && mapping_at(jump[-3].target))
        user_read(&target, jump[-3].target + (uint64_t)jump[-2].access.offset, sizeof(target));
    return target;
}

/*
 * A hot trace expects a return to go back to its call, and a slot to keep its value. A turn can end
 * at a branch through a slot, so that then stays as it is.
 */
static void guess_target(struct decoded_trace *decoded, struct instruction *in)
{
    uint64_t target = 0;

    if (!decoded->guide || probes.logs_calls || !is_indirect_branch(in))
        return;
    if (in->word == RETURN_TO_X30 && decoded->depth)
        target = decoded->return_addresses[--decoded->depth];
    else if (!probes.ends_turns)
        target = target_of_stub(decoded);
    if (!target || !mapping_at(target) || !guide_may_guess(in->pc))
        return;
    in->is_guessed = in->kind != KIND_RETURN || !decoded->knows_x30;
    decoded->knows_x30 &= in->kind != KIND_RETURN;
    in->kind = KIND_JUMP;
    in->target = target;
}

enum exit_kind exit_after(const struct instruction *in)
{
    switch (in->kind) {
    case KIND_SYSCALL:
        return EXIT_SYSCALL;
    case KIND_REQUEST:
        return EXIT_REQUEST;
    /* Rust's spin loops, among others, wait with isb. */
    case KIND_PAUSE:
    case KIND_SYNCHRONIZE:
        return probes.ends_turns ? EXIT_PAUSE : EXIT_DIRECT;
    case KIND_READ_SYSTEM:
        return probes.counts_work && fixed_cpu_is_time_stamp(in->word) ? EXIT_TIME_STAMP
                                                                       : EXIT_DIRECT;
    default:
        return in->stack_load ? EXIT_STACK_SWITCH : EXIT_DIRECT;
    }
}

bool turn_can_end_before(const struct instruction *in)
{
    return probes.ends_turns &&
           (in->kind == KIND_LOAD_EXCLUSIVE || (in->access.loads && in->access.stores));
}

/* A CPU need notice changed code only at an isb, so a trace may go on past any store. */
static bool goes_straight_on(const struct instruction *in)
{
    return in->kind < KIND_SYNCHRONIZE && exit_after(in) == EXIT_DIRECT;
}

static uint64_t jump_target(const struct instruction *in)
{
    return in->kind == KIND_CONDITIONAL || in->kind == KIND_JUMP ? in->target : 0;
}

static bool mark_inside(struct decoded_trace *decoded, const struct instruction *in,
                        struct step *step)
{
    if (settings.options & SIM_SECTIONS) {
        step->flags |= decoded->inside.is_entered_inside ? 0 : STEP_UNCOUNTED;
        return true;
    }
    return inside_mark_step(&decoded->inside, step, !decoded->count,
                            in->kind == KIND_CALL || in->kind == KIND_INDIRECT_CALL,
                            jump_target(in));
}

/* A first trace takes only a branch back to its start, which is most likely a loop that goes on. */
static bool is_taken(const struct decoded_trace *decoded, const struct instruction *in,
                     const struct step *step)
{
    bool is_likely = decoded->guide ? guide_is_taken(decoded->guide, decoded->count - 1)
                                    : in->target == decoded->steps->pc;

    return is_likely || callgraph_leaves_function(step, in->target);
}

static bool has_passed(const struct decoded_trace *decoded, uint64_t pc)
{
    for (unsigned i = decoded->round_start; i < decoded->count; i++)
        if (decoded->steps[i].pc == pc)
            return true;
    return false;
}

/* Whether a hot trace goes on after a branch that it takes. */
static bool follows_hot(struct decoded_trace *decoded, const struct instruction *in)
{
    if (in->kind == KIND_CALL) {
        decoded->return_addresses[decoded->depth++] = instruction_end(in);
        decoded->knows_x30 = true;
        return !decoded->inside.calls_from_inlined && !probes.logs_calls;
    }
    if (in->target != decoded->steps->pc)
        return !has_passed(decoded, in->target);
    decoded->round_start = decoded->count;
    return decoded->count <= UNROLLED_STEPS && decoded->guide->chance >= UNROLLED_CHANCE;
}

/* Sets `decoded->next`, and returns whether the trace can go on there. */
static bool follow(struct decoded_trace *decoded, const struct instruction *in, struct step *step)
{
    bool is_long = !decoded->guide && decoded->count >= ENOUGH_STEPS;

    decoded->next = instruction_end(in);
    decoded->knows_x30 &= !(in->writes & register_bit(X30));
    if (!is_direct_branch(in))
        return goes_straight_on(in) && decoded->next != decoded->steps->pc;
    if (in->kind == KIND_CONDITIONAL && !is_taken(decoded, in, step))
        return !is_long && decoded->next != decoded->steps->pc;
    step->flags |= in->kind == KIND_CONDITIONAL ? STEP_TAKEN : 0;
    decoded->next = in->target;
    if (step_checks_limit(step, in->target) || decoded->is_checked)
        return false;
    if (decoded->guide)
        return follows_hot(decoded, in);
    return in->kind == KIND_JUMP && !is_long && in->target != decoded->steps->pc;
}

/* Returns false if the instruction has to start a trace of its own. */
static bool add_step(struct decoded_trace *decoded, struct instruction *in, uint16_t module)
{
    struct step *step = &decoded->steps[decoded->count];

    *step = (struct step){in->pc, in->type, .module = module, .length = INSTRUCTION_SIZE};
    if (decoded->count && (hooks_need_trace(step) || turn_can_end_before(in)))
        return false;
    notice_request(in);
    guess_target(decoded, in);
    in->stack_load = stack_load_of(decoded->instructions, decoded->count + 1);
    if (settings.options & SIM_INSIDE && !mark_inside(decoded, in, step))
        return false;
    if (called_is_wanted())
        called_mark_step(step, jump_target(in));
    decoded->count++;
    return true;
}

void decode_trace(struct decoded_trace *decoded, uint64_t pc, bool is_inside)
{
    struct code_reader reader = code_reader_at(pc);
    struct log_room room = {0};
    bool goes_on = true;

    decoded->steps = &cache.steps[cache.step_count];
    decoded->count = decoded->depth = decoded->round_start = 0;
    decoded->next = pc;
    decoded->inside = (struct inside_marks){.is_entered_inside = is_inside};
    decoded->leaves_function = decoded->knows_x30 = false;
    while (goes_on && decoded->count < MAX_STEPS) {
        struct instruction *in = &decoded->instructions[decoded->count];
        struct step *step = &decoded->steps[decoded->count];
        enum fetch state = fetch(&reader, decoded->next, in);

        if (!decoded->count) {
            decoded->is_fetched = state != FETCH_FAILED;
            decoded->is_checked = state == FETCH_CHANGING;
            decoded->is_settled = reader.is_settled;
            decoded->is_suspended = reader.is_suspended;
        }
        if (state == FETCH_FAILED || in->kind == KIND_UNKNOWN ||
            (state == FETCH_CHANGING && !decoded->is_checked) ||
            (decoded->is_settled && !reader.is_settled))
            return;
        if ((log_is_on() && !log_has_room(&room, in)) || !add_step(decoded, in, reader.module))
            return;
        goes_on = follow(decoded, in, step) &&
                  (!decoded->guide || (!decoded->is_checked &&
                                       guide_go_to(decoded->guide, decoded->next, decoded->count)));
        decoded->leaves_function = callgraph_leaves_function(step, decoded->next);
        goes_on &= !decoded->leaves_function;
    }
}
