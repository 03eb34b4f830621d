#include "profile/recorder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sys/clock.h"
#include "sys/files.h"
#include "sys/tasks.h"

#define MAPS_READ_INTERVAL (200 * MILLISECOND)

/* The records' times ignore the offset that a time namespace gives to the monotonic clock. */
static int64_t time_namespace_offset(struct arena *arena)
{
    const char *text = file_text(arena, "/proc/self/timens_offsets");
    const char *line = text ? strstr(text, "monotonic") : NULL;
    char *rest;

    if (!line)
        return 0;

    int64_t seconds = strtoll(line + strlen("monotonic"), &rest, 10);
    return seconds * SECOND + strtoll(rest, NULL, 10);
}

uint64_t recorder_now(const struct recorder *r)
{
    return (uint64_t)(clock_now() - r->clock_offset);
}

struct code_context recorder_context(struct recorder *r, pid_t pid, uint64_t time)
{
    struct address_spaces *spaces = &r->stacks->spaces;

    return (struct code_context){spaces, address_spaces_find(spaces, pid),
                                 time + (uint64_t)r->clock_offset};
}

static void add_chain(const struct code_context *context, const struct user_state *user,
                      struct call_stack *stack)
{
    stack->end = user->is_chain_cut ? END_OF_CHAIN : END_FRAME_POINTER;
    for (size_t i = 0; i < user->chain_length; i++) {
        /* A return address may already be the next function's. */
        struct frame frame = frame_at(context, user->chain[i] - (i > 0));

        /* Code without frame pointers leads the kernel astray. */
        if (i && frame.binary->kind == BINARY_UNKNOWN) {
            stack->end = END_FRAME_POINTER;
            return;
        }
        if (stack->depth == MAX_FRAMES) {
            stack->end = END_TOO_DEEP;
            return;
        }
        stack->frames[stack->depth++] = frame;
    }
}

static void add_user_frames(const struct recorder *r, const struct code_context *context,
                            const struct sample *sample, struct call_stack *stack)
{
    struct user_state user = sample->user;
    size_t kernel_depth = stack->depth;

    user.is_chain_cut = sample->kernel_chain_length + user.chain_length >= r->max_chain;
    if (user.registers.known && !sample->is_user_32_bit && r->call_graph != CALLS_BY_FRAME_POINTER)
        unwind(context, &user, stack);
    else if (user.chain_length)
        add_chain(context, &user, stack);
    if (!user.stack && stack->end == END_OF_COPY)
        stack->end = END_COPY_LOST;

    /* During an exec or an exit, the thread has no code of its own. */
    if (kernel_depth && stack->depth > kernel_depth &&
        stack->frames[kernel_depth].binary->kind == BINARY_UNKNOWN) {
        stack->depth = kernel_depth;
        stack->end = END_WHOLE;
    }
}

static void build_stack(struct recorder *r, const struct record *record, struct call_stack *stack)
{
    const struct sample *sample = &record->sample;
    struct address_spaces *spaces = &r->stacks->spaces;
    const struct code_context context = recorder_context(r, record->pid, record->time);
    /* Every wait ends in the same function of the kernel's, so it is charged to the user's code.
     * During an exec there is none. */
    bool skips_kernel = r->is_off_cpu && sample->user.chain_length &&
                        frame_at(&context, sample->user.chain[0]).binary->kind != BINARY_UNKNOWN;

    stack->depth = 0;
    stack->end = END_WHOLE;
    for (size_t i = 0; !skips_kernel && i < sample->kernel_chain_length && i < MAX_FRAMES / 2; i++)
        stack->frames[stack->depth++] =
            (struct frame){&spaces->kernel, sample->kernel_chain[i] - (i > 0)};
    if (sample->mode == MODE_KERNEL && !stack->depth && !skips_kernel)
        stack->frames[stack->depth++] = (struct frame){&spaces->kernel, sample->address};
    if (r->call_graph && sample->mode != MODE_OTHER)
        add_user_frames(r, &context, sample, stack);
    if (skips_kernel && stack->depth)
        return;

    /* The sample's own address is the one that precise events correct. */
    stack->depth += !stack->depth;
    if (sample->mode == MODE_USER)
        stack->frames[0] = frame_at(&context, sample->address);
    else
        stack->frames[0] = (struct frame){
            sample->mode == MODE_KERNEL ? &spaces->kernel : &spaces->unknown, sample->address};
}

