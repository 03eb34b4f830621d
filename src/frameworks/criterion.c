/* Rust's criterion: `cargo bench`, or the binary of one of its targets. */
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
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

/*
 * With --test, a benchmark runs one iteration. With --profile-time it is called with 1, 2, 4 and so
 * on until a second has passed, which a fast clock makes two milliseconds.
 */
static int prepare(struct invocation *command, struct error *error)
{
    bool runs_once = !command->has_steady_clock || invocation_find(command, "--test");
    const char *mode = runs_once ? "--test" : "--profile-time=1";

    command->clock_speed = runs_once ? 1 : 500;
    invocation_set(command, "LD_BIND_NOW", "1");
    /* Without a folder for its results, criterion runs `cargo metadata` to find one. */
    command->scratch_variable = arena_join(command->arena, MARK_START, "", MARK_END);
    if (invocation_find(command, "--profile-time*"))
        return ERROR(error, EINVAL,
                     "leave out criterion's --profile-time, as hwcount chooses the iterations");
    if (invocation_find(command, "--test"))
        mode = "";
    if (!is_cargo_bench(command)) {
        if (!invocation_find(command, "--bench"))
            invocation_append(command, "--bench");
        if (*mode)
            invocation_append(command, mode);
        return 0;
    }

    /* cargo also runs each library's own tests, which have no benchmarks of criterion's. */
    size_t at = invocation_find(command, "bench") + 1;
    command->is_build_tool = true;
    invocation_insert(
        command, at,
        arena_printf(command->arena,
                     "target.'cfg(all())'.runner = ['sh', '-c', '''grep -qaF " MARK_START
                     "\"\"" MARK_END " \"$1\" || exit 0; " SIMULATE_IN_SHELL " %s''', '-']",
                     mode));
    invocation_insert(command, at, "--config");
    return 0;
}

/* The calls of one benchmark's function, in one process. */
struct calls {
    const char *line; /* The line of the output that names it. */
    struct segment *last_begin, *last_end;
    unsigned count;
};

#define TESTING "Testing "
#define PROFILING "Benchmarking "
#define PROFILED ": Complete (Analysis Disabled)"

/* Returns the line "Testing NAME" before the segment's mark, or else the one that ends profiling
 * after it. */
static const char *line_of(const struct findings *f, const struct segment *segment)
{
    const char *here = findings_output_after(f, segment);
    const char *profiled = strstr(here, PROFILED);

    for (const char *at = profiled ? profiled : here; at-- > f->output;)
        if (text_starts_with(at, profiled ? PROFILING : TESTING) &&
            (profiled || at == f->output || at[-1] == '\n'))
            return at;
    return NULL;
}

/* Gives a benchmark what its last call has timed. */
static void add_benchmark(struct findings *f, const struct calls *calls)
{
    bool is_test = text_starts_with(calls->line, TESTING);
    const char *name = calls->line + (is_test ? strlen(TESTING) : strlen(PROFILING));
    size_t length = is_test ? strcspn(name, "\n") : (size_t)(strstr(name, PROFILED) - name);
    size_t benchmark = findings_add(f, arena_copy(f->arena, name, length),
                                    is_test ? 1 : UINT64_C(1) << MIN(calls->count - 1, 62));
    VEC(struct segment *) readings = {0};

    for (struct segment *each = calls->last_begin; each < calls->last_end; each++)
        if (each->pid == calls->last_begin->pid && each->mark == SIM_MARK_CLOCK)
            VEC_ADD(f->arena, &readings, each);

    /* iter_custom() leaves the timing to the benchmark, which may not read the clock at all. */
    size_t outer = readings.count >= 4;
    bool is_timed = false;

    if (readings.count < 2)
        return;

    /* Between batches the clock stops. The stack pointer tells that from the benchmark's own
     * readings. */
    const char *starts = readings.items[outer]->text,
               *stops = readings.items[readings.count - 1 - outer]->text;
    for (size_t i = outer; i + outer < readings.count; i++) {
        segment_give(readings.items[i], benchmark, is_timed);
        is_timed ^= strcmp(readings.items[i]->text, is_timed ? stops : starts) == 0;
    }
}

static int gather(struct findings *f, struct error *error)
{
    struct calls calls = {0};

    (void)error;
    VEC_FOR (segment, &f->segments.list) {
        const char *line = segment->mark == SIM_MARK_BEGIN ? line_of(f, segment) : NULL;

        if (line && calls.line && line != calls.line)
            add_benchmark(f, &calls);
        if (line)
            calls =
                (struct calls){line, segment, segment, line == calls.line ? calls.count + 1 : 1};
        if (segment->mark == SIM_MARK_END)
            calls.last_end = segment;
    }
    if (calls.line)
        add_benchmark(f, &calls);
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
