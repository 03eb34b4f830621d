/* The part of base/runtime.h that needs the CPU's own instructions. gate.S has the rest. */
#include <elf.h>

#include "translator/arm64/gate.h"
#include "translator/base/runtime.h"

struct address_space address_space;

/* The kernel puts the first stack at the top of the address space. */
void gate_learn_address_space(const uint64_t *stack)
{
    const uint64_t *word = stack + 1 + stack[0] + 1;
    register uint64_t mask __asm__("x30") = UINT64_MAX >> 9;

    __asm__("hint 7" : "+r"(mask)); /* xpaclri, which a CPU without signatures ignores */
    address_space.pointer_mask = mask;
    address_space.bits = 64 - (unsigned)__builtin_clzll((uint64_t)stack);
    while (*word++)
        continue;
    for (; *word; word += 2)
        if (*word == AT_PAGESZ)
            address_space.page = word[1];
}

long system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    register long x8 __asm__("x8") = number;

    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                     : "memory");
    return x0;
}

/* A CPU may copy unaligned words in ordinary memory. */
struct two_words {
    uint64_t words[2];
} __attribute__((packed));

void *memcpy(void *to, const void *from, size_t size)
{
    const uint8_t *source = from;
    uint8_t *target = to;

    for (; size >= sizeof(struct two_words); size -= sizeof(struct two_words)) {
        *(struct two_words *)target = *(const struct two_words *)source;
        target += sizeof(struct two_words);
        source += sizeof(struct two_words);
    }
    while (size--)
        *target++ = *source++;
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    uint64_t word = (uint8_t)byte * (UINT64_MAX / UINT8_MAX);
    uint8_t *target = to;

    for (; size >= sizeof(struct two_words); size -= sizeof(struct two_words)) {
        *(struct two_words *)target = (struct two_words){{word, word}};
        target += sizeof(struct two_words);
    }
    while (size--)
        *target++ = (uint8_t)byte;
    return to;
}

void pause_in_spin_loop(void)
{
    __asm__ volatile("yield");
}
