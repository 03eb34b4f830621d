#include "check/benchmark.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyze/conditions.h"
#include "check/defines.h"
#include "check/framework.h"
#include "check/measure.h"
#include "check/warnings.h"
#include "format/escape.h"
#include "format/json.h"
#include "format/write_all.h"
#include "saved/suite.h"

enum { ERROR_LINES_SHOWN = 8 };

static bool has_same_line(const struct benchmark *old, const struct suite_line *line)
{
    return old && texts_equal(old->definition, line->definition);
}

/* The entries of a framework's benchmarks are put together again, as one result of the command. */
static const struct result *baseline_of(const struct benchmark_context *context,
                                        const struct benchmark_job *job)
{
    struct arena *arena = context->machine->arena;

    if (!job->old || !job->old->line)
        return job->old ? &job->old->checked.result : NULL;

    benchmark_vec entries = suite_baseline_of_line(context->baseline, job->line->name);
    struct result *whole = ARENA_NEW(arena, struct result);

    VEC_FOR (entry, &entries)
        if (whole && (*entry)->line)
            framework_join(arena, whole, benchmark_name_in_line(*entry), &(*entry)->checked.result);
    if (whole)
        counts_index_regions(arena, &whole->counts);
    return whole;
}

static int prepare(const struct benchmark_context *context, const struct benchmark_job *job,
                   struct check_setup *setup, struct plan *plan, struct error *error)
{
    struct arena *arena = context->machine->arena;
    const struct benchmark *old = job->old;
    const struct option_sources sources = {
        .command = job->line->command,
        .baseline = baseline_of(context, job),
        .updates = context->updates,
        .given = context->options,
        .is_in_suite = true,
        .has_same_line = has_same_line(old, job->line),
        .line = job->line->options,
        .old_line = suite_line_options(arena, old ? old->definition : NULL)};
    int rc = check_choose_options(context->machine, &sources, setup, error);

    return rc < 0 ? rc : measure_plan(context->machine, &setup->options, plan, error);
}

int benchmark_vet(const struct benchmark_context *context, struct benchmark_job *job,
                  struct error *error)
{
    struct benchmark_job without_baseline = {.line = job->line};
    struct check_setup setup;
    struct plan plan;

    job->has_framework = job->old && job->old->line;
    /* If only the baseline is at fault, this one benchmark fails and the others still run. */
    if (prepare(context, job, &setup, &plan, error) < 0)
        return prepare(context, &without_baseline, &setup, &plan, error);
    job->is_simulated = plan_pass_kind(&plan, 0) == PASS_SIMULATOR;
    job->input = setup.options.run.input;
    job->has_framework = setup.options.run.framework;
    return 0;
}

static bool needs_new_entry(const struct benchmark *entry, const struct benchmark *measured)
{
    const struct check_result *checked = &measured->checked;

    if (!entry || !texts_equal(entry->definition, measured->definition) ||
        !checked->comparisons.count)
        return true;

    const struct run_info *old = &entry->checked.result.run;
    const struct run_info *newer = &checked->result.run;
    return check_has_moved(&entry->checked.result, &checked->result) ||
           engines_differ(old, newer) || old->stability != newer->stability ||
           old->engine.turn_length != newer->engine.turn_length ||
           old->engine.samples_time != newer->engine.samples_time ||
           old->is_per_call != newer->is_per_call ||
           exit_status_of(old->exit) != exit_status_of(newer->exit) || !old->variables.count ||
           !old->runs_with_survivors != !newer->runs_with_survivors ||
           !lists_equal(&old->options, &newer->options) ||
           !lists_equal(&old->command, &newer->command) ||
           !lists_equal(&entry->defines, &measured->defines);
}

/* Returns the benchmark's JSON, on one line. */
static const char *json_of(struct arena *arena, const struct benchmark *benchmark)
{
    struct report_buffer out;

    if (!report_open(&out, arena, (struct terminal_style){0})) {
        arena->failed = true;
        return "";
    }
    document_print(&out, benchmark_object(arena, benchmark), true);
    arena->failed |= !report_finish(&out);

    const char *text = arena->failed ? "" : arena_copy(arena, out.text, out.length);
    report_free(&out);
    return text;
}

