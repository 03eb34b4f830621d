#include "translator/tools/tools.h"

#include "translator/tools/call_reader.h"
#include "translator/tools/called.h"
#include "translator/tools/callgraph.h"
#include "translator/tools/counts.h"
#include "translator/tools/cycles/cycles.h"
#include "translator/tools/heap/data.h"
#include "translator/tools/heap/heap.h"
#include "translator/tools/inside.h"
#include "translator/tools/inside_rows.h"
#include "translator/tools/misses/models.h"
#include "translator/tools/other_threads.h"
#include "translator/tools/requests.h"
#include "translator/tools/sections.h"
#include "translator/tools/sharing.h"
#include "translator/tools/sites.h"
#include "translator/tools/system_calls.h"
#include "translator/tools/wait_time.h"

/* Hooks are called in this order. So a tool that adds to the counts late goes before counts_tool.
 */
static const struct tool *const tools[] = {
    &inside_tool, &sections_tool,     &sharing_tool,     &models_tool,
    &cycles_tool, &system_calls_tool, &requests_tool,    &wait_time_tool,
    &counts_tool, &callgraph_tool,    &heap_tool,        &data_tool,
    &sites_tool,  &called_tool,       &inside_rows_tool, &other_threads_tool,
};

#define FOR_TOOLS(tool, hook)                                                                      \
    for (const struct tool *const *tool = tools; tool < tools + ARRAY_SIZE(tools); tool++)         \
        if ((*tool)->hook)

struct probes probes;

void tools_plan(void)
{
    probes = (struct probes){0};
    FOR_TOOLS (tool, plan)
        (*tool)->plan(&probes);
}

void tools_empty_cache(void)
{
    FOR_TOOLS (tool, empty_cache)
        (*tool)->empty_cache();
    tools_plan();
}

static void read_entries(struct thread *t, const struct entry *start, const struct entry *end)
{
    FOR_TOOLS (tool, read_log)
        (*tool)->read_log(t, start, end);
}

/* An event belongs to the call path that is current, so the others read between its changes. */
static void read_with_graph(struct thread *t, const struct entry *entry, const struct entry *end)
{
    while ((entry = call_reader_read(t, entry, end)) < end) {
        const struct entry *start = entry;

        while (entry < end && entry_kind(entry->info) != ENTRY_CALL)
            entry++;
        read_entries(t, start, entry);
    }
}

static struct entry *log_at(struct thread *t, int64_t offset)
{
    return (struct entry *)((uint8_t *)t + offset);
}

void tools_read_log(struct thread *t)
{
    const struct entry *start = log_at(t, t->tools.log_start),
                       *end = log_at(t, t->tools.log_offset);

    ASSERT(t->is_in_cache && t->tools.log_offset <= LOG_OVERFLOW);
    /* The program and the replay push each other out of the caches, so longer batches pay. */
    t->tools.log_offset = t->tools.log_start = probes.logs_calls ? -LOG_SIZE : -LOG_SPACE;
    if (probes.logs_calls)
        read_with_graph(t, start, end);
    else
        read_entries(t, start, end);
}

static void add_to_log(struct thread *t, struct entry entry)
{
    if (t->tools.log_offset >= 0)
        tools_read_log(t);
    *log_at(t, t->tools.log_offset) = entry;
    t->tools.log_offset += sizeof(entry);
}

/* Only the first element in each block, and any that spans two, can miss. */
static void log_repeat(struct thread *t, const struct step *step, const struct repeat *repeat)
{
    uint64_t block = probes.data_size, size = repeat->element_size;
    uint64_t stride = repeat->is_downward ? -size : size;

    for (uint64_t left = repeat->elements, same; left; left -= same) {
        same = left;
        for (unsigned i = 0; i < repeat->operand_count; i++) {
            struct repeat_operand operand = repeat->operands[i];
            enum entry_kind kind = operand.is_store ? ENTRY_STORE : ENTRY_LOAD;
            uint64_t address = operand.next - left * stride, into = address % block;
            uint64_t in_block = repeat->is_downward ? into / size + 1 : (block - into) / size;

            add_to_log(t, (struct entry){address, entry_info(step, kind, size)});
            same = MIN(same, MAX(1, in_block));
        }
    }
}

void tools_after_repeat(struct thread *t, const struct step *step, const struct repeat *repeat)
{
    /* The runs before the instruction must be replayed before it. */
    if (probes.logs_runs)
        tools_read_log(t);
    FOR_TOOLS (tool, after_repeat)
        (*tool)->after_repeat(t, step, repeat);
    if (probes.data_size)
        log_repeat(t, step, repeat);
}

void tools_switch_stack(struct thread *t)
{
    struct stack_switch change = stack_switch_begin(t);

    FOR_TOOLS (tool, switch_stack)
        (*tool)->switch_stack(t, &change);
    stack_switch_end(t, &change);
}

void tools_before_call(const struct system_call *call, const struct step *step)
{
    FOR_TOOLS (tool, before_call)
        (*tool)->before_call(call, step);
}

void tools_after_call(const struct system_call *call, const struct step *step)
{
    FOR_TOOLS (tool, after_call)
        (*tool)->after_call(call, step);
}

void tools_enter_handler(struct thread *t, uint64_t pc, uint64_t stack)
{
    FOR_TOOLS (tool, enter_handler)
        (*tool)->enter_handler(t, pc, stack);
}

void tools_leave_handler(struct thread *t)
{
    FOR_TOOLS (tool, leave_handler)
        (*tool)->leave_handler(t);
}

void tools_start_thread(struct thread *child, const struct thread *parent)
{
    FOR_TOOLS (tool, start_thread)
        (*tool)->start_thread(child, parent);
}

void tools_end_thread(struct thread *t)
{
    FOR_TOOLS (tool, end_thread)
        (*tool)->end_thread(t);
}

void tools_after_fork(struct thread *survivor)
{
    FOR_TOOLS (tool, after_fork)
        (*tool)->after_fork(survivor);
}

void tools_write_thread(struct thread *t)
{
    FOR_TOOLS (tool, write_thread)
        (*tool)->write_thread(t);
}

void tools_write_process(struct thread *t)
{
    FOR_THREADS (each)
        if (each->process == t->process)
            tools_write_thread(each);
    FOR_TOOLS (tool, write_process)
        (*tool)->write_process();
}

void tools_lock(void)
{
    FOR_TOOLS (tool, lock)
        lock((*tool)->lock);
}

void tools_unlock(void)
{
    FOR_TOOLS (tool, lock)
        unlock((*tool)->lock);
}
