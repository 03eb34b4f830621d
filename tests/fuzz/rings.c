#include <sys/param.h>

#include "fuzz.h"
#include "profile/symbolizer.h"
#include "report/profile.h"

/* Each record follows a word whose first byte is its length. No file that they name is opened. */
void fuzz(struct input *in)
{
    const uint64_t *words = (const uint64_t *)in->bytes;
    struct stacks stacks = {.call_graph = in->size % 3, .period = in->size % 2};
    struct profile profile = {.event.name = ""};

    address_spaces_open(&stacks.spaces, &in->cli.arena, 0);
    stacks.spaces.kernel.has_symbols = true;
    for (size_t at = 0, count = in->size / 8; at + 1 < count;) {
        size_t length = MIN(words[at] % 256, count - at - 1);
        const uint64_t *record =
            (const uint64_t *)arena_copy(&in->cli.arena, (const char *)&words[at + 1], length * 8);

        stacks_time_of(record, length);
        stacks_take(&stacks, record, length);
        VEC_FOR (entry, &stacks.spaces.binaries.entries)
            ((struct binary *)(*entry)->value)->is_opened =
                ((struct binary *)(*entry)->value)->has_symbols = true;
        at += length + 1;
    }
    profile_name(&profile, &stacks, true);
    profile_text(&in->out, &profile, 0);
    profile_flamegraph(&in->out, &profile);
}
