#include <unistd.h>

#include "cli/stat_options.h"
#include "report/complaint.h"
#include "report/stat.h"
#include "run/measure.h"
#include "sys/host.h"

struct stat_run {
    struct cli *cli;
    struct run_options options;
    struct result result;
    bool has_header;
    int tick_failure;
    struct error tick_error;
};

static bool open_page(struct stat_run *run, struct arena *arena, struct page *page)
{
    if (!page_open(page, arena, run->cli->destination.look))
        return false;
    if (run->cli->format == FORMAT_CSV && !run->has_header)
        stat_csv_header(page);
    run->has_header = true;
    return true;
}

static int report_tick(const struct tick *tick, void *context)
{
    static void (*const printers[])(struct page *,
                                    const struct tick *) = {[FORMAT_TEXT] = stat_text_tick,
                                                            [FORMAT_JSON] = stat_json_tick,
                                                            [FORMAT_CSV] = stat_csv_tick};
    struct stat_run *run = context;
    struct arena scratch = {0};
    struct page page;

    if (open_page(run, &scratch, &page)) {
        printers[run->cli->format](&page, tick);
        run->tick_failure = destination_write(&run->cli->destination, &page, &run->tick_error);
    } else {
        run->tick_failure = ERROR_NO_MEMORY(&run->tick_error);
    }
    arena_free(&scratch);
    return run->tick_failure;
}

/* A whole line, since the command may write to the same terminal. */
static void announce_pass(unsigned done, unsigned passes, void *context)
{
    struct stat_run *run = context;

    show_progress(arena_printf(&run->cli->arena, "hwcount: pass %u of %u\n", done + 1, passes));
}

static int report_result(struct stat_run *run)
{
    struct cli *cli = run->cli;
    struct result *result = &run->result;
    struct page page;

    VEC_FOR (set, &cli->request.sets)
        VEC_ADD(&cli->arena, &result->guides,
                (struct guide){db_string((*set)->name), db_string((*set)->guide)});
    if (!open_page(run, &cli->arena, &page))
        return ERROR_NO_MEMORY(&cli->error);
    if (cli->format == FORMAT_JSON) {
        struct host host = host_describe(&cli->arena);

        result->host = host.name;
        result->kernel = host.kernel;
        result->cpu = machine_cpu_name(&cli->machine);
        result->rank = host_rank();
        stat_json(&page, result, run->options.interval_ns);
    } else if (cli->format == FORMAT_CSV) {
        complain_of_warnings(&result->warnings);
        stat_csv(&page, result);
    } else {
        stat_text(&page, result);
    }
    return destination_write(&cli->destination, &page, &cli->error);
}

static int object(struct stat_run *run, const char *message)
{
    struct cli *cli = run->cli;
    struct destination errors;
    struct page page;
    int rc = destination_open(&errors, &cli->arena, NULL, STDERR_FILENO, false, &cli->error);

    if (rc < 0 || !page_open(&page, &cli->arena, errors.look))
        return ERROR_NO_MEMORY(&cli->error);
    page_put(&page, STYLE_BAD, "hwcount: ");
    page_line(&page, STYLE_PLAIN, message);
    stat_text_objections(&page, &run->result.counts.values, run->options.is_strict);
    page_warnings(&page, &run->result.warnings);
    rc = destination_write(&errors, &page, &cli->error);
    return rc < 0 ? rc : EXIT_TROUBLE;
}

static int exit_status(struct stat_run *run)
{
    const struct result *result = &run->result;

    VEC_FOR (value, &result->counts.values)
        if (run->options.is_strict && value_objection(&run->cli->arena, value))
            return object(run, "--strict: not every event was counted as asked");
    if (result->timed_out)
        return EXIT_TIMED_OUT;
    return result->exit_signal ? 128 + result->exit_signal : result->exit_code;
}

static int count(struct stat_run *run)
{
    struct cli *cli = run->cli;
    struct run_options *options = &run->options;
    bool is_launch = options->command && !run_attaches(options);
    const struct plan_options plan_options = {.simulate = cli->simulate,
                                              .cache_model = cli->cache_model,
                                              .has_rusage = is_launch && !options->delay_ns &&
                                                            !options->no_inherit,
                                              .in_passes = options->in_passes,
                                              .by_thread = is_launch && options->per_thread};
    struct plan plan;
    int rc = plan_build(&cli->machine, &cli->request, &plan_options, &plan, &cli->error);

    if (rc == 0)
        rc = destination_open(&cli->destination, &cli->arena, cli->output,
                              options->command && !cli->format ? STDERR_FILENO : STDOUT_FILENO,
                              options->interval_ns, &cli->error);
    if (rc < 0)
        return rc;
    options->joins_stdout = cli->destination.fd == STDOUT_FILENO;
    cli_announce_simulation(cli, &plan);
    return measure(&cli->machine, &plan, options, &run->result, &cli->error);
}

int cli_stat(struct cli *cli, int argc, char **argv)
{
    struct stat_run run = {.cli = cli,
                           .options = {.arguments = cli->arguments,
                                       .on_tick = report_tick,
                                       .on_pass = announce_pass,
                                       .context = &run}};
    int rc = stat_options_parse(cli, argc, argv, &run.options);

    if (rc == 0)
        rc = count(&run);
    if (rc == OUTCOME_NOT_FOUND || rc == OUTCOME_CANNOT_RUN) {
        complain(&cli->error);
        return rc == OUTCOME_NOT_FOUND ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    if (rc == OUTCOME_REFUSED)
        return object(
            &run, run.options.is_strict
                      ? "--strict: not every event can be counted as asked, so nothing was started"
                      : "none of the events can be counted here, so nothing was started");
    if (rc == 0 && run.tick_failure) {
        cli->error = run.tick_error;
        return run.tick_failure;
    }
    if (rc == 0)
        rc = report_result(&run);
    return rc < 0 ? rc : exit_status(&run);
}
