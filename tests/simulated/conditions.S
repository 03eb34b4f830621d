#include "frame.inc"
/*
 * Every condition under every setting of the flags, with 8-bit and 32-bit displacements. With GAP
 * empty, each branch leads to the next instruction, and must count just as it does with a nop.
 */
.macro each setup:vararg
.irp cc,o,no,b,ae,e,ne,be,a,s,ns,p,np,l,ge,le,g
 \setup
 j\cc 1f
 GAP
1: \setup
 {disp32} j\cc 1f
 GAP
1:
.endr
.irp op,loop,loope,loopne,jrcxz,jecxz
.irp count,0,1,2,0x100000000
 movabs $\count,%rcx
 \setup
 \op 1f
 GAP
1:
.endr
.endr
.endm

.macro from_stack
 push %rbx
 popf
.endm
/* The outcome of these is known before they run. */
.macro from_constants a,b
 mov $\a,%eax
 cmp $\b,%eax
.endm

START
 xor %ebp,%ebp
2: mov flags(,%rbp,4),%ebx
 each from_stack
 inc %ebp
 cmp $32,%ebp
 jne 2b
 each from_constants 0,0
 each from_constants 1,2
 each from_constants 2,1
 each from_constants 0x80000000,1
EXIT
.data
flags:
.set n,0
.rept 32
 .long (n&1) | (n&2)<<1 | (n&12)<<4 | (n&16)<<7
 .set n,n+1
.endr
