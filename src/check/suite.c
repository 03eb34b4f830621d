#include "check/suite.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/suggest.h"
#include "check/defines.h"
#include "format/escape.h"
#include "format/print_error.h"
#include "format/progress.h"
#include "options/lists.h"

static struct arena *arena_of(const struct suite_run *s)
{
    return s->context.machine->arena;
}

/* A star in the very name of a benchmark is not wild, so that a report's command picks no other. */
static bool matches(const struct suite_run *s, const char *name, const char *pattern)
{
    if (map_find(&s->names, pattern, strlen(pattern)) || suite_baseline_find(&s->baseline, pattern))
        return strcmp(name, pattern) == 0;
    return text_matches_wildcards(name, pattern);
}

static bool is_picked(const struct suite_run *s, const char *name)
{
    VEC_FOR (pattern, &s->task->patterns)
        if (matches(s, name, *pattern))
            return true;
    return !s->task->patterns.count;
}

/* A framework's benchmark is picked by its own name, or by that of its line. */
static bool is_benchmark_picked(const struct suite_run *s, const struct benchmark *benchmark)
{
    return is_picked(s, benchmark->name) || (benchmark->line && is_picked(s, benchmark->line));
}

/* Only a run tells what a framework's benchmarks are called after "line/". */
static bool may_match_within(const char *line, const char *pattern)
{
    size_t fixed = strcspn(pattern, "*?"), length = strlen(line);

    if (strncmp(line, pattern, MIN(fixed, length)) != 0)
        return false;
    return fixed > length ? pattern[length] == '/' : pattern[fixed] != '\0';
}

static bool is_job_wanted(const struct suite_run *s, const struct benchmark_job *job)
{
    VEC_FOR (pattern, &s->task->patterns)
        if (job->has_framework && may_match_within(job->line->name, *pattern))
            return true;
    return is_picked(s, job->line->name);
}

/* Its line has left the suite, or has run and given other benchmarks. */
static bool is_removed(const struct suite_run *s, const struct benchmark *old)
{
    const char *line = old->line ? old->line : old->name;
    const bool *has_run = map_find(&s->names, line, strlen(line));

    return old->has_result &&
           (!has_run || (*has_run && !map_find(&s->measured, old->name, strlen(old->name))));
}

/* A misspelt name must not pass by running nothing. It is checked before the runs and after them.
 */
static int check_pattern(const struct suite_run *s, const char *pattern, struct error *error)
{
    struct suggestions near = {.typed = pattern};

    VEC_FOR (line, &s->lines)
        if (text_matches_wildcards(line->name, pattern))
            return 0;
    VEC_FOR (old, &s->baseline.suite.benchmarks)
        if (old->has_result && text_matches_wildcards(old->name, pattern))
            return 0;
    VEC_FOR (job, &s->jobs) {
        const bool *has_run = map_find(&s->names, job->line->name, strlen(job->line->name));

        if (job->has_framework && has_run && !*has_run &&
            may_match_within(job->line->name, pattern))
            return 0;
    }
    VEC_FOR (name, &s->measured.entries)
        if (text_matches_wildcards((*name)->key, pattern))
            return 0;
    VEC_FOR (line, &s->lines)
        suggest_consider(&near, line->name);
    VEC_FOR (name, &s->measured.entries)
        suggest_consider(&near, (*name)->key);

    int rc = ERROR(error, EINVAL, "%s has no benchmark '%s'", s->task->path, pattern);
    suggest_hint(&near, error);
    return rc;
}

static int check_patterns(const struct suite_run *s, struct error *error)
{
    VEC_FOR (pattern, &s->task->patterns) {
        int rc = check_pattern(s, *pattern, error);

        if (rc < 0)
            return rc;
    }
    return 0;
}

static void add_limit_names(struct arena *arena, const struct benchmark *benchmark, string_vec *all)
{
    string_vec names = limit_names_of(arena, &benchmark->checked.result);

    VEC_FOR (name, &names)
        VEC_ADD(arena, all, *name);
    if (benchmark->line)
        VEC_ADD(arena, all, benchmark_name_in_line(benchmark));
}

/* A limit on the command line must name something that at least one benchmark has. */
static int check_limits(const struct suite_run *s, struct error *error)
{
    string_vec all = {0};

    VEC_FOR (old, &s->baseline.suite.benchmarks)
        add_limit_names(arena_of(s), old, &all);
    VEC_FOR (job, &s->jobs)
        VEC_FOR (outcome, &job->outcomes)
            add_limit_names(arena_of(s), &outcome->benchmark, &all);
    return all.count ? limits_check_names(&s->task->limits, &all, "the baseline", error) : 0;
}

