#include "translator/linux/process.h"

#include <linux/sched.h>

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/busy_files.h"
#include "translator/linux/exe_link.h"
#include "translator/linux/journal_file.h"
#include "translator/linux/memory_calls.h"
#include "translator/linux/memory_locks.h"
#include "translator/linux/random.h"
#include "translator/linux/seccomp.h"
#include "translator/linux/signals.h"
#include "translator/linux/vfork.h"
#include "translator/tools/tools.h"
#include "translator/turns/lifetime.h"

#define CLEARS_HANDLERS UINT64_C(0x100000000) /* CLONE_CLEAR_SIGHAND */

/* The start of clone3's argument. */
struct clone_request {
    uint64_t flags, pidfd, child_tid, parent_tid, exit_signal, stack, stack_size, tls;
};

static bool read_request(long number, const uint64_t *arguments, struct clone_request *request)
{
    *request = (struct clone_request){0};
#ifdef SYS_vfork
    if (number == SYS_vfork)
        request->flags = CLONE_VM | CLONE_VFORK;
#endif
    if (number == SYS_clone)
        *request = (struct clone_request){(uint32_t)arguments[0], .stack = arguments[1],
                                          .tls = arguments[arch.clone_tls_argument]};
    return number != CALL_CLONE3 || user_read(request, arguments[0], sizeof(*request));
}

/* The table of system calls cannot describe these, as they lie in clone3's struct. */
static void open_outputs(struct thread *t, const struct clone_request *request)
{
    const uint64_t addresses[] = {request->pidfd, request->child_tid, request->parent_tid};

    for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
        pages_open_for_kernel(t, addresses[i], addresses[i] + sizeof(int));
}

struct process *process_create(void)
{
    struct process *process = memory_keep(sizeof(*process));

    process->actions = process->own_actions;
    return process;
}

static void begin_process(struct thread *t)
{
    struct process *process = t->process;
    bool was_first = process->pid == 1;

    process->pid = (int)SYSCALL(getpid, 0);
    process->shares_descriptors = t->birth.flags & CLONE_FILES;
    busy_files_add(process);
    if (!(t->birth.flags & CLEARS_HANDLERS) && !was_first && process->pid != 1)
        return;
    for (int signal = 1; signal < _NSIG; signal++) {
        struct action *action = &process->actions[signal];

        if (t->birth.flags & CLEARS_HANDLERS)
            *action = (struct action){.handler = action->handler == HANDLER_IGNORE};
        signals_install(process, signal);
    }
}

static void unlist(struct thread *t)
{
    tools_end_thread(t);
    thread_unlist(t);
}

/* The child has a copy of the engine, with the locks that its parent took, and one thread. */
static void begin_after_fork(struct thread *t)
{
    journal_unlock();
    tools_unlock();
    t->process->serial = t->birth.serial;
    t->birth.is_waited_for = 0;
    t->os.random_state = t->birth.random_state;
    tools_after_fork(t);
    for (struct thread *each = all_threads; each; each = each->next) {
        if (each != t && each->is_listed)
            unlist(each);
        each->is_used = each == t;
    }
    memory_after_fork();
    memory_locks_after_fork();
    unlock(&engine_lock);
}

void thread_begin(struct thread *t, uint64_t stack)
{
    thread_attach(t);
    if (!(t->birth.flags & CLONE_VM))
        begin_after_fork(t);
    if (!(t->birth.flags & CLONE_THREAD))
        begin_process(t);
    if (t->birth.has_new_stack)
        arch_set_stack_pointer(t, stack);
    if (t->birth.flags & CLONE_SETTLS)
        arch_note_thread_pointer(t, t->birth.thread_pointer);
    arch_set_call_result(t, 0);
    turns_begin_child(t);
    signals_unblock(t);
    arch_dispatch();
}

/* For a child that shares the memory, and so needs state of its own. */
static struct thread *prepare_child(struct thread *parent, uint64_t flags)
{
    struct thread *child = thread_create();

    if (!child)
        return NULL;
    child->cpu = parent->cpu;
    child->pc = parent->pc;
    child->turn = parent->turn;
    child->signals.mask = parent->signals.mask;
    child->os.random_state = parent->birth.random_state;
    if (flags & CLONE_VFORK)
        child->signals.stack = parent->signals.stack;
    if (flags & CLONE_THREAD) {
        child->process = parent->process;
        journal_note(SIM_USED_THREADS);
        return child;
    }

    /* Any other process can outlive its first thread, so its record is kept for good. */
    child->birth.is_vfork_child = flags & CLONE_VFORK;
    child->process = child->birth.is_vfork_child ? &child->birth.own_process : process_create();

    struct process *process = child->process;
    *process = *parent->process;
    process->serial = parent->birth.serial;
    if (!(flags & CLONE_SIGHAND))
        process->actions =
            memcpy(process->own_actions, parent->process->actions, sizeof(process->own_actions));
    return child;
}

