#include "cli/profile_outputs.h"

#include <stdlib.h>
#include <string.h>

#include "cli/launch.h"
#include "format/print_error.h"
#include "profile/annotate.h"
#include "profile/callers.h"
#include "profile/scripts.h"
#include "profile/source_files.h"
#include "report/profile.h"
#include "result/profile_events.h"
#include "result/profile_functions.h"
#include "result/profile_parts.h"
#include "saved/profile.h"

enum {
    KEY_FIRST_FILE = 0x1c0,
    KEY_TOP = KEY_FIRST_FILE + PROFILE_OUTPUTS,
    KEY_SORT,
    KEY_BY,
    KEY_CALLERS,
    KEY_ANNOTATE,
    KEY_NO_INLINE,
    KEY_LINES,
    KEY_TIMELINE,
    KEY_TIME,
    KEY_SOURCE
};

static int parse_sort(struct cli *cli, const char *text, struct profile_view *view)
{
    struct word word = option_word(&cli->arena, text);

    for (view->order = 0; view->order < ORDERS; view->order++)
        if (name_equal(word.text, order_names[view->order]))
            return 0;
    return ERROR_AT(&cli->error, word, "--sort is self, total or calls, not '%s'", word.text);
}

static int parse_grouping(struct cli *cli, const char *text, struct profile_view *view)
{
    static const char *const names[] = {"function", "binary", "data",
                                        "process",  "thread", "syscall"};
    struct word word = option_word(&cli->arena, text);

    for (view->grouping = 0; view->grouping < ARRAY_SIZE(names); view->grouping++)
        if (name_equal(word.text, names[view->grouping]))
            return 0;
    return ERROR_AT(&cli->error, word,
                    "--by is function, binary, data, process, thread or syscall, not '%s'",
                    word.text);
}

static int parse_pattern(struct cli *cli, const char *option, const char *text,
                         const char **pattern)
{
    *pattern = option_word(&cli->arena, text).text;
    return **pattern ? 0 : ERROR(&cli->error, EINVAL, "%s takes the name of a function", option);
}

/* Either end may be left out. In "1-2s", the unit holds for both. */
static int parse_stretch(struct cli *cli, const char *text, struct profile_outputs *outputs)
{
    word_vec ends = word_split(&cli->arena, word_of(text), "-");
    int64_t from = 0;
    int64_t to = INT64_MAX;

    if (ends.count == 2) {
        const char *first = ends.items[0].text;
        const char *last = ends.items[1].text;

        if (text_made_of(first, TEXT_DIGITS "."))
            first = arena_join(&cli->arena, first, "", last + strspn(last, TEXT_DIGITS "."));
        if ((*first && option_time(&cli->arena, "--time", first, true, &from, &cli->error) < 0) ||
            (*last && option_time(&cli->arena, "--time", last, true, &to, &cli->error) < 0))
            return -EINVAL;
    }
    if (ends.count != 2 || from >= to)
        return ERROR_AT(&cli->error, option_word(&cli->arena, text),
                        "--time takes a start and a later end, as in 1.2s-1.5s");
    outputs->from_ns = (uint64_t)from;
    outputs->to_ns = (uint64_t)to;
    return 0;
}

