#include "translator/linux/native.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include "translator/base/user.h"
#include "translator/cache/code_cache.h"
#include "translator/cache/pages.h"
#include "translator/linux/busy_files.h"
#include "translator/linux/signals.h"
#include "translator/turns/turns.h"

void native_probe(struct thread *t)
{
    if (!signals_block(t))
        arch_dispatch();
    t->signals.is_probing = true;
    arch_step_natively(t);
}

void native_spell_bytes(char *text, uint64_t address)
{
    enum { SHOWN = 10 };
    uint8_t byte;

    *text = '\0';
    for (unsigned i = 0; i < SHOWN && user_read(&byte, address + i, 1); i++)
        text = put_hex(i ? put_text(text, " ") : text, &byte, 1);
}

/* Until the other threads have left the cache, they need the engine's handler for their faults. */
static void begin(struct thread *t)
{
    uint64_t address = t->refusal.address ? t->refusal.address : t->pc;
    char text[64];

    native_spell_bytes(text, address);
    journal_add((struct sim_record){.kind = t->refusal.kind, .address = address}, NULL, 0, text);
    t->process->is_native = true;
    busy_files_remove(t->process);
    cache_stop_threads();
    pages_unguard(0, UINT64_MAX);
    signals_uninstall(t->process, ~UNBLOCKABLE_SIGNALS);
}

void native_continue(struct thread *t)
{
    if (!signals_block(t))
        arch_dispatch();
    lock(&engine_lock);
    if (!native_has_begun(t))
        begin(t);
    unlock(&engine_lock);
    turns_set_free(t);
    SYSCALL(sigaltstack, &t->signals.stack);
    arch_set_current_thread(NULL);
    signals_set_mask(t->signals.mask);
    arch_run_natively(t);
}

/*
 * A debugger expects the program's own addresses. LeakSanitizer stops threads that share its
 * memory, and none of them must be holding the engine's lock when it does.
 */
long native_ptrace(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    bool is_ours = false;

    if (a[0] == PTRACE_TRACEME)
        return thread_refuse_call(call->thread, SIM_DEBUGGED);
    if (a[0] != PTRACE_ATTACH)
        return arch_syscall(SYS_ptrace, a);
    lock(&engine_lock);
    FOR_THREADS (each)
        is_ours |= each->tid == (int)a[1];
    if (is_ours)
        cache_stop_threads();

    long result = SYSCALL(ptrace, a[0], a[1], a[2], a[3]);
    siginfo_t info;
    if (result == 0 && is_ours)
        SYSCALL(waitid, P_PID, a[1], &info, WSTOPPED | WEXITED | WNOWAIT | __WALL);
    unlock(&engine_lock);
    return result;
}
