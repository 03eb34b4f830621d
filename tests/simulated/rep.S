#include "frame.inc"
START
 mov $10,%ebx
1: lea a(%rip),%rsi
 lea b(%rip),%rdi
 mov $N,%ecx
 rep movsb
 dec %ebx
 jnz 1b
EXIT
.bss
a: .skip N
b: .skip N
