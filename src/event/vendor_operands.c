#include "event/vendor_operands.h"

#include <inttypes.h>
#include <string.h>

#include "event/resolver.h"
#include "sys/files.h"

struct translation translation_of_integer(struct arena *arena, uint64_t value)
{
    return (struct translation){arena_printf(arena, "%" PRIu64, value), BINDS_ALONE, true,
                                (double)value};
}

struct translation translation_missing(const char *operand, const char *cause, const char *remedy)
{
    return (struct translation){operand, BINDS_ALONE, .missing = {cause, remedy, operand}};
}

/* An event in parts, which join_event() puts together in hwcount's syntax. */
struct event_parts {
    const char *pmu, *name, *terms, *modifiers;
    bool is_of_one_unit;
    const char *refusal;
};

#define NO_RETIRE_LATENCY "it is a retire latency, which has to be sampled and cannot be counted"

/* perf writes @ for the slashes, and has a PMU or an event before the first. */
static struct event_parts split_perfs(struct machine *machine, const char *text)
{
    struct arena *arena = machine->arena;
    word_vec pieces = word_split(arena, word_of(text), strchr(text, '@') ? "@" : ":");
    struct event_parts parts = {.name = text};

    if (pieces.count == 2 && !strchr(text, '@') &&
        modifiers_parse(pieces.items[1].text, &(struct modifiers){0}))
        parts =
            (struct event_parts){.name = pieces.items[0].text, .modifiers = pieces.items[1].text};
    if (pieces.count == 3 && strchr(text, '@'))
        parts = (struct event_parts){.pmu = pieces.items[0].text,
                                     .name = pieces.items[1].text,
                                     .modifiers = pieces.items[2].text};
    if (parts.modifiers && strchr(parts.modifiers, 'R'))
        parts.refusal = NO_RETIRE_LATENCY;
    return parts;
}

static void add_intel_suffix(struct arena *arena, const char *suffix, struct event_parts *parts)
{
    /* A suffix that starts with the first and goes on with a number is the term in the second. */
    static const char terms[][2][13] = {
        {"c", "cmask"},         {"e", "edge"},          {"i", "inv"},
        {"u", "umask"},         {"eq", "eq"},           {"ocr_msr_val=", "offcore_rsp"},
        {"opc=", "filter_opc"}, {"tid=", "filter_tid"}, {"filter1=", "config1"}};
    uint64_t value;

    for (size_t i = 0; i < ARRAY_SIZE(terms); i++) {
        if (!name_starts_with(suffix, terms[i][0]) ||
            text_to_u64(suffix + strlen(terms[i][0]), &value) < 0)
            continue;
        /* The uncore's second filter register is the upper half of config1. */
        if (strcmp(terms[i][1], "config1") == 0)
            value <<= 32;
        parts->terms = arena_join(arena, parts->terms, ",",
                                  arena_printf(arena, "%s=0x%" PRIx64, terms[i][1], value));
        return;
    }
    if (name_in_list(suffix, "USER,SUP"))
        parts->modifiers = name_equal(suffix, "USER") ? "u" : "k";
    else if (name_equal(suffix, "one_unit"))
        parts->is_of_one_unit = true;
    else if (name_equal(suffix, "retire_latency"))
        parts->refusal = NO_RETIRE_LATENCY;
    else if (name_equal(suffix, "percore"))
        parts->refusal = "it is a sum over the threads of a core, which hwcount does not form";
    else if (!name_equal(suffix, "perf_metrics"))
        parts->refusal = arena_printf(arena, "hwcount does not know the suffix :%s", suffix);
}

static struct event_parts split_intels(struct arena *arena, const char *text)
{
    static const char in_sysfs[][2][22] = {
        {"RETIRING", "topdown-retiring"},          {"BAD_SPECULATION", "topdown-bad-spec"},
        {"FRONTEND_BOUND", "topdown-fe-bound"},    {"BACKEND_BOUND", "topdown-be-bound"},
        {"HEAVY_OPERATIONS", "topdown-heavy-ops"}, {"BRANCH_MISPREDICTS", "topdown-br-mispredict"},
        {"FETCH_LATENCY", "topdown-fetch-lat"},    {"MEMORY_BOUND", "topdown-mem-bound"}};
    word_vec pieces = word_split(arena, word_of(text), ":");
    struct event_parts parts = {.name = pieces.count ? pieces.items[0].text : text};

    for (size_t i = 0; i < ARRAY_SIZE(in_sysfs); i++)
        if (name_starts_with(parts.name, "PERF_METRICS.") &&
            name_equal(parts.name + strlen("PERF_METRICS."), in_sysfs[i][0]))
            parts.name = in_sysfs[i][1];
    for (size_t i = 1; i < pieces.count; i++)
        add_intel_suffix(arena, pieces.items[i].text, &parts);
    return parts;
}

