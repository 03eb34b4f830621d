#include "cli/launch.h"

#include <string.h>
#include <unistd.h>

#include "cli/output_watch.h"
#include "format/print_error.h"
#include "format/progress.h"
#include "options/lists.h"
#include "regions/papi_events.h"
#include "report/stat.h"
#include "run/describe.h"

error_t launch_take_command(struct cli *cli, struct argp_state *state)
{
    cli->options.run.command = &state->argv[state->next - 1];
    state->next = state->argc;
    return 0;
}

static int protect_inputs(struct cli *cli, const struct run_options *run)
{
    int rc = cli_protect_command(cli, run->command);

    if (rc < 0 || !run->command)
        return rc;
    return cli_protect_input(cli, run->input ? run->input : "-");
}

static int add_default_events(struct cli *cli, struct measure_options *options)
{
    const char *list = options->run.has_regions ? papi_events_from_environment(&cli->arena) : NULL;

    if (list)
        return request_add_events(&cli->arena, &options->request, list, &cli->error);
    return request_add_defaults(&cli->arena, &options->request, &cli->error);
}

int launch_plan(struct cli *cli, const struct measure_options *options, struct launch *launch)
{
    struct measure_options *own = &launch->options;
    struct run_options *run = &own->run;

    *own = *options;

    int rc = own->request.list.specs.count ? 0 : add_default_events(cli, own);
    if (rc == 0)
        rc = measure_plan(&cli->machine, own, &launch->plan, &cli->error);
    if (rc == 0)
        rc = protect_inputs(cli, run);
    if (rc == 0)
        rc = cli_open_destinations(
            cli, run->command && !cli->format ? STDERR_FILENO : STDOUT_FILENO, run->interval_ns);
    if (rc != 0)
        return rc;
    run->joins_stdout = cli_takes_stdout(cli);
    cli->started = time(NULL);

    if (launch->plan.notice)
        print_notice("%s", launch->plan.notice);
    output_watch_open(cli, run);
    /* The bar would be taken for the command's output. */
    own->series.on_progress = cli->output_watch.is_open ? NULL : progress_show;
    return 0;
}

struct runner *launch_runner(struct cli *cli)
{
    if (cli->runner)
        return cli->runner;

    struct runner *runner = ARENA_NEW(&cli->arena, struct runner);
    if ((runner ? runner_open(runner, &cli->machine, cli->arguments, &cli->error)
                : ERROR_NO_MEMORY(&cli->error)) == 0)
        cli->runner = runner;
    return cli->runner;
}

enum outcome launch_series(struct cli *cli, const struct launch *launch, struct result *result)
{
    struct runner *runner = launch_runner(cli);

    if (!runner)
        return OUTCOME_ERROR;

    enum outcome outcome = series_repeat(runner, &launch->plan, &launch->options.run,
                                         &launch->options.series, result, &cli->error);
    progress_clear();
    return outcome;
}

void launch_describe_run(struct cli *cli, struct run_info *run, bool is_saved)
{
    output_watch_close(cli);
    describe_host(&cli->machine, &cli->options, run);
    if (is_saved || cli_writes_format(cli, FORMAT_JSON))
        describe_for_saving(&cli->machine, cli->started, run);
}

void launch_describe(struct cli *cli, const struct launch *launch, struct result *result)
{
    launch_describe_run(cli, &result->run, result->runs);
    describe_sets(&cli->arena, &launch->plan, result);
    result->run.options = options_to_keep(&cli->arena, &cli->given);
}

static int report_failures(struct cli *cli, const struct result *result, const char *message)
{
    struct destination errors;
    struct report_buffer out;
    int rc = destination_open(&errors, &cli->arena, NULL, STDERR_FILENO, false, &cli->error);

    if (rc < 0 || !report_open(&out, &cli->arena, errors.terminal))
        return ERROR_NO_MEMORY(&cli->error);
    report_put(&out, STYLE_BAD, "hwcount: ");
    report_line(&out, STYLE_PLAIN, message);
    stat_text_failures(&out, &result->counts.values, cli->options.run.is_strict);
    report_warnings(&out, &result->run.warnings);
    cli->exit_status = EXIT_TROUBLE;
    return destination_write(&errors, &out, &cli->error);
}

int report_not_run(struct cli *cli, enum outcome outcome, const struct result *result)
{
    if (outcome == OUTCOME_REFUSED)
        return report_failures(
            cli, result,
            cli->options.run.is_strict
                ? "--strict: not every event can be counted as asked, so nothing was started"
                : "none of the events can be counted here, so nothing was started");
    print_error(&cli->error);
    cli->exit_status = EXIT_TROUBLE;
    if (outcome == OUTCOME_FAILED && result_status(result))
        cli->exit_status = result_status(result);
    else if (outcome == OUTCOME_NOT_FOUND)
        cli->exit_status = EXIT_NOT_FOUND;
    else if (outcome == OUTCOME_CANNOT_RUN)
        cli->exit_status = EXIT_CANNOT_RUN;
    return 0;
}

int enforce_strict(struct cli *cli, const struct result *result)
{
    VEC_FOR (value, &result->counts.values)
        if (cli->options.run.is_strict && value_strict_failure(&cli->arena, value))
            return report_failures(cli, result, "--strict: not every event was counted as asked");
    return 0;
}
