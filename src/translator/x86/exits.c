#include "translator/x86/exits.h"

#include "translator/tools/tools.h"
#include "translator/x86/cpuid.h"
#include "translator/x86/log_writer.h"

enum { LAHF_FLAGS = 0xd5, FLAG_OVERFLOW = 0x800 };

void arch_emit_way_out(void)
{
    log_emit_way_out(&cache.next);
    emit_far_jump(&cache.next, (uint64_t)gate_enter);
}

void arch_emit_exit_stub(uint8_t *at, uint32_t exit, const uint8_t *way_out)
{
    struct code c = {at};

    emit_store_32(&c, AT_FIELD(exit), exit);
    emit_jump(&c, ALWAYS, way_out);
    ASSERT(c.at <= at + arch.exit_stub_size);
}

void emit_exit(struct code *c, enum condition condition, struct exit exit)
{
    uint8_t *end = emit_patchable_jump(c, condition, cache_next_exit_code());

    exit.jump_end = (uint32_t)(end - cache.code);
    exit.is_conditional = condition != ALWAYS;
    cache_add_exit(exit);
}

uint32_t emit_stub_exit(struct exit onward)
{
    emit_exit(&cache.next, ALWAYS, onward);
    return cache.exit_count - 1;
}

void exits_finish_repeat(struct thread *t, const struct trace *trace)
{
    const struct cpu *cpu = cpu_of(t);
    const struct step *step = trace_last_step(trace);
    const struct implied_access *operands = forms[step->type].implied;
    struct repeat repeat = {.elements = cpu->repeats - cpu->regs[RCX],
                            .element_size = operands->size,
                            .is_downward = cpu->flags & FLAG_DIRECTION};

    if (step->flags & STEP_SHORT_COUNT)
        repeat.elements = (uint32_t)repeat.elements;
    for (int i = 1; i >= 0; i--)
        if (operands[i].size)
            repeat.operands[repeat.operand_count++] =
                (struct repeat_operand){cpu->regs[operands[i].base], operands[i].is_store};
    tools_after_repeat(t, step, &repeat);
}

static void emulate(struct thread *t, const struct trace *trace)
{
    enum kind kind = forms[trace_last_step(trace)->type].kind;

    if (kind == KIND_CPUID)
        cpuid_emulate(cpu_of(t));
    else if (kind == KIND_XGETBV)
        cpuid_emulate_xgetbv(cpu_of(t));
    else
        exits_finish_repeat(t, trace);
}

/* The code that checks a trace's bytes has put the flags in %rax, by emit_save_flags(). */
static void restore_flags(struct cpu *cpu)
{
    cpu->flags &= ~(uint64_t)(LAHF_FLAGS | FLAG_OVERFLOW);
    cpu->flags |= (cpu->regs[RAX] >> 8 & LAHF_FLAGS) | (cpu->regs[RAX] & 1 ? FLAG_OVERFLOW : 0);
}

void arch_finish_exit(struct thread *t, const struct exit *exit)
{
    const struct trace *trace = &cache.traces[exit->trace];
    struct cpu *cpu = cpu_of(t);

    switch (exit->kind) {
    case EXIT_SIDE:
        log_end_stopped(t, trace, log_extent_of(exit));
        break;
    case EXIT_UNWOUND:
    case EXIT_LOOKUP:
    case EXIT_LOOKUP_AT_LIMIT:
        t->pc = cpu->regs[RAX];
        cpu_return_pair(cpu);
        break;
    case EXIT_EMULATE:
        emulate(t, trace);
        break;
    case EXIT_STALE:
    case EXIT_BUSY:
        restore_flags(cpu);
        cpu_return_pair(cpu);
        break;
    case EXIT_WRONG_GUESS:
    case EXIT_CALL_LOG_FULL:
        cpu_return_pair(cpu);
        break;
    case EXIT_AT_LIMIT:
    case EXIT_BEFORE_ATOMIC:
    case EXIT_SUSPENDED:
        cpu->regs[RCX] = cpu->spills[SPILL_RCX];
        break;
    case EXIT_LOG_FULL:
        if (trace->log_reg != NO_REG)
            cpu->regs[RCX] = cpu->spills[SPILL_R10];
        break;
    default:
        break;
    }
}
