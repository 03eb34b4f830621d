#include "analyze/merge_job.h"

#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "sys/clock.h"
#include "sys/host.h"

/*
 * How many seconds a rank may end before another starts. A launcher's name for a job nearly proves
 * the matter, but not quite: Open MPI makes it from a pid, which repeats in a container.
 */
enum { MAX_GAP = 60, MAX_GAP_IN_NAMED_JOB = 3600 };
enum { MAX_FILES_NAMED = 8 };

void job_add(struct arena *arena, job_member_vec *members, const char *file,
             const struct result *result)
{
    const struct run_info *run = &result->run;
    struct job_member member = {file, arena_keep(arena, run->job ? run->job : ""), run->rank,
                                run->ranks, .elapsed_ns = run->times[TIME_ELAPSED]};
    double runs = MAX(result->runs, 1) * (double)MAX(result->passes, 1);

    member.start = host_time_of(run->started);
    if (member.start)
        member.end =
            member.start + (int64_t)MIN((double)member.elapsed_ns / SECOND * runs, INT32_MAX);
    if (run->rank >= 0)
        VEC_ADD(arena, members, member);
}

/* Returns what shows that `member` is not of the job of `newest`, or NULL. */
static const char *difference(const struct job_member *member, const struct job_member *newest,
                              const struct job_member *with_same_rank)
{
    if (member->ranks != newest->ranks)
        return "had another number of ranks";
    if (strcmp(member->job, newest->job) != 0)
        return "had another id";
    if (member->end &&
        newest->start - member->end > (*member->job ? MAX_GAP_IN_NAMED_JOB : MAX_GAP))
        return "had ended long before";
    if (!*member->job && (member->start != with_same_rank->start ||
                          member->elapsed_ns != with_same_rank->elapsed_ns))
        return "had the same ranks";
    return NULL;
}

/* A smaller job overwrites the lowest ranks, so those are the newer where the times are equal. */
static bool is_newer(const struct job_member *a, const struct job_member *b)
{
    return !b || a->start > b->start || (a->start == b->start && a->rank < b->rank);
}

int job_check(struct arena *arena, const job_member_vec *members, string_vec *warnings,
              struct error *error)
{
    const struct job_member *newest = NULL;
    struct map newest_of_rank = {0};
    const char *files = NULL;
    const char *cause = NULL;
    size_t stale = 0;

    VEC_FOR (member, members) {
        const struct job_member **known =
            MAP_GET(arena, &newest_of_rank, member->rank, const struct job_member *);

        if (!known)
            return ERROR_NO_MEMORY(error);
        *known = is_newer(member, *known) ? member : *known;
        newest = is_newer(member, newest) ? member : newest;
    }
    /* Every batch script of Slurm's is rank 0, so results of that rank alone are not of one job. */
    if (!newest || (newest_of_rank.entries.count == 1 && newest->rank == 0))
        return 0;
    VEC_FOR (member, members) {
        const struct job_member **known =
            map_find(&newest_of_rank, &member->rank, sizeof(member->rank));
        const char *why = difference(member, newest, *known);

        if (why && stale++ < MAX_FILES_NAMED)
            files = arena_join(arena, files, ", ", member->file);
        cause = cause ? cause : why;
    }
    if (stale > MAX_FILES_NAMED)
        files = arena_printf(arena, "%s and %zu more", files, stale - MAX_FILES_NAMED);
    if (stale) {
        int rc =
            ERROR(error, EINVAL, "%zu of the results are not of the job of %s, but of one that %s",
                  stale, newest->file, cause);

        error_hint(error, "remove them or leave them out: %s", files);
        return rc;
    }
    if ((size_t)newest->ranks > newest_of_rank.entries.count)
        VEC_ADD(arena, warnings,
                arena_printf(arena, "these are only %zu of the job's %ld ranks",
                             newest_of_rank.entries.count, newest->ranks));
    return 0;
}