/*
 * Frame pointers end in the C library's start-up code, which is the same in all of a thread's
 * stacks. Completing it keeps a stack whose copy was lost from being shown apart from its equals.
 */
static void complete_start_up(struct thread *thread, struct call_stack *stack)
{
    const struct frame *last = &stack->frames[stack->depth - 1];

    if (stack->end == END_WHOLE && stack->depth > START_UP_FRAMES && last->binary->elf)
        memcpy(thread->start_up, last + 1 - START_UP_FRAMES, sizeof(thread->start_up));
    if ((stack->end != END_OF_COPY && stack->end != END_COPY_LOST) || stack->depth < 2 ||
        stack->depth + START_UP_FRAMES > MAX_FRAMES)
        return;
    for (size_t i = 0; i < START_UP_FRAMES; i++) {
        if (last->binary != thread->start_up[i].binary ||
            last->offset != thread->start_up[i].offset)
            continue;
        while (++i < START_UP_FRAMES)
            stack->frames[stack->depth++] = thread->start_up[i];
        stack->end = END_WHOLE;
    }
}

static void add_stack(struct recorder *r, uint32_t thread, const struct frame *frames, size_t depth,
                      enum stack_end end, struct timed_amount amount)
{
    r->ended = MAX(r->ended, amount.time + (amount.wait ? amount.weight : 0));
    amount.time -= r->from;
    if (stacks_add_sample(r->stacks, thread, frames, depth, end, amount))
        r->samples += !amount.event;
    else
        r->lost[STREAM_SAMPLES]++;
}

static void add_sample(struct recorder *r, struct thread *thread, const struct frame *frames,
                       size_t depth, enum stack_end end, struct timed_amount amount)
{
    /* A CPU that was sampled just before the start has its sample in the first slice. */
    amount.time = MAX(amount.time, r->began);
    if (amount.time >= r->from && amount.time < r->to)
        add_stack(r, threads_id_of(&r->threads, thread), frames, depth, end, amount);
}

/* Adds the held sample, unless only its twin came or it belongs to a wait. */
static void release_held(struct recorder *r, struct thread *thread)
{
    struct held_sample *held = &thread->held;

    if (held->is_counted && held->frames && !r->is_off_cpu)
        add_sample(r, thread, held->frames, held->depth, held->end,
                   (struct timed_amount){held->time, held->weight, 0});
    held_sample_clear(held);
}

static uint64_t fingerprint_of(const struct sample *sample)
{
    const struct user_state *user = &sample->user;
    const uint64_t parts[] = {sample->address, user->registers.values[REGISTER_SP],
                              map_hash(user->chain, user->chain_length * sizeof(uint64_t))};

    return map_hash(parts, sizeof(parts));
}

/* A sample and its twin (see enum stream) come in either order, unless one was lost. */
static void pair_sample(struct recorder *r, struct thread *thread, enum stream stream,
                        const struct record *record)
{
    struct held_sample *held = &thread->held;
    uint64_t fingerprint = fingerprint_of(&record->sample);
    bool is_copy = stream == STREAM_TWINS;
    struct call_stack stack;

    if (fingerprint != held->fingerprint || (is_copy ? held->has_copy : held->is_counted))
        release_held(r, thread);
    if (!held->has_copy) {
        build_stack(r, record, &stack);
        complete_start_up(thread, &stack);
        held_sample_set(held, &stack);
    }
    held->fingerprint = fingerprint;
    held->time = record->time;
    held->weight = record->sample.weight;
    held->has_copy |= is_copy;
    held->is_counted |= !is_copy;
    if (held->has_copy && held->is_counted && !r->is_off_cpu)
        release_held(r, thread);
}

