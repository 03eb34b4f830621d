#include "base/suggest.h"

#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum { LONGEST_NAME = 127, TYPO_DISTANCE = 3, PART_DISTANCE, MAX_CHOICES = 24 };

/* Insertions, deletions, substitutions and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int rows[3][LONGEST_NAME + 1];

    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = (int)j;
    for (size_t i = 1; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3];
        const int *two_above = rows[(i + 1) % 3];
        char here = name_fold(a[i - 1]);

        row[0] = (int)i;
        for (size_t j = 1; j <= b_length; j++) {
            char there = name_fold(b[j - 1]);

            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + (here != there));
            if (i > 1 && j > 1 && here == name_fold(b[j - 2]) && there == name_fold(a[i - 2]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return (size_t)rows[a_length % 3][b_length];
}

static bool contains(const char *name, const char *part)
{
    for (; *name; name++)
        if (name_starts_with(name, part))
            return true;
    return false;
}

void suggest_consider(struct suggestions *suggestions, const char *name)
{
    size_t typed_length = strnlen(suggestions->typed, LONGEST_NAME + 1);
    size_t length = strlen(name);

    if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
        return;

    size_t allowed = MIN((typed_length + 1) / 4, (size_t)TYPO_DISTANCE);
    size_t distance = SIZE_MAX;
    if (MAX(length, typed_length) - MIN(length, typed_length) <= allowed)
        distance = edit_distance(suggestions->typed, typed_length, name, length);
    if (distance > allowed) {
        if (typed_length < 4 || !contains(name, suggestions->typed))
            return;
        distance = PART_DISTANCE;
    }

    if (!suggestions->count || distance < suggestions->distance) {
        suggestions->count = 0;
        suggestions->distance = distance;
    }
    for (size_t i = 0; i < suggestions->count; i++)
        if (name_equal(suggestions->best[i], name))
            return;
    if (distance == suggestions->distance && suggestions->count < ARRAY_SIZE(suggestions->best))
        suggestions->best[suggestions->count++] = name;
}

bool suggest_is_typo(const struct suggestions *suggestions)
{
    return suggestions->count && suggestions->distance <= TYPO_DISTANCE;
}

bool suggest_hint(const struct suggestions *suggestions, struct error *error)
{
    const char *const *best = suggestions->best;

    if (suggestions->count == 1)
        error_hint(error, "did you mean '%s'?", best[0]);
    else if (suggestions->count == 2)
        error_hint(error, "did you mean '%s' or '%s'?", best[0], best[1]);
    else if (suggestions->count == 3)
        error_hint(error, "did you mean '%s', '%s' or '%s'?", best[0], best[1], best[2]);
    return suggestions->count > 0;
}

void suggest_choices(struct arena *arena, struct error *error, const char *typed, const char *label,
                     const string_vec *choices)
{
    struct suggestions near = {.typed = typed};
    const char *all = NULL;

    for (size_t i = 0; i < choices->count; i++) {
        suggest_consider(&near, choices->items[i]);
        if (i <= MAX_CHOICES)
            all = arena_join(arena, all, ", ", i < MAX_CHOICES ? choices->items[i] : "...");
    }
    if (near.count)
        error_hint(error, "did you mean '%s'? %s: %s", near.best[0], label, all);
    else if (all)
        error_hint(error, "%s: %s", label, all);
}
