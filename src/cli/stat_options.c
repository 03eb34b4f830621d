#include "cli/stat_options.h"

#include "cli/launch.h"
#include "cli/target_options.h"

enum { KEY_PER_CPU = 0x200, KEY_NO_INHERIT, KEY_REGIONS };

static int check_together(struct cli *cli, const struct run_options *o)
{
    bool repeats = cli->options.series.runs || cli->options.series.warmups;
    const struct option_rule rules[] = {
        {!o->command && !run_attaches(o),
         "name a command, as in 'hwcount -e page-faults -- ./prog'; --help tells more"},
        {o->per_cpu && !o->on_cpus, "--per-cpu needs -a, -C or -G"},
        {o->no_inherit && o->on_cpus,
         "--no-inherit cannot go with -a, -C or -G, which count every task"},
        {o->in_passes && run_attaches(o),
         "--passes runs a command again, so it cannot go with -p, -t, -a, -C or -G"},
        {o->in_passes && o->interval_ns,
         "--passes cannot go with -I: each pass has ticks of its own"},
        {o->in_passes && o->per_thread,
         "--passes cannot go with --per-thread: each pass has threads of its own"},
        {repeats && !o->command, "-r and --warmup need a command to run again"},
        {repeats && (o->interval_ns || o->per_thread || o->per_cpu),
         "-r and --warmup cannot go with -I, --per-thread or --per-cpu: each run has rows of its "
         "own"},
        {o->has_regions && (run_attaches(o) || o->delay_ns || o->no_inherit),
         "--regions covers all of a launched command, so it cannot go with -p, -t, -a, -C, -G, -D "
         "or --no-inherit"},
        {o->has_regions && o->in_passes,
         "--regions cannot go with --passes: each pass has regions of its own"},
    };

    return option_check_rules(rules, ARRAY_SIZE(rules), &cli->error);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct run_options *options = &cli->options.run;

    switch (key) {
    case 'I':
        return to_argp_error(
            option_time(&cli->arena, "-I", text, false, &options->interval_ns, &cli->error));
    case KEY_PER_CPU:
        options->per_cpu = true;
        return 0;
    case KEY_NO_INHERIT:
        options->no_inherit = true;
        return 0;
    case KEY_REGIONS:
        return cli_take_option(cli, "regions", NULL);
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
    .args_doc = "[--] COMMAND [ARG...]\n"
                "-p PIDS | -t TIDS | -a | -C CPUS | -G CGROUP",
    .doc =
        "Count events while a command runs, or in something that is already running.\v"
        "Subcommands, as the first argument; each has its own --help:\n"
        "  stat       count, as above\n"
        "  list       find events, and see which can be counted here\n"
        "  explain    show what a name encodes to, and how it is counted\n"
        "  doctor     probe what this machine can count, and how to fix the rest\n"
        "  compare    run commands in turn, and say how they differ\n"
        "  check      fail if a command's counts rose above a baseline's\n"
        "  record     show which functions cause an event\n"
        "  report     show saved results again, or merge them\n"
        "\n"
        "The exit status is the command's; 124 after --timeout; 125 if hwcount fails; 126 or 127 "
        "if the command cannot be run. See hwcount(1) and hwcount-events(7).",
    .options =
        (const struct argp_option[]){
            {NULL, 0, NULL, 0, "What to count:", 1},
            {NULL, 0, NULL, 0, "Where and when:", 3},
            {"no-inherit", KEY_NO_INHERIT, NULL, 0, "Not in threads and processes started later",
             0},

            {"interval", 'I', "MS", 0, "Also report every MS milliseconds", 0},
            {NULL, 0, NULL, 0, "Breakdowns:", 7},
            {"regions", KEY_REGIONS, NULL, 0, "Add a row for each region that the program marks",
             0},
            {"per-cpu", KEY_PER_CPU, NULL, 0, "Add a row for each CPU", 0},
            {0},
        },
    .children = (const struct argp_child[]){{&cli_events_argp, 0, NULL, 1},
                                            {&cli_simulate_argp, 0, "Without a PMU:", 2},
                                            {&target_argp, 0, NULL, 4},
                                            {&cli_series_argp, 0, "How often:", 5},
                                            {&cli_command_argp, 0, "The command:", 6},
                                            {&cli_report_argp, 0, "The report:", 8},
                                            {&cli_csv_argp, 0, NULL, 9},
                                            {&cli_export_argp, 0, NULL, 9},
                                            {0}},
};

int stat_options_parse(struct cli *cli, int argc, char **argv)
{
    return cli_parse(cli, &argp, NULL, NULL, argc, argv);
}
