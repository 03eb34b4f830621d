#include "options/table.h"

#include <string.h>
#include <unistd.h>

#include "frameworks/frameworks.h"
#include "options/values.h"
#include "process/environment.h"

static int add_events(const struct option_parser *p, const char *value)
{
    return request_add_events(p->machine->arena, &p->options->request, value, p->error);
}

static int add_sets(const struct option_parser *p, const char *value)
{
    return request_add_sets(p->machine->arena, &p->options->request, value, p->error);
}

static int add_topdown(const struct option_parser *p, const char *value)
{
    (void)value;
    return add_sets(p, "topdown");
}

static int add_detail(const struct option_parser *p, const char *value)
{
    (void)value;
    p->options->request.detail++;
    return 0;
}

static int add_metric(const struct option_parser *p, const char *value)
{
    return request_add_metric(p->machine->arena, &p->options->request, value, p->error);
}

static int add_filter(const struct option_parser *p, const char *value)
{
    return request_add_filter(p->machine->arena, &p->options->request, value, p->error);
}

static int set_event_files(const struct option_parser *p, const char *value)
{
    if (access(value, R_OK) < 0)
        return ERROR(p->error, EINVAL, "--event-files: cannot read %s: %m", value);
    p->machine->event_files = value;
    return 0;
}

static int set_simulate(const struct option_parser *p, const char *value)
{
    static const char *const modes[] = {
        [SIMULATE_NEVER] = "never", [SIMULATE_AUTO] = "auto", [SIMULATE_ALWAYS] = "always"};
    int mode = option_choice(p->machine->arena, "--simulate", value ? value : "always", modes,
                             ARRAY_SIZE(modes), p->error);

    if (mode < 0)
        return mode;
    p->options->simulate = (enum simulate)mode;
    return 0;
}

static int add_inside(const struct option_parser *p, const char *value)
{
    struct word name = option_word(p->machine->arena, value);

    if (!*name.text)
        return ERROR(p->error, EINVAL, "--inside needs a function's name");
    strings_intern(p->machine->arena, &p->options->simulator.inside, name.text);
    return 0;
}

static int name_scripts(const struct option_parser *p, const char *value)
{
    (void)value;
    p->options->run.names_scripts = true;
    return 0;
}

static int add_cache_model(const struct option_parser *p, const char *value)
{
    const char **model = &p->options->simulator.cache_model;

    *model = arena_join(p->machine->arena, *model, ",", value);
    return 0;
}

static int set_simulated_cpu(const struct option_parser *p, const char *value)
{
    static const char *const cpus[] = {"fixed", "native"};
    int cpu = option_choice(p->machine->arena, "--simulated-cpu", value, cpus, ARRAY_SIZE(cpus),
                            p->error);

    p->options->simulator.has_native_cpu = cpu == 1;
    return cpu < 0 ? cpu : 0;
}

static int count_benchmarks(const struct option_parser *p, const char *value)
{
    string_vec names = framework_names(p->machine->arena);
    int choice = value ? option_choice(p->machine->arena, "--benchmarks", value, names.items,
                                       names.count, p->error)
                       : 0;

    if (choice < 0)
        return choice;
    p->options->simulator.counts_benchmarks = true;
    p->options->run.framework = value ? framework_named(names.items[choice]) : NULL;
    return 0;
}

static int count_whole_command(const struct option_parser *p, const char *value)
{
    (void)value;
    p->options->simulator.counts_benchmarks = false;
    p->options->run.framework = NULL;
    return 0;
}

static int set_per_call(const struct option_parser *p, const char *value)
{
    (void)value;
    p->options->run.per_call = true;
    return 0;
}

static int set_simulated_cpus(const struct option_parser *p, const char *value)
{
    uint64_t cpus = 0;
    int rc = option_count(p->machine->arena, "--simulated-cpus", value, 1, SIM_MAX_CPUS, &cpus,
                          p->error);

    p->options->simulator.cpus = (unsigned)cpus;
    return rc;
}

static int set_runs(const struct option_parser *p, const char *value)
{
    uint64_t runs = 0;
    int rc = option_count(p->machine->arena, "-r", value, 1, MAX_RUNS, &runs, p->error);

    p->options->series.runs = (unsigned)runs;
    return rc;
}

static int set_warmups(const struct option_parser *p, const char *value)
{
    uint64_t runs = 0;
    int rc = option_count(p->machine->arena, "--warmup", value, 0, MAX_RUNS, &runs, p->error);

    p->options->series.warmups = (unsigned)runs;
    p->options->series.has_chosen_warmups = true;
    return rc;
}

static int set_passes(const struct option_parser *p, const char *value)
{
    (void)value;
    p->options->run.in_passes = true;
    return 0;
}

