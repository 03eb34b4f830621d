#include "translator/tools/hooks.h"

#include "translator/cache/mappings.h"
#include "translator/tools/hash_seeds.h"
#include "translator/tools/heap/heap.h"
#include "translator/tools/inside_rows.h"
#include "translator/tools/other_threads.h"
#include "translator/tools/ranges.h"
#include "translator/tools/return_hooks.h"
#include "translator/tools/sections.h"
#include "translator/tools/tools.h"

/* This one needs engine_lock, and so is served outside the cache. The other bits are the heap's. */
enum { HOOK_IN_ENGINE = 0x40 };

/* Returns the range of a section's hook, or of a function of --inside, that is entered at `pc`. */
static const struct sim_range *entered_range(uint16_t module, uint64_t pc)
{
    if (!(settings.options & (SIM_SECTIONS | SIM_INSIDE_ROWS)) && !other_threads_want_hooks())
        return NULL;

    const struct sim_range *range = range_inside(module, pc);
    return range && range->kind != SIM_RANGE_INLINED && range->entry + module_at(module)->base == pc
               ? range
               : NULL;
}

bool hooks_need_trace(const struct step *step)
{
    return heap_is_entry(step) || entered_range(step->module, step->pc) ||
           stack_switch_is_hook(step->pc);
}

uint8_t hooks_of(const struct step *step)
{
    bool is_for_engine = entered_range(step->module, step->pc) || return_hook_is_at(step->pc) ||
                         hash_seeds_is_hook(step->pc) || stack_switch_is_hook(step->pc);

    return heap_hook_of(step) | (is_for_engine ? HOOK_IN_ENGINE : 0);
}

static bool awaits_engine(const struct thread *t, uint8_t hook)
{
    return hook & HOOK_IN_ENGINE && t->tools.served_hook != t->pc;
}

bool hooks_pass(struct thread *t, uint8_t hook, const struct step *step)
{
    if (awaits_engine(t, hook) || !heap_pass_hook(t, hook & ~HOOK_IN_ENGINE, step))
        return false;
    t->tools.served_hook = 0;
    return true;
}

void hooks_serve(struct thread *t, uint8_t hook)
{
    if (!awaits_engine(t, hook)) {
        heap_prepare_hook(t);
        return;
    }
    lock(&engine_lock);

    const struct mapping *mapping = mapping_at(t->pc);
    const struct sim_range *entered = mapping ? entered_range(mapping->module, t->pc) : NULL;
    uint16_t at_return = return_hook_take(t);
    bool is_for_seed = hash_seeds_is_hook(t->pc);

    if (stack_switch_has_copied(t))
        tools_switch_stack(t);
    if (is_for_seed)
        hash_seeds_pass_hook(t);
    if (settings.options & SIM_SECTIONS) {
        sections_pass_hook(t, entered, at_return);
    } else if (entered || !is_for_seed) {
        inside_rows_pass_hook(t, entered);
        other_threads_pass_hook(t, entered);
    }
    /* If the hook has just gone, the thread does not come to it again. */
    bool stays = entered || is_for_seed || return_hook_is_at(t->pc) || stack_switch_is_hook(t->pc);
    t->tools.served_hook = stays ? t->pc : 0;
    unlock(&engine_lock);
}
