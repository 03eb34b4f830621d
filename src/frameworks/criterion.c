/* Rust's criterion: `cargo bench`, or the binary of one of its targets. */
#include <string.h>

#include "frameworks/framework.h"

#define MARK_START "CRITERION_"
#define MARK_END "HOME"

/*
 * Bencher::iter() and its kin are never inlined, but they hold the set-up of iter_batched() too.
 * Each reads the clock as it begins and as it ends, and once more on each side of what it times.
 */
static const struct hook hooks[] = {
    {"*9criterion*Bencher*iter*", {SIM_NO_CHANGE, SIM_MARK_BEGIN}, {SIM_NO_CHANGE, SIM_MARK_END}},
    {"*clock_gettime*", {SIM_LEAVE, SIM_MARK_CLOCK}, {SIM_JOIN}},
    {0},
};

static bool is_cargo_bench(const struct invocation *command)
{
    return invocation_runs(command, "cargo") && invocation_find(command, "bench");
}

static bool recognises(const struct invocation *command)
{
    return (is_cargo_bench(command) && !invocation_find(command, "--no-run")) ||
           file_holds(command->program, MARK_START, MARK_END);
}

static int prepare(struct invocation *command, struct error *error)
{
    (void)error;
    invocation_set(command, "LD_BIND_NOW", "1");
    /* Without a folder for its results, criterion runs `cargo metadata` to find one. */
    command->scratch_variable = arena_join(command->arena, MARK_START, "", MARK_END);
    if (!is_cargo_bench(command)) {
        /* This runs each benchmark for one iteration. */
        if (!invocation_find(command, "--test"))
            invocation_append(command, "--test");
        return 0;
    }

    /* cargo also runs each library's own tests, which have no benchmarks of criterion's. */
    size_t at = invocation_find(command, "bench") + 1;
    command->is_build_tool = true;
    invocation_insert(command, at,
                      "target.'cfg(all())'.runner = ['sh', '-c', '''grep -qaF " MARK_START
                      "\"\"" MARK_END " \"$1\" || exit 0; " SIMULATE_IN_SHELL " --test''', '-']");
    invocation_insert(command, at, "--config");
    return 0;
}

/* Returns the name in the last line "Testing NAME" before the segment's mark, or NULL. */
static const char *name_before(const struct findings *f, const struct segment *segment)
{
    static const char lead[] = "Testing ";

    for (const char *at = findings_output_after(f, segment); at-- > f->output;)
        if ((at == f->output || at[-1] == '\n') && strncmp(at, lead, strlen(lead)) == 0)
            return at + strlen(lead);
    return NULL;
}

/* Gives a benchmark what lies between the second reading of the clock and the last but one. */
static void add_benchmark(struct findings *f, const char *name, struct segment *begin,
                          const struct segment *end)
{
    size_t benchmark = findings_add(f, arena_copy(f->arena, name, strcspn(name, "\n")), 1);
    VEC(struct segment *) readings = {0};

    for (struct segment *each = begin; each < end; each++)
        if (each->pid == begin->pid && each->mark == SIM_MARK_CLOCK)
            VEC_ADD(f->arena, &readings, each);

    /* iter_custom() leaves the timing to the benchmark, which may not read the clock at all. */
    size_t outer = readings.count >= 4;
    for (size_t i = 1 + outer; i + outer < readings.count; i++)
        segment_give(readings.items[i], benchmark, 1);
}

static int gather(struct findings *f, struct error *error)
{
    struct segment *begin = NULL;
    struct segment *end = NULL;
    const char *current = NULL;

    (void)error;
    VEC_FOR (segment, &f->segments.list) {
        const char *name = segment->mark == SIM_MARK_BEGIN ? name_before(f, segment) : NULL;

        if (name && name != current) {
            if (current)
                add_benchmark(f, current, begin, end);
            current = name;
            begin = end = segment;
        }
        if (segment->mark == SIM_MARK_END)
            end = segment;
    }
    if (current)
        add_benchmark(f, current, begin, end);
    return 0;
}

const struct framework criterion_framework = {
    .name = "criterion",
    .recognises = recognises,
    .prepare = prepare,
    .hooks = hooks,
    .gather = gather,
    .remedy = "check any filter, and that the target uses criterion, with harness = false",
};
