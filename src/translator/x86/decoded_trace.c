#include "translator/x86/decoded_trace.h"

#include <sys/mman.h>

#include "translator/cache/code_reader.h"
#include "translator/cache/pages.h"
#include "translator/tools/called.h"
#include "translator/tools/callgraph.h"
#include "translator/tools/counts.h"
#include "translator/tools/hooks.h"
#include "translator/x86/call_log.h"
#include "translator/x86/log_writer.h"
#include "translator/x86/stack_load.h"
#include "translator/x86/turn_probes.h"

/* Past this many instructions a trace ends at the next branch, as few runs get so far. */
enum { ENOUGH_STEPS = 10 };
/* The same for the models, which have no hot traces, and pay for each run of a trace. */
enum { ENOUGH_LOGGED_STEPS = 24 };

enum { UNROLLED_STEPS = 24 };

static enum fetch fetch(struct code_reader *reader, uint64_t pc, struct instruction *in)
{
    enum fetch state = code_reader_turn_to(reader, pc);
    size_t in_page = PAGE - pc % PAGE;

    in->pc = pc;
    in->kind = KIND_UNKNOWN;
    if (state == FETCH_FAILED)
        return state;
    if (in_page >= 16) {
        __builtin_memcpy(in->bytes, pointer(pc), 16);
        decode(in);
        return state;
    }

    size_t missing = copy_until_fault(in->bytes, pointer(pc), in_page);
    missing += copy_until_fault(in->bytes + in_page, pointer(pc + in_page), 16 - in_page);
    memset(in->bytes + 16 - missing, 0, missing);
    decode(in);
    if (in->length <= in_page)
        return state;

    enum fetch rest = code_reader_turn_to(reader, pc + in_page);
    if (rest == FETCH_FAILED)
        in->kind = KIND_UNKNOWN;
    return rest == FETCH_FAILED ? rest : MAX(state, rest);
}

/* A request is an exchange that does nothing, after four rotations that add up to none. */
static void notice_request(struct instruction *in)
{
    static const uint8_t request[] = {0x48, 0xc1, 0xc7, 0x03, 0x48, 0xc1, 0xc7, 0x0d, 0x48, 0xc1,
                                      0xc7, 0x3d, 0x48, 0xc1, 0xc7, 0x33, 0x48, 0x87, 0xdb};
    uint8_t bytes[sizeof(request)];

    if (in->opcode == 0x87 && in->reg == RBX && in->rm == RBX &&
        !copy_until_fault(bytes, pointer(instruction_end(in) - sizeof(bytes)), sizeof(bytes)) &&
        memcmp(bytes, request, sizeof(bytes)) == 0)
        in->kind = KIND_REQUEST;
}

static void make_direct(struct instruction *in, uint64_t target)
{
    in->kind = in->kind == KIND_INDIRECT_CALL ? KIND_CALL : KIND_JUMP;
    in->immediate = (int64_t)(target - instruction_end(in));
}

static bool is_through_slot(const struct instruction *in)
{
    return (in->kind == KIND_INDIRECT_JUMP || in->kind == KIND_INDIRECT_CALL) &&
           in->is_rip_relative && !in->address.segment &&
           in->address.displacement % (int64_t)sizeof(uint64_t) == 0;
}

/* A branch through a slot that cannot be written, as in a finished GOT, is as good as direct. */
static void resolve_slot(struct instruction *in)
{
    uint64_t slot = (uint64_t)in->address.displacement, target;

    if (!is_through_slot(in))
        return;

    const struct mapping *mapping = mapping_at(slot);
    if (!mapping || mapping->is_shared || mapping->protection != PROT_READ ||
        copy_until_fault(&target, pointer(slot), sizeof(target)))
        return;
    page_add_trace(slot, cache.trace_count);
    make_direct(in, target);
}

/*
 * Returns whether a hot trace can go on past a place where a turn could end. It can if it has had a
 * place at which to find out that the turn outlasts the whole trace. A thread for which that is
 * not so goes on in other traces, and must have got further by then.
 */
