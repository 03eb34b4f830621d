#include "symbols/unwind.h"

#include <string.h>

#include "symbols/dwarf_expression.h"
#include "symbols/names.h"
#include "symbols/runtimes.h"

#if defined(__aarch64__)
#define SAMPLED ((UINT64_C(1) << REGISTERS) - 1)
#define SAMPLED_SP (UINT64_C(1) << REGISTER_SP)
#define ADDRESS_BITS                                                                               \
    ((UINT64_C(1) << 48) - 1) /* The rest of a return address may be a signature. */
#elif defined(__x86_64__)
#define SAMPLED UINT64_C(0xff01ff) /* These are rax to rip, and r8 to r15. */
#define SAMPLED_SP (UINT64_C(1) << 7)
#define ADDRESS_BITS UINT64_MAX
#else
#define SAMPLED 0
#define SAMPLED_SP 0
#define ADDRESS_BITS UINT64_MAX
#endif

#define BIT(number) (UINT64_C(1) << (number))

uint64_t unwind_sampled_registers(void)
{
    return SAMPLED;
}

uint64_t unwind_sampled_stack_pointer(void)
{
    return SAMPLED_SP;
}

struct registers unwind_registers_of(const uint64_t *values)
{
    static const uint8_t x86_dwarf_numbers[] = {0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                8, 9, 10, 11, 12, 13, 14, 15};
    struct registers registers = {.known = BIT(REGISTERS) - 1};

    for (size_t i = 0; i < REGISTERS; i++)
        registers.values[REGISTERS == ARRAY_SIZE(x86_dwarf_numbers) ? x86_dwarf_numbers[i] : i] =
            values[i];
    return registers;
}

static bool restore(struct frame_state *s, const struct register_rule *rule, uint64_t *value)
{
    if (rule->kind == RULE_EXPRESSION)
        return dwarf_expression_evaluate(s, rule, value);
    if (rule->kind == RULE_UNDEFINED)
        return false;

    /* In an epilogue the table still names a slot that was popped. The register has its value. */
    uint64_t address = s->cfa + (uint64_t)rule->offset;
    if (address < s->stack_address && rule->number != REGISTER_RETURN)
        return frame_state_register(s, rule->number, value);
    return frame_state_read(s, address, value);
}

/* Replaces the registers with the caller's. Leaves them as they are if it returns false. */
static bool step(struct frame_state *s, const struct unwind_rule *rule, bool is_interrupted)
{
    struct registers caller = s->registers;

    s->ran_out = false;
    if (rule->cfa_register == REGISTERS) {
        if (!dwarf_expression_evaluate(s, &rule->cfa_expression, &s->cfa))
            return false;
    } else {
        if (!frame_state_register(s, rule->cfa_register, &s->cfa))
            return false;
        s->cfa += (uint64_t)rule->cfa_offset;
    }
    /* A signal handler may run on another stack. Otherwise each step must lead upwards. */
    if (!rule->is_signal_frame && s->cfa < s->registers.values[REGISTER_SP] + !is_interrupted)
        return false;
    for (size_t i = 0; i < rule->saved_count; i++) {
        unsigned number = rule->saved[i].number;

        caller.known &= ~BIT(number);
        if (restore(s, &rule->saved[i], &caller.values[number]))
            caller.known |= BIT(number);
    }
    if (!(caller.known & BIT(REGISTER_RETURN)))
        return false;
    caller.values[REGISTER_SP] = s->cfa;
    caller.values[REGISTER_PC] = caller.values[REGISTER_RETURN] & ADDRESS_BITS;
    s->registers = caller;
    return true;
}

/* Returns the position in the kernel's chain of the current frame's return address, or 0. */
static size_t position_in_chain(struct frame_state *s, const struct user_state *state)
{
    uint64_t wanted;
    uint64_t link = state->registers.values[REGISTER_FP];

    if (!frame_state_register(s, REGISTER_FP, &wanted))
        return 0;
    for (size_t position = 1; position <= state->chain_length; position++) {
        if (link == wanted)
            return position;
        if (!frame_state_read(s, link, &link))
            break;
    }
    return 0;
}

