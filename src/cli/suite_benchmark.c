#include "cli/suite_benchmark.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyze/conditions.h"
#include "cli/check_steps.h"
#include "format/json.h"
#include "saved/suite.h"

enum { ERROR_LINES_SHOWN = 8 };

/* A benchmark whose line has been parsed and planned. */
struct prepared {
    struct check_options options;
    struct check_task task;
    struct launch launch;
};

static bool has_same_line(const struct benchmark_job *job)
{
    return job->old && texts_equal(job->old->definition, job->line->definition);
}

/*
 * The command line's limits hold for the whole suite, of which only a part may have their events.
 */
static limit_vec limits_for(struct arena *arena, const limit_vec *limits,
                            const struct benchmark *old)
{
    string_vec names = old ? limit_names_of(arena, &old->checked.result) : (string_vec){0};
    limit_vec own = {0};

    VEC_FOR (limit, limits)
        if (!old || !limit->name.text || name_find(&names, limit->name.text))
            VEC_ADD(arena, &own, *limit);
    return own;
}

/* Changes cli->options to those of the benchmark. */
static int parse(struct cli *cli, const struct check_options *common,
                 const struct benchmark_job *job, struct prepared *p)
{
    p->options = *common;
    p->options.limits = limits_for(&cli->arena, &common->limits, job->old);

    int rc = check_options_parse_line(cli, job->line, &p->options);
    p->task = check_task_of(cli, &p->options, job->old ? &job->old->checked.result : NULL);
    return rc;
}

static int plan(struct cli *cli, const struct benchmark_job *job, struct prepared *p)
{
    /* An option that was taken out of a line must not live on through the baseline. */
    bool follows = !p->options.updates || has_same_line(job);
    int rc = check_choose_options(cli, &p->options, follows ? p->task.baseline : NULL,
                                  &p->launch.options);

    return rc < 0 ? rc
                  : measure_plan(&cli->machine, &p->launch.options, &p->launch.plan, &cli->error);
}

int benchmark_vet(struct cli *cli, const struct check_options *options, struct benchmark_job *job)
{
    struct measure_options common = cli->options;
    tag_vec tags = cli->tags;
    struct benchmark_job without_baseline = {.line = job->line};
    struct prepared p;
    int rc = parse(cli, options, job, &p);

    if (rc == 0 && plan(cli, job, &p) == 0) {
        job->is_simulated = plan_pass_kind(&p.launch.plan, 0) == PASS_SIMULATOR;
    } else if (rc == 0) {
        /* If only the baseline is at fault, this one benchmark fails and the others still run. */
        p.task.baseline = NULL;
        rc = plan(cli, &without_baseline, &p);
    }
    cli->options = common;
    cli->tags = tags;
    return rc;
}

static bool needs_new_entry(const struct benchmark_job *job, const struct check_result *checked)
{
    if (!has_same_line(job) || !checked->comparisons.count)
        return true;

    const struct result *old = &job->old->checked.result;
    const struct result *newer = &checked->result;
    return check_has_moved(old, newer) || engines_differ(&old->run, &newer->run) ||
           old->run.stability != newer->run.stability ||
           !lists_equal(&old->run.environment, &newer->run.environment);
}

static const char *entry_text(struct arena *arena, const struct benchmark *measured)
{
    struct benchmark entry = {.name = measured->name,
                              .definition = measured->definition,
                              .has_result = true,
                              .checked.result = measured->checked.result};
    json_t *object = benchmark_object(arena, &entry);
    const char *text = baseline_entry_text(arena, object);

    json_decref(object);
    return text;
}

/* Fills in all of job->benchmark but its name, and job->new_entry. */
static int measure_benchmark(struct cli *cli, const struct check_options *options,
                             struct benchmark_job *job)
{
    struct benchmark *benchmark = &job->benchmark;
    struct check_result *checked = &benchmark->checked;
    struct prepared p;
    int rc = parse(cli, options, job, &p);

    if (rc == 0)
        rc = check_accept_baseline(cli, &p.task);
    if (rc == 0)
        rc = plan(cli, job, &p);
    if (rc == 0)
        rc = check_measure(cli, &p.launch, &p.task, checked);
    if (rc < 0 || cli->exit_status)
        return rc;
    benchmark->has_result = true;
    benchmark->verdict = job->old ? benchmark_verdict_of(checked) : BENCHMARK_NEW;
    checked->is_updated = options->updates && needs_new_entry(job, checked);
    if (checked->is_updated)
        job->new_entry = entry_text(&cli->arena, benchmark);
    /* With --define, the same line can give another command on purpose. */
    check_add_warnings(&cli->arena, &p.task, checked, !has_same_line(job));
    if (job->old && job->old->definition && !has_same_line(job) && !options->updates)
        VEC_ADD(&cli->arena, &checked->result.run.warnings,
                arena_printf(&cli->arena,
                             "its line has changed since the baseline, in which it was: %s",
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

/* The answer is the benchmark's JSON, then a zero byte, then the text of any new entry. */
static int write_answer(struct cli *cli, const struct benchmark_job *job, int fd)
{
    struct destination answer;
    struct report_buffer out;

    if (destination_open(&answer, &cli->arena, NULL, fd, false, &cli->error) < 0 ||
        !report_open(&out, &cli->arena, answer.terminal))
        return EXIT_FAILURE;
    document_print(&out, benchmark_object(&cli->arena, &job->benchmark), true);
    fputc('\0', out.stream);
    fputs(job->new_entry ? job->new_entry : "", out.stream);
    return destination_write(&answer, &out, &cli->error) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int benchmark_work(struct cli *cli, const struct check_options *options, const char *folder,
                   const struct benchmark_job *job, int answer_fd)
{
    struct benchmark_job own = *job;
    int rc = chdir(folder) < 0 ? ERROR(&cli->error, errno, "cannot enter %s: %m", folder) : 0;

    /* A shell keeps PWD in step with its folder, and some programs rely on that. */
    if (rc == 0 && getenv("PWD") && setenv("PWD", folder, true) < 0)
        rc = ERROR_NO_MEMORY(&cli->error);
    own.benchmark =
        (struct benchmark){.name = job->line->name, .definition = job->line->definition};
    cli->started = time(NULL);
    cli->options.run.ends_on_signal = true;
    if (rc == 0)
        rc = measure_benchmark(cli, options, &own);
    if (cli->runner)
        runner_close(cli->runner);
    if (rc < 0)
        own.benchmark =
            failure_of(job->line, *cli->error.hint ? arena_join(&cli->arena, cli->error.message,
                                                                "; ", cli->error.hint)
                                                   : cli->error.message);
    else if (cli->exit_status)
        own.benchmark = failure_of(job->line, "its events cannot be counted as asked");
    return write_answer(cli, &own, answer_fd);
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
}
