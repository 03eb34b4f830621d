#include "cli/check_suite.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/suggest.h"
#include "base/text.h"
#include "cli/check_steps.h"
#include "cli/suite_baseline.h"
#include "cli/suite_benchmark.h"
#include "cli/tracker_outputs.h"
#include "format/escape.h"
#include "format/progress.h"
#include "report/suite.h"

enum { MAX_SUITE_BYTES = 16 << 20 };

struct suite_run {
    struct cli *cli;
    const struct check_options *options;
    const char *folder; /* Where the commands run. */
    suite_line_vec lines;
    struct map names; /* Those of all the lines, as a set. */
    struct suite_baseline baseline;
    VEC(struct benchmark_job) jobs; /* The lines that were picked. */
    unsigned finished;
    int64_t began;
};

static int parse_file(struct suite_run *s, FILE *file)
{
    const char *path = s->options->suite;
    struct cli *cli = s->cli;
    char *text = malloc(MAX_SUITE_BYTES + 1);
    int rc;

    if (!text)
        return ERROR_NO_MEMORY(&cli->error);

    size_t size = fread(text, 1, MAX_SUITE_BYTES + 1, file);
    if (ferror(file))
        rc = ERROR(&cli->error, errno, "cannot read %s: %m", path);
    else if (size > MAX_SUITE_BYTES)
        rc = ERROR(&cli->error, EFBIG, "%s is too large: the limit is %d MiB", path,
                   MAX_SUITE_BYTES >> 20);
    else
        rc = suite_parse(&cli->arena, path, text, size, &s->options->defines, &s->lines,
                         &cli->error);
    free(text);
    return rc;
}

static int read_suite(struct suite_run *s)
{
    const char *path = s->options->suite;
    struct arena *arena = &s->cli->arena;
    const char *folder = arena_printf(arena, "%.*s.", (int)(basename(path) - path), path);
    char whole_folder[PATH_MAX];
    FILE *file = realpath(folder, whole_folder) ? fopen(path, "re") : NULL;

    if (!file)
        return ERROR(&s->cli->error, EIO, "cannot read %s: %m", path);

    int rc = parse_file(s, file);
    fclose(file);
    s->folder = arena_keep(arena, whole_folder);
    VEC_FOR (line, &s->lines)
        map_entry(arena, &s->names, line->name, strlen(line->name), 1);
    return rc;
}

/* An --input on the command line is named from here, and is opened in the suite's folder. */
static int locate_input(struct suite_run *s)
{
    struct cli *cli = s->cli;
    const char **input = &cli->options.run.input;
    char here[PATH_MAX];

    if (!*input)
        return 0;
    if (**input != '/' && getcwd(here, sizeof(here)) && strcmp(here, s->folder) != 0)
        *input = arena_join(&cli->arena, arena_keep(&cli->arena, here), "/", *input);
    return cli_protect_input(cli, *input);
}

static bool is_picked(const struct suite_run *s, const char *name)
{
    VEC_FOR (pattern, &s->options->patterns)
        if (text_matches_wildcards(name, *pattern))
            return true;
    return !s->options->patterns.count;
}

static bool is_removed(const struct suite_run *s, const struct benchmark *old)
{
    return old->has_result && !map_find(&s->names, old->name, strlen(old->name));
}

/* A misspelt name must not pass by running nothing. */
static int check_pattern(struct suite_run *s, const char *pattern)
{
    struct suggestions near = {.typed = pattern};

    VEC_FOR (line, &s->lines)
        if (text_matches_wildcards(line->name, pattern))
            return 0;
    VEC_FOR (old, &s->baseline.suite.benchmarks)
        if (is_removed(s, old) && text_matches_wildcards(old->name, pattern))
            return 0;
    VEC_FOR (line, &s->lines)
        suggest_consider(&near, line->name);

    int rc = ERROR(&s->cli->error, EINVAL, "%s has no benchmark '%s'", s->options->suite, pattern);
    suggest_hint(&near, &s->cli->error);
    return rc;
}

/* A limit on the command line must name something that at least one benchmark has. */
static int check_limits(struct suite_run *s)
{
    struct arena *arena = &s->cli->arena;
    string_vec all = {0};

    if (s->options->updates || !s->baseline.by_name.entries.count)
        return 0;
    VEC_FOR (old, &s->baseline.suite.benchmarks) {
        string_vec names = limit_names_of(arena, &old->checked.result);

        VEC_FOR (name, &names)
            VEC_ADD(arena, &all, *name);
    }
    return limits_check_names(&s->options->limits, &all, "the baseline", &s->cli->error);
}

/* Every line is vetted, picked or not, so that a fault shows wherever the suite is used. */
static int make_jobs(struct suite_run *s)
{
    VEC_FOR (pattern, &s->options->patterns) {
        int rc = check_pattern(s, *pattern);

        if (rc < 0)
            return rc;
    }
    VEC_FOR (line, &s->lines) {
        struct benchmark_job job = {.line = line,
                                    .old = suite_baseline_find(&s->baseline, line->name)};
        int rc = benchmark_vet(s->cli, s->options, &job);

        if (rc < 0) {
            suite_locate_error(&s->cli->error, s->options->suite, line->number);
            return rc;
        }
        VEC_FOR (word, &line->words)
            if (cli_protect_argument(s->cli, s->folder, *word) < 0)
                return -EINVAL;
        if (is_picked(s, line->name))
            VEC_ADD(&s->cli->arena, &s->jobs, job);
    }
    return s->cli->arena.failed ? ERROR_NO_MEMORY(&s->cli->error) : check_limits(s);
}

