/*
 * A static x86-64 program without libc, whose counts are the same on every machine. With no
 * argument it loops 1,000 times, and with one 2,000 times. Each round runs 5 instructions: a load
 * from a new cache line, a store to `watched`, and a branch. 7 instructions lie outside the loop.
 */
    .text
    .globl _start
    .type _start, @function
_start:
    mov (%rsp), %ecx
    imul $1000, %ecx, %ecx
    lea lines(%rip), %rsi
    xor %edi, %edi
1:  mov (%rsi), %rax
    mov %rax, watched(%rip)
    add $64, %rsi
    dec %ecx
    jnz 1b
    mov $60, %eax
    nop
    syscall
    .size _start, . - _start

    .data
watched:
    .quad 1

    .bss
    .balign 4096
lines:
    .skip 64 * 2000

    .section .note.GNU-stack, "", @progbits
