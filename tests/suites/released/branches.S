/*
 * A static x86-64 program with work for each part of the branch predictor: branches that follow
 * short and long histories, indirect jumps and calls, and recursion deeper than its return stack.
 */
    .text
    .globl _start
_start:
    mov $20000, %ecx
    mov $1, %ebx
1:  imul $1664525, %ebx, %ebx
    add $1013904223, %ebx
    js 2f
    nop
2:  test $3, %cl
    jz 3f
    nop
3:  mov %ebx, %eax
    shr $30, %eax
    call *functions(, %rax, 8)
    mov %ecx, %edi
    and $63, %edi
    call recurse
    mov %ecx, %eax
    and $1, %eax
    jmp *places(, %rax, 8)
even:
    nop
odd:
    dec %ecx
    jnz 1b
    mov $60, %eax
    xor %edi, %edi
    syscall

recurse:
    dec %edi
    js leaf
    call recurse
leaf:
    ret

other_leaf:
    ret

    .data
functions:
    .quad leaf, leaf, other_leaf, leaf
places:
    .quad even, odd

    .section .note.GNU-stack, "", @progbits
