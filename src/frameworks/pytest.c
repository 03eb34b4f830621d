/* pytest-benchmark and pytest-codspeed. plugins/hwcount_pytest.py does the work. */
#include <fts.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "frameworks/framework.h"

static bool runs_pytest(const struct invocation *command)
{
    size_t module = invocation_find(command, "-m");

    if (invocation_runs(command, "pytest*") || invocation_runs(command, "py.test*"))
        return true;
    return (invocation_runs(command, "python*") || invocation_runs(command, "pypy*")) && module &&
           invocation_find(command, "pytest") == module + 1;
}

/* Does a test in the file take the fixture `benchmark`, or have the mark of that name? */
static bool has_benchmark(const char *path)
{
    static const char *const forms[] = {
        "(benchmark)", "(benchmark,", "(benchmark:",   " benchmark)",
        " benchmark,", " benchmark:", "mark.benchmark"};

    for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
        if (file_holds(path, forms[i], "") && file_holds(path, "def ", "test"))
            return true;
    return false;
}

/* pytest itself looks in no hidden folder, and in none of these. */
static bool is_passed_over(const FTSENT *folder)
{
    return folder->fts_level &&
           (*folder->fts_name == '.' ||
            name_in_list(folder->fts_name, "build,dist,node_modules,site-packages,venv"));
}

static bool any_has_benchmark(char *const *paths)
{
    FTS *tree = fts_open(paths, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    bool is_found = false;

    for (FTSENT *entry; tree && !is_found && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && is_passed_over(entry))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && text_matches_wildcards(entry->fts_name, "*.py"))
            is_found = has_benchmark(entry->fts_path);
    }
    if (tree)
        fts_close(tree);
    return is_found;
}

/* Most runs of pytest have no benchmarks, and are counted whole. */
static bool recognises(const struct invocation *command)
{
    string_vec paths = {0};

    if (!runs_pytest(command) || invocation_find(command, "--benchmark-skip") ||
        invocation_find(command, "--benchmark-disable"))
        return false;
    if (invocation_find(command, "--benchmark-*") || invocation_find(command, "--codspeed"))
        return true;
    for (size_t i = command->program_at + 1; i < command->words.count; i++) {
        const char *word = command->words.items[i];
        const char *test = strstr(word, "::");
        const char *path = test ? arena_copy(command->arena, word, (size_t)(test - word)) : word;

        if (*word != '-' && access(path, R_OK) == 0)
            VEC_ADD(command->arena, &paths, path);
    }
    if (!paths.count)
        VEC_ADD(command->arena, &paths, ".");
    return VEC_ADD(command->arena, &paths, NULL) && any_has_benchmark((char *const *)paths.items);
}

static int prepare(struct invocation *command, struct error *error)
{
    (void)error;
    command->options = SIM_MODELS_LATER;
    invocation_set(command, "HWCOUNT_LOOP_NS", command->has_steady_clock ? "1000000" : "0");
    invocation_extend(command, "PYTHONPATH", ":", command->plugins);
    invocation_extend(command, "PYTEST_PLUGINS", ",", "hwcount_pytest");
    return 0;
}

const struct framework pytest_framework = {
    .name = "pytest-benchmark",
    .recognises = recognises,
    .prepare = prepare,
    .runs_scripts = true,
    .gather = findings_gather_dumps,
    .remedy = "check any -k or -m, and that pytest-benchmark or pytest-codspeed is installed",
};
