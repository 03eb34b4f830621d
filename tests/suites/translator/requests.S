#include "../../fixtures/simulated/frame.inc"
/*
 * Asks for its counts as the libhwcount of release 0.1.0 does, with that release's numbers. Writes
 * what each of the 32 quantities gained between two reads, and a word that must stay as it was.
 */
#define ASK(words) mov $words,%eax; rol $3,%rdi; rol $13,%rdi; rol $61,%rdi; rol $51,%rdi; \
    xchg %rbx,%rbx
START
 ASK(watch)
 ASK(first)
 mov $N,%ecx
1: call 2f
 addsd number,%xmm0
 loop 1b
 ASK(second)
 mov $32,%ecx
3: mov before-8(,%rcx,8),%rax
 sub %rax,after-8(,%rcx,8)
 loop 3b
 mov $1,%eax; mov $1,%edi; mov $after,%esi; mov $33*8,%edx; syscall
EXIT
2: ret
.data
watch: .quad 0x48570000, 0x7ffff, 0, 0, 0, 0
first: .quad 0x48570001, before, 0, 0, 0, 0
second: .quad 0x48570001, after, 0, 0, 0, 0
number: .double 1
before: .skip 32 * 8
after: .skip 32 * 8
 .quad 42
