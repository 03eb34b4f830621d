#include "report/stat.h"
#include "cli/launch.h"
#include "cli/stat_options.h"
#include "format/progress.h"

struct ticking {
    struct cli *cli;
    bool has_begun;
    int failure;
    struct error error;
};

static int report_tick(const struct tick *tick, void *context)
{
    struct ticking *ticking = context;
    struct cli *cli = ticking->cli;
    struct arena scratch = {0};
    struct report_buffer out;

    if (report_open(&out, &scratch, cli->destination.terminal)) {
        stat_report_tick(&out, cli->format, tick, !ticking->has_begun);
        ticking->failure = destination_write(&cli->destination, &out, &ticking->error);
    } else {
        ticking->failure = ERROR_NO_MEMORY(&ticking->error);
    }
    ticking->has_begun = true;
    arena_free(&scratch);
    return ticking->failure;
}

static int report_result(struct cli *cli, const struct launch *launch, struct result *result,
                         bool follows_ticks)
{
    struct report_buffer out;
    int rc = cli_open_report(cli, &out);

    if (rc < 0)
        return rc;
    launch_describe(cli, launch, result);
    stat_report(&out, cli->format, result,
                follows_ticks || (cli->format == FORMAT_JSON && cli->options.run.interval_ns));
    return destination_write(&cli->destination, &out, &cli->error);
}

int cli_stat(struct cli *cli, int argc, char **argv)
{
    struct ticking ticking = {.cli = cli};
    struct result result = {0};
    struct launch launch;
    int rc = stat_options_parse(cli, argc, argv);

    if (rc == 0)
        rc = launch_plan(cli, &cli->options, &launch);
    if (rc != 0)
        return rc;
    launch.options.run.on_tick = report_tick;
    launch.options.run.on_pass = launch.options.series.runs ? NULL : progress_show_pass;
    launch.options.run.context = &ticking;

    enum outcome outcome = launch_series(cli, &launch, &result);
    if (outcome != OUTCOME_COUNTED)
        return report_not_run(cli, outcome, &result);
    if (ticking.failure) {
        cli->error = ticking.error;
        return ticking.failure;
    }
    cli->exit_status = result_status(&result);
    rc = report_result(cli, &launch, &result, ticking.has_begun);
    return rc < 0 ? rc : enforce_strict(cli, &result);
}