static long clone_with_memory(const struct system_call *call, struct thread *child)
{
    bool is_vfork = child->birth.is_vfork_child;

    unlock(&engine_lock);

    long result = is_vfork ? vfork_make(call, child->birth.flags, child)
                           : arch_clone(call->number, call->arguments, child, child->stack);
    if (result >= 0 && (!is_vfork || child->birth.is_waited_for))
        return result;
    /* There is no child, or it has left this memory. It may have been killed in translated code. */
    __atomic_store_n(&child->is_in_cache, false, __ATOMIC_RELEASE);
    lock(&engine_lock);
    unlist(child);
    child->is_used = false;
    unlock(&engine_lock);
    return result;
}

/* With all locks held, the child's copy of the engine is in order. */
static long clone_with_copy(struct thread *t, long number, const uint64_t *arguments)
{
    tools_lock();
    journal_lock();

    long result = arch_clone(number, arguments, t, t->stack);
    journal_unlock();
    tools_unlock();
    unlock(&engine_lock);
    return result;
}

long process_clone(const struct system_call *call)
{
    struct thread *t = call->thread;
    const uint64_t *arguments = call->arguments;
    long number = call->number;
    struct clone_request request;
    uint64_t began = 0;
    long result = -ENOMEM;

    if (!read_request(number, arguments, &request))
        return arch_syscall(number, arguments);
    if (number == CALL_CLONE3)
        open_outputs(t, &request);
    if (request.flags & CLONE_NEWUSER && seccomp_allows_files())
        journal_file_keep(t->process, journal_file_open(t->process));
    /* The child starts with every signal blocked, until thread_attach(). */
    signals_set_mask(UINT64_MAX);
    if (t->has_signal) {
        signals_set_mask(~FAULT_SIGNALS);
        return CALL_NOT_MADE;
    }
    /* The parent writes this, so that it is there even if the child is slow to start. */
    if (!(request.flags & CLONE_THREAD)) {
        t->birth.serial = journal_serial();
        began = journal_tell(SIM_BEGAN, t->birth.serial, exe_link_program());
    }
    t->birth.random_state = random_seed_for_child(t);
    turns_before_clone(t, request.flags,
                       request.flags & CLONE_THREAD ? t->process->serial : t->birth.serial);
    lock(&engine_lock);

    struct thread *child = request.flags & CLONE_VM ? prepare_child(t, request.flags) : t;
    if (child) {
        child->birth.flags = request.flags;
        /* On some CPUs, vfork names the stack that it is on. */
        child->birth.has_new_stack =
            request.stack && (number == CALL_CLONE3 || request.stack != arch_stack_pointer(t));
        child->birth.thread_pointer = request.tls;
    }
    if (child && child != t)
        tools_start_thread(child, t);
    if (!child)
        unlock(&engine_lock);
    else if (child == t)
        result = clone_with_copy(t, number, arguments);
    else
        result = clone_with_memory(call, child);
    turns_after_clone(t, request.flags, (int)result);
    if (result < 0)
        journal_retract(began);
    signals_unblock(t);
    return result;
}

bool process_write_counts(struct thread *t)
{
    bool has_others = false, is_alone = true;

    lock(&engine_lock);
    FOR_THREADS (each) {
        has_others |= each != t && each->process == t->process;
        is_alone &= each->process == t->process;
    }
    if (has_others)
        cache_stop_threads();
    tools_write_process(t);
    if (!is_alone)
        unlock(&engine_lock);
    return is_alone;
}

void process_end(struct thread *t)
{
    bool has_lock = process_write_counts(t);

    busy_files_remove(t->process);
    journal_tell(SIM_ENDED, t->process->serial, "");
    if (!has_lock) {
        lock(&engine_lock);
        FOR_THREADS (each)
            if (each->process == t->process)
                unlist(each);
        unlock(&engine_lock);
    }
    turns_end_process(t);
}

/* Returns false for the last thread of its process. */
static bool end_thread(struct thread *t)
{
    bool has_others = false;

    lock(&engine_lock);
    FOR_THREADS (each)
        has_others |= each != t && each->process == t->process;
    if (has_others) {
        tools_write_thread(t);
        unlist(t);
    }
    unlock(&engine_lock);
    return has_others;
}

long process_exit(const struct system_call *call)
{
    struct thread *t = call->thread;
    bool unused;

    if (!signals_block(t))
        return CALL_NOT_MADE;
    if (call->number == SYS_exit_group || !end_thread(t))
        process_end(t);
    else
        turns_end_thread(t);
    signals_set_mask(UINT64_MAX);
    /* The parent of a vfork frees the child's state itself. */
    arch_exit(call->number, (long)call->arguments[0],
              t->birth.is_vfork_child ? &unused : &t->is_used);
}