static bool runs_alone(size_t job, void *context)
{
    const struct suite_run *s = context;

    return !s->jobs.items[job].is_simulated;
}

static int work(size_t job, int answer_fd, void *context)
{
    const struct suite_run *s = context;

    return benchmark_work(s->cli, s->options, s->folder, &s->jobs.items[job], answer_fd);
}

static void receive(size_t job, const struct worker_output *output, void *context)
{
    struct suite_run *s = context;

    benchmark_receive(&s->cli->arena, output, &s->jobs.items[job]);
    s->finished++;
    progress_show(s->finished, (double)s->finished / (double)s->jobs.count, clock_now() - s->began);
}

static int run_jobs(struct suite_run *s)
{
    const struct worker_calls calls = {runs_alone, work, receive, s};

    /* A fork takes time for each page, and the baseline's JSON has left many that are free. */
    malloc_trim(0);
    s->began = clock_now();

    int rc =
        workers_run(&calls, s->jobs.count, s->options->jobs ? s->options->jobs : 1, &s->cli->error);
    progress_clear();
    return rc;
}

/* The entries are in the suite's order. After them come any removed ones that were not picked. */
static int update_baseline(struct suite_run *s, struct destination *file)
{
    struct arena *arena = &s->cli->arena;
    baseline_entry_vec entries = {0};
    size_t job = 0;

    VEC_FOR (line, &s->lines) {
        struct baseline_entry entry = {.name = line->name};

        if (job < s->jobs.count && s->jobs.items[job].line == line)
            entry.text = s->jobs.items[job++].new_entry;
        VEC_ADD(arena, &entries, entry);
    }
    VEC_FOR (old, &s->baseline.suite.benchmarks)
        if (is_removed(s, old) && !is_picked(s, old->name))
            VEC_ADD(arena, &entries, (struct baseline_entry){.name = old->name});
    return suite_baseline_write(s->cli, s->options->baseline, file, &entries);
}

/* It needs no more options than these, as an update measures in the way that the baseline did. */
static const char *update_command(const struct suite_run *s)
{
    const struct check_options *options = s->options;
    const char *const start[] = {"hwcount",    "check",           "--suite", options->suite,
                                 "--baseline", options->baseline, "--update"};
    struct arena *arena = &s->cli->arena;
    string_vec words = {0};

    for (size_t i = 0; i < ARRAY_SIZE(start); i++)
        VEC_ADD(arena, &words, start[i]);
    VEC_FOR (define, &options->defines) {
        VEC_ADD(arena, &words, "--define");
        VEC_ADD(arena, &words, arena_join(arena, define->name, "=", define->value));
    }
    if (s->cli->options.run.ignores_failure)
        VEC_ADD(arena, &words, "--ignore-failure");
    return escape_command(arena, &words);
}

static struct suite_result result_of(const struct suite_run *s)
{
    struct arena *arena = &s->cli->arena;
    struct suite_result suite = {.suite = s->options->suite,
                                 .baseline = s->options->baseline,
                                 .update_command = update_command(s),
                                 .is_updated = s->options->updates};

    VEC_FOR (job, &s->jobs)
        VEC_ADD(arena, &suite.benchmarks, job->benchmark);
    VEC_FOR (old, &s->baseline.suite.benchmarks)
        if (is_removed(s, old) && is_picked(s, old->name))
            VEC_ADD(arena, &suite.benchmarks,
                    (struct benchmark){.name = old->name,
                                       .definition = old->definition,
                                       .verdict = BENCHMARK_REMOVED});
    suite.verdict = suite_verdict(&suite, s->cli->options.run.is_strict && !suite.is_updated);
    return suite;
}

static int open_outputs(struct cli *cli, const struct check_options *options,
                        struct destination *baseline)
{
    int rc = cli_protect_input(cli, options->suite);

    if (rc == 0)
        rc = check_open_baseline(cli, options, baseline);
    if (rc == 0)
        rc = cli_open_destinations(cli, cli->format ? STDOUT_FILENO : STDERR_FILENO, false);
    return rc < 0 ? rc : tracker_outputs_open(cli);
}

static void print_report(struct report_buffer *out, enum report_format format, const void *suite)
{
    suite_report(out, format, suite);
}

static void print_summary(struct report_buffer *out, enum report_format format, const void *suite)
{
    (void)format;
    suite_summary(out, suite);
}

static int report(struct cli *cli, const struct suite_result *suite)
{
    int rc = check_log_verdict(cli, print_summary, suite);

    if (rc == 0)
        rc = cli_write_reports(cli, print_report, suite);
    return rc < 0 ? rc : tracker_outputs_write_suite(cli, suite);
}

int check_suite(struct cli *cli, const struct check_options *options)
{
    struct suite_run s = {.cli = cli, .options = options};
    struct destination file;
    int rc = read_suite(&s);

    if (rc == 0)
        rc = locate_input(&s);
    if (rc == 0)
        rc = suite_baseline_load(cli, options->baseline, options->updates, &s.baseline);
    if (rc == 0)
        rc = make_jobs(&s);
    if (rc == 0)
        rc = open_outputs(cli, options, &file);
    if (rc == 0)
        rc = run_jobs(&s);
    if (rc == 0 && options->updates)
        rc = update_baseline(&s, &file);
    if (rc != 0)
        return rc;

    struct suite_result suite = result_of(&s);
    cli->exit_status = suite.verdict == BENCHMARK_FAILED ? EXIT_TROUBLE : (int)suite.verdict;
    return report(cli, &suite);
}
