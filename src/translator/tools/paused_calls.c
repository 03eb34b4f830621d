#include "translator/tools/paused_calls.h"

#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/cache/mappings.h"

/* A longjmp that goes up by less than this is taken to leave its frames for good. */
#define LONGEST_UNWINDING (64 * KIB)

enum { MAX_KINDS = 64, MAX_CODE_WORDS = 16, SEARCHED_WORDS = 128 };

/* So many code words tell a stack with no call; and so many are taken from just below a frame. */
enum { WORDS_WITHOUT_CALL = 4, WORDS_NEAR_FRAME = 6 };

/*
 * Coroutines can take turns on one stack, which is copied out and in. Their stack pointers may then
 * be the same, and only their return addresses tell them apart. Calls that agree in those too are
 * of one kind, and are just counted.
 */
struct pause {
    uint64_t left, frame;
    uint64_t word_at_left, return_address; /* these tell whether the stack is still as it was */
    uint64_t may_be_unwound;
    struct code_word {
        uint64_t address, value;
    } code_words[MAX_CODE_WORDS];
};

struct pause_kind {
    struct pause_kind *next;
    uint64_t count;
    struct pause pause;
};

/* The keys of all are places on a stack, in units of LONGJMP_SLACK. */
static struct table kinds;   /* to a list of those that were left there, the newest first */
static struct table copied;  /* the same for stacks that a switch has overwritten */
static struct table waiting; /* to where a stack, with a call or without, has been left; or 0 */

/* In place of that: a second stack has been left there while the first was still waiting. */
#define IS_SHARED UINT64_MAX

static uint64_t word_at(uint64_t address)
{
    uint64_t word = 0;

    user_read(&word, address, sizeof(word));
    return word;
}

static bool is_code(uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);

    return mapping && mapping->protection & PROT_EXEC;
}

/* Those near the frame tell which function was called, and the others where it has got to. */
static void find_code_words(struct pause *pause)
{
    uint64_t low = pause->left, high = pause->frame ? pause->frame : UINT64_MAX;
    unsigned most = pause->frame ? MAX_CODE_WORDS - WORDS_NEAR_FRAME : WORDS_WITHOUT_CALL,
             found = 0;

    for (unsigned i = 0; i < SEARCHED_WORDS && low < high && found < most; i++, low += sizeof(low))
        if (is_code(word_at(low)))
            pause->code_words[found++] = (struct code_word){low, word_at(low)};
    for (unsigned i = 0; pause->frame && i < SEARCHED_WORDS && low < high && found < MAX_CODE_WORDS;
         i++) {
        high -= sizeof(high);
        if (is_code(word_at(high)))
            pause->code_words[found++] = (struct code_word){high, word_at(high)};
    }
}

/* Takes the kind that is like `pause` off its list; or else an unused one, or the oldest. */
static struct pause_kind *take_kind(struct pause_kind **link, const struct pause *pause)
{
    struct pause_kind **spare = NULL;

    for (unsigned age = 1; *link; link = &(*link)->next, age++) {
        if (memcmp(&(*link)->pause, pause, sizeof(*pause)) == 0)
            break;
        if (!(*link)->count || (age == MAX_KINDS && !spare))
            spare = link;
    }
    if (!*link && spare) {
        link = spare;
        (*link)->count = 0;
    }

    struct pause_kind *kind = *link ? *link : memory_keep(sizeof(*kind));
    *link = kind->next;
    return kind;
}

static struct pause_kind *add_pause(struct table *table, const struct pause *pause)
{
    struct pause_kind **first =
        (struct pause_kind **)table_at(table, pause->left / LONGJMP_SLACK + 1);
    struct pause_kind *kind = take_kind(first, pause);

    /* What a longjmp leaves mostly never goes on, and must not pile up. */
    *kind = (struct pause_kind){*first, pause->may_be_unwound ? 1 : kind->count + 1, *pause};
    return *first = kind;
}

