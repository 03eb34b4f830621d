#include "frame.inc"
/* Branches in unusual forms, and instructions that could be taken for branches. */
START
 mov $5,%ecx
1: loop 1b
 jmp 1f
1: call 1f
1: pop %rax
 lea 1f(%rip),%rax
 notrack jmp *%rax
1: xor %eax,%eax
 .byte 0xf2; jz 1f              /* bnd */
 nop
1: ds jnz 1b
 push %rax
 call drop
 call *target
 lea a(%rip),%rsi
 lea b(%rip),%rdi
 xor %ecx,%ecx
 rep movsb
 mov $9,%ecx
 repe cmpsb
 mov $99,%ecx
 lea a(%rip),%rdi
 mov $7,%al
 repne scasb
 mov $3,%ecx
 rep stosq
 lock cmpxchg %ecx,b
 xchg %eax,b
 lock cmpxchg16b b
 movaps a,%xmm0
 cmovz %ecx,%eax
 pause
 fldcw control
.rept 200
 inc %eax
.endr
EXIT
drop: ret $8
plain: rep ret
.data
.balign 16
a: .byte 1,2,3,4,5,6,7
 .skip 105
b: .byte 1,2,3,9
 .skip 108
target: .quad plain
control: .word 0x037e
