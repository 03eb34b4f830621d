#include "translator/arm64/log_writer.h"

#include "translator/arm64/exits.h"
#include "translator/arm64/indirect.h"
#include "translator/arm64/operands.h"
#include "translator/arm64/summarize.h"

enum { ADDRESS_BITS = 48 };

/* A step logs at most a fetch, an access or a branch, and one value of its run. */
enum { MAX_LOGGED_STEPS = 64 };

_Static_assert((3 * MAX_LOGGED_STEPS + 1) * sizeof(struct entry) + sizeof(struct call_entry) <=
                   LOG_OVERFLOW,
               "a trace that starts in the log must end within its overflow");

bool log_has_room(struct log_room *room, const struct instruction *in)
{
    room->addresses += in->access.size != 0;
    return ++room->steps <= MAX_LOGGED_STEPS &&
           (!probes.logs_runs || room->addresses <= MAX_RUN_ADDRESSES);
}

void log_emit_check(struct exit when_full)
{
    emit_load(X16, X18, THREAD_OFFSET(tools.log_offset));
    exits_branch(OP_IF_NOT_NEGATIVE | X16, when_full, false);
    *content_of(X16) = CONTENT_LOG_OFFSET;
}

void log_emit_pointer(void)
{
    if (*content_of(X16) == CONTENT_LOG)
        return;
    if (*content_of(X16) != CONTENT_LOG_OFFSET)
        emit_load(X16, X18, THREAD_OFFSET(tools.log_offset));
    emit_add_extended(X16, X18, X16, EXTEND_NONE, 0);
    *content_of(X16) = CONTENT_LOG;
}

void log_emit_advance(size_t size)
{
    if (size)
        emit_increment(THREAD_OFFSET(tools.log_offset), (int64_t)size);
    forget_scratch();
}

static size_t size_of_entries(unsigned count)
{
    return count * (log_is_only_runs() ? sizeof(uint64_t) : sizeof(struct entry));
}

/* `value` is the register that holds the entry's value, which is not x16; or NO_REG for none. */
static void add_entry(struct logger *log, enum reg value, uint32_t info)
{
    size_t offset = size_of_entries(log->count++);

    log_emit_pointer();
    if (value != NO_REG)
        emit_store(value, X16, offset + offsetof(struct entry, value));
    if (log_is_only_runs())
        return;
    emit_constant(X17, info);
    emit_store_32(X17, X16, offset + offsetof(struct entry, info));
}

static void add_constant(struct logger *log, uint64_t value, uint32_t info)
{
    emit_constant(X17, value);
    add_entry(log, X17, info);
}

/* Leaves the address in x17, without its tag. */
static void emit_address(const struct instruction *in)
{
    const struct memory_access *access = &in->access;

    if (access->base == NO_REG) {
        emit_constant(X17, in->target);
        return;
    }

    enum reg address = operand_read(access->base, X17);

    if (access->index != NO_REG) {
        emit_add_extended(X17, address, operand_read(access->index, X16), access->extension,
                          access->shift);
        address = X17;
    }
    if (access->offset || address == SP) {
        emit_add(X17, address, access->offset);
        address = X17;
    }
    if (access->base != SP)
        emit_extract(X17, address, 0, ADDRESS_BITS);
}

struct logger log_begin(struct trace *trace)
{
    if (probes.logs_runs)
        operations_begin_trace(trace);
    return (struct logger){.trace = trace};
}

static uint64_t run_of(const struct trace *trace, struct log_extent extent)
{
    return operations_run(trace, extent.steps, extent.is_side_exit);
}

void log_end(const struct trace *trace, struct log_extent extent)
{
    if (probes.logs_runs) {
        log_emit_pointer();
        emit_constant(X17, run_of(trace, extent));
        emit_store(X17, X16, 0);
    }
    log_emit_advance(size_of_entries(extent.entries));
}

void log_finish(struct logger *log)
{
    if (probes.logs_runs)
        operations_end_trace();
    log_end(log->trace, (struct log_extent){log->count, log->trace->step_count, false});
}

void log_end_stopped(struct thread *thread, const struct trace *trace, struct log_extent extent)
{
    if (probes.logs_runs)
        *(uint64_t *)((uint8_t *)thread + thread->tools.log_offset) = run_of(trace, extent);
    thread->tools.log_offset += (int64_t)size_of_entries(extent.entries);
}

/* Makes the instruction's operations, and logs the address that they take. */
static void add_to_run(struct logger *log, const struct instruction *in, const struct step *step)
{
    struct instruction_summary summary = summarize(in);

    /* The run's first word is written when it ends. */
    if (step == trace_steps(log->trace))
        add_entry(log, NO_REG, entry_info(step, ENTRY_RUN, RUN_START));
    if (!operations_add(&summary, (unsigned)(step - trace_steps(log->trace))))
        return;

    struct instruction rounded = *in;

    rounded.access.offset = (int32_t)summary.address.displacement;
    emit_address(&rounded);
    /* These invert it, with instructions that interpret.c knows. */
    if (operations_write_operand(&summary)) {
        emit_subtract(X17, ZR, X17);
        emit_add(X17, X17, -1);
    }
    add_entry(log, X17, entry_info(step, ENTRY_RUN, RUN_VALUE));
}

void log_instruction(struct logger *log, const struct instruction *in, const struct step *step)
{
    const struct memory_access *access = &in->access;
    uint64_t block = in->pc & -probes.fetch_size;
    enum entry_kind kind = access->loads ? ENTRY_UPDATE : ENTRY_STORE;

    if (probes.logs_runs)
        add_to_run(log, in, step);
    if (probes.fetch_size && log->fetched != block + 1)
        add_constant(log, block | CODE_MARK, entry_info(step, ENTRY_FETCH, 1));
    log->fetched = block + 1;
    if (probes.data_size && (access->loads || access->stores)) {
        emit_address(in);
        add_entry(log, X17, entry_info(step, access->stores ? kind : ENTRY_LOAD, access->size));
    }
}

void log_direction(struct logger *log, const struct step *step, bool is_taken, bool again)
{
    uint32_t info = entry_info(step, ENTRY_BRANCH, BRANCH_NOT_TAKEN + is_taken);

    if (!probes.logs_branches)
        return;
    log->count -= again;
    if (again)
        add_entry(log, NO_REG, info);
    else
        add_constant(log, step->pc, info);
}

static void add_target(struct logger *log, const struct instruction *in, uint32_t info)
{
    if (is_indirect_branch(in))
        add_entry(log, indirect_emit_target(in, X17), info);
    else
        add_constant(log, in->target, info);
}

void log_transfer(struct logger *log, const struct instruction *in, const struct step *step)
{
    if (probes.logs_runs && (in->kind == KIND_INDIRECT_JUMP || in->kind == KIND_INDIRECT_CALL))
        add_target(log, in, entry_info(step, ENTRY_RUN, RUN_VALUE));
    if (!probes.logs_branches || in->kind < KIND_CALL)
        return;

    uint32_t info = entry_info(step, ENTRY_BRANCH, branch_entry_of(step));

    if (branch_entry_of(step) == BRANCH_CALL)
        add_constant(log, step->pc + step->length, info);
    else
        add_target(log, in, info);
}
