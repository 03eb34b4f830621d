#include "profile/annotate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/callers.h"
#include "profile/source_files.h"
#include "result/profile_functions.h"
#include "symbols/debug_info.h"
#include "symbols/demangle.h"
#include "symbols/disassemble.h"
#include "symbols/names.h"

enum { MAX_FUNCTIONS = 16, MAX_CODE_SIZE = 1 << 20 };

/* The amount at one of the subject's locations, or a call from there. */
struct hit {
    uint64_t address, self;
    struct place place;
    const char *file;
    const struct call_site *call; /* Or NULL. */
};
typedef VEC(struct hit) hit_vec;

/* One function of the profile, or the part of it that was inlined from the function asked for. */
struct annotation {
    struct arena *arena;
    const struct profile *profile;
    const char *pattern;
    profile_row_vec *rows;
    string_vec *notes;
    struct source_files sources;
    const bool *inlined_matches;
    const uint64_t *self_of_location;

    uint32_t function, binary_index;
    bool is_inlined;
    hit_vec hits;
    struct binary binary;
};

/* Returns why the binary's instructions cannot be shown, or NULL. */
static const char *open_binary(struct annotation *a)
{
    const struct profile_binary *ran = &a->profile->binaries.items[a->binary_index];
    struct binary *b = &a->binary;

    *b = binary_at_path(a->arena, ran->path);
    if (!binary_is_readable(b))
        return arena_printf(a->arena, "%s cannot be read: %s", ran->path, b->name_problem);

    const char *was = ran->build_id ? ran->build_id : ran->checksum;
    const char *is = ran->build_id ? binary_build_id(b) : binary_code_checksum(b);
    if (!was || !is || strcmp(was, is) != 0)
        return arena_printf(a->arena, "%s has changed since it was profiled", ran->path);
    return disassembler_problem(b);
}

/* Returns the position among the location's places of the subject's own line, or -1. */
static int subject_place(const struct annotation *a, const struct location *location)
{
    if (!a->is_inlined)
        return 0;
    for (size_t i = 1; i < location->place_count; i++)
        if (a->inlined_matches[location->places[i].inlined])
            return (int)i;
    return -1;
}

/* Returns the position of the subject's line among the location's places, or -1 if it has none. */
static int add_hit(struct annotation *a, uint32_t at, const struct call_site *call)
{
    const struct location *location = &a->profile->locations.items[at];
    int position = location->function == a->function && location->binary == a->binary_index
                       ? subject_place(a, location)
                       : -1;

    if (position < 0)
        return position;

    struct place place = location->places[position];
    VEC_ADD(a->arena, &a->hits,
            (struct hit){location->address, call ? 0 : a->self_of_location[at], place,
                         place.source == NO_INDEX ? NULL : a->profile->sources.items[place.source],
                         call});
    return position;
}

static void collect_hits(struct annotation *a, struct profile_row *subject)
{
    const struct profile *profile = a->profile;

    a->hits.count = 0;
    for (uint32_t i = 0; i < profile->locations.count; i++) {
        int position = add_hit(a, i, NULL);

        subject->self += position < 0 ? 0 : a->self_of_location[i];
        if (position > 0)
            subject->name =
                arena_printf(a->arena, "%s" INLINED_IN "%s",
                             profile->inlined_functions
                                 .items[profile->locations.items[i].places[position].inlined],
                             profile->functions.items[a->function].name);
    }

    uint64_t heaviest = 0;
    subject->total = subject->self;
    VEC_FOR (site, &profile->call_sites) {
        if (site->location == NO_INDEX || add_hit(a, site->location, site) < 0)
            continue;
        subject->total += site->innermost;
        heaviest = MAX(heaviest, site->total);
    }
    subject->has_total = profile->call_sites.count > 0;
    subject->has_calls = subject->has_total && !a->is_inlined;
    subject->calls = profile->functions.items[a->function].calls;
    subject->total =
        a->is_inlined ? MAX(subject->total, heaviest) : profile->functions.items[a->function].total;
}

/* What the calls of one function from one line or instruction add up to. */
struct callee {
    uint64_t calls, innermost, heaviest;
};

/*
 * Adds a row for each function that the hits call. Under recursion two calls on a line can lie
 * within each other, so their totals are not added up.
 */
static void add_calls(struct annotation *a, const struct hit *hit, const struct hit *end,
                      struct profile_row row)
{
    struct map callees = {0}, totals = {0};
    size_t first = a->rows->count;