static int set_strict(const struct option_parser *p, const char *value)
{
    (void)value;
    p->options->run.is_strict = true;
    return 0;
}

static int set_timeout(const struct option_parser *p, const char *value)
{
    return option_time(p->machine->arena, "--timeout", value, false, &p->options->run.timeout_ns,
                       p->error);
}

static int set_input(const struct option_parser *p, const char *value)
{
    p->options->run.input = strcmp(value, "-") == 0 ? NULL : value;
    return 0;
}

static const char *name_before_value(struct arena *arena, const char *value)
{
    return word_slice(arena, word_of(value), 0, strcspn(value, "=")).text;
}

/* Spaces in a value are part of it, as the command would see them. */
static int add_variable(const struct option_parser *p, const char *value)
{
    string_vec *settings = &p->options->run.user_environment;
    const char *name = name_before_value(p->machine->arena, value);
    const char *setting = arena_join(p->machine->arena, name, "", strchrnul(value, '='));

    if (!*name || strpbrk(name, TEXT_SPACES ","))
        return ERROR_AT(p->error, word_of(value), "--env takes one NAME or NAME=VALUE, not '%s'",
                        value);
    VEC_FOR (earlier, settings) {
        if (setting_has_name(*earlier, name)) {
            *earlier = setting;
            return 0;
        }
    }
    VEC_ADD(p->machine->arena, settings, setting);
    return 0;
}

static int set_stability(const struct option_parser *p, const char *value)
{
    int level = option_choice(p->machine->arena, "--stable", value ? value : "full",
                              stability_names, STABILITIES, p->error);

    if (level < 0)
        return level;
    p->options->run.stability = (enum stability)level;
    p->options->has_chosen_stability = true;
    return 0;
}

static int clear_stability(const struct option_parser *p, const char *value)
{
    (void)value;
    return set_stability(p, "off");
}

static int ignore_failure(const struct option_parser *p, const char *value)
{
    (void)value;
    p->options->run.ignores_failure = true;
    return 0;
}

static int add_tag(const struct option_parser *p, const char *value)
{
    const char *equals = strchr(value, '=');
    struct tag tag = {.name = name_before_value(p->machine->arena, value)};

    if (!equals || !*tag.name)
        return ERROR_AT(p->error, word_of(value), "--tag takes NAME=VALUE, not '%s'", value);
    tag.value = option_word(p->machine->arena, equals + 1).text;
    VEC_FOR (earlier, &p->options->tags) {
        if (strcmp(earlier->name, tag.name) == 0) {
            *earlier = tag;
            return 0;
        }
    }
    VEC_ADD(p->machine->arena, &p->options->tags, tag);
    return 0;
}

/* An event's name may hold '=' itself, so the limit begins after the last one. */
static struct word name_before_limit(struct arena *arena, const char *value)
{
    const char *equals = strrchr(value, '=');

    return equals ? word_slice(arena, word_of(value), 0, (size_t)(equals - value))
                  : (struct word){0};
}

static const char *limited_name(struct arena *arena, const char *value)
{
    const char *name = name_before_limit(arena, value).text;

    return name ? name_folded(arena, name) : "";
}

static int add_limit(const struct option_parser *p, const char *value)
{
    struct arena *arena = p->machine->arena;
    const char *equals = strrchr(value, '=');
    size_t start = equals ? (size_t)(equals - value) + 1 : 0;
    struct word amount = word_slice(arena, word_of(value), start, strlen(value));
    struct limit limit = {name_before_limit(arena, value), name_equal(amount.text, "none")};
    int rc =
        limit.is_none ? 0 : option_percent(arena, "--max-increase", amount, &limit.share, p->error);

    VEC_ADD(arena, &p->options->limits, limit);
    return rc;
}

static int count_regions(const struct option_parser *p, const char *value)
{
    (void)value;
    p->options->run.has_regions = true;
    return 0;
}