static const char *join_event(struct arena *arena, struct event_parts parts)
{
    const char *modifiers = parts.modifiers ? parts.modifiers : "";

    if (parts.pmu)
        return arena_printf(
            arena, "%s/%s/%s", parts.pmu,
            parts.terms ? arena_join(arena, parts.name, ",", parts.terms) : parts.name, modifiers);
    if (parts.terms)
        return arena_printf(arena, "%s/%s/%s", parts.name, parts.terms, modifiers);
    return *modifiers ? arena_join(arena, parts.name, ":", modifiers) : parts.name;
}

/* What is kept of resolving one event. A file's formulas name each of theirs many times. */
struct resolved {
    bool is_known;
    struct reason missing;
    size_t sources;
    const struct pmu *first_pmu;
    bool is_on_cores;
};

static struct resolved resolve_once(struct machine *machine, const char *text)
{
    struct arena *arena = machine->arena;
    struct resolved *kept =
        map_value(map_entry(arena, &machine->vendor_operands, text, strlen(text), sizeof(*kept)));
    struct spec_list list = {0};
    struct event_def def = {0};
    struct error error;

    if (!kept || kept->is_known)
        return kept ? *kept : (struct resolved){.missing.cause = "out of memory"};

    int rc = spec_split(arena, word_of(text), &list, &error);
    if (rc >= 0 && list.specs.count != 1)
        rc = NOT_MINE;
    else if (rc >= 0)
        rc = (list.specs.items->shape == SHAPE_SYSFS ? resolve_sysfs : resolve_name)(
            machine, list.specs.items, &def, &error);
    *kept = (struct resolved){true, def.reason, def.instances.count ? def.instances.count : 1,
                              event_first_pmu(&def), def.has_encoding && event_is_on_cores(&def)};
    if (rc == NOT_MINE)
        kept->missing =
            reason_of("neither the vendor's files nor this kernel have that event", NULL);
    else if (rc < 0)
        kept->missing = reason_of(arena_keep(arena, error.message), NULL);
    return *kept;
}

static struct event_parts place_event(struct machine *machine, const struct vendor_metric *metric,
                                      const char *name)
{
    struct arena *arena = machine->arena;
    struct event_parts parts =
        metric->is_intels ? split_intels(arena, name) : split_perfs(machine, name);

    /* A kernel that sees only P-cores calls their PMU "cpu". */
    if (parts.pmu && name_equal(parts.pmu, "cpu_core") && !pmu_by_name(machine, "cpu_core"))
        parts.pmu = "cpu";
    if (parts.pmu || parts.refusal)
        return parts;

    struct resolved plain = resolve_once(machine, parts.name);
    const char *cmask = parts.terms ? strstr(parts.terms, "cmask=") : NULL;

    /* The drivers of the servers' uncore have another name for the counter mask. */
    if (cmask && plain.first_pmu && pmu_text(machine, plain.first_pmu, "format", "thresh", ""))
        parts.terms = arena_printf(arena, "%.*sthresh%s", (int)(cmask - parts.terms), parts.terms,
                                   cmask + strlen("cmask"));
    if (parts.is_of_one_unit && plain.first_pmu)
        parts.pmu = plain.first_pmu->name;
    else if (metric->pmu && pmu_is_hybrid(machine) && plain.is_on_cores)
        parts.pmu = metric->pmu;
    return parts;
}

/* The product of the time stamp counter's rate and a time in seconds. */
static struct translation tsc_ticks(struct machine *machine, const char *seconds)
{
    struct translation ticks = vendor_constant(machine, NULL, "SYSTEM_TSC_FREQ");

    return (struct translation){arena_join(machine->arena, ticks.text, " * ", seconds),
                                BINDS_PRODUCT, .missing = ticks.missing};
}

struct translation vendor_event_operand(struct machine *machine, const struct vendor_metric *metric,
                                        const char *name)
{
    struct arena *arena = machine->arena;

    /* In perf's formulas, these are seconds. */
    if (name_equal(name, "duration_time"))
        return (struct translation){"elapsed", BINDS_ALONE};
    if (name_in_list(name, "user_time,system_time"))
        return (struct translation){arena_join(arena, name, " / ", "1e9"), BINDS_PRODUCT};
    /* The counter ticks while the program runs. Only privileged users may open it. */
    if (name_equal(name, "TSC") &&
        (machine_access(machine) != ACCESS_ALL || resolve_once(machine, "msr/tsc/").missing.cause))
        return tsc_ticks(machine, "task-clock / 1e9");

    struct event_parts parts = place_event(machine, metric, name_equal(name, "TSC") ? "tsc" : name);
    const char *text = join_event(arena, parts);
    struct reason missing =
        parts.refusal ? reason_of(parts.refusal, NULL) : resolve_once(machine, text).missing;
    return missing.cause ? translation_missing(text, missing.cause, missing.remedy)
                         : (struct translation){text, BINDS_ALONE};
}

