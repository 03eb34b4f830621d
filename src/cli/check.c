#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/launch.h"
#include "report/check.h"
#include "report/stat.h"
#include "saved/file.h"
#include "saved/stat.h"

enum { KEY_BASELINE = 0x200, KEY_MAX_INCREASE, KEY_UPDATE, MIN_NATIVE_RUNS = 5 };

struct checking {
    struct check_result checked;
    limit_vec limits;
    bool updates, has_baseline;
    struct result baseline;
    struct destination file;
};

/* An event's name may hold '=' itself, so the last one counts. */
static int add_limit(struct cli *cli, limit_vec *limits, const char *text)
{
    const char *equals = strrchr(text, '=');
    size_t start = equals ? (size_t)(equals - text) + 1 : 0;
    struct word amount = word_slice(&cli->arena, word_of(text), start, strlen(text));
    struct limit limit = {.is_none = name_equal(amount.text, "none")};

    if (equals)
        limit.event = word_slice(&cli->arena, word_of(text), 0, start - 1);

    int rc = limit.is_none ? 0 : option_percent(cli, "--max-increase", amount, &limit.share);
    VEC_ADD(&cli->arena, limits, limit);
    return rc;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct checking *c = cli->own;

    switch (key) {
    case KEY_BASELINE:
        c->checked.baseline = text;
        return 0;
    case KEY_MAX_INCREASE:
        return to_argp_error(add_limit(cli, &c->limits, text));
    case KEY_UPDATE:
        c->updates = true;
        return 0;
    case ARGP_KEY_ARG:
        return launch_take_command(cli, state);
    case ARGP_KEY_END:
        if (c->checked.baseline && cli->options.run.command)
            return 0;
        return to_argp_error(ERROR(
            &cli->error, EINVAL,
            "name a baseline and a command, as in: hwcount check --baseline base.json -- ./prog"));
    default:
        return cli_default(key, state);
    }
}

static const struct argp argp = {
    .parser = parse,
    .args_doc = "--baseline FILE [--] COMMAND [ARG...]",
    .doc =
        "Measure a command as a saved result was measured, and judge whether anything rose.\v"
        "The exit status is 0 for a pass, 1 for a regression, 2 if that is inconclusive, and 125 "
        "if it cannot be judged.",
    .options =
        (const struct argp_option[]){
            {"baseline", KEY_BASELINE, "FILE", 0, "A result saved with --json or with --update", 0},
            {"max-increase", KEY_MAX_INCREASE, "[EVENT=]PERCENT", 0,
             "The rise that is allowed (2%), or 'none'; may be repeated", 0},
            {"update", KEY_UPDATE, NULL, 0, "Replace the baseline, or make it", 0},
            {0},
        },
    .children = launch_judging_children,
};

static int load_baseline(struct cli *cli, struct checking *c)
{
    struct saved saved;
    int rc = saved_open(&saved, &cli->arena, c->checked.baseline, &cli->error);

    if (rc == -ENOENT)
        error_hint(&cli->error, "--update makes a baseline");
    if (rc == 0)
        rc = saved_skip_ticks(&saved);
    if (rc == 0 && !saved_is(&saved, "stat"))
        rc = ERROR(&cli->error, EINVAL, "%s: .kind is '%s', and a baseline is a 'stat' result",
                   c->checked.baseline, saved.kind);
    if (rc == 0) {
        c->baseline = stat_load(&saved.document);
        rc = saved_status(&saved);
    }
    saved_close(&saved);
    c->has_baseline = rc == 0;
    return rc == -ENOENT && c->updates ? 0 : rc;
}

/* What the user gives goes first; if that changes how a value is obtained, the judge objects. */
static int follow_baseline(struct cli *cli, struct measure_options *wanted,
                           const struct result *baseline, bool takes_events)
{
    bool is_simulated = false;

    VEC_FOR (value, &baseline->counts.values)
        is_simulated |= source_is_simulator(value->source);
    if (wanted->simulate == SIMULATE_AUTO)
        wanted->simulate = is_simulated ? SIMULATE_ALWAYS : SIMULATE_NEVER;
    if (!wanted->simulator.cache_model)
        wanted->simulator.cache_model = baseline->run.cache_model;
    wanted->run.in_passes |= baseline->passes > 0;
    if (wanted->simulate != SIMULATE_ALWAYS) {
        wanted->run.no_inherit = baseline->no_inherit;
        wanted->run.delay_ns = baseline->delay_ns;
    }
    return takes_events ? check_request(&cli->arena, baseline, &wanted->request, &cli->error) : 0;
}

