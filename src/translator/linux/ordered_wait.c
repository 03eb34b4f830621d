#include "translator/linux/ordered_wait.h"

#include <fcntl.h>

#include "translator/linux/signals.h"
#include "translator/turns/clock.h"
#include "translator/turns/lifetime.h"
#include "translator/turns/queue.h"
#include "translator/turns/starvation.h"
#include "translator/turns/timers.h"

static long result_for_signal(const struct thread *t, bool can_restart)
{
    return can_restart && signal_restarts_calls(t) ? CALL_TO_RESTART : -EINTR;
}

static long attempt(const struct system_call *call, const struct ordered_wait *wait)
{
    struct system_call changed = *call;

    if (call->thread->turn.file.is_copy)
        changed.arguments[0] = call->thread->turn.file.fd;
    return wait->attempt ? wait->attempt(&changed, wait->state) : NOT_YET;
}

void ordered_keep_files(const struct thread *closer, uint32_t first, uint32_t last)
{
    /* The copy lies above the numbers that most programs' next descriptors would get. */
    uint32_t lowest = MIN(MAX(last, KNOWN_DESCRIPTORS), INT32_MAX - 1) + 1;

    lock(&engine_lock);
    FOR_THREADS (each) {
        struct awaited_file *file = &each->turn.file;

        if (each->process != closer->process || !file->is_awaited || file->fd < first ||
            file->fd > last)
            continue;

        long copy = SYSCALL(fcntl, file->fd, F_DUPFD_CLOEXEC, lowest);
        *file = (struct awaited_file){copy >= 0, copy >= 0, (uint32_t)copy};
    }
    unlock(&engine_lock);
}

static void release_file(struct thread *t)
{
    if (t->turn.file.is_copy) {
        SYSCALL(close, t->turn.file.fd);
        queue_tell(NEWS_FILES);
    }
    t->turn.file = (struct awaited_file){0};
}

static long wait_in_turns(const struct system_call *call, const struct ordered_wait *wait)
{
    struct thread *t = call->thread;
    long result = NOT_YET;

    /* A thread that only sleeps can still decide for how long another works. */
    if (wait->deadline != NEVER && turns_can_end)
        journal_note(SIM_USED_CLOCK);
    if (wait->deadline != NEVER)
        clock_pace_later(t);
    while (result == NOT_YET) {
        if (t->has_signal)
            return result_for_signal(t, wait->can_restart);
        if (clock_now() >= wait->deadline)
            return TIME_IS_UP;
        turns_wait(t, wait->deadline, wait->awaits);
        if (!takes_turns(t))
            return CALL_NOT_MADE;
        /* A handler that only the wait's mask lets through must not run after a success. */
        if (!wait->mask || !t->has_signal)
            result = attempt(call, wait);
    }
    return result;
}

/* If a signal is held, this does nothing, and its delivery sets the mask. */
static void set_mask(uint64_t mask)
{
    mask &= ~FAULT_SIGNALS;
    arch_syscall(SYS_rt_sigprocmask, (uint64_t[6]){SIG_SETMASK, (uint64_t)&mask, 0, sizeof(mask)});
}

long ordered_wait(const struct system_call *call, const struct ordered_wait *wait)
{
    struct thread *t = call->thread;
    long result = attempt(call, wait);

    if (result == NOT_YET && t->has_signal)
        result = CALL_NOT_MADE;
    t->turn.file = (struct awaited_file){wait->holds_file, .fd = (uint32_t)call->arguments[0]};
    if (result == NOT_YET && wait->mask) {
        t->signals.wait_mask_storage = *wait->mask;
        t->signals.wait_mask = &t->signals.wait_mask_storage;
        set_mask(*wait->mask);
        result = wait_in_turns(call, wait);
        set_mask(t->signals.mask);
        if (!t->has_signal)
            t->signals.wait_mask = NULL;
    } else if (result == NOT_YET) {
        result = wait_in_turns(call, wait);
    }
    release_file(t);
    turns_end_wait(t);
    starvation_after_wait(t);
    return result;
}

long ordered_call_away(const struct system_call *call)
{
    if (!takes_turns(call->thread))
        return call_as_it_is(call);

    struct absence absence = turns_go_away(call->thread);
    long result = call_as_it_is(call);

    turns_come_back(call->thread, absence);
    return result;
}

bool ordered_is_alone(const struct thread *t)
{
    FOR_SLOTS (each)
        if (each->state && each != slot_of(t))
            return false;
    FOR_TIMERS(each)
    if (each->process && each->deadline != NEVER)
        return false;
    return true;
}
