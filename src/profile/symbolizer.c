#include "profile/symbolizer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "profile/remarks.h"
#include "profile/scripts.h"
#include "profile/source_files.h"
#include "profile/tail_calls.h"
#include "result/profile_calls.h"
#include "result/profile_functions.h"
#include "symbols/debug_info.h"
#include "symbols/names.h"

struct symbolizer {
    struct arena *arena;
    struct arena scratch; /* It holds the maps. */
    struct profile *profile;
    struct stacks *stacks;
    struct symbolizer_options options;
    struct map function_ids, inlined_ids, source_ids, binary_ids; /* To positions, plus 1. */
    uint64_t *self_of_frame;
    binary_coverage_vec coverage;
};

/* Returns the position of `text` among the strings, to which it is added if it is new. */
static uint32_t intern(struct symbolizer *s, struct map *ids, string_vec *strings, const char *text)
{
    uint32_t *id =
        text ? map_value(map_entry(&s->scratch, ids, text, strlen(text), sizeof(*id))) : NULL;

    if (id && !*id && VEC_ADD(s->arena, strings, text))
        *id = (uint32_t)strings->count;
    return id ? *id - 1 : NO_INDEX;
}

/* It goes by names, because one file may have been mapped under several identities. */
static uint32_t function_id(struct symbolizer *s, const struct binary *binary, struct symbol symbol)
{
    const char *name = symbol_name(binary, symbol);
    const char *key = arena_printf(&s->scratch, "%s\n%s\n%" PRIx64, binary->name, name,
                                   binary->kind == BINARY_JIT ? 0 : symbol.start);
    uint32_t *id =
        map_value(map_entry(&s->scratch, &s->function_ids, key, strlen(key), sizeof(*id)));

    if (id && !*id &&
        VEC_ADD(s->arena, &s->profile->functions,
                (struct function){.name = name, .file = binary->name}))
        *id = (uint32_t)s->profile->functions.count;
    return id ? *id - 1 : 0;
}

static uint32_t binary_id(struct symbolizer *s, const struct binary *b)
{
    struct profile_binary described = {b->name, binary_build_id(b), .start = UINT64_MAX};

    if (!b->elf)
        return NO_INDEX;
    if (!described.build_id)
        described.checksum = binary_code_checksum(b);
    VEC_FOR (segment, &b->segments) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        if (segment->p_vaddr < described.start) {
            described.start = segment->p_vaddr;
            described.offset = segment->p_offset;
        }
        described.end = MAX(described.end, segment->p_vaddr + segment->p_filesz);
    }
    if (described.start >= described.end || described.end > INT64_MAX ||
        described.offset > INT64_MAX)
        return NO_INDEX;

    const char *key = arena_printf(&s->scratch, "%s\n%s", b->name,
                                   described.build_id ? described.build_id : described.checksum);
    uint32_t *id = map_value(map_entry(&s->scratch, &s->binary_ids, key, strlen(key), sizeof(*id)));
    if (id && !*id && VEC_ADD(s->arena, &s->profile->binaries, described))
        *id = (uint32_t)s->profile->binaries.count;
    return id ? *id - 1 : NO_INDEX;
}

static void add_places(struct symbolizer *s, struct binary *binary, struct location *location)
{
    static const struct place nowhere = {NO_INDEX, NO_INDEX, 0};
    struct source_place found[MAX_INLINE_DEPTH];
    struct profile *profile = s->profile;
    size_t count = location->binary == NO_INDEX || s->options.skips_debug_data
                       ? 0
                       : debug_info_places(binary, location->address, found);
    struct place *places = count > 1 || (count && found[0].file)
                               ? arena_array(s->arena, count, sizeof(*places))
                               : NULL;

    location->places = places ? places : &nowhere;
    location->place_count = places ? count : 1;
    for (size_t i = 0; places && i < count; i++)
        places[i] = (struct place){
            intern(s, &s->inlined_ids, &profile->inlined_functions, found[i].function),
            intern(s, &s->source_ids, &profile->sources, found[i].file),
            found[i].file ? found[i].line : 0};
    while (profile->source_checksums.count < profile->sources.count && !s->arena->failed) {
        const char *path = profile->sources.items[profile->source_checksums.count];

        VEC_ADD(s->arena, &profile->source_checksums, source_checksum(s->arena, path, binary));
    }
}

