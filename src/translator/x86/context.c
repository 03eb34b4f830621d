#include "translator/x86/context.h"

enum { FXSAVE_SIZE = 512, ERROR_WRITE = 2, TRAP_OVERFLOW = 4 };

_Static_assert(sizeof(struct held_context) <= sizeof((struct held_signal){0}.context),
               "signal_state.h must give it more room");

static const uint8_t place_in_context[NO_REG] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

void context_save(struct context *context, const struct thread *thread)
{
    for (int i = 0; i < NO_REG; i++)
        context->gregs[place_in_context[i]] = cpu_of(thread)->regs[i];
    context->gregs[REG_EFL] = cpu_of(thread)->flags;
    context->gregs[REG_RIP] = thread->pc;
}

void context_load(struct thread *thread, const struct context *context)
{
    for (int i = 0; i < NO_REG; i++)
        cpu_of(thread)->regs[i] = context->gregs[place_in_context[i]];
    cpu_of(thread)->flags = context->gregs[REG_EFL];
    thread->pc = context->gregs[REG_RIP];
}

uint64_t arch_context_pc(const struct context *context)
{
    return context->gregs[REG_RIP];
}

uint64_t *arch_context_mask(struct context *context)
{
    return &context->mask;
}

/* `int $4` raises SIGSEGV once it has run. */
bool arch_is_trap(int signal, const struct context *context)
{
    return signal == SIGTRAP || context->gregs[REG_TRAPNO] == TRAP_OVERFLOW;
}

static uint32_t vector_state_size(const uint8_t *state)
{
    const struct _fpx_sw_bytes *note = (const void *)(state + FXSAVE_SIZE - sizeof(*note));

    return note->magic1 == FP_XSTATE_MAGIC1 ? note->extended_size : FXSAVE_SIZE;
}

/* The engine leaves the vector registers alone, so they are always the program's. */
void arch_hold_vector_state(struct thread *t, const struct context *context)
{
    struct held_context *held = held_context(t);
    const uint8_t *state = pointer(context->vector_state);
    uint32_t size = state ? vector_state_size(state) : 0;

    held->vector_size = MIN(size, MAX_VECTOR_STATE);
    memcpy(held->vector_state, state, held->vector_size);
}

void arch_hold_context(struct thread *t, const struct context *context)
{
    struct held_context *held = held_context(t);

    held->flags = context->flags;
    held->segments = context->gregs[REG_CSGSFS];
    held->error_code = context->gregs[REG_ERR];
    held->trap_number = context->gregs[REG_TRAPNO];
    held->fault_address = context->gregs[REG_CR2];
    arch_hold_vector_state(t, context);
}

bool arch_held_fault_is_write(const struct thread *t)
{
    return held_context(t)->error_code & ERROR_WRITE;
}
