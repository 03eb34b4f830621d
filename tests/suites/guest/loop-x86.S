/* Executes exactly 2 x ROUNDS + 4 instructions. */
    .globl _start
_start:
    mov $ROUNDS, %ecx
1:  dec %ecx
    jnz 1b
    xor %edi, %edi
    mov $60, %eax
    syscall
