#include "translator/x86/log_writer.h"

#include "translator/x86/summarize.h"

enum { MAX_ENTRIES = LOG_OVERFLOW / sizeof(struct entry) - 1, ENTRIES_AT_END = 6 };

_Static_assert(sizeof(uint64_t[TRACES_PER_LOG_TEST][2 + MAX_RUN_ADDRESSES]) <= LOG_OVERFLOW,
               "the runs between two tests must fit");

/* No instruction names part of these without naming the whole, as it can with %ah. */
enum { BORROWABLE = 0xff00 | 1 << RBP | 1 << RSI | 1 << RDI };

bool log_has_room(struct log_room *room, uint16_t registers, const struct instruction *in)
{
    unsigned unused = ~registers & BORROWABLE;

    /* Two fetches, two accesses, a branch, and for a run the operand once more. */
    room->entries += 6 + forms[in->form].lanes;
    room->addresses += in->has_address + (in->kind == KIND_CALL || in->kind == KIND_INDIRECT_CALL);
    return (unused & (unused - 1)) && room->entries + ENTRIES_AT_END <= MAX_ENTRIES &&
           (!probes.logs_runs || room->addresses <= MAX_RUN_ADDRESSES);
}

static int64_t size_of_entries(unsigned count)
{
    return (int64_t)(count * (log_is_only_runs() ? sizeof(uint64_t) : sizeof(struct entry)));
}

static struct address at_log(const struct trace *trace, int64_t offset)
{
    struct address address = at_register(trace->log_reg, offset);

    address.segment = PREFIX_GS;
    return address;
}

static struct address at_entry(const struct logger *log, size_t field)
{
    return at_log(log->trace, size_of_entries(log->count) + (int64_t)field);
}

/* `value` is the register that holds the entry's value, or NO_REG if it has none. */
static void add_entry(struct logger *log, enum reg value, uint32_t info)
{
    if (value != NO_REG)
        emit_store(log->code, at_entry(log, offsetof(struct entry, value)), value);
    if (!log_is_only_runs())
        emit_store_32(log->code, at_entry(log, offsetof(struct entry, info)), info);
    log->count++;
}

static void add_constant(struct logger *log, uint64_t value, uint32_t info)
{
    emit_constant(log->code, log->trace->temporary_reg, value);
    add_entry(log, log->trace->temporary_reg, info);
}

static struct address at_saved(enum reg reg)
{
    return at_thread(CPU_OFFSET(regs) + reg * sizeof(uint64_t));
}

void log_emit_way_out(struct code *c)
{
    gate_r11_offset =
        (uint64_t)(log_is_on() ? AT_FIELD(tools.log_offset) : at_saved(R11)).displacement;
    if (!log_is_on())
        return;
    if (!probes.logs_calls)
        emit_store(c, AT_FIELD(tools.log_offset), R11);
    emit_store(c, at_spill(SPILL_R10), R10);
    emit_store(c, at_spill(SPILL_R11), R11);
    emit_load(c, R10, at_saved(R10));
    emit_load(c, R11, at_saved(R11));
}

void log_leave_cache(struct cpu *cpu, const struct cpu *kept)
{
    if (!log_is_on())
        return;
    cpu->spills[SPILL_R10] = cpu->regs[R10];
    cpu->spills[SPILL_R11] = cpu->regs[R11];
    cpu->regs[R10] = kept->regs[R10];
    cpu->regs[R11] = kept->regs[R11];
}

/* Returns `usual` if the trace leaves that alone, and otherwise another, which is then taken. */
static enum reg choose_register(enum reg usual, uint16_t *registers)
{
    if (!(*registers & 1U << usual))
        return usual;

    enum reg other = 31 - __builtin_clz(~*registers & BORROWABLE & ~(1U << R10 | 1U << R11));
    *registers |= 1U << other;
    return other;
}

/* The offset is negative until the log is full, and then fits in 16 bits. */
static void emit_check(struct code *c, const uint8_t *when_full)
{
    /* The call graph's own entries are written between traces, by the offset in memory. */
    if (probes.logs_calls)
        emit_load(c, R11, AT_FIELD(tools.log_offset));
    emit_move(c, R10, RCX);
    emit_move(c, RCX, R11);
    emit_clear_16(c, RCX);
    emit_jump_if_rcx_zero(c, when_full);
    emit_move(c, RCX, R10);
}

struct logger log_begin(struct code *c, struct trace *trace, uint16_t registers, bool follows_code)
{
    uint8_t *over = follows_code ? emit_skip(c) : NULL;
    const uint8_t *when_full = c->at;