    for (; hit < end; hit++) {
        if (!hit->call)
            continue;

        const uint32_t key[] = {hit->call->location, hit->call->function};
        struct callee *callee = MAP_GET(a->arena, &callees, hit->call->function, struct callee);
        uint64_t *total = MAP_GET(a->arena, &totals, key, uint64_t);
        if (!callee || !total)
            return;
        *total += hit->call->total;
        callee->calls += hit->call->calls;
        callee->innermost += hit->call->innermost;
        callee->heaviest = MAX(callee->heaviest, *total);
    }
    VEC_FOR (entry, &callees.entries) {
        const struct callee *callee = (*entry)->value;

        VEC_ADD(a->arena, a->rows,
                (struct profile_row){
                    ROW_CALL, a->profile->functions.items[*(const uint32_t *)(*entry)->key].name,
                    row.file, .total = MAX(callee->innermost, callee->heaviest), .has_total = true,
                    .line = row.line, .address = row.address, .calls = callee->calls,
                    .has_calls = true});
    }
    profile_rows_sort(a->rows->items + first, a->rows->count - first, ORDER_TOTAL);
}

static int by_line(const void *a, const void *b)
{
    const struct place *x = &((const struct hit *)a)->place;
    const struct place *y = &((const struct hit *)b)->place;

    if (x->source != y->source)
        return x->source > y->source ? 1 : -1;
    return (x->line > y->line) - (x->line < y->line);
}

static void add_source_row(struct annotation *a, const struct hit *hit, uint64_t line,
                           uint64_t self, bool is_context)
{
    const char *text = source_files_line(&a->sources, hit->place.source, line);
    const char *problem =
        text || is_context ? NULL : source_files_problem(&a->sources, hit->place.source);

    if (problem)
        strings_intern(a->arena, a->notes, problem);
    if (text || !is_context)
        VEC_ADD(a->arena, a->rows,
                (struct profile_row){ROW_SOURCE, text ? text : "", hit->file, self,
                                     .has_self = true, .line = line});
}

static void add_source(struct annotation *a)
{
    const struct hit *end = a->hits.items + a->hits.count;
    uint64_t shown = 0; /* The last line of this file that has a row. */

    qsort(a->hits.items, a->hits.count, sizeof(struct hit), by_line);
    if (!a->hits.items[0].file)
        strings_intern(a->arena, a->notes,
                       arena_printf(a->arena,
                                    "%s has no source lines; compile with -g, or install "
                                    "its debug package.",
                                    a->binary.name));
    for (const struct hit *hit = a->hits.items, *next; hit < end && hit->file; hit = next) {
        uint64_t line = hit->place.line;
        uint64_t self = 0;

        for (next = hit; next < end && by_line(hit, next) == 0; next++)
            self += next->self;
        for (shown = MAX(shown + 1, line - MIN(line, CONTEXT_LINES)); shown < line; shown++)
            add_source_row(a, hit, shown, 0, true);
        add_source_row(a, hit, line, self, false);
        add_calls(a, hit, next, (struct profile_row){.file = hit->file, .line = line});

        bool is_last = next == end || next->file != hit->file;
        for (shown = line;
             shown < line + CONTEXT_LINES && (is_last || shown + 1 < next->place.line);)
            add_source_row(a, hit, ++shown, 0, true);
        if (is_last)
            shown = 0;
    }
}

static int by_address(const void *a, const void *b)
{
    uint64_t x = ((const struct hit *)a)->address;
    uint64_t y = ((const struct hit *)b)->address;

    return (x > y) - (x < y);
}

/* Returns false for an instruction that lies outside the inlined function that was asked for. */
static bool describe_instruction(struct annotation *a, struct profile_row *row)
{
    struct source_place places[MAX_INLINE_DEPTH];
    size_t count = debug_info_places(&a->binary, row->address, places);
    bool is_wanted = !a->is_inlined || row->self;

    row->file = places[count - 1].file;
    row->line = places[count - 1].line;
    for (size_t i = 1; i < count && !is_wanted; i++)
        is_wanted = name_matches_pattern(places[i].function, a->pattern);
    return is_wanted;
}

static void add_instructions(struct annotation *a)
{
    const struct hit *hit = a->hits.items;
    const struct hit *last = hit + a->hits.count - 1;
    struct frame first = {&a->binary, 0};

    qsort(a->hits.items, a->hits.count, sizeof(struct hit), by_address);
    if (!binary_offset_of(&a->binary, hit->address, &first.offset))
        return;

    /* A function without a symbol is shown up to its last sample. */
    struct symbol symbol = frame_function(first);
    uint64_t end = symbol.size ? symbol.start + symbol.size : last->address + 1;
    end = MIN(end, symbol.start + MAX_CODE_SIZE);
    for (uint64_t address = symbol.start; address < end;) {
        size_t length = 1;
        const char *text =
            disassemble(&a->binary, address, symbol.size ? end : UINT64_MAX, &length);
        struct profile_row row = {ROW_INSTRUCTION, text ? text : "(bad)", .has_self = true,
                                  .address = address};
        const struct hit *first_hit = hit;

        address += MAX(length, 1);
        for (; hit <= last && hit->address < address; hit++)
            row.self += hit->self;
        if (describe_instruction(a, &row) && VEC_ADD(a->arena, a->rows, row))
            add_calls(a, first_hit, hit, row);
    }
}

