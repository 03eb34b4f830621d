#include "translator/x86/stack_load.h"

#include "translator/base/user.h"
#include "translator/tools/probes.h"

/* What the code does next tells what the new stack is for. The register of the operand follows. */
enum {
    SWITCH_CALLS = 1 << 0,     /* it calls a function there, as Go does for C code */
    SWITCH_TRANSFERS = 1 << 1, /* it returns or jumps there, as longjmp and coroutines do */
    SWITCH_FROM_BASE = 1 << 2, /* %rsp comes from the word that a register points to */
    SWITCH_FROM_G = 1 << 3,    /* it comes from the word SAVED_STACK_IN_G further */
    SWITCH_REGISTER_SHIFT = 8,
    SWITCH_COPY_SHIFT = 16, /* from here: the length of the code that fills the stack anew */
};

enum { MOVE_TO_RM = 0x89, MOVE_TO_REG = 0x8b, LOAD_ADDRESS = 0x8d, LEAVE = 0xc9, POP_RBP = 0x5d };

/* In Go's `g`, the bounds of the stack come first, and the saved %rsp at this offset. */
enum { SAVED_STACK_IN_G = 56 };

enum { ADD_TO_RM = 0x01, ADD_TO_REG = 0x03, EXCHANGE = 0x87, PUSH_RBP = 0x55, POP_RSP = 0x5c };

enum { MAX_LOOKAHEAD = 64, MAX_BEFORE_COPY = 8 };

static bool is_wide(const struct instruction *in, uint8_t opcode)
{
    return (in->bytes[0] & 0xf8) == 0x48 && in->bytes[1] == opcode;
}

static bool writes(const struct instruction *in, enum reg reg)
{
    if (is_wide(in, MOVE_TO_RM))
        return !in->has_address && in->rm == reg;
    return (is_wide(in, MOVE_TO_REG) || is_wide(in, LOAD_ADDRESS)) && in->reg == reg;
}

static bool adds_to(const struct instruction *in, enum reg reg)
{
    if (is_wide(in, ADD_TO_RM))
        return !in->has_address && in->rm == reg;
    return is_wide(in, ADD_TO_REG) && in->reg == reg;
}

static enum reg source_of(const struct instruction *in)
{
    if (in->has_address)
        return in->address.base;
    return is_wide(in, MOVE_TO_RM) ? in->reg : in->rm;
}

/* Compiled code keeps %rsp in %rbp, and gcc in %r10 or %r13 too; clang's alloca works on a copy. */
static bool stays_in_frame(const struct instruction *instructions, unsigned count)
{
    const struct instruction *last = &instructions[count - 1];
    enum reg source = source_of(last);
    uint8_t next;

    /* PyPy's stacklets pop %rbp from the frames that they have copied in, and then use it so. */
    if (source == RBP && count > 2 && last[-2].bytes[0] == POP_RBP)
        return true;
    if (source == RBP && !last->has_address)
        return user_read(&next, instruction_end(last), 1) && next == POP_RBP;
    if (source == RSP || source == RBP ||
        (is_wide(last, LOAD_ADDRESS) && (source == R10 || source == R13)))
        return true;
    for (const struct instruction *in = last; !last->has_address && in-- > instructions;)
        if (writes(in, source))
            return !is_wide(in, MOVE_TO_REG) && source_of(in) == RSP;
    return false;
}

static void decode_at(struct instruction *in, uint64_t pc)
{
    in->pc = pc;
    copy_until_fault(in->bytes, pointer(pc), MAX_LENGTH);
    decode(in);
}

/* Whether the code at `pc` returns on the stack that it has. %rbp may have moved along with that.
 */
static bool returns_on_same_stack(uint64_t pc, bool has_moved_rbp)
{
    struct instruction in = {0};

    for (int i = 0; i < MAX_LOOKAHEAD; i++) {
        decode_at(&in, pc);
        if (in.kind == KIND_RETURN)
            return true;
        has_moved_rbp |= i == 0 && in.bytes[0] == POP_RBP;

        enum reg source = in.bytes[0] == LEAVE ? RBP : RSP;
        if (writes(&in, RSP))
            source = source_of(&in);
        if ((source != RSP && !(source == RBP && has_moved_rbp)) || adds_to(&in, RSP) ||
            in.bytes[0] == POP_RSP || is_wide(&in, EXCHANGE) || in.kind == KIND_UNKNOWN ||
            in.kind == KIND_INDIRECT_JUMP || in.kind >= KIND_TRAP)
            break;
        pc = in.kind == KIND_JUMP ? branch_target(&in) : instruction_end(&in);
    }
    return false;
}

