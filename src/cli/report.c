#include <malloc.h>

#include "cli/diff.h"
#include "cli/outputs.h"
#include "cli/profile_outputs.h"
#include "cli/tracker_outputs.h"
#include "options/values.h"
#include "report/check.h"
#include "report/compare.h"
#include "report/diff.h"
#include "report/merged.h"
#include "report/profile.h"
#include "report/stat.h"
#include "report/suite.h"
#include "result/profile_events.h"
#include "result/trend.h"
#include "saved/file.h"
#include "saved/merged_files.h"
#include "saved/profile.h"
#include "saved/stat.h"

enum { KEY_TICKS = 0x200, KEY_DIFF, KEY_PER_THREAD, KEY_SCRIPTS };

struct reporting {
    string_vec files;
    const char *event; /* Of a profile's several, the one to put first; or NULL. */
    bool shows_ticks, shows_diff;
    struct report_buffer out;
    size_t ticks; /* How many have been printed. */
    bool is_cut_short;
    VEC(struct trend) trends;
};

static int check_together(struct cli *cli, const struct reporting *r)
{
    const struct option_rule rules[] = {
        {r->shows_diff && r->files.count != 2, "--diff takes two files: the old and the new"},
        {!r->files.count, "name a file that was saved with --json"},
        {r->event && r->files.count > 1, "-e takes one file; save each with that event first"},
        {r->shows_ticks && r->files.count > 1, "--ticks takes one file"},
        {cli->tracker_outputs && r->files.count > 1,
         "--bencher and --benchmark-action take one file"},
    };

    return option_check_rules(rules, ARRAY_SIZE(rules), &cli->error);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct reporting *r = cli->own;

    if (key == 'e')
        r->event = option_word(&cli->arena, text).text;
    else if (key == KEY_TICKS)
        r->shows_ticks = true;
    else if (key == KEY_DIFF)
        r->shows_diff = true;
    else if (key == KEY_PER_THREAD)
        cli->options.run.per_thread = true;
    else if (key == KEY_SCRIPTS)
        cli->options.run.names_scripts = true;
    else if (key == ARGP_KEY_ARG)
        VEC_ADD(&cli->arena, &r->files, text);
    else if (key == ARGP_KEY_END)
        return to_argp_error(check_together(cli, r));
    else
        return cli_default(key, state);
    return 0;
}

static const struct argp argp = {
    .parser = parse,
    .args_doc = "FILE...\n--diff OLD NEW",
    .doc = "Show a saved result again, in any format; or merge those of several ranks or hosts.\v"
           "A FILE of - is standard input.",
    .options =
        (const struct argp_option[]){
            {"event", 'e', "EVENT", 0, "Of a profile's several events, put this one first", 0},
            {"ticks", KEY_TICKS, NULL, 0, "Show the ticks that -I saved, too", 0},
            {"diff", KEY_DIFF, NULL, 0, "Show what changed from the first FILE to the second", 0},
            {"per-thread", KEY_PER_THREAD, NULL, 0, "Show each thread of a profile", 0},
            {"scripts", KEY_SCRIPTS, NULL, 0, "Show only the functions of a profile's script", 0},
            {0},
        },
    .children = (const struct argp_child[]){{.argp = &profile_outputs_argp},
                                            {.argp = &tracker_outputs_argp},
                                            {.argp = &cli_report_argp},
                                            {.argp = &cli_csv_argp},
                                            {.argp = &cli_markdown_argp},
                                            {0}},
};

/* Takes the next document too. What is allocated for the tick goes to `scratch`. */
static int take_tick(struct cli *cli, struct reporting *r, struct saved *saved,
                     struct arena *scratch)
{
    saved->reader.arena = r->out.arena = scratch;

    struct tick tick = stat_load_tick(&saved->document);
    const value_vec *values = &tick.counts.values;
    if (saved_status(saved) == 0 && r->shows_ticks)
        stat_report_tick(&r->out, cli->format, &tick, !r->ticks++);

    int rc = saved_status(saved);
    saved->reader.arena = r->out.arena = &cli->arena;
    if (rc < 0 || saved_next(saved) < 0)
        return -EINVAL;
    /* The last tick is short, and would look like a fall. */
    for (size_t i = 0; i < values->count && saved_is(saved, "interval"); i++)
        if (i < r->trends.count || VEC_ADD(&cli->arena, &r->trends, (struct trend){0}))
            trend_add(&r->trends.items[i], &values->items[i]);
    return 0;
}

