/*
 * Overflow callbacks.
 *
 * A callback has a sampling event of its own. The kernel stops an event that it throttles, so the
 * set's counter would lose counts if it did both jobs.
 *
 * An event can overflow inside execve(), and the signal is then delivered to the new program, which
 * has no handler. So the kernel is asked for a wake-up signal whose default action is to ignore
 * it. Such signals do not queue, so each overflow also leaves a record in a ring.
 *
 * The program's real-time signal still governs the callbacks: while it is blocked, each one waits
 * in its queue.
 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "lib/set.h"

enum { MAX_SAMPLERS = 1024 };

/* One sampling event. A callback has several on a CPU with several kinds of core. */
struct sampler {
    uint64_t thread;  /* The owner's number, or 0 if this entry is free. It is set last. */
    unsigned readers; /* The signal handlers that are looking at this entry now. */
    int signal;
    struct owner owner;
    struct counter_descriptor descriptor;
    struct ring ring;
    size_t index;
    struct overflow_callback callback;
    struct sampler *next;
};

/* These change only under the lock. A signal handler uses only the samplers of its own thread. */
static struct sampler samplers[MAX_SAMPLERS];
static size_t samplers_used;
static int chosen_signal;

static void *interrupted_address(const ucontext_t *context)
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

static bool take_sample(struct ring *ring)
{
    struct perf_event_header header;

    while (ring_take(ring, &header, sizeof(header)))
        if (header.type == PERF_RECORD_SAMPLE)
            return true;
    return false;
}

/*
 * What a signal handler needs of a sampler. It is a copy, as the callback may remove the sampler.
 */
struct due_call {
    struct overflow_callback callback;
    size_t index;
    int signal;
};

/* Returns false unless the sampler is this thread's and, with `needs_sample`, has overflowed. */
static bool get_due_call(struct sampler *sampler, bool needs_sample, struct due_call *call)
{
    if (!owner_thread || __atomic_load_n(&sampler->thread, __ATOMIC_RELAXED) != owner_thread)
        return false;
    __atomic_add_fetch(&sampler->readers, 1, __ATOMIC_SEQ_CST);

    bool is_due = __atomic_load_n(&sampler->thread, __ATOMIC_SEQ_CST) == owner_thread &&
                  owner_is_in_process(&sampler->owner) &&
                  (!needs_sample || take_sample(&sampler->ring));
    if (is_due)
        *call = (struct due_call){sampler->callback, sampler->index, sampler->signal};
    __atomic_sub_fetch(&sampler->readers, 1, __ATOMIC_RELEASE);
    return is_due;
}

static void make_call(const struct due_call *call, void *context)
{
    const struct overflow_callback *callback = &call->callback;

    if (callback->fn)
        callback->fn(call->index, interrupted_address(context), callback->arg);
    else
        callback->fn_with_context(call->index, interrupted_address(context), context,
                                  callback->arg);
}

/* An exec discards queued signals that have a timer's code. A full queue drops the call. */
static void queue_call(int signal, size_t sampler)
{
    siginfo_t info = {.si_signo = signal, .si_code = SI_TIMER};

    info.si_value.sival_int = (int)sampler;
    syscall(SYS_rt_tgsigqueueinfo, getpid(), current_tid(), signal, &info);
}

static void on_wake_up(int signal, siginfo_t *info, void *context)
{
    const sigset_t *blocked = &((ucontext_t *)context)->uc_sigmask;
    int saved = errno;
    struct due_call call;

    (void)signal, (void)info;
    for (size_t i = 0; i < __atomic_load_n(&samplers_used, __ATOMIC_RELAXED); i++) {
        while (get_due_call(&samplers[i], true, &call)) {
            if (sigismember(blocked, call.signal))
                queue_call(call.signal, i);
            else
                make_call(&call, context);
        }
    }
    errno = saved;
}

