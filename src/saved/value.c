/* What stat_json.c wrote, read back. */
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "report/stat.h"

static enum status load_status(const struct node *node)
{
    return node_choice(node_required(node, "status"), status_names, ARRAY_SIZE(status_names));
}

static void load_cause(const struct node *node, struct value *value)
{
    struct arena *arena = node->reader->arena;
    const char *reason = node_name(node_member(node, "reason"));
    const char *missing = node_text(node_member(node, "missing"));
    const char *lead = missing ? arena_printf(arena, "needs %s: ", missing) : "";
    bool has_lead = strncmp(reason, lead, strlen(lead)) == 0;

    value->reason = reason_parse(arena, reason + (has_lead ? strlen(lead) : 0));
    value->reason.operand = has_lead ? missing : NULL;
}

static void load_extras(const struct node *node, struct value *value)
{
    struct node ratio = node_member(node, "ratio");
    struct node parts = node_member(node, "parts");

    if (!node_is_null(ratio)) {
        value->ratio = number_to_double(node_number(node_member(&ratio, "value")));
        value->ratio_label = node_name(node_member(&ratio, "label"));
    }
    for (size_t i = 0; i < node_length(&parts); i++) {
        struct node item = node_item(&parts, i);
        struct part part = {node_name(node_member(&item, "pmu")), load_status(&item), {0}};

        if (part.status != STATUS_UNAVAILABLE)
            part.number = node_number(node_member(&item, "value"));
        VEC_ADD(node->reader->arena, &value->parts, part);
    }
}

/* Edited by hand, the two could disagree, and a gate would then go by the one that is not seen. */
static void check_mean(const struct node *node, const struct value *value)
{
    double stated = number_to_double(value->number);
    double off = number_to_double(spread_of(&value->samples).mean) - stated;

    if (off * off > 1e-18 * stated * stated + 1e-18) {
        struct node at = node_member(node, "value");

        node_fail(&at, "the mean of its samples");
    }
}

struct value stat_load_value(const struct node *node)
{
    struct value value = {.name = node_name(node_member(node, "name"))};
    struct node raw = node_member(node, "raw");
    struct node enabled = node_member(node, "enabled_ns");

    value.status = load_status(node);
    value.unit = node_text(node_member(node, "unit"));
    value.source =
        node_choice(node_required(node, "source"), source_names, ARRAY_SIZE(source_names));
    value.scope = node_choice(node_required(node, "scope"), scope_names, ARRAY_SIZE(scope_names));
    value.match = node_choice(node_member(node, "match"), match_names, ARRAY_SIZE(match_names));
    value.via = node_text(node_member(node, "via"));
    value.formula = node_text(node_member(node, "formula"));
    value.modifiers = node_text(node_member(node, "modifiers"));
    value.is_own_metric = node_flag(node_member(node, "own_metric"));
    value.notes = node_texts(node_member(node, "notes"));
    value.pass = (unsigned)node_count(node_member(node, "pass"), 0);
    value.has_raw = !node_is_null(raw);
    value.raw = (uint64_t)node_count(raw, 0);
    value.has_times = !node_is_null(enabled);
    value.enabled = (uint64_t)node_count(enabled, 0);
    value.running = (uint64_t)node_count(node_member(node, "running_ns"), 0);
    load_extras(node, &value);
    if (value.status == STATUS_UNAVAILABLE) {
        load_cause(node, &value);
        return value;
    }
    value.number = node_number(node_member(node, "value"));
    value.samples = node_numbers(node_member(node, "samples"));
    if (value.samples.count)
        check_mean(node, &value);
    value_settle(&value);
    return value;
}

static value_vec load_values(const struct node *holder, const value_vec *totals)
{
    struct node events = node_required(holder, "events");
    value_vec values = {0};

    if (!node_length(&events) || (totals && node_length(&events) != totals->count))
        node_fail(&events, totals ? "a list of all the events" : "a list of at least one event");
    for (size_t i = 0; i < node_length(&events); i++) {
        struct node item = node_item(&events, i);
        struct value value = stat_load_value(&item);

        VEC_ADD(holder->reader->arena, &values, value);
    }
    return values;
}

