#include <asm/unistd.h>

#include "translator/arm64/gate.h"

#define LABEL(name) .globl name; .hidden name; name:

/* Applies `operation` to the pairs of registers that translated code leaves to the program. */
.macro for_registers operation
    \operation x0, x1, [x17, 0]
    \operation x2, x3, [x17, 16]
    \operation x4, x5, [x17, 32]
    \operation x6, x7, [x17, 48]
    \operation x8, x9, [x17, 64]
    \operation x10, x11, [x17, 80]
    \operation x12, x13, [x17, 96]
    \operation x14, x15, [x17, 112]
    for_kept_registers \operation
.endm

.macro for_kept_registers operation
    \operation x19, x20, [x17, 152]
    \operation x21, x22, [x17, 168]
    \operation x23, x24, [x17, 184]
    \operation x25, x26, [x17, 200]
    \operation x27, x28, [x17, 216]
    \operation x29, x30, [x17, 232]
.endm

.macro point_to_registers
    add x17, x18, THREAD_SELF
    add x17, x17, THREAD_REGS - THREAD_SELF
.endm

/* A load of one byte does not reach so far. */
.macro load_has_signal
    ldr w16, [x18, THREAD_HAS_SIGNAL]
    and w16, w16, 0xff
.endm

.macro load_call
    mov x8, x0
    ldp x4, x5, [x1, 32]
    ldp x2, x3, [x1, 16]
    ldp x0, x1, [x1]
.endm

    .text
/* The program's stack is built over the kernel's, so the engine starts on another. */
    .globl _start
_start:
    mov x19, sp
    adrp x0, first_stack_end
    add sp, x0, :lo12:first_stack_end
    mov x0, x19
    bl gate_learn_address_space
    mov x0, x19
    bl engine_main

LABEL(gate_enter)
    str x16, [x18, THREAD_TARGET]
    point_to_registers
    for_registers stp
    mov x0, sp
    mrs x1, nzcv
    stp x0, x1, [x17, 248]
LABEL(arch_dispatch)
    ldr x0, [x18, THREAD_STACK]
    mov sp, x0
    mov x0, x18
    bl dispatch
LABEL(gate_resume)
    load_has_signal
    cbnz w16, arch_dispatch
    point_to_registers
    ldp x0, x1, [x17, 248]
    mov sp, x0
    msr nzcv, x1
    for_registers ldp
    ldr x17, [x18, THREAD_RESUME]
    isb /* another thread may have written that code, even over older code */
    br x17
LABEL(gate_resume_end)

/* A tracer that looks for pointers, as LeakSanitizer does, finds the program's own registers. */
LABEL(arch_syscall)
    sub sp, sp, 256
    mov x17, sp
    for_kept_registers stp
    str x17, [x18, THREAD_CALL_STACK]
    load_call
    point_to_registers
    for_kept_registers ldp
    ldr x16, [x17, 248]
    mov sp, x16
LABEL(gate_call_check)
    load_has_signal
    cbnz w16, 1f
LABEL(gate_call)
    svc 0
    b gate_call_done
1:  mov x0, GATE_CALL_NOT_MADE
LABEL(gate_call_done)
    ldr x17, [x18, THREAD_CALL_STACK]
    for_kept_registers ldp
    add sp, x17, 256
    ret

LABEL(arch_clone)
    mov x9, x2
    mov x10, x3
    load_call
    svc 0
    cbz x0, 1f
    ret
1:  mov x0, x9
    mov x1, sp
    mov sp, x10
    bl thread_begin

LABEL(arch_exit)
    mov x8, x0
    mov x0, x1
    stlrb wzr, [x2]
    svc 0

/* After a fault among the words it goes on by bytes, which finds the exact place. */
LABEL(copy_until_fault)
    cmp x2, 8
    b.lo gate_copy_bytes
LABEL(gate_copy_words)
    ldr x3, [x1]
    str x3, [x0], 8
    add x1, x1, 8
    sub x2, x2, 8
    b copy_until_fault
LABEL(gate_copy_bytes)
    cbz x2, gate_copy_done
    ldrb w3, [x1], 1
    strb w3, [x0], 1
    sub x2, x2, 1
    b gate_copy_bytes
LABEL(gate_copy_done)
    mov x0, x2
    ret

.macro for_vectors operation
    add x0, x0, 16
    \operation {v0.16b - v3.16b}, [x0], 64
    \operation {v4.16b - v7.16b}, [x0], 64
    \operation {v8.16b - v11.16b}, [x0], 64
    \operation {v12.16b - v15.16b}, [x0], 64
    \operation {v16.16b - v19.16b}, [x0], 64
    \operation {v20.16b - v23.16b}, [x0], 64
    \operation {v24.16b - v27.16b}, [x0], 64
    \operation {v28.16b - v31.16b}, [x0], 64
.endm

LABEL(gate_save_vectors)
    mrs x1, fpsr
    mrs x2, fpcr
    stp w1, w2, [x0, 8]
    for_vectors st1
    ret

LABEL(gate_load_vectors)
    ldp w1, w2, [x0, 8]
    msr fpsr, x1
    msr fpcr, x2
    for_vectors ld1
    ret

/* x18 may hold the program's value just now, so the thread is found from the handler's stack. */
LABEL(arch_signal_entry)
    ldr x18, [x2, CONTEXT_STACK]
    ldr x17, [x2, CONTEXT_STACK + 16]
    add x18, x18, x17
    add x18, x18, STACK_TO_THREAD
    b signal_arrived

LABEL(gate_load_frame)
    mov sp, x0
/* The program's handlers return here too. Unwinders know a signal's frame by these two words. */
LABEL(arch_signal_return)
    mov x8, __NR_rt_sigreturn
    svc 0

    .bss
    .balign 16
    .skip 65536
first_stack_end:

    .section .note.GNU-stack, "", @progbits
