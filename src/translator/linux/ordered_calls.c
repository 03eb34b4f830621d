#include "translator/linux/ordered_calls.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <time.h>

#include "translator/linux/clock_calls.h"
#include "translator/linux/futex_calls.h"
#include "translator/linux/ordered_wait.h"
#include "translator/linux/poll_calls.h"
#include "translator/linux/stream_calls.h"
#include "translator/linux/timer_calls.h"
#include "translator/tools/cycles/kernel.h"
#include "translator/turns/clock.h"
#include "translator/turns/lifetime.h"
#include "translator/turns/queue.h"
#include "translator/turns/spins.h"

/* What a call adds to the thread's work, in instructions. */
enum { KERNEL_WORK = 1000, VDSO_WORK = 100, DISK_WORK = 100000 };
/* The clock runs as if the core did 4 GHz, so that it seldom gains on the real kernel. */
enum { CYCLES_PER_INSTRUCTION = 2 };

/* For a call that can make a descriptor ready, or free a lock. */
static long change_files(const struct system_call *call)
{
    queue_tell(NEWS_FILES);
    return call_as_it_is(call);
}

static long close_files(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    bool is_dup = call->number != SYS_close && call->number != CALL_CLOSE_RANGE;
    uint32_t first = (uint32_t)a[is_dup], last = (uint32_t)a[call->number != SYS_close];

    ordered_keep_files(call->thread, first, last);
    streams_forget(call->thread, first, last);
    return change_files(call);
}

/* A thread that frees a lock and takes it again within its turn would starve those that wait. */
static long after_locking(struct thread *t, long result)
{
    bool is_awaited = false;

    queue_tell(NEWS_FILES);
    FOR_SLOTS (each)
        is_awaited |= slot_is_in_order(each) && each->awaits_lock;
    if (is_awaited && result == 0 && takes_turns(t))
        turns_yield(t);
    return result;
}

static long control_file(const struct system_call *call)
{
    enum { SET_OWN_LOCK = 37, WAIT_FOR_OWN_LOCK }; /* F_OFD_SETLK and F_OFD_SETLKW */
    int command = (int)call->arguments[1];

    if (command == F_GETFL || command == F_GETFD || command == F_SETFD)
        return call_as_it_is(call);
    if (command == F_SETLKW || command == WAIT_FOR_OWN_LOCK)
        return after_locking(call->thread, poll_call_record_lock(call));
    if (command == F_SETLK || command == SET_OWN_LOCK)
        return after_locking(call->thread, call_as_it_is(call));
    return change_files(call);
}

static long lock_file(const struct system_call *call)
{
    return after_locking(call->thread, poll_call_flock(call));
}

/* With this, any instruction can wait for another thread. */
static long watch_faults(const struct system_call *call)
{
    turn_table->has_lost_turn = true;
    return call_as_it_is(call);
}

static long wait_for_disk(const struct system_call *call)
{
    call->thread->turn.work += DISK_WORK;
    return call_as_it_is(call);
}

static long yield(const struct system_call *call)
{
    spins_yield(call->thread);
    return 0;
}

static long send_signal(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    bool has_both = call->number == SYS_tgkill || call->number == SYS_rt_tgsigqueueinfo;
    int signal = (int)a[has_both ? 2 : 1], pid = MAX((int)a[0], 0), tid = has_both ? (int)a[1] : 0;
    long result = call_as_it_is(call);

    if (call->number == SYS_tkill || call->number == CALL_PIDFD_SEND_SIGNAL)
        pid = 0;
    if (result == 0 && signal)
        turns_after_signal(call->thread, pid, tid, signal);
    return result;
}

static long use_message_queue(const struct system_call *call)
{
    return call_away_until(call, 4, CLOCK_REALTIME);
}

static long enter_ring(const struct system_call *call)
{
    return (uint32_t)call->arguments[2] ? ordered_call_away(call) : change_files(call);
}

