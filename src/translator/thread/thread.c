#include "translator/thread/thread.h"

#include <asm/prctl.h>
#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/tools/callgraph.h"
#include "translator/tools/models.h"
#include "translator/tools/requests.h"

#define STACK_SIZE (96 * KIB)
#define HANDLER_STACK_SIZE (64 * KIB)
#define BEFORE_STRUCT (STACK_SIZE + HANDLER_STACK_SIZE + LOG_SIZE)

_Static_assert(offsetof(struct thread, regs) == THREAD_REGS, "gate.h is out of step");
_Static_assert(offsetof(struct thread, self) == THREAD_SELF, "gate.h is out of step");
_Static_assert(offsetof(struct thread, has_signal) == THREAD_HAS_SIGNAL, "gate.h is out of step");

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

    /* The counters of a thread that has ended are all 0, and its models can be used again. */
    struct thread *next = thread->next;
    struct models *models = thread->models;

    callgraph_reset(thread);
    memory_unmap(thread->exec_memory, thread->exec_size);
    memset(thread->regs, 0, offsetof(struct thread, signal) - THREAD_REGS);
    thread->next = next;
    thread->models = models;
    models_reset(thread);
    thread->self = thread;
    thread->stack = (uint64_t)thread - LOG_SIZE - HANDLER_STACK_SIZE;
    thread->log_offset = -LOG_SIZE;
    thread->signal_stack.ss_flags = SS_DISABLE;
    thread->is_used = thread->is_listed = true;
    return thread;
}

void thread_unlist(struct thread *thread)
{
    requests_thread_ends(thread);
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
    SYSCALL(arch_prctl, ARCH_SET_GS, thread);
    SYSCALL(sigaltstack, &stack);
}

static void clear_counters(struct thread *thread)
{
    uint64_t start = (uint64_t)thread->counters, end = start + sizeof(thread->counters);

    memset(thread->counters, 0, page_up(start) - start);
    SYSCALL(madvise, page_up(start), page_up(end) - page_up(start), MADV_DONTNEED);
}

void thread_forget_others(struct thread *survivor)
{
    for (struct thread *each = all_threads; each; each = each->next) {
        if (each->is_listed)
            clear_counters(each);
        if (each == survivor)
            continue;
        if (each->is_listed)
            thread_unlist(each);
        each->is_used = false;
    }
    memcpy(survivor->written, survivor->counts, sizeof(survivor->counts));
}
