#include "frame.inc"
/* ecx = N..1; (ecx&3)==0 one time in 4. jz is not inverted by VEX, jnz is. */
START
 mov $N,%ecx
1: test $3,%cl
 jz 2f      /* taken N/4 */
 nop
2: test $7,%cl
 jnz 3f     /* taken 7N/8 */
 nop
3: dec %ecx
 jz 4f      /* taken once */
 jmp 1b
4:
EXIT
