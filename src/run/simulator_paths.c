#include "run/simulator_paths.h"

#include <stdlib.h>
#include <sys/param.h>

#include "simulate/code_reader.h"
#include "symbols/names.h"

struct site {
    uint64_t offset, weight;
};

/* The instructions of one function in one process, with what no path has yet been given. */
struct function_sites {
    VEC(struct site) sites;
    size_t next;
};

struct path {
    struct frame frame;
    const struct path *parent;
    bool is_folded;
    uint32_t thread;
    uint64_t weight, calls;
};

struct graph {
    struct arena scratch;
    struct stacks *stacks;
    struct code_reader reader;
    struct map functions;  /* From a process, a binary and a start, to a struct function_sites. */
    struct map paths;      /* From a path's number to a struct path. */
    struct binary *folded; /* It stands for the callers that the simulator has left out. */
    uint32_t pid;
    const char *program;
};

static struct graph graph_of(struct recording *r, struct journal journal)
{
    return (struct graph){.stacks = &r->stacks,
                          .reader = {journal, &r->stacks.spaces, .began = r->began}};
}

/* The simulator adds a process's threads together. */
static bool read_next(struct graph *g, enum sim_record_kind kind)
{
    if (!code_reader_next(&g->reader, kind))
        return false;
    if (g->pid != g->reader.entry.head.pid || g->program != g->reader.program) {
        g->pid = g->reader.entry.head.pid;
        g->program = g->reader.program;
        stacks_set_thread(g->stacks, (pid_t)g->pid, 0, g->program);
    }
    return true;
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

    while (read_next(&g, SIM_SITE))
        stacks_add_exact(g.stacks, &g.reader.frame, 1, site_weight(&g, terms), 0);
}

static struct function_sites *sites_of_function(struct graph *g, struct frame frame)
{
    const uint64_t key[] = {g->stacks->thread, (uintptr_t)frame.binary,
                            frame_function(frame).start};

    return MAP_GET(&g->scratch, &g->functions, key, struct function_sites);
}

/*
 * The simulator counts each path and each instruction, but not each instruction on each path, which
 * would take many times the memory. So a function's instructions are dealt out to its paths in
 * turn. That keeps both kinds of sum exact.
 */
static void deal_out(struct graph *g, struct frame *frames, size_t depth, uint64_t weight,
                     uint64_t calls)
{
    struct function_sites *function = sites_of_function(g, *frames);
    uint64_t entry = frames->offset;

    while (function && weight && function->next < function->sites.count) {
        struct site *site = &function->sites.items[function->next];
        uint64_t share = MIN(weight, site->weight);

        frames->offset = site->offset;
        stacks_add_exact(g->stacks, frames, depth, share, calls);
        calls = 0;
        weight -= share;
        site->weight -= share;
        function->next += !site->weight;
    }
    frames->offset = entry;
    stacks_add_exact(g->stacks, frames, depth, weight, calls);
}

static void read_path(struct graph *g)
{
    const struct sim_path *counted = &g->reader.entry.path;
    const struct path *parent = map_find(&g->paths, &counted->parent, sizeof(counted->parent));
    struct path *path = MAP_GET(&g->scratch, &g->paths, counted->id, struct path);

    if (path)
        *path = (struct path){g->reader.frame,
                              parent,
                              counted->is_folded != 0,
                              g->stacks->thread,
                              path->weight + (uint64_t)MAX(counted->cost, 0),
                              path->calls + counted->calls};
}

static int heaviest_first(const void *a, const void *b)
{
    const struct path *x = *(const struct path *const *)a, *y = *(const struct path *const *)b;

    return (x->weight < y->weight) - (x->weight > y->weight);
}

static void add_path(struct graph *g, const struct path *path)
{
    struct frame frames[MAX_FRAMES + 2];
    size_t depth = 0;

    g->stacks->thread = path->thread;
    for (const struct path *each = path; each && depth <= MAX_FRAMES; each = each->parent) {
        frames[depth++] = each->frame;
        if (each->is_folded)
            frames[depth++] = (struct frame){g->folded, 0};
    }
    deal_out(g, frames, depth, path->weight, path->calls);
}

/* Should a profile's memory run short, the stacks that it cuts short are then the lightest. */
static void add_paths_by_weight(struct graph *g)
{
    VEC(const struct path *) paths = {0};

    VEC_FOR (entry, &g->paths.entries)
        VEC_ADD(&g->scratch, &paths, (*entry)->value);
    if (paths.count)
        qsort((void *)paths.items, paths.count, sizeof(*paths.items), heaviest_first);
    for (size_t i = 0; i < paths.count; i++)
        add_path(g, paths.items[i]);
}

static void warn_of_folding(struct recording *r, const struct graph *g)
{
    bool is_folded = false;
    uint64_t weight = 0;

    VEC_FOR (entry, &g->paths.entries) {
        const struct path *path = (*entry)->value;

        is_folded |= path->is_folded;
        weight += path->is_folded ? path->weight : 0;
    }
    if (is_folded)
        VEC_ADD(r->arena, &r->profile->run.warnings,
                arena_printf(r->arena,
                             "a process had more than %d call paths, so the lightest, with %.1f%% "
                             "of the count, have [folded] in place of some callers. Own counts "
                             "and calls are exact, but totals can be too low; record a part with "
                             "--inside",
                             SIM_MAX_PATHS,
                             100.0 * (double)weight / (double)MAX(r->stacks.weight, 1)));
}

void simulator_add_paths(struct recording *r, struct journal journal, const term_vec *terms)
{
    struct graph g = graph_of(r, journal);

    g.folded = ARENA_NEW(r->arena, struct binary);
    if (!g.folded)
        return;
    *g.folded = (struct binary){.arena = r->arena, .kind = BINARY_LABEL, .name = "[folded]"};
    while (read_next(&g, SIM_SITE)) {
        struct site site = {g.reader.frame.offset, site_weight(&g, terms)};
        struct function_sites *function =
            site.weight ? sites_of_function(&g, g.reader.frame) : NULL;

        if (function)
            VEC_ADD(&g.scratch, &function->sites, site);
    }
    for (g.reader.offset = 0; read_next(&g, SIM_PATH);)
        read_path(&g);
    add_paths_by_weight(&g);
    warn_of_folding(r, &g);
    r->arena->failed |= g.scratch.failed;
    arena_free(&g.scratch);
}
