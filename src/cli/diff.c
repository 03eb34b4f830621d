#include "cli/diff.h"

#include "cli/profile_outputs.h"
#include "report/diff.h"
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
    int rc = saved_open(&saved, &cli->arena, file, &cli->error);

    if (rc == 0)
        rc = saved_skip_ticks(&saved);
    if (rc == 0)
        rc = load_document(&saved, side);
    saved_close(&saved);
    return rc;
}

static int compare_sides(struct cli *cli, const struct side *older, const struct side *newer,
                         struct diff *diff)
{
    static const char *const kinds[] = {"a result", "a suite", "a profile"};

    if (older->kind != newer->kind)
        return ERROR(&cli->error, EINVAL, "%s is %s and %s is %s; --diff takes two of a kind",
                     diff->old_file, kinds[older->kind], diff->new_file, kinds[newer->kind]);
    if (older->kind == SIDE_PROFILE)
        return diff_profiles(&cli->arena, &older->profile, &newer->profile, diff, &cli->error);
    if (older->kind == SIDE_SUITE)
        diff_suites(&cli->arena, &older->suite, &newer->suite, diff);
    else
        diff_results(&cli->arena, &older->result, &newer->result, diff);
    return 0;
}

/* Of the options for a profile, only --flamegraph has a meaning for two. */
static int check_outputs(struct cli *cli, const struct side *newer)
{
    const struct profile_outputs *outputs = cli->profile_outputs;
    bool has_other = cli->tracker_outputs || outputs->callers || outputs->annotate ||
                     outputs->view.grouping != BY_FUNCTION || outputs->view.is_per_thread;

    for (size_t i = 0; i < PROFILE_OUTPUTS; i++)
        has_other |= i != OUTPUT_FLAMEGRAPH && outputs->names[i];
    if (has_other)
        return ERROR(&cli->error, EINVAL,
                     "--diff shows a table of functions, and draws a --flamegraph; the other views "
                     "are of one file");
    if (outputs->names[OUTPUT_FLAMEGRAPH] && newer->kind != SIDE_PROFILE)
        return ERROR(&cli->error, EINVAL,
                     "--flamegraph needs two profiles, saved by 'hwcount record -g --json'");
    return profile_outputs_open(cli);
}

static int draw(struct cli *cli, const struct diff *diff, const struct profile *older,
                const struct profile *newer)
{
    struct destination *file = &cli->profile_outputs->files[OUTPUT_FLAMEGRAPH];
    struct report_buffer out;

    if (!report_open(&out, &cli->arena, file->terminal))
        return ERROR_NO_MEMORY(&cli->error);
    diff_flamegraph(&out, diff, older, newer, &cli->profile_outputs->view);

    int rc = destination_write(file, &out, &cli->error);
    return rc < 0 ? rc : destination_close(file, &cli->error);
}

int diff_show(struct cli *cli, struct report_buffer *out, const char *old_file,
              const char *new_file)
{
    struct diff diff = {.old_file = old_file, .new_file = new_file};
    struct side older = {0};
    struct side newer = {0};
    int rc = load_side(cli, old_file, &older);

    if (rc == 0)
        rc = load_side(cli, new_file, &newer);
    if (rc == 0)
        rc = compare_sides(cli, &older, &newer, &diff);
    if (rc == 0)
        rc = check_outputs(cli, &newer);
    if (rc == 0 && cli->profile_outputs->names[OUTPUT_FLAMEGRAPH])
        rc = draw(cli, &diff, &older.profile, &newer.profile);
    if (rc == 0)
        diff_report(out, cli->format, &diff, cli->profile_outputs->top);
    return rc;
}
