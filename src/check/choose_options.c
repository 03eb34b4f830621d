#include "check/choose_options.h"

#include <string.h>

#include "base/text.h"
#include "frameworks/framework.h"
#include "options/lists.h"
#include "plan/cache_model.h"
#include "sys/simulator.h"

/* Of the default events of `stat`, most vary too much to guard anything. */
#define DEFAULT_EVENT "instructions:u"
#define EVENTS_WITHOUT_TURNS DEFAULT_EVENT ",sim-cycles,sim-peak-memory,sim-syscalls"
#define EVENT_OF_TURNS "sim-wait-time"
#define DEFAULT_SIMULATED_EVENTS EVENTS_WITHOUT_TURNS "," EVENT_OF_TURNS
#define BENCHMARK_EVENTS_WITHOUT_TURNS DEFAULT_EVENT ",sim-cycles,sim-syscalls"

static string_vec default_options(struct arena *arena, const char *events)
{
    string_vec list = {0};

    options_add(arena, &list, "event", events);
    options_add(arena, &list, "stable", stability_names[STABILITY_SAFE]);
    options_add(arena, &list, "max-increase", "2%");
    return list;
}

static void add_events_of(struct arena *arena, const struct result *result, string_vec *list)
{
    VEC_FOR (value, &result->counts.values) {
        if (value->is_own_metric && value->formula)
            options_add(arena, list, "metric", arena_join(arena, value->name, "=", value->formula));
        else if (value->modifiers)
            options_add(arena, list, "event",
                        arena_printf(arena, "{%s}:%s", value->name, value->modifiers));
        else
            options_add(arena, list, "event", value->name);
        if (value->filter)
            options_add(arena, list, "filter", value->filter);
    }
}

static bool has_own_cache_model(struct arena *arena, const struct run_info *run)
{
    struct cache_model usual;
    struct error ignored;

    model_parse(arena, NULL, &usual, &ignored);
    return run->cache_model && strcmp(run->cache_model, model_text(arena, &usual)) != 0;
}

/*
 * Returns the options that give such a result. They stand in for those that a baseline does not
 * keep: the defaults of its day, those of a suite's line that has changed since, and all of them if
 * version 0.1.0 saved it.
 */
static string_vec options_shown_by(struct arena *arena, const struct result *result)
{
    const struct run_info *run = &result->run;
    string_vec list = {0};

    add_events_of(arena, result, &list);
    options_add(arena, &list, "stable", stability_names[run->stability]);
    VEC_FOR (setting, &run->environment)
        options_add(arena, &list, "env", *setting);
    VEC_FOR (function, &run->inside)
        options_add(arena, &list, "inside", function->name);
    if (run->is_per_call)
        options_add(arena, &list, "per-call", NULL);
    if (run->framework)
        options_add(arena, &list, "benchmarks", run->framework);
    if (run->input)
        options_add(arena, &list, "input", run->input);
    if (has_own_cache_model(arena, run))
        options_add(arena, &list, "cache-model", run->cache_model);
    if (run->engine.cpu && strcmp(run->engine.cpu, "native") == 0)
        options_add(arena, &list, "simulated-cpu", run->engine.cpu);
    if (run->engine.cpus)
        options_add(arena, &list, "simulated-cpus", arena_printf(arena, "%u", run->engine.cpus));
    if (result->passes)
        options_add(arena, &list, "passes", NULL);
    /* Benchmarks and --inside have rows too, but such a baseline keeps its options. */
    if (result->counts.has_regions && !run->framework && !(run->inside.count && run->options.count))
        options_add(arena, &list, "regions", NULL);
    return list;
}

static bool has_default_events(const struct option_sources *sources)
{
    const value_vec *values = &sources->baseline->counts.values;
    bool is_detailed = options_have(&sources->baseline->run.options, "detailed") ||
                       options_have(&sources->old_line, "detailed");

    VEC_FOR (value, values)
        if (!is_detailed && !name_in_list(value->name, DEFAULT_SIMULATED_EVENTS))
            return false;
    return strcmp(values->items[0].name, DEFAULT_EVENT) == 0;
}

