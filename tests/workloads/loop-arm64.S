/* Executes exactly 2 x ROUNDS + 4 instructions. */
    .globl _start
_start:
    ldr x1, =ROUNDS
1:  subs x1, x1, 1
    b.ne 1b
    mov x0, 0
    mov x8, 93
    svc 0
