#include "translator/linux/native.h"

#include <asm/prctl.h>

#include "translator/base/user.h"
#include "translator/cache/code_cache.h"
#include "translator/cache/pages.h"
#include "translator/linux/signals.h"

void native_probe(struct thread *t)
{
    if (!signals_block(t))
        gate_dispatch();
    t->is_probing = true;
    t->flags |= FLAG_TRAP;
    gate_run_natively(t);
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
    uint64_t address = t->refused_at ? t->refused_at : t->pc;
    char text[64];

    native_spell_bytes(text, address);
    journal_add((struct sim_record){.kind = t->refusal, .address = address}, NULL, 0, text);
    t->process->is_native = true;
    cache_stop_threads();
    pages_unguard(0, UINT64_MAX);
    signals_uninstall(t->process, ~UNBLOCKABLE_SIGNALS);
}

void native_continue(struct thread *t)
{
    if (!signals_block(t))
        gate_dispatch();
    lock(&engine_lock);
    if (!native_has_begun(t))
        begin(t);
    unlock(&engine_lock);
    SYSCALL(sigaltstack, &t->signal_stack);
    SYSCALL(arch_prctl, ARCH_SET_GS, 0);
    signals_set_mask(t->signal_mask);
    gate_run_natively(t);
}