/* An update moves on to today's defaults, and drops what has been taken out of a suite's line. */
static string_vec without_outdated(struct arena *arena, const struct option_sources *sources,
                                   const string_vec *shown)
{
    enum stability old_default = sources->is_in_suite ? STABILITY_FULL : STABILITY_OFF;
    string_vec list = options_without(arena, shown, &sources->old_line);

    if (sources->baseline->run.stability == old_default)
        list = options_without_setting(arena, &list, "stable");
    /* The command may have changed, so its framework is recognised anew. */
    list = options_without_setting(arena, &list, "benchmarks");
    if (has_default_events(sources))
        list = options_without_setting(arena, &list, "event");
    return list;
}

/* A baseline has {NAME} for a value of --define, so such an option cannot be given again. */
static string_vec without_concealed(struct arena *arena, const string_vec *shown,
                                    const string_vec *old_line)
{
    string_vec with_braces = {0};

    VEC_FOR (option, old_line)
        if (strchr(*option, '{') && !options_have(&(string_vec){option, 1, 0}, "event"))
            VEC_ADD(arena, &with_braces, *option);
    return options_without(arena, shown, &with_braces);
}

static string_vec options_to_follow(struct arena *arena, const struct option_sources *sources)
{
    string_vec shown = options_shown_by(arena, sources->baseline);

    if (sources->updates)
        return without_outdated(arena, sources, &shown);
    return without_concealed(arena, &shown, &sources->old_line);
}

static string_vec options_kept_by(struct arena *arena, const struct option_sources *sources)
{
    string_vec kept = sources->baseline ? sources->baseline->run.options : (string_vec){0};

    /* Whoever names events wants those alone. */
    if (options_have(&sources->given, "event"))
        kept = options_without_setting(arena, &kept, "detailed");
    return options_merge(arena, &kept, &sources->given);
}

static bool is_simulated(const struct result *result)
{
    VEC_FOR (value, &result->counts.values)
        if (source_is_simulator(value->source))
            return true;
    return false;
}

static void follow_way_of_counting(const struct result *baseline, struct measure_options *options)
{
    options->purpose =
        is_simulated(baseline) ? PURPOSE_SIMULATED_BASELINE : PURPOSE_NATIVE_BASELINE;
    /* Only `stat` has these two options, and they cannot go with the simulator. */
    if (options->simulate != SIMULATE_ALWAYS && !options->simulator.inside.count) {
        options->run.no_inherit = baseline->no_inherit;
        options->run.delay_ns = baseline->delay_ns;
    }
}

static bool keeps_way_of_counting(const struct option_sources *sources)
{
    /* A new baseline with other events may well need another way of counting them. */
    if (sources->baseline && sources->updates)
        return !options_have(&sources->given, "event") &&
               (!sources->is_in_suite || sources->has_same_line);
    return sources->baseline;
}

static int parse(struct machine *machine, const string_vec *list, struct measure_options *options,
                 struct error *error)
{
    *options = (struct measure_options){.simulate = SIMULATE_AUTO};
    machine->event_files = NULL;
    return options_parse(&(struct option_parser){machine, options, error}, list);
}

/* Parses the chosen options over the defaults, which depend on whether the simulator can be used.
 */
static int parse_with_defaults(struct machine *machine, const string_vec *chosen,
                               struct measure_options *options, struct error *error)
{
    struct arena *arena = machine->arena;
    string_vec defaults = default_options(arena, DEFAULT_EVENT);
    string_vec all = options_merge(arena, &defaults, chosen);
    int rc = parse(machine, &all, options, error);

    if (rc < 0 || options_have(chosen, "event") || options->simulate == SIMULATE_NEVER ||
        !simulator_find(arena))
        return rc;

    const char *events = options->simulator.counts_benchmarks ? BENCHMARK_EVENTS_WITHOUT_TURNS
                                                              : EVENTS_WITHOUT_TURNS;

    if (run_turns(&options->run).length)
        events = arena_join(arena, events, ",", EVENT_OF_TURNS);
    defaults = default_options(arena, events);
    all = options_merge(arena, &defaults, chosen);
    rc = parse(machine, &all, options, error);
    options->purpose = PURPOSE_DEFAULT_BASELINE;
    return rc;
}