void paused_calls_leave(uint64_t from, uint64_t to, uint64_t frame)
{
    uint64_t *left = table_at(&waiting, from / LONGJMP_SLACK + 1);

    *left = *left ? IS_SHARED : from;
    if (!frame)
        return;

    struct pause pause = {from, frame, word_at(from), word_at(frame),
                          to - from < LONGEST_UNWINDING};

    find_code_words(&pause);
    add_pause(&kinds, &pause);
}

static bool has_same_code_words(const struct pause *pause, uint64_t to)
{
    for (const struct code_word *word = pause->code_words;
         word < pause->code_words + MAX_CODE_WORDS && word->address; word++)
        if (word->address >= to && word_at(word->address) != word->value)
            return false;
    return true;
}

/* On a stack of its own, a paused call's variables can be changed by other coroutines. */
static bool is_resumed(const struct pause *pause, uint64_t to, bool is_shared)
{
    if (to > pause->frame || to - pause->left > LONGJMP_SLACK ||
        word_at(pause->frame) != pause->return_address)
        return false;
    if (pause->may_be_unwound &&
        (to - pause->left > RETURN_SLACK || word_at(pause->left) != pause->word_at_left))
        return false;
    return !is_shared || has_same_code_words(pause, to);
}

uint64_t paused_calls_resume(uint64_t to)
{
    uint64_t near = to / LONGJMP_SLACK + 1, far = MAX(near - 1, 1);
    bool is_shared = false;

    for (uint64_t key = far; key <= near; key++) {
        uint64_t left = table_get(&waiting, key);

        is_shared |= left == IS_SHARED;
        if (left && left != IS_SHARED && to - left <= RETURN_SLACK)
            *table_at(&waiting, key) = 0;
    }
    for (uint64_t key = far; key <= near; key++) {
        for (struct pause_kind *kind = pointer(table_get(&kinds, key)); kind; kind = kind->next) {
            if (kind->count && is_resumed(&kind->pause, to, is_shared)) {
                kind->count--;
                return kind->pause.frame;
            }
        }
    }
    return 0;
}

struct pause_kind *paused_calls_leave_copied(uint64_t from, uint64_t frame)
{
    struct pause pause = {from, frame, .return_address = frame ? word_at(frame) : 0};

    find_code_words(&pause);
    return add_pause(&copied, &pause);
}

static bool has_frame_in_memory(const struct pause *pause)
{
    return pause->frame && word_at(pause->frame) == pause->return_address;
}

/* The call goes on in the coroutine that is resumed at `to`. What it had started there is outside.
 */
static uint64_t give_to_starter(struct pause_kind *call, uint64_t to)
{
    struct pause started = {call->pause.left};
    uint64_t frame = call->pause.frame;

    for (unsigned i = 0; i < WORDS_WITHOUT_CALL && call->pause.code_words[i].address < to; i++)
        started.code_words[i] = call->pause.code_words[i];
    call->count--;
    add_pause(&copied, &started);
    return frame;
}

uint64_t paused_calls_resume_copied(uint64_t from, uint64_t to, struct pause_kind *last)
{
    struct pause_kind *found = NULL;

    for (struct pause_kind *kind = pointer(table_get(&copied, to / LONGJMP_SLACK + 1));
         kind && !(found && found->pause.frame); kind = kind->next)
        if (kind->count && kind->pause.left == to &&
            (kind->pause.frame ? has_frame_in_memory(&kind->pause) : !found) &&
            has_same_code_words(&kind->pause, to))
            found = kind;
    if (found) {
        found->count--;
        return found->pause.frame;
    }
    /* A coroutine lies below the place where it was started, and mostly goes straight back there.
     */
    if (last && last->count && last->pause.left < to && to <= last->pause.frame &&
        (last->pause.left == from || from >= to) && has_frame_in_memory(&last->pause))
        return give_to_starter(last, to);
    return 0;
}
