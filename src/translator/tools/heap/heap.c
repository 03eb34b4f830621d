#include "translator/tools/heap/heap.h"

#include "translator/base/user.h"
#include "translator/cache/mappings.h"
#include "translator/tools/callgraph.h"
#include "translator/tools/heap/data.h"
#include "translator/tools/heap/ledger.h"
#include "translator/tools/heap/unwind.h"
#include "translator/tools/ranges.h"
#include "translator/tools/return_hooks.h"

/* The other bits of a hook are an enum sim_allocator. */
enum { HOOK_OF_RETURN = 0x80 };

static bool is_on, unwinds, has_allocator;
static bool is_module_known[UINT16_MAX + 1];
static struct table allocators; /* from a module and an address to an enum sim_allocator */

/* Changing it needs engine_lock and heap_lock, and reading it either. */
static struct table callers; /* from a return address to its module, and these bits */
enum { IS_KNOWN = 1 << 16, HAS_HOOK = 1 << 17 };

static void learn_module(uint16_t module)
{
    size_t count;
    const struct sim_range *ranges = ranges_of_heap(module, &count);

    is_module_known[module] = true;
    ledger_lock();
    /* It may lie where another did. */
    table_clear(&callers);
    if (unwinds)
        unwind_forget_unmapped();
    if (data_is_wanted())
        data_add_variables(module, ranges, count);
    ledger_unlock();
    for (const struct sim_range *each = ranges; each < ranges + count; each++) {
        /* A call path shows who called a wrapper, and a total does not care. */
        if (each->kind != SIM_RANGE_ALLOCATOR ||
            (each->name == SIM_WRAPPER && !(settings.options & SIM_BY_SITE)))
            continue;
        has_allocator |= each->name == SIM_MALLOC;
        *table_at(&allocators, (uint64_t)module << 48 | (module_at(module)->base + each->entry)) =
            each->name;
    }
}

static enum sim_allocator allocator_at(const struct step *step)
{
    if (!is_module_known[step->module])
        learn_module(step->module);
    return step->module ? table_get(&allocators, (uint64_t)step->module << 48 | step->pc) : 0;
}

bool heap_is_entry(const struct step *step)
{
    return is_on && allocator_at(step);
}

uint8_t heap_hook_of(const struct step *step)
{
    if (!is_on)
        return 0;
    return (uint8_t)(allocator_at(step) | (return_hook_is_kept(step->pc) ? HOOK_OF_RETURN : 0));
}

static uint16_t module_around(uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);

    return mapping ? mapping->module : 0;
}

/* At a function's first instruction. */
static struct frame_registers caller_of(const struct thread *t, struct frame_mark frame)
{
    return (struct frame_registers){frame.return_address - 1,
                                    frame.stack + arch.return_address_size, arch_frame_pointer(t)};
}

void heap_prepare_hook(struct thread *t)
{
    uint64_t address = t->tools.heap.call.frame.return_address, caller = t->tools.heap.call.caller;

    if (!address)
        return;
    lock(&engine_lock);
    return_hook_keep(address);
    ledger_lock();
    *table_at(&callers, address) |= HAS_HOOK;
    *table_at(&callers, caller + 1) |= IS_KNOWN | module_around(caller);
    if (unwinds)
        unwind_learn(t, caller_of(t, t->tools.heap.call.frame));
    ledger_unlock();
    unlock(&engine_lock);
}

/* An exception or longjmp can end a call with no return. */
static bool is_within(const struct thread *t, uint64_t stack, struct frame_mark frame)
{
    return stack <= frame.stack && arch_is_in_call(t, frame.stack, frame.return_address);
}

static void read_arguments(const struct thread *t, struct allocator_call *call)
{
    uint64_t first = arch_function_argument(t, 0), second = arch_function_argument(t, 1);
    uint64_t count = 1;

    call->size = call->kind == SIM_MALLOC || call->kind == SIM_NEW ? first : second;
    if (call->kind == SIM_CALLOC)
        count = first;
    if (call->kind == SIM_REALLOCARRAY)
        count = arch_function_argument(t, 2);
    if (call->kind == SIM_POSIX_MEMALIGN)
        call->size = arch_function_argument(t, 2);
    if (__builtin_mul_overflow(call->size, count, &call->size))
        call->size = UINT64_MAX;
    call->pointer = first;
}

static bool resizes(const struct allocator_call *call)
{
    return call->kind == SIM_REALLOC || call->kind == SIM_REALLOCARRAY;
}

/* realloc gives up the old block first, since another thread can get that before it returns. */
static bool begin_call(struct thread *t, struct allocator_call *call)
{
    ledger_lock();

    uint64_t direct = table_get(&callers, call->frame.return_address);
    uint64_t blamed = call->caller + 1 == call->frame.return_address
                          ? direct
                          : table_get(&callers, call->caller + 1);
    bool is_prepared = direct & HAS_HOOK && blamed & IS_KNOWN;
    struct block old = {0};
    if (is_prepared && unwinds) {
        const struct frame_registers from = caller_of(t, call->frame);

        call->path = unwind_path_id(t, &from);
        is_prepared = call->path;
    }
    if (is_prepared && resizes(call) && call->pointer)
        old = ledger_free(t, call->pointer);
    ledger_unlock();
    call->old_size = old.size;
    call->old_origin = old.owner;
    call->module = (uint16_t)blamed;
    if (!is_prepared)
        call->kind = 0;
    return is_prepared;
}

