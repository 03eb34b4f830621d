#include <unistd.h>

#include "cli/launch.h"
#include "cli/profile_outputs.h"
#include "plan/probe.h"
#include "run/record.h"

enum { KEY_CALL_GRAPH = 0x200, KEY_LINES, KEY_DEBUGINFOD, KEY_TIMEOUT };

static int set_call_graph(struct cli *cli, struct record_options *options, const char *text)
{
    struct word word = option_word(cli, text);

    options->call_graph = name_equal(word.text, "fp") ? CALLS_BY_FRAME_POINTER : CALLS_BY_TABLES;
    return name_in_list(word.text, "fp,dwarf")
               ? 0
               : ERROR_AT(&cli->error, word, "--call-graph is fp or dwarf, not '%s'", word.text);
}

static int check_together(struct cli *cli, const struct record_options *options)
{
    if (!cli->options.run.command && !cli->options.run.pids.count)
        return ERROR(&cli->error, EINVAL,
                     "name a command, as in 'hwcount record -- ./prog', or a process with -p");
    if (options->period && options->frequency)
        return ERROR(&cli->error, EINVAL,
                     "-c and -F cannot go together: choose a threshold or a frequency");
    if (cli->options.request.list.specs.count > 1)
        return ERROR(&cli->error, EINVAL,
                     "a profile is of one event; record each in a run of its own");
    return 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct record_options *options = cli->own;

    switch (key) {
    case 'e':
        return to_argp_error(
            request_add_events(&cli->arena, &cli->options.request, text, &cli->error));
    case 'c':
        return to_argp_error(option_count(cli, "-c", text, 1, INT64_MAX, &options->period));
    case 'F':
        return to_argp_error(option_count(cli, "-F", text, 1, INT32_MAX, &options->frequency));
    case 'p':
        return to_argp_error(option_ids(cli, "-p", text, &cli->options.run.pids));
    case 'g':
    case KEY_CALL_GRAPH:
        return to_argp_error(set_call_graph(cli, options,
                                            text                                     ? text
                                            : options->call_graph == CALLS_BY_TABLES ? "dwarf"
                                                                                     : "fp"));
    case KEY_LINES:
        options->with_lines = true;
        return 0;
    case KEY_DEBUGINFOD:
        options->may_download = true;
        return 0;
    case KEY_TIMEOUT:
        return to_argp_error(
            option_time(cli, "--timeout", text, false, &cli->options.run.timeout_ns));
    case ARGP_KEY_ARG:
        return launch_take_command(cli, state);
    case ARGP_KEY_END:
        return to_argp_error(check_together(cli, options));
    default:
        return cli_default(key, state);
    }
}

static const struct argp argp = {
    .parser = parse,
    .args_doc = "[--] COMMAND [ARG...]\n-p PIDS",
    .doc =
        "Show which functions cause an event.\v"
        "The default event is cycles, or cpu-clock without a PMU, or instructions with --simulate.",
    .options =
        (const struct argp_option[]){
            {"event", 'e', "EVENT", 0, "The event", 0},
            {"count", 'c', "THRESHOLD", 0, "Take a sample after so many events", 0},
            {"frequency", 'F', "HZ", 0, "Or so many times a second (4000)", 0},
            {"pid", 'p', "PIDS", 0, "In running processes", 0},
            {NULL, 'g', NULL, 0, "Follow frame pointers to find each function's callers", 0},
            {"call-graph", KEY_CALL_GRAPH, "HOW", 0,
             "The same with fp; dwarf works without frame pointers", 0},
            {"lines", KEY_LINES, NULL, 0, "Break each function down by source line", 0},
            {"debuginfod", KEY_DEBUGINFOD, NULL, 0,
             "Fetch symbols from the servers in DEBUGINFOD_URLS", 0},
            {"timeout", KEY_TIMEOUT, "MS", 0, "Stop after MS milliseconds", 0},
            {0},
        },
    .children = (const struct argp_child[]){{.argp = &cli_simulate_argp},
                                            {.argp = &profile_outputs_argp},
                                            {.argp = &cli_report_argp},
                                            {.argp = &cli_csv_argp},
                                            {.argp = &cli_markdown_argp},
                                            {0}},
};

static enum outcome run(struct cli *cli, struct record_options *options, struct launch *launch,
                        struct profile *profile)
{
    struct runner runner;

    /* A picture of stacks needs stacks. */
    if (profile_outputs_are_asked(cli) && !options->call_graph &&
        plan_pass_kind(&launch->plan, 0) == PASS_KERNEL)
        options->call_graph = CALLS_BY_FRAME_POINTER;
    for (size_t i = 0; i < PROFILE_OUTPUTS; i++)
        launch->options.run.joins_stdout |= cli->profile_outputs->files[i].fd == STDOUT_FILENO;

    enum outcome outcome =
        outcome_of(runner_open(&runner, &cli->machine, cli->arguments, &cli->error));
    if (outcome == OUTCOME_COUNTED)
        outcome =
            record(&runner, &launch->plan, &launch->options.run, options, profile, &cli->error);
    runner_close(&runner);
    return outcome;
}

static int report(struct cli *cli, const struct profile *profile)
{
    struct report_buffer out;
    int rc = cli_open_report(cli, &out);

    if (rc < 0)
        return rc;
    /* The report is written even if a picture cannot be. */
    rc = profile_outputs_show(cli, &out, profile);

    int written = destination_write(&cli->destination, &out, &cli->error);
    return rc < 0 ? rc : written;
}

/* Sets `note` if the default event is a stand-in for cycles. */
static int plan_event(struct cli *cli, const struct record_options *options, struct launch *launch,
                      const char **note)
{
    struct measure_options wanted = cli->options;
    const char *event = wanted.simulate == SIMULATE_ALWAYS ? "instructions" : "cycles";

    wanted.needs_counters = true;
    wanted.simulates_only_if_asked = options->period || options->frequency || options->call_graph;
    if (wanted.request.list.specs.count)
        return launch_plan(cli, &wanted, launch);
    if (wanted.simulate != SIMULATE_ALWAYS && !probe_samples_cycles()) {
        event = "cpu-clock";
        *note = "Cycles cannot be sampled here, so the event is cpu-clock.";
    }

    int rc = request_add_events(&cli->arena, &wanted.request, event, &cli->error);
    return rc < 0 ? rc : launch_plan(cli, &wanted, launch);
}

int cli_record(struct cli *cli, int argc, char **argv)
{
    struct record_options options = {0};
    struct profile profile = {0};
    struct launch launch;
    const char *note = NULL;
    int rc = cli_parse(cli, &argp, "record", &options, argc, argv);

    if (rc == 0)
        rc = plan_event(cli, &options, &launch, &note);
    if (rc == 0)
        rc = profile_outputs_open(cli);
    if (rc != 0)
        return rc;

    enum outcome outcome = run(cli, &options, &launch, &profile);
    if (outcome != OUTCOME_COUNTED)
        return report_not_run(cli, outcome,
                              &(struct result){.counts.values = {&profile.event, 1, 1}});
    if (note)
        VEC_ADD(&cli->arena, &profile.run.notes, note);
    launch_describe_run(cli, &profile.run, false);
    cli->exit_status = exit_status_of(profile.run.exit);
    return report(cli, &profile);
}