static const struct ordered_type {
    long (*handler)(const struct system_call *call);
    bool tells_time; /* it is also for a process that is free, which keeps the tree's clock */
} ordered_types[CALL_NUMBERS] = {
    [SYS_clock_gettime] = {clock_call_gettime, true},
    [SYS_gettimeofday] = {clock_call_gettimeofday, true},
    [SYS_times] = {clock_call_times, true},
    [SYS_getrusage] = {clock_call_getrusage, true},
    [SYS_sysinfo] = {clock_call_sysinfo, true},
    [SYS_nanosleep] = {clock_call_sleep, true},
    [SYS_clock_nanosleep] = {clock_call_sleep, true},
    [SYS_fstat] = {clock_call_stat, true},
    [SYS_newfstatat] = {clock_call_stat, true},
    [SYS_statx] = {clock_call_stat, true},

    [SYS_setitimer] = {timer_call_set, true},
    [SYS_timer_settime] = {timer_call_set, true},
    [SYS_timerfd_settime] = {timer_call_set, true},
    [SYS_getitimer] = {timer_call_get},
    [SYS_timer_gettime] = {timer_call_get},
    [SYS_timerfd_gettime] = {timer_call_get},
    [SYS_timer_create] = {timer_call_create, true},
    [SYS_timer_getoverrun] = {timer_call_getoverrun},
    [SYS_timer_delete] = {timer_call_delete},

    [SYS_futex] = {futex_call, true},
    [CALL_FUTEX_WAITV] = {futex_call_newer, true},
    [CALL_FUTEX_WAIT] = {futex_call_newer, true},
    [CALL_FUTEX_WAKE] = {futex_call_newer},
    [CALL_FUTEX_REQUEUE] = {futex_call_newer},
    [SYS_sched_yield] = {yield},

    [SYS_ppoll] = {poll_call},
    [SYS_pselect6] = {poll_call},
    [SYS_epoll_pwait] = {poll_call},
    [CALL_EPOLL_PWAIT2] = {poll_call},
    [SYS_rt_sigsuspend] = {poll_call_suspend},
    [SYS_rt_sigtimedwait] = {poll_call_sigtimedwait},
    [SYS_wait4] = {poll_call_child},
    [SYS_waitid] = {poll_call_child},
    [SYS_flock] = {lock_file},
    [SYS_fcntl] = {control_file},
    [SYS_ioctl] = {change_files},

    [SYS_read] = {stream_call_read},
    [SYS_readv] = {stream_call_read},
    [SYS_preadv2] = {stream_call_read},
    [SYS_recvfrom] = {stream_call_read},
    [SYS_recvmsg] = {stream_call_read},
    [SYS_accept] = {stream_call_read},
    [SYS_accept4] = {stream_call_read},
    [SYS_write] = {stream_call_write},
    [SYS_writev] = {stream_call_write},
    [SYS_pwritev2] = {stream_call_write},
    [SYS_sendto] = {stream_call_write},
    [SYS_sendmsg] = {stream_call_write},
    [SYS_setsockopt] = {stream_call_set_option},
    [SYS_connect] = {stream_call_connect},
    [SYS_sendfile] = {stream_call_other},
    [SYS_splice] = {stream_call_other},
    [SYS_tee] = {stream_call_other},
    [SYS_vmsplice] = {stream_call_other},
    [SYS_sendmmsg] = {stream_call_other},
    [SYS_recvmmsg] = {stream_call_other},
    [SYS_openat] = {stream_call_open},
    [SYS_close] = {close_files},
    [SYS_dup3] = {close_files},
    [CALL_CLOSE_RANGE] = {close_files},
    [SYS_shutdown] = {change_files},
    [SYS_epoll_ctl] = {change_files},

    [SYS_fsync] = {wait_for_disk},
    [SYS_fdatasync] = {wait_for_disk},
    [SYS_msync] = {wait_for_disk},
    [SYS_sync] = {wait_for_disk},
    [SYS_syncfs] = {wait_for_disk},
    [SYS_sync_file_range] = {wait_for_disk},

    [SYS_kill] = {send_signal},
    [SYS_tkill] = {send_signal},
    [SYS_tgkill] = {send_signal},
    [SYS_rt_sigqueueinfo] = {send_signal},
    [SYS_rt_tgsigqueueinfo] = {send_signal},
    [CALL_PIDFD_SEND_SIGNAL] = {send_signal},

    [SYS_userfaultfd] = {watch_faults},
    [SYS_semop] = {ordered_call_away},
    [SYS_semtimedop] = {ordered_call_away},
    [SYS_msgsnd] = {ordered_call_away},
    [SYS_msgrcv] = {ordered_call_away},
    [SYS_mq_timedsend] = {use_message_queue, true},
    [SYS_mq_timedreceive] = {use_message_queue, true},
    [SYS_io_getevents] = {ordered_call_away},
    [SYS_io_pgetevents] = {ordered_call_away},
    [CALL_IO_URING_ENTER] = {enter_ring},

/* Newer CPUs lack these. */
#ifdef SYS_poll
    [SYS_time] = {clock_call_time, true},
    [SYS_stat] = {clock_call_stat, true},
    [SYS_lstat] = {clock_call_stat, true},
    [SYS_alarm] = {timer_call_alarm},
    [SYS_poll] = {poll_call},
    [SYS_select] = {poll_call},
    [SYS_epoll_wait] = {poll_call},
    [SYS_pause] = {poll_call_suspend},
    [SYS_open] = {stream_call_open},
    [SYS_dup2] = {close_files},
#endif
};

/* Whether nothing outside the tree can tell when the call was made. */
static bool is_unseen(const struct system_call *call)
{
    if (call->number == SYS_futex)
        return call->arguments[1] & FUTEX_PRIVATE_FLAG;
    return call->type->traits & CALL_IN_VDSO || call->number == SYS_nanosleep ||
           call->number == SYS_clock_nanosleep || call->number == SYS_sched_yield;
}

long ordered_call(const struct system_call *call)
{
    struct thread *t = call->thread;

    t->turn.work += call->type->traits & CALL_IN_VDSO ? VDSO_WORK : KERNEL_WORK;
    turns_hold(t);
    if (turn_table->has_gained && takes_turns(t) && !is_unseen(call))
        clock_pace(t);
    if (call->number < 0 || call->number >= CALL_NUMBERS)
        return call_as_it_is(call);

    const struct ordered_type *type = &ordered_types[call->number];
    if (!type->handler || (!takes_turns(t) && !type->tells_time))
        return call_as_it_is(call);
    if (type->handler == stream_call_read || type->handler == stream_call_write ||
        type->handler == stream_call_other)
        spins_use_file(t);
    return type->handler(call);
}

void ordered_call_finish(const struct system_call *call)
{
    if (!is_error(call->result))
        call->thread->turn.work += kernel_further_cycles(call) / CYCLES_PER_INSTRUCTION;
}
