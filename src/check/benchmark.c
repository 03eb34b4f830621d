#include "check/benchmark.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyze/conditions.h"
#include "check/defines.h"
#include "check/measure.h"
#include "check/warnings.h"
#include "format/escape.h"
#include "format/json.h"
#include "format/write_all.h"
#include "saved/suite.h"

enum { ERROR_LINES_SHOWN = 8 };

static bool has_same_line(const struct benchmark_job *job)
{
    return job->old && texts_equal(job->old->definition, job->line->definition);
}

static int prepare(const struct benchmark_context *context, const struct benchmark_job *job,
                   struct check_setup *setup, struct plan *plan, struct error *error)
{
    struct arena *arena = context->machine->arena;
    const struct benchmark *old = job->old;
    const struct option_sources sources = {
        .command = job->line->command,
        .baseline = old ? &old->checked.result : NULL,
        .updates = context->updates,
        .given = context->options,
        .is_in_suite = true,
        .has_same_line = has_same_line(job),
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

    /* If only the baseline is at fault, this one benchmark fails and the others still run. */
    if (prepare(context, job, &setup, &plan, error) < 0)
        return prepare(context, &without_baseline, &setup, &plan, error);
    job->is_simulated = plan_pass_kind(&plan, 0) == PASS_SIMULATOR;
    job->input = setup.options.run.input;
    return 0;
}

static bool needs_new_entry(const struct benchmark_job *job)
{
    const struct check_result *checked = &job->benchmark.checked;

    if (!has_same_line(job) || !checked->comparisons.count)
        return true;

    const struct run_info *old = &job->old->checked.result.run;
    const struct run_info *newer = &checked->result.run;
    return check_has_moved(&job->old->checked.result, &checked->result) ||
           engines_differ(old, newer) || old->stability != newer->stability ||
           exit_status_of(old->exit) != exit_status_of(newer->exit) || !old->variables.count ||
           !old->runs_with_survivors != !newer->runs_with_survivors ||
           !lists_equal(&old->options, &newer->options) ||
           !lists_equal(&old->command, &newer->command) ||
           !lists_equal(&job->old->defines, &job->benchmark.defines);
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

/* Fills in the rest of job->benchmark, and job->new_entry. */
static int measure_benchmark(const struct benchmark_context *context, struct benchmark_job *job,
                             struct error *error)
{
    struct arena *arena = context->machine->arena;
    struct benchmark *benchmark = &job->benchmark;
    struct check_result *checked = &benchmark->checked;
    struct check_setup setup;
    struct plan plan;
    int rc;

    if ((rc = prepare(context, job, &setup, &plan, error)) < 0 ||
        (rc = check_accept_baseline(arena, &setup.task, error)) < 0 ||
        (rc = measure_in_own_runner(context, &plan, &setup, checked, error)) < 0)
        return rc;
    defines_conceal_in_result(arena, job->line, &checked->result);
    if ((rc = check_conclude(arena, &setup.task, checked, error)) < 0)
        return rc;
    benchmark->has_result = true;
    benchmark->verdict = job->old ? benchmark_verdict_of(checked) : BENCHMARK_NEW;
    checked->is_updated = context->updates && needs_new_entry(job);
    if (checked->is_updated)
        job->new_entry = entry_of(arena, benchmark);
    check_add_warnings(arena, &setup.task, checked);
    if (job->old && job->old->definition && !has_same_line(job) && !context->updates)
        VEC_ADD(arena, &checked->result.run.warnings,
                arena_printf(arena, "its line has changed since the baseline, in which it was: %s",
                             job->old->definition));
    return 0;
}

static struct benchmark failure_of(const struct suite_line *line, const char *reason)
{
    return (struct benchmark){.name = line->name,
                              .definition = line->definition,
                              .verdict = BENCHMARK_FAILED,
                              .reason = reason};
}

/* The answer is the benchmark's JSON, then a zero byte, then that of any new entry. */
static int write_answer(struct arena *arena, const struct benchmark_job *job, int fd)
{
    const char *benchmark = json_of(arena, &job->benchmark);
    const char *entry = job->new_entry ? job->new_entry : "";

    if (arena->failed || write_all(fd, benchmark, strlen(benchmark) + 1) < 0 ||
        write_all(fd, entry, strlen(entry)) < 0)
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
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

    own.benchmark =
        (struct benchmark){.name = job->line->name, .definition = job->line->definition};
    VEC_FOR (define, &job->line->defines)
        strings_intern(arena, &own.benchmark.defines, escape_to_utf8(arena, define->name));
    if (enter_folder(context->folder, &error) < 0 || measure_benchmark(context, &own, &error) < 0)
        own.benchmark =
            failure_of(job->line, *error.hint ? arena_join(arena, error.message, "; ", error.hint)
                                              : error.message);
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
    size_t length = strlen(output->answer);
    struct error ignored;
    json_error_t fault;
    struct json_reader reader = {.arena = arena, .file = "the answer", .error = &ignored};
    struct node object = {.reader = &reader,
                          .json = document_parse(output->answer, length, 0, &fault)};

    job->benchmark = benchmark_load(&object);
    json_decref(object.json);
    if (length + 1 < output->answer_size)
        job->new_entry = arena_keep(arena, output->answer + length + 1);
    return !reader.has_failed;
}

void benchmark_receive(struct arena *arena, const struct worker_output *output,
                       struct benchmark_job *job)
{
    struct benchmark *benchmark = &job->benchmark;

    if (WIFSIGNALED(output->status))
        *benchmark = failure_of(job->line, arena_printf(arena, "hwcount's worker was killed (%s)",
                                                        strsignal(WTERMSIG(output->status))));
    else if (output->status != 0 || !read_answer(arena, output, job))
        *benchmark = failure_of(job->line, "hwcount's worker gave no result; is memory short?");
    if (benchmark->verdict != BENCHMARK_FAILED)
        return;
    job->new_entry = NULL;
    if (*output->errors)
        benchmark->reason = arena_printf(arena, "%s. Standard error ended with:\n%s",
                                         benchmark->reason, last_lines(output->errors));
    benchmark->reason = defines_conceal(arena, &job->line->defines, benchmark->reason);
}
