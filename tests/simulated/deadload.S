#include "frame.inc"
START
 mov $N,%ecx
 lea a(%rip),%rsi
1: mov (%rsi),%rax     /* result overwritten */
 mov 8(%rsi),%rax      /* result overwritten */
 mov 16(%rsi),%rax
 dec %ecx
 jnz 1b
EXIT
.bss
.balign 64
a: .skip 64
