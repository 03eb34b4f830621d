#include "run/simulator_paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "run/simulator_calls.h"
#include "run/simulator_folding.h"
#include "symbols/names.h"

/*
 * These keep the profile of a large build small enough to be saved and read. Past the first,
 * further processes pool the counts of their instructions. Past the second, they go by their
 * program alone.
 */
enum { MAX_SITES = 1000000, MAX_CALLS = 1000000 };

struct site {
    uint64_t offset, weight;
};

/* The instructions of one function in one process, with what no path has yet been given. */
struct function_sites {
    VEC(struct site) sites;
    size_t next;
    struct binary *binary;
    uint32_t pool;
    bool keeps_addresses; /* Otherwise one site stands for all. */
};

struct process {
    uint32_t pool; /* Its pid, or 0 if it shares its instructions with other processes. */
    bool is_known, is_merged;
};

struct graph {
    struct arena scratch;
    struct stacks *stacks;
    struct code_reader reader;
    struct map processes; /* From a pid to a struct process. */
    struct map functions; /* From a pool, a binary and a start, to a struct function_sites. */
    struct map pooled;    /* From a binary and an offset to a position in its sites, plus 1. */
    struct path_table table;
    counted_call_vec calls;
    size_t site_count;
    bool has_generated_code;

    /* The thread of the last record. */
    struct process process;
    uint32_t pid, tid;
    const char *program;
};

static struct graph graph_of(struct recording *r, struct journal journal)
{
    return (struct graph){
        .stacks = &r->stacks,
        .reader = {journal, &r->stacks.spaces, r->began, r->options->skips_addresses}};
}

static struct process process_of(struct graph *g, uint32_t pid)
{
    struct process *process = MAP_GET(&g->scratch, &g->processes, pid, struct process);

    if (process && !process->is_known)
        *process =
            (struct process){g->site_count < MAX_SITES && g->calls.count < MAX_CALLS ? pid : 0,
                             true, g->calls.count >= MAX_CALLS};
    return process ? *process : (struct process){0};
}

/* A `tid` of 0 stands for all the threads of the record's process. */
static uint32_t thread_of(struct graph *g, uint32_t tid)
{
    uint32_t pid = g->reader.entry.head.pid;
    const char *program = g->reader.program;

    if (g->pid == pid && g->tid == tid && g->program == program)
        return g->stacks->thread;
    g->process = process_of(g, pid);
    g->pid = pid;
    g->tid = tid;
    g->program = program;
    g->stacks->has_merged_threads |= g->process.is_merged;
    if (g->process.is_merged || !tid)
        stacks_set_thread(g->stacks, g->process.is_merged ? 0 : (pid_t)pid, 0, program);
    else
        g->stacks->thread = stacks_thread(g->stacks, (pid_t)pid, (pid_t)tid, program,
                                          code_reader_thread_name(&g->reader, tid));
    return g->stacks->thread;
}

/* An instruction that spans two lines can miss twice, which makes its hits -1. */
static uint64_t site_weight(const struct graph *g, const term_vec *terms)
{
    int64_t weight = simulation_weigh(terms, g->reader.entry.counts);

    return (uint64_t)MAX(weight, 0);
}

void simulator_add_instructions(struct recording *r, struct journal journal, const term_vec *terms)
{
    struct graph g = graph_of(r, journal);

    while (code_reader_next(&g.reader, SIM_SITE)) {
        thread_of(&g, 0);
        stacks_add_exact(g.stacks, &g.reader.frame, 1, site_weight(&g, terms), 0);
    }
    r->arena->failed |= g.scratch.failed;
    arena_free(&g.scratch);
}

/* Generated functions go by their names, as they do in the profile. */
static struct function_sites *sites_of_function(struct graph *g, uint32_t pool, struct frame frame)
{
    struct symbol symbol = frame_function(frame);
    bool is_by_name = frame.binary->kind == BINARY_JIT && symbol.name;
    const uint64_t key[] = {pool, (uintptr_t)frame.binary,
                            is_by_name ? map_hash(symbol.name, strlen(symbol.name)) : symbol.start};
    struct function_sites *function =
        MAP_GET(&g->scratch, &g->functions, key, struct function_sites);

    if (function && !function->binary)
        *function = (struct function_sites){.binary = frame.binary,
                                            .pool = pool,
                                            .keeps_addresses =
                                                code_reader_keeps_addresses(&g->reader, frame)};
    return function;
}

static void add_site(struct graph *g, struct frame frame, uint64_t weight)
{
    if (!weight || (frame.binary->kind == BINARY_JIT && !frame_function(frame).name))
        return;

    uint32_t pool = process_of(g, g->reader.entry.head.pid).pool;
    struct function_sites *function = sites_of_function(g, pool, frame);
    if (!function)
        return;

    size_t first = function->keeps_addresses ? 0 : function->sites.count;
    size_t *position = pool || !function->keeps_addresses
                           ? &first
                           : MAP_GET(&g->scratch, &g->pooled, frame, size_t);
    if (position && *position && function->sites.items) {
        function->sites.items[*position - 1].weight += weight;
    } else if (position &&
               VEC_ADD(&g->scratch, &function->sites, (struct site){frame.offset, weight})) {
        *position = function->sites.count;
        g->site_count++;
    }
}

static void read_call(struct graph *g)
{
    const struct sim_call *call = &g->reader.entry.call;
    struct frame site = g->reader.site;

    if (call->amounts.in_stub > 0)
        add_site(g, site, (uint64_t)call->amounts.in_stub);
    simulator_read_call(&g->scratch, &g->calls, &g->reader, thread_of(g, call->site.thread));
}