/* Every line is vetted, picked or not, so that a fault shows wherever the suite is used. */
static int make_jobs(struct suite_run *s, struct error *error)
{
    VEC_FOR (line, &s->lines) {
        benchmark_vec entries = suite_baseline_of_line(&s->baseline, line->name);
        struct benchmark_job job = {.line = line, .old = entries.count ? entries.items[0] : NULL};

        job.has_framework = job.old && job.old->line;

        int rc = defines_check_complete(arena_of(s), line, job.old, error);

        /* Whoever picks other benchmarks need not know this one's values, which may be secret. */
        if (rc < 0 && !is_job_wanted(s, &job))
            continue;
        if (rc < 0 || (rc = benchmark_vet(&s->context, &job, error)) < 0) {
            suite_locate_error(error, s->task->path, line->number);
            return rc;
        }
        if (job.input)
            VEC_ADD(arena_of(s), &s->inputs, job.input);
        if (is_job_wanted(s, &job))
            VEC_ADD(arena_of(s), &s->jobs, job);
    }
    return arena_of(s)->failed ? ERROR_NO_MEMORY(error) : 0;
}

/* The paths in a line are named from the suite's folder, and those of the outputs from here. */
static int make_jobs_in_folder(struct suite_run *s, struct error *error)
{
    int here = open(".", O_PATH | O_CLOEXEC);

    if (here < 0)
        return ERROR(error, errno, "cannot open the working folder: %m");

    int rc = chdir(s->context.folder) < 0
                 ? ERROR(error, errno, "cannot enter %s: %m", s->context.folder)
                 : make_jobs(s, error);
    if (fchdir(here) < 0)
        rc = ERROR(error, errno, "cannot return to the working folder: %m");
    close(here);
    return rc;
}

static int read_suite(struct suite_run *s, struct error *error)
{
    const char *path = s->task->path;
    struct arena *arena = arena_of(s);
    char folder[PATH_MAX];

    if (!realpath(arena_printf(arena, "%.*s.", (int)(basename(path) - path), path), folder))
        return ERROR(error, EIO, "cannot read %s: %m", path);
    s->context.folder = arena_keep(arena, folder);
    s->context.options = options_relocate(arena, &s->task->options, folder);

    int rc = suite_read(arena, path, &s->task->defines, &s->lines, error);
    VEC_FOR (line, &s->lines)
        map_entry(arena, &s->names, line->name, strlen(line->name), sizeof(bool));
    return rc;
}

int suite_prepare(struct suite_run *s, struct machine *machine, char **arguments,
                  const struct suite_task *task, const struct baseline_file *file,
                  struct error *error)
{
    int rc;

    *s = (struct suite_run){
        .task = task,
        .file = file,
        .context = {machine, arguments, .updates = file->updates, .baseline = &s->baseline}};
    if ((rc = read_suite(s, error)) < 0 ||
        (rc = baseline_load_suite(file, &s->baseline, error)) < 0)
        return rc;
    if ((rc = make_jobs_in_folder(s, error)) < 0 || (rc = check_patterns(s, error)) < 0 ||
        (rc = defines_check_used(&task->defines, &s->lines, error)) < 0)
        return rc;
    return file->updates ? 0 : check_limits(s, error);
}

static bool runs_alone(size_t job, void *context)
{
    const struct suite_run *s = context;

    return !s->jobs.items[job].is_simulated;
}

static int work(size_t job, int answer_fd, void *context)
{
    const struct suite_run *s = context;

    return benchmark_work(&s->context, &s->jobs.items[job], answer_fd);
}

/* Notes which benchmarks the line has. One that failed may still have all those of the baseline. */
static void note_outcomes(struct suite_run *s, struct benchmark_job *job)
{
    struct arena *arena = arena_of(s);
    bool *has_run = map_find(&s->names, job->line->name, strlen(job->line->name));

    VEC_FOR (outcome, &job->outcomes) {
        const char *name = outcome->benchmark.name;

        if (outcome->benchmark.line && (map_find(&s->names, name, strlen(name)) ||
                                        map_find(&s->measured, name, strlen(name)))) {
            benchmark_fail(
                arena, job,
                arena_printf(arena, "'%s' is the name of another benchmark too; rename this line",
                             name));
            return;
        }
    }
    VEC_FOR (outcome, &job->outcomes)
        if (outcome->benchmark.has_result && has_run) {
            *has_run = true;
            map_entry(arena, &s->measured, outcome->benchmark.name, strlen(outcome->benchmark.name),
                      1);
        }
}

static void receive(size_t job, const struct worker_output *output, void *context)
{
    struct suite_run *s = context;

    benchmark_receive(arena_of(s), output, &s->jobs.items[job]);
    note_outcomes(s, &s->jobs.items[job]);
    s->finished++;
    progress_show(s->finished, (double)s->finished / (double)s->jobs.count, clock_now() - s->began);
}