/* Goes on by the frame pointers that the kernel followed. `cause` is why the tables could not. */
static enum stack_end follow_chain(const struct code_context *context,
                                   const struct user_state *state, size_t position,
                                   struct call_stack *stack, enum stack_end cause)
{
    for (; position && stack->depth < MAX_FRAMES; position++) {
        const struct unwind_rule *rule = unwind_rule_at(stack->frames[stack->depth - 1]);

        if (rule->is_outermost)
            return END_WHOLE;
        if (!rule->keeps_frame_pointer)
            break;
        if (position >= state->chain_length)
            return state->is_chain_cut && !state->stack_size ? END_OF_CHAIN : cause;

        struct frame frame = frame_at(context, state->chain[position] - 1);
        if (frame.binary->kind == BINARY_UNKNOWN)
            break;
        stack->frames[stack->depth++] = frame;
    }
    return cause;
}

enum call_kind { NO_CALL, CALL_OF_ANYTHING, CALL_OF_FUNCTION };

/* Looks at the x86-64 instruction before a supposed return address. */
static enum call_kind call_before(const struct code_context *context, uint64_t address,
                                  struct frame function)
{
    struct frame after = frame_at(context, address);
    const uint8_t *code =
        binary_is_readable(after.binary) ? binary_bytes(after.binary, after.offset - 7, 7) : NULL;
    int32_t distance;

    if (!code)
        return NO_CALL;
    memcpy(&distance, code + 3, sizeof(distance));
    if (code[2] == 0xe8) {
        struct frame target = frame_at(context, address + (uint64_t)distance);
        const uint8_t *stub = binary_bytes(target.binary, target.offset, 8);

        if (target.binary == function.binary && target.offset == function.offset)
            return CALL_OF_FUNCTION;
        return stub && memmem(stub, 8, "\xff\x25", 2) ? CALL_OF_ANYTHING : NO_CALL;
    }
    for (size_t at = 0; at < 6; at++)
        if (code[at] == 0xff && (code[at + 1] & 0x38) == 0x10)
            return CALL_OF_ANYTHING;
    return NO_CALL;
}

/*
 * /proc gives a blocked thread's stack pointer, but not its frame pointer. That points just below
 * the function's return address, which is known by the call before it. A call of this very function
 * is proof. Without one, the first indirect call is taken whose caller can be unwound in turn.
 */
static void recover_frame_pointer(const struct code_context *context, struct frame_state *s,
                                  struct frame frame)
{
    struct frame function = frame;
    uint64_t address;
    uint64_t word;
    uint64_t found = 0;

    if (!binary_address_of(frame.binary, frame.offset, &address))
        return;
    function.offset -= address - binary_function_start(frame.binary, address);
    for (uint64_t slot = s->registers.values[REGISTER_SP] + 8; frame_state_read(s, slot, &word);
         slot += 16) {
        enum call_kind call = call_before(context, word, function);

        if (call == CALL_OF_FUNCTION) {
            found = slot;
            break;
        }
        if (call == NO_CALL || found)
            continue;

        struct frame_state trial = *s;
        trial.registers.values[REGISTER_FP] = slot - 8;
        trial.registers.known |= BIT(REGISTER_FP);
        if (step(&trial, unwind_rule_at(frame), false) &&
            step(&trial, unwind_rule_at(frame_at(context, word - 1)), false) &&
            frame_at(context, trial.registers.values[REGISTER_PC]).binary->elf)
            found = slot;
    }
    s->registers.values[REGISTER_FP] = found - 8;
    s->registers.known |= found ? BIT(REGISTER_FP) : 0;
}

static bool returns_to_python(const struct code_context *context, uint64_t address)
{
    return runtime_of(frame_at(context, address).binary->name) == RUNTIME_PYTHON &&
           call_before(context, address, (struct frame){0}) == CALL_OF_ANYTHING;
}

static bool is_first_instruction(struct frame frame)
{
    uint64_t address;

    return frame.binary->kind == BINARY_FILE &&
           binary_address_of(frame.binary, frame.offset, &address) && frame_function(frame).name &&
           frame_function(frame).start == address;
}

/*
 * Code without a table is taken to keep a frame pointer, but on x86-64 two runtimes have some that
 * does not. Python calls each function through a generated stub that only moves the stack by a
 * word. V8's bytecode handlers, which are in its file, run in the frame of the function that called
 * them. Nor has any function set one up at its first instruction, where samples gather if that is
 * a program's first on its page, as in _init. Returns the rule for such code, or else `guess`.
 * `callee` is NULL for an interrupted frame.
 */
