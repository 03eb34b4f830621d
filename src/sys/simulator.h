/* Where the simulator is, and how a program that runs in it talks to it. */
#pragma once

#include "base/reason.h"
#include "sys/sim_protocol.h"

/* The CPU whose programs the simulator runs, and its number in their files. */
#ifdef __aarch64__
#define SIMULATED_ARCHITECTURE "arm64"
#define SIMULATED_ELF_MACHINE EM_AARCH64
#else
#define SIMULATED_ARCHITECTURE "x86-64"
#define SIMULATED_ELF_MACHINE EM_X86_64
#endif

/* Beside this program, as in the build tree, or in its prefix's libexec. NULL if there is none. */
const char *simulator_find(struct arena *arena);
/* The cause and the remedy where there is none. */
struct reason simulator_advice(void);

/*
 * Outside the simulator this does nothing, and gives 0. The simulator knows a request by rotations
 * that add up to none.
 */
static inline uint64_t simulator_ask(enum sim_request request, uint64_t first, uint64_t second)
{
    volatile uint64_t words[6];
    uint64_t reply = 0;

    words[0] = (uint64_t)SIM_QUANTITIES << 32 | request;
    words[1] = first;
    words[2] = second;
#ifdef __x86_64__
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(reply)
                     : "a"(words)
                     : "cc", "memory");
#elif defined(__aarch64__)
    register uint64_t answer __asm__("x3") = 0;
    register volatile uint64_t *address __asm__("x4") = words;

    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n\t"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(address)
                     : "memory");
    reply = answer;
#else
    (void)words;
#endif
    return reply;
}