/* These two let "instructions" stand for the default event, where nothing else has that name. */
static void allow_plain_name(const string_vec *chosen, limit_vec *limits)
{
    if (name_find(chosen, "--event=instructions") ||
        (options_have(chosen, "event") && !name_find(chosen, "--event=" DEFAULT_EVENT)))
        return;
    VEC_FOR (limit, limits)
        if (limit->name.text && name_equal(limit->name.text, "instructions"))
            limit->name = word_of(DEFAULT_EVENT);
}

static void pick_default_event(const struct option_sources *sources, string_vec *chosen)
{
    const struct result *baseline = sources->updates ? NULL : sources->baseline;

    if (!baseline || !is_simulated(baseline) ||
        values_find(&baseline->counts.values, "instructions") ||
        !values_find(&baseline->counts.values, DEFAULT_EVENT))
        return;
    VEC_FOR (option, chosen)
        if (name_equal(*option, "--event=instructions"))
            *option = "--event=" DEFAULT_EVENT;
}

/* A framework runs for a fixed time, so a baseline of its whole run would give false verdicts. */
static int recognise_framework(struct machine *machine, const struct option_sources *sources,
                               string_vec *chosen, struct error *error)
{
    struct measure_options options;

    if ((sources->baseline && !sources->updates) || options_have(chosen, "benchmarks") ||
        options_have(chosen, "inside") || options_have(chosen, "regions"))
        return 0;

    int rc = parse(machine, chosen, &options, error);
    options.run.command = sources->command;

    const struct framework *framework =
        rc < 0 ? NULL : measure_recognise_framework(machine->arena, &options.run);
    if (!framework)
        return rc;
    if (options.simulate == SIMULATE_NEVER || options.run.in_passes ||
        !simulator_find(machine->arena)) {
        rc = ERROR(
            error, EINVAL,
            "the command runs benchmarks of %s, which only the simulator can count one by one",
            framework->name);
        error_hint(error, "a framework runs for a fixed time, so fix the number of its iterations, "
                          "and give --no-benchmarks");
        return rc;
    }
    options_add(machine->arena, chosen, "benchmarks", framework->name);
    return 0;
}

int check_choose_options(struct machine *machine, const struct option_sources *sources,
                         struct check_setup *setup, struct error *error)
{
    struct arena *arena = machine->arena;
    struct measure_options *options = &setup->options;
    const string_vec *own = sources->is_in_suite ? &sources->line : &sources->given;
    string_vec followed = sources->baseline ? options_to_follow(arena, sources) : (string_vec){0};
    string_vec common = options_kept_by(arena, sources);
    string_vec chosen = options_merge(arena, &followed, &common);
    int rc = parse(machine, own, options, error);
    limit_vec own_limits = options->limits;

    chosen = options_merge(arena, &chosen, &sources->line);
    pick_default_event(sources, &chosen);
    if (rc < 0 || (rc = recognise_framework(machine, sources, &chosen, error)) < 0 ||
        (rc = parse_with_defaults(machine, &chosen, options, error)) < 0)
        return rc;
    allow_plain_name(&chosen, &options->limits);
    allow_plain_name(&chosen, &own_limits);
    options->run.command = sources->command;
    if (options->purpose != PURPOSE_DEFAULT_BASELINE && keeps_way_of_counting(sources))
        follow_way_of_counting(sources->baseline, options);
    setup->kept = options_to_keep(arena, &common);
    setup->task = (struct check_task){.baseline = sources->baseline,
                                      .limits = options->limits,
                                      .own_limits = own_limits,
                                      .updates = sources->updates,
                                      .picks_events = options_have(&sources->given, "event") ||
                                                      options_have(&sources->line, "event"),
                                      .compares_commands = !sources->is_in_suite,
                                      .ignores_failure = options->run.ignores_failure,
                                      .is_strict = options->run.is_strict,
                                      .runs = options->series.runs};
    options->run.times_in_full = limits_need_full_timing(&options->limits);
    if (sources->baseline && !sources->updates) {
        const struct engine *engine = &sources->baseline->run.engine;

        options->run.turns = (struct turn_options){!engine->turn_length, engine->turn_length};
        options->run.times_in_full = !engine->samples_time;
    }
    options->run.is_as_first_version = check_follows_first_version(&setup->task);
    return 0;
}