static void on_queued_call(int signal, siginfo_t *info, void *context)
{
    size_t sampler = (size_t)info->si_value.sival_int;
    int saved = errno;
    struct due_call call;

    (void)signal;
    if (info->si_code == SI_TIMER && sampler < MAX_SAMPLERS &&
        get_due_call(&samplers[sampler], false, &call))
        make_call(&call, context);
    errno = saved;
}

/* Returns false if the program has a handler of its own for the signal. */
static bool install_handler(int signal, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction old;

    if (sigaction(signal, NULL, &old) < 0 ||
        (old.sa_handler != SIG_DFL && old.sa_handler != SIG_IGN && old.sa_sigaction != handler))
        return false;
    return sigaction(signal, &action, NULL) == 0;
}

int overflow_signal(void)
{
    int signal = __atomic_load_n(&chosen_signal, __ATOMIC_RELAXED);

    return signal ? signal : SIGRTMIN + 4;
}

/* Returns the wake-up signal, or -EBUSY. */
static int install_handlers(void)
{
    if (!install_handler(overflow_signal(), on_queued_call))
        return -EBUSY;
    if (install_handler(SIGURG, on_wake_up))
        return SIGURG;
    return install_handler(SIGWINCH, on_wake_up) ? SIGWINCH : -EBUSY;
}

static int open_sampler(struct sampler *sampler, const struct counter *counter, int cpu,
                        uint64_t threshold)
{
    const struct f_owner_ex owner = {F_OWNER_TID, current_tid()};
    struct perf_event_attr attr = counter_attr(counter, true);
    int wake_up = install_handlers();

    if (wake_up < 0)
        return wake_up;
    attr.sample_period = threshold;

    int fd = kernel_perf_open(&attr, 0, cpu, -1, 0);
    if (fd < 0)
        return fd;

    int rc = ring_map(&sampler->ring, fd, 1);
    if (rc == 0 && (fcntl(fd, F_SETOWN_EX, &owner) < 0 || fcntl(fd, F_SETSIG, wake_up) < 0 ||
                    fcntl(fd, F_SETFL, O_ASYNC) < 0))
        rc = -errno;
    if (rc < 0) {
        ring_close(&sampler->ring);
        kernel_perf_close(fd);
        return rc == -EPERM ? -ENOMEM : rc;
    }
    /* The ring's pages are touched now, so that their page faults are not counted later. */
    sampler->ring.page->data_tail = 0;
    (void)*((volatile char *)sampler->ring.page + getpagesize());
    sampler->descriptor = descriptor_identify(fd);
    return 0;
}

static void remove_samplers(const struct hwcount_set *set, struct sampler **list)
{
    bool is_in_process = owner_is_in_process(&set->owner);

    for (struct sampler *sampler = *list; sampler; sampler = sampler->next) {
        bool is_open = descriptor_is_same(sampler->descriptor);

        /* A forked child shares the event with its parent, and has no mapping of the ring. */
        if (is_in_process && is_open)
            kernel_perf_disable(sampler->descriptor.fd);
        __atomic_store_n(&sampler->thread, 0, __ATOMIC_SEQ_CST);
        while (is_in_process && __atomic_load_n(&sampler->readers, __ATOMIC_SEQ_CST))
            sched_yield();
        __atomic_store_n(&sampler->readers, 0, __ATOMIC_RELAXED);
        if (is_in_process)
            ring_close(&sampler->ring);
        if (is_open)
            kernel_perf_close(sampler->descriptor.fd);
    }
    *list = NULL;
}

struct overflow_request {
    struct hwcount_set *set;
    size_t index;
    uint64_t threshold;
    struct overflow_callback callback;
};

static int add_sampler(const struct overflow_request *request, const struct counter *counter,
                       int cpu, struct sampler **list)
{
    size_t position = 0;

    while (position < MAX_SAMPLERS && samplers[position].thread)
        position++;
    if (position == MAX_SAMPLERS)
        return -ENOSPC;

    struct sampler *sampler = &samplers[position];
    int rc = open_sampler(sampler, counter, cpu, request->threshold);
    if (rc < 0)
        return rc;
    sampler->owner = request->set->owner;
    sampler->signal = overflow_signal();
    sampler->index = request->index;
    sampler->callback = request->callback;
    sampler->next = *list;
    *list = sampler;
    if (position >= samplers_used)
        __atomic_store_n(&samplers_used, position + 1, __ATOMIC_RELAXED);
    __atomic_store_n(&sampler->thread, sampler->owner.thread, __ATOMIC_RELEASE);
    return 0;
}

