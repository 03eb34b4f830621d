/* Google Benchmark, linked as a shared or a static library. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "frameworks/framework.h"

/* The library reads its clocks in these functions, so the count runs from a return to an entry. */
static const struct hook hooks[] = {
    {"_ZN9benchmark5State16StartKeepRunningEv", {SIM_LEAVE, SIM_MARK_BEGIN}, {SIM_JOIN}},
    {"_ZN9benchmark5State11PauseTimingEv", {SIM_LEAVE}},
    {"_ZN9benchmark5State12ResumeTimingEv", .at_return = {SIM_JOIN}},
    {"_ZN9benchmark5State17FinishKeepRunningEv", {SIM_LEAVE, SIM_MARK_END}},
    {0},
};

/* The first text is in a program that uses the shared library, and the second in the library. */
static bool recognises(const struct invocation *command)
{
    return file_holds(command->program, "_ZN9benchmark10", "Initialize") ||
           file_holds(command->program, "[--benchmark_", "list_tests=");
}

/* The only number that every version can be told to run is one. The first repetition warms up. */
static int prepare(struct invocation *command, struct error *error)
{
    (void)error;
    invocation_append(command, command->has_steady_clock ? "--benchmark_min_time=0.001"
                                                         : "--benchmark_min_time=0");
    /* New versions complain of a time without a unit, and old ones refuse one with it. */
    invocation_append(command, "--v=-1");
    invocation_append(command, "--benchmark_repetitions=2");
    invocation_append(command, "--benchmark_report_aggregates_only=false");
    invocation_append(command, "--benchmark_display_aggregates_only=false");
    invocation_append(command, "--benchmark_format=json");
    invocation_set(command, "LD_BIND_NOW", "1");
    return 0;
}

/*
 * Returns what follows a key in the benchmark's object that `from` lies in, or NULL. The report is
 * read piece by piece, since the program may print between its objects, and a counter may be NaN.
 */
static const char *value_of(struct arena *arena, const char *from, const char *key)
{
    const char *quoted = arena_printf(arena, "\"%s\": ", key);
    const char *end = strstr(from, "\n    }");
    const char *found =
        memmem(from, end ? (size_t)(end - from) : strlen(from), quoted, strlen(quoted));

    return found ? found + strlen(quoted) : NULL;
}

static const char *text_of(struct arena *arena, const char *from, const char *key)
{
    const char *value = value_of(arena, from, key);
    json_t *json = value ? json_loadb(value, strcspn(value, "\n"),
                                      JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL)
                         : NULL;
    const char *text = arena_keep(arena, json_string_value(json));

    json_decref(json);
    return text ? text : "";
}

/* A benchmark that reports only its means does not say how many iterations it made. */
static uint64_t iterations_of(struct arena *arena, const char *object, const char *name)
{
    static const char fixed[] = "/iterations:";
    const char *reported = value_of(arena, object, "iterations");
    const char *threads = value_of(arena, object, "threads");
    const char *in_name = strstr(name, fixed);

    if (strcmp(text_of(arena, object, "run_type"), "iteration") == 0)
        return reported ? strtoull(reported, NULL, 10) : 0;
    if (strstr(name, "/min_time:"))
        return 0;
    return (in_name ? strtoull(in_name + strlen(fixed), NULL, 10) : 1) *
           (threads ? strtoull(threads, NULL, 10) : 1);
}

static int refuse_benchmark(const char *name, const char *why, struct error *error)
{
    int rc = ERROR(error, ENODATA, "the benchmark %s %s", name, why);

    error_hint(error, "--benchmark_filter=-PATTERN after the program leaves it out");
    return rc;
}

static const char *report_after(const struct findings *f, const struct segment *segment)
{
    return strstr(findings_output_after(f, segment), "\"run_name\": ");
}

/* `last` ends the last trial of a benchmark, in which each of its threads left such a mark. */
static int add_benchmark(struct findings *f, struct segment *last, struct error *error)
{
    const char *object = report_after(f, last);
    const char *name = text_of(f->arena, object, "run_name");
    uint64_t iterations = iterations_of(f->arena, object, name);

    if (value_of(f->arena, object, "skipped"))
        return 0;
    if (!iterations)
        return refuse_benchmark(name, "does not report its iterations", error);

    size_t benchmark = findings_add(f, name, iterations);
    for (struct segment *each = last + 1;
         each-- > f->segments.list.items && each->mark == SIM_MARK_END;)
        segment_give(each, benchmark, 1);
    return 0;
}

static int gather(struct findings *f, struct error *error)
{
    struct segment *pending = NULL;
    int rc;

    for (const char *object = f->output; (object = strstr(object, "\"run_name\": ")); object++)
        if (value_of(f->arena, object, "error_occurred"))
            return refuse_benchmark(
                text_of(f->arena, object, "run_name"),
                arena_join(f->arena, "failed", ": ", text_of(f->arena, object, "error_message")),
                error);
    VEC_FOR (segment, &f->segments.list) {
        if (segment->mark != SIM_MARK_END || !report_after(f, segment))
            continue;
        if (pending && report_after(f, pending) != report_after(f, segment) &&
            (rc = add_benchmark(f, pending, error)) < 0)
            return rc;
        pending = segment;
    }
    return pending ? add_benchmark(f, pending, error) : 0;
}

const struct framework google_benchmark_framework = {
    .name = "google-benchmark",
    .recognises = recognises,
    .prepare = prepare,
    .hooks = hooks,
    .gather = gather,
    .remedy = "check any --benchmark_filter, and let main() leave the reporter to the library",
};