const struct option_row option_table[] = {
    {"event", 'e', OPTIONS_EVENTS, "LIST", "Events, separated by commas; may be repeated",
     add_events, .adds_up = true},
    {"metrics", 'M', OPTIONS_EVENTS, "SET",
     "A set of metrics: ipc, branch, cache, tlb, flops, os, cost, topdown, topdown2 to topdown6, "
     "or one of --event-files",
     add_sets, .setting = "event", .adds_up = true},
    {"topdown", 0, OPTIONS_EVENTS, NULL, "Show where the core's time goes, as -M topdown",
     add_topdown, .setting = "event", .adds_up = true},
    {"metric", 0, OPTIONS_EVENTS, "NAME=FORMULA",
     "A metric of your own, with spaces around + - * /", add_metric, .setting = "event",
     .adds_up = true},
    {"filter", 0, OPTIONS_EVENTS, "EXPR",
     "Only those hits of the tracepoints before it for which EXPR holds", add_filter,
     .setting = "event", .adds_up = true},
    {"detailed", 'd', OPTIONS_EVENTS, NULL,
     "Add cache events; twice for TLBs too, thrice for prefetches", add_detail, .adds_up = true},
    {"event-files", 0, OPTIONS_EVENT_FILES, "DIR",
     "Take more event names from the vendor's files in DIR", set_event_files, .is_path = true},

    {"simulate", 0, OPTIONS_SIMULATOR, "WHEN",
     "Count in the simulator: always (if WHEN is left out), never, or auto (the default) where "
     "nothing else can",
     set_simulate, .is_value_optional = true},
    {"inside", 0, OPTIONS_SIMULATOR, "FUNCTION",
     "Count in the simulator, only while FUNCTION runs; * is wild", add_inside, .adds_up = true},
    {"scripts", 0, OPTIONS_SIMULATOR, NULL,
     "Name the functions of Python, JavaScript or Java, and not those of their runtime",
     name_scripts},
    {"cache-model", 0, OPTIONS_SIMULATOR, "PARTS",
     "The simulator's caches, as in l1d=48K:12,ll=32M:16,dtlb=64:4,line=64", add_cache_model,
     .part_of = name_before_value, .adds_up = true, .is_comma_list = true},
    {"simulated-cpu", 0, OPTIONS_SIMULATOR, "CPU",
     "What the simulated program is told of the CPU: fixed (the default), the same on every host, "
     "or native",
     set_simulated_cpu},
    {"simulated-cpus", 0, OPTIONS_SIMULATOR, "N",
     "How many CPUs the simulated program is shown: by default 2 under --stable, and else the "
     "machine's",
     set_simulated_cpus},

    /* A baseline has the number of its runs anyway, and check goes by that. */
    {"repeat", 'r', OPTIONS_SERIES, "N", "Run N times, and report means and their spread", set_runs,
     .is_for_this_run = true},
    {"warmup", 0, OPTIONS_SERIES, "N", "First run N times without counting them", set_warmups},
    {"passes", 0, OPTIONS_SERIES, NULL, "Run the command as often as needed to multiplex nothing",
     set_passes},
    {"strict", 0, OPTIONS_SERIES, NULL, "Exit 125 unless each event is counted just as asked",
     set_strict},
    {"timeout", 0, OPTIONS_SERIES, "MS", "Stop a run after MS milliseconds", set_timeout},

    {"input", 0, OPTIONS_COMMAND, "FILE", "Give each run FILE as its standard input", set_input,
     .is_path = true},
    {"env", 0, OPTIONS_COMMAND, "NAME[=VALUE]",
     "Set a variable, or keep one that --stable leaves out", add_variable,
     .part_of = name_before_value},
    {"stable", 0, OPTIONS_COMMAND, "LEVEL",
     "Take out what makes counts vary: safe (the default of check) changes nothing that a program "
     "relies on; full (if LEVEL is left out) also drops most variables, and seeds random bytes",
     set_stability, .is_value_optional = true},
    {"no-stable", 0, OPTIONS_COMMAND, NULL, "Turn off --stable", clear_stability,
     .setting = "stable"},
    {"ignore-failure", 0, OPTIONS_COMMAND, NULL,
     "Go on when a run exits with a status other than 0", ignore_failure},
    {"tag", 0, OPTIONS_COMMAND, "NAME=VALUE", "Keep a label in the result", add_tag,
     .part_of = name_before_value, .is_for_this_run = true},

    {"benchmarks", 0, OPTIONS_COMMAND, "FRAMEWORK",
     "Count each benchmark of a framework apart, for one iteration; check does so when it "
     "recognises one",
     count_benchmarks, .is_value_optional = true},
    {"no-benchmarks", 0, OPTIONS_COMMAND, NULL,
     "Count the whole command, even if it is a framework's", count_whole_command,
     .setting = "benchmarks"},
    {"per-call", 0, OPTIONS_COMMAND, NULL, "With --inside, give the values for one call",
     set_per_call},

    {"max-increase", 0, OPTIONS_VERDICT, "[NAME=]PERCENT",
     "The rise that an event or a region is allowed (2%), or 'none'; may be repeated", add_limit,
     .part_of = limited_name},
    {"regions", 0, OPTIONS_VERDICT, NULL, "Also count the regions that the command marks",
     count_regions},
    {0},
};

_Static_assert(ARRAY_SIZE(option_table) <= MAX_OPTION_ROWS, "raise MAX_OPTION_ROWS");

const struct option_row *option_find(const char *name)
{
    for (const struct option_row *row = option_table; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    return NULL;
}