    if (probes.logs_runs)
        operations_begin_trace(trace);
    trace->log_reg = choose_register(R11, &registers);
    trace->temporary_reg = choose_register(R10, &registers);
    emit_jump(c, ALWAYS,
              cache_add_exit((struct exit){.target = trace_steps(trace)->pc,
                                           .trace = trace_index(trace),
                                           .kind = EXIT_LOG_FULL,
                                           .is_inside = trace->is_entered_inside}));
    if (over)
        land_here(c, over);
    else
        trace->entry_offset = (uint8_t)(c->at - when_full);
    emit_check(c, when_full);
    if (!follows_code && log_is_only_runs())
        trace->log_test_size = (uint8_t)(c->at - trace_entry(trace));
    if (trace->log_reg != R11) {
        emit_store(c, at_spill(SPILL_LOG), trace->log_reg);
        emit_move(c, trace->log_reg, R11);
        emit_load(c, R11, at_saved(R11));
    }
    if (trace->temporary_reg != R10) {
        emit_store(c, at_spill(SPILL_TEMPORARY), trace->temporary_reg);
        emit_load(c, R10, at_saved(R10));
    }
    return (struct logger){.code = c, .trace = trace};
}

static uint64_t run_of(const struct trace *trace, struct log_extent extent)
{
    return operations_run(trace, extent.steps, extent.is_side_exit);
}

void log_end(struct code *c, const struct trace *trace, struct log_extent extent)
{
    if (probes.logs_runs) {
        emit_constant(c, trace->temporary_reg, run_of(trace, extent));
        emit_store(c, at_log(trace, 0), trace->temporary_reg);
    }
    if (extent.entries)
        emit_lea(c, trace->log_reg, at_register(trace->log_reg, size_of_entries(extent.entries)));
    if (probes.logs_calls)
        emit_store(c, AT_FIELD(tools.log_offset), trace->log_reg);
    if (trace->log_reg != R11) {
        emit_store(c, at_saved(R11), R11);
        emit_move(c, R11, trace->log_reg);
        emit_load(c, trace->log_reg, at_spill(SPILL_LOG));
    }
    if (trace->temporary_reg != R10) {
        emit_store(c, at_saved(R10), R10);
        emit_load(c, trace->temporary_reg, at_spill(SPILL_TEMPORARY));
    }
}

void log_finish(struct logger *log)
{
    if (probes.logs_runs)
        operations_end_trace();
    log_end(log->code, log->trace, (struct log_extent){log->count, log->trace->step_count, false});
}

void log_end_stopped(struct thread *thread, const struct trace *trace, struct log_extent extent)
{
    struct cpu *cpu = cpu_of(thread);
    int64_t offset = (int64_t)cpu->spills[SPILL_R11];

    if (trace->log_reg == NO_REG)
        return;
    if (trace->log_reg != R11) {
        offset = (int64_t)cpu->regs[trace->log_reg];
        cpu->regs[trace->log_reg] = cpu->spills[SPILL_LOG];
        cpu->regs[R11] = cpu->spills[SPILL_R11];
    }
    if (trace->temporary_reg != R10) {
        cpu->regs[trace->temporary_reg] = cpu->spills[SPILL_TEMPORARY];
        cpu->regs[R10] = cpu->spills[SPILL_R10];
    }
    if (probes.logs_runs)
        *(uint64_t *)((uint8_t *)thread + offset) = run_of(trace, extent);
    thread->tools.log_offset = offset + size_of_entries(extent.entries);
}

/* Returns the register that then holds the address. */
static enum reg emit_address(const struct logger *log, struct address address)
{
    enum reg temporary = log->trace->temporary_reg;
    bool is_in_fs = address.segment == PREFIX_FS;
    struct code *c = log->code;

    address.segment = 0;
    if (is_in_fs) {
        emit_load(c, temporary, AT_CPU(fs_base));
        emit_lea(c, temporary,
                 (struct address){(int32_t)address.displacement, temporary, address.index,
                                  .shift = address.shift});
        if (address.base != NO_REG)
            emit_lea(c, temporary, (struct address){.base = address.base, .index = temporary});
    } else if (address.base == NO_REG && address.index == NO_REG) {
        emit_constant(c, temporary, (uint64_t)address.displacement);
    } else if (address.index == NO_REG && !address.displacement && !address.is_short) {
        temporary = address.base;
    } else {
        emit_lea(c, temporary, address);
    }
    return temporary;
}

static void add_access(struct logger *log, struct address address, uint32_t info)
{
    add_entry(log, emit_address(log, address), info);
}

static void add_inverted(struct logger *log, struct address address, uint32_t info)
{
    enum reg temporary = log->trace->temporary_reg, holder = emit_address(log, address);

    if (holder != temporary)
        emit_move(log->code, temporary, holder);
    emit_not(log->code, temporary);
    add_entry(log, temporary, info);
}

/* Each lane is an access, whether or not its mask lets it happen. */
static void add_lanes(struct logger *log, const struct instruction *in, uint32_t info)
{
    const struct form *form = &forms[in->form];
    unsigned size = in->traits & TRAIT_WIDE_INDEX ? 8 : 4;
    enum reg temporary = log->trace->temporary_reg;
    struct address address = in->address;

    emit_store_vector(log->code, AT_CPU(vector), address.index + (in->has_high_index ? 16 : 0),
                      MAX(16, form->lanes * size));
    address.index = temporary;
    address.segment = 0;
    for (size_t lane = 0; lane < form->lanes; lane++) {
        struct address index = at_thread(CPU_OFFSET(vector) + lane * size);

        if (size == 8)
            emit_load(log->code, temporary, index);
        else
            emit_load_signed_32(log->code, temporary, index);
        add_access(log, address, info);
    }
}

