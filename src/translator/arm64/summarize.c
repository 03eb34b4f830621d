#include "translator/arm64/summarize.h"

/* Operands this near the stack pointer are taken to hit, and need no address. */
enum { NEAR_STACK_SIZE = 1024, VECTOR_REGISTERS = 32 };

enum {
    FIRST_GENERAL = FIRST_CPU_PLACE,
    FIRST_VECTOR = FIRST_GENERAL + SP,
    FIRST_STACK_SLOT = FIRST_VECTOR + VECTOR_REGISTERS,
};

_Static_assert(FIRST_STACK_SLOT + NEAR_STACK_SIZE / 8 <= PLACES, "a place must fit in a byte");

/* x19 to x30, and the lower halves of v8 to v15. */
enum { KEPT_GENERAL = 0x7ff80000, KEPT_VECTORS = 0xff00 };

/* The stack pointer changes by constants, far ahead of its uses, so nothing waits for it. */
static uint8_t general(enum reg reg)
{
    return reg < SP ? (uint8_t)(FIRST_GENERAL + reg) : NO_PLACE;
}

static void add_places(struct places *places, uint32_t registers, unsigned first)
{
    for (; registers; registers &= registers - 1)
        places_add(places, first + (unsigned)__builtin_ctz(registers));
}

static bool is_near_stack(const struct memory_access *access)
{
    return access->base == SP && access->index == NO_REG &&
           (access->moves_base || (unsigned)access->offset + access->size <= NEAR_STACK_SIZE);
}

/* A function's first and last instructions, which must not cut the chains of its caller. */
static bool saves_or_restores(const struct instruction *in)
{
    uint32_t registers = in->reads | in->writes, vectors = in->vector_reads | in->vector_writes;

    return in->access.moves_base || registers & register_bit(X30) ||
           (in->access.size == 16 && registers | vectors && !(registers & ~KEPT_GENERAL) &&
            !(vectors & ~KEPT_VECTORS));
}

static void add_stack_access(const struct instruction *in, struct instruction_summary *s)
{
    const struct memory_access *access = &in->access;

    s->load = access->loads ? OPERAND_IN_PLACE : OPERAND_NONE;
    s->store = access->stores ? OPERAND_IN_PLACE : OPERAND_NONE;
    if (saves_or_restores(in)) {
        s->sources.count = s->results.count = 0;
        s->restores = access->loads;
        /* The address of a saved return address shows how far the stack grows. */
        if (in->reads & register_bit(X30))
            s->store = OPERAND_LOGGED;
        return;
    }
    for (unsigned at = 0; at < MIN(access->size, 16U); at += 8) {
        unsigned slot = FIRST_STACK_SLOT + ((unsigned)access->offset + at) / 8;

        places_add(&s->sources, access->loads ? slot : NO_PLACE);
        places_add(&s->results, access->stores ? slot : NO_PLACE);
    }
}

/* No place follows the stack pointer, so nothing says when an address from that has changed. */
static uint8_t form_of(const struct memory_access *access)
{
    return access->base >= SP ? 0 : (uint8_t)(1 + access->extension + 8 * access->shift);
}

static void add_access(const struct instruction *in, struct instruction_summary *s)
{
    const struct memory_access *access = &in->access;

    s->address = (struct address_summary){general(access->base), general(access->index),
                                          form_of(access), access->offset};
    s->moves_base = access->moves_base;
    s->is_prefetch = access->is_prefetch;
    s->load = access->loads || access->is_prefetch ? OPERAND_LOGGED : OPERAND_NONE;
    s->store = access->stores ? OPERAND_LOGGED : OPERAND_NONE;
    if (is_near_stack(access) && !access->is_prefetch)
        add_stack_access(in, s);
}

struct instruction_summary summarize(const struct instruction *in)
{
    struct instruction_summary s = {
        in->class, .reads_flags = in->reads_flags, .writes_flags = in->writes_flags,
        .is_branch = in->kind >= KIND_CONDITIONAL,
        .goes_back =
            (in->kind == KIND_CONDITIONAL || in->kind == KIND_JUMP) && in->target <= in->pc};

    add_places(&s.sources, in->reads, FIRST_GENERAL);
    add_places(&s.sources, in->vector_reads, FIRST_VECTOR);
    add_places(&s.results, in->writes, FIRST_GENERAL);
    add_places(&s.results, in->vector_writes, FIRST_VECTOR);
    if (in->access.size)
        add_access(in, &s);
    return s;
}
