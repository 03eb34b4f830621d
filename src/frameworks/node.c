/* tinybench, and vitest, which runs its benchmarks with that. plugins/hwcount-node.cjs does the
 * work. */
#include "frameworks/node.h"

#include "base/text.h"
#include "frameworks/framework.h"

/*
 * When V8 compiles a function or collects garbage depends on the clock and on its threads, and
 * either would land in some benchmark's count. So scripts stay in its interpreter, as under
 * CodSpeed, whose plug-ins need the last two. NODE_OPTIONS refuses most of these.
 */
#define FLAGS                                                                                      \
    "--predictable --hash-seed=1 --no-opt --no-maglev --no-sparkplug --no-flush-bytecode "         \
    "--no-lazy-feedback-allocation --min-semi-space-size=16 --expose-gc --allow-natives-syntax"

static bool runs_node(const struct invocation *command)
{
    return invocation_runs(command, "node") || invocation_runs(command, "nodejs");
}

void node_add_flags(struct invocation *command)
{
    word_vec flags = word_split(command->arena, word_of(FLAGS), " ");
    size_t at = command->program_at + 1;

    VEC_FOR (flag, &flags)
        if (runs_node(command))
            invocation_insert(command, at++, flag->text);
}

static int prepare(struct invocation *command, struct error *error)
{
    (void)error;
    command->options = SIM_MODELS_LATER;
    invocation_set(command, "HWCOUNT_LOOP_NS", command->has_steady_clock ? "1000000" : "0");
    command->kills_workers = true;
    node_add_flags(command);
    invocation_set(command, "HWCOUNT_NODE_FLAGS", FLAGS);
    invocation_extend(
        command, "NODE_OPTIONS", " ",
        arena_printf(command->arena, "--require \"%s/hwcount-node.cjs\"", command->plugins));
    return 0;
}

static bool recognises_tinybench(const struct invocation *command)
{
    if (!runs_node(command) && !invocation_runs(command, "tsx") && !invocation_find(command, "tsx"))
        return false;
    for (size_t i = command->program_at + 1; i < command->words.count; i++)
        if (file_holds(command->words.items[i], "tinybench", "'") ||
            file_holds(command->words.items[i], "tinybench", "\""))
            return true;
    return false;
}

static bool recognises_vitest(const struct invocation *command)
{
    bool runs_vitest = invocation_runs(command, "vitest") || invocation_find(command, "vitest") ||
                       invocation_find(command, "*/vitest") ||
                       invocation_find(command, "*/vitest.mjs");

    return runs_vitest && invocation_find(command, "bench");
}

static int prepare_vitest(struct invocation *command, struct error *error)
{
    /* On a terminal it would wait for files to change. */
    if (invocation_find(command, "bench") && !invocation_find(command, "--run"))
        invocation_append(command, "--run");
    return prepare(command, error);
}

const struct framework tinybench_framework = {
    .name = "tinybench",
    .recognises = recognises_tinybench,
    .prepare = prepare,
    .runs_scripts = true,
    .gather = findings_gather_dumps,
    .remedy = "the script must run a Bench of tinybench, in Node 18.19 or later",
};

const struct framework vitest_framework = {
    .name = "vitest",
    .recognises = recognises_vitest,
    .prepare = prepare_vitest,
    .runs_scripts = true,
    .gather = findings_gather_dumps,
    .remedy = "check any filter, and use Node 18.19 or later",
};