/*
 * Python's greenlet moves %rsp, calls a function that copies another coroutine's frames above it,
 * and returns into those. Returns the length of the code from `start` to the end of such a copy, or
 * 0.
 */
static uint32_t length_of_copy(uint64_t start)
{
    struct instruction in = {.pc = start};
    bool has_moved_rbp = false;

    for (int i = 0; i < MAX_BEFORE_COPY; i++) {
        decode_at(&in, instruction_end(&in));
        if (in.kind == KIND_CALL || in.kind == KIND_INDIRECT_CALL || in.is_repeated)
            return returns_on_same_stack(instruction_end(&in), has_moved_rbp)
                       ? (uint32_t)(instruction_end(&in) - start)
                       : 0;
        if (in.kind != KIND_PLAIN || writes(&in, RSP) || in.bytes[0] == PUSH_RBP)
            break;
        has_moved_rbp |= adds_to(&in, RBP);
    }
    return 0;
}

static uint32_t look_ahead(uint64_t pc)
{
    struct instruction in = {0};

    for (int i = 0; i < MAX_LOOKAHEAD; i++) {
        decode_at(&in, pc);
        if (in.kind == KIND_CALL || in.kind == KIND_INDIRECT_CALL)
            return SWITCH_CALLS;
        if (in.kind == KIND_RETURN || in.kind == KIND_INDIRECT_JUMP)
            return SWITCH_TRANSFERS;
        if (in.kind == KIND_UNKNOWN || in.bytes[0] == LEAVE ||
            (writes(&in, RSP) && source_of(&in) != RSP))
            break;
        pc = in.kind == KIND_JUMP ? branch_target(&in) : instruction_end(&in);
    }
    return 0;
}

uint32_t stack_load_of(const struct instruction *instructions, unsigned count)
{
    const struct instruction *in = &instructions[count - 1];

    if (!probes.reports_stacks ||
        !(adds_to(in, RSP) || (writes(in, RSP) && !stays_in_frame(instructions, count))))
        return 0;

    uint32_t how = length_of_copy(instruction_end(in)) << SWITCH_COPY_SHIFT;
    if (adds_to(in, RSP))
        return how ? how | SWITCH_CALLS : 0;
    how |= look_ahead(instruction_end(in));
    if (!how || !in->has_address || in->address.base == NO_REG || in->address.index != NO_REG)
        return how;
    how |= in->address.displacement == 0 ? SWITCH_FROM_BASE : 0;
    how |= in->address.displacement == SAVED_STACK_IN_G ? SWITCH_FROM_G : 0;
    return how | (uint32_t)in->address.base << SWITCH_REGISTER_SHIFT;
}

void stack_load_emit(struct code *c, uint32_t how)
{
    emit_store(c, AT_FIELD(tools.stacks.left_stack), RSP);
    emit_store_32(c, AT_CPU(stack_load), how);
}

struct stack_load arch_stack_load(const struct thread *t)
{
    uint32_t how = cpu_of(t)->stack_load;
    enum reg base = (uint8_t)(how >> SWITCH_REGISTER_SHIFT);
    struct stack_load load = {.is_for_call = how & SWITCH_CALLS};

    if (how >> SWITCH_COPY_SHIFT)
        load.end_of_copy = t->pc + (how >> SWITCH_COPY_SHIFT);
    /* Of Go's calls on the thread's own stack, these are mcall and morestack. */
    load.may_enter_scheduler =
        load.is_for_call && how & SWITCH_FROM_G && (base == R14 || base == RBX);
    if (how & SWITCH_TRANSFERS && how & (SWITCH_FROM_BASE | SWITCH_FROM_G))
        load.goroutine = cpu_of(t)->regs[base] - (how & SWITCH_FROM_BASE ? SAVED_STACK_IN_G : 0);
    return load;
}
