/* Frameworks that are recognised only so that the count of their whole run is not taken for theirs.
 */
#include "frameworks/framework.h"

/* This template is compiled only where a program has a BENCHMARK. */
static bool recognises_catch2(const struct invocation *command)
{
    return !invocation_find(command, "--skip-benchmarks") &&
           file_holds(command->program, "Benchmark6Detail17Benchmark", "Function5modelIZ");
}

static bool recognises_jmh(const struct invocation *command)
{
    size_t jar = invocation_find(command, "-jar");

    if (!invocation_runs(command, "java"))
        return false;
    return invocation_find(command, "org.openjdk.jmh.Main") ||
           (jar && jar + 1 < command->words.count &&
            file_holds(command->words.items[jar + 1], "META-INF/", "BenchmarkList"));
}

const struct framework catch2_framework = {
    .name = "catch2",
    .recognises = recognises_catch2,
    .refusal =
        "Catch2 chooses the number of its iterations by the clock, and does not report where "
        "they begin; count the function that a benchmark calls, with --inside FUNCTION "
        "--per-call",
};

const struct framework jmh_framework = {
    .name = "jmh",
    .recognises = recognises_jmh,
    .refusal = "JMH times compiled code that has no symbols, in a JVM of its own; give JMH a fixed "
               "amount of work, with -bm ss -wi 0 -i 1 -bs COUNT, and give hwcount --no-benchmarks",
};
