#include "translator/linux/poll_calls.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/clock_calls.h"
#include "translator/linux/ordered_wait.h"
#include "translator/linux/signals.h"
#include "translator/turns/clock.h"
#include "translator/turns/spins.h"
#include "translator/turns/timers.h"

enum { ANY_FILE = NEWS_FILES | NEWS_PIPES | NEWS_OUTSIDE, MAX_SET_BYTES = 4096, SETS = 3 };

/* Where a call has its timeout and its mask. No call has the mask first. */
struct poll_form {
    long number;
    uint8_t timeout, mask;
    uint16_t unit;   /* of the second member of its struct, or 0 for an int of milliseconds */
    bool tells_rest; /* it writes back how much of the timeout is left */
    bool has_sets;   /* it overwrites three sets of descriptors. Its mask is behind a pointer */
    bool is_epoll;
};

static const struct poll_form poll_forms[] = {
    {SYS_ppoll, 2, 3, 1, true},
    {SYS_pselect6, 4, 5, 1, true, true},
    {SYS_epoll_pwait, 3, 4, .is_epoll = true},
    {CALL_EPOLL_PWAIT2, 3, 4, 1, .is_epoll = true},
#ifdef SYS_poll
    {SYS_poll, 2},
    {SYS_select, 4, 0, MICROSECOND, true, true},
    {SYS_epoll_wait, 3, .is_epoll = true},
#endif
};

struct poll_state {
    const struct poll_form *form;
    size_t set_size;
    uint8_t sets[SETS][MAX_SET_BYTES];
};

static void restore_sets(const struct system_call *call, const struct poll_state *poll)
{
    for (unsigned i = 0; i < SETS && poll->set_size; i++)
        if (call->arguments[i + 1])
            user_write(call->arguments[i + 1], poll->sets[i], poll->set_size);
}

static bool save_sets(const struct system_call *call, struct poll_state *poll)
{
    poll->set_size = poll->form->has_sets ? ((uint32_t)call->arguments[0] + 63ULL) / 64 * 8 : 0;
    for (unsigned i = 0; i < SETS && poll->set_size; i++)
        if (call->arguments[i + 1] &&
            (poll->set_size > MAX_SET_BYTES ||
             !user_read(poll->sets[i], call->arguments[i + 1], poll->set_size)))
            return false;
    return true;
}

static long try_poll(const struct system_call *call, void *state)
{
    const struct poll_state *poll = state;
    uint64_t a[6], no_time[2] = {0};

    memcpy(a, call->arguments, sizeof(a));
    a[poll->form->timeout] = poll->form->unit ? (uint64_t)no_time : 0;
    if (poll->form->mask)
        a[poll->form->mask] = 0;

    long result = call_at_once(call->number, a);
    if (result != 0 && result != -EINTR)
        return result;
    restore_sets(call, poll);
    return NOT_YET;
}

/* A wait without a timeout lasts for INT64_MAX. Returns false for one that is not valid. */
static bool read_timeout(const struct poll_form *form, uint64_t argument, uint64_t *duration)
{
    *duration = INT64_MAX;
    if (form->unit)
        return !argument || duration_read(argument, form->unit, duration);
    if ((int)argument >= 0)
        *duration = (uint32_t)argument * MILLISECOND;
    return true;
}

/* Sets `*mask` to NULL if the call has none. Returns false for one that is not valid. */
static bool read_mask(const struct poll_form *form, const uint64_t *a, uint64_t **mask)
{
    uint64_t place[2] = {0}; /* the mask's address and its size */

    if (form->mask && !form->has_sets)
        memcpy(place, a + form->mask, sizeof(place));
    else if (form->mask && a[form->mask] && !user_read(place, a[form->mask], sizeof(place)))
        return false;
    if (!place[0])
        *mask = NULL;
    return !place[0] || (place[1] == sizeof(**mask) && user_read(*mask, place[0], place[1]));
}

long poll_call(const struct system_call *call)
{
    const struct poll_form *form = poll_forms;
    uint64_t duration, mask_storage, *mask = &mask_storage;
    struct poll_state poll;

    while (form->number != call->number)
        form++;
    poll.form = form;

    uint64_t timeout = call->arguments[form->timeout];
    if (!read_timeout(form, timeout, &duration) || !duration ||
        !read_mask(form, call->arguments, &mask))
        return call_as_it_is(call);
    if (!save_sets(call, &poll))
        return ordered_call_away(call);
    spins_before_poll(call->thread);
    if (!takes_turns(call->thread))
        return CALL_NOT_MADE;

    struct ordered_wait wait = {
        try_poll,    &poll, deadline_of(NO_CLOCK, duration), ANY_FILE, .holds_file = form->is_epoll,
        .mask = mask};
    long result = ordered_wait(call, &wait);

    spins_after_poll(call->thread, result > 0);
    if (form->tells_rest && wait.deadline != NEVER)
        duration_write(timeout, form->unit, time_until(wait.deadline));
    if (result != TIME_IS_UP)
        return result;
    memset(poll.sets, 0, poll.set_size ? sizeof(poll.sets) : 0);
    restore_sets(call, &poll);
    return 0;
}

