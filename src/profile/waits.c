#include "profile/waits.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* With so many waits undivided, schedstat is read without first catching up with the records. */
enum { MANY_WAITS = 1024 };

static uint64_t length_of(const struct wait *wait)
{
    return wait->to - wait->from;
}

/* The last `latency` of the wait is spent on a run queue. */
static void add_divided(struct waits *w, struct wait wait, uint64_t latency)
{
    struct wait woken = wait;

    woken.from = wait.to -= MIN(latency, length_of(&wait));
    w->add(w->context, WAIT_BLOCKED, &wait);
    w->add(w->context, WAIT_WOKEN, &woken);
}

static bool have_one_stack(const struct run_queue *q)
{
    for (size_t i = 1; i < q->count; i++) {
        const struct wait *first = q->waits, *each = &q->waits[i];
        size_t size = each->depth * sizeof(struct frame);

        if (each->depth != first->depth || (size && memcmp(each->frames, first->frames, size) != 0))
            return false;
    }
    return true;
}

/* The waits share `latency` equally, but a short one takes less. */
static void divide_waits(struct waits *w, struct run_queue *q, uint64_t latency,
                         enum division division)
{
    double room = 0;

    for (size_t i = 0; i < q->count; i++)
        room += (double)MIN(length_of(&q->waits[i]), latency);
    for (size_t i = 0; i < q->count; i++) {
        struct wait *each = &q->waits[i];
        double share = room > 0 ? (double)MIN(length_of(each), latency) / room : 0;

        each->division = division;
        add_divided(w, *each, (uint64_t)(share * (double)latency + 0.5));
        free(each->frames);
    }
    q->count = 0;
}

/* The kernel now and then counts no arrival for a thread that was preempted as it blocked. */
static void take_reading(struct waits *w, struct run_queue *q, struct schedstat reading)
{
    uint64_t latency = reading.delay - MIN(reading.delay, q->known.delay);

    if (!q->has_start)
        divide_waits(w, q, 0, DIVISION_UNKNOWN);
    else if (reading.arrivals == q->known.arrivals && have_one_stack(q))
        divide_waits(w, q, latency, DIVISION_MEASURED);
    else
        divide_waits(w, q, latency, DIVISION_ESTIMATED);
    q->known = reading;
    q->has_start = true;
    q->ahead.arrivals = 0;
}

static void give_up_dividing(struct waits *w, struct run_queue *q)
{
    divide_waits(w, q, 0, DIVISION_UNKNOWN);
    q->has_start = false;
    q->ahead.arrivals = 0;
}

static void read_schedstat(struct waits *w, struct thread *thread)
{
    struct run_queue *q = &thread->run_queue;
    struct schedstat reading;

    q->has_changed = false;
    if (!task_schedstat(thread->tid, &reading))
        give_up_dividing(w, q);
    else if (q->has_start && reading.arrivals > q->known.arrivals)
        q->ahead = reading;
    else
        take_reading(w, q, reading);
}

static void read_if_changed(struct thread *thread, void *waits)
{
    struct run_queue *q = &thread->run_queue;

    /* The records that the last reading has run ahead of would have come by now. */
    if (q->ahead.arrivals)
        give_up_dividing(waits, q);
    if (q->has_changed && !thread->has_exited)
        read_schedstat(waits, thread);
}

void waits_read_schedstat(struct waits *w)
{
    if (w->wants_reading && w->wakeups == WAKEUPS_FROM_SCHEDSTAT)
        threads_visit(w->threads, read_if_changed, w);
    w->wants_reading = false;
}

/* It takes over the frames. */
static bool keep_for_reading(struct run_queue *q, struct wait wait)
{
    if (q->count == q->capacity) {
        struct wait *more = reallocarray(q->waits, 2 * q->capacity + 1, sizeof(*more));

        if (!more)
            return false;
        q->waits = more;
        q->capacity = 2 * q->capacity + 1;
    }
    q->waits[q->count++] = wait;
    return true;
}

static void end_wait(struct waits *w, struct thread *thread, uint64_t time, bool has_resumed)
{
    struct held_sample *held = &thread->held;
    struct wait wait = {.thread = threads_id_of(w->threads, thread),
                        .from = thread->left_at,
                        .to = time,
                        .is_of_new_thread = thread->state == THREAD_NEW};

    if (held->frames && thread->peek != PEEK_UNCONFIRMED) {
        wait.frames = held->frames;
        wait.depth = held->depth;
        wait.end = held->end;
    }
    if (thread->state != THREAD_BLOCKED) {
        thread->run_queue.known.delay += length_of(&wait);
        w->add(w->context, wait.is_of_new_thread ? WAIT_WOKEN : WAIT_PREEMPTED, &wait);
    } else if (thread->woken_at || !has_resumed) {
        add_divided(w, wait, thread->woken_at ? time - MIN(time, thread->woken_at) : 0);
    } else if (w->wakeups == WAKEUPS_FROM_SCHEDSTAT && keep_for_reading(&thread->run_queue, wait)) {
        held->frames = wait.frames ? NULL : held->frames;
    } else {
        wait.division = DIVISION_UNKNOWN;
        add_divided(w, wait, 0);
    }
}

static void return_to_cpu(struct waits *w, struct thread *thread, uint64_t time, bool has_resumed)
{
    if (thread->state > THREAD_RUNNING && time > thread->left_at)
        end_wait(w, thread, time, has_resumed);
    thread->state = THREAD_RUNNING;
    thread->peek = PEEK_NONE;
    held_sample_clear(&thread->held);
}

void waits_begin(struct waits *w, struct thread *thread, enum record_kind kind, uint64_t time)
{
    if (thread->has_exited || (kind == RECORD_FORK && time < w->follows_births_from))
        return;
    thread->state = kind == RECORD_BLOCKED ? THREAD_BLOCKED : THREAD_PREEMPTED;
    if (kind == RECORD_FORK) {
        thread->state = THREAD_NEW;
        thread->run_queue.has_start = true;
    }
    thread->left_at = time;
    thread->woken_at = 0;
    thread->peek = kind == RECORD_BLOCKED && !thread->held.frames ? PEEK_WANTED : PEEK_NONE;
    w->wants_peek |= thread->peek == PEEK_WANTED;
    if (!thread->run_queue.has_start)
        thread->run_queue.has_changed = w->wants_reading = true;
}

void waits_wake(struct thread *thread, uint64_t time)
{
    if (thread->state == THREAD_BLOCKED && !thread->woken_at)
        thread->woken_at = time;
}

void waits_resume(struct waits *w, struct thread *thread, uint64_t time)
{
    struct run_queue *q = &thread->run_queue;

    /* A thread that has two events gets each record twice. */
    q->known.arrivals += thread->state != THREAD_RUNNING;
    return_to_cpu(w, thread, time, true);
    q->has_changed = w->wants_reading = true;
    if (q->ahead.arrivals && q->ahead.arrivals == q->known.arrivals)
        take_reading(w, q, q->ahead);
    else if (!q->ahead.arrivals && q->count >= MANY_WAITS)
        read_schedstat(w, thread);
}

void waits_finish(struct waits *w, struct thread *thread, uint64_t time)
{
    if (thread->run_queue.count)
        read_schedstat(w, thread);
    give_up_dividing(w, &thread->run_queue);
    return_to_cpu(w, thread, time, false);
}
