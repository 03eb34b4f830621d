#include "translator/linux/process.h"

#include <linux/sched.h>

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/linux/exe_link.h"
#include "translator/linux/journal_file.h"
#include "translator/linux/random.h"
#include "translator/linux/seccomp.h"
#include "translator/linux/signals.h"
#include "translator/linux/syscalls.h"
#include "translator/tools/callgraph.h"
#include "translator/tools/counts.h"
#include "translator/tools/models.h"
#include "translator/tools/requests.h"
#include "translator/tools/sites.h"

#define CLEARS_HANDLERS UINT64_C(0x100000000) /* CLONE_CLEAR_SIGHAND */

/* The start of clone3's argument. */
struct clone_request {
    uint64_t flags, pidfd, child_tid, parent_tid, exit_signal, stack, stack_size, tls;
};

static bool read_request(long number, const uint64_t *arguments, struct clone_request *request)
{
    *request = (struct clone_request){.flags = number == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0};
    if (number == SYS_clone)
        *request = (struct clone_request){(uint32_t)arguments[0], .stack = arguments[1],
                                          .tls = arguments[4]};
    return number != CALL_CLONE3 || user_read(request, arguments[0], sizeof(*request));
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
    process->shares_descriptors = t->clone_flags & CLONE_FILES;
    if (!(t->clone_flags & CLEARS_HANDLERS) && !was_first && process->pid != 1)
        return;
    for (int signal = 1; signal < _NSIG; signal++) {
        struct action *action = &process->actions[signal];

        if (t->clone_flags & CLEARS_HANDLERS)
            *action = (struct action){.handler = action->handler == HANDLER_IGNORE};
        signals_install(process, signal);
    }
}

void thread_begin(struct thread *t, uint64_t stack)
{
    thread_attach(t);
    if (!(t->clone_flags & CLONE_VM)) {
        engine_lock = callgraph_lock = profile_lock = (struct lock){0};
        journal_unlock();
        t->process->serial = t->child_serial;
        t->random_state = t->child_random_state;
        thread_forget_others(t);
        models_after_fork();
        sites_clear();
        callgraph_after_fork(t);
    }
    if (!(t->clone_flags & CLONE_THREAD))
        begin_process(t);
    if (t->has_new_stack)
        t->regs[RSP] = stack;
    if (t->clone_flags & CLONE_SETTLS)
        t->fs_base = t->child_fs_base;
    syscalls_set_result(t, 0);
    signals_unblock(t);
    gate_dispatch();
}

/* For a child that shares the memory, and so needs state of its own. */
static struct thread *prepare_child(struct thread *parent, uint64_t flags)
{
    struct thread *child = thread_create();

    if (!child)
        return NULL;
    memcpy(child->regs, parent->regs, sizeof(child->regs));
    child->flags = parent->flags;
    child->pc = parent->pc;
    child->fs_base = parent->fs_base;
    child->signal_mask = parent->signal_mask;
    child->random_state = parent->child_random_state;
    if (flags & CLONE_VFORK)
        child->signal_stack = parent->signal_stack;
    if (flags & CLONE_THREAD) {
        child->process = parent->process;
        requests_thread_begins(child, parent);
        journal_note(SIM_USED_THREADS);
        return child;
    }

    /* Any other process can outlive its first thread, so its record is kept for good. */
    child->is_vfork_child = flags & CLONE_VFORK;
    child->process = child->is_vfork_child ? &child->own_process : process_create();

    struct process *process = child->process;
    *process = *parent->process;
    process->serial = parent->child_serial;
    if (!(flags & CLONE_SIGHAND))
        process->actions =
            memcpy(process->own_actions, parent->process->actions, sizeof(process->own_actions));
    return child;
}

static long clone_with_memory(struct thread *child, long number, const uint64_t *arguments)
{
    bool is_vfork = child->is_vfork_child;

    unlock(&engine_lock);

    long result = gate_clone(number, arguments, child, child->stack);
    if (result >= 0 && !is_vfork)
        return result;
    /* There is no child, or it has left this memory. It may have been killed in translated code. */
    __atomic_store_n(&child->is_in_cache, false, __ATOMIC_RELEASE);
    lock(&engine_lock);
    count_collect(child);
    thread_unlist(child);
    child->is_used = false;
    unlock(&engine_lock);
    return result;
}

/* With all locks held, the child's copy of the engine is in order. */
static long clone_with_copy(struct thread *t, long number, const uint64_t *arguments)
{
    lock(&callgraph_lock);
    lock(&profile_lock);
    journal_lock();

    long result = gate_clone(number, arguments, t, t->stack);
    journal_unlock();
    unlock(&profile_lock);
    unlock(&callgraph_lock);
    unlock(&engine_lock);
    return result;
}

long process_clone(struct thread *t, long number, const uint64_t *arguments)
{
    struct clone_request request;
    uint64_t began = 0;
    long result = -ENOMEM;

    if (!read_request(number, arguments, &request))
        return gate_call(number, arguments);
    if (request.flags & CLONE_NEWUSER && filter_allows_files())
        journal_file_keep(t->process, journal_file_open(t->process));
    /* The child starts with every signal blocked, until it has a handler's stack and %gs. */
    signals_set_mask(UINT64_MAX);
    if (t->has_signal) {
        signals_set_mask(~FAULT_SIGNALS);
        return CALL_NOT_MADE;
    }
    /* The parent writes this, so that it is there even if the child is slow to start. */
    if (!(request.flags & CLONE_THREAD)) {
        t->child_serial = journal_serial();
        began = journal_tell(SIM_BEGAN, t->child_serial, identity_program());
    }
    t->child_random_state = random_seed_for_child(t);
    lock(&engine_lock);

    struct thread *child = request.flags & CLONE_VM ? prepare_child(t, request.flags) : t;
    if (child) {
        child->clone_flags = request.flags;
        child->has_new_stack = request.stack;
        child->child_fs_base = request.tls;
    }
    if (!child)
        unlock(&engine_lock);
    else if (child == t)
        result = clone_with_copy(t, number, arguments);
    else
        result = clone_with_memory(child, number, arguments);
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
    FOR_THREADS (each)
        if (each->process == t->process)
            count_write(each);
    sites_write();
    callgraph_write();
    if (!is_alone)
        unlock(&engine_lock);
    return is_alone;
}

void process_end(struct thread *t)
{
    bool has_lock = process_write_counts(t);

    journal_tell(SIM_ENDED, t->process->serial, "");
    if (has_lock)
        return;
    lock(&engine_lock);
    FOR_THREADS (each)
        if (each->process == t->process)
            thread_unlist(each);
    unlock(&engine_lock);
}

/* Returns false for the last thread of its process. */
static bool end_thread(struct thread *t)
{
    bool has_others = false;

    lock(&engine_lock);
    FOR_THREADS (each)
        has_others |= each != t && each->process == t->process;
    if (has_others) {
        count_write(t);
        thread_unlist(t);
    }
    unlock(&engine_lock);
    return has_others;
}

long process_exit(struct thread *t, long number, long status)
{
    bool unused;

    if (!signals_block(t))
        return CALL_NOT_MADE;
    if (number == SYS_exit_group || !end_thread(t))
        process_end(t);
    signals_set_mask(UINT64_MAX);
    /* The parent of a vfork frees the child's state itself. */
    gate_exit(number, status, t->is_vfork_child ? &unused : &t->is_used);
}