static int open_baseline(struct cli *cli, struct checking *c)
{
    const char *literal = "";

    if (strcmp(c->checked.baseline, "-") == 0)
        return ERROR(&cli->error, EINVAL, "--update needs a file for its baseline");
    for (const char *at = c->checked.baseline; *at; at++)
        literal = arena_printf(&cli->arena, *at == '%' ? "%s%c%%" : "%s%c", literal, *at);
    return destination_open(&c->file, &cli->arena, literal, -1, false, &cli->error);
}

static int prepare(struct cli *cli, struct checking *c, struct launch *launch)
{
    struct measure_options wanted = cli->options;
    bool takes_events = !wanted.request.list.specs.count;
    int rc = load_baseline(cli, c);

    if (rc == 0 && c->updates)
        rc = open_baseline(cli, c);
    if (rc == 0 && !c->updates)
        rc = check_accept(&c->baseline, &c->limits, &cli->error);
    if (rc == 0 && !c->updates && takes_events)
        rc = check_all_counted(&cli->arena, &c->baseline, "the baseline", &c->limits, &cli->error);
    if (rc == 0 && c->has_baseline && (takes_events || !c->updates))
        rc = follow_baseline(cli, &wanted, &c->baseline, takes_events);
    /* Of the usual default events, most vary too much to guard anything. */
    if (rc == 0 && !wanted.request.list.specs.count)
        rc = request_add_events(&cli->arena, &wanted.request, "instructions:u", &cli->error);
    if (rc == 0)
        rc = launch_plan(cli, &wanted, launch);
    if (rc == 0 && destination_is(&cli->destination, c->checked.baseline))
        rc = ERROR(&cli->error, EINVAL, "-o would overwrite the baseline; --update replaces it");
    if (rc == 0 && !launch->options.series.runs)
        launch->options.series.runs =
            MIN(MAX(c->baseline.runs,
                    plan_pass_kind(&launch->plan, 0) == PASS_SIMULATOR ? 1 : MIN_NATIVE_RUNS),
                MAX_RUNS);
    return rc;
}

static int update(struct cli *cli, struct checking *c)
{
    struct error ignored;
    struct report_buffer out;

    /* The old figures are shown where they can be compared, but decide nothing. */
    if (!c->has_baseline || check_accept(&c->baseline, &c->limits, &ignored) < 0 ||
        check_judge(&cli->arena, &c->checked, &c->baseline, &c->limits, &ignored) < 0)
        c->checked.events.count = 0;
    c->checked.verdict = CHECK_PASS;
    c->checked.is_updated = true;
    if (!report_open(&out, &cli->arena, c->file.terminal))
        return ERROR_NO_MEMORY(&cli->error);
    stat_report(&out, FORMAT_JSON, &c->checked.result, false);

    int rc = destination_write(&c->file, &out, &cli->error);
    return rc < 0 ? rc : destination_close(&c->file, &cli->error);
}

static int judge(struct cli *cli, struct checking *c, const struct launch *launch)
{
    struct result *result = &c->checked.result;

    if (result_status(result) || result->runs < launch->options.series.runs)
        return ERROR(&cli->error, ECHILD, "the command %s, so it cannot be judged",
                     result->run.exit.timed_out ? "ran into --timeout"
                     : result->run.exit.signal
                         ? arena_printf(&cli->arena, "was killed by signal %d (%s)",
                                        result->run.exit.signal, strsignal(result->run.exit.signal))
                     : result->run.exit.code
                         ? arena_printf(&cli->arena, "failed with status %d", result->run.exit.code)
                         : "was interrupted");
    launch_describe(cli, launch, result);

    int rc = check_all_counted(&cli->arena, result, "this run", &c->limits, &cli->error);
    if (rc == 0)
        rc = enforce_strict(cli, result);
    if (rc != 0 || cli->exit_status)
        return rc;
    return c->updates
               ? update(cli, c)
               : check_judge(&cli->arena, &c->checked, &c->baseline, &c->limits, &cli->error);
}

int cli_check(struct cli *cli, int argc, char **argv)
{
    struct checking c = {0};
    struct launch launch;
    struct report_buffer out;

    VEC_ADD(&cli->arena, &c.limits, (struct limit){.share = 0.02});

    int rc = cli_parse(cli, &argp, "check", &c, argc, argv);
    if (rc == 0)
        rc = prepare(cli, &c, &launch);
    if (rc != 0)
        return rc;

    enum outcome outcome = launch_series(cli, &launch, &c.checked.result);
    if (outcome != OUTCOME_COUNTED) {
        rc = report_not_run(cli, outcome, &c.checked.result);
        cli->exit_status = EXIT_TROUBLE;
        return rc;
    }
    rc = judge(cli, &c, &launch);
    if (rc != 0 || cli->exit_status)
        return rc;
    rc = cli_open_report(cli, &out);
    if (rc != 0)
        return rc;
    check_report(&out, cli->format, &c.checked);
    cli->exit_status = (int)c.checked.verdict;
    return destination_write(&cli->destination, &out, &cli->error);
}