static bool enter_allocator(struct thread *t, enum sim_allocator kind, const struct step *step)
{
    struct heap_state *s = &t->tools.heap;
    struct allocator_call *call = &s->call;
    uint64_t stack = arch_stack_pointer(t);
    /* The call has just written this word, and a guarded read would take a tenth of the time. */
    struct frame_mark frame = {stack, arch.return_address_size ? *(const uint64_t *)pointer(stack)
                                                               : arch_return_address(t)};
    bool is_wrapped = is_within(t, stack, s->wrapper);

    if (!frame.return_address ||
        (call->kind && call->kind != SIM_NEW && is_within(t, stack, call->frame)))
        return true;
    if (!is_wrapped)
        s->wrapper = kind == SIM_WRAPPER || kind == SIM_NEW ? frame : (struct frame_mark){0};
    if (kind == SIM_WRAPPER)
        return true;
    call->frame = frame;
    call->caller = (is_wrapped ? s->wrapper : frame).return_address - 1;
    call->path = settings.options & SIM_HEAP_STACKS && !unwinds ? callgraph_path_id(t) : 0;
    call->kind = kind;
    call->is_counted = !(step->flags & STEP_UNCOUNTED);
    read_arguments(t, call);
    return begin_call(t, call);
}

/* Returns the address of the new block, or 0. */
static uint64_t result_of(const struct thread *t, const struct allocator_call *call)
{
    uint64_t result = arch_function_result(t), address;

    if (call->kind != SIM_POSIX_MEMALIGN)
        return result;
    return !(uint32_t)result && user_read(&address, call->pointer, sizeof(address)) ? address : 0;
}

static void leave_allocator(struct thread *t)
{
    struct heap_state *s = &t->tools.heap;
    struct allocator_call *call = &s->call;

    if (!call->kind || t->pc != call->frame.return_address ||
        arch_stack_pointer(t) < call->frame.stack)
        return;

    uint64_t address = result_of(t, call);
    ledger_lock();
    if (address)
        ledger_allocate(t, call, address);
    else if (call->old_origin && call->size)
        ledger_restore(t, block_of(call->pointer, call->old_size, call->old_origin));
    ledger_unlock();
    call->kind = 0;
    s->wrapper.stack = 0;
}

/* Where one way to free leads to another, the second finds nothing. */
static void enter_free(struct thread *t)
{
    uint64_t address = arch_function_argument(t, 0);

    if (!address)
        return;
    ledger_lock();
    ledger_free(t, address);
    ledger_unlock();
}

bool heap_pass_hook(struct thread *t, uint8_t hook, const struct step *step)
{
    enum sim_allocator kind = hook & ~HOOK_OF_RETURN;

    if (hook & HOOK_OF_RETURN)
        leave_allocator(t);
    if (kind == SIM_FREE)
        enter_free(t);
    return !kind || kind == SIM_FREE || enter_allocator(t, kind, step);
}

/* What a handler allocates is no part of a call that it interrupts. */
static void enter_handler(struct thread *t, uint64_t pc, uint64_t stack)
{
    struct heap_state *s = &t->tools.heap;

    (void)pc;
    if (!s->call.kind)
        return;
    s->interrupted = s->call;
    s->interrupted_stack = stack;
    s->call.kind = 0;
}

static void leave_handler(struct thread *t)
{
    struct heap_state *s = &t->tools.heap;

    if (!s->interrupted.kind || arch_stack_pointer(t) != s->interrupted_stack)
        return;
    s->call = s->interrupted;
    s->interrupted.kind = 0;
}

static void write_thread(struct thread *t)
{
    if (!is_on)
        return;
    ledger_lock();
    ledger_pass_time(t);
    ledger_unlock();
}

/* The child of a vfork has its parent's heap, and the engine's first process has run nothing. */
static void write_process(void)
{
    struct thread *t = arch_current_thread();

    if (!is_on || t->birth.is_vfork_child || !cache.generation)
        return;
    ledger_lock();
    if (has_allocator)
        ledger_write(t);
    else
        journal_add((struct sim_record){.kind = SIM_NO_ALLOCATOR, .pid = (uint32_t)t->process->pid},
                    NULL, 0, "");
    ledger_unlock();
}

static void start_thread(struct thread *child, const struct thread *parent)
{
    (void)child, (void)parent;
    heap_is_shared = true;
}

static void after_fork(struct thread *survivor)
{
    (void)survivor;
    if (is_on)
        ledger_after_fork();
}

static void plan(struct probes *wanted)
{
    (void)wanted;
    is_on = settings.options & SIM_FOLLOWS_HEAP;
    unwinds = (settings.options & (SIM_HEAP_STACKS | SIM_CALL_GRAPH)) == SIM_HEAP_STACKS;
}

const struct tool heap_tool = {
    .lock = &heap_lock,
    .plan = plan,
    .enter_handler = enter_handler,
    .leave_handler = leave_handler,
    .start_thread = start_thread,
    .after_fork = after_fork,
    .write_thread = write_thread,
    .write_process = write_process,
};