struct numbered_frame {
    struct frame frame;
    uint32_t id;
};

/* Names the frames of one binary, which are sorted by offset, and then frees what it holds. */
static void locate_frames(struct symbolizer *s, const struct numbered_frame *frames, size_t count)
{
    struct binary *binary = frames->frame.binary;
    struct binary_coverage coverage = {.binary = binary};
    struct symbol last = {0};
    uint32_t function = 0;

    binary_symbols(binary);

    uint32_t file = binary_id(s, binary);
    for (size_t i = 0; i < count; i++) {
        uint32_t id = frames[i].id;
        struct location *location = &s->profile->locations.items[id];
        struct frame frame = frames[i].frame;
        bool has_no_line = binary->kind == BINARY_FILE && frame.offset & FRAME_HAS_NO_LINE;

        frame.offset &= has_no_line ? ~FRAME_HAS_NO_LINE : UINT64_MAX;

        struct symbol symbol = frame_function(frame);
        if (!i || symbol.start != last.start || symbol.name != last.name)
            function = function_id(s, binary, symbol);
        last = symbol;
        *location = (struct location){.function = function, .binary = file};
        if (file == NO_INDEX || has_no_line ||
            !binary_address_of(binary, frame.offset, &location->address) ||
            location->address > INT64_MAX)
            *location = (struct location){.function = function, .binary = NO_INDEX};
        add_places(s, binary, location);
        coverage.has_unnamed |= !symbol.name;
        coverage.unnamed += symbol.name ? 0 : s->self_of_frame[id];
    }
    VEC_ADD(&s->scratch, &s->coverage, coverage);
    binary_close(binary);
}

static int by_binary_and_offset(const void *a, const void *b)
{
    const struct frame *x = a;
    const struct frame *y = b;
    int order = x->binary == y->binary ? 0 : strcmp(x->binary->name, y->binary->name);

    if (order)
        return order;
    if (x->binary != y->binary)
        return (uintptr_t)x->binary > (uintptr_t)y->binary ? 1 : -1;
    return (x->offset > y->offset) - (x->offset < y->offset);
}

static void locate_all(struct symbolizer *s)
{
    size_t count = s->stacks->frames.entries.count;
    struct numbered_frame *frames = arena_array(&s->scratch, count, sizeof(*frames));

    if (!frames || !count)
        return;
    for (uint32_t id = 0; id < count; id++)
        frames[id] = (struct numbered_frame){
            *(const struct frame *)s->stacks->frames.entries.items[id]->key, id};
    qsort(frames, count, sizeof(*frames), by_binary_and_offset);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && frames[end].frame.binary == frames[first].frame.binary)
            end++;
        locate_frames(s, frames + first, end - first);
    }
}

static uint32_t event_of_chain(const struct stacks *stacks, size_t chain)
{
    return ((const uint32_t *)stacks->chains.entries.items[chain]->key)[CHAIN_EVENT];
}

/* `paths` has one for each chain. Those of the first event stay in it. */
static void give_paths_to_events(struct symbolizer *s, struct call_path *paths)
{
    s->profile->paths.items = paths;
    for (size_t i = 0; i < s->stacks->chains.entries.count; i++) {
        uint32_t event = event_of_chain(s->stacks, i);

        if (event)
            VEC_ADD(s->arena, &s->profile->other_events.items[event - 1].paths, paths[i]);
        else
            paths[s->profile->paths.count++] = paths[i];
    }
    VEC_FOR (other, &s->profile->other_events) {
        uint64_t sum = 0;

        VEC_FOR (path, &other->paths)
            sum += path_weight(path);
        other->event.number = number_of_count(sum);
    }
}