static const struct unwind_rule *rule_in_runtime(const struct code_context *context,
                                                 struct frame_state *s, struct frame frame,
                                                 const struct frame *callee,
                                                 const struct unwind_rule *guess)
{
    static const struct register_rule return_address = {RULE_AT_CFA, REGISTER_RETURN, .offset = -8};
    static const struct unwind_rule after_words[] = {
        {.cfa_register = REGISTER_SP, .cfa_offset = 8, .saved = &return_address, .saved_count = 1},
        {.cfa_register = REGISTER_SP,
         .cfa_offset = 16,
         .saved = &return_address,
         .saved_count = 1}};
    uint64_t top = s->registers.values[REGISTER_SP];
    uint64_t words[2];

    if (REGISTER_RETURN != REGISTER_PC || s->registers.values[REGISTER_FP] == top ||
        !frame_state_read(s, top, &words[0]) || !frame_state_read(s, top + 8, &words[1]))
        return guess;
    if (frame.binary->kind != BINARY_JIT)
        return !callee && (frame_at(context, words[0]).binary->kind == BINARY_JIT ||
                           (call_before(context, words[0], frame) && is_first_instruction(frame)))
                   ? &after_words[0]
                   : guess;
    if (callee && runtime_of(callee->binary->name) != RUNTIME_PYTHON)
        return guess;
    for (size_t i = ARRAY_SIZE(words); i-- > (callee != NULL);)
        if (returns_to_python(context, words[i]))
            return &after_words[i];
    return guess;
}

static enum stack_end walk(const struct code_context *context, const struct user_state *state,
                           struct call_stack *stack)
{
    struct frame_state s = {.registers = state->registers,
                            .stack_address = state->registers.values[REGISTER_SP],
                            .stack = state->stack,
                            .stack_size = state->stack_size};
    bool is_interrupted = true;

    for (size_t first = stack->depth; stack->depth < MAX_FRAMES;) {
        /* A return address may already be the next function's. */
        struct frame frame = frame_at(context, s.registers.values[REGISTER_PC] - !is_interrupted);

        if (stack->depth > first && frame.binary->kind == BINARY_UNKNOWN)
            return s.registers.values[REGISTER_PC] ? END_NO_TABLE : END_WHOLE;

        const struct unwind_rule *rule = unwind_rule_at(frame);
        if (rule->is_guess)
            rule = rule_in_runtime(context, &s, frame,
                                   is_interrupted ? NULL : &stack->frames[stack->depth - 1], rule);
        /*
         * A handler returns to the first byte of the trampoline, whose table starts a byte early.
         */
        frame.offset += rule->is_signal_frame && !is_interrupted;
        stack->frames[stack->depth++] = frame;
        if (rule->is_outermost)
            return END_WHOLE;
        if (!state->stack_size)
            return follow_chain(context, state, 1, stack, END_OF_COPY);
        if (REGISTER_RETURN == REGISTER_PC && rule->cfa_register == REGISTER_FP &&
            !rule->is_guess && !(s.registers.known & BIT(REGISTER_FP)) && !state->chain)
            recover_frame_pointer(context, &s, frame);
        if (rule->is_guess && s.registers.known & BIT(REGISTER_FP) &&
            !s.registers.values[REGISTER_FP])
            return stack->depth > first + 1 ? END_WHOLE : END_NO_TABLE;
        /* A frame pointer may also lead to another stack, as when Go's runtime uses its own. */
        if (!step(&s, rule, is_interrupted))
            return follow_chain(context, state, position_in_chain(&s, state), stack,
                                s.ran_out || rule->is_signal_frame ? END_OF_COPY : END_NO_TABLE);
        is_interrupted = rule->is_signal_frame;
    }
    return END_TOO_DEEP;
}

void unwind(const struct code_context *context, const struct user_state *state,
            struct call_stack *stack)
{
    stack->end = walk(context, state, stack);
    if (stack->end == END_NO_TABLE && stack->frames[stack->depth - 1].binary->kind == BINARY_JIT)
        stack->end = END_IN_JIT;
}