static void read_path(struct graph *g)
{
    const struct sim_path *path = &g->reader.entry.path;
    size_t count = g->table.paths.count;

    g->has_generated_code |= g->reader.frame.binary->kind == BINARY_JIT;
    path_table_add(&g->scratch, &g->table, &g->reader);
    if (g->table.paths.count > count)
        g->table.paths.items[count]->thread = thread_of(g, path->site.thread);
}

/*
 * The simulator counts each path and each instruction, but not each instruction on each path, which
 * would take many times the memory. So a function's instructions are dealt out to its paths in
 * turn. That keeps both kinds of sum exact. What the function lacks is left in `weight`.
 */
static void deal_out(struct graph *g, struct function_sites *function, struct frame *frames,
                     size_t depth, uint64_t *weight, uint64_t *calls)
{
    while (function && *weight && function->next < function->sites.count) {
        struct site *site = &function->sites.items[function->next];
        uint64_t share = MIN(*weight, site->weight);

        *frames = (struct frame){function->binary, site->offset};
        stacks_add_exact(g->stacks, frames, depth, share, *calls);
        *calls = 0;
        *weight -= share;
        site->weight -= share;
        function->next += !site->weight;
    }
}

static void add_path(struct graph *g, struct counted_path *path)
{
    struct frame frames[MAX_FRAMES + 1];
    size_t depth = path_frames(&g->table, path, frames, ARRAY_SIZE(frames));

    stacks_turn_to_thread(g->stacks, path->thread);
    deal_out(g, sites_of_function(g, process_of(g, path->pid).pool, path->function), frames, depth,
             &path->weight, &path->calls);
}

/*
 * A short or a conditional jump from one generated function to another goes unseen. Its path then
 * has more than its function's instructions, and the other function has no path for its own.
 */
static void add_rest(struct graph *g, struct counted_path *path, size_t *next_function)
{
    struct frame frames[MAX_FRAMES + 2];
    size_t depth = path_frames(&g->table, path, frames + 1, ARRAY_SIZE(frames) - 1);
    bool is_generated = path->function.binary->kind == BINARY_JIT;
    uint64_t no_calls = 0;

    stacks_turn_to_thread(g->stacks, path->thread);
    while (is_generated && path->weight && *next_function < g->functions.entries.count) {
        struct function_sites *other = g->functions.entries.items[*next_function]->value;

        if (other->binary->kind == BINARY_JIT && other->pool == process_of(g, path->pid).pool)
            deal_out(g, other, frames, depth + 1, &path->weight, &no_calls);
        *next_function += path->weight > 0;
    }
    stacks_add_exact(g->stacks, frames + 1, depth, path->weight, path->calls);
}

static void add_paths(struct graph *g)
{
    struct map next_functions = {0};

    VEC_FOR (path, &g->table.paths)
        if ((*path)->weight)
            add_path(g, *path);
    VEC_FOR (path, &g->table.paths) {
        size_t *next = (*path)->weight || (*path)->calls
                           ? MAP_GET(&g->scratch, &next_functions, (*path)->pid, size_t)
                           : NULL;

        if (next)
            add_rest(g, *path, next);
    }
}

static void note_folding(struct recording *r, uint64_t folded_weight, size_t inexact_functions)
{
    VEC_ADD(r->arena, &r->profile->run.notes,
            arena_printf(r->arena,
                         "There were more than %d call paths, so in flame graphs and stacks the "
                         "thinnest, with %.1f%% of the count, have [folded] in place of some "
                         "callers. Totals, callers and calls do not depend on them.",
                         SIM_MAX_PATHS,
                         100.0 * (double)folded_weight / (double)MAX(r->stacks.weight, 1)));
    if (inexact_functions)
        VEC_ADD(r->arena, &r->profile->run.warnings,
                arena_printf(r->arena,
                             "%zu function(s) of generated code were entered at several places, "
                             "and their totals can lack a part of what is folded; record a part "
                             "with --inside",
                             inexact_functions));
}

void simulator_add_paths(struct recording *r, struct journal journal, const term_vec *terms)
{
    struct graph g = graph_of(r, journal);
    uint64_t folded_weight = 0;
    size_t inexact_functions = 0;
    bool is_folded = false;

    while (
        code_reader_next_of(&g.reader, SIM_BIT(SIM_SITE) | SIM_BIT(SIM_PATH) | SIM_BIT(SIM_CALL))) {
        if (g.reader.entry.head.kind == SIM_SITE)
            add_site(&g, g.reader.frame, site_weight(&g, terms));
        else if (g.reader.entry.head.kind == SIM_PATH)
            read_path(&g);
        else
            read_call(&g);
    }
    simulator_fold_paths(&g.scratch, &g.table);
    VEC_FOR (path, &g.table.paths) {
        is_folded |= (*path)->is_folded;
        folded_weight += (*path)->is_folded ? (*path)->weight : 0;
    }
    add_paths(&g);
    /* Whole paths tell more of generated code than the simulator's sums, which lack its names. */
    if (is_folded || !g.has_generated_code)
        inexact_functions = simulator_add_calls(&g.scratch, g.stacks, &g.calls);
    if (is_folded)
        note_folding(r, folded_weight, inexact_functions);
    r->arena->failed |= g.scratch.failed;
    arena_free(&g.scratch);
}
