/*
 * What surrounds the functions of a random program. It calls function0 ROUNDS times, and writes all
 * that it has computed. With an argument a timer interrupts it, whose handler takes 12 instructions
 * with its return; and it writes a byte to standard error for each tick. It runs as many other
 * instructions either way.
 */
#include <asm/unistd.h>

#define REGISTERS 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
#define CONTEXT_REGISTERS 184
#define CONTEXT_PC (CONTEXT_REGISTERS + 32 * 8)

.arch armv8.2-a+crc

.macro point register, address
    adrp \register, \address
    add \register, \register, :lo12:\address
.endm

.macro system number, first, second
    mov x0, \first
    point x1, \second
    mov x8, \number
    svc 0
.endm

    .data
    .balign 4096
data:
    .rept 64
    .quad 0x9e3779b97f4a7c15 + . - data
    .endr
registers:
    .skip 31 * 8 + 8 + 8 * 16
digest:
    .quad 0
state_end:
rounds:
    .quad ROUNDS
ticks:
    .quad 0
timer:
    .quad 0, 0, 0, 0
no_timer:
    .quad 0, 0, 0, 0
fault_action:
    .quad on_fault, 4, 0, -1
tick_action:
    .quad on_tick, 4, 0, -1

    .bss
    .balign 16
    .skip 1 << 20
stack_end:

    .text
    .globl _start
_start:
    ldr x19, [sp]
    point x0, stack_end
    mov sp, x0
    mov x2, 0
    mov x3, 8
    system __NR_rt_sigaction, 11, fault_action
    system __NR_rt_sigaction, 14, tick_action
    sub x19, x19, 1
    mov x0, 61 /* microseconds */
    mul x19, x19, x0
    point x1, timer
    str x19, [x1, 8]
    str x19, [x1, 24]
    system __NR_setitimer, 0, timer
    .irp number, REGISTERS
    mov x\number, \number * 1111
    .endr

1:  bl function0
    stp x0, x1, [sp, -16]!
    point x0, rounds
    ldr x1, [x0]
    sub x1, x1, 1
    str x1, [x0]
    cbz x1, 2f
    /* Each round folds into the digest, and stirs the registers, which would soon all be 0. */
    ldr x1, [x0, digest - rounds]
    .irp number, 2, 5, 9, 16, 17, 18, 23
    add x1, x\number, x1, lsl 1
    eor x1, x1, x1, lsr 29
    add x\number, x\number, x1
    .endr
    str x1, [x0, digest - rounds]
    ldp x0, x1, [sp], 16
    b 1b

2:  point x0, registers
    .irp number, REGISTERS
    str x\number, [x0], 8
    .endr
    mrs x1, nzcv
    stp x1, xzr, [x0], 16
    st1 {v0.2d - v3.2d}, [x0], 64
    st1 {v4.2d - v7.2d}, [x0]
    mov x2, 0
    system __NR_setitimer, 0, no_timer
    mov x2, state_end - data
    system __NR_write, 1, data
    ldr x2, ticks
    system __NR_write, 2, stack_end - (1 << 20)
    system __NR_exit, 0, data

/* It adds all registers to a word of the data, and goes on after the instruction. */
on_fault:
    point x0, data
    ldr x1, [x0, 504]
    .irp number, 0, REGISTERS, 31, 32
    ldr x3, [x2, CONTEXT_REGISTERS + 8 * \number]
    add x1, x3, x1, lsl 1
    eor x1, x1, x1, lsr 31
    .endr
    str x1, [x0, 504]
    add x3, x3, 4
    str x3, [x2, CONTEXT_PC]
    ret

on_tick:
    point x16, ticks
    ldr x17, [x16]
    adds x17, x17, 1
    str x17, [x16]
    mov x18, x17
    movi v0.2d, 0
    movi v4.2d, 0
    nop
    ret
