/* The benchmarks of Go's package testing: `go test -bench`, or a binary from `go test -c`. */
#include <stdlib.h>
#include <string.h>

#include "frameworks/framework.h"

/*
 * The timer's functions read the memory statistics, so the count runs from a return to an entry.
 * runN() runs a benchmark once with a number of iterations; the first time, with 1, is the warm-up.
 */
static const struct hook hooks[] = {
    {"testing.(*B).StartTimer", .at_return = {SIM_OPEN}},
    {"testing.(*B).StopTimer", {SIM_CLOSE}},
    {"testing.(*B).ResetTimer", .at_return = {SIM_NO_CHANGE, SIM_MARK_ZERO}},
    {"testing.(*B).runN", .at_return = {SIM_CLOSE, SIM_MARK_END}},
    {0},
};

static bool is_go_test(const struct invocation *command)
{
    return invocation_runs(command, "go") &&
           invocation_find(command, "test") == command->program_at + 1;
}

/* Returns the position of a flag of the package testing, in any of the ways to write it; or 0. */
static size_t find_flag(const struct invocation *command, const char *name)
{
    static const char *const forms[] = {"-%s",    "-%s=*",     "--%s",
                                        "--%s=*", "-*test.%s", "-*test.%s=*"};
    size_t at = 0;

    for (size_t i = 0; i < ARRAY_SIZE(forms) && !at; i++) {
        const char *mark = strstr(forms[i], "%s");

        at = invocation_find(command,
                             arena_printf(command->arena, "%.*s%s%s", (int)(mark - forms[i]),
                                          forms[i], name, mark + 2));
    }
    return at;
}

static bool recognises(const struct invocation *command)
{
    return find_flag(command, "bench") &&
           (is_go_test(command) || file_holds(command->program, "test.bench", "time"));
}

static bool has_fixed_iterations(const struct invocation *command)
{
    size_t at = find_flag(command, "benchtime");
    bool is_apart = at && !strchr(command->words.items[at], '=') && at + 1 < command->words.count;
    const char *value = at ? command->words.items[at + is_apart] : "";

    return *value && value[strlen(value) - 1] == 'x';
}

static int prepare(struct invocation *command, struct error *error)
{
    /* The flags go last, where they win; but whatever follows -args is the program's own. */
    size_t at = is_go_test(command) ? invocation_find(command, "-args") : 0;
    string_vec flags = {0};

    (void)error;
    if (!find_flag(command, "bench"))
        VEC_ADD(command->arena, &flags, "-test.bench=.");
    if (!find_flag(command, "run"))
        VEC_ADD(command->arena, &flags, "-test.run=^$");
    /* In half a millisecond, no loop allocates enough to start a collection. */
    if (!has_fixed_iterations(command))
        VEC_ADD(command->arena, &flags,
                command->has_steady_clock ? "-test.benchtime=500us" : "-test.benchtime=4x");
    VEC_ADD(command->arena, &flags, "-test.count=1");
    VEC_ADD(command->arena, &flags, "-test.cpu=1");
    /* A name and its figures then stand on one line, whatever the benchmark prints. */
    VEC_ADD(command->arena, &flags, "-test.v=true");
    VEC_FOR (flag, &flags)
        invocation_insert(command, at ? at++ : command->words.count, *flag);
    invocation_set(command, "GOMAXPROCS", "1");
    if (!is_go_test(command))
        return 0;
    /* Each binary is copied, since it must outlast the run for its functions to be named. */
    command->is_build_tool = true;
    command->scratch_variable = "HWCOUNT_SCRATCH";
    invocation_insert(
        command, command->program_at + 2,
        "-exec=sh -c 'copy=$(mktemp -d \"$HWCOUNT_SCRATCH/XXXXXX\")/${1##*/} && "
        "cp \"$1\" \"$copy\" && shift && set -- \"$copy\" \"$@\" && " SIMULATE_IN_SHELL "' -");
    return 0;
}

/* Returns the next line such as "BenchmarkParse/small  4  120 ns/op", or NULL. */
static const char *next_result(const char *text, uint64_t *iterations)
{
    for (; (text = strstr(text, "Benchmark")); text++) {
        const char *rest = text + strcspn(text, " \t\n");
        char *end;

        rest += strspn(rest, " ");
        if (*rest != '\t')
            continue;
        rest += strspn(rest, " \t");
        *iterations = strtoull(rest, &end, 10);
        if (*rest != '\n' && *iterations && *end == '\t')
            return text;
    }
    return NULL;
}

/* Of the runs that end before one result is printed, the last is the one that it is about. */
static int gather(struct findings *f, struct error *error)
{
    struct segment *earlier = NULL;
    const char *earlier_line = NULL;

    (void)error;
    VEC_FOR (segment, &f->segments.list) {
        uint64_t iterations;
        const char *line = segment->mark == SIM_MARK_END
                               ? next_result(findings_output_after(f, segment), &iterations)
                               : NULL;

        if (!line)
            continue;
        if (line == earlier_line) {
            segment_give(segment, earlier->benchmark, 1);
            earlier->weight = 0;
        } else {
            segment_give(
                segment,
                findings_add(f, arena_copy(f->arena, line, strcspn(line, " \t")), iterations), 1);
        }
        earlier = segment;
        earlier_line = line;
    }
    return 0;
}

const struct framework go_framework = {
    .name = "go",
    .recognises = recognises,
    .prepare = prepare,
    .hooks = hooks,
    .gather = gather,
    .remedy = "check the pattern of -bench, and leave out -json",
};
