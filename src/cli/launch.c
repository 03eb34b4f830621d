#include "cli/launch.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "format/print_error.h"
#include "format/progress.h"
#include "report/stat.h"
#include "sys/host.h"

enum { KEY_WARMUP = 0x180, KEY_PASSES, KEY_STRICT, KEY_TIMEOUT };

struct word option_word(struct cli *cli, const char *text)
{
    return word_slice(&cli->arena, word_of(text), 0, strlen(text));
}

int option_time(struct cli *cli, const char *option, const char *text, bool may_be_zero,
                int64_t *ns)
{
    const double min = 0.01;
    const double max = 1e10;
    struct word word = option_word(cli, text);
    double ms;

    if (text_to_double(word.text, &ms) < 0 || ms > max || (ms < min && !(may_be_zero && ms == 0)))
        return ERROR_AT(&cli->error, word, "%s takes milliseconds, from %g to %.0f, not '%s'",
                        option, may_be_zero ? 0 : min, max, word.text);
    *ns = (int64_t)(ms * MILLISECOND + 0.5);
    return 0;
}

int option_count(struct cli *cli, const char *option, const char *text, uint64_t min, uint64_t max,
                 uint64_t *count)
{
    struct word word = option_word(cli, text);
    const char *digits = word.text;

    while (*digits == '0' && digits[1])
        digits++;
    if (!text_made_of(digits, TEXT_DIGITS) || text_to_u64(digits, count) < 0 || *count < min ||
        *count > max)
        return ERROR_AT(&cli->error, word,
                        "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                        min, max, word.text);
    return 0;
}

int option_percent(struct cli *cli, const char *option, struct word word, double *share)
{
    size_t length = strlen(word.text);
    bool has_sign = length && word.text[length - 1] == '%';

    if (text_to_double(word_slice(&cli->arena, word, 0, length - has_sign).text, share) < 0 ||
        *share < 0)
        return ERROR_AT(&cli->error, word, "%s takes a percentage, as in 2%% or 0.5%%, not '%s'",
                        option, word.text);
    if (!has_sign && *share > 0 && *share < 1)
        return ERROR_AT(&cli->error, word, "%s %s is ambiguous: write %g%% or %g%%", option,
                        word.text, *share, 100 * *share);
    *share /= 100;
    return 0;
}

/* Separated by commas, or by white space as pidof and pgrep print them. */
int option_ids(struct cli *cli, const char *option, const char *text, pid_vec *ids)
{
    static const char separators[] = "," TEXT_SPACES;
    size_t at = strspn(text, separators);

    do {
        size_t end = at + strcspn(text + at, separators);
        struct word word = word_slice(&cli->arena, word_of(text), at, end);
        uint64_t id;

        if (*word.text == '0' || text_to_u64(word.text, &id) < 0 || id > INT_MAX)
            return ERROR_AT(&cli->error, word, "%s takes ids, as in 1234,1240, not '%s'", option,
                            word.text);
        if (!pids_contain(ids, (pid_t)id))
            VEC_ADD(&cli->arena, ids, (pid_t)id);
        at = end + strspn(text + end, separators);
    } while (text[at]);
    return 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    uint64_t count = 0;
    int rc = 0;

    if (key == 'r' || key == KEY_WARMUP) {
        rc = option_count(cli, key == 'r' ? "-r" : "--warmup", text, key == 'r', MAX_RUNS, &count);
        *(key == 'r' ? &cli->series.runs : &cli->series.warmups) = (unsigned)count;
    } else if (key == KEY_TIMEOUT) {
        rc = option_time(cli, "--timeout", text, false, &cli->run.timeout_ns);
    } else if (key == KEY_PASSES) {
        cli->run.in_passes = true;
    } else if (key == KEY_STRICT) {
        cli->run.is_strict = true;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return to_argp_error(rc);
}

const struct argp launch_argp = {
    .parser = parse,
    .options =
        (const struct argp_option[]){
            {"repeat", 'r', "N", 0, "Run N times, and report means and their spread", 0},
            {"warmup", KEY_WARMUP, "N", 0, "First run N times without counting them", 0},
            {"passes", KEY_PASSES, NULL, 0,
             "Run the command as often as needed to multiplex nothing", 0},
            {"strict", KEY_STRICT, NULL, 0, "Exit 125 unless each event is counted just as asked",
             0},
            {"timeout", KEY_TIMEOUT, "MS", 0, "Stop a run after MS milliseconds", 0},
            {0},
        },
};

const struct argp_child launch_judging_children[] = {{.argp = &cli_events_argp},
                                                     {.argp = &cli_simulate_argp},
                                                     {.argp = &launch_argp},
                                                     {.argp = &cli_report_argp},
                                                     {.argp = &cli_csv_argp},
                                                     {.argp = &cli_markdown_argp},
                                                     {0}};

error_t launch_take_command(struct cli *cli, struct argp_state *state)
{
    cli->run.command = &state->argv[state->next - 1];
    state->next = state->argc;
    return 0;
}

int launch_plan(struct cli *cli, struct plan *plan)
{
    struct run_options *run = &cli->run;
    bool is_launch = run->command && !run_attaches(run);
    int rc = cli->request.list.specs.count
                 ? 0
                 : request_add_defaults(&cli->arena, &cli->request, &cli->error);

    if (run->is_strict && cli->simulate == SIMULATE_AUTO)
        cli->simulate = SIMULATE_NEVER;

    const struct plan_options options = {.simulate = cli->simulate,
                                         .cache_model = cli->cache_model,
                                         .has_rusage = is_launch && !cli->needs_counters &&
                                                       !run->delay_ns && !run->no_inherit,
                                         .in_passes = run->in_passes,
                                         .by_thread = is_launch && run->per_thread};
    if (rc == 0)
        rc = plan_build(&cli->machine, &cli->request, &options, plan, &cli->error);
    if (rc == 0)
        rc = destination_open(&cli->destination, &cli->arena, cli->output,
                              run->command && !cli->format ? STDERR_FILENO : STDOUT_FILENO,
                              run->interval_ns, &cli->error);
    if (rc != 0)
        return rc;
    run->joins_stdout = cli->destination.fd == STDOUT_FILENO;
    cli->series.on_progress = progress_show;
    if (plan->is_simulated && cli->simulate == SIMULATE_AUTO)
        fputs("hwcount: no counter here can count these events, so the command is simulated\n",
              stderr);
    return 0;
}

int launch_series(struct cli *cli, const struct plan *plan, struct result *result)
{
    struct runner runner;
    int rc = runner_open(&runner, &cli->machine, cli->arguments, &cli->error);

    if (rc == 0)
        rc = series_repeat(&runner, plan, &cli->run, &cli->series, result, &cli->error);
    progress_clear();
    runner_close(&runner);
    return rc;
}

void launch_describe(struct cli *cli, struct result *result)
{
    struct host host = host_describe(&cli->arena);

    result->run.host = host.name;
    result->run.kernel = host.kernel;
    result->run.rank = host_rank();
    /* Reading /proc/cpuinfo is slow enough for a launch to feel, and only JSON and check need it.
     */
    if (cli->format == FORMAT_JSON || result->runs)
        result->run.cpu = machine_cpu_name(&cli->machine);
    VEC_FOR (set, &cli->request.sets)
        VEC_ADD(&cli->arena, &result->guides,
                (struct guide){db_string((*set)->name), db_string((*set)->guide)});
}

static int object(struct cli *cli, const struct result *result, const char *message)
{
    struct destination errors;
    struct report_buffer out;
    int rc = destination_open(&errors, &cli->arena, NULL, STDERR_FILENO, false, &cli->error);

    if (rc < 0 || !report_open(&out, &cli->arena, errors.terminal))
        return ERROR_NO_MEMORY(&cli->error);
    report_put(&out, STYLE_BAD, "hwcount: ");
    report_line(&out, STYLE_PLAIN, message);
    stat_text_failures(&out, &result->counts.values, cli->run.is_strict);
    report_warnings(&out, &result->run.warnings);
    rc = destination_write(&errors, &out, &cli->error);
    return rc < 0 ? rc : EXIT_TROUBLE;
}

int report_not_run(struct cli *cli, enum outcome outcome, const struct result *result)
{
    if (outcome == OUTCOME_REFUSED)
        return object(
            cli, result,
            cli->run.is_strict
                ? "--strict: not every event can be counted as asked, so nothing was started"
                : "none of the events can be counted here, so nothing was started");
    print_error(&cli->error);
    if (outcome == OUTCOME_FAILED)
        return result_status(result) ? result_status(result) : EXIT_TROUBLE;
    return outcome == OUTCOME_NOT_FOUND ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int enforce_strict(struct cli *cli, const struct result *result)
{
    VEC_FOR (value, &result->counts.values)
        if (cli->run.is_strict && value_strict_failure(&cli->arena, value))
            return object(cli, result, "--strict: not every event was counted as asked");
    return 0;
}