static const char *entry_of(struct arena *arena, const struct benchmark *measured)
{
    return json_of(arena, &(struct benchmark){.name = measured->name,
                                              .line = measured->line,
                                              .definition = measured->definition,
                                              .defines = measured->defines,
                                              .has_result = true,
                                              .checked.result = measured->checked.result});
}

static int measure_in_own_runner(const struct benchmark_context *context, const struct plan *plan,
                                 struct check_setup *setup, struct check_result *checked,
                                 struct error *error)
{
    struct runner runner;
    int rc = runner_open(&runner, context->machine, context->arguments, error);

    if (rc < 0)
        return rc;
    setup->options.run.ends_on_signal = true;
    rc = check_measure(&runner, plan, setup, checked, error);
    runner_close(&runner);
    return rc;
}

/* Judges `benchmark`, which has its result, against its entry or NULL. */
static int add_outcome(struct arena *arena, const struct check_task *task,
                       const struct benchmark *old, struct benchmark benchmark,
                       struct benchmark_job *job, struct error *error)
{
    struct check_result *checked = &benchmark.checked;
    const char *new_entry = NULL;
    int rc = check_conclude(arena, task, checked, error);

    if (rc < 0)
        return rc;
    benchmark.verdict = old ? benchmark_verdict_of(checked) : BENCHMARK_NEW;
    checked->is_updated = task->updates && needs_new_entry(old, &benchmark);
    if (checked->is_updated)
        new_entry = entry_of(arena, &benchmark);
    check_add_warnings(arena, task, checked);
    if (old && old->definition && !has_same_line(old, job->line) && !task->updates)
        VEC_ADD(arena, &checked->result.run.warnings,
                arena_printf(arena, "its line has changed since the baseline, in which it was: %s",
                             old->definition));
    VEC_ADD(arena, &job->outcomes, (struct benchmark_outcome){benchmark, new_entry});
    return 0;
}

static int add_framework_outcomes(const struct benchmark_context *context,
                                  const struct check_task *task, const struct benchmark *whole,
                                  struct benchmark_job *job, struct error *error)
{
    struct arena *arena = context->machine->arena;
    string_vec names = limit_names_of(arena, &whole->checked.result);
    int rc = task->updates ? limits_check_names(&task->own_limits, &names, "this run", error) : 0;

    VEC_FOR (row, &whole->checked.result.counts.regions) {
        struct benchmark benchmark = *whole;

        benchmark.line = whole->name;
        benchmark.name = arena_join(arena, whole->name, "/",
                                    defines_conceal(arena, &job->line->defines, row->name));
        benchmark.checked.result = framework_split(&whole->checked.result, row);

        const struct benchmark *old = suite_baseline_find(context->baseline, benchmark.name);
        struct check_task own =
            framework_task(arena, task, row->name, old ? &old->checked.result : NULL);

        if (rc < 0 || (rc = add_outcome(arena, &own, old, benchmark, job, error)) < 0)
            return rc;
    }
    return rc;
}

static int measure_line(const struct benchmark_context *context, struct benchmark_job *job,
                        struct error *error)
{
    struct arena *arena = context->machine->arena;
    struct benchmark benchmark = {
        .name = job->line->name, .definition = job->line->definition, .has_result = true};
    struct check_setup setup;
    struct plan plan;
    int rc;

    VEC_FOR (define, &job->line->defines)
        strings_intern(arena, &benchmark.defines, escape_to_utf8(arena, define->name));
    if ((rc = prepare(context, job, &setup, &plan, error)) < 0 ||
        (rc = check_accept_baseline(arena, &setup.task, error)) < 0 ||
        (rc = measure_in_own_runner(context, &plan, &setup, &benchmark.checked, error)) < 0)
        return rc;
    defines_conceal_in_result(arena, job->line, &benchmark.checked.result);
    if (benchmark.checked.result.counts.are_benchmarks)
        return add_framework_outcomes(context, &setup.task, &benchmark, job, error);
    if (job->old && job->old->line) {
        setup.task.baseline = NULL;
        return add_outcome(arena, &setup.task, NULL, benchmark, job, error);
    }
    return add_outcome(arena, &setup.task, job->old, benchmark, job, error);
}

