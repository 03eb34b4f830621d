#include "translator/tools/called.h"

#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/tools/ranges.h"
#include "translator/tools/sites.h"

/* The two sets have a bit for each quantity from SIM_FIRST_CALLED on. */
union mark {
    struct {
        uint64_t enters : SIM_MAX_CALLED;        /* it is the first instruction of these */
        uint64_t branches_back : SIM_MAX_CALLED; /* it is a branch of these to `entry` */
        uint64_t entry : 48;
    };
    uint64_t word;
};

static struct lock marks_lock;

/* From an instruction's module and address to its mark. */
static struct table marks;

static uint64_t key_of(const struct step *step)
{
    return (uint64_t)step->module << 48 | step->pc;
}

/* The set of functions with that entry; if `branch` is not 0, only of those that hold it. */
static unsigned entered_at(uint16_t module, uint64_t address, uint64_t branch)
{
    uint64_t base = module_at(module)->base;
    size_t count, low = 0;
    const struct sim_range *ranges = ranges_of_called(module, &count);
    unsigned set = 0;

    for (size_t high = count; low < high;) {
        if (ranges[(low + high) / 2].entry < address - base)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    for (; low < count && ranges[low].entry == address - base; low++) {
        const struct sim_range *range = &ranges[low];

        if (range->name - SIM_FIRST_CALLED < SIM_MAX_CALLED &&
            (!branch || branch - base - range->start < range->end - range->start))
            set |= 1U << (range->name - SIM_FIRST_CALLED);
    }
    return set;
}

void called_mark_step(const struct step *step, uint64_t jump_target)
{
    union mark mark = {.enters = entered_at(step->module, step->pc, 0),
                       .branches_back =
                           jump_target ? entered_at(step->module, jump_target, step->pc) : 0,
                       .entry = jump_target};

    if (!mark.enters && !mark.branches_back)
        return;
    lock(&marks_lock);
    *table_at(&marks, key_of(step)) = mark.word;
    unlock(&marks_lock);
}

static union mark mark_of(const struct step *step)
{
    lock(&marks_lock);

    union mark mark = {.word = table_get(&marks, key_of(step))};
    unlock(&marks_lock);
    return mark;
}

void called_weigh(const struct step *step, int64_t times, int64_t branched, int64_t *counts)
{
    union mark mark = mark_of(step);

    for (unsigned i = 0; mark.word && i < SIM_MAX_CALLED; i++)
        counts[SIM_FIRST_CALLED + i] +=
            (mark.enters >> i & 1 ? times : 0) - (mark.branches_back >> i & 1 ? branched : 0);
}

void called_settle_sites(const struct step *step, const int64_t *counts)
{
    union mark mark = mark_of(step);
    const struct step entry = {.pc = mark.entry, .module = step->module};

    for (unsigned i = 0; settings.options & SIM_BY_SITE && i < SIM_MAX_CALLED; i++) {
        if (!(mark.branches_back >> i & 1))
            continue;
        sites_add_event(step, SIM_FIRST_CALLED + i, -counts[SIM_FIRST_CALLED + i]);
        sites_add_event(&entry, SIM_FIRST_CALLED + i, counts[SIM_FIRST_CALLED + i]);
    }
}

const struct tool called_tool = {.lock = &marks_lock};
