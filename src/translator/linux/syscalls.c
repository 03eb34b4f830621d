#include "translator/linux/syscalls.h"

#include "translator/cache/pages.h"
#include "translator/linux/ordered_calls.h"
#include "translator/linux/signals.h"
#include "translator/linux/syscall_table.h"
#include "translator/tools/counts.h"
#include "translator/tools/tools.h"
#include "translator/turns/starvation.h"
#include "translator/turns/table.h"

static void open_buffer(const struct system_call *call, uint64_t address, uint64_t size)
{
    pages_open_for_kernel(call->thread, address, address + size);
}

static void make(struct system_call *call, const struct step *step)
{
    struct thread *t = call->thread;

    if (call->type->traits & CALL_READS_CLOCK)
        journal_note(SIM_USED_CLOCK);
    tools_before_call(call, step);
    call_visit_outputs(call, open_buffer);
    /* A signal that the program does not see must not end its call. */
    do {
        t->signals.was_disturbed = false;
        call->result = turn_table ? ordered_call(call) : call->type->handler(call);
    } while (call->result == -EINTR && t->signals.was_disturbed && !t->has_signal);
    /* Only a call that can wait is ever restarted, and only for a signal that asks for it. */
    if (call->result == CALL_TO_RESTART && !arch.tells_restarts &&
        (!(call->type->traits & CALL_MAY_BLOCK) || (t->has_signal && !signal_restarts_calls(t))))
        call->result = CALL_NOT_MADE;
    if (turn_table)
        ordered_call_finish(call);
    pages_close_for_kernel(t);
    tools_after_call(call, step);
}

void syscalls_make(struct thread *t, const struct step *step)
{
    struct system_call call = {.thread = t, .result = CALL_NOT_MADE};

    ASSERT(!t->is_in_cache);
    call.number = arch_read_call(t, call.arguments);
    call.type = syscall_type(call.number);
    if (!(call.type->traits & CALL_IN_VDSO))
        starvation_before_call(t);
    if (!t->has_signal)
        make(&call, step);
    if (call.result == CALL_NOT_MADE) {
        t->pc = step->pc;
        lock(&engine_lock);
        count_step(t, step, -1);
        unlock(&engine_lock);
    } else if (call.result == CALL_TO_RESTART) {
        arch_restart_call(t);
    } else {
        arch_set_call_result(t, call.result);
    }
}
