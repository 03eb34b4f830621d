/*
 * Loops whose instructions are known, in the same numbers on x86-64 and arm64. `rounds` is never 0.
 *
 *   branches      14 instructions: 3 conditional branches that are taken, 5 that are not, 2 jumps,
 * a call and a return coin_tosses   a branch on a random bit, and the loop's own chain         50
 * additions, each of which waits one cycle for the one before hits          7 loads and 4 stores,
 * in 704 bytes arithmetic    on 1 single, 2 doubles, 3 vectors of four singles and 5 vectors of two
 * doubles
 */
#pragma once

#include <stdint.h>

#define RANDOM_SEED UINT64_C(0x9e3779b97f4a7c15)

#if defined(__x86_64__)
#define HAS_KNOWN_LOOPS 1
#define LOOP(body) "1:" body "dec %0; jnz 1b;"

/* The call must not write to the red zone, where the compiler may keep values. */
static inline void loop_branches(uint64_t rounds)
{
    __asm__ volatile("sub $128, %%rsp; jmp 1f; 3: ret;" LOOP("test %0, %0;"
                                                             ".rept 2; jnz 2f; nop; 2:; .endr;"
                                                             ".rept 5; jz 4f; .endr;"
                                                             ".rept 2; jmp 2f; nop; 2:; .endr;"
                                                             "call 3b;") "4: add $128, %%rsp"
                     : "+r"(rounds)::"cc");
}

static inline void loop_coin_tosses(uint64_t rounds)
{
    uint64_t bits = RANDOM_SEED, shifted;

    __asm__ volatile(LOOP("mov %1, %2; shl $13, %2; xor %2, %1;"
                          "mov %1, %2; shr $7, %2; xor %2, %1;"
                          "mov %1, %2; shl $17, %2; xor %2, %1;"
                          "js 2f; nop; 2:")
                     : "+r"(rounds), "+r"(bits), "=&r"(shifted)::"cc");
}

static inline void loop_chain(uint64_t rounds)
{
    uint64_t sum = RANDOM_SEED, step = RANDOM_SEED;

    __asm__ volatile(LOOP(".rept 50; add %2, %1; .endr;")
                     : "+r"(rounds), "+r"(sum), "+r"(step)::"cc");
}

static inline void loop_hits(uint64_t rounds, const void *memory)
{
    __asm__ volatile(LOOP(".irp line, 0, 1, 2, 3, 4, 5, 6; mov 64 * \\line(%1), %%rax; .endr;"
                          ".irp line, 7, 8, 9, 10; mov %0, 64 * \\line(%1); .endr;")
                     : "+&r"(rounds)
                     : "r"(memory)
                     : "rax", "cc", "memory");
}

static inline void loop_arithmetic(uint64_t rounds)
{
    __asm__ volatile(".irp n, 0, 1, 2, 3; pxor %%xmm\\n, %%xmm\\n; .endr;" LOOP(
                         "addss %%xmm0, %%xmm0;"
                         ".rept 2; addsd %%xmm1, %%xmm1; .endr;"
                         ".rept 3; mulps %%xmm2, %%xmm2; .endr;"
                         ".rept 5; mulpd %%xmm3, %%xmm3; .endr;")
                     : "+r"(rounds)::"xmm0", "xmm1", "xmm2", "xmm3", "cc");
}

static inline void flush_line(const void *line)
{
    __asm__ volatile("clflush (%0); mfence" ::"r"(line) : "memory");
}

static inline uint64_t read_time_stamp(void)
{
    return __builtin_ia32_rdtsc();
}
#elif defined(__aarch64__)
#define HAS_KNOWN_LOOPS 1
#define LOOP(body) "1:" body "subs %0, %0, #1; b.ne 1b;"

static inline void loop_branches(uint64_t rounds)
{
    __asm__ volatile("b 1f; 3: ret;" LOOP("cmp %0, #0;"
                                          ".rept 2; b.ne 2f; nop; 2:; .endr;"
                                          ".rept 5; b.eq 4f; .endr;"
                                          ".rept 2; b 2f; nop; 2:; .endr;"
                                          "bl 3b;") "4:"
                     : "+r"(rounds)::"x30", "cc");
}

static inline void loop_coin_tosses(uint64_t rounds)
{
    uint64_t bits = RANDOM_SEED;

    __asm__ volatile(LOOP("eor %1, %1, %1, lsl #13; eor %1, %1, %1, lsr #7;"
                          "eor %1, %1, %1, lsl #17; tbz %1, #63, 2f; nop; 2:")
                     : "+r"(rounds), "+r"(bits)::"cc");
}

static inline void loop_chain(uint64_t rounds)
{
    uint64_t sum = RANDOM_SEED, step = RANDOM_SEED;

    __asm__ volatile(LOOP(".rept 50; add %1, %1, %2; .endr;")
                     : "+r"(rounds), "+r"(sum), "+r"(step)::"cc");
}

static inline void loop_hits(uint64_t rounds, const void *memory)
{
    __asm__ volatile(LOOP(".irp line, 0, 1, 2, 3, 4, 5, 6; ldr x9, [%1, #64 * \\line]; .endr;"
                          ".irp line, 7, 8, 9, 10; str %0, [%1, #64 * \\line]; .endr;")
                     : "+&r"(rounds)
                     : "r"(memory)
                     : "x9", "cc", "memory");
}

static inline void loop_arithmetic(uint64_t rounds)
{
    __asm__ volatile("movi v0.2d, #0; movi v1.2d, #0; movi v2.2d, #0; movi v3.2d, #0;" LOOP(
                         "fadd s0, s0, s0;"
                         ".rept 2; fadd d1, d1, d1; .endr;"
                         ".rept 3; fmul v2.4s, v2.4s, v2.4s; .endr;"
                         ".rept 5; fmul v3.2d, v3.2d, v3.2d; .endr;")
                     : "+r"(rounds)::"v0", "v1", "v2", "v3", "cc");
}

static inline void flush_line(const void *line)
{
    __asm__ volatile("dc civac, %0; dsb ish" ::"r"(line) : "memory");
}
#else
#define HAS_KNOWN_LOOPS 0
#endif