static row_vec load_rows(struct node list, const char *id, const value_vec *totals)
{
    row_vec rows = {0};

    for (size_t i = 0; i < node_length(&list); i++) {
        struct node item = node_item(&list, i);
        struct row row = {.id = id ? (long)node_count(node_member(&item, id), -1) : -1};

        row.name = (id ? node_text : node_name)(node_member(&item, "name"));
        row.calls = (uint64_t)node_count(node_member(&item, "calls"), 0);
        row.values = load_values(&item, totals);
        if (!id) {
            row_vec threads = load_rows(node_member(&item, "threads"), "tid", totals);

            row.threads = threads.items;
            row.thread_count = threads.count;
        }
        VEC_ADD(list.reader->arena, &rows, row);
    }
    return rows;
}

static struct counts load_counts(const struct node *document)
{
    struct node threads = node_member(document, "threads");
    struct node cpus = node_member(document, "cpus");
    struct node regions = node_member(document, "regions");
    struct counts counts = {.values = load_values(document, NULL),
                            .has_threads = !node_is_null(threads),
                            .has_regions = !node_is_null(regions)};

    counts.has_cpus = !counts.has_threads && !node_is_null(cpus);
    counts.rows = counts.has_threads ? load_rows(threads, "tid", &counts.values)
                                     : load_rows(cpus, "cpu", &counts.values);
    counts.regions = load_rows(regions, NULL, &counts.values);
    return counts;
}

struct exit_info stat_load_exit(const struct node *document)
{
    struct node exit = node_required(document, "exit");
    int64_t code = node_count(node_member(&exit, "code"), -1);
    int64_t signal = node_count(node_member(&exit, "signal"), 0);

    if (code > UINT8_MAX || signal > INT8_MAX)
        node_fail(&exit, "a status below 256, or a signal below 128");
    return (struct exit_info){.is_known = code >= 0 || signal,
                              .timed_out = node_flag(node_member(document, "timed_out")),
                              .code = (int)MAX(code, 0),
                              .signal = (int)signal};
}

static void load_times(const struct node *document, struct result *result)
{
    struct node spreads = node_member(document, "times");

    result->has_elapsed = !node_is_null(node_required(document, time_keys[TIME_ELAPSED]));
    result->has_resources = !node_is_null(node_member(document, time_keys[TIME_USER]));
    result->delay_ns = node_count(node_member(document, "delay_ns"), 0);
    for (enum time time = 0; time < TIMES; time++) {
        struct node spread = node_member(&spreads, time_keys[time]);

        result->times[time] = node_count(node_member(document, time_keys[time]), 0);
        result->time_samples[time] = node_numbers(node_member(&spread, "samples"));
    }
}

struct result stat_load(const struct node *document)
{
    struct node host = node_member(document, "host");
    struct node sets = node_member(document, "sets");
    struct result result = {.counts = load_counts(document)};

    result.host = node_text(node_member(&host, "name"));
    result.cpu = node_text(node_member(&host, "cpu"));
    result.kernel = node_text(node_member(&host, "kernel"));
    result.rank = (long)node_count(node_member(document, "rank"), -1);
    result.command = node_texts(node_required(document, "command"));
    result.subject = node_text(node_member(document, "subject"));
    result.exit = stat_load_exit(document);
    result.no_inherit = node_flag(node_member(document, "no_inherit"));
    result.cache_model = node_text(node_member(document, "cache_model"));
    result.passes = (unsigned)node_count(node_member(document, "passes"), 0);
    result.runs = (unsigned)node_count(node_member(document, "runs"), 0);
    result.warnings = node_texts(node_member(document, "warnings"));
    result.notes = node_texts(node_member(document, "notes"));
    load_times(document, &result);
    for (size_t i = 0; i < node_length(&sets); i++) {
        struct node set = node_item(&sets, i);
        struct guide guide = {node_name(node_member(&set, "name")),
                              node_name(node_member(&set, "guide"))};

        VEC_ADD(document->reader->arena, &result.guides, guide);
    }
    return result;
}

struct tick stat_load_tick(const struct node *document)
{
    return (struct tick){node_count(node_required(document, "time_ns"), 0),
                         node_count(node_member(document, "elapsed_ns"), 0), load_counts(document)};
}
