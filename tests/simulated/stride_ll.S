#include "frame.inc"
/* 4 passes over 4096 lines of 64 bytes */
START
 mov $4,%ebx
1: lea a(%rip),%rsi
 mov $4096,%ecx
2: add (%rsi),%rax
 add $64,%rsi
 dec %ecx
 jnz 2b
 dec %ebx
 jnz 1b
EXIT
.bss
.balign 4096
a: .skip 4096*64
