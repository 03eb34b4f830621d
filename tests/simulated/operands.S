#include "frame.inc"
/* Each line says what it adds to a count. */
START
 andl $0,a                      /* loads 1 stores 1 */
 orl $-1,a                      /* loads 1 stores 1 */
 xor %eax,%eax
 and a,%eax                     /* loads 1 */
 lea a,%rax
 prefetcht0 (%rax)
 nopw (%rax)
 vmovups %ymm0,a                /* stores 1 */
 fxsave a                       /* stores 1 */
 pushq a                        /* loads 1 stores 1 */
 pop %rax                       /* loads 1 */
 pop %rax                       /* loads 1 */
 divss %xmm1,%xmm0              /* scalar-single 1 single-ops 1 */
 vminsd a,%xmm1,%xmm0           /* scalar-double 1 double-ops 1 loads 1 */
 rsqrtps %xmm1,%xmm0            /* packed-single 1 single-ops 4 */
 haddps %xmm1,%xmm0             /* packed-single 1 single-ops 4 */
 vaddsubpd %ymm9,%ymm9,%ymm0    /* packed-double 1 double-ops 4 */
 dppd $0x31,%xmm1,%xmm0         /* packed-double 1 double-ops 4 */
 vfnmsub213ss %xmm1,%xmm1,%xmm0 /* scalar-single 1 single-ops 2 fma 1 */
 vfmaddsub132ps %ymm1,%ymm1,%ymm0 /* packed-single 1 single-ops 16 fma 1 */
 ucomisd %xmm1,%xmm0
 cvtsd2ss %xmm1,%xmm0
 andpd %xmm1,%xmm0
 fld1
 fld1
 fcom
 fcmovb %st(1),%st
 fsqrt                          /* x87 1 */
 fimull a                       /* x87 1 loads 1 */
 fdivp                          /* x87 1 */
 fstpt a                        /* stores 1 */
EXIT
.bss
.balign 64
a: .skip 512