static enum entry_kind kind_of_operand(const struct instruction *in)
{
    if (!(in->traits & TRAIT_WRITES_OPERAND))
        return ENTRY_LOAD;
    return in->traits & TRAIT_READS_OPERAND ? ENTRY_UPDATE : ENTRY_STORE;
}

static void add_accesses(struct logger *log, const struct instruction *in, const struct step *step)
{
    const struct form *form = &forms[in->form];

    if (in->traits & (TRAIT_READS_OPERAND | TRAIT_WRITES_OPERAND)) {
        uint32_t info = entry_info(step, kind_of_operand(in), form->operand_size);

        if (in->traits & TRAIT_VECTOR_INDEX)
            add_lanes(log, in, info);
        else
            add_access(log, in->address, info);
    }
    for (int i = 1; i >= 0; i--) {
        struct implied_access each = form->implied[i];
        bool is_push = each.is_store && each.base == RSP;

        if (each.size)
            add_access(log, at_register(each.base, is_push ? -each.size : 0),
                       entry_info(step, each.is_store ? ENTRY_STORE : ENTRY_LOAD, each.size));
    }
}

/* 1 for an instruction whose only access is to push a word, -1 to pop one, and else 0. */
static int stack_direction(const struct step *step)
{
    const struct form *form = &forms[step->type];
    struct implied_access access = form->implied[0];

    if (form->traits & (TRAIT_READS_OPERAND | TRAIT_WRITES_OPERAND) || form->implied[1].size ||
        access.size != sizeof(uint64_t) || access.base != RSP || form->kind != KIND_PLAIN)
        return 0;
    return access.is_store ? 1 : -1;
}

/* In a short run of pushes or of pops, the first and the last reach every line that any does. */
static bool is_within_run(const struct logger *log, const struct step *step)
{
    const struct step *first = trace_steps(log->trace);
    int direction = stack_direction(step);

    return direction && step > first && step + 1 < first + log->trace->step_count &&
           stack_direction(step - 1) == direction && stack_direction(step + 1) == direction &&
           (log->skipped + 2) * sizeof(uint64_t) <= probes.data_size;
}

/* Makes the instruction's operations, and logs the addresses that they take. */
static void add_to_run(struct logger *log, const struct instruction *in, const struct step *step)
{
    struct instruction_summary summary = summarize(in);
    uint32_t info = entry_info(step, ENTRY_RUN, RUN_VALUE);
    unsigned index = (unsigned)(step - trace_steps(log->trace));

    /* The run's first word is written when it ends. */
    if (!index)
        add_entry(log, NO_REG, entry_info(step, ENTRY_RUN, RUN_START));
    if (operations_add(&summary, index)) {
        struct address address = in->address;

        address.displacement = summary.address.displacement;
        if (operations_write_operand(&summary))
            add_inverted(log, address, info);
        else
            add_access(log, address, info);
    }
    if (summary.store == OPERAND_LOGGED && summary.is_branch)
        add_inverted(log, at_register(RSP, -(int64_t)sizeof(uint64_t)), info);
}

void log_instruction(struct logger *log, const struct instruction *in, const struct step *step)
{
    uint64_t block = probes.fetch_size;

    if (probes.logs_runs)
        add_to_run(log, in, step);
    for (uint64_t at = in->pc & -block; block && at < instruction_end(in); at += block) {
        if (log->fetched != at + 1)
            add_constant(log, at | CODE_MARK, entry_info(step, ENTRY_FETCH, 1));
        log->fetched = at + 1;
    }
    if (!probes.data_size)
        return;
    log->skipped = is_within_run(log, step) ? log->skipped + 1 : 0;
    if (!log->skipped && !in->is_repeated)
        add_accesses(log, in, step);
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

static void add_target(struct logger *log, uint64_t target, uint32_t info)
{
    if (target)
        add_constant(log, target, info);
    else
        add_entry(log, RAX, info);
}

void log_transfer(struct logger *log, const struct step *step, uint64_t target)
{
    enum kind kind = forms[step->type].kind;
    bool is_predicted = kind >= KIND_CALL && kind <= KIND_RETURN;

    if (probes.logs_runs &&
        run_has_target(log->trace, (unsigned)(step - trace_steps(log->trace)) + 1))
        add_target(log, target, entry_info(step, ENTRY_RUN, RUN_VALUE));
    if (is_predicted && probes.logs_branches)
        add_target(log, kind == KIND_CALL ? step->pc + step->length : target,
                   entry_info(step, ENTRY_BRANCH, branch_entry_of(step)));
}