static void fail(struct arena *arena, struct benchmark_job *job, const char *reason)
{
    job->outcomes.count = 0;
    VEC_ADD(arena, &job->outcomes,
            (struct benchmark_outcome){{.name = job->line->name,
                                        .definition = job->line->definition,
                                        .verdict = BENCHMARK_FAILED,
                                        .reason = reason}});
}

/* For each outcome, the answer has its JSON and that of any new entry, each ended by a zero byte.
 */
static int write_answer(struct arena *arena, const struct benchmark_job *job, int fd)
{
    VEC_FOR (outcome, &job->outcomes) {
        const char *benchmark = json_of(arena, &outcome->benchmark);
        const char *entry = outcome->new_entry ? outcome->new_entry : "";

        if (write_all(fd, benchmark, strlen(benchmark) + 1) < 0 ||
            write_all(fd, entry, strlen(entry) + 1) < 0)
            return EXIT_FAILURE;
    }
    return arena->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int enter_folder(const char *folder, struct error *error)
{
    if (chdir(folder) < 0)
        return ERROR(error, errno, "cannot enter %s: %m", folder);
    /* A shell keeps PWD in step with its folder, and some programs rely on that. */
    return getenv("PWD") && setenv("PWD", folder, true) < 0 ? ERROR_NO_MEMORY(error) : 0;
}

int benchmark_work(const struct benchmark_context *context, const struct benchmark_job *job,
                   int answer_fd)
{
    struct arena *arena = context->machine->arena;
    struct benchmark_job own = *job;
    struct error error = {0};

    if (enter_folder(context->folder, &error) < 0 || measure_line(context, &own, &error) < 0)
        fail(arena, &own,
             *error.hint ? arena_join(arena, error.message, "; ", error.hint) : error.message);
    return write_answer(arena, &own, answer_fd);
}

static const char *last_lines(const char *text)
{
    size_t lines = 0;
    size_t at = strlen(text);

    for (; at; at--)
        if (text[at - 1] == '\n' && text[at] && ++lines == ERROR_LINES_SHOWN)
            break;
    return text + at;
}

static bool read_answer(struct arena *arena, const struct worker_output *output,
                        struct benchmark_job *job)
{
    const char *end = output->answer + output->answer_size;
    struct error ignored;
    json_error_t fault;
    struct json_reader reader = {.arena = arena, .file = "the answer", .error = &ignored};

    for (const char *at = output->answer, *entry; at < end && (entry = at + strlen(at) + 1) < end;
         at = entry + strlen(entry) + 1) {
        struct node object = {.reader = &reader, .json = document_parse(at, strlen(at), 0, &fault)};

        VEC_ADD(arena, &job->outcomes,
                (struct benchmark_outcome){benchmark_load(&object),
                                           *entry ? arena_keep(arena, entry) : NULL});
        json_decref(object.json);
    }
    return job->outcomes.count && !reader.has_failed;
}

void benchmark_fail(struct arena *arena, struct benchmark_job *job, const char *reason)
{
    fail(arena, job, defines_conceal(arena, &job->line->defines, reason));
}

void benchmark_receive(struct arena *arena, const struct worker_output *output,
                       struct benchmark_job *job)
{
    const char *reason;

    if (WIFSIGNALED(output->status))
        reason = arena_printf(arena, "hwcount's worker was killed (%s)",
                              strsignal(WTERMSIG(output->status)));
    else if (output->status != 0 || !read_answer(arena, output, job))
        reason = "hwcount's worker gave no result; is memory short?";
    else
        reason = job->outcomes.items[0].benchmark.reason;
    if (reason && *output->errors)
        reason = arena_printf(arena, "%s. Standard error ended with:\n%s", reason,
                              last_lines(output->errors));
    if (reason)
        benchmark_fail(arena, job, reason);
}
