#include "event/complete.h"

#include <string.h>

#include "event/catalog.h"
#include "event/spec.h"

static catalog all_entries(struct machine *machine, bool with_tracepoints)
{
    family_vec families = catalog_families(machine->arena);
    catalog entries = {0};

    VEC_FOR (family, &families)
        if (with_tracepoints || strcmp(family->name, "tracepoint") != 0)
            catalog_add(machine, family->name, &entries);
    return entries;
}

/* Where the part that `text` ends with begins. */
static size_t after_last(const char *text, const char *separators)
{
    size_t start = strlen(text);

    while (start && !strchr(separators, text[start - 1]))
        start--;
    return start;
}

static void offer(struct arena *arena, string_vec *offers, const char *typed, size_t start,
                  const char *name)
{
    if (name_starts_with(name, typed + start))
        VEC_ADD(arena, offers, arena_printf(arena, "%.*s%s", (int)start, typed, name));
}

/* The event that a mask after `length` bytes would belong to, or NULL. */
static const char *owner_of_mask(struct arena *arena, const char *typed, size_t length)
{
    struct spec_list list = {0};
    struct error ignored;
    const char *text = arena_printf(arena, "%.*sx", (int)length, typed);

    if (spec_split(arena, word_of(text + after_last(text, "{")), &list, &ignored) < 0)
        return NULL;
    return list.specs.items[list.specs.count - 1].name.text;
}

string_vec complete_events(struct machine *machine, const char *typed)
{
    struct arena *arena = machine->arena;
    size_t piece = after_last(typed, ",{");
    size_t mask = after_last(typed, ",{:=+");
    const char *owner = mask > piece ? owner_of_mask(arena, typed, mask) : NULL;
    catalog entries = all_entries(machine, typed[piece] && !(owner && db_find(owner)));
    string_vec offers = {0};

    VEC_FOR (entry, &entries) {
        offer(arena, &offers, typed, piece, entry->name);
        if (owner && name_equal(entry->name, owner))
            VEC_FOR (each, &entry->masks)
                offer(arena, &offers, typed, mask, each->name);
    }
    return offers;
}