static int check_together(struct cli *cli, const struct profile_outputs *outputs)
{
    const struct profile_view *view = &outputs->view;
    const struct option_rule rules[] = {
        {view->has_source_text && !outputs->names[OUTPUT_HTML] &&
             !cli_writes_format(cli, FORMAT_JSON),
         "--source goes with --html FILE or --json"},
        {cli->options.run.names_scripts && (view->shows_lines || outputs->annotate),
         "--scripts cannot go with --lines or --annotate, as runtimes name only functions"},
        {view->is_per_thread && view->grouping == BY_BINARY,
         "--per-thread cannot go with --by binary"},
        {view->grouping == BY_DATA && (view->is_per_thread || cli->options.run.names_scripts),
         "--by data cannot go with --per-thread or --scripts"},
        {view->grouping == BY_SYSCALL && (view->is_per_thread || cli->options.run.names_scripts),
         "--by syscall cannot go with --per-thread or --scripts"},
        {view->order == ORDER_CALLS && view->grouping != BY_FUNCTION,
         "--sort calls orders functions, so it cannot go with --by"},
    };

    return option_check_rules(rules, ARRAY_SIZE(rules), &cli->error);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct profile_outputs *outputs = cli->profile_outputs;

    switch (key) {
    case ARGP_KEY_INIT:
        cli->profile_outputs = ARENA_NEW(&cli->arena, struct profile_outputs);
        if (!cli->profile_outputs)
            return ENOMEM;
        cli->profile_outputs->top = 20;
        return 0;
    case KEY_TOP:
        return to_argp_error(
            option_count(&cli->arena, "--top", text, 0, INT32_MAX, &outputs->top, &cli->error));
    case KEY_SORT:
        return to_argp_error(parse_sort(cli, text, &outputs->view));
    case KEY_BY:
        return to_argp_error(parse_grouping(cli, text, &outputs->view));
    case KEY_CALLERS:
        return to_argp_error(parse_pattern(cli, "--callers", text, &outputs->callers));
    case KEY_ANNOTATE:
        return to_argp_error(parse_pattern(cli, "--annotate", text, &outputs->annotate));
    case KEY_NO_INLINE:
        outputs->view.hides_inlined = true;
        return 0;
    case KEY_SOURCE:
        outputs->view.has_source_text = true;
        return 0;
    case KEY_TIMELINE:
        outputs->view.shows_timeline = true;
        return 0;
    case KEY_TIME:
        return to_argp_error(parse_stretch(cli, text, outputs));
    case KEY_LINES:
        outputs->view.shows_lines = true;
        return 0;
    case ARGP_KEY_END:
        outputs->view.is_per_thread = cli->options.run.per_thread;
        return to_argp_error(check_together(cli, outputs));
    default:
        if (key < KEY_FIRST_FILE || key >= KEY_TOP)
            return ARGP_ERR_UNKNOWN;
        outputs->names[key - KEY_FIRST_FILE] = text;
        return 0;
    }
}

const struct argp profile_outputs_argp = {
    .parser = parse,
    .options =
        (const struct argp_option[]){
            {"top", KEY_TOP, "N", 0, "Show a profile's N heaviest functions (20); 0 for all", 0},
            {"sort", KEY_SORT, "ORDER", 0,
             "Sort functions by self, by total with their callees, or by calls", 0},
            {"by", KEY_BY, "WHAT", 0,
             "Give a row to each function, binary, piece of data, process, thread or syscall", 0},
            {"callers", KEY_CALLERS, "FUNCTION", 0, "Show a function's callers and callees", 0},
            {"annotate", KEY_ANNOTATE, "FUNCTION", 0, "Show a function's source and instructions",
             0},
            {"lines", KEY_LINES, NULL, 0, "Break each function down by source line", 0},
            {"timeline", KEY_TIMELINE, NULL, 0, "Show the heaviest function in each slice of time",
             0},
            {"time", KEY_TIME, "FROM-TO", 0,
             "Keep only this stretch of the recording, as in 1.2s-1.5s", 0},
            {"no-inline", KEY_NO_INLINE, NULL, 0, "Leave out functions that were inlined", 0},
            {"folded", KEY_FIRST_FILE + OUTPUT_FOLDED, "FILE", 0,
             "Also write the stacks, for speedscope or flamegraph.pl", 0},
            {"flamegraph", KEY_FIRST_FILE + OUTPUT_FLAMEGRAPH, "FILE", 0,
             "Also draw a flame graph, in SVG", 0},
            {"html", KEY_FIRST_FILE + OUTPUT_HTML, "FILE", 0,
             "Also write the profile as a page to explore", 0},
            {"source", KEY_SOURCE, NULL, 0, "Put source text in the page of --html, and in JSON",
             0},
            {"pprof", KEY_FIRST_FILE + OUTPUT_PPROF, "FILE", 0, "Also write the profile for pprof",
             0},
            {"callgrind", KEY_FIRST_FILE + OUTPUT_CALLGRIND, "FILE", 0,
             "Also write the profile for KCachegrind", 0},
            {0},
        },
};

