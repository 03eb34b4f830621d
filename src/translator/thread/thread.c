#include "translator/thread/thread.h"

#include "translator/base/memory.h"

#define STACK_SIZE (96 * KIB)
#define HANDLER_STACK_SIZE (64 * KIB)
#define BEFORE_STRUCT (STACK_SIZE + HANDLER_STACK_SIZE + LOG_SPACE)

struct lock engine_lock;
struct thread *all_threads;

static struct thread *map_thread(void)
{
    uint8_t *memory = memory_map_thread(page_up(BEFORE_STRUCT + sizeof(struct thread)));

    if (!memory)
        return NULL;

    struct thread *thread = (struct thread *)(memory + BEFORE_STRUCT);
    thread->next = all_threads;
    return all_threads = thread;
}

struct thread *thread_create(void)
{
    struct thread *thread = all_threads;

    while (thread && __atomic_load_n(&thread->is_used, __ATOMIC_ACQUIRE))
        thread = thread->next;
    if (!thread && !(thread = map_thread()))
        return NULL;

    /* The counters of a thread that has ended are all 0 already. */
    memory_unmap(thread->os.exec_memory, thread->os.exec_size);
    memset(&thread->self, 0, offsetof(struct thread, next) - offsetof(struct thread, self));
    thread->self = thread;
    thread->stack = (uint64_t)thread - LOG_SPACE - HANDLER_STACK_SIZE;
    thread->tools.log_offset = thread->tools.log_start = -LOG_SIZE;
    thread->signals.stack.ss_flags = SS_DISABLE;
    thread->is_used = thread->is_listed = true;
    return thread;
}

void thread_unlist(struct thread *thread)
{
    thread->is_listed = thread->is_in_cache = false;
}

stack_t thread_handler_stack(const struct thread *thread)
{
    return (stack_t){.ss_sp = pointer(thread->stack), .ss_size = HANDLER_STACK_SIZE};
}

void thread_attach(struct thread *thread)
{
    stack_t stack = thread_handler_stack(thread);

    thread->tid = (int)SYSCALL(gettid, 0);
    arch_set_current_thread(thread);
    SYSCALL(sigaltstack, &stack);
}