static int add_samplers(const struct overflow_request *request, const struct counter *counter,
                        struct sampler **list)
{
    if (!counter->is_spread)
        return add_sampler(request, counter, -1, list);
    VEC_FOR (cpu, &counter->pmu->cpus) {
        int rc = add_sampler(request, counter, (int)*cpu, list);

        if (rc < 0)
            return rc;
    }
    return 0;
}

static int replace_samplers(const struct overflow_request *request)
{
    struct set_value *value = &request->set->values[request->index];
    struct sampler *list = NULL;
    int rc = 0;

    for (size_t i = 0; i < value->terms.count && request->threshold && rc == 0; i++)
        rc = add_samplers(request, value->terms.items[i].counter, &list);
    if (rc == 0) {
        remove_samplers(request->set, &value->samplers);
        value->samplers = list;
        return 0;
    }
    remove_samplers(request->set, &list);
    if (rc != -ENOSPC || !value->samplers)
        return rc;
    /* The old callback may hold the last breakpoint slot. */
    remove_samplers(request->set, &value->samplers);
    return replace_samplers(request);
}

bool set_value_is_one_event(const struct set_value *value)
{
    VEC_FOR (term, &value->terms) {
        if (term->weight != 1 || (value->terms.count > 1 && !counter_is_hybrid(term->counter)))
            return false;
        for (const struct term *earlier = value->terms.items; earlier < term; earlier++)
            if (earlier->counter->pmu == term->counter->pmu)
                return false;
    }
    return value->terms.count;
}

static int enable_samplers(const struct set_value *value)
{
    int rc = 0;

    for (const struct sampler *each = value->samplers; each && rc == 0; each = each->next)
        rc = kernel_perf_enable(each->descriptor.fd);
    return rc;
}

int set_on_overflow(struct hwcount_set *set, size_t index, uint64_t threshold,
                    struct overflow_callback callback)
{
    const struct set_value *value = &set->values[index];

    if (threshold && !set_value_is_one_event(value))
        return -EINVAL;
    if (threshold && (!value->terms.items[0].counter->group || !target_is_caller(set->self.target)))
        return -EOPNOTSUPP;
    owner_lock();

    int rc = replace_samplers(&(struct overflow_request){set, index, threshold, callback});
    owner_unlock();
    return rc == 0 && set->is_running ? enable_samplers(value) : rc;
}

int hwcount_on_overflow(struct hwcount_set *set, size_t index, uint64_t threshold,
                        hwcount_overflow_fn *fn, void *arg)
{
    if (!set || index >= set->size || (threshold && !fn) || threshold > INT64_MAX)
        return -EINVAL;
    if (!owner_is_caller(&set->owner))
        return -EPERM;
    return set_on_overflow(set, index, threshold, (struct overflow_callback){.fn = fn, .arg = arg});
}

int hwcount_overflow_signal(int signal)
{
    if (signal < SIGRTMIN || signal > SIGRTMAX)
        return -EINVAL;
    __atomic_store_n(&chosen_signal, signal, __ATOMIC_RELAXED);
    return 0;
}

void overflow_enable(struct hwcount_set *set)
{
    for (size_t i = 0; i < set->size; i++)
        enable_samplers(&set->values[i]);
}

void overflow_disable(struct hwcount_set *set)
{
    for (size_t i = 0; i < set->size; i++)
        for (const struct sampler *each = set->values[i].samplers; each; each = each->next)
            kernel_perf_disable(each->descriptor.fd);
}

void overflow_close(struct hwcount_set *set)
{
    owner_lock();
    for (size_t i = 0; set->values && i < set->size; i++)
        remove_samplers(set, &set->values[i].samplers);
    owner_unlock();
}
