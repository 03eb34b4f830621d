/* The subcommand `record`. */
#include <sys/param.h>
#include <unistd.h>

#include "cli/launch.h"
#include "cli/profile_outputs.h"
#include "cli/target_options.h"
#include "plan/simulate.h"
#include "run/record.h"

enum { KEY_CALL_GRAPH = 0x200, KEY_DEBUGINFOD, KEY_TIMEOUT, KEY_OFF_CPU, KEY_HEAP };

enum { MIN_STACK_SIZE = 64, MAX_STACK_SIZE = 65528 };

static int set_call_graph(struct cli *cli, struct record_options *options, const char *text)
{
    word_vec words = word_split(&cli->arena, word_of(text), ",");
    struct word how = words.count ? words.items[0] : word_of(text);

    if (name_equal(how.text, "auto"))
        options->call_graph = CALLS_AUTO;
    else if (name_equal(how.text, "dwarf"))
        options->call_graph = CALLS_BY_TABLES;
    else if (name_equal(how.text, "fp") && words.count == 1)
        options->call_graph = CALLS_BY_FRAME_POINTER;
    else
        words.count = 0;
    if (words.count != 1 && words.count != 2)
        return ERROR_AT(&cli->error, option_word(&cli->arena, text),
                        "--call-graph is auto, fp or dwarf[,BYTES], not '%s'", text);

    int rc = words.count == 2
                 ? option_count(&cli->arena, "--call-graph's size", words.items[1].text,
                                MIN_STACK_SIZE, MAX_STACK_SIZE, &options->stack_size, &cli->error)
                 : 0;
    /* The kernel copies whole words. */
    options->stack_size = roundup(options->stack_size, sizeof(uint64_t));
    return rc;
}

static int check_together(struct cli *cli, const struct record_options *options)
{
    const struct measure_options *o = &cli->options;
    enum grouping grouping = cli->profile_outputs->view.grouping;
    const struct option_rule rules[] = {
        {!o->run.command && !run_attaches(&o->run),
         "name a command, as in 'hwcount record -- ./prog', or a process with -p"},
        {options->period && options->frequency,
         "-c and -F cannot go together: choose a threshold or a frequency"},
        {options->is_off_cpu && (o->request.list.specs.count || options->period ||
                                 options->frequency || o->simulate == SIMULATE_ALWAYS),
         "--off-cpu times every wait, so -e, -c, -F and --simulate cannot go with it; "
         "'hwcount report -e' picks one of its events"},
        {o->run.per_call, "a profile is of all calls, so --per-call cannot go with record"},
        {(options->is_of_heap || grouping == BY_DATA || grouping == BY_SYSCALL) &&
             (options->is_off_cpu || options->period || options->frequency ||
              o->simulate == SIMULATE_NEVER || run_attaches(&o->run)),
         "--heap, --by data and --by syscall launch the command in the simulator, so they cannot "
         "go with -c, -F, --off-cpu, --simulate=never, or attaching"},
    };

    return option_check_rules(rules, ARRAY_SIZE(rules), &cli->error);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct record_options *options = cli->own;

    switch (key) {
    case 'e':
        return cli_take_option(cli, "event", text);
    case 'c':
        return to_argp_error(
            option_count(&cli->arena, "-c", text, 1, INT64_MAX, &options->period, &cli->error));
    case 'F':
        return to_argp_error(
            option_count(&cli->arena, "-F", text, 1, INT32_MAX, &options->frequency, &cli->error));
    case 'g':
        if (!options->call_graph)
            options->call_graph = CALLS_AUTO;
        return 0;
    case KEY_CALL_GRAPH:
        return to_argp_error(set_call_graph(cli, options, text));
    case KEY_OFF_CPU:
        options->is_off_cpu = true;
        return 0;
    case KEY_HEAP:
        options->is_of_heap = true;
        return 0;
    case KEY_DEBUGINFOD:
        options->may_download = true;
        return 0;
    case KEY_TIMEOUT:
        return cli_take_option(cli, "timeout", text);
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
            {"event", 'e', "EVENT", 0, "The event; with --simulate, any number of them", 0},
            {"count", 'c', "THRESHOLD", 0, "Take a sample after so many events", 0},
            {"frequency", 'F', "HZ", 0, "Take so many samples a second (4000)", 0},
            {NULL, 'g', NULL, 0, "Find each function's callers, with or without frame pointers", 0},
            {"call-graph", KEY_CALL_GRAPH, "HOW", 0, "Find callers by auto, fp or dwarf[,BYTES]",
             0},
            {"off-cpu", KEY_OFF_CPU, NULL, 0, "Profile the time spent blocked or waiting for a CPU",
             0},
            {"heap", KEY_HEAP, NULL, 0, "Profile allocations, the heap's peak and leaks, by stack",
             0},
            {"debuginfod", KEY_DEBUGINFOD, NULL, 0,
             "Fetch symbols from the servers in DEBUGINFOD_URLS", 0},
            {"timeout", KEY_TIMEOUT, "MS", 0, "Stop after MS milliseconds", 0},
            {0},
        },
    .children = (const struct argp_child[]){{.argp = &target_argp},
                                            {.argp = &cli_command_argp},
                                            {.argp = &cli_export_argp},
                                            {.argp = &cli_simulate_argp},
                                            {.argp = &profile_outputs_argp},
                                            {.argp = &cli_report_argp},
                                            {.argp = &cli_csv_argp},
                                            {.argp = &cli_markdown_argp},
                                            {0}},
};

