#include "report/stat.h"
#include "cli/launch.h"
#include "cli/stat_options.h"
#include "format/progress.h"
#include "result/outliers.h"

/* The state of the ticks of -I, and what is being reported. */
struct stat_reporter {
    struct cli *cli;
    bool has_ticked;
    int failure; /* Of writing a tick, as a negative errno. */
    struct error error;
    const struct tick *tick;
    const struct result *result;
};

static void print_tick(struct report_buffer *out, enum report_format format, const void *subject)
{
    const struct stat_reporter *reporter = subject;

    stat_report_tick(out, format, reporter->tick, !reporter->has_ticked);
}

static void print_result(struct report_buffer *out, enum report_format format, const void *subject)
{
    const struct stat_reporter *reporter = subject;
    bool is_json_lines = format == FORMAT_JSON && reporter->cli->options.run.interval_ns;

    stat_report(out, format, reporter->result, reporter->has_ticked || is_json_lines);
}

static int report_tick(const struct tick *tick, void *context)
{
    struct stat_reporter *reporter = context;

    reporter->tick = tick;
    reporter->failure = cli_write_reports(reporter->cli, print_tick, reporter);
    if (reporter->failure)
        reporter->error = reporter->cli->error;
    reporter->has_ticked = true;
    return reporter->failure;
}

static bool is_stalled(void *context)
{
    struct cli *cli = ((struct stat_reporter *)context)->cli;
    bool is_any = destination_is_stalled(&cli->destination);

    VEC_FOR (each, &cli->exports)
        is_any |= destination_is_stalled(&each->destination);
    return is_any;
}

int cli_stat(struct cli *cli, int argc, char **argv)
{
    struct result result = {0};
    struct stat_reporter reporter = {.cli = cli, .result = &result};
    struct launch launch;
    int rc = stat_options_parse(cli, argc, argv);

    if (rc == 0)
        rc = launch_plan(cli, &cli->options, &launch);
    if (rc != 0)
        return rc;
    launch.options.run.on_tick = report_tick;
    launch.options.run.is_stalled = is_stalled;
    launch.options.run.on_pass =
        launch.options.series.runs || cli->output_watch.is_open ? NULL : progress_show_pass;
    launch.options.run.context = &reporter;

    enum outcome outcome = launch_series(cli, &launch, &result);
    if (outcome != OUTCOME_COUNTED)
        return report_not_run(cli, outcome, &result);
    if (reporter.failure) {
        cli->error = reporter.error;
        return reporter.failure;
    }
    cli->exit_status = result_status(&result);

    const char *outliers = outliers_warning(&cli->arena, &result);
    if (outliers)
        VEC_ADD(&cli->arena, &result.run.warnings, outliers);
    launch_describe(cli, &launch, &result);
    rc = cli_write_reports(cli, print_result, &reporter);
    return rc < 0 ? rc : enforce_strict(cli, &result);
}