/* A frame's id is its location's position, so the chains' keys serve as the paths' callers. */
static bool build_paths(struct symbolizer *s)
{
    const struct stacks *stacks = s->stacks;
    struct profile *profile = s->profile;
    size_t count = stacks->chains.entries.count;
    struct call_path *paths = arena_array(s->arena, count, sizeof(*paths));
    struct path_leaf *leaves = arena_array(s->arena, stacks->leaves.entries.count, sizeof(*leaves));

    profile->locations.items =
        arena_array(s->arena, stacks->frames.entries.count, sizeof(struct location));
    s->self_of_frame = arena_array(&s->scratch, stacks->frames.entries.count, sizeof(uint64_t));
    if (s->arena->failed || !s->self_of_frame)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct map_entry *entry = stacks->chains.entries.items[i];
        const uint32_t *key = entry->key;

        paths[i] = (struct call_path){key + CHAIN_CALLERS,
                                      (uint32_t)(entry->key_size / sizeof(*key) - CHAIN_CALLERS),
                                      key[CHAIN_THREAD], .leaves = leaves};
        leaves += ((const struct chain *)entry->value)->leaf_count;
    }
    VEC_FOR (entry, &stacks->leaves.entries) {
        const struct leaf_key *key = (*entry)->key;
        const struct leaf_amounts *amounts = (*entry)->value;
        struct call_path *path = &paths[key->chain];

        path->leaves[path->leaf_count++] =
            (struct path_leaf){key->frame,     key->slice,       amounts->weight,
                               amounts->calls, amounts->samples, amounts->longest};
        s->self_of_frame[key->frame] += event_of_chain(stacks, key->chain) ? 0 : amounts->weight;
    }
    give_paths_to_events(s, paths);
    profile->locations.count = stacks->frames.entries.count;
    VEC_FOR (thread, &stacks->threads)
        VEC_ADD(s->arena, &profile->threads, *thread);
    return true;
}

static void build_call_sites(struct symbolizer *s)
{
    struct profile *profile = s->profile;

    profile->call_sites = s->stacks->call_sites;
    VEC_FOR (site, &profile->call_sites)
        site->function = profile->locations.items[site->function].function;
    call_sites_merge(&s->scratch, &profile->call_sites);
    if (!profile->call_sites.count && profile->call_graph == CALLS_EXACT)
        profile->call_sites = profile_calls_of_paths(s->arena, profile);
}

static bool has_failed(const struct symbolizer *s)
{
    return s->arena->failed || s->scratch.failed;
}

void profile_symbolize(struct profile *profile, struct stacks *stacks,
                       struct symbolizer_options options)
{
    struct symbolizer s = {
        .arena = stacks->spaces.arena, .profile = profile, .stacks = stacks, .options = options};
    struct tail_calls tail_calls = {0};

    profile->event.number = number_of_count(stacks->weight);
    /* The simulator sees every tail call itself. */
    if (!options.skips_debug_data && !source_is_simulator(profile->event.source))
        tail_calls_find(&tail_calls, stacks);
    if (build_paths(&s))
        locate_all(&s);
    if (!has_failed(&s))
        build_call_sites(&s);
    if (!has_failed(&s))
        profile_sum_functions(s.arena, profile);
    if (!has_failed(&s)) {
        remark_on_names(s.arena, profile, &s.coverage, options.keeps_scripts);
        remark_on_stacks(s.arena, profile, stacks, options.stack_size);
    }
    tail_calls_insert(&tail_calls, s.arena, profile);
    if (!has_failed(&s) && options.keeps_scripts)
        profile_keep_scripts(s.arena, profile);
    s.arena->failed = has_failed(&s);
    arena_free(&s.scratch);
}
