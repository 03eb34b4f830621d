/*
 * A callback has a sampling event of its own. The kernel stops an event that it throttles, so the
 * set's counter would lose counts if it did both jobs.
 */
#include <fcntl.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "lib/set.h"

enum { MAX_ALARMS = 1024 };

struct overflow_handler {
    uint64_t thread; /* its owner's number, and 0 while it is free; set last and cleared first */
    int fd;
    size_t index;
    hwcount_overflow_fn *fn;
    void *arg;
};

/* Changed only under the lock. A handler looks only at those of its own thread. */
static struct overflow_handler alarms[MAX_ALARMS];
static int chosen_signal;

static void *address_in(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (void *)context->uc_mcontext.gregs[REG_RIP]; /* NOLINT(performance-no-int-to-ptr) */
#elif defined(__aarch64__)
    return (void *)context->uc_mcontext.pc;
#else
    (void)context;
    return NULL;
#endif
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    int saved = errno;

    (void)signal;
    for (struct overflow_handler *overflow = alarms;
         overflow < alarms + MAX_ALARMS && owner_thread && info->si_code == POLL_IN; overflow++) {
        if (__atomic_load_n(&overflow->thread, __ATOMIC_ACQUIRE) == owner_thread &&
            overflow->fd == info->si_fd) {
            overflow->fn(overflow->index, address_in(context), overflow->arg);
            break;
        }
    }
    errno = saved;
}

static void on_full_queue(int signal)
{
    (void)signal;
}

static int install_handlers(int signal)
{
    struct sigaction old;

    if (sigaction(signal, NULL, &old) < 0)
        return -errno;
    if (old.sa_handler != SIG_DFL && old.sa_handler != SIG_IGN && old.sa_sigaction != on_signal)
        return -EBUSY;
    sigaction(signal,
              &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    /* When too many signals are queued the kernel sends SIGIO, which by default kills. */
    if (sigaction(SIGIO, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(SIGIO, &(struct sigaction){.sa_handler = on_full_queue, .sa_flags = SA_RESTART},
                  NULL);
    return 0;
}

/* Returns a descriptor. */
static int open_sampler(const struct counter *counter, uint64_t threshold)
{
    const struct f_owner_ex owner = {F_OWNER_TID, current_tid()};
    struct perf_event_attr attr = counter_attr(counter, true);
    int signal = chosen_signal ? chosen_signal : SIGRTMIN + 4;
    int rc = install_handlers(signal);

    attr.sample_period = threshold;

    int fd = rc < 0 ? rc : kernel_perf_open(&attr, 0, -1, -1, 0);
    if (fd >= 0 && (fcntl(fd, F_SETOWN_EX, &owner) < 0 || fcntl(fd, F_SETSIG, signal) < 0 ||
                    fcntl(fd, F_SETFL, O_ASYNC) < 0)) {
        rc = -errno;
        kernel_perf_close(fd);
        return rc;
    }
    return fd;
}

static void remove_alarm(struct hwcount_set *set, struct set_value *value)
{
    if (!value->overflow)
        return;
    if (owner_is_in_process(&set->owner))
        kernel_perf_disable(value->overflow->fd);
    __atomic_store_n(&value->overflow->thread, 0, __ATOMIC_RELEASE);
    kernel_perf_close(value->overflow->fd);
    value->overflow = NULL;
}

static int replace_alarm(struct hwcount_set *set, size_t index, uint64_t threshold,
                         hwcount_overflow_fn *fn, void *arg)
{
    struct set_value *value = &set->values[index];
    struct overflow_handler *overflow = alarms;

    while (overflow < alarms + MAX_ALARMS && overflow->thread)
        overflow++;

    int fd = overflow == alarms + MAX_ALARMS
                 ? -ENOSPC
                 : open_sampler(value->terms.items[0].counter, threshold);
    /* The old one may hold the last breakpoint slot. */
    if (fd == -ENOSPC && value->overflow) {
        remove_alarm(set, value);
        return replace_alarm(set, index, threshold, fn, arg);
    }
    if (fd < 0)
        return fd;
    remove_alarm(set, value);
    overflow->fd = fd;
    overflow->index = index;
    overflow->fn = fn;
    overflow->arg = arg;
    __atomic_store_n(&overflow->thread, set->owner.thread, __ATOMIC_RELEASE);
    value->overflow = overflow;
    return 0;
}

int hwcount_on_overflow(struct hwcount_set *set, size_t index, uint64_t threshold,
                        hwcount_overflow_fn *fn, void *arg)
{
    int rc = 0;

    if (!set || index >= set->size || (threshold && !fn) || threshold > INT64_MAX)
        return -EINVAL;
    if (!owner_is_caller(&set->owner))
        return -EPERM;

    struct set_value *value = &set->values[index];
    if (threshold && (value->terms.count != 1 || value->terms.items[0].weight != 1))
        return -EINVAL;
    if (threshold && (!value->terms.items[0].counter->group || set->self.counters.options.inherits))
        return -EOPNOTSUPP;
    owner_lock();
    if (threshold)
        rc = replace_alarm(set, index, threshold, fn, arg);
    else
        remove_alarm(set, value);
    owner_unlock();
    return rc == 0 && value->overflow && set->is_running ? kernel_perf_enable(value->overflow->fd)
                                                         : rc;
}

int hwcount_overflow_signal(int signal)
{
    if (signal < SIGRTMIN || signal > SIGRTMAX)
        return -EINVAL;
    owner_lock();
    chosen_signal = signal;
    owner_unlock();
    return 0;
}

void overflow_handlers_switch(struct hwcount_set *set, bool on)
{
    for (size_t i = 0; i < set->size; i++)
        if (set->values[i].overflow)
            (on ? kernel_perf_enable : kernel_perf_disable)(set->values[i].overflow->fd);
}

void overflow_handlers_close(struct hwcount_set *set)
{
    owner_lock();
    for (size_t i = 0; set->values && i < set->size; i++)
        remove_alarm(set, &set->values[i]);
    owner_unlock();
}
