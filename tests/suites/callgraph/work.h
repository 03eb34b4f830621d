/*
 * Work whose amount is known, whatever the compiler makes of the code around it. work(n) makes n
 * additions of doubles, and nothing else in these programs makes any.
 */
#pragma once

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif

/* After a call, this keeps it from being a tail call. */
#define NO_TAIL_CALL() __asm__ volatile("")

static inline __attribute__((always_inline)) void add_doubles(long count)
{
#ifdef __aarch64__
    __asm__ volatile("1: fadd d0, d0, d0; sub %0, %0, 1; cbnz %0, 1b" : "+r"(count) : : "v0");
#else
    __asm__ volatile("1: addsd %%xmm0, %%xmm0; dec %0; jnz 1b" : "+r"(count) : : "xmm0", "cc");
#endif
}

static KEPT void work(long count)
{
    add_doubles(count);
}

#define WORK(count)                                                                                \
    do {                                                                                           \
        work(count);                                                                               \
        NO_TAIL_CALL();                                                                            \
    } while (0)

/* A part of a program that its argument can choose. */
struct shape {
    const char *name;
    void (*run)(void);
};

#define SHAPE(function)                                                                            \
    {                                                                                              \
#function, function                                                                        \
    }
