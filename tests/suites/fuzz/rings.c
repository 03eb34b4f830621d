/* Decodes and adds up the kernel's records. No file that they name is opened. */
#include <sys/param.h>

#include "fuzz.h"
#include "profile/recorder.h"
#include "profile/symbolizer.h"
#include "report/profile.h"
#include "result/profile_functions.h"

static void follow_waits(struct arena *arena, struct recorder *recorder, struct profile *profile)
{
    recorder->is_off_cpu = true;
    recorder->waits.wakeups = WAKEUPS_TRACED;
    recorder->waits.follows_births_from = 0;
    for (size_t i = WAIT_PREEMPTED; i < WAIT_EVENTS; i++)
        VEC_ADD(arena, &profile->other_events,
                (struct other_event){profile->event, profile->call_graph});
}

/* Each record follows a word whose first byte is its length. The input's size picks the format. */
void fuzz(struct input *in)
{
    const uint64_t *words = (const uint64_t *)in->bytes;
    struct profile profile = {.event.name = "", .call_graph = in->size % 3};
    const struct profile_report report = {.profile = &profile};
    bool copies = profile.call_graph == CALLS_BY_TABLES;
    const struct sample_format format = {in->size % 2, profile.call_graph,
                                         copies ? unwind_sampled_registers() : 0, copies};
    const struct sample_format of_wakeups = {.period = 1, .woken_offset = 24};
    struct stacks stacks = {.memory_budget = 1 << 16, .slice_ns = in->size % 2 * 1000000};
    struct recorder recorder;

    address_spaces_open(&stacks.spaces, &in->cli.arena, 0);
    stacks.spaces.opens_nothing = stacks.spaces.kernel.has_symbols = true;
    recorder_open(&recorder, &stacks);
    recorder.call_graph = profile.call_graph;
    recorder.has_twins = in->size % 5 == 1;
    if (in->size % 7 == 1)
        follow_waits(&in->cli.arena, &recorder, &profile);
    for (size_t at = 0, count = in->size / 8; at + 1 < count;) {
        size_t length = MIN(words[at] % 256, count - at - 1);
        const char *copy = arena_copy(&in->cli.arena, (const char *)&words[at + 1], length * 8);
        enum stream stream = words[at] / 256 % STREAMS;
        struct record record;

        record_decode(stream == STREAM_WAKEUPS ? &of_wakeups : &format, (const uint64_t *)copy,
                      length, &record);
        recorder_take(&recorder, stream, &record);
        at += length + 1;
    }
    recorder_finish(&recorder, UINT32_MAX);
    recorder_close(&recorder);
    profile_symbolize(&profile, &stacks, (struct symbolizer_options){0});
    profile_list_lines(stacks.spaces.arena, &profile);
    profile_text(&in->out, &report);
    profile_flamegraph(&in->out, &report);
    profile_callgrind(&in->out, &report);
    stacks_close(&stacks);
}
