/* Signal frames on the program's stack, as the kernel would make them, with its own addresses. */
#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/x86/context.h"

enum { RED_ZONE = 128, FLAG_RESUME = 0x10000, CODE_SECCOMP = 1 };
enum { USER_CODE_SEGMENT = 0x33, USER_STACK_SEGMENT = 0x2b };

/* The flags that rt_sigreturn takes from a frame. */
#define RESTORED_FLAGS UINT64_C(0x40dd5)

struct frame {
    uint64_t return_address;
    struct context context;
    siginfo_t info;
};

uint64_t arch_signal_frame_top(const struct thread *t)
{
    return arch_stack_pointer(t) - RED_ZONE;
}

bool arch_read_signal_frame(struct frame_registers *at)
{
    struct context context;

    if (!user_read(&context, at->stack, sizeof(context)))
        return false;
    *at = (struct frame_registers){context.gregs[REG_RIP], context.gregs[REG_RSP],
                                   context.gregs[REG_RBP]};
    return true;
}

static struct frame make_frame(const struct thread *t, const struct action *action, uint64_t state)
{
    const struct held_context *held = held_context(t);
    struct frame frame = {
        action->restorer, {.flags = held->flags, .stack = t->signals.stack}, t->held.info};
    uint64_t *gregs = frame.context.gregs;

    context_save(&frame.context, t);
    if (t->signals.was_stepping_itself)
        gregs[REG_EFL] |= FLAG_TRAP;
    if (frame.info.si_signo == SIGSYS && frame.info.si_code == CODE_SECCOMP)
        frame.info.si_call_addr = pointer(t->pc);
    gregs[REG_CSGSFS] = held->segments;
    gregs[REG_ERR] = held->error_code;
    gregs[REG_TRAPNO] = held->trap_number;
    gregs[REG_CR2] = held->fault_address;
    gregs[REG_OLDMASK] = frame.context.mask = t->signals.mask;
    frame.context.vector_state = held->vector_size ? state : 0;
    return frame;
}

bool arch_push_signal_frame(struct thread *t, const struct action *action, uint64_t top,
                            uint64_t limit)
{
    const struct held_context *held = held_context(t);
    uint64_t state = (top - held->vector_size) & -(uint64_t)64;
    uint64_t address = ((state - sizeof(struct frame)) & -(uint64_t)16) - 8;
    struct frame frame = make_frame(t, action, state);
    struct cpu *cpu = cpu_of(t);

    t->signals.was_stepping_itself = false;
    if (!(action->flags & ACTION_HAS_RESTORER) || address < limit ||
        !user_write(state, held->vector_state, held->vector_size) ||
        !user_write(address, &frame, sizeof(frame)))
        return false;
    cpu->regs[RAX] = 0;
    cpu->regs[RDI] = (uint64_t)frame.info.si_signo;
    cpu->regs[RSI] = address + offsetof(struct frame, info);
    cpu->regs[RDX] = address + offsetof(struct frame, context);
    cpu->regs[RSP] = address;
    cpu->flags &= ~(uint64_t)(FLAG_DIRECTION | FLAG_RESUME);
    t->pc = action->handler;
    return true;
}

bool arch_pop_signal_frame(struct thread *t, struct frame_rest *rest)
{
    struct cpu *cpu = cpu_of(t);
    uint64_t flags = cpu->flags;
    struct context context;

    if (!user_read(&context, cpu->regs[RSP], sizeof(context)))
        return false;
    context_load(t, &context);
    cpu->flags = (flags & ~RESTORED_FLAGS) | (cpu->flags & RESTORED_FLAGS);
    if (cpu->flags & FLAG_TRAP)
        t->refusal.kind = SIM_DEBUGGED;
    *rest = (struct frame_rest){context.stack, context.mask, context.vector_state};
    return true;
}

void arch_resume(struct thread *t, uint64_t mask, uint64_t vector_state)
{
    struct context context = {
        .stack = thread_handler_stack(t), .vector_state = vector_state, .mask = mask};

    context.gregs[REG_RIP] = (uint64_t)arch_dispatch;
    context.gregs[REG_RSP] = t->stack;
    context.gregs[REG_CSGSFS] = USER_CODE_SEGMENT | (uint64_t)USER_STACK_SEGMENT << 48;
    gate_load_context(&context);
}