static enum outcome run(struct cli *cli, struct record_options *options, struct launch *launch,
                        struct profile *profile)
{
    struct runner *runner = launch_runner(cli);

    if (!runner)
        return OUTCOME_ERROR;
    /* The heap's events have their stacks without the call graph, which is slow. */
    bool has_stacks =
        launch->plan.is_simulated &&
        !(simulate_quantities_of(&launch->plan.outputs.items->expression) & ~SIM_HEAP_BITS);
    if (!options->call_graph && ((profile_outputs_need_stacks(cli) && !has_stacks) ||
                                 options->is_off_cpu || launch->options.run.names_scripts))
        options->call_graph = CALLS_AUTO;
    options->has_timeline = profile_outputs_need_times(cli) || options->is_off_cpu ||
                            cli->profile_outputs->names[OUTPUT_HTML] ||
                            cli_writes_format(cli, FORMAT_JSON);
    options->from_ns = cli->profile_outputs->from_ns;
    options->to_ns = cli->profile_outputs->to_ns;
    options->skips_debug_data = !profile_outputs_need_debug_data(cli);
    options->skips_addresses = !profile_outputs_need_addresses(cli);
    for (size_t i = 0; i < PROFILE_OUTPUTS; i++)
        launch->options.run.joins_stdout |= cli->profile_outputs->files[i].fd == STDOUT_FILENO;
    return record(runner, &launch->plan, &launch->options.run, options, profile, &cli->error);
}

/* Adds all four, unless the user has picked among them. */
static int add_heap_events(struct cli *cli)
{
    static const char all[] = "sim-allocations,sim-allocated-bytes,sim-peak-heap,sim-leaked-bytes";
    struct request *request = &cli->options.request;

    cli->options.simulate = SIMULATE_ALWAYS;
    VEC_FOR (spec, &request->list.specs)
        if (name_in_list(spec->name.text, all))
            return 0;
    return request_add_events(&cli->arena, request, all, &cli->error);
}

static int simulate_by_default(struct cli *cli, const char *event)
{
    struct request *request = &cli->options.request;

    cli->options.simulate = SIMULATE_ALWAYS;
    if (request->list.specs.count)
        return 0;
    return request_add_events(&cli->arena, request, event, &cli->error);
}

int cli_record(struct cli *cli, int argc, char **argv)
{
    struct record_options options = {0};
    struct profile profile = {0};
    struct launch launch;

    if (cli_parse(cli, &argp, "record", &options, argc, argv) < 0)
        return -EINVAL;
    if (options.is_of_heap && add_heap_events(cli) < 0)
        return -EINVAL;
    options.is_by_data = cli->profile_outputs->view.grouping == BY_DATA;
    if (options.is_by_data && simulate_by_default(cli, "sim-cycles-memory") < 0)
        return -EINVAL;
    options.is_by_syscall = cli->profile_outputs->view.grouping == BY_SYSCALL;
    if (options.is_by_syscall && simulate_by_default(cli, "sim-syscalls") < 0)
        return -EINVAL;
    cli->options.purpose = PURPOSE_PROFILE;
    if (options.is_off_cpu)
        cli->options.purpose = PURPOSE_OFF_CPU_PROFILE;
    else if (options.period || options.frequency || profile_outputs_need_times(cli))
        cli->options.purpose = PURPOSE_PROFILE_AT_RATE;
    if (launch_plan(cli, &cli->options, &launch) < 0 || profile_outputs_open(cli) < 0)
        return -EINVAL;
    if (profile_outputs_need_times(cli) && plan_pass_kind(&launch.plan, 0) == PASS_SIMULATOR)
        return ERROR(&cli->error, EINVAL,
                     "--timeline and --time cannot go with the simulator, whose time is not the "
                     "program's");
    if (launch.plan.outputs.count > 1 && !launch.plan.is_simulated)
        return ERROR(&cli->error, EINVAL,
                     "a sampled profile is of one event; record each in a run of its own, or add "
                     "--simulate");

    enum outcome outcome = run(cli, &options, &launch, &profile);
    if (outcome != OUTCOME_COUNTED)
        return report_not_run(cli, outcome,
                              &(struct result){.counts.values = {&profile.event, 1, 1}});
    launch_describe_run(cli, &profile.run, false);
    cli->exit_status = exit_status_of(profile.run.exit);
    return profile_outputs_write(cli, &profile);
}
