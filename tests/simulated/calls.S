#include "frame.inc"
START
 mov $N,%ecx
1: call f
 lea f(%rip),%rax
 call *%rax
 jmp 2f
 ud2
2: jmp *tab(%rip)
 ud2
3: call g
 dec %ecx
 jnz 1b
EXIT
.type g,@function
g: jmp f     /* tail call */
 ud2
.size g,.-g
.type f,@function
f: ret
.size f,.-f
.data
tab: .quad 3b
