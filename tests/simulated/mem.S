#include "frame.inc"
START
 mov $N,%ecx
 lea a(%rip),%rsi
1: mov (%rsi),%rax     /* load */
 mov %rax,8(%rsi)      /* store */
 add %rax,16(%rsi)     /* load+store */
 push %rax             /* store */
 pop %rbx              /* load */
 lock incq 24(%rsi)    /* load+store */
 movdqu 32(%rsi),%xmm0 /* load */
 movdqu %xmm0,48(%rsi) /* store */
 dec %ecx
 jnz 1b
EXIT
.bss
.balign 64
a: .skip 64
