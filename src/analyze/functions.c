#include "analyze/functions.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/script_names.h"

/* C++ templates have names of many kilobytes, which would leave a baseline's size unbounded. */
enum { MAX_NAME_BYTES = 200 };

/* Returns where the suffix of a copy that GCC or LLVM made begins, or else the name's length. */
static size_t length_before_clone_suffix(const char *name)
{
    static const char *const suffixes[] = {" [clone .",  ".constprop.", ".isra.",   ".part.",
                                           ".lto_priv.", ".llvm.",      ".__uniq.", ".cold."};
    size_t length = strlen(name);

    if (length > strlen(".cold") && strcmp(name + length - strlen(".cold"), ".cold") == 0)
        length -= strlen(".cold");
    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
        const char *at = strstr(name, suffixes[i]);

        /* A Go package can be called "part", but no function's name begins with a digit. */
        if (at && at > name && (*at == ' ' || strspn(at + strlen(suffixes[i]), TEXT_DIGITS)))
            length = MIN(length, (size_t)(at - name));
    }
    return length;
}

const char *function_stable_name(struct arena *arena, const char *name)
{
    const size_t rust_hash = strlen("::h0123456789abcdef");
    size_t length = MIN(length_before_clone_suffix(name), script_name_stable_length(name));

    if (length > rust_hash && strncmp(name + length - rust_hash, "::h", 3) == 0 &&
        strspn(name + length - rust_hash + 3, TEXT_DIGITS "abcdef") == rust_hash - 3)
        length -= rust_hash;
    return name[length] ? arena_copy(arena, name, length) : name;
}

static bool was_cut(const char *name)
{
    size_t length = strlen(name);

    return length > MAX_NAME_BYTES - strlen("...") - MB_LEN_MAX &&
           strcmp(name + length - strlen("..."), "...") == 0;
}

/* The baselines of version 0.1.0 have long names cut, and not abbreviated first. */
static bool has_cut_names(const function_count_vec *functions)
{
    VEC_FOR (function, functions)
        if (was_cut(function->name) && !strstr(function->name, "…"))
            return true;
    return false;
}

/* Shortening a name that is already short leaves it as it is. */
static const char *short_name(struct arena *arena, const char *name, bool only_cuts)
{
    size_t length = MAX_NAME_BYTES - strlen("...");

    name = function_stable_name(arena, name);
    if (strlen(name) > MAX_NAME_BYTES && !only_cuts)
        name = name_abbreviated(arena, name);
    if (strlen(name) <= MAX_NAME_BYTES)
        return name;
    while (length && (name[length] & 0xc0) == 0x80)
        length--;
    return arena_printf(arena, "%.*s...", (int)length, name);
}

/* Returns a map from each short name to the struct function_count that sums its functions. */
static struct map sum_by_name(struct arena *arena, const function_count_vec *functions,
                              bool only_cuts)
{
    struct map sums = {0};

    VEC_FOR (function, functions) {
        const char *name = short_name(arena, function->name, only_cuts);
        struct function_count *sum =
            map_value(map_entry(arena, &sums, name, strlen(name), sizeof(*sum)));

        if (!sum)
            break;
        if (function->file && function->count >= sum->count)
            sum->file = basename(function->file);
        sum->name = name;
        if (__builtin_add_overflow(sum->count, function->count, &sum->count))
            sum->count = INT64_MAX;
    }
    return sums;
}

static int heaviest_first(const void *a, const void *b)
{
    const struct function_count *x = a;
    const struct function_count *y = b;

    if (x->count != y->count)
        return x->count < y->count ? 1 : -1;
    return strcmp(x->name, y->name);
}

static void shorten(struct arena *arena, function_count_vec *functions)
{
    struct map sums = sum_by_name(arena, functions, false);
    struct function_count other = {.name = OTHER_FUNCTIONS};

    *functions = (function_count_vec){0};
    VEC_FOR (entry, &sums.entries)
        VEC_ADD(arena, functions, *(struct function_count *)(*entry)->value);
    if (functions->count)
        qsort(functions->items, functions->count, sizeof(other), heaviest_first);
    if (functions->count <= MAX_KEPT_FUNCTIONS)
        return;
    while (functions->count > MAX_KEPT_FUNCTIONS)
        other.count += functions->items[--functions->count].count;
    VEC_ADD(arena, functions, other);
}

void functions_shorten(struct arena *arena, struct value *value)
{
    shorten(arena, &value->functions);
    shorten(arena, &value->own_functions);
}

/* Returns the most that a function which is missing from the list can have counted. */
static int64_t max_of_missing(const struct value *value)
{
    int64_t least = INT64_MAX;
    bool is_shortened = false;

    VEC_FOR (function, &value->functions) {
        is_shortened |= strcmp(function->name, OTHER_FUNCTIONS) == 0;
        least = MIN(least, function->count);
    }
    return is_shortened ? least : 0;
}

static void add_change(struct arena *arena, change_vec *changes,
                       const struct function_count *before, const struct function_count *after,
                       int64_t max_if_missing)
{
    const struct function_count *function = after ? after : before;
    struct change change = {.name = function->name,
                            .file = function->file,
                            .has_before = before || !max_if_missing,
                            .has_after = after || !max_if_missing,
                            .before.integer = before ? before->count : 0,
                            .after.integer = after ? after->count : 0};

    change.size = fabs((double)(change.after.integer - change.before.integer));
    if (!before || !after)
        change.size -= (double)max_if_missing;
    if (change.size > 0 && strcmp(change.name, OTHER_FUNCTIONS) != 0)
        VEC_ADD(arena, changes, change);
}

change_vec function_changes(struct arena *arena, const struct value *before,
                            const struct value *after)
{
    bool only_cuts = has_cut_names(&before->functions);
    struct map old = sum_by_name(arena, &before->functions, only_cuts);
    struct map newer = sum_by_name(arena, &after->functions, only_cuts);
    int64_t max_before = max_of_missing(before);
    int64_t max_after = max_of_missing(after);
    change_vec changes = {0};

    if (arena->failed)
        return changes;
    VEC_FOR (entry, &newer.entries)
        add_change(arena, &changes, map_find(&old, (*entry)->key, (*entry)->key_size),
                   (*entry)->value, max_before);
    VEC_FOR (entry, &old.entries)
        if (!map_find(&newer, (*entry)->key, (*entry)->key_size))
            add_change(arena, &changes, (*entry)->value, NULL, max_after);
    VEC_FOR (change, &changes) {
        change->event = after->name;
        change->unit = after->unit;
    }
    changes_sort(&changes);
    return changes;
}

bool change_is_unnamed(struct arena *arena, const struct change *change)
{
    return change->file && strstr(change->name, arena_join(arena, change->file, "+", "0x"));
}

void changes_warn_if_unnamed(struct arena *arena, const change_vec *changes, string_vec *warnings)
{
    const struct change *largest = changes->count ? changes->items : NULL;

    if (largest && change_is_unnamed(arena, largest))
        strings_intern(arena, warnings,
                       arena_printf(arena,
                                    "%s has no names for some functions, so they are matched by "
                                    "address, which holds only while that file is unchanged; keep "
                                    "its symbols, or install its debug package",
                                    largest->file));
}

static int largest_first(const void *a, const void *b)
{
    const struct change *x = a;
    const struct change *y = b;

    if (x->size != y->size)
        return x->size < y->size ? 1 : -1;
    return strcmp(x->name, y->name);
}

void changes_sort(change_vec *changes)
{
    if (changes->count)
        qsort(changes->items, changes->count, sizeof(*changes->items), largest_first);
}
