#include "translator/tools/stack_switch.h"

#include "translator/base/memory.h"
#include "translator/base/user.h"

enum { SMALLEST_GO_STACK = 2048 };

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

struct stack_switch stack_switch_begin(const struct thread *t)
{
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
    }
    return change;
}

void stack_switch_end(struct thread *t, const struct stack_switch *change)
{
    if (change->kind == SWITCH_TO_SCHEDULER)
        t->tools.stacks.goroutine = NULL;
    if (change->kind != SWITCH_TO_GOROUTINE)
        return;
    change->goroutine->low = change->bounds[0];
    change->goroutine->high = change->bounds[1];
    t->tools.stacks.goroutine = change->goroutine;
}
