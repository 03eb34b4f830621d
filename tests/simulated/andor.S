#include "frame.inc"
/* if (a && b): the shape VEX merges into one exit when chasing */
START
 mov $N,%ecx
 jmp 1f
1: test $1,%cl
 jnz 2f      /* taken N/2 */
 mov %ecx,%edx
 test $2,%dl
 jnz 2f      /* run N/2, taken N/4 */
 inc %ebx
2: dec %ecx
 jnz 1b
EXIT