static void still_runs(size_t job, int signal, void *context)
{
    const struct suite_run *s = context;
    const char *name = s->jobs.items[job].line->name;

    progress_clear();
    if (signal)
        print_notice("stopped by a signal (%s) while the benchmark '%s' was running",
                     strsignal(signal), name);
    else
        print_notice("the benchmark '%s' is still running", name);
}

int suite_measure(struct suite_run *s, struct error *error)
{
    const struct worker_calls calls = {runs_alone, work, receive, still_runs, s};

    /* A fork takes time for each page, and the baseline's JSON has left many that are free. */
    malloc_trim(0);
    s->began = clock_now();

    int rc = workers_run(&calls, s->jobs.count, s->task->jobs ? s->task->jobs : 1, error);
    progress_clear();
    return rc < 0 ? rc : check_patterns(s, error);
}

/* `job` is NULL if the line was not picked. Its entries then stay, as they do if it failed. */
static void add_entries(const struct suite_run *s, const struct suite_line *line,
                        const struct benchmark_job *job, baseline_entry_vec *entries)
{
    benchmark_vec old = suite_baseline_of_line(&s->baseline, line->name);

    if (!job || !job->outcomes.count || !job->outcomes.items[0].benchmark.has_result) {
        VEC_FOR (entry, &old)
            VEC_ADD(arena_of(s), entries, (struct baseline_entry){.name = (*entry)->name});
        return;
    }
    VEC_FOR (outcome, &job->outcomes)
        VEC_ADD(arena_of(s), entries,
                (struct baseline_entry){
                    outcome->benchmark.name,
                    is_benchmark_picked(s, &outcome->benchmark) ? outcome->new_entry : NULL});
}

/* The entries are in the suite's order. After them come any removed ones that were not picked. */
int suite_update_baseline(const struct suite_run *s, struct destination *destination,
                          struct error *error)
{
    baseline_entry_vec entries = {0};
    size_t job = 0;
    int rc = check_limits(s, error);

    if (rc < 0)
        return rc;
    VEC_FOR (line, &s->lines) {
        bool is_run = job < s->jobs.count && s->jobs.items[job].line == line;

        add_entries(s, line, is_run ? &s->jobs.items[job++] : NULL, &entries);
    }
    VEC_FOR (old, &s->baseline.suite.benchmarks)
        if (is_removed(s, old) && !is_benchmark_picked(s, old))
            VEC_ADD(arena_of(s), &entries, (struct baseline_entry){.name = old->name});
    return baseline_write_suite(s->file, destination, &entries, error);
}

/* It has the options of this check, so that it saves the figures that the report shows. */
static const char *update_command(const struct suite_run *s, bool has_new_benchmarks)
{
    const char *const start[] = {"hwcount",    "check",       "--suite", s->task->path,
                                 "--baseline", s->file->path, "--update"};
    struct arena *arena = arena_of(s);
    string_vec options = s->task->options;
    string_vec words = {0};

    /* Here -e only picked among the baseline's events, and in an update it would drop the rest. */
    if (!has_new_benchmarks)
        options = options_without_setting(arena, &options, "event");
    for (size_t i = 0; i < ARRAY_SIZE(start); i++)
        VEC_ADD(arena, &words, start[i]);
    VEC_FOR (option, &options)
        VEC_ADD(arena, &words, *option);
    return arena_join(arena, escape_command(arena, &words), "",
                      defines_for_shell(arena, &s->task->defines));
}

static bool is_strict(const struct suite_run *s)
{
    VEC_FOR (old, &s->baseline.suite.benchmarks)
        if (options_have(&old->checked.result.run.options, "strict"))
            return true;
    return options_have(&s->task->options, "strict");
}

struct suite_result suite_result_of(const struct suite_run *s)
{
    struct arena *arena = arena_of(s);
    struct suite_result suite = {
        .suite = s->task->path, .baseline = s->file->path, .is_updated = s->file->updates};

    VEC_FOR (job, &s->jobs)
        VEC_FOR (outcome, &job->outcomes)
            if (!outcome->benchmark.has_result || is_benchmark_picked(s, &outcome->benchmark))
                VEC_ADD(arena, &suite.benchmarks, outcome->benchmark);
    VEC_FOR (old, &s->baseline.suite.benchmarks)
        if (is_removed(s, old) && is_benchmark_picked(s, old))
            VEC_ADD(arena, &suite.benchmarks,
                    (struct benchmark){.name = old->name,
                                       .line = old->line,
                                       .definition = old->definition,
                                       .verdict = BENCHMARK_REMOVED});
    suite.update_command = update_command(s, suite_count(&suite, BENCHMARK_NEW));
    suite.verdict = suite_verdict(&suite, !suite.is_updated &&
                                              (is_strict(s) || suite_compared_nothing(&suite)));
    return suite;
}