static void look_for_mapping(struct recorder *r, const struct record *record)
{
    const struct address_space *space = address_spaces_find(&r->stacks->spaces, record->pid);
    struct process *process = threads_process(&r->threads, record->pid);

    if (!process || (space && mappings_find(&space->mappings, record->sample.address)) ||
        record->time < process->maps_read_at + MAPS_READ_INTERVAL)
        return;
    process->maps_read_at = recorder_now(r);
    address_spaces_read_proc(&r->stacks->spaces, record->pid, record->tid);
}

/* Each of a thread's events on one CPU sees all that it does there, so the first seen will do. */
static bool is_duplicate(struct recorder *r, struct thread *thread, const struct record *record)
{
    if (!thread->event_ids)
        thread->event_ids = calloc(r->ring_count, sizeof(*thread->event_ids));
    if (!thread->event_ids)
        return false;

    uint64_t *chosen = &thread->event_ids[record->ring];
    if (!*chosen)
        *chosen = record->sample.event_id;
    r->has_dropped_duplicates |= *chosen != record->sample.event_id;
    return *chosen != record->sample.event_id;
}

static void take_sample(struct recorder *r, enum stream stream, const struct record *record)
{
    struct thread *thread = threads_get(&r->threads, record->pid, record->tid);
    struct call_stack stack;

    if (!thread) {
        r->lost[stream]++;
        return;
    }
    if (r->may_have_duplicates && is_duplicate(r, thread, record))
        return;
    if (r->may_miss_mappings && r->threads.may_read_proc && record->sample.mode == MODE_USER)
        look_for_mapping(r, record);
    if (r->has_twins || r->is_off_cpu) {
        pair_sample(r, thread, stream, record);
        return;
    }
    build_stack(r, record, &stack);
    complete_start_up(thread, &stack);
    add_sample(r, thread, stack.frames, stack.depth, stack.end,
               (struct timed_amount){record->time, record->sample.weight, 0});
}

static void add_wait(void *recorder, enum wait_event event, const struct wait *wait)
{
    struct recorder *r = recorder;
    const struct frame label = {wait->is_of_new_thread ? &r->new_threads : &r->unseen_waits, 0};
    uint64_t from = MAX(wait->from, r->from);
    uint64_t to = MIN(wait->to, r->to);
    const struct timed_amount amount = {from, to - from, wait->to - wait->from, event};

    if (to <= from || (event == WAIT_WOKEN && r->waits.wakeups == WAKEUPS_UNSEEN))
        return;
    if (wait->frames)
        add_stack(r, wait->thread, wait->frames, wait->depth, wait->end, amount);
    else
        add_stack(r, wait->thread, &label, 1, END_WHOLE, amount);
    r->divided[wait->division] += event == WAIT_BLOCKED;
    r->unseen_weights[event] += wait->frames ? 0 : amount.weight;
}

/* The sample of a context switch, if this user may have one, comes just before its record. */
static void take_switch(struct recorder *r, const struct record *record)
{
    struct thread *thread = r->is_off_cpu && record->tid > 0
                                ? threads_get(&r->threads, record->pid, record->tid)
                                : NULL;

    if (thread && record->kind == RECORD_RESUMED)
        waits_resume(&r->waits, thread, record->time);
    else if (thread && !record->is_of_other_cpu)
        waits_begin(&r->waits, thread, record->kind, record->time);
}

static void take_wakeup(struct recorder *r, const struct record *record)
{
    struct thread *thread = threads_find(&r->threads, record->tid);

    if (thread)
        waits_wake(thread, record->time);
}

