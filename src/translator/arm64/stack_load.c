#include "translator/arm64/stack_load.h"

#include "translator/arm64/cpu.h"
#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/tools/probes.h"

/* What the code does next tells what the new stack is for. */
enum {
    SWITCH_TRANSFERS = 1, /* it returns or jumps there, as longjmp and coroutines do */
    SWITCH_CALLS,         /* it calls a function there, as Go does for C code */
    SWITCH_CALLS_FOR_GOOD,
};

enum { MAX_LOOKAHEAD = 64 };

static struct table ending_branches;

static bool is_addition(uint32_t word)
{
    return (word & 0xbf800000) == 0x91000000;
}

/* Compiled code keeps the stack pointer in x29, and aligns it or makes room on a copy. */
static bool stays_in_frame(const struct instruction *instructions, unsigned count)
{
    const struct instruction *in = &instructions[count - 1];
    enum reg source = field_of(in->word, FIELD_N);

    while (source != SP && source != X29 && in-- > instructions) {
        if (!(in->writes & register_bit(source)))
            continue;
        if (in->access.size || in->class == CLASS_MOVE)
            return false;
        source = field_of(in->word, FIELD_N);
    }
    return source == SP || source == X29;
}

static struct instruction instruction_at(uint64_t pc)
{
    uint32_t word = 0;

    user_read(&word, pc, sizeof(word));
    return decode(pc, word);
}

static bool loads_stack_pointer(const struct instruction *in)
{
    return is_addition(in->word) && field_of(in->word, FIELD_D) == SP &&
           field_of(in->word, FIELD_N) != SP;
}

static uint32_t look_ahead(uint64_t pc)
{
    for (int i = 0; i < MAX_LOOKAHEAD; i++) {
        struct instruction in = instruction_at(pc);

        /* After a call that never returns, Go has a jump to a panic, or an invalid instruction. */
        if (in.kind == KIND_CALL || in.kind == KIND_INDIRECT_CALL) {
            enum kind next = instruction_at(instruction_end(&in)).kind;

            return next == KIND_JUMP || next == KIND_TRAP || next == KIND_UNKNOWN
                       ? SWITCH_CALLS_FOR_GOOD
                       : SWITCH_CALLS;
        }
        if (is_indirect_branch(&in)) {
            *table_at(&ending_branches, pc) = true;
            return SWITCH_TRANSFERS;
        }
        if (in.kind == KIND_UNKNOWN || in.kind == KIND_TRAP || loads_stack_pointer(&in))
            break;
        pc = in.kind == KIND_JUMP ? in.target : instruction_end(&in);
    }
    return 0;
}

uint32_t stack_load_of(const struct instruction *instructions, unsigned count)
{
    const struct instruction *in = &instructions[count - 1];

    if (!probes.reports_stacks || !loads_stack_pointer(in) || stays_in_frame(instructions, count))
        return 0;
    return look_ahead(instruction_end(in));
}

bool stack_load_is_ended_by(const struct instruction *branch)
{
    return table_get(&ending_branches, branch->pc);
}

bool arch_only_returns(uint64_t pc)
{
    enum { LONGEST = 4 };

    for (uint64_t at = pc; at < pc + (uint64_t)LONGEST * INSTRUCTION_SIZE; at += INSTRUCTION_SIZE) {
        struct instruction in = instruction_at(at);

        if (in.kind != KIND_PLAIN || in.access.size)
            return in.kind == KIND_RETURN;
    }
    return false;
}

/* Go keeps its `g` in x28, and has set that by the time it loads the stack pointer. */
struct stack_load arch_stack_load(const struct thread *t)
{
    uint64_t how = cpu_of(t)->stack_load;

    return (struct stack_load){.is_for_call = how != SWITCH_TRANSFERS,
                               .may_enter_scheduler = how == SWITCH_CALLS_FOR_GOOD,
                               .goroutine = how == SWITCH_TRANSFERS ? cpu_of(t)->regs[X28] : 0};
}