static bool test_limit_early(struct decoded_trace *decoded)
{
    for (unsigned i = decoded->count; i-- > 1 && !decoded->limit_test && !log_is_on();)
        if (overwrites_flags(&decoded->instructions[i]))
            decoded->limit_test = i;
    /* A test that keeps the flags is slower, but less so than the end of the trace. */
    if (!decoded->limit_test && decoded->count > 1 && !log_is_on() && !probes.logs_calls &&
        !decoded->instructions[decoded->count - 1].is_guessed)
        decoded->limit_test = decoded->count - 1;
    return decoded->limit_test;
}

/* A hot trace expects a return to go back to its call, and a slot to keep its value. */
static void guess_target(struct decoded_trace *decoded, struct instruction *in)
{
    uint64_t target = 0;

    in->is_guessed = false;
    if (!decoded->guide)
        return;
    if (in->kind == KIND_RETURN && decoded->depth && !in->immediate)
        target = decoded->return_addresses[--decoded->depth];
    else if (is_through_slot(in) && mapping_at((uint64_t)in->address.displacement) &&
             (!probes.ends_turns || test_limit_early(decoded)))
        copy_until_fault(&target, pointer((uint64_t)in->address.displacement), sizeof(target));
    in->is_guessed = target && mapping_at(target) && guide_may_guess(in->pc);
    if (in->is_guessed)
        make_direct(in, target);
}

bool instruction_needs_engine(const struct instruction *in)
{
    return (in->kind >= KIND_SYSCALL && in->kind <= KIND_REQUEST) || in->stack_load ||
           (in->is_repeated && probes.reports_repeats) || turn_probes_exit_after(in) != EXIT_DIRECT;
}

static bool is_direct_branch(const struct instruction *in)
{
    return in->kind >= KIND_CONDITIONAL && in->kind <= KIND_CALL;
}

static bool mark_inside(struct decoded_trace *decoded, const struct instruction *in,
                        struct step *step)
{
    bool is_call = in->kind == KIND_CALL || in->kind == KIND_INDIRECT_CALL;

    if (settings.options & SIM_SECTIONS) {
        step->flags |= decoded->inside.is_entered_inside ? 0 : STEP_UNCOUNTED;
        return true;
    }
    return inside_mark_step(&decoded->inside, step, !decoded->count, is_call,
                            is_direct_branch(in) && !is_call ? branch_target(in) : 0);
}

/* The stub of a library's function is so short that it is worth copying for each caller. */
static bool is_jump_through_slot(uint64_t address)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    const struct mapping *mapping = mapping_at(address);
    uint8_t bytes[8];
    const uint8_t *at = bytes;

    if (!mapping || !mapping->has_file || !(mapping->protection & PROT_EXEC) ||
        copy_until_fault(bytes, pointer(address), sizeof(bytes)))
        return false;
    at += memcmp(at, endbr64, sizeof(endbr64)) == 0 ? sizeof(endbr64) : 0;
    at += *at == 0xf2; /* bnd */
    return at[0] == 0xff && at[1] == 0x25;
}

/* Sets `decoded->next`, and returns whether the trace goes on there. */
static bool follow(struct decoded_trace *decoded, const struct instruction *in, struct step *step)
{
    bool is_long = decoded->count >= (log_is_on() ? ENOUGH_LOGGED_STEPS : ENOUGH_STEPS);

    decoded->next = instruction_end(in);
    if (in->kind == KIND_PLAIN)
        return !instruction_needs_engine(in);
    if (!is_direct_branch(in))
        return false;

    uint64_t target = branch_target(in);
    if (in->kind == KIND_CONDITIONAL || in->kind == KIND_LOOP) {
        /* A branch back to the start of the trace is most likely a loop that goes on. */
        if (target != decoded->instructions[0].pc && !callgraph_leaves_function(step, target))
            return !is_long;
        step->flags |= STEP_TAKEN;
    }
    decoded->next = target;
    if (step_checks_limit(step, target))
        return false;
    /* Several rounds of a short loop share one check. */
    if (decoded->is_settled && target == decoded->instructions[0].pc)
        return decoded->count < UNROLLED_STEPS && !callgraph_leaves_function(step, target);
    if (step->flags & STEP_TAKEN || decoded->is_checked || is_long)
        return false;
    if (in->kind == KIND_CALL)
        return !decoded->inside.calls_from_inlined && is_jump_through_slot(target);
    return target != decoded->instructions[0].pc;
}

