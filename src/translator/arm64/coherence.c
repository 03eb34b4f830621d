#include "translator/arm64/coherence.h"

#include "translator/arm64/emit.h"

/* In CTR_EL0: the CPU needs no cleaning of the data cache, or no dropping from the other. */
enum { DATA_IS_COHERENT = 1 << 28, CODE_IS_COHERENT = 1 << 29 };

/* New code, and the stubs of its exits, each lie in a row. */
static struct span unflushed[2];

static uint64_t cache_type(void)
{
    static uint64_t type;

    /* Where CPUs differ, Linux answers with the smallest lines, and that is slow. */
    if (!type)
        __asm__("mrs %0, ctr_el0" : "=r"(type));
    return type;
}

#define FOR_LINES(line, size)                                                                      \
    for (const struct span *span = unflushed; span < unflushed + ARRAY_SIZE(unflushed); span++)    \
        for (uint64_t line = span->start & -(size); line < span->end; line += (size))

void coherence_flush(void)
{
    uint32_t type = (uint32_t)cache_type();
    uint64_t data_line = UINT64_C(4) << bits_of(type, 16, 4);
    uint64_t code_line = UINT64_C(4) << bits_of(type, 0, 4);

    if (!unflushed[0].end)
        return;
    if (!(type & DATA_IS_COHERENT))
        FOR_LINES(line, data_line) __asm__ volatile("dc cvau, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
    if (!(type & CODE_IS_COHERENT)) {
        FOR_LINES(line, code_line) __asm__ volatile("ic ivau, %0" : : "r"(line) : "memory");
        __asm__ volatile("dsb ish" : : : "memory");
    }
    unflushed[0] = unflushed[1] = (struct span){0};
}

void coherence_note(const void *start, const void *end)
{
    for (struct span *span = unflushed; span < unflushed + ARRAY_SIZE(unflushed); span++) {
        if (!span->end)
            span->start = span->end = (uint64_t)start;
        if (span->end == (uint64_t)start) {
            span->end = (uint64_t)end;
            return;
        }
    }
    coherence_flush();
    coherence_note(start, end);
}

/* Of the branches, only `b` may be replaced while another CPU runs it. Its target comes first,
 * and so does what the engine has noted of that. */
void arch_patch_jump(uint8_t *end, bool is_conditional, const uint8_t *target)
{
    uint32_t *jump = (uint32_t *)end - 1;

    ASSERT(!is_conditional && (*jump & 0xfc000000) == OP_JUMP);
    coherence_flush();
    __atomic_store_n(jump, jump_word(jump, target), __ATOMIC_RELEASE);
    coherence_note(jump, end);
    coherence_flush();
}
