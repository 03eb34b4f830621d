#include "cli/target_options.h"

#include <limits.h>
#include <string.h>

#include "options/values.h"

enum { KEY_PER_THREAD = 0x100 };

/* Separated by commas, or by white space as pidof and pgrep print them. */
static int option_ids(struct cli *cli, const char *option, const char *text, pid_vec *ids)
{
    static const char separators[] = "," TEXT_SPACES;
    size_t at = strspn(text, separators);

    do {
        size_t end = at + strcspn(text + at, separators);
        struct word word = word_slice(&cli->arena, word_of(text), at, end);
        uint64_t id;

        if (*word.text == '0' || text_to_u64(word.text, &id) < 0 || id > INT_MAX)
            return ERROR_AT(&cli->error, word, "%s takes ids, as in 1234,1240, not '%s'", option,
                            word.text);
        if (!pids_contain(ids, (pid_t)id))
            VEC_ADD(&cli->arena, ids, (pid_t)id);
        at = end + strspn(text + end, separators);
    } while (text[at]);
    return 0;
}

static int read_cpus(struct cli *cli, const char *text, range_vec *cpus)
{
    word_vec ranges = word_split(&cli->arena, word_of(text), ",");

    VEC_FOR (range, &ranges)
        if (text_to_ranges(&cli->arena, range->text, HIGHEST_CPU, cpus) < 0)
            return ERROR_AT(&cli->error, *range,
                            "-C takes CPUs from 0 to %d, as in 0-3,8, not '%s'", HIGHEST_CPU,
                            range->text);
    return 0;
}

static int check_together(struct cli *cli, const struct run_options *o)
{
    const struct option_rule rules[] = {
        {o->pids.count && o->tids.count,
         "-p and -t cannot go together: count processes or threads"},
        {o->on_cpus && (o->pids.count || o->tids.count),
         "-p and -t cannot go with -a, -C or -G: count tasks or CPUs"},
        /* A sample knows its thread, and a CPU's counter does not. */
        {o->per_thread && o->on_cpus && !cli->profile_outputs,
         "--per-thread cannot go with -a, -C or -G; use --per-cpu"},
        {o->timeout_ns && o->delay_ns >= o->timeout_ns,
         "-D must be shorter than --timeout, or nothing would be counted"},
    };

    return option_check_rules(rules, ARRAY_SIZE(rules), &cli->error);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct run_options *options = &cli->options.run;

    options->on_cpus |= key == 'a' || key == 'C' || key == 'G';
    switch (key) {
    case 'D':
        return to_argp_error(
            option_time(&cli->arena, "-D", text, true, &options->delay_ns, &cli->error));
    case 'p':
        return to_argp_error(option_ids(cli, "-p", text, &options->pids));
    case 't':
        return to_argp_error(option_ids(cli, "-t", text, &options->tids));
    case 'C':
        return to_argp_error(read_cpus(cli, text, &options->cpus));
    case 'G':
        if (options->cgroup)
            return to_argp_error(
                ERROR(&cli->error, EINVAL, "-G takes one cgroup; run hwcount once for each"));
        options->cgroup = text;
        return 0;
    case 'a':
        return 0;
    case KEY_PER_THREAD:
        options->per_thread = true;
        return 0;
    case ARGP_KEY_END:
        return to_argp_error(check_together(cli, options));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp target_argp = {
    .parser = parse,
    .options =
        (const struct argp_option[]){
            {"pid", 'p', "PIDS", 0, "In running processes", 0},
            {"tid", 't', "TIDS", 0, "In running threads", 0},
            {"all-cpus", 'a', NULL, 0, "On all CPUs", 0},
            {"cpu", 'C', "CPUS", 0, "On some CPUs, as in 0-3,8", 0},
            {"cgroup", 'G', "CGROUP", 0, "In a cgroup", 0},
            {"delay", 'D', "MS", 0, "Start counting after MS milliseconds", 0},
            {"per-thread", KEY_PER_THREAD, NULL, 0, "Add a row for each thread", 0},
            {0},
        },
};
