#include "plan/cache_model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"

enum { LINE = SIM_CACHES, PAGE, PARTS, MAX_WAYS = 1024, MAX_BLOCKS = 1 << 24 };

static const char *const names[PARTS] = {"l1i", "l1d", "ll", "itlb", "dtlb", "line", "page"};
static const char units[] = "kmg";

struct part {
    uint64_t size, ways; /* A cache's size is in bytes, and a TLB's in entries. */
    struct word word;
};

static bool take_size(const char **text, uint64_t *size)
{
    char *end;

    *size = strtoull(*text, &end, 10);
    if (!strspn(*text, TEXT_DIGITS) || !*size || *size > UINT32_MAX)
        return false;
    end += strspn(end, TEXT_SPACES);

    const char *unit = *end ? strchr(units, name_fold(*end)) : NULL;
    if (unit) {
        *size <<= 10 * (unit - units + 1);
        end += name_starts_with(end + 1, "ib") ? 3 : 1 + name_starts_with(end + 1, "b");
    }
    *text = end + strspn(end, TEXT_SPACES);
    return true;
}

static int take_part(struct arena *arena, struct word word, struct part *parts, struct error *error)
{
    size_t equals = strcspn(word.text, "=");
    struct word name = word_slice(arena, word, 0, equals);
    size_t at = 0;

    while (at < PARTS && !name_equal(name.text, names[at]))
        at++;
    if (at == PARTS) {
        const string_vec choices = {(const char **)names, PARTS, PARTS};
        int rc = ERROR_AT(error, name, "the cache model has no part '%s'", name.text);

        suggest_choices(arena, error, name.text, "parts", &choices);
        return rc;
    }

    const char *rest = word.text + equals + strspn(word.text + equals, "=" TEXT_SPACES);
    bool is_read = take_size(&rest, &parts[at].size);
    if (is_read && *rest == ':' && at < SIM_CACHES) {
        rest += 1 + strspn(rest + 1, TEXT_SPACES);
        is_read = take_size(&rest, &parts[at].ways);
    }
    parts[at].word = word;
    if (!is_read || *rest)
        return ERROR_AT(error, word,
                        "write it as in l1d=32K:8 (size and ways), dtlb=64:4 or line=64");
    if (at >= SIM_CACHES && (__builtin_popcountll(parts[at].size) != 1 || parts[at].size < 16 ||
                             parts[at].size > 1 << 30))
        return ERROR_AT(error, word, "%s is a power of two from 16 to 1G", names[at]);
    return 0;
}

static int shape(const struct part *parts, enum sim_cache which, struct sim_geometry *geometry,
                 struct error *error)
{
    const struct part *part = &parts[which];
    uint64_t block = parts[which >= SIM_ITLB ? PAGE : LINE].size;
    uint64_t unit = which >= SIM_ITLB ? 1 : block;
    struct word at = part->word.text ? part->word : parts[LINE].word;

    if (part->ways > MAX_WAYS || part->size / unit > MAX_BLOCKS)
        return ERROR_AT(error, at,
                        "%s is too large: the limits are %d ways and %d lines or entries",
                        names[which], MAX_WAYS, MAX_BLOCKS);

    uint64_t sets = part->size / unit / part->ways;
    if (sets * unit * part->ways != part->size || __builtin_popcountll(sets) != 1) {
        int rc =
            ERROR_AT(error, at, "the number of sets in %s must be a power of two", names[which]);

        error_hint(error, "that is its size divided by its ways%s, as in l1d=48K:12",
                   unit > 1 ? " and by the line" : "");
        return rc;
    }
    *geometry = (struct sim_geometry){(uint32_t)sets, (uint32_t)part->ways, (uint32_t)block};
    return 0;
}

int model_parse(struct arena *arena, const char *text, struct cache_model *model,
                struct error *error)
{
    /* Fixed, and not this machine's, so that counts are the same everywhere. */
    struct part parts[PARTS] = {[SIM_L1I] = {32 << 10, 8, {0}}, [SIM_L1D] = {32 << 10, 8, {0}},
                                [SIM_LL] = {8 << 20, 16, {0}},  [SIM_ITLB] = {128, 8, {0}},
                                [SIM_DTLB] = {64, 4, {0}},      [LINE].size = 64,
                                [PAGE].size = 4 << 10};
    word_vec given = text ? word_split(arena, word_of(text), ",") : (word_vec){0};
    int rc;

    VEC_FOR (word, &given)
        if ((rc = take_part(arena, *word, parts, error)) < 0)
            return rc;
    for (enum sim_cache which = 0; which < SIM_CACHES; which++)
        if ((rc = shape(parts, which, &model->caches[which], error)) < 0)
            return rc;
    return 0;
}

static const char *size_text(struct arena *arena, uint64_t size)
{
    int steps = 0;

    for (; steps < 3 && size % 1024 == 0; steps++)
        size /= 1024;
    return arena_printf(arena, "%" PRIu64 "%s", size, (const char *[]){"", "K", "M", "G"}[steps]);
}

const char *model_text(struct arena *arena, const struct cache_model *model)
{
    const char *text = "";

    for (enum sim_cache which = 0; which < SIM_CACHES; which++) {
        struct sim_geometry each = model->caches[which];
        uint64_t unit = which >= SIM_ITLB ? 1 : each.block;

        text = arena_printf(arena, "%s%s=%s:%u,", text, names[which],
                            size_text(arena, unit * each.sets * each.ways), each.ways);
    }
    return arena_printf(arena, "%sline=%s,page=%s", text,
                        size_text(arena, model->caches[SIM_LL].block),
                        size_text(arena, model->caches[SIM_DTLB].block));
}
