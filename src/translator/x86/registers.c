/* The program's registers, as far as the ABI and the kernel give them a meaning. */
#include <asm/prctl.h>
#include <elf.h>
#include <linux/audit.h>

#include "translator/cache/pages.h"
#include "translator/x86/cpu.h"

enum { FIRST_FLAGS = 0x202, SYSCALL_LENGTH = 2, SHADOW_STACK_REQUESTS = 0x50 };

_Static_assert(sizeof(struct cpu) <= sizeof(struct cpu_state), "thread.h must give it more room");
_Static_assert(offsetof(struct thread, self) == THREAD_SELF &&
                   offsetof(struct thread, pc) == THREAD_PC &&
                   offsetof(struct thread, stack) == THREAD_STACK &&
                   offsetof(struct thread, resume) == THREAD_RESUME &&
                   offsetof(struct thread, has_signal) == THREAD_HAS_SIGNAL &&
                   CPU_OFFSET(regs) == THREAD_REGS && CPU_OFFSET(flags) == THREAD_FLAGS &&
                   CPU_OFFSET(call_stack) == THREAD_CALL_STACK &&
                   (long)CALL_NOT_MADE == GATE_CALL_NOT_MADE,
               "gate.h is out of step");

const struct arch arch = {.platform = "x86_64",
                          .audit_arch = AUDIT_ARCH_X86_64,
                          .elf_machine = EM_X86_64,
                          .clone_tls_argument = 4,
                          .exit_stub_size = 17,
                          .return_address_size = 8,
                          .least_signal_stack = 2048,
                          .tells_restarts = true,
                          .dwarf_stack_pointer = 7,
                          .dwarf_frame_pointer = 6};

void arch_reset_registers(struct thread *t)
{
    *cpu_of(t) = (struct cpu){.flags = FIRST_FLAGS};
}

void arch_set_current_thread(struct thread *t)
{
    SYSCALL(arch_prctl, ARCH_SET_GS, t);
}

struct thread *arch_current_thread(void)
{
    struct thread *self;

    __asm__ volatile("mov %%gs:%c1, %0" : "=r"(self) : "i"(THREAD_SELF));
    return self;
}

uint64_t arch_stack_pointer(const struct thread *t)
{
    return cpu_of(t)->regs[RSP];
}

void arch_set_stack_pointer(struct thread *t, uint64_t address)
{
    cpu_of(t)->regs[RSP] = address;
}

void arch_note_thread_pointer(struct thread *t, uint64_t address)
{
    cpu_of(t)->fs_base = address;
}

void arch_step_natively(struct thread *t)
{
    cpu_of(t)->flags |= FLAG_TRAP;
    arch_run_natively(t);
}

void arch_crash(void)
{
    for (;;)
        __asm__ volatile("hlt");
}

uint64_t arch_return_address(const struct thread *t)
{
    uint64_t address = 0;

    copy_until_fault(&address, pointer(arch_stack_pointer(t)), sizeof(address));
    return address;
}

bool arch_stack_holds_call(uint64_t lowest, uint64_t place, uint64_t return_address)
{
    uint64_t word;

    (void)lowest;
    return !copy_until_fault(&word, pointer(place), sizeof(word)) && word == return_address;
}

bool arch_is_in_call(const struct thread *t, uint64_t stack, uint64_t return_address)
{
    return arch_stack_pointer(t) <= stack && arch_stack_holds_call(0, stack, return_address);
}

/* A context is resumed by a return here. */
bool arch_only_returns(uint64_t pc)
{
    (void)pc;
    return false;
}

uint64_t arch_request_address(const struct thread *t)
{
    return cpu_of(t)->regs[RAX];
}

void arch_answer_request(struct thread *t, uint64_t answer)
{
    cpu_of(t)->regs[RDX] = answer;
}

uint64_t arch_function_argument(const struct thread *t, unsigned index)
{
    static const uint8_t places[] = {RDI, RSI, RDX};

    return cpu_of(t)->regs[places[index]];
}

void arch_set_first_argument(struct thread *t, uint64_t value)
{
    cpu_of(t)->regs[RDI] = value;
}

uint64_t arch_frame_pointer(const struct thread *t)
{
    return cpu_of(t)->regs[RBP];
}

uint64_t arch_function_result(const struct thread *t)
{
    return cpu_of(t)->regs[RAX];
}

long arch_read_call(const struct thread *t, uint64_t arguments[6])
{
    static const uint8_t places[6] = {RDI, RSI, RDX, R10, R8, R9};

    for (size_t i = 0; i < ARRAY_SIZE(places); i++)
        arguments[i] = cpu_of(t)->regs[places[i]];
    return (int)cpu_of(t)->regs[RAX];
}

void arch_set_call_result(struct thread *t, long result)
{
    struct cpu *cpu = cpu_of(t);

    cpu->regs[RAX] = (uint64_t)result;
    cpu->regs[RCX] = t->pc;
    cpu->regs[R11] = cpu->flags;
}

void arch_restart_call(struct thread *t)
{
    arch_set_call_result(t, (long)cpu_of(t)->regs[RAX]);
    t->pc -= SYSCALL_LENGTH;
}

/* The one such call is arch_prctl. */
long arch_own_syscall(struct thread *t, long number, const uint64_t *a)
{
    if (a[0] == ARCH_SET_GS)
        return thread_refuse_call(t, SIM_USES_GS);
    if (a[0] == ARCH_GET_GS)
        return user_write(a[1], &(uint64_t){0}, sizeof(uint64_t)) ? 0 : -EFAULT;
    /* As a kernel without shadow stacks, or one that cannot trap cpuid, would answer. */
    if (a[0] >> 8 == SHADOW_STACK_REQUESTS || a[0] == ARCH_SET_CPUID)
        return -EINVAL;

    long result = arch_syscall(number, a);
    if (result == 0 && a[0] == ARCH_SET_FS)
        arch_note_thread_pointer(t, a[1]);
    return result;
}