bool profile_outputs_need_stacks(const struct cli *cli)
{
    const struct profile_outputs *outputs = cli->profile_outputs;

    for (size_t i = 0; i < PROFILE_OUTPUTS; i++)
        if (outputs->names[i])
            return true;
    return outputs->callers || outputs->view.order != ORDER_SELF;
}

bool profile_outputs_need_times(const struct cli *cli)
{
    return cli->profile_outputs->view.shows_timeline || cli->profile_outputs->to_ns;
}

bool profile_outputs_are_asked(const struct cli *cli)
{
    const struct profile_view *view = &cli->profile_outputs->view;

    return profile_outputs_need_stacks(cli) || cli->profile_outputs->annotate ||
           view->grouping != BY_FUNCTION || view->is_per_thread || view->shows_lines ||
           view->has_source_text || profile_outputs_need_times(cli) ||
           cli->options.run.names_scripts;
}

bool profile_outputs_need_addresses(const struct cli *cli)
{
    const struct profile_outputs *outputs = cli->profile_outputs;

    return outputs->annotate || outputs->names[OUTPUT_HTML] || outputs->names[OUTPUT_PPROF] ||
           cli_writes_format(cli, FORMAT_JSON);
}

bool profile_outputs_need_debug_data(const struct cli *cli)
{
    const struct profile_outputs *outputs = cli->profile_outputs;

    return !outputs->view.hides_inlined || outputs->view.grouping == BY_DATA ||
           outputs->view.shows_lines || outputs->names[OUTPUT_CALLGRIND] ||
           profile_outputs_need_addresses(cli);
}

int profile_outputs_open(struct cli *cli)
{
    struct profile_outputs *outputs = cli->profile_outputs;

    for (size_t i = 0; i < PROFILE_OUTPUTS; i++)
        if (outputs->names[i] &&
            cli_open_output(cli, &outputs->files[i], outputs->names[i], false) < 0)
            return -EINVAL;
    return 0;
}

struct file_request {
    size_t which;
    const struct profile_report *report;
};

static void print_file(struct report_buffer *out, const void *subject)
{
    static __typeof__(profile_folded) *const printers[PROFILE_OUTPUTS] = {
        profile_folded, profile_flamegraph, profile_html, profile_pprof, profile_callgrind};
    const struct file_request *request = subject;

    printers[request->which](out, request->report);
}

static int write_files(struct cli *cli, const struct profile_report *report)
{
    struct profile_outputs *outputs = cli->profile_outputs;
    int failure = 0;

    for (size_t i = 0; i < PROFILE_OUTPUTS; i++)
        if (outputs->names[i] && cli_write_file(cli, &outputs->files[i], print_file,
                                                &(struct file_request){i, report}) < 0)
            failure = -EIO;
    return failure;
}

static void print_report(struct report_buffer *out, enum report_format format, const void *subject)
{
    const struct profile_report *report = subject;
    profile_row_vec rows = report->answers;
    bool has_other_rows = report->view.grouping != BY_FUNCTION || report->view.is_per_thread ||
                          (report->profile->other_events.count && !report->profile->is_off_cpu);

    if (format == FORMAT_CSV) {
        profile_csv(out, report);
    } else if (format == FORMAT_JSON) {
        if (has_other_rows && !report->has_answers)
            rows = profile_rows_of_all_events(out->arena, report->profile, &report->view, 0);
        profile_add_timeline_rows(out->arena, report, &rows);
        if (report->notes.count)
            print_remarks(out, &report->notes, &(string_vec){0});
        profile_json(
            out, report->profile,
            (struct profile_json_options){.rows = has_other_rows || rows.count ? &rows : NULL});
    } else {
        profile_text(out, report);
    }
}

/*
 * Fills in the report. If a question has no answer, it is the usual report, and `error` says why.
 */
