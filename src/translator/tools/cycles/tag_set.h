/* A set of a cache or a TLB with eight ways, which drops the least recently used. */
#pragma once

#include "translator/base/runtime.h"

enum { WAYS = 8, TAGS = 1 << 14 };

/* Its tags have 16 bits each, and the newest is lowest. All zeros is empty. */
struct tag_set {
    uint64_t newer, older;
};

/* Makes the page's tag the newest of the set, and returns whether it was there, with no branch. */
static ALWAYS_INLINE bool tag_set_use(struct tag_set *set, uint64_t page)
{
    const uint64_t ones = UINT64_MAX / UINT16_MAX, tops = ones << 15;
    uint64_t tag = page % TAGS + TAGS, newer = set->newer, older = set->older;
    /* No tag has the top bit. So the lowest lane that gets it here is the one that matches. */
    uint64_t in_newer = ((newer ^ tag * ones) - ones) & tops;
    uint64_t in_older = ((older ^ tag * ones) - ones) & tops;
    /* All tags up to that one move on by one place. */
    uint64_t moving_newer = in_newer ^ (in_newer - 1);
    uint64_t moving_older = (in_older ^ (in_older - 1)) & -(uint64_t)!in_newer;

    set->newer = newer ^ ((newer ^ (newer << 16 | tag)) & moving_newer);
    set->older = older ^ ((older ^ (older << 16 | newer >> 48)) & moving_older);
    return in_newer | in_older;
}
