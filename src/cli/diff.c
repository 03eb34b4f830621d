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

static int compare_sides(struct cli *cli, const struct side *old, const struct side *new,
                         struct diff *diff)
{
    static const char *const kinds[] = {"a result", "a suite", "a profile"};

    if (old->kind != new->kind)
        return ERROR(&cli->error, EINVAL, "%s is %s and %s is %s; --diff takes two of a kind",
                     diff->old_file, kinds[old->kind], diff->new_file, kinds[new->kind]);
    if (old->kind == SIDE_PROFILE)
        return diff_profiles(&cli->arena, &old->profile, &new->profile, diff, &cli->error);
    if (old->kind == SIDE_SUITE)
        diff_suites(&cli->arena, &old->suite, &new->suite, diff);
    else
        diff_results(&cli->arena, &old->result, &new->result, diff);
    return 0;
}

int diff_show(struct cli *cli, struct report_buffer *out, const char *old_file,
              const char *new_file)
{
    struct diff diff = {.old_file = old_file, .new_file = new_file};
    struct side old = {0};
    struct side new = {0};
    int rc = load_side(cli, old_file, &old);

    if (rc == 0)
        rc = load_side(cli, new_file, &new);
    if (rc == 0)
        rc = compare_sides(cli, &old, &new, &diff);
    if (rc == 0 && (profile_outputs_are_asked(cli) || cli->tracker_outputs))
        rc = ERROR(&cli->error, EINVAL, "--diff writes no other file");
    if (rc == 0)
        diff_report(out, cli->format, &diff, cli->profile_outputs->top);
    return rc;
}
