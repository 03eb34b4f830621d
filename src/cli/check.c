/* `hwcount check`. */
#include "report/check.h"

#include <limits.h>
#include <unistd.h>

#include "check/framework.h"
#include "check/measure.h"
#include "check/warnings.h"
#include "cli/check_options.h"
#include "cli/launch.h"
#include "cli/output_watch.h"
#include "cli/tracker_outputs.h"
#include "options/lists.h"
#include "report/suite.h"
#include "saved/stat.h"

/* Keeps other outputs from replacing the baseline. With --update, opens it as `destination`. */
static int open_baseline(struct cli *cli, const struct baseline_file *file,
                         struct destination *destination)
{
    const char *literal = "";

    if (!file->updates)
        return cli_protect_input(cli, file->path);
    /* The name of an output is a pattern, in which a percent sign must be doubled. */
    for (const char *at = file->path; *at; at++)
        literal = arena_printf(&cli->arena, *at == '%' ? "%s%c%%" : "%s%c", literal, *at);
    return cli_open_output(cli, destination, literal, true);
}

static void print_check(struct report_buffer *out, enum report_format format, const void *checked)
{
    check_report(out, format, checked);
}

static void print_check_summary(struct report_buffer *out, const void *checked)
{
    check_summary(out, checked);
}

static int set_up_command(struct cli *cli, const struct baseline_file *file,
                          struct check_setup *setup)
{
    struct option_sources sources = {.command = cli->options.run.command, .updates = file->updates};
    char here[PATH_MAX];
    int rc = baseline_load_result(file, &sources.baseline, &cli->error);

    if (rc < 0)
        return rc;
    if (!getcwd(here, sizeof(here)))
        return ERROR(&cli->error, errno, "cannot find the working folder: %m");
    sources.given = options_relocate(&cli->arena, &cli->given, here);
    rc = check_choose_options(&cli->machine, &sources, setup, &cli->error);
    return rc < 0 ? rc : check_accept_baseline(&cli->arena, &setup->task, &cli->error);
}

static int measure_command(struct cli *cli, struct check_setup *setup, struct check_result *checked)
{
    struct launch launch;
    int rc;

    if ((rc = launch_plan(cli, &setup->options, &launch)) < 0 ||
        (rc = tracker_outputs_open(cli)) < 0)
        return rc;
    if (!launch_runner(cli))
        return -ECHILD;
    setup->options = launch.options;
    rc = check_measure(cli->runner, &launch.plan, setup, checked, &cli->error);
    output_watch_close(cli);
    if (rc == 0 && checked->result.counts.are_benchmarks)
        return framework_conclude(&cli->arena, &setup->task, checked, &cli->error);
    return rc < 0 ? rc : check_conclude(&cli->arena, &setup->task, checked, &cli->error);
}

static int check_command(struct cli *cli, const struct baseline_file *file)
{
    struct check_result checked = {.baseline = file->path};
    struct destination destination;
    struct check_setup setup;
    int rc;

    if ((rc = set_up_command(cli, file, &setup)) < 0 ||
        (rc = open_baseline(cli, file, &destination)) < 0 ||
        (rc = measure_command(cli, &setup, &checked)) < 0)
        return rc;
    if (file->updates)
        rc = baseline_write(file, &destination, stat_document(&cli->arena, &checked.result),
                            &cli->error);
    if (rc < 0)
        return rc;
    check_add_warnings(&cli->arena, &setup.task, &checked);
    cli->exit_status = (int)checked.verdict;
    if ((rc = cli_log_verdict(cli, print_check_summary, &checked)) < 0 ||
        (rc = cli_write_reports(cli, print_check, &checked)) < 0)
        return rc;
    return tracker_outputs_write_result(cli, &checked.result);
}

static void print_suite(struct report_buffer *out, enum report_format format, const void *suite)
{
    suite_report(out, format, suite);
}

static void print_suite_summary(struct report_buffer *out, const void *suite)
{
    suite_summary(out, suite);
}

static int protect_files_of_suite(struct cli *cli, const struct suite_run *run)
{
    int rc;

    VEC_FOR (line, &run->lines)
        VEC_FOR (word, &line->words)
            if ((rc = cli_protect_argument(cli, run->context.folder, *word)) < 0)
                return rc;
    VEC_FOR (input, &run->inputs)
        if ((rc = cli_protect_argument(cli, run->context.folder, *input)) < 0)
            return rc;
    return cli_protect_input(cli, run->task->path);
}

static int check_suite(struct cli *cli, const struct suite_task *task,
                       const struct baseline_file *file)
{
    struct destination destination;
    struct suite_run run;
    int rc;

    if ((rc = suite_prepare(&run, &cli->machine, cli->arguments, task, file, &cli->error)) < 0 ||
        (rc = protect_files_of_suite(cli, &run)) < 0 ||
        (rc = open_baseline(cli, file, &destination)) < 0 ||
        (rc = cli_open_destinations(cli, cli->format ? STDOUT_FILENO : STDERR_FILENO, false)) < 0 ||
        (rc = tracker_outputs_open(cli)) < 0 || (rc = suite_measure(&run, &cli->error)) < 0 ||
        (file->updates && (rc = suite_update_baseline(&run, &destination, &cli->error)) < 0))
        return rc;

    struct suite_result suite = suite_result_of(&run);
    cli->exit_status = suite.verdict == BENCHMARK_FAILED ? EXIT_TROUBLE : (int)suite.verdict;
    if ((rc = cli_log_verdict(cli, print_suite_summary, &suite)) < 0 ||
        (rc = cli_write_reports(cli, print_suite, &suite)) < 0)
        return rc;
    return tracker_outputs_write_suite(cli, &suite);
}

int cli_check(struct cli *cli, int argc, char **argv)
{
    struct check_options options;
    struct baseline_file file;
    int rc = check_options_parse(cli, argc, argv, &options);

    if (rc < 0)
        return rc;
    rc = baseline_open(&file, &cli->arena, options.baseline, options.updates, &cli->error);
    if (rc == 0)
        rc = options.suite.path ? check_suite(cli, &options.suite, &file)
                                : check_command(cli, &file);
    baseline_close(&file);
    return rc;
}
