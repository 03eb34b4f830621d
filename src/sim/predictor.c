/*
 * Directions are predicted after Seznec and Michaud's TAGE: a two-bit counter for each branch,
 * overruled by the entry that matches the longest history, and a longer entry made on each miss.
 */
#include "sim/predictor.h"

#include "sim/tally.h"

enum { INDEX_BITS = 12, ENTRIES = 1 << INDEX_BITS, LENGTHS = 3, RETURN_DEPTH = 32 };

struct entry {
    UShort tag;
    UChar counter; /* 2 and 3 say taken */
};

static ULong history; /* the outcomes of the last 64 conditional branches */
static ULong path;    /* a few bits of each of the last indirect targets */

static ULong mix(Addr branch, ULong context)
{
    ULong mixed = (context ^ context >> 32) * 0xff51afd7ed558ccdULL + context;

    return (mixed + branch) * 0x9e3779b97f4a7c15ULL;
}

static UInt index_of(ULong hash)
{
    return (UInt)(hash >> (64 - INDEX_BITS));
}

static UShort tag_of(ULong hash)
{
    return (UShort)(hash >> 32) | 1;
}

void predict_conditional(Addr branch, UWord is_taken)
{
    static const ULong spans[LENGTHS] = {0xff, 0xffffff, ~0ULL};
    static struct entry tables[LENGTHS][ENTRIES];
    static UChar plain[4 * ENTRIES];
    UChar *counter = &plain[branch % sizeof(plain)];
    struct entry *longer = NULL;
    UShort longer_tag = 0;

    for (Int i = LENGTHS - 1; i >= 0; i--) {
        ULong hash = mix(branch, history & spans[i]);
        struct entry *entry = &tables[i][index_of(hash)];

        if (entry->tag == tag_of(hash)) {
            counter = &entry->counter;
            break;
        }
        longer = entry;
        longer_tag = tag_of(hash);
    }
    if (*counter >> 1 != is_taken) {
        tally_add(is_taken ? SIM_MISSED_TAKEN : SIM_MISSED_NOT_TAKEN);
        if (longer)
            *longer = (struct entry){longer_tag, (UChar)(1 + is_taken)};
    }
    *counter += is_taken ? *counter < 3 : -(*counter > 0);
    history = history << 1 | is_taken;
}

/* The target that followed the same recent past, or failing that, the branch's last. */
void predict_indirect(Addr branch, Addr target)
{
    static struct {
        ULong hash;
        Addr target;
    } in_context[ENTRIES];
    static Addr last[ENTRIES];
    ULong hash = mix(branch, (path & 0xffffff) << 8 | (history & 0xff));
    Addr *own = &last[index_of(mix(branch, 0))];
    UInt at = index_of(hash);

    if ((in_context[at].hash == hash ? in_context[at].target : *own) != target) {
        tally_add(SIM_MISSED_INDIRECT);
        in_context[at].hash = hash;
        in_context[at].target = target;
    }
    *own = target;
    path = path << 6 | index_of(mix(target, 0)) >> 6;
}

static Addr returns[RETURN_DEPTH];
static UInt depth;

void predict_call(Addr return_address)
{
    returns[depth++ % RETURN_DEPTH] = return_address;
}

void predict_return(Addr target)
{
    if (returns[--depth % RETURN_DEPTH] != target)
        tally_add(SIM_MISSED_RETURNS);
}