static void annotate_one(struct annotation *a)
{
    const struct function *function = &a->profile->functions.items[a->function];
    struct profile_row subject = {ROW_SUBJECT, function->name, function->file, .has_self = true};

    collect_hits(a, &subject);
    if (!a->hits.count || !VEC_ADD(a->arena, a->rows, subject))
        return;

    const char *problem = open_binary(a);
    add_source(a);
    if (problem)
        strings_intern(a->arena, a->notes,
                       arena_printf(a->arena, "No instructions are shown: %s.", problem));
    else
        add_instructions(a);
    binary_close(&a->binary);
}

static bool prepare(struct annotation *a)
{
    const struct profile *profile = a->profile;
    uint64_t *self = profile_location_amounts(a->arena, profile);
    bool *matches = arena_array(a->arena, profile->inlined_functions.count, sizeof(*matches));

    if (!self || !matches)
        return false;
    for (size_t i = 0; i < profile->inlined_functions.count; i++)
        matches[i] = name_matches_pattern(profile->inlined_functions.items[i], a->pattern);
    a->self_of_location = self;
    a->inlined_matches = matches;
    return true;
}

/* A function is a subject once for each build of its binary that ran. */
struct subject {
    uint32_t function, binary, is_inlined;
};

static int by_function(const void *a, const void *b)
{
    const struct subject *x = (*(struct map_entry *const *)a)->key;
    const struct subject *y = (*(struct map_entry *const *)b)->key;

    return (x->function > y->function) - (x->function < y->function);
}

/* Returns a function that matches but is in no file, or NULL. */
static const struct function *find_subjects(struct annotation *a, struct map *subjects)
{
    const struct function *fileless = NULL;
    bool *matches = arena_array(a->arena, a->profile->functions.count, sizeof(*matches));

    for (size_t i = 0; matches && i < a->profile->functions.count; i++)
        matches[i] = name_matches_pattern(a->profile->functions.items[i].name, a->pattern);
    for (size_t i = 0; matches && i < a->profile->locations.count; i++) {
        const struct location *location = &a->profile->locations.items[i];

        a->is_inlined = !matches[location->function];
        if (subject_place(a, location) < 0)
            continue;

        struct subject key = {location->function, location->binary, a->is_inlined};
        if (location->binary == NO_INDEX)
            fileless = &a->profile->functions.items[location->function];
        else
            map_entry(a->arena, subjects, &key, sizeof(key), 0);
    }
    if (subjects->entries.count)
        qsort(subjects->entries.items, subjects->entries.count, sizeof(void *), by_function);
    return fileless;
}

int profile_annotate(struct arena *arena, const struct profile *profile, const char *pattern,
                     profile_row_vec *rows, string_vec *notes, struct error *error)
{
    struct annotation a = {arena, profile, pattern, rows, notes, .sources = {arena, profile}};
    struct map subjects = {0};
    const struct function *fileless = prepare(&a) ? find_subjects(&a, &subjects) : NULL;
    size_t count = subjects.entries.count;

    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    if (!count && fileless && !profile->has_truncated)
        return ERROR(error, ENOENT,
                     "this profile was saved by version 0.1.0, which kept no "
                     "addresses; record again");
    if (!count && fileless)
        return ERROR(error, ENOENT, "cannot annotate %s: its code, in %s, is in no file to be read",
                     fileless->name, fileless->file);
    if (!count)
        return profile_lacks_function(arena, profile, pattern, error);
    if (count > MAX_FUNCTIONS)
        VEC_ADD(arena, notes,
                arena_printf(arena,
                             "Only the heaviest %d of the %zu functions that match are shown.",
                             MAX_FUNCTIONS, count));
    for (size_t i = 0; i < MIN(count, MAX_FUNCTIONS); i++) {
        const struct subject *subject = subjects.entries.items[i]->key;

        a.function = subject->function;
        a.binary_index = subject->binary;
        a.is_inlined = subject->is_inlined;
        annotate_one(&a);
    }
    return 0;
}
