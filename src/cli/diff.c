#include "cli/diff.h"

#include "cli/outputs.h"
#include "cli/profile_outputs.h"
#include "report/diff.h"
#include "result/profile_functions.h"
#include "saved/check.h"
#include "saved/file.h"
#include "saved/profile.h"
#include "saved/stat.h"
#include "saved/suite.h"

/* One of the two files. Only the member for its kind is filled in. */
struct side {
    enum { SIDE_RESULT, SIDE_SUITE, SIDE_PROFILE } kind;
    struct result result;
    struct suite_result suite;
    struct profile profile;
};

static int load_document(struct saved *saved, struct side *side)
{
    if (saved_is(saved, "stat"))
        *side = (struct side){SIDE_RESULT, .result = stat_load(&saved->document)};
    else if (saved_is(saved, "check"))
        *side = (struct side){SIDE_RESULT, .result = check_load(&saved->document).result};
    else if (saved_is(saved, "suite"))
        *side = (struct side){SIDE_SUITE, .suite = suite_load(&saved->document)};
    else if (saved_is(saved, "record"))
        *side = (struct side){SIDE_PROFILE, .profile = profile_load(&saved->document)};
    else
        return ERROR(saved->reader.error, EINVAL,
                     "%s: .kind is '%s', and --diff takes the files of stat, check and record",
                     saved->reader.file, saved->kind);
    return saved_status(saved);
}

static int load_side(struct cli *cli, const char *file, struct side *side)
{
    struct saved saved;
    bool is_read =
        saved_open(&saved, &cli->arena, file, &cli->error) == 0 && saved_skip_ticks(&saved) == 0;
    int rc = is_read ? load_document(&saved, side) : -EINVAL;

    saved_close(&saved);
    return rc;
}

static int compare_sides(struct cli *cli, struct side *older, struct side *newer, struct diff *diff)
{
    static const char *const kinds[] = {"a result", "a suite", "a profile"};
    bool has_lines = cli->profile_outputs->view.shows_lines;

    if (older->kind != newer->kind)
        return ERROR(&cli->error, EINVAL, "%s is %s and %s is %s; --diff takes two of a kind",
                     diff->old_file, kinds[older->kind], diff->new_file, kinds[newer->kind]);
    if (older->kind == SIDE_PROFILE && (profile_outputs_cut(cli, &older->profile) < 0 ||
                                        profile_outputs_cut(cli, &newer->profile) < 0))
        return -EINVAL;
    if (older->kind == SIDE_PROFILE && has_lines) {
        profile_list_lines(&cli->arena, &older->profile);
        profile_list_lines(&cli->arena, &newer->profile);
    }
    if (older->kind == SIDE_PROFILE)
        return diff_profiles(&cli->arena, &older->profile, &newer->profile, has_lines, diff,
                             &cli->error);
    if (older->kind == SIDE_SUITE)
        diff_suites(&cli->arena, &older->suite, &newer->suite, diff);
    else
        diff_results(&cli->arena, &older->result, &newer->result, diff);
    return 0;
}

/* Of the options for a profile, only --sort, --lines, --time and --flamegraph have a meaning for
 * two. */
static int check_outputs(struct cli *cli, const struct side *newer)
{
    const struct profile_outputs *outputs = cli->profile_outputs;
    bool has_other = cli->tracker_outputs || outputs->callers || outputs->annotate ||
                     outputs->view.grouping != BY_FUNCTION || outputs->view.is_per_thread ||
                     outputs->view.has_source_text || outputs->view.shows_timeline;

    for (size_t i = 0; i < PROFILE_OUTPUTS; i++)
        has_other |= i != OUTPUT_FLAMEGRAPH && outputs->names[i];
    if (has_other)
        return ERROR(&cli->error, EINVAL,
                     "--diff shows a table of functions, and draws a --flamegraph; the other views "
                     "are of one file");
    if (profile_outputs_are_asked(cli) && newer->kind != SIDE_PROFILE)
        return ERROR(
            &cli->error, EINVAL,
            "--flamegraph, --sort, --lines and --time need two profiles, saved by 'hwcount record "
            "-g --json'");
    return profile_outputs_open(cli);
}

int diff_show(struct cli *cli, struct report_buffer *out, const char *old_file,
              const char *new_file)
{
    struct profile_outputs *outputs = cli->profile_outputs;
    struct diff diff = {.old_file = old_file, .new_file = new_file, .measure = outputs->view.order};
    struct side older = {0};
    struct side newer = {0};

    if (load_side(cli, old_file, &older) < 0 || load_side(cli, new_file, &newer) < 0 ||
        compare_sides(cli, &older, &newer, &diff) < 0 || check_outputs(cli, &newer) < 0)
        return -EINVAL;
    diff_report(out, cli->format, &diff, outputs->top);
    if (!outputs->names[OUTPUT_FLAMEGRAPH])
        return 0;
    return cli_write_file(
        cli, &outputs->files[OUTPUT_FLAMEGRAPH], diff_flamegraph,
        &(struct diff_picture){&diff, &older.profile, &newer.profile, &outputs->view});
}
