/*
 * Programs whose counts follow from their source; expected.tsv has the sums. The build defines the
 * name of one. Each ends with the 3 instructions of `leave`.
 */
#include <asm/unistd.h>

#define CONTEXT_PC 440

.arch armv8.2-a

.macro system number
    mov x8, \number
    svc 0
.endm

.macro leave
    mov x0, 0
    system __NR_exit
.endm

/* 6 instructions. */
.macro handle signal, action
    mov x0, \signal
    adr x1, \action
    mov x2, 0
    mov x3, 8
    system __NR_rt_sigaction
.endm

/* 8 instructions. It leaves the address in x0. */
.macro map_page protection
    mov x0, 0
    mov x1, 4096
    mov x2, \protection
    mov x3, 0x22
    mov x4, -1
    mov x5, 0
    system __NR_mmap
.endm

    .text
    .globl _start
    .type _start, %function
_start:
#if defined(branches)
    /* 2, and then 15 in each of 30,000 rounds, and 2 more in the odd ones. That makes traces hot. */
    mov x19, 30000
    adr x20, 4f
1:  tbz x19, 0, 2f
    nop
    b 2f
2:  cbz x19, 9f
    cmp x19, 0
    b.eq 9f
    bl 4f
    blr x20
    adr x17, 3f
    br x17
    udf 0
3:  b.al 5f
4:  nop
    ret
5:  sub x19, x19, 1
    cbnz x19, 1b
9:  leave

#elif defined(accesses)
    /* 2, and then 14 in each of 1,000 rounds: 7 that only load, 3 that only store, and 1 both. */
    mov x19, 1000
    sub x18, sp, 256
1:  ldr x0, [x18]
    ldp x16, x17, [x18, 16]
    ldr q0, [x18, 32]
    ld1 {v0.2d - v3.2d}, [x18]
    ldr x0, _start
    ldar x0, [x18]
    ldxr x0, [x18]
    stxr w1, x0, [x18]
    stp x0, x1, [x18, 64]
    strb w0, [x18, x1]
    ldadd x0, x1, [x18]
    prfm pldl1keep, [x18]
    subs x19, x19, 1
    b.ne 1b
    leave

#elif defined(arithmetic)
    /* 1, and then 11 in each of 1,000 rounds, with 1 + 2 + 4 + 8 singles and 1 + 2 + 2 doubles. */
    mov x19, 1000
1:  fadd s0, s0, s1
    fmul v2.2s, v2.2s, v3.2s
    fdiv v4.4s, v4.4s, v5.4s
    fmla v6.4s, v7.4s, v8.s[1]
    fsqrt d9, d9
    fmadd d10, d10, d11, d12
    fsub v13.2d, v13.2d, v14.2d
    fcmp d0, d1
    fneg d0, d0
    subs x19, x19, 1
    b.ne 1b
    leave

#elif defined(signals)
    /* 10, and then in each of 100 rounds 6, the handler's 2, and 2 to return from that. */
    handle 10, action
    system __NR_getpid
    mov x20, x0
    mov x19, 100
1:  mov x0, x20
    mov x1, 10
    system __NR_kill
    subs x19, x19, 1
    b.ne 1b
    leave
handler:
    nop
    ret

#elif defined(faults)
    /*
     * 8, and then in each of 100 rounds 4, and twice the handler's 4 with the 2 to return. An
     * instruction that faults is not counted.
     */
    handle 11, action
    mov x19, 100
    mov x18, 64
1:  nop
    ldr x16, [x18]
    nop
    stp x16, x17, [x18], 16
    subs x19, x19, 1
    b.ne 1b
    leave
handler:
    ldr x0, [x2, CONTEXT_PC]
    add x0, x0, 4
    str x0, [x2, CONTEXT_PC]
    ret

#elif defined(rewritten)
    /*
     * 11, and then in each of 4 rounds 10, and 40,000 times 3 and a function. That has one nop more
     * in each round: 1 + 2 + 3 + 4 instructions with its return. So many calls make its page hot.
     */
    map_page 7
    mov x20, x0
    mov x21, 0
    ldr x22, 3f
1:  add x1, x20, x21, lsl 2
    stur x22, [x1, 60]
    add x21, x21, 1
    add x23, x20, 64
    dc cvau, x23
    dsb ish
    ic ivau, x23
    isb
    mov x19, 40000
2:  blr x23
    subs x19, x19, 1
    b.ne 2b
    tbz x21, 2, 1b
    leave
3:  nop
    ret

#elif defined(exclusives)
    /* 2, and then 16 in each of 5 rounds. A branch, a call or a return lies within each pair. */
    mov x19, 5
    sub x18, sp, 256
1:  ldaxr x16, [x18]
    tbz x19, 0, 2f
2:  adr x17, 4f
    blr x17
    stlxr w17, x16, [x18]
    cbnz w17, 1b
3:  ldxp x0, x17, [x18]
    bl 4f
    stxp w16, x17, x0, [x18]
    cbnz w16, 3b
    subs x19, x19, 1
    b.ne 1b
    leave
4:  nop
    ret

#elif defined(misses)
    /* 10, and then twice 4 and 4,096 times 3, over 256 KiB: too much for the first level. */
    map_page 3
    adrp x20, area
    mov x21, 2
1:  mov x0, x20
    mov x19, 4096
2:  ldr x1, [x0], 64
    subs x19, x19, 1
    b.ne 2b
    subs x21, x21, 1
    b.ne 1b
    leave
    .bss
    .balign 4096
area:
    .skip 4096 * 64
#endif

    .text
    .size _start, . - _start

#if defined(signals) || defined(faults)
    .balign 8
action:
    .quad handler, 4, 0, 0
#endif
