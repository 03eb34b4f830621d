#include "translator/x86/frame.h"

#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/process.h"
#include "translator/linux/signals.h"
#include "translator/tools/callgraph.h"

enum { RED_ZONE = 128, FXSAVE_SIZE = 512, MIN_SIGNAL_STACK = 2048, FLAG_RESUME = 0x10000 };
enum { USER_CODE_SEGMENT = 0x33, USER_STACK_SEGMENT = 0x2b, ERROR_WRITE = 2, CODE_SECCOMP = 1 };

#define STACK_DISARMS (1U << 31) /* SS_AUTODISARM */
/* The flags that rt_sigreturn takes from a frame. */
#define RESTORED_FLAGS UINT64_C(0x40dd5)

struct frame {
    uint64_t return_address;
    struct context context;
    siginfo_t info;
};

uint32_t frame_vector_size(const uint8_t *state)
{
    const struct _fpx_sw_bytes *note = (const void *)(state + FXSAVE_SIZE - sizeof(*note));

    return note->magic1 == FP_XSTATE_MAGIC1 ? note->extended_size : FXSAVE_SIZE;
}

bool frame_is_on_signal_stack(const struct thread *t, uint64_t address)
{
    uint64_t start = (uint64_t)t->signal_stack.ss_sp;

    return address > start && address - start <= t->signal_stack.ss_size;
}

static bool is_using_signal_stack(const struct thread *t)
{
    return !(t->signal_stack.ss_flags & STACK_DISARMS) && frame_is_on_signal_stack(t, t->regs[RSP]);
}

static long set_signal_stack(struct thread *t, stack_t stack)
{
    unsigned mode = (unsigned)stack.ss_flags & ~STACK_DISARMS;

    if (is_using_signal_stack(t))
        return -EPERM;
    if (mode != SS_DISABLE && mode != SS_ONSTACK && mode != 0)
        return -EINVAL;
    if (mode == SS_DISABLE)
        stack = (stack_t){.ss_flags = stack.ss_flags};
    else if (stack.ss_size < MIN_SIGNAL_STACK)
        return -ENOMEM;
    t->signal_stack = stack;
    return 0;
}

long frame_sigaltstack(struct thread *t, const uint64_t *arguments)
{
    stack_t old = t->signal_stack, new;
    long result = 0;

    old.ss_flags = (int)(old.ss_flags & STACK_DISARMS);
    old.ss_flags |= !old.ss_size ? SS_DISABLE : is_using_signal_stack(t) ? SS_ONSTACK : 0;
    if (arguments[0])
        result = user_read(&new, arguments[0], sizeof(new)) ? set_signal_stack(t, new) : -EFAULT;
    if (result == 0 && arguments[1] && !user_write(arguments[1], &old, sizeof(old)))
        return -EFAULT;
    return result;
}

/* Sets the vector state, or resets it if that is 0, and the mask, in one system call. */
static _Noreturn void resume_with(struct thread *t, uint64_t vector_state)
{
    struct context context = {.stack = thread_handler_stack(t),
                              .vector_state = vector_state,
                              .mask = t->signal_mask & ~FAULT_SIGNALS};

    context.gregs[REG_RIP] = (uint64_t)gate_dispatch;
    context.gregs[REG_RSP] = t->stack;
    context.gregs[REG_CSGSFS] = USER_CODE_SEGMENT | (uint64_t)USER_STACK_SEGMENT << 48;
    gate_load_context(&context);
}

static bool push_frame(struct thread *t, const struct action *action)
{
    const struct held_signal *held = &t->signal;
    struct frame frame = {
        action->restorer, {.flags = held->context_flags, .stack = t->signal_stack}, held->info};
    uint64_t *gregs = frame.context.gregs, top = t->regs[RSP] - RED_ZONE;
    bool is_on_signal_stack = is_using_signal_stack(t);

    if (action->flags & SA_ONSTACK && t->signal_stack.ss_size && !is_on_signal_stack) {
        top = (uint64_t)t->signal_stack.ss_sp + t->signal_stack.ss_size;
        is_on_signal_stack = true;
    }

    uint64_t state = (top - held->vector_size) & -(uint64_t)64;
    uint64_t address = ((state - sizeof(frame)) & -(uint64_t)16) - 8;

    context_save(&frame.context, t);
    if (t->was_stepping_itself)
        gregs[REG_EFL] |= FLAG_TRAP;
    t->was_stepping_itself = false;
    if (held->info.si_signo == SIGSYS && held->info.si_code == CODE_SECCOMP)
        frame.info.si_call_addr = pointer(t->pc);
    gregs[REG_CSGSFS] = held->segments;
    gregs[REG_ERR] = held->error_code;
    gregs[REG_TRAPNO] = held->trap_number;
    gregs[REG_CR2] = held->fault_address;
    gregs[REG_OLDMASK] = frame.context.mask = t->signal_mask;
    frame.context.vector_state = held->vector_size ? state : 0;
    if (!(action->flags & FLAG_RESTORER) ||
        (is_on_signal_stack && !frame_is_on_signal_stack(t, address)) ||
        !user_write(state, held->vector_state, held->vector_size) ||
        !user_write(address, &frame, sizeof(frame)))
        return false;
    if (t->signal_stack.ss_flags & STACK_DISARMS)
        t->signal_stack = (stack_t){.ss_flags = SS_DISABLE};
    t->regs[RAX] = 0;
    t->regs[RDI] = (uint64_t)held->info.si_signo;
    t->regs[RSI] = address + offsetof(struct frame, info);
    t->regs[RDX] = address + offsetof(struct frame, context);
    t->regs[RSP] = address;
    t->flags &= ~(uint64_t)(FLAG_DIRECTION | FLAG_RESUME);
    t->pc = action->handler;
    return true;
}

