#include "frame.inc"
/* jc on an xorshift64 bit: no predictor can beat about 50% */
START
 mov $100*N,%ecx
 movabs $88172645463325252,%rax
1: mov %rax,%rdx; shl $13,%rdx; xor %rdx,%rax
 mov %rax,%rdx; shr $7,%rdx; xor %rdx,%rax
 mov %rax,%rdx; shl $17,%rdx; xor %rdx,%rax
 test %rax,%rax
 js 2f
 nop
2: dec %ecx
 jnz 1b
EXIT
