#include "cli/tracker_outputs.h"

#include "cli/outputs.h"
#include "format/escape.h"
#include "report/trackers.h"
#include "saved/check.h"
#include "saved/compare.h"
#include "saved/stat.h"
#include "saved/suite.h"

enum { TRACKER_BENCHER, TRACKER_BENCHMARK_ACTION, TRACKERS };
enum { KEY_FIRST_TRACKER = 0x100 };

struct tracker_outputs {
    const char *names[TRACKERS]; /* NULL for a file that is not wanted. */
    struct destination files[TRACKERS];
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    if (key < KEY_FIRST_TRACKER || key >= KEY_FIRST_TRACKER + TRACKERS)
        return ARGP_ERR_UNKNOWN;
    if (!cli->tracker_outputs)
        cli->tracker_outputs = ARENA_NEW(&cli->arena, struct tracker_outputs);
    if (!cli->tracker_outputs)
        return ENOMEM;
    cli->tracker_outputs->names[key - KEY_FIRST_TRACKER] = text;
    return 0;
}

const struct argp tracker_outputs_argp = {
    .parser = parse,
    .options =
        (const struct argp_option[]){
            {"bencher", KEY_FIRST_TRACKER + TRACKER_BENCHER, "FILE", 0,
             "Also write the values in the Bencher Metric Format", 0},
            {"benchmark-action", KEY_FIRST_TRACKER + TRACKER_BENCHMARK_ACTION, "FILE", 0,
             "Also write the values as github-action-benchmark's customSmallerIsBetter", 0},
            {0},
        },
};

int tracker_outputs_open(struct cli *cli)
{
    struct tracker_outputs *outputs = cli->tracker_outputs;

    for (size_t i = 0; outputs && i < TRACKERS; i++)
        if (outputs->names[i] &&
            cli_open_output(cli, &outputs->files[i], outputs->names[i], false) < 0)
            return -EINVAL;
    return 0;
}

static int write_files(struct cli *cli, const named_result_vec *results)
{
    static file_printer *const printers[TRACKERS] = {bencher_print, benchmark_action_print};
    struct tracker_outputs *outputs = cli->tracker_outputs;

    for (size_t i = 0; outputs && i < TRACKERS; i++)
        if (outputs->names[i] && cli_write_file(cli, &outputs->files[i], printers[i], results) < 0)
            return -EIO;
    return 0;
}

int tracker_outputs_write_result(struct cli *cli, const struct result *result)
{
    struct named_result named = {.name = result->run.subject, .result = result};

    if (!named.name)
        named.name = escape_command(&cli->arena, &result->run.command);
    return write_files(cli, &(named_result_vec){.items = &named, .count = 1});
}

int tracker_outputs_write_suite(struct cli *cli, const struct suite_result *suite)
{
    named_result_vec results = {0};

    VEC_FOR (benchmark, &suite->benchmarks)
        if (benchmark->has_result)
            VEC_ADD(&cli->arena, &results,
                    (struct named_result){benchmark->name, &benchmark->checked.result});
    return write_files(cli, &results);
}

static int write_comparison(struct cli *cli, const struct compare_result *compared)
{
    named_result_vec results = {0};

    for (size_t i = 0; i < compared->results.count; i++)
        VEC_ADD(&cli->arena, &results,
                (struct named_result){compared->names.items[i], &compared->results.items[i]});
    return write_files(cli, &results);
}

int tracker_outputs_write_saved(struct cli *cli, struct saved *saved)
{
    int rc = tracker_outputs_open(cli);

    if (rc < 0 || !cli->tracker_outputs)
        return rc;
    if (saved_is(saved, "suite")) {
        struct suite_result suite = suite_load(&saved->document);

        rc = saved_status(saved);
        return rc < 0 ? rc : tracker_outputs_write_suite(cli, &suite);
    }
    if (saved_is(saved, "compare")) {
        struct compare_result compared = compare_load(&saved->document);

        rc = saved_status(saved);
        return rc < 0 ? rc : write_comparison(cli, &compared);
    }
    if (!saved_is(saved, "stat") && !saved_is(saved, "check"))
        return ERROR(&cli->error, EINVAL,
                     "%s: .kind is '%s', and --bencher and --benchmark-action need a result of "
                     "stat, compare or check",
                     saved->reader.file, saved->kind);

    struct result result =
        saved_is(saved, "stat") ? stat_load(&saved->document) : check_load(&saved->document).result;
    rc = saved_status(saved);
    return rc < 0 ? rc : tracker_outputs_write_result(cli, &result);
}
