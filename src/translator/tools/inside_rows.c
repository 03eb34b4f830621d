#include "translator/tools/inside_rows.h"

#include "translator/base/memory.h"
#include "translator/tools/inside.h"
#include "translator/tools/return_hooks.h"

/*
 * The functions that run within one outermost call. A depth is measured from that call's frame, so
 * it holds when a coroutine is resumed or a goroutine's stack is moved.
 */
struct nesting {
    uint64_t running; /* a bit for each range's `name` */
    uint64_t depths[SIM_ROW_NAMES];
};

struct row {
    struct row *next;
    uint64_t running;
    uint64_t counts[SIM_QUANTITIES];
};

static struct table nestings; /* from an outermost frame, or a thread that has none */
static struct table rows_by_set;
static struct row *rows;

static bool is_on(void)
{
    return settings.options & SIM_INSIDE_ROWS;
}

static struct nesting *nesting_at(uint64_t key)
{
    return table_object_at(&nestings, key, sizeof(struct nesting));
}

static struct nesting *nesting_of(const struct thread *t)
{
    return nesting_at(t->tools.has_no_frame ? (uint64_t)t : inside_frame_of(t));
}

static void give_counts(struct thread *t)
{
    struct row_state *s = &t->tools.rows;
    struct row *row = s->running ? table_object_at(&rows_by_set, s->running, sizeof(*row)) : NULL;

    if (row && !row->running) {
        *row = (struct row){rows, s->running};
        rows = row;
    }
    for (unsigned i = 0; i < SIM_QUANTITIES; i++) {
        if (row)
            row->counts[i] += t->tools.counts[i] - s->given[i];
        s->given[i] = t->tools.counts[i];
    }
}

/* A function has ended when the stack is above its frame, whether by a return or an exception. */
static void update(struct thread *t, uint64_t stack)
{
    give_counts(t);
    t->tools.rows.running = 0;
    if (!t->is_inside)
        return;

    struct nesting *nesting = nesting_of(t);
    for (uint64_t rest = nesting->running; rest; rest &= rest - 1)
        if (inside_frame_of(t) - stack < nesting->depths[__builtin_ctzll(rest)])
            nesting->running &= ~(rest & -rest);
    t->tools.rows.running = nesting->running;
}

void inside_rows_pass_hook(struct thread *t, const struct sim_range *entered)
{
    if (!is_on())
        return;

    uint64_t stack = arch_stack_pointer(t);

    /* A return that pops nothing leaves the stack pointer as it was at the function's entry. */
    update(t, entered ? stack : stack + arch_return_address_depth());
    if (!entered)
        return;

    struct nesting *nesting = t->is_inside ? nesting_of(t) : nesting_at(stack);
    unsigned name = MIN(entered->name, SIM_ROW_NAMES - 1);

    if (t->tools.rows.running >> name & 1)
        return;
    nesting->depths[name] = t->is_inside ? inside_frame_of(t) - stack : 0;
    nesting->running = t->tools.rows.running |= UINT64_C(1) << name;
    return_hook_add(t, true);
}

static void switch_stack(struct thread *t, const struct stack_switch *change)
{
    if (!is_on())
        return;
    if (t->is_inside && !t->tools.has_no_frame && change->kind == SWITCH_TO_GOROUTINE &&
        change->distance)
        *nesting_of(t) = *nesting_at(inside_frame_of(t) - change->distance);
    update(t, arch_stack_pointer(t));
}

void inside_rows_inherit(struct thread *t, uint64_t running)
{
    if (is_on() && t->is_inside)
        *nesting_of(t) = (struct nesting){t->tools.rows.running = running};
}

static void start_thread(struct thread *child, const struct thread *parent)
{
    inside_rows_inherit(child, parent->tools.rows.running);
}

static void after_fork(struct thread *survivor)
{
    if (!is_on())
        return;
    give_counts(survivor);
    inside_rows_inherit(survivor, survivor->tools.rows.running);
    for (struct row *row = rows; row; row = row->next)
        memset(row->counts, 0, sizeof(row->counts));
}

/* Any thread may write the rows, as it does not matter whose the counts were. */
static void write_thread(struct thread *t)
{
    if (!is_on())
        return;
    give_counts(t);
    for (struct row *row = rows; row; row = row->next) {
        if (!row->counts[SIM_INSTRUCTIONS] &&
            !memcmp(row->counts, row->counts + 1, sizeof(row->counts) - sizeof(uint64_t)))
            continue;
        journal_add((struct sim_record){.kind = SIM_ROW,
                                        .pid = (uint32_t)t->process->pid,
                                        .address = row->running,
                                        .quantities = SIM_BIT(SIM_QUANTITIES) - 1},
                    row->counts, sizeof(row->counts), "");
        memset(row->counts, 0, sizeof(row->counts));
    }
}

const struct tool inside_rows_tool = {.switch_stack = switch_stack,
                                      .start_thread = start_thread,
                                      .after_fork = after_fork,
                                      .write_thread = write_thread};
