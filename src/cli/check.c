/* `hwcount check` for one command. */
#include "report/check.h"
#include "cli/check_steps.h"
#include "cli/check_suite.h"
#include "cli/tracker_outputs.h"
#include "report/stat.h"
#include "saved/file.h"
#include "saved/stat.h"

/* Returns 0, with `*baseline` NULL, for a file that --update is about to make. */
static int load_baseline(struct cli *cli, const struct check_options *options,
                         struct result **baseline)
{
    struct saved saved;
    int rc = saved_open(&saved, &cli->arena, options->baseline, &cli->error);

    if (rc == -ENOENT)
        error_hint(&cli->error, "--update makes a baseline");
    if (rc == 0)
        rc = saved_skip_ticks(&saved);
    if (rc == 0 && !saved_is(&saved, "stat"))
        rc = ERROR(&cli->error, EINVAL, "%s: .kind is '%s', and a baseline is a 'stat' result",
                   options->baseline, saved.kind);
    if (saved_is(&saved, "suite"))
        error_hint(&cli->error, "this is the baseline of a suite; name that with --suite");
    if (rc == 0) {
        struct result result = stat_load(&saved.document);

        *baseline = ARENA_NEW(&cli->arena, struct result);
        if (*baseline)
            **baseline = result;
        rc = saved_status(&saved);
    }
    saved_close(&saved);
    return rc == -ENOENT && options->updates ? 0 : rc;
}

static int write_baseline(struct cli *cli, struct destination *file, const struct result *result)
{
    struct report_buffer out;

    if (!report_open(&out, &cli->arena, file->terminal))
        return ERROR_NO_MEMORY(&cli->error);
    stat_report(&out, FORMAT_JSON, result, false);

    int rc = destination_write(file, &out, &cli->error);
    return rc < 0 ? rc : destination_close(file, &cli->error);
}

static void print_report(struct report_buffer *out, enum report_format format, const void *checked)
{
    check_report(out, format, checked);
}

static void print_summary(struct report_buffer *out, enum report_format format, const void *checked)
{
    (void)format;
    check_summary(out, checked);
}

static int report(struct cli *cli, const struct check_result *checked)
{
    int rc = check_log_verdict(cli, print_summary, checked);

    if (rc == 0)
        rc = cli_write_reports(cli, print_report, checked);
    return rc < 0 ? rc : tracker_outputs_write_result(cli, &checked->result);
}

static int check_command(struct cli *cli, const struct check_options *options)
{
    struct check_result checked = {.baseline = options->baseline};
    struct result *baseline = NULL;
    struct measure_options wanted;
    struct destination file;
    struct launch launch;
    int rc = load_baseline(cli, options, &baseline);
    struct check_task task = check_task_of(cli, options, baseline);

    if (rc == 0)
        rc = check_open_baseline(cli, options, &file);
    if (rc == 0)
        rc = check_accept_baseline(cli, &task);
    if (rc == 0)
        rc = check_choose_options(cli, options, baseline, &wanted);
    if (rc == 0)
        rc = launch_plan(cli, &wanted, &launch);
    if (rc == 0)
        rc = tracker_outputs_open(cli);
    if (rc == 0)
        rc = check_measure(cli, &launch, &task, &checked);
    if (rc == 0 && !cli->exit_status && options->updates)
        rc = write_baseline(cli, &file, &checked.result);
    if (rc != 0 || cli->exit_status)
        return rc;
    check_add_warnings(&cli->arena, &task, &checked, true);
    cli->exit_status = (int)checked.verdict;
    return report(cli, &checked);
}

int cli_check(struct cli *cli, int argc, char **argv)
{
    struct check_options options;
    int rc = check_options_parse(cli, argc, argv, &options);

    if (rc < 0)
        return rc;
    return options.suite ? check_suite(cli, &options) : check_command(cli, &options);
}