static bool has_rows_of(const struct profile *profile, enum row_kind kind)
{
    return profile->data.count ? profile->data.items->kind == kind : !profile_sum(profile);
}

static int ask(struct cli *cli, struct profile *profile, struct profile_report *report,
               struct error *error)
{
    const struct profile_outputs *outputs = cli->profile_outputs;
    const struct profile_view *view = &outputs->view;

    *report = (struct profile_report){profile, *view, .top = outputs->top};
    if (view->shows_lines)
        profile_list_lines(&cli->arena, profile);
    if (view->has_source_text)
        profile_keep_source(&cli->arena, profile, &report->notes);
    if (!profile->call_graph && profile_outputs_need_stacks(cli))
        VEC_ADD(&cli->arena, &report->notes,
                "This profile has no callers; record with -g for them.");
    if ((view->grouping >= BY_PROCESS || view->is_per_thread) && !profile->has_truncated)
        return ERROR(
            error, ENOENT,
            "this profile was saved by version 0.1.0, which kept no threads; record again");
    if (view->grouping == BY_SYSCALL && !has_rows_of(profile, ROW_SYSCALL))
        return ERROR(error, ENOENT,
                     "this profile does not name system calls; record with --by syscall");
    if (view->grouping == BY_DATA && !has_rows_of(profile, ROW_DATA))
        return ERROR(
            error, ENOENT,
            "this profile does not say which data caused %s; record a miss event with --by data",
            profile->event.name);
    if (view->order == ORDER_CALLS && profile->call_graph != CALLS_EXACT) {
        report->view.order = ORDER_SELF;
        return ERROR(error, ENOENT, "only 'record --simulate -g' counts calls");
    }
    if (outputs->callers && !profile->call_graph)
        return ERROR(error, ENOENT, "this profile has no callers; record it again with -g");
    if (outputs->callers &&
        profile_callers(&cli->arena, profile, view, outputs->callers, &report->answers, error) < 0)
        return -ENOENT;
    if (outputs->annotate && profile_annotate(&cli->arena, profile, outputs->annotate,
                                              &report->answers, &report->notes, error) < 0)
        return -ENOENT;
    report->has_answers = report->answers.count;
    return 0;
}

int profile_outputs_cut(struct cli *cli, struct profile *profile)
{
    const struct profile_outputs *outputs = cli->profile_outputs;

    if (cli->options.run.names_scripts)
        profile_keep_scripts(&cli->arena, profile);
    if (profile_outputs_need_times(cli) && !profile->timeline.slice)
        return ERROR(&cli->error, ENOENT, "this profile has no timeline: %s",
                     source_is_simulator(profile->event.source)
                         ? "the simulator does not keep the program's time; record without it"
                         : "an earlier release saved it; record again");
    if (!outputs->to_ns)
        return 0;
    return profile_cut_to_stretch(&cli->arena, profile, outputs->from_ns, outputs->to_ns,
                                  &cli->error);
}

int profile_outputs_show(struct cli *cli, struct report_buffer *out, struct profile *profile)
{
    struct profile_report report;

    /* Only `record --debuginfod` may contact a server. */
    unsetenv("DEBUGINFOD_URLS");

    if (profile_outputs_cut(cli, profile) < 0)
        return -EINVAL;

    int rc = ask(cli, profile, &report, &cli->error);
    if (rc < 0)
        return rc;
    print_report(out, cli->format, &report);
    rc = cli_write_exports(cli, print_report, &report);
    return rc < 0 ? rc : write_files(cli, &report);
}

int profile_outputs_write(struct cli *cli, struct profile *profile)
{
    struct profile_report report;
    struct error unanswered = {0};
    int asked = ask(cli, profile, &report, &unanswered);
    int written = write_files(cli, &report);
    int reported = cli_write_reports(cli, print_report, &report);

    if (written < 0 || reported < 0)
        return reported < 0 ? reported : written;
    if (asked < 0)
        cli->error = unanswered;
    return asked;
}
