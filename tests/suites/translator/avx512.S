#include "../../fixtures/simulated/frame.inc"
/* Each line says what it adds to a count. A mask does not change what an instruction counts for. */
START
 kxnorw %k1,%k1,%k1
 vaddps %zmm1,%zmm2,%zmm30             /* packed-single 1 single-ops 16 */
 vmulpd a(%rip),%zmm17,%zmm0{%k1}{z}   /* packed-double 1 double-ops 8 loads 1 */
 vsubps a(%rip){1to16},%zmm2,%zmm3     /* packed-single 1 single-ops 16 loads 1 */
 vdivpd {rn-sae},%zmm1,%zmm2,%zmm3     /* packed-double 1 double-ops 8 */
 vaddsd {rz-sae},%xmm1,%xmm2,%xmm3     /* scalar-double 1 double-ops 1 */
 vmaxps {sae},%zmm1,%zmm2,%zmm3        /* packed-single 1 single-ops 16 */
 vfmadd231ps %zmm1,%zmm2,%zmm3         /* packed-single 1 single-ops 32 fma 1 */
 vfnmsub132pd %ymm21,%ymm2,%ymm3       /* packed-double 1 double-ops 8 fma 1 */
 vsqrtss %xmm21,%xmm2,%xmm3            /* scalar-single 1 single-ops 1 */
 vrcp14pd %zmm1,%zmm3                  /* packed-double 1 double-ops 8 */
 vmovups %zmm1,a(%rip){%k1}            /* stores 1 */
 vcompresspd %zmm1,a+64(%rip){%k1}     /* stores 1 */
 kmovw a(%rip),%k2                     /* loads 1 */
 vpxord %zmm20,%zmm20,%zmm20
 vgatherdps a(,%zmm20,4),%zmm3{%k1}    /* loads 1 */
 kxnorw %k1,%k1,%k1
 vscatterqpd %zmm3,a(,%zmm20,8){%k1}   /* stores 1 */
 vpternlogd $150,%zmm1,%zmm2,%zmm3
 vcmpltps %zmm1,%zmm2,%k3
 vcvtps2pd %ymm1,%zmm3
EXIT
.bss
.balign 64
a: .skip 128
