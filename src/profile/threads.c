#include "profile/threads.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sys/tasks.h"

/* A thread and a process each start with their id. */
static int by_id(const void *a, const void *b)
{
    pid_t x = *(const pid_t *)a;
    pid_t y = *(const pid_t *)b;

    return (x > y) - (x < y);
}

static void *find(void *const *tree, pid_t id)
{
    void **found = tfind(&id, tree, by_id);

    return found ? *found : NULL;
}

static void *add(void **tree, pid_t id, size_t size)
{
    pid_t *item = calloc(1, size);

    if (!item)
        return NULL;
    *item = id;
    if (tsearch(item, tree, by_id))
        return item;
    free(item);
    return NULL;
}

struct thread *threads_find(const struct threads *t, pid_t tid)
{
    return find(&t->threads, tid);
}

struct process *threads_process(const struct threads *t, pid_t pid)
{
    return find(&t->processes, pid);
}

static void set_name(char *to, const char *name)
{
    snprintf(to, NAME_SIZE, "%.*s", NAME_SIZE - 1, name ? name : "");
}

static void read_name(const struct threads *t, char *to, pid_t tid)
{
    struct arena scratch = {0};

    if (!tid)
        set_name(to, "[idle]");
    else if (t->may_read_proc)
        set_name(to, task_name(&scratch, tid));
    arena_free(&scratch);
}

static struct thread *add_thread(struct threads *t, pid_t pid, pid_t tid)
{
    struct process *process = threads_process(t, pid);

    if (!process)
        process = add(&t->processes, pid, sizeof(*process));

    struct thread *thread = process ? add(&t->threads, tid, sizeof(*thread)) : NULL;
    if (!thread)
        return NULL;
    thread->pid = pid;
    thread->id = NO_INDEX;
    process->thread_count++;
    return thread;
}

static void free_thread(void *thread)
{
    const struct run_queue *queue = &((struct thread *)thread)->run_queue;

    for (size_t i = 0; i < queue->count; i++)
        free(queue->waits[i].frames);
    free(queue->waits);
    held_sample_clear(&((struct thread *)thread)->held);
    free(((struct thread *)thread)->event_ids);
    free(thread);
}

static void remove_thread(struct threads *t, struct thread *thread)
{
    struct process *process = threads_process(t, thread->pid);

    tdelete(thread, &t->threads, by_id);
    free_thread(thread);
    if (--process->thread_count)
        return;
    address_spaces_forget(&t->stacks->spaces, process->pid);
    tdelete(process, &t->processes, by_id);
    free(process);
}

struct thread *threads_get(struct threads *t, pid_t pid, pid_t tid)
{
    struct thread *thread = threads_find(t, tid);

    if (thread || !(thread = add_thread(t, pid, tid)))
        return thread;

    struct process *process = threads_process(t, pid);
    read_name(t, thread->name, tid);
    if (!*process->program)
        read_name(t, process->program, pid);
    return thread;
}

void threads_fork(struct threads *t, pid_t pid, pid_t tid, pid_t parent_pid, pid_t parent_tid)
{
    struct thread *earlier = threads_find(t, tid);

    if (earlier && (earlier->has_exited || earlier->pid != pid))
        remove_thread(t, earlier);

    const struct thread *parent = threads_find(t, parent_tid);
    const struct process *parent_process = threads_process(t, parent_pid);
    struct thread *child = threads_find(t, tid) ? NULL : add_thread(t, pid, tid);

    if (child && parent && parent != child)
        memcpy(child->name, parent->name, NAME_SIZE);
    if (pid == parent_pid)
        return;

    struct process *process = child ? threads_process(t, pid) : NULL;
    if (process && parent_process)
        memcpy(process->program, parent_process->program, NAME_SIZE);
    address_spaces_fork(&t->stacks->spaces, parent_pid, pid);
}

void threads_rename(struct threads *t, pid_t pid, pid_t tid, const char *name, bool is_exec)
{
    struct thread *thread = threads_get(t, pid, tid);

    if (!thread)
        return;
    set_name(thread->name, name);
    thread->id = NO_INDEX;
    if (!is_exec)
        return;
    /* A thread that calls exec takes the id of the first thread, which has just exited. */
    thread->has_exited = false;
    set_name(threads_process(t, thread->pid)->program, name);
    address_spaces_forget(&t->stacks->spaces, pid);
}

void threads_exit(struct threads *t, pid_t tid)
{
    pid_t *slot = &t->exited[t->exit_count++ % EXITS_KEPT];
    struct thread *oldest = threads_find(t, *slot);

    if (oldest && oldest->has_exited)
        remove_thread(t, oldest);
    *slot = tid;

    struct thread *thread = threads_find(t, tid);
    if (thread)
        thread->has_exited = true;
}

void threads_add_running(struct threads *t, pid_t pid)
{
    struct arena scratch = {0};
    pid_vec tids = {0};
    bool has_maps = false;

    if (t->may_read_proc)
        task_threads(&scratch, pid, &tids);
    /* Once the first thread has exited, only the others show the mappings. */
    VEC_FOR (tid, &tids) {
        threads_get(t, pid, *tid);
        has_maps = has_maps || address_spaces_read_proc(&t->stacks->spaces, pid, *tid);
    }
    t->stacks->spaces.arena->failed |= scratch.failed;
    arena_free(&scratch);
}

uint32_t threads_id_of(struct threads *t, struct thread *thread)
{
    if (thread->id == NO_INDEX)
        thread->id = stacks_thread(t->stacks, thread->pid, thread->tid,
                                   threads_process(t, thread->pid)->program, thread->name);
    return thread->id;
}

/* twalk() passes no context, and twalk_r() needs glibc 2.30. */
static struct {
    void (*visit)(struct thread *, void *context);
    void *context;
} visitor;

static void visit_node(const void *node, VISIT order, int depth)
{
    (void)depth;
    if (order == postorder || order == leaf)
        visitor.visit(*(struct thread *const *)node, visitor.context);
}

void threads_visit(struct threads *t, void (*visit)(struct thread *, void *context), void *context)
{
    visitor.visit = visit;
    visitor.context = context;
    twalk(t->threads, visit_node);
}

void held_sample_set(struct held_sample *held, const struct call_stack *stack)
{
    struct frame *frames = stack->depth ? malloc(stack->depth * sizeof(*frames)) : NULL;

    if (!frames)
        return;
    free(held->frames);
    held->frames = memcpy(frames, stack->frames, stack->depth * sizeof(*frames));
    held->depth = stack->depth;
    held->end = stack->end;
}

void held_sample_clear(struct held_sample *held)
{
    free(held->frames);
    *held = (struct held_sample){0};
}

void threads_close(struct threads *t)
{
    tdestroy(t->threads, free_thread);
    tdestroy(t->processes, free);
    t->threads = t->processes = NULL;
}
