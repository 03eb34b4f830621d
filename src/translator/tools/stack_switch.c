#include "translator/tools/stack_switch.h"

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/cache/code_cache.h"

enum { SMALLEST_GO_STACK = 2048 };

/* A stack pointer that moves further has gone to another stack. */
#define LONGEST_COPY (8 * MIB)

static struct table ends_of_copies;

/* From the address of Go's `g` to its struct goroutine. */
static struct table goroutines;

/* A `g` starts with the bounds of its stack. Returns NULL if what is at `g` cannot be those. */
static struct goroutine *find_goroutine(uint64_t g, uint64_t stack, uint64_t bounds[2])
{
    if (!g || !user_read(bounds, g, 2 * sizeof(*bounds)))
        return NULL;

    uint64_t size = bounds[1] - bounds[0];
    if (size < SMALLEST_GO_STACK || size & (size - 1) || bounds[0] % SMALLEST_GO_STACK ||
        stack - bounds[0] >= size)
        return NULL;
    return table_object_at(&goroutines, g, sizeof(struct goroutine));
}

bool stack_switch_is_hook(uint64_t pc)
{
    return pc && table_get(&ends_of_copies, pc);
}

bool stack_switch_has_copied(const struct thread *t)
{
    return t->tools.stacks.copy.end == t->pc && t->tools.stacks.copy.to == arch_stack_pointer(t);
}

static void begin_copy(struct thread *t, uint64_t from)
{
    uint64_t end = arch_stack_load(t).end_of_copy;

    t->tools.stacks.copy.from = from;
    t->tools.stacks.copy.to = arch_stack_pointer(t);
    t->tools.stacks.copy.end = end;
    if (!stack_switch_is_hook(end)) {
        *table_at(&ends_of_copies, end) = true;
        cache_drop_at(end);
    }
}

struct stack_switch stack_switch_begin(const struct thread *t)
{
    if (stack_switch_has_copied(t))
        return (struct stack_switch){SWITCH_AFTER_COPY, t->tools.stacks.copy.from};

    struct stack_load load = arch_stack_load(t);
    struct stack_switch change = {.kind = load.is_for_call ? SWITCH_FOR_CALL : SWITCH_FOR_TRANSFER,
                                  .from = t->tools.stacks.left_stack};

    change.goroutine = find_goroutine(load.goroutine, arch_stack_pointer(t), change.bounds);
    if (change.goroutine) {
        change.kind = SWITCH_TO_GOROUTINE;
        change.distance = change.bounds[1] - change.goroutine->high;
    } else if (load.may_enter_scheduler && t->tools.stacks.goroutine) {
        change.kind = SWITCH_TO_SCHEDULER;
        change.goroutine = t->tools.stacks.goroutine;
    } else if (load.end_of_copy && !load.may_enter_scheduler &&
               arch_stack_pointer(t) - change.from + LONGEST_COPY < 2 * LONGEST_COPY) {
        change.kind = SWITCH_BEFORE_COPY;
    }
    return change;
}

void stack_switch_end(struct thread *t, const struct stack_switch *change)
{
    if (change->kind == SWITCH_BEFORE_COPY)
        begin_copy(t, change->from);
    if (change->kind == SWITCH_AFTER_COPY)
        t->tools.stacks.copy.end = 0;
    if (change->kind == SWITCH_TO_SCHEDULER)
        t->tools.stacks.goroutine = NULL;
    if (change->kind != SWITCH_TO_GOROUTINE)
        return;
    change->goroutine->low = change->bounds[0];
    change->goroutine->high = change->bounds[1];
    t->tools.stacks.goroutine = change->goroutine;
}