size_t vendor_event_sources(struct machine *machine, const struct vendor_metric *metric,
                            const char *name)
{
    struct resolved event =
        resolve_once(machine, join_event(machine->arena, place_event(machine, metric, name)));

    return event.missing.cause ? 0 : event.sources;
}

/* Linux 5.3 gave new names to the files of a CPU's topology. */
static uint64_t count_parts(struct machine *machine, const char *file, const char *old_file)
{
    unsigned count = machine_count_parts(machine, file);

    return count ? count : machine_count_parts(machine, old_file);
}

static uint64_t count_packages(struct machine *machine)
{
    return count_parts(machine, "package_cpus_list", "core_siblings_list");
}

static uint64_t count_cores(struct machine *machine)
{
    return count_parts(machine, "core_cpus_list", "thread_siblings_list");
}

static uint64_t per_package(struct machine *machine, uint64_t count)
{
    uint64_t packages = count_packages(machine);

    return packages ? count / packages : 0;
}

static uint64_t count_present_cpus(struct machine *machine)
{
    const char *list = file_text(machine->arena, "/sys/devices/system/cpu/present");
    range_vec cpus = {0};

    if (!list || text_to_ranges(machine->arena, list, HIGHEST_CPU, &cpus) < 0)
        return machine_cpus(machine).count;
    return cpus.count;
}

static uint64_t slots_per_cycle(struct machine *machine)
{
    const pmu_vec *cores = pmu_cores(machine);
    const char *text =
        cores->count ? pmu_text(machine, cores->items[0], "caps", "slots", "") : NULL;
    uint64_t slots;

    return text && text_to_u64(text, &slots) == 0 ? slots : 0;
}

/* Gives a figure that cannot be 0, so 0 means that this machine does not tell it. */
static bool find_figure(struct machine *machine, const char *name, uint64_t *value)
{
    if (name_equal(name, "system_tsc_freq"))
        *value = machine_tsc_hz(machine);
    else if (name_equal(name, "num_cpus"))
        *value = count_present_cpus(machine);
    else if (name_in_list(name,
                          "num_cpus_online,system.sockets[0].cpus.count * system.socket_count"))
        *value = machine_cpus(machine).count;
    else if (name_equal(name, "num_cores"))
        *value = count_cores(machine);
    else if (name_equal(name, "num_dies"))
        *value = count_parts(machine, "die_cpus_list", "core_siblings_list");
    else if (name_in_list(name, "num_packages,socket_count"))
        *value = count_packages(machine);
    else if (name_equal(name, "cores_per_socket"))
        *value = per_package(machine, count_cores(machine));
    else if (name_equal(name, "threads_per_core"))
        *value = 1 + machine_has_smt(machine);
    else if (name_equal(name, "chas_per_socket"))
        *value = pmu_matching(machine, "uncore_cha").count;
    else if (name_equal(name, "slots"))
        *value = slots_per_cycle(machine);
    else
        return false;
    return true;
}

struct translation vendor_constant(struct machine *machine, const struct vendor_metric *metric,
                                   const char *typed)
{
    struct arena *arena = machine->arena;
    const char *name = typed + (*typed == '#');
    uint64_t value;
    double real;

    if (text_to_double(name, &real) == 0)
        return (struct translation){name, BINDS_ALONE, true, real};
    if (name_equal(name, "DurationTimeInSeconds"))
        return (struct translation){"elapsed", BINDS_ALONE};
    if (name_equal(name, "DurationTimeInMilliseconds"))
        return (struct translation){"elapsed * 1000", BINDS_PRODUCT};
    /* Intel's top-down formulas have this name for the ticks of the whole run, not of a second. */
    if (name_equal(name, "system_tsc_freq") && metric && metric->is_tma)
        return tsc_ticks(machine, "elapsed");
    if (name_in_list(name, "smt_on,hyperthreading_on"))
        return translation_of_integer(arena, machine_has_smt(machine));
    if (name_equal(name, "core_wide"))
        return translation_of_integer(arena, machine->counts_all_cpus);
    /* Only root may read the firmware's table of persistent memory. */
    if (name_equal(name, "has_pmem"))
        return translation_of_integer(arena, file_text(arena, "/sys/firmware/acpi/tables/NFIT") ||
                                                 errno == EACCES);
    if (!find_figure(machine, name, &value))
        return translation_missing(typed, "hwcount does not know that constant", NULL);
    return value ? translation_of_integer(arena, value)
                 : translation_missing(typed, "this machine does not tell that figure", NULL);
}
