/* The program's registers, as far as the ABI and the kernel give them a meaning. */
#include <elf.h>
#include <linux/audit.h>

#include "translator/arm64/cpu.h"
#include "translator/base/user.h"

enum { CALL_NUMBER = 8, REQUEST_ANSWER = 3, REQUEST_ADDRESS = 4 };

_Static_assert(THREAD_OFFSET(counters) < LOAD_REACH, "one load must reach each field");
_Static_assert(sizeof(struct cpu) <= sizeof(struct cpu_state), "thread.h must give it more room");
_Static_assert(THREAD_OFFSET(self) == THREAD_SELF && THREAD_OFFSET(stack) == THREAD_STACK &&
                   THREAD_OFFSET(resume) == THREAD_RESUME &&
                   THREAD_OFFSET(has_signal) == THREAD_HAS_SIGNAL &&
                   CPU_OFFSET(regs) == THREAD_REGS && CPU_OFFSET(flags) == THREAD_FLAGS &&
                   CPU_OFFSET(target) == THREAD_TARGET &&
                   CPU_OFFSET(call_stack) == THREAD_CALL_STACK && LOG_SPACE == STACK_TO_THREAD &&
                   (long)CALL_NOT_MADE == GATE_CALL_NOT_MADE,
               "gate.h is out of step");

const struct arch arch = {.platform = "aarch64",
                          .audit_arch = AUDIT_ARCH_AARCH64,
                          .elf_machine = EM_AARCH64,
                          .clone_tls_argument = 3,
                          .exit_stub_size = 3 * INSTRUCTION_SIZE,
                          .near_counters =
                              (LOAD_REACH - THREAD_OFFSET(counters)) / sizeof(uint64_t) - 1,
                          .least_signal_stack = 5120,
                          .dwarf_stack_pointer = SP,
                          .dwarf_frame_pointer = X29};

void arch_reset_registers(struct thread *t)
{
    *cpu_of(t) = (struct cpu){0};
}

/* The engine is compiled to leave x18 alone, and so is the vDSO. */
void arch_set_current_thread(struct thread *t)
{
    __asm__ volatile("mov x18, %0" : : "r"(t));
}

struct thread *arch_current_thread(void)
{
    struct thread *self;

    __asm__ volatile("mov %0, x18" : "=r"(self));
    return self;
}

uint64_t arch_stack_pointer(const struct thread *t)
{
    return cpu_of(t)->regs[SP];
}

void arch_set_stack_pointer(struct thread *t, uint64_t address)
{
    cpu_of(t)->regs[SP] = address;
}

/* The program has tpidr_el0 to itself. */
void arch_note_thread_pointer(struct thread *t, uint64_t address)
{
    (void)t, (void)address;
}

void arch_crash(void)
{
    for (;;)
        __asm__ volatile("str xzr, [%0]" : : "r"(UINT64_MAX << 48));
}

uint64_t arch_return_address(const struct thread *t)
{
    return cpu_of(t)->regs[X30] & address_space.pointer_mask;
}

/* A function that has made a call has saved its return address somewhere in its frame. */
bool arch_stack_holds_call(uint64_t lowest, uint64_t place, uint64_t return_address)
{
    enum { SEARCHED_BYTES = 1024 };
    uint64_t word;

    for (uint64_t at = place; at >= lowest; at -= sizeof(word)) {
        if (place - at > SEARCHED_BYTES)
            return true;
        if (!user_read(&word, at, sizeof(word)))
            return false;
        if ((word & address_space.pointer_mask) == return_address)
            return true;
    }
    return false;
}

bool arch_is_in_call(const struct thread *t, uint64_t stack, uint64_t return_address)
{
    uint64_t lowest = arch_stack_pointer(t);

    if (lowest >= stack)
        return lowest == stack && arch_return_address(t) == return_address;
    return arch_stack_holds_call(lowest, stack - sizeof(uint64_t), return_address);
}

uint64_t arch_request_address(const struct thread *t)
{
    return cpu_of(t)->regs[REQUEST_ADDRESS];
}

void arch_answer_request(struct thread *t, uint64_t answer)
{
    cpu_of(t)->regs[REQUEST_ANSWER] = answer;
}

uint64_t arch_function_argument(const struct thread *t, unsigned index)
{
    return cpu_of(t)->regs[X0 + index];
}

void arch_set_first_argument(struct thread *t, uint64_t value)
{
    cpu_of(t)->regs[X0] = value;
}

uint64_t arch_frame_pointer(const struct thread *t)
{
    return cpu_of(t)->regs[X29];
}

uint64_t arch_function_result(const struct thread *t)
{
    return cpu_of(t)->regs[X0];
}

long arch_read_call(const struct thread *t, uint64_t arguments[6])
{
    long number = (int)cpu_of(t)->regs[CALL_NUMBER];

    for (unsigned i = 0; i < 6; i++)
        arguments[i] = cpu_of(t)->regs[X0 + i];
    /* These ignore a tag in the top byte of their address, and the engine must know which is meant.
     */
    if (number == SYS_munmap || number == SYS_mprotect || number == SYS_madvise ||
        number == SYS_mremap)
        arguments[0] &= (uint64_t)((int64_t)(arguments[0] << 8) >> 8);
    return number;
}

void arch_set_call_result(struct thread *t, long result)
{
    cpu_of(t)->regs[X0] = (uint64_t)result;
}

void arch_restart_call(struct thread *t)
{
    t->pc -= INSTRUCTION_SIZE;
}

static uint64_t hash_words(uint64_t hash, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash << 7 | hash >> 57) + words[i];
    return hash;
}

/* Code that is not optimized keeps its variables on the stack. */
uint64_t arch_hash_state(const struct thread *t)
{
    struct vector_state vectors;
    uint64_t stack[32] = {0}, hash = hash_words(0, cpu_of(t)->regs, NO_REG);

    gate_save_vectors(&vectors);
    user_read(stack, arch_stack_pointer(t), sizeof(stack));
    hash = hash_words(hash, vectors.words, ARRAY_SIZE(vectors.words));
    return hash_words(hash, stack, ARRAY_SIZE(stack));
}
