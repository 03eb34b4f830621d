#include "translator/x86/turn_probes.h"

#include "translator/base/user.h"
#include "translator/tools/probes.h"
#include "translator/x86/exits.h"
#include "translator/x86/landings.h"
#include "translator/x86/summarize.h"

enum { OP_GROUP_1 = 0x83, OP_NOP = 0x90, OP_RDTSC = 0x31, OP_GROUP_7 = 0x01 };

static bool is(const struct instruction *in, const char *bytes)
{
    return in->length == strlen(bytes) && memcmp(in->bytes, bytes, in->length) == 0;
}

enum exit_kind turn_probes_exit_after(const struct instruction *in)
{
    if (probes.ends_turns && in->opcode == OP_NOP && is(in, "\xf3\x90"))
        return EXIT_PAUSE;
    if (probes.counts_work && ((in->opcode == OP_RDTSC && is(in, "\x0f\x31")) ||
                               (in->opcode == OP_GROUP_7 && is(in, "\x0f\x01\xf9"))))
        return EXIT_TIME_STAMP;
    return EXIT_DIRECT;
}

/* Compilers make a fence of an atomic `or` or `add` of 0 to the stack, which takes no lock. */
bool turn_can_end_before(const struct instruction *in)
{
    return probes.ends_turns && instruction_is_atomic(in) &&
           (in->address.base != RSP || in->opcode != OP_GROUP_1);
}

void turn_probes_emit_stop(struct code *c, struct exit exit)
{
    emit_store(c, at_spill(SPILL_RCX), RCX);
    emit_load(c, RCX, AT_FIELD(turn.atomics.stops));

    uint8_t *when_going_on = emit_skip_if_rcx_zero(c);

    emit_jump(c, ALWAYS, cache_add_exit(exit));
    land_here(c, when_going_on);
    emit_load(c, RCX, AT_FIELD(turn.atomics.stops_later));
    emit_store(c, AT_FIELD(turn.atomics.stops), RCX);
    emit_load(c, RCX, at_spill(SPILL_RCX));
}

void turn_probes_emit_repeat(struct code *c, const struct instruction *in)
{
    const struct form *form = &forms[in->form];
    struct address repeated = at_thread(offsetof(struct thread, turn.repeated));

    /* One that only compares may stop long before its count. */
    if (!probes.counts_work || !(in->traits & TRAIT_STORES) || in->address.is_short)
        return;
    emit_store(c, at_spill(SPILL_SCRATCH), RAX);
    emit_load(c, RAX, repeated);
    emit_lea(c, RAX,
             (struct address){.base = RAX,
                              .index = RCX,
                              .shift = (uint8_t)__builtin_ctz(form->implied[0].size)});
    emit_store(c, repeated, RAX);
    emit_load(c, RAX, at_spill(SPILL_SCRATCH));
}

/* The work is negative until the limit, so its top byte is 0 only from then on. */
static uint8_t *emit_skip_at_limit(struct code *c)
{
    emit_load_byte(c, RCX, at_thread(offsetof(struct thread, turn.work) + 7));
    return emit_skip_if_rcx_zero(c);
}

static void emit_way_out(struct code *c, uint8_t *skip, enum exit_kind kind, struct exit exit)
{
    exit.kind = kind;
    exit.checks_limit = true;
    land_here(c, skip);
    emit_jump(c, ALWAYS, cache_add_exit(exit));
}

uint32_t turn_probes_emit_exit(struct code *c, struct exit onward)
{
    uint32_t index = cache.exit_count;

    emit_store(c, at_spill(SPILL_RCX), RCX);

    uint8_t *when_at_limit = emit_skip_at_limit(c);

    onward.checks_limit = true;
    emit_load(c, RCX, at_spill(SPILL_RCX));
    emit_exit(c, ALWAYS, onward);
    emit_way_out(c, when_at_limit, EXIT_AT_LIMIT, onward);
    return index;
}

void turn_probes_emit_early_test(struct code *c, struct exit exit, unsigned step, bool has_flags)
{
    exit.step = (uint8_t)step;
    if (has_flags) {
        emit_jump(c, IF_NOT_NEGATIVE, cache_add_exit(exit));
        return;
    }
    emit_store(c, at_spill(SPILL_RCX), RCX);

    uint8_t *when_at_limit = emit_skip_at_limit(c), *onward = emit_skip(c);

    land_here(c, when_at_limit);
    emit_load(c, RCX, at_spill(SPILL_RCX));
    emit_jump(c, ALWAYS, cache_add_exit(exit));
    land_here(c, onward);
    emit_load(c, RCX, at_spill(SPILL_RCX));
}

void turn_probes_emit_lookup(struct code *c, const struct instruction *branch, bool is_inside)
{
    uint8_t *when_at_limit = NULL;

    if (probes.ends_turns && branch->kind != KIND_RETURN)
        when_at_limit = emit_skip_at_limit(c);
    landings_emit_lookup(c, is_inside);
    if (when_at_limit)
        emit_way_out(c, when_at_limit, EXIT_LOOKUP_AT_LIMIT, (struct exit){.is_inside = is_inside});
}

/* The counter runs at the 2.9 GHz of the fixed CPU. Only rdtscp is three bytes long. */
void arch_set_time_stamp(struct thread *t, const struct step *step, uint64_t nanoseconds)
{
    uint64_t ticks = nanoseconds * 29 / 10;

    cpu_of(t)->regs[RAX] = (uint32_t)ticks;
    cpu_of(t)->regs[RDX] = ticks >> 32;
    if (step->length == 3)
        cpu_of(t)->regs[RCX] = 0;
}

static uint64_t hash_words(uint64_t hash, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash << 7 | hash >> 57) + words[i];
    return hash;
}

/* A loop may keep its variables in an outer frame, and a leaf keeps its own below the pointer. */
uint64_t arch_hash_state(const struct thread *t)
{
    enum { RED_ZONE = 128, FIRST_VECTOR = 20, VECTOR_WORDS = 32 };
    _Alignas(16) uint64_t vectors[64];
    uint64_t stack[144] = {0}, hash = hash_words(0, cpu_of(t)->regs, NO_REG);

    __asm__ volatile("fxsave64 %0" : "=m"(vectors));
    user_read(stack, cpu_of(t)->regs[RSP] - RED_ZONE, sizeof(stack));
    hash = hash_words(hash, vectors + FIRST_VECTOR, VECTOR_WORDS);
    return hash_words(hash, stack, ARRAY_SIZE(stack));
}