static bool has_passed(const struct decoded_trace *decoded, uint64_t pc)
{
    for (unsigned i = 0; i < decoded->count; i++)
        if (decoded->steps[i].pc == pc)
            return true;
    return false;
}

/* Like follow(), for a hot trace. It leaves the rest to the guide. */
static bool follow_guide(struct decoded_trace *decoded, const struct instruction *in,
                         struct step *step)
{
    decoded->next = instruction_end(in);
    if (in->kind == KIND_PLAIN)
        return !instruction_needs_engine(in);
    if (!is_direct_branch(in))
        return false;

    uint64_t target = branch_target(in);
    if (in->kind == KIND_CONDITIONAL || in->kind == KIND_LOOP) {
        if (!guide_is_taken(decoded->guide, decoded->count - 1) &&
            !callgraph_leaves_function(step, target))
            return true;
        step->flags |= STEP_TAKEN;
    }
    decoded->next = target;
    if (step_checks_limit(step, target) && !test_limit_early(decoded))
        return false;
    if (in->kind != KIND_CALL)
        return !has_passed(decoded, target);
    decoded->return_addresses[decoded->depth++] = instruction_end(in);
    return !decoded->inside.calls_from_inlined;
}

static bool goes_on_hot(struct decoded_trace *decoded, const struct instruction *in,
                        struct step *step)
{
    return follow_guide(decoded, in, step) && decoded->next != decoded->steps->pc &&
           !decoded->is_checked && guide_go_to(decoded->guide, decoded->next, decoded->count);
}

/* In code that can change, a store could change the very next instruction. */
static bool may_rewrite_trace(const struct decoded_trace *decoded, const struct code_reader *reader,
                              const struct instruction *in)
{
    if (!decoded->is_checked || decoded->is_settled ||
        !(in->traits & (TRAIT_WRITES_OPERAND | TRAIT_STRING)))
        return false;
    return reader->is_shared || in->address.base != RSP;
}

void decode_trace(struct decoded_trace *decoded, uint64_t pc, bool is_inside)
{
    struct code_reader reader = code_reader_at(pc);
    struct log_room room = {0};
    bool goes_on = true;

    decoded->steps = &cache.steps[cache.step_count];
    decoded->count = decoded->depth = decoded->limit_test = decoded->registers = 0;
    decoded->next = pc;
    decoded->inside = (struct inside_marks){.is_entered_inside = is_inside};
    while (goes_on && decoded->count < MAX_STEPS) {
        struct instruction *in = &decoded->instructions[decoded->count];
        struct step *step = &decoded->steps[decoded->count];
        enum fetch state = fetch(&reader, decoded->next, in);

        if (!decoded->count) {
            decoded->is_checked = state == FETCH_CHANGING;
            decoded->is_settled = reader.is_settled;
            decoded->is_suspended = reader.is_suspended;
        }
        if (in->kind == KIND_UNKNOWN || in->kind >= KIND_USES_GS ||
            (state == FETCH_CHANGING && !decoded->is_checked) ||
            (decoded->is_settled && !reader.is_settled))
            return;
        if (log_is_on() && !log_has_room(&room, decoded->registers | in->registers, in))
            return;
        *step = (struct step){in->pc, in->form, .module = reader.module, .length = in->length,
                              .borrowed = NO_REG};
        if (decoded->count && (hooks_need_trace(step) || turn_can_end_before(in)))
            return;
        if (in->is_repeated)
            step->flags = STEP_REPEATED | (in->address.is_short ? STEP_SHORT_COUNT : 0);
        notice_request(in);
        resolve_slot(in);
        guess_target(decoded, in);
        in->stack_load = stack_load_of(decoded->instructions, decoded->count + 1);
        if (settings.options & SIM_INSIDE && !mark_inside(decoded, in, step))
            return;
        if (called_is_wanted())
            called_mark_step(step,
                             is_direct_branch(in) && in->kind != KIND_CALL ? branch_target(in) : 0);
        decoded->count++;
        decoded->registers |= in->registers;
        if (decoded->guide)
            goes_on = goes_on_hot(decoded, in, step);
        else
            goes_on = follow(decoded, in, step) && !may_rewrite_trace(decoded, &reader, in);
        in->is_logged =
            call_log_is_needed(in, step, decoded->next) && !instruction_needs_engine(in);
        goes_on &= !in->is_logged || call_log_is_within_step(in);
    }
}