static int refuse_drawing(struct cli *cli)
{
    return ERROR(&cli->error, EINVAL,
                 "--folded, --flamegraph and the other views of a profile need one profile, saved "
                 "by 'hwcount record --json'");
}

static int show_profile(struct cli *cli, struct reporting *r, struct saved *saved)
{
    struct profile profile = profile_load(&saved->document);

    /* Otherwise glibc raises this limit when the text is freed, and copies a growing report. */
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    saved_free_text(saved);
    if (saved_status(saved) < 0 ||
        (r->event && profile_choose_event(&cli->arena, &profile, r->event, &cli->error) < 0) ||
        profile_outputs_open(cli) < 0)
        return -EINVAL;
    return profile_outputs_show(cli, &r->out, &profile);
}

static int show_document(struct cli *cli, struct reporting *r, struct saved *saved)
{
    if (saved_is(saved, "record"))
        return show_profile(cli, r, saved);
    if (profile_outputs_are_asked(cli) || r->event)
        return refuse_drawing(cli);
    if (saved_is(saved, "stat")) {
        struct result result = stat_load(&saved->document);

        result.trends = r->trends.count == result.counts.values.count ? r->trends.items : NULL;
        if (saved_status(saved) == 0)
            stat_report(&r->out, cli->format, &result, r->ticks);
    } else if (saved_is(saved, "compare")) {
        struct compare_result compared = compare_load(&saved->document);

        if (saved_status(saved) == 0)
            compare_report(&r->out, cli->format, &compared);
    } else if (saved_is(saved, "check")) {
        struct check_result checked = check_load(&saved->document);

        if (saved_status(saved) == 0)
            check_report(&r->out, cli->format, &checked);
    } else if (saved_is(saved, "report")) {
        struct merged merged = merged_load(&saved->document);

        if (saved_status(saved) == 0)
            merged_report(&r->out, cli->format, &merged);
    } else if (saved_is(saved, "suite")) {
        struct suite_result suite = suite_load(&saved->document);

        if (saved_status(saved) == 0)
            suite_report(&r->out, cli->format, &suite);
    } else if (saved_is(saved, "diff")) {
        struct diff diff = diff_load(&saved->document);

        if (saved_status(saved) == 0)
            diff_report(&r->out, cli->format, &diff, cli->profile_outputs->top);
    } else {
        return ERROR(&cli->error, EINVAL, "%s: .kind is '%s', which is no result of a measurement",
                     saved->reader.file, saved->kind);
    }
    return saved_status(saved);
}

static int show_file(struct cli *cli, struct reporting *r, struct saved *saved)
{
    if (saved_open(saved, &cli->arena, r->files.items[0], &cli->error) < 0 || saved_next(saved) < 0)
        return -EINVAL;
    while (saved_is(saved, "interval")) {
        struct arena scratch = {0};
        int rc = take_tick(cli, r, saved, &scratch);

        arena_free(&scratch);
        if (rc < 0)
            return rc;
    }
    return tracker_outputs_write_saved(cli, saved) < 0 ? -EINVAL : show_document(cli, r, saved);
}

static int show(struct cli *cli, struct reporting *r)
{
    struct saved saved;
    int rc = show_file(cli, r, &saved);

    r->is_cut_short = saved.is_cut_short;
    saved_close(&saved);
    return rc;
}

static int merge(struct cli *cli, struct reporting *r)
{
    struct merged merged = {0};

    if (profile_outputs_are_asked(cli))
        return refuse_drawing(cli);

    int rc = merge_files(&cli->arena, &r->files, &merged, &cli->error);
    if (rc < 0)
        return rc;
    merged_report(&r->out, cli->format, &merged);
    return 0;
}

int cli_report(struct cli *cli, int argc, char **argv)
{
    struct reporting r = {0};
    int rc;

    if (cli_parse(cli, &argp, "report", &r, argc, argv) < 0)
        return -EINVAL;
    VEC_FOR (file, &r.files)
        if (cli_protect_input(cli, *file) < 0)
            return -EINVAL;
    if (cli_open_report(cli, &r.out) < 0)
        return -EINVAL;
    if (r.shows_diff)
        rc = diff_show(cli, &r.out, r.files.items[0], r.files.items[1]);
    else
        rc = r.files.count == 1 ? show(cli, &r) : merge(cli, &r);
    /* The ticks of a run that was killed are whole, though its totals are missing. */
    if (rc == 0 || (r.ticks && r.is_cut_short))
        return destination_write(&cli->destination, &r.out, &cli->error) < 0 ? -EIO : rc;
    report_finish(&r.out);
    report_free(&r.out);
    return rc;
}
