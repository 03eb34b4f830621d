/* Signal frames on the program's stack, as the kernel would make them, with its own addresses. */
#include "translator/arm64/context.h"
#include "translator/base/user.h"
#include "translator/cache/pages.h"

enum { VECTOR_RECORD = 0x46508001, CODE_SECCOMP = 1, STACK_ALIGNMENT = 16 };

/* In the state: the kind of the last branch, which BTI checks. That was one of the engine's. */
enum { BRANCH_TYPE = 3 << 10 };

struct frame {
    siginfo_t info;
    struct context context;
};

/* What the `context` of a held signal holds. */
struct held_context {
    uint64_t fault_address, state;
    uint8_t records[RECORDS_SIZE];
};

_Static_assert(sizeof(struct held_context) <= sizeof((struct held_signal){0}.context),
               "signal_state.h must give it more room");
_Static_assert(sizeof(struct frame) == 4688 && offsetof(struct context, stack) == CONTEXT_STACK,
               "it must be as the kernel has it");

static struct held_context *held_context(const struct thread *t)
{
    return (struct held_context *)t->held.context;
}

uint64_t arch_context_pc(const struct context *context)
{
    return context->pc;
}

uint64_t *arch_context_mask(struct context *context)
{
    return &context->mask;
}

/* Even brk raises its signal before it has run. */
bool arch_is_trap(int signal, const struct context *context)
{
    (void)signal, (void)context;
    return false;
}

/* They need no more room than this, as no thread in the simulator has used SVE or SME. */
void arch_hold_context(struct thread *t, const struct context *context)
{
    struct held_context *held = held_context(t);

    held->fault_address = context->fault_address;
    held->state = context->state & ~(ARITHMETIC_FLAGS | BRANCH_TYPE);
    memcpy(held->records, context->records, sizeof(held->records));
}

/* The engine leaves the vector registers alone, and reads them as it makes the frame. */
void arch_hold_vector_state(struct thread *t, const struct context *context)
{
    (void)t, (void)context;
}

static struct vector_state *vector_record(struct context *context)
{
    for (size_t at = 0; at + sizeof(struct vector_state) <= RECORDS_SIZE;) {
        struct vector_state *record = (struct vector_state *)&context->records[at];

        if (record->magic == VECTOR_RECORD && record->size == sizeof(*record))
            return record;
        if (!record->size || record->size % STACK_ALIGNMENT)
            break;
        at += record->size;
    }
    return NULL;
}

static void save_registers(struct context *context, const struct thread *t)
{
    struct vector_state *vectors = vector_record(context);

    memcpy(context->regs, cpu_of(t)->regs, sizeof(context->regs));
    context->pc = t->pc;
    context->state |= cpu_of(t)->flags;
    if (vectors)
        gate_save_vectors(vectors);
}

uint64_t arch_signal_frame_top(const struct thread *t)
{
    return arch_stack_pointer(t);
}

bool arch_read_signal_frame(struct frame_registers *at)
{
    uint64_t saved[4]; /* x29, x30, the stack pointer and the pc */

    if (!user_read(saved, at->stack + offsetof(struct frame, context.regs[X29]), sizeof(saved)))
        return false;
    *at = (struct frame_registers){saved[3], saved[2], saved[0]};
    return true;
}

/* Above the frame lies a pair of x29 and x30, for those who unwind by frame pointers. */
bool arch_push_signal_frame(struct thread *t, const struct action *action, uint64_t top,
                            uint64_t limit)
{
    const struct held_context *held = held_context(t);
    struct cpu *cpu = cpu_of(t);
    uint64_t pair = (top - 2 * sizeof(uint64_t)) & -(uint64_t)STACK_ALIGNMENT;
    uint64_t address = pair - sizeof(struct frame);
    struct frame frame = {t->held.info,
                          {.stack = t->signals.stack,
                           .mask = t->signals.mask,
                           .fault_address = held->fault_address,
                           .state = held->state}};

    memcpy(frame.context.records, held->records, sizeof(held->records));
    save_registers(&frame.context, t);
    if (frame.info.si_signo == SIGSYS && frame.info.si_code == CODE_SECCOMP)
        frame.info.si_call_addr = pointer(t->pc);
    if (address < limit || !user_write(pair, &cpu->regs[X29], 2 * sizeof(uint64_t)) ||
        !user_write(address, &frame, sizeof(frame)))
        return false;
    cpu->regs[X0] = (uint64_t)frame.info.si_signo;
    if (action->flags & SA_SIGINFO) {
        cpu->regs[X0 + 1] = address + offsetof(struct frame, info);
        cpu->regs[X0 + 2] = address + offsetof(struct frame, context);
    }
    cpu->regs[X29] = pair;
    cpu->regs[X30] =
        action->flags & ACTION_HAS_RESTORER ? action->restorer : (uint64_t)arch_signal_return;
    cpu->regs[SP] = address;
    cpu->exclusive_address = 0;
    t->pc = action->handler;
    return true;
}

bool arch_pop_signal_frame(struct thread *t, struct frame_rest *rest)
{
    uint64_t address = arch_stack_pointer(t);
    struct frame frame;

    if (address % STACK_ALIGNMENT || !user_read(&frame, address, sizeof(frame)) ||
        !vector_record(&frame.context))
        return false;
    gate_load_vectors(vector_record(&frame.context));
    context_load(t, &frame.context, 0);
    cpu_of(t)->exclusive_address = 0;
    t->pc = frame.context.pc;
    *rest = (struct frame_rest){frame.context.stack, frame.context.mask};
    return true;
}

/* A handler starts with the vector registers as they were, and a return has loaded them. */
void arch_resume(struct thread *t, uint64_t mask, uint64_t vector_state)
{
    (void)t, (void)vector_state;
    arch_syscall(SYS_rt_sigprocmask, (uint64_t[6]){SIG_SETMASK, (uint64_t)&mask, 0, sizeof(mask)});
    arch_dispatch();
}

/* Only the kernel can set the pc along with every register. */
void arch_run_natively(const struct thread *t)
{
    struct frame frame = {0};
    struct context *context = &frame.context;

    *(struct vector_state *)context->records =
        (struct vector_state){VECTOR_RECORD, sizeof(struct vector_state)};
    save_registers(context, t);
    SYSCALL(sigaltstack, NULL, &context->stack);
    SYSCALL(rt_sigprocmask, SIG_BLOCK, NULL, &context->mask, sizeof(context->mask));
    gate_load_frame(&frame);
}

/* A program cannot step itself. But this is asked only where no code can be fetched, which faults.
 */
void arch_step_natively(struct thread *t)
{
    arch_run_natively(t);
}
