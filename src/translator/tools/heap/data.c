#include "translator/tools/heap/data.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "translator/cache/mappings.h"
#include "translator/tools/callgraph.h"
#include "translator/tools/heap/ledger.h"
#include "translator/tools/heap/unwind.h"

/* These two own mappings that have no origin. */
enum { OWNER_STACK = MAX_OWNERS - 1, OWNER_ALLOCATOR = MAX_OWNERS - 2 };

/* Past so many touches, new ones no longer keep their cache lines apart. */
enum { MAX_LINE_TOUCHES = 1 << 16, SHARED_LINE = 64 };

/* The arguments and the environment lie within this much above a program's first stack pointer. */
#define ABOVE_FIRST_STACK (2 * MIB)
#define DEEPEST_STACK (1024 * MIB)

/* What one instruction has caused of one quantity in one piece of data. */
struct touch {
    uint64_t instruction; /* its module and its address */
    struct sim_touch counted;
};

/* All of this needs ledger_lock(). */
static struct blocks variables = {.is_searchable = true}; /* owned by 1 more than their module */
static struct blocks mappings = {.is_searchable = true};  /* owned by their origins */
static struct table touches;                              /* from a hash to a struct touch */
static uint64_t first_break;

static void replace(struct blocks *blocks, struct block block)
{
    blocks_clear_range(blocks, block.start, block.start + block.size);
    if (block.start && block.size)
        blocks_add(blocks, block);
}

/* The first module runs before anything has moved the stack pointer. */
static void add_first_stack(void)
{
    uint64_t stack = arch_stack_pointer(arch_current_thread());
    struct rlimit limit = {0};

    SYSCALL(getrlimit, RLIMIT_STACK, &limit);

    uint64_t depth = MIN(limit.rlim_cur, DEEPEST_STACK);
    replace(&mappings, block_of(stack - depth, depth + ABOVE_FIRST_STACK, OWNER_STACK));
}

void data_add_variables(uint16_t module, const struct sim_range *ranges, size_t count)
{
    if (!mappings.by_start.count)
        add_first_stack();
    for (const struct sim_range *each = ranges; each < ranges + count; each++)
        if (each->kind == SIM_RANGE_VARIABLE)
            replace(&variables, block_of(module_at(module)->base + each->start,
                                         each->end - each->start, module + 1U));
}

/* Until it is written, a variable's `place` is its module. Returns where the data starts. */
static uint64_t identify(uint64_t address, struct sim_touch *touch)
{
    struct block block = blocks_around(&heap_blocks, address);

    if (block.start) {
        touch->kind = SIM_DATA_HEAP;
        touch->place = ledger_origin_path(block.owner);
    } else if ((block = blocks_around(&variables, address)).start) {
        touch->kind = SIM_DATA_VARIABLE;
        touch->place = block.owner - 1;
        touch->offset = block.start - module_at((uint16_t)touch->place)->base;
    } else if (!(block = blocks_around(&mappings, address)).start) {
        touch->kind = SIM_DATA_UNKNOWN;
    } else if (block.owner >= OWNER_ALLOCATOR) {
        touch->kind = block.owner == OWNER_STACK ? SIM_DATA_STACK : SIM_DATA_ALLOCATOR;
    } else {
        touch->kind = SIM_DATA_MAPPING;
        touch->place = ledger_origin_path(block.owner);
    }
    return block.start;
}

static bool is_same(const struct touch *a, const struct touch *b)
{
    const struct sim_touch *x = &a->counted, *y = &b->counted;

    return a->instruction == b->instruction && x->kind == y->kind && x->quantity == y->quantity &&
           x->place == y->place && x->offset == y->offset && x->line == y->line;
}

/* Returns NULL if there is none like it, and none may be added. */
static struct touch *find_touch(const struct touch *like, bool may_add)
{
    const struct sim_touch *t = &like->counted;
    uint64_t key = like->instruction * 31 + t->offset * 1021 + t->line * 65521 +
                   ((uint64_t)t->place << 24) + ((uint64_t)(t->kind << 8 | t->quantity) << 40);
    struct touch *touch;

    for (key |= UINT64_C(1) << 63; (touch = pointer(table_get(&touches, key))); key++)
        if (is_same(touch, like))
            return touch;
    if (!may_add)
        return NULL;
    touch = memory_keep(sizeof(*touch));
    *touch = *like;
    *table_at(&touches, key) = (uint64_t)touch;
    return touch;
}

