#include "frame.inc"
START
 mov $N,%ecx
 lea a(%rip),%rsi
1: addsd %xmm1,%xmm0              /* 1 */
 mulss %xmm1,%xmm2                /* 1 */
 sqrtsd %xmm1,%xmm3               /* 1 */
 addpd %xmm1,%xmm4                /* 2 */
 mulps %xmm1,%xmm5                /* 4 */
 vaddpd %ymm1,%ymm6,%ymm6         /* 4 */
 vmulps %ymm1,%ymm7,%ymm7         /* 8 */
 vfmadd231sd %xmm1,%xmm1,%xmm8    /* 2 */
 vfmadd231pd (%rsi),%ymm1,%ymm9   /* 8, one load */
 xorps %xmm1,%xmm10               /* 0 */
 paddd %xmm1,%xmm11               /* 0 */
 fld1
 fadd %st(0),%st                  /* 1 */
 fstp %st(0)
 dec %ecx
 jnz 1b
EXIT
.bss
.balign 64
a: .skip 64
