#include <asm/unistd.h>

#include "translator/x86/gate.h"

#define LABEL(name) .globl name; .hidden name; name:
#define SAVED(number) THREAD_REGS + 8 * number
#define ARITHMETIC_FLAGS 0x8d5
#define CLEARED_FLAGS 0x202

/* Applies `operation` to each register but %rsp and %rdi, with its number. */
.macro for_registers operation
    \operation %rax, 0
    \operation %rcx, 1
    \operation %rdx, 2
    \operation %rbx, 3
    \operation %rbp, 5
    \operation %rsi, 6
    .irp number, 8, 9, 10, 11, 12, 13, 14, 15
    \operation %r\number, \number
    .endr
.endm
.macro save register, number
    mov \register, %gs:SAVED(\number)
.endm
.macro restore register, number
    mov %gs:SAVED(\number), \register
.endm
.macro restore_from_rdi register, number
    mov SAVED(\number)(%rdi), \register
.endm

/* Compiled code needs the direction flag clear, and makes unaligned accesses. */
.macro clear_flags
    push $2
    popfq
.endm

.macro load_call
    mov %rdi, %rax
    mov (%rsi), %rdi
    mov 16(%rsi), %rdx
    mov 24(%rsi), %r10
    mov 32(%rsi), %r8
    mov 40(%rsi), %r9
    mov 8(%rsi), %rsi
.endm

    .text
/* The program's stack is built over the kernel's, so the engine starts on another. */
    .globl _start
_start:
    mov %rsp, %rdi
    lea first_stack_end(%rip), %rsp
    call engine_main

LABEL(gate_enter)
    save %rsp, 4
    mov %gs:THREAD_STACK, %rsp
    save %rdi, 7
    for_registers save
    pushfq
    pop %rbx /* up to gate_resume it tells the flags that compiled code leaves alone */
    mov %rbx, %gs:THREAD_FLAGS
    test $(FLAG_DIRECTION | FLAG_ALIGNMENT), %ebx
    jz 1f
LABEL(arch_dispatch)
    mov %gs:THREAD_STACK, %rsp
    clear_flags
    mov $CLEARED_FLAGS, %ebx
1:  mov %gs:THREAD_SELF, %rdi
    call dispatch
LABEL(gate_resume)
    mov %gs:THREAD_STACK, %rsp
    cmpb $0, %gs:THREAD_HAS_SIGNAL
    jne arch_dispatch
    /* popfq is slow, and is not needed for the arithmetic flags. */
    mov %gs:THREAD_FLAGS, %eax
    xor %eax, %ebx
    test $~ARITHMETIC_FLAGS, %ebx
    jnz 3f
    xchg %al, %ah
    and $8, %al
    add $0x78, %al /* overflows if the program's flag is set */
    sahf
2:  for_registers restore
    mov gate_r11_offset(%rip), %r11
    mov %gs:(%r11), %r11
    restore %rdi, 7
    restore %rsp, 4
    jmp *%gs:THREAD_RESUME
3:  pushq %gs:THREAD_FLAGS
    popfq
    jmp 2b
LABEL(gate_resume_end)

/* Only iretq sets the stack, the flags and the address at once, as the trap flag needs. */
LABEL(arch_run_natively)
    mov %ss, %eax
    push %rax
    pushq SAVED(4)(%rdi)
    pushq THREAD_FLAGS(%rdi)
    mov %cs, %eax
    push %rax
    pushq THREAD_PC(%rdi)
    for_registers restore_from_rdi
    restore_from_rdi %rdi, 7
    iretq

/* A tracer that looks for pointers, as LeakSanitizer does, finds the program's own registers. */
LABEL(arch_syscall)
    .irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, %gs:THREAD_CALL_STACK
    load_call
    restore %rbx, 3
    restore %rsp, 4
    restore %rbp, 5
    .irp number, 12, 13, 14, 15
    restore %r\number, \number
    .endr
    xor %ecx, %ecx /* syscall sets it, which tells a restart from a call not yet made */
LABEL(gate_call_check)
    cmpb $0, %gs:THREAD_HAS_SIGNAL
    jne 1f
    syscall
LABEL(gate_call_made)
    jmp gate_call_done
1:  mov $GATE_CALL_NOT_MADE, %rax
LABEL(gate_call_done)
    mov %gs:THREAD_CALL_STACK, %rsp
    .irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret

LABEL(arch_clone)
    push %rbx
    push %rbp
    mov %rdx, %rbx
    mov %rcx, %rbp
    load_call
    syscall
    test %rax, %rax
    jz 1f
    pop %rbp
    pop %rbx
    ret
1:  mov %rbx, %rdi
    mov %rsp, %rsi
    mov %rbp, %rsp
    call thread_begin

LABEL(arch_exit)
    mov %rdi, %rax
    mov %rsi, %rdi
    movb $0, (%rdx)
    syscall

LABEL(copy_until_fault)
    mov %rdx, %rcx
LABEL(gate_copy_access)
    rep movsb
LABEL(gate_copy_done)
    mov %rcx, %rax
    ret

LABEL(arch_signal_entry)
    clear_flags
    jmp signal_arrived

LABEL(gate_load_context)
    mov %rdi, %rsp
LABEL(arch_signal_return)
    mov $__NR_rt_sigreturn, %eax
    syscall

    .bss
    .balign 16
LABEL(gate_r11_offset)
    .skip 16
    .skip 65536
first_stack_end:

    .section .note.GNU-stack, "", @progbits