long poll_call_suspend(const struct system_call *call)
{
    struct ordered_wait wait = {.deadline = NEVER};
    uint64_t mask;

    if (call->number == SYS_rt_sigsuspend) {
        if (call->arguments[1] != sizeof(mask) || !user_read(&mask, *call->arguments, sizeof(mask)))
            return call_as_it_is(call);
        wait.mask = &mask;
    }
    return ordered_wait(call, &wait);
}

static long try_signal(const struct system_call *call, void *state)
{
    const uint64_t *a = call->arguments;
    siginfo_t info = {0};
    long result = SYSCALL(rt_sigtimedwait, a[0], &info, (uint64_t[2]){0}, a[3]);

    (void)state;
    if (result < 0)
        return result == -EAGAIN || result == -EINTR ? NOT_YET : result;
    if (info.si_code == SI_TIMER)
        timer_take_signal(call->thread, info.si_timerid, &info.si_overrun);
    return !a[1] || user_write(a[1], &info, sizeof(info)) ? result : -EFAULT;
}

long poll_call_sigtimedwait(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    uint64_t duration = INT64_MAX, wanted;

    if (!user_read(&wanted, a[0], sizeof(wanted)) || (a[2] && !duration_read(a[2], 1, &duration)))
        return call_as_it_is(call);
    /* Only the kernel's own wait takes a signal that is not blocked away from its handler. */
    if (wanted & ~call->thread->signals.mask & ~UNBLOCKABLE_SIGNALS && duration)
        return ordered_call_away(call);

    struct ordered_wait wait = {try_signal, NULL, deadline_of(NO_CLOCK, duration), NEWS_OUTSIDE};
    long result = ordered_wait(call, &wait);

    return result == TIME_IS_UP ? -EAGAIN : result;
}

/* Each of the rest is tried with one argument changed, and then has one result for "not yet". */
struct changed_call {
    uint64_t arguments[6];
    long not_yet;
};

static long try_changed(const struct system_call *call, void *state)
{
    const struct changed_call *changed = state;
    long result = call_at_once(call->number, changed->arguments);
    int pid = 0;

    /* waitid succeeds in any case, and names the child only if there is one. */
    if (call->number == SYS_waitid && result == 0) {
        user_read(&pid, changed->arguments[2] + offsetof(siginfo_t, si_pid), sizeof(pid));
        return pid ? 0 : NOT_YET;
    }
    return result == changed->not_yet ? NOT_YET : result;
}

static long wait_changed(const struct system_call *call, unsigned place, uint64_t value,
                         long not_yet, unsigned awaits, uint64_t deadline)
{
    struct changed_call changed = {.not_yet = not_yet};
    siginfo_t info;

    if (call->arguments[place] == value)
        return call_as_it_is(call);
    memcpy(changed.arguments, call->arguments, sizeof(changed.arguments));
    changed.arguments[place] = value;
    if (call->number == SYS_waitid && !changed.arguments[2])
        changed.arguments[2] = (uint64_t)&info;
    return ordered_wait(call,
                        &(struct ordered_wait){try_changed, &changed, deadline, awaits, true});
}

long poll_call_child(const struct system_call *call)
{
    enum { BY_PIDFD = 3 };
    const uint64_t *a = call->arguments;
    unsigned place = call->number == SYS_waitid ? 3 : 2;

    if (call->number == SYS_waitid && a[0] == BY_PIDFD &&
        SYSCALL(fcntl, a[1], F_GETFL) & O_NONBLOCK)
        return call_as_it_is(call);
    return wait_changed(call, place, a[place] | WNOHANG, 0, NEWS_PROCESSES | NEWS_OUTSIDE, NEVER);
}

/* `command` is the second argument in the form that does not wait. */
static long wait_for_lock(const struct system_call *call, uint64_t command, uint64_t deadline)
{
    slot_of(call->thread)->awaits_lock = true;

    long result = wait_changed(call, 1, command, -EAGAIN, ANY_FILE, deadline);

    slot_of(call->thread)->awaits_lock = false;
    return result;
}

long poll_call_flock(const struct system_call *call)
{
    return wait_for_lock(call, call->arguments[1] | LOCK_NB, NEVER);
}

long poll_call_record_lock(const struct system_call *call)
{
    /* The kernel reports a deadlock only among processes that really wait in it. */
    uint64_t deadline = (int)call->arguments[1] == F_SETLKW ? deadline_of(NO_CLOCK, SECOND) : NEVER;
    /* Each command that waits follows the one that does not. */
    long result = wait_for_lock(call, call->arguments[1] - 1, deadline);

    return result == TIME_IS_UP ? ordered_call_away(call) : result;
}

static long try_word(const struct system_call *call, void *word)
{
    (void)call;
    return __atomic_load_n((uint32_t *)word, __ATOMIC_ACQUIRE) ? NOT_YET : 0;
}

void poll_vfork_child(const struct system_call *call, uint32_t *word)
{
    if (takes_turns(call->thread))
        ordered_wait(call,
                     &(struct ordered_wait){try_word, word, NEVER, NEWS_PROCESSES | NEWS_OUTSIDE});
}
