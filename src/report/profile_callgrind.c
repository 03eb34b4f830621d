/*
 * Writes a profile in Callgrind's format, for KCachegrind and callgrind_annotate. Inlined code
 * counts at the line of its call. Where the calls were not counted, each is given as 1.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "format/escape.h"
#include "report/profile.h"
#include "result/profile_calls.h"

/* A line's own cost, or the cost of its calls of one function. */
struct cost_key {
    uint32_t function, line, callee; /* The callee is NO_INDEX for the line's own cost. */
};

struct cost {
    uint64_t weight, calls;
};

struct function_state {
    uint32_t source; /* The format has one file for a function: that of its first location. */
    bool has_source, is_named;
};

struct writer {
    struct report_buffer *out;
    const struct profile *profile;
    struct function_state *functions;
    struct map costs;
};

static void add_cost(struct writer *w, uint32_t at, uint32_t callee, struct cost added)
{
    const struct location *location = &w->profile->locations.items[at];
    bool is_in_file = location->places[0].source == w->functions[location->function].source;
    const struct cost_key key = {location->function, is_in_file ? location->places[0].line : 0,
                                 callee};
    struct cost *cost = MAP_GET(w->out->arena, &w->costs, key, struct cost);

    if (!cost)
        return;
    cost->weight += added.weight;
    cost->calls += added.calls;
}

/* Readers add up the calls of a function for its total, so only its outermost call has a cost. */
static void add_costs(struct writer *w)
{
    const struct profile *profile = w->profile;
    call_site_vec sites = profile->call_sites.count
                              ? profile->call_sites
                              : profile_calls_of_paths(w->out->arena, profile);

    VEC_FOR (path, &profile->paths)
        for (size_t i = 0; i < path->leaf_count; i++)
            add_cost(w, path->leaves[i].location, NO_INDEX,
                     (struct cost){path->leaves[i].weight, 0});
    VEC_FOR (site, &sites)
        if (site->location != NO_INDEX)
            add_cost(w, site->location, site->function,
                     (struct cost){site->outermost, site->calls});
}

static int by_key(const void *a, const void *b)
{
    const uint32_t *x = (*(struct map_entry *const *)a)->key;
    const uint32_t *y = (*(struct map_entry *const *)b)->key;

    for (size_t i = 0; i < sizeof(struct cost_key) / sizeof(*x); i++)
        if (x[i] != y[i])
            return x[i] > y[i] ? 1 : -1;
    return 0;
}

/*
 * Names a function, or with a `caller` a callee. A name is spelled out once, and goes by its number
 * after that. A callee's file is left out where it is the caller's: callgrind_annotate shortens the
 * one and not the other, and would take them for two functions.
 */
static void put_function(struct writer *w, uint32_t index, uint32_t caller)
{
    struct arena *arena = w->out->arena;
    const struct function *function = &w->profile->functions.items[index];
    struct function_state *state = &w->functions[index];
    const char *prefix = caller == NO_INDEX ? "" : "c";
    const char *source =
        state->source == NO_INDEX ? "???" : w->profile->sources.items[state->source];

    fprintf(w->out->stream, "%sob=%s\n", prefix, escape_for_terminal(arena, function->file));
    if (caller == NO_INDEX || w->functions[caller].source != state->source)
        fprintf(w->out->stream, "%sfl=%s\n", prefix, escape_for_terminal(arena, source));
    fprintf(w->out->stream, "%sfn=(%" PRIu32 ")%s%s\n", prefix, index + 1,
            state->is_named ? "" : " ",
            state->is_named ? "" : escape_for_terminal(arena, function->name));
    state->is_named = true;
}

static void put_head(struct report_buffer *out, const struct profile *profile)
{
    struct arena *arena = out->arena;
    string_vec remarks = profile_remarks(arena, profile);
    const char *name = escape_for_terminal(arena, profile->event.name);
    char *word = (char *)arena_printf(arena, "%s%s", strchr(TEXT_DIGITS, *name) ? "e" : "", name);

    for (char *at = word; *at; at++)
        if (!strchr(TEXT_IDENTIFIER, *at) || *at == '-')
            *at = '_';
    fprintf(out->stream, "# callgrind format\nversion: 1\ncreator: hwcount %s\ncmd: %s\n",
            HWCOUNT_VERSION,
            escape_for_terminal(arena, profile->run.subject
                                           ? profile->run.subject
                                           : escape_command(arena, &profile->run.command)));
    VEC_FOR (remark, &remarks)
        fprintf(out->stream, "desc: Note: %s\n", escape_for_terminal(arena, *remark));
    if (profile->call_graph != CALLS_EXACT)
        fputs("desc: Note: the calls were not counted, and each is given as 1\n", out->stream);
    fprintf(out->stream, "positions: line\nevents: %s\nsummary: %" PRIu64 "\n", word,
            profile_sum(profile));
}

void profile_callgrind(struct report_buffer *out, const struct profile_report *report)
{
    const struct profile *profile = report->profile;
    struct writer w = {out, profile,
                       .functions = arena_array(out->arena, profile->functions.count,
                                                sizeof(struct function_state))};
    uint32_t current = NO_INDEX;

    if (!w.functions)
        return;
    VEC_FOR (location, &profile->locations) {
        struct function_state *state = &w.functions[location->function];

        if (!state->has_source)
            state->source = location->places[0].source;
        state->has_source = state->source != NO_INDEX;
    }
    add_costs(&w);
    if (w.costs.entries.count)
        qsort(w.costs.entries.items, w.costs.entries.count, sizeof(void *), by_key);
    put_head(out, profile);
    VEC_FOR (entry, &w.costs.entries) {
        const struct cost_key *key = (*entry)->key;
        const struct cost *cost = (*entry)->value;

        if (key->function != current) {
            report_blank(out);
            put_function(&w, key->function, NO_INDEX);
        }
        current = key->function;
        if (key->callee != NO_INDEX) {
            put_function(&w, key->callee, current);
            fprintf(out->stream, "calls=%" PRIu64 " 0\n", MAX(cost->calls, 1));
        }
        fprintf(out->stream, "%" PRIu32 " %" PRIu64 "\n", key->line, cost->weight);
    }
}
