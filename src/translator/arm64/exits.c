#include "translator/arm64/exits.h"

#include "translator/arm64/coherence.h"
#include "translator/tools/counts.h"

/* More could put a jump out of the reach of tbz. */
enum { MAX_LIKELY_EXITS = 8 };

/* Each step has a side exit or a comparison of its bytes, or both. */
static struct pending_branch {
    uint32_t *branch;
    struct exit exit;
    bool is_likely, is_as_last;
} pending[2 * MAX_STEPS + 8];
static unsigned pending_count, likely_count;

void arch_emit_way_out(void)
{
    const void *start = emit_place();

    emit_store_32(X17, X18, THREAD_OFFSET(exit));
    emit_constant(X17, (uint64_t)gate_enter);
    emit(OP_JUMP_TO_REGISTER | X17 << 5);
    exits_finish(start);
}

/* It keeps x16, which may hold the target of an indirect branch. */
void arch_emit_exit_stub(uint8_t *at, uint32_t exit, const uint8_t *way_out)
{
    uint32_t *words = (uint32_t *)at;

    words[0] = OP_MOVE_ZERO | bits_of(exit, 0, 16) << 5 | X17;
    words[1] = OP_MOVE_KEEP | 1 << 21 | bits_of(exit, 16, 16) << 5 | X17;
    words[2] = jump_word(&words[2], way_out);
    coherence_note(words, words + 3);
}

uint32_t emit_exit(struct exit exit)
{
    exit.jump_end = (uint32_t)(cache.next.at + INSTRUCTION_SIZE - cache.code);
    emit_jump(cache_add_exit(exit));
    return cache.exit_count - 1;
}

/* The work is negative until the limit. */
uint32_t emit_onward_exit(struct exit exit)
{
    struct exit at_limit = exit;

    at_limit.kind = EXIT_AT_LIMIT;
    if (exit.checks_limit) {
        emit_load(X17, X18, THREAD_OFFSET(turn.work));
        exits_branch(OP_IF_NOT_NEGATIVE | X17, at_limit, false);
    }
    return emit_exit(exit);
}

void emit_increment(size_t offset, int64_t amount)
{
    enum { MOST_ADDED = (1 << 24) - 1 };
    enum reg base = offset < LOAD_REACH ? X18 : X16;

    emit_add(base, X18, (int64_t)(offset - offset % LOAD_REACH));
    emit_load(X17, base, offset % LOAD_REACH);
    for (int64_t part; amount; amount -= part) {
        part = MAX(MIN(amount, MOST_ADDED), -MOST_ADDED);
        emit_add(X17, X17, part);
    }
    emit_store(X17, base, offset % LOAD_REACH);
}

void emit_increments(struct trace *trace, unsigned step)
{
    struct increments increments;

    count_plan(trace, step, &increments);
    for (unsigned i = 0; i < increments.count; i++)
        emit_increment(increments.items[i].offset, increments.items[i].amount);
}

void exits_branch(uint32_t word, struct exit exit, bool is_likely)
{
    is_likely = is_likely && !exit.checks_limit && likely_count++ < MAX_LIKELY_EXITS;
    ASSERT(pending_count < ARRAY_SIZE(pending));
    pending[pending_count++] = (struct pending_branch){emit_branch(word), exit, is_likely};
}

void exits_branch_again(uint32_t word)
{
    exits_branch(word, (struct exit){0}, false);
    pending[pending_count - 1].is_as_last = true;
}

static void emit_pending(const struct pending_branch *each)
{
    struct exit exit = each->exit;

    if (each->is_as_last) {
        emit_aim(each->branch, emit_place() - 1);
        return;
    }
    land_here(each->branch);
    if (each->is_likely && cache_has_room()) {
        emit_increments(&cache.traces[exit.trace], exit.step);
        exit.kind = EXIT_DIRECT;
    }
    emit_exit(exit);
}

void exits_finish(const void *start)
{
    for (int is_likely = true; is_likely >= false; is_likely--)
        for (unsigned i = 0; i < pending_count; i++)
            if (pending[i].is_likely == is_likely)
                emit_pending(&pending[i]);
    pending_count = likely_count = 0;
    forget_scratch();
    coherence_note(start, emit_place());
    coherence_flush();
}