static _Noreturn void die_of(struct thread *t, int signal)
{
    const struct action by_default = {0};

    process_end(t);
    SYSCALL(rt_sigaction, signal, &by_default, NULL, sizeof(by_default.mask));
    SYSCALL(tkill, t->tid, signal);
    signals_set_mask(~SIGNAL_BIT(signal));
    /* The first process of a pid namespace survives that, but not a real fault. */
    signals_set_mask(UINT64_MAX);
    for (;;)
        __asm__ volatile("hlt");
}

/* The fault was the engine's doing if the program is allowed to write there. */
static bool was_guard(const struct held_signal *held)
{
    if (!held->is_fault || held->info.si_signo != SIGSEGV || held->info.si_code != SEGV_ACCERR ||
        !(held->error_code & ERROR_WRITE))
        return false;
    lock(&engine_lock);

    bool is_allowed = page_allow_write((uint64_t)held->info.si_addr);
    unlock(&engine_lock);
    return is_allowed;
}

static _Noreturn void go_on_without_handler(struct thread *t)
{
    t->has_signal = false;
    t->wait_mask = NULL;
    signals_unblock(t);
    gate_dispatch();
}

static struct action take_action(struct process *process, int signal)
{
    lock(&engine_lock);

    struct action action = process->actions[signal];
    if (action.handler > HANDLER_IGNORE && action.flags & SA_RESETHAND) {
        process->actions[signal].handler = HANDLER_DEFAULT;
        signals_install(process, signal);
    }
    unlock(&engine_lock);
    return action;
}

/* Returns only if the frame could not be written. */
static void act_on_signal(struct thread *t)
{
    const struct held_signal *held = &t->signal;
    int signal = held->info.si_signo;
    uint64_t mask = t->wait_mask ? *t->wait_mask : t->signal_mask;
    uint64_t pc = t->pc, stack = t->regs[RSP];
    struct action action = take_action(t->process, signal);

    if (held->is_fault && (action.handler <= HANDLER_IGNORE || mask & SIGNAL_BIT(signal)))
        die_of(t, signal);
    if (action.handler == HANDLER_DEFAULT && signal_is_fatal(signal) && t->process->pid != 1)
        die_of(t, signal);
    if (action.handler <= HANDLER_IGNORE) {
        /* The action has changed since it arrived, and now the kernel does what it says. */
        if (!(SIGNAL_BIT(signal) & FAULT_SIGNALS))
            signal_resend(t, &held->info);
        go_on_without_handler(t);
    }
    if (!push_frame(t, &action))
        return;
    callgraph_enter_handler(t, pc, stack);
    t->signal_mask = mask | action.mask | (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(signal));
    t->wait_mask = NULL;
    t->has_signal = false;
    resume_with(t, 0);
}

void frame_deliver(struct thread *t)
{
    if (was_guard(&t->signal))
        go_on_without_handler(t);
    act_on_signal(t);
    if (t->signal.info.si_signo != SIGSEGV) {
        t->signal.info = (siginfo_t){.si_signo = SIGSEGV, .si_code = SI_KERNEL};
        t->signal.is_fault = true;
        act_on_signal(t);
    }
    die_of(t, SIGSEGV);
}

long frame_return(struct thread *t)
{
    struct context context;
    uint64_t flags = t->flags;

    if (!signals_block(t))
        return CALL_NOT_MADE;
    if (!user_read(&context, t->regs[RSP], sizeof(context)))
        die_of(t, SIGSEGV);
    callgraph_leave_handler(t);
    context_load(t, &context);
    set_signal_stack(t, context.stack);
    t->flags = (flags & ~RESTORED_FLAGS) | (t->flags & RESTORED_FLAGS);
    t->signal_mask = context.mask & ~UNBLOCKABLE_SIGNALS;
    if (t->flags & FLAG_TRAP)
        t->refusal = SIM_DEBUGGED;
    resume_with(t, context.vector_state);
}