static void take_mapping(struct recorder *r, const struct record *record)
{
    struct mapped mapped = record->mapped;
    uint64_t when = record->time + (uint64_t)r->wall_offset;

    mapped.when = (struct timespec){(time_t)(when / SECOND), (long)(when % SECOND)};
    if (!r->threads.may_read_proc)
        mapped.tid = 0;
    address_spaces_map(&r->stacks->spaces, &mapped);
}

static void take_fork(struct recorder *r, const struct record *record)
{
    threads_fork(&r->threads, record->pid, record->tid, record->parent.pid, record->parent.tid);

    struct thread *child = threads_find(&r->threads, record->tid);
    if (child && child->state == THREAD_UNSEEN)
        waits_begin(&r->waits, child, RECORD_FORK, record->time);
}

static void take_task_change(struct recorder *r, const struct record *record)
{
    struct thread *thread = threads_find(&r->threads, record->tid);

    /* Another thread may rename one that is blocked. */
    if (thread && record->kind != RECORD_NAME)
        release_held(r, thread);
    if (thread && record->kind == RECORD_EXIT)
        waits_finish(&r->waits, thread, 0);
    if (record->kind == RECORD_FORK)
        take_fork(r, record);
    else if (record->kind == RECORD_EXIT)
        threads_exit(&r->threads, record->tid);
    else
        threads_rename(&r->threads, record->pid, record->tid, record->name,
                       record->kind == RECORD_EXEC);
}

void recorder_take(struct recorder *r, enum stream stream, const struct record *record)
{
    switch (record->kind) {
    case RECORD_SAMPLE:
        take_sample(r, stream, record);
        break;
    case RECORD_MAPPING:
        take_mapping(r, record);
        break;
    case RECORD_NAME:
    case RECORD_EXEC:
    case RECORD_FORK:
    case RECORD_EXIT:
        take_task_change(r, record);
        break;
    case RECORD_BLOCKED:
    case RECORD_PREEMPTED:
    case RECORD_RESUMED:
        take_switch(r, record);
        break;
    case RECORD_WOKEN:
        take_wakeup(r, record);
        break;
    case RECORD_LOST:
        r->lost[stream] += record->lost;
        r->may_miss_mappings |= stream == STREAM_TASKS;
        break;
    case RECORD_THROTTLE:
        r->throttles += stream == STREAM_SAMPLES;
        break;
    case RECORD_IGNORED:
        break;
    }
}

void recorder_open(struct recorder *r, struct stacks *stacks)
{
    struct arena *arena = stacks->spaces.arena;
    struct timespec wall;

    *r = (struct recorder){
        .stacks = stacks,
        .to = UINT64_MAX,
        .max_chain = (size_t)file_number(arena, "/proc/sys/kernel/perf_event_max_stack", 127),
        .clock_offset = time_namespace_offset(arena),
        .threads = {stacks, .may_read_proc = !stacks->spaces.opens_nothing && !proc_is_foreign()},
        .unseen_waits = {.arena = arena, .kind = BINARY_LABEL, .name = "[stack not seen]"},
        .new_threads = {.arena = arena, .kind = BINARY_LABEL, .name = "[new thread]"},
        .waits = {&r->threads, .follows_births_from = UINT64_MAX, .add = add_wait, .context = r}};
    clock_gettime(CLOCK_REALTIME, &wall);
    r->wall_offset = wall.tv_sec * SECOND + wall.tv_nsec - (int64_t)recorder_now(r);
}

struct ending {
    struct recorder *recorder;
    uint64_t time;
};

static void finish_thread(struct thread *thread, void *context)
{
    const struct ending *ending = context;

    if (ending->recorder->is_off_cpu)
        waits_finish(&ending->recorder->waits, thread, ending->time);
    release_held(ending->recorder, thread);
}

void recorder_finish(struct recorder *r, uint64_t time)
{
    r->ended = MAX(r->ended, time);
    threads_visit(&r->threads, finish_thread, &(struct ending){r, time});
}

void recorder_close(struct recorder *r)
{
    threads_close(&r->threads);
}
