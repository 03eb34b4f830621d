/*
 * What surrounds the functions of a random program, which come from the file that BODY names.
 *
 * It reads `settings` from standard input, calls function0 that many rounds, and writes everything
 * from `state` to `state_end`. A fault adds all registers to `digest`, and goes on at `resume`.
 */
#include <asm/unistd.h>

#define REGISTERS rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define CONTEXT_REGISTERS 40
#define CONTEXT_RIP (CONTEXT_REGISTERS + 16 * 8)
#define CONTEXT_FLAGS (CONTEXT_RIP + 8)

.macro system number, first=$0, second=$0, third=$0, fourth=$0
    mov \first, %rdi
    mov \second, %rsi
    mov \third, %rdx
    mov \fourth, %r10
    mov $\number, %eax
    syscall
.endm

    .text
    .globl _start
_start:
    lea stack_end(%rip), %rsp
    lea settings(%rip), %rbx
    system __NR_read, $0, %rbx, $24
    lea data(%rip), %rbx
    system __NR_arch_prctl, $0x1002, %rbx
    lea hole(%rip), %rbx
    system __NR_mprotect, %rbx, $4096
    lea fault_action(%rip), %rbx
    .irp signal, 4, 5, 8, 11
    system __NR_rt_sigaction, $\signal, %rbx, $0, $8
    .endr
    lea tick_action(%rip), %rbx
    system __NR_rt_sigaction, $14, %rbx, $0, $8

    /* The request by which libhwcount asks the simulator to keep totals. */
    mov watched(%rip), %rax
    mov %rax, request + 8(%rip)
    lea request(%rip), %rax
    .irp bits, 3, 13, 61, 51
    rol $\bits, %rdi
    .endr
    xchg %rbx, %rbx

    mov interval(%rip), %rax
    mov %rax, timer + 8(%rip)
    mov %rax, timer + 24(%rip)
    lea timer(%rip), %rbx
    system __NR_setitimer, $0, %rbx
    .set offset, 0
    .irp register, REGISTERS
    mov data + offset(%rip), %\register
    .set offset, offset + 8
    .endr
1:  cmp %rax, %rbx
    call function0
    pushfq
    pop flags(%rip)
    decq rounds(%rip)
    jnz 1b

    .set offset, 0
    .irp register, REGISTERS, rsp
    mov %\register, registers + offset(%rip)
    .set offset, offset + 8
    .endr
    .irp number, VECTORS
    movups %xmm\number, vectors + 16 * \number(%rip)
    .endr
    lea tick_mask(%rip), %rbx
    system __NR_rt_sigprocmask, $0, %rbx, $0, $8
    lea state(%rip), %rbx
    system __NR_write, $1, %rbx, $(state_end-state)
    system __NR_exit

on_fault:
    mov digest(%rip), %rax
    mov CONTEXT_FLAGS(%rdx), %rcx
    and $0xcd5, %ecx
    add %rcx, %rax
    add %rdi, %rax
    add 16(%rsi), %rax /* si_addr */
    mov $17, %ecx
1:  imul $1000003, %rax
    add CONTEXT_REGISTERS - 8(%rdx, %rcx, 8), %rax
    loop 1b
    mov %rax, digest(%rip)
    lea _start(%rip), %rax
    mov resume(%rip), %ecx
    add %rcx, %rax
    mov %rax, CONTEXT_RIP(%rdx)
    ret

/* random_programs.py knows what this and the restorer add to the counts. */
on_tick:
    incq ticks(%rip)
    lea _start(%rip), %rcx
    mov CONTEXT_RIP(%rdx), %rax
    sub %rcx, %rax
    cmp $0x100000, %rax
    sbbq $-1, strays(%rip)
    pcmpeqb %xmm1, %xmm1
    ret
restorer:
    mov $__NR_rt_sigreturn, %eax
    syscall

#include BODY

    .data
    .balign 64
settings:
rounds: .quad 0
interval: .quad 0 /* of the timer, in microseconds, or 0 */
watched: .quad 0  /* the quantities to keep totals of */
request: .quad 0x48570000, 0, 0, 0, 0, 0
timer: .quad 0, 0, 0, 0
tick_mask: .quad 1 << 13
fault_action: .quad on_fault, 0x44000004, restorer, 0 /* SA_NODEFER, SA_RESTORER, SA_SIGINFO */
tick_action: .quad on_tick, 0x04000004, restorer, 0
resume: .quad 0

    .balign 64
state:
ticks: .quad 0
strays: .quad 0 /* ticks that saw an address which is not the program's */
digest: .quad 0
flags: .quad 0
registers: .skip 16 * 8
vectors: .skip 16 * 16
    .balign 64
data:
    random_data
state_end:

    .bss
    .balign 4096
    .skip 4096
hole: .skip 4096 /* it allows no access */
    .skip 0x20000
stack_end:

    .section .note.GNU-stack, "", @progbits