void data_count(const struct step *step, uint64_t address, enum sim_quantity quantity,
                int64_t amount)
{
    struct touch like = {(uint64_t)step->module << 48 | step->pc,
                         {.kind = SIM_DATA_CODE, .quantity = (uint16_t)quantity}};
    struct touch *touch = NULL;

    if (step->flags & STEP_UNCOUNTED || !(settings.quantities & SIM_DATA_BITS & SIM_BIT(quantity)))
        return;
    ledger_lock();

    uint64_t start = address & CODE_MARK ? 0 : identify(address, &like.counted);
    if (quantity == SIM_SHARING_MISSES) {
        struct touch in_line = like;

        in_line.counted.line = address - address % SHARED_LINE;
        in_line.counted.line_in_data = (int64_t)(in_line.counted.line - start);
        touch = find_touch(&in_line, touches.count < MAX_LINE_TOUCHES);
    }
    touch = touch ? touch : find_touch(&like, true);
    touch->counted.amount += (uint64_t)amount;
    touch->counted.bytes_of_line |= UINT64_C(1) << address % SHARED_LINE;
    ledger_unlock();
}

static uint32_t path_of_call(struct thread *t)
{
    if (settings.options & SIM_CALL_GRAPH)
        return callgraph_path_id(t);
    lock(&engine_lock);
    ledger_lock();

    uint32_t path = unwind_learn(
        t, (struct frame_registers){t->pc - 1, arch_stack_pointer(t), arch_frame_pointer(t)});
    ledger_unlock();
    unlock(&engine_lock);
    return path;
}

static uint32_t owner_of_mapping(const struct system_call *call, uint32_t path)
{
    if (call->number == SYS_mmap && call->arguments[3] & MAP_STACK)
        return OWNER_STACK;
    if (call->thread->tools.heap.call.kind)
        return OWNER_ALLOCATOR;
    return ledger_origin(&(struct allocator_call){.path = path});
}

static void after_call(const struct system_call *call, const struct step *step)
{
    const uint64_t *a = call->arguments, result = (uint64_t)call->result;
    bool maps = call->number == SYS_mmap || call->number == SYS_mremap || call->number == SYS_brk;

    (void)step;
    if (!data_is_wanted() || is_error(call->result) || (!maps && call->number != SYS_munmap))
        return;

    uint32_t path = maps ? path_of_call(call->thread) : 0;
    ledger_lock();
    if (call->number == SYS_munmap || call->number == SYS_mremap) {
        blocks_clear_range(&mappings, a[0], a[0] + page_up(a[1]));
        blocks_clear_range(&variables, a[0], a[0] + page_up(a[1]));
    }
    if (call->number == SYS_brk) {
        first_break = first_break ? first_break : result;
        replace(&mappings, block_of(first_break, result - MIN(result, first_break),
                                    owner_of_mapping(call, path)));
    } else if (maps) {
        replace(&mappings, block_of(result, page_up(a[call->number == SYS_mmap ? 1 : 2]),
                                    owner_of_mapping(call, path)));
    }
    ledger_unlock();
}

static void write_touch(const struct touch *touch)
{
    uint16_t module = touch->instruction >> 48;
    struct sim_touch counted = touch->counted;

    if (counted.kind == SIM_DATA_VARIABLE)
        counted.place = module_serial((uint16_t)counted.place);
    journal_add(
        (struct sim_record){.kind = SIM_TOUCH,
                            .pid = (uint32_t)arch_current_thread()->process->pid,
                            .id = module_serial(module),
                            .address = (touch->instruction << 16 >> 16) - module_at(module)->base},
        &counted, sizeof(counted), "");
}

static void take_counts(bool writes)
{
    for (size_t i = 0; i < touches.capacity; i++) {
        struct touch *touch = pointer(touches.entries[i].value);

        if (touch && touch->counted.amount && writes)
            write_touch(touch);
        if (touch)
            touch->counted.amount = 0;
    }
}

static void write_process(void)
{
    ledger_lock();
    take_counts(true);
    ledger_unlock();
}

static void after_fork(struct thread *survivor)
{
    (void)survivor;
    take_counts(false);
}

static void plan(struct probes *wanted)
{
    (void)wanted;
    heap_blocks.is_searchable = data_is_wanted();
}

const struct tool data_tool = {
    .plan = plan,
    .after_call = after_call,
    .after_fork = after_fork,
    .write_process = write_process,
};
