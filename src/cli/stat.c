#include "report/stat.h"
#include "cli/launch.h"
#include "cli/stat_options.h"
#include "format/progress.h"
#include "regions/collect.h"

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

static int report_result(struct cli *cli, struct result *result, bool follows_ticks)
{
    struct report_buffer out;
    int rc = cli_open_report(cli, &out);

    if (rc < 0)
        return rc;
    launch_describe(cli, result);
    stat_report(&out, cli->format, result,
                follows_ticks || (cli->format == FORMAT_JSON && cli->run.interval_ns));
    return destination_write(&cli->destination, &out, &cli->error);
}

static int count(struct cli *cli, const struct plan *plan, struct result *result)
{
    struct regions regions = {0};
    int rc = cli->run.has_regions
                 ? regions_open(&regions, &cli->arena, plan, &cli->run, &cli->error)
                 : 0;

    if (rc == 0)
        rc = launch_series(cli, plan, result);
    if (rc == 0 && cli->run.has_regions)
        rc = regions_collect(&regions, &cli->arena, plan, result, &cli->error);
    regions_close(&regions);
    return rc;
}

int cli_stat(struct cli *cli, int argc, char **argv)
{
    struct ticking ticking = {.cli = cli};
    struct result result = {0};
    struct plan plan;
    int rc = stat_options_parse(cli, argc, argv);

    if (rc == 0)
        rc = launch_plan(cli, &plan);
    if (rc != 0)
        return rc;
    cli->run.on_tick = report_tick;
    cli->run.on_pass = cli->series.runs ? NULL : progress_show_pass;
    cli->run.context = &ticking;
    rc = count(cli, &plan, &result);
    cli->run.context = NULL;
    if (rc > 0)
        return report_not_run(cli, rc, &result);
    if (rc == 0 && ticking.failure) {
        cli->error = ticking.error;
        return ticking.failure;
    }
    if (rc == 0)
        rc = report_result(cli, &result, ticking.has_begun);
    if (rc == 0)
        rc = enforce_strict(cli, &result);
    return rc ? rc : result_status(&result);
}
