#include "translator/tools/return_hooks.h"

#include "translator/base/memory.h"
#include "translator/cache/code_cache.h"

/* An exception leaves its calls here for good, so the oldest make way. */
enum { MAX_OPEN_CALLS = 64 };

struct open_calls {
    unsigned count;
    struct open_call {
        uint64_t return_address, stack;
        uint16_t value;
    } items[MAX_OPEN_CALLS];
};

/* A hook that stays for good has this bit, beside 1 more than the calls that wait for it. */
#define IS_KEPT (UINT64_C(1) << 63)

static struct table hooks;          /* from an address to its hook */
static struct table calls_by_owner; /* from a goroutine, or else a thread, to a struct open_calls */

static struct open_calls *calls_of(const struct thread *t)
{
    const struct goroutine *goroutine = t->tools.stacks.goroutine;
    uint64_t owner = goroutine ? (uint64_t)goroutine : (uint64_t)t;

    return table_object_at(&calls_by_owner, owner, sizeof(struct open_calls));
}

static void close_call(struct open_calls *calls, unsigned index)
{
    --*table_at(&hooks, calls->items[index].return_address);
    for (calls->count--; index < calls->count; index++)
        calls->items[index] = calls->items[index + 1];
}

void return_hook_add(const struct thread *t, uint16_t value)
{
    struct open_calls *calls = calls_of(t);
    struct open_call call = {arch_return_address(t), arch_stack_pointer(t), value};
    const struct open_call *last = calls->count ? &calls->items[calls->count - 1] : NULL;

    /* After a tail call, one return ends both functions. */
    if (!call.return_address ||
        (last && last->return_address == call.return_address && last->stack == call.stack))
        return;
    if (calls->count == MAX_OPEN_CALLS)
        close_call(calls, 0);
    calls->items[calls->count++] = call;
    if (!return_hook_is_at(call.return_address)) {
        ++*table_at(&hooks, call.return_address);
        cache_drop_at(call.return_address);
    }
    ++*table_at(&hooks, call.return_address);
}

bool return_hook_is_at(uint64_t pc)
{
    return pc && table_get(&hooks, pc) & ~IS_KEPT;
}

/* A trace that is already there lacks the hook, and must be made anew. */
void return_hook_keep(uint64_t pc)
{
    if (return_hook_is_kept(pc))
        return;
    *table_at(&hooks, pc) |= IS_KEPT;
    cache_drop_at(pc);
}

bool return_hook_is_kept(uint64_t pc)
{
    return pc && table_get(&hooks, pc) & IS_KEPT;
}

uint16_t return_hook_take(const struct thread *t)
{
    if (!return_hook_is_at(t->pc))
        return 0;

    struct open_calls *calls = calls_of(t);
    for (unsigned i = calls->count; i--;) {
        uint16_t value = calls->items[i].value;

        if (calls->items[i].return_address == t->pc) {
            close_call(calls, i);
            return value;
        }
    }
    if ((table_get(&hooks, t->pc) & ~IS_KEPT) == 1) {
        --*table_at(&hooks, t->pc);
        cache_drop_at(t->pc);
    }
    return 0;
}
