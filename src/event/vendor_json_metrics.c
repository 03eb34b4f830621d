#include "event/vendor_json_metrics.h"

#include <string.h>

struct reader {
    struct arena *arena;
    const struct jansson *json;
};

/* Returns a copy of the member, or NULL if it is missing, empty or no string. */
static const char *text_in(const struct reader *r, const json_t *object, const char *key)
{
    const char *text = r->json->json_string_value(r->json->json_object_get(object, key));

    return text && *text ? arena_keep(r->arena, text) : NULL;
}

static void add_aliases(const struct reader *r, const json_t *object, const char *key, int kind,
                        vendor_alias_vec *aliases)
{
    const json_t *list = r->json->json_object_get(object, key);
    const json_t *entry;

    for (size_t i = 0; (entry = r->json->json_array_get(list, i)); i++) {
        struct vendor_alias alias = {kind, text_in(r, entry, "Alias"),
                                     text_in(r, entry, kind == ALIAS_METRIC ? "Value" : "Name")};

        if (alias.alias && alias.name)
            VEC_ADD(r->arena, aliases, alias);
    }
}

static void add_groups(struct arena *arena, const char *list, struct vendor_metric *metric)
{
    word_vec names = list ? word_split(arena, word_of(list), ";,") : (word_vec){0};

    VEC_FOR (name, &names)
        if (*name->text && !name_in_list(name->text, metric->groups))
            metric->groups = arena_join(arena, metric->groups, ",", name->text);
}

/* hwcount keeps the unit "ns" for durations, which it shows in milliseconds and sums. */
static const char *unit_named(const char *unit)
{
    if (!unit || !*unit)
        return NULL;
    if (strcmp(unit, "percent") == 0)
        return "%";
    return unit_is_time(unit) ? "nanoseconds" : unit;
}

static void read_intels(const struct reader *r, const json_t *entry, struct vendor_metric *metric)
{
    const json_t *threshold = r->json->json_object_get(entry, "Threshold");
    const char *category = text_in(r, entry, "Category");
    const char *domain = text_in(r, entry, "CountDomain");
    const char *parent = text_in(r, entry, "ParentCategory");
    json_int_t level = r->json->json_integer_value(r->json->json_object_get(entry, "Level"));

    metric->is_intels = true;
    metric->formula.text = text_in(r, entry, "Formula");
    metric->threshold.text = text_in(r, threshold, "Formula");
    add_aliases(r, entry, "Events", ALIAS_EVENT, &metric->formula.aliases);
    add_aliases(r, entry, "Constants", ALIAS_CONSTANT, &metric->formula.aliases);
    add_aliases(r, threshold, "ThresholdMetrics", ALIAS_METRIC, &metric->threshold.aliases);
    metric->legacy_name = text_in(r, entry, "LegacyName");
    metric->unit = unit_named(text_in(r, entry, "UnitOfMeasure"));
    metric->is_tma = category && name_equal(category, "TMA");
    metric->is_node = metric->is_tma && metric->unit && *metric->unit == '%' &&
                      (parent || (level == 1 && (!domain || name_equal(domain, "Slots"))));

    /* perf's files tell a node's place by these two groups, and so the rest goes by them. */
    if (metric->is_node)
        add_groups(r->arena, arena_printf(r->arena, "TopdownL%d", (int)level), metric);
    if (metric->is_node && parent)
        add_groups(r->arena, arena_join(r->arena, parent, "_", "group"), metric);
}

/* A ScaleUnit is a factor and a unit in one text, as in "100%" or "1e3per_1k_instr". */
static void read_scale(struct arena *arena, const char *text, struct vendor_metric *metric)
{
    size_t length = strspn(text, TEXT_DIGITS ".");

    if (length && name_fold(text[length]) == 'e') {
        size_t sign = text[length + 1] == '-' || text[length + 1] == '+';
        size_t digits = strspn(text + length + 1 + sign, TEXT_DIGITS);

        length += digits ? 1 + sign + digits : 0;
    }
    metric->scale = length ? arena_copy(arena, text, length) : NULL;
    metric->unit = unit_named(text + length + strspn(text + length, TEXT_SPACES));
}

static void read_perfs(const struct reader *r, const json_t *entry, struct vendor_metric *metric)
{
    const char *scale = text_in(r, entry, "ScaleUnit");
    const char *pmu = text_in(r, entry, "Unit");
    const char *groups = metric->groups ? metric->groups : "";

    metric->formula.text = text_in(r, entry, "MetricExpr");
    metric->threshold.text = text_in(r, entry, "MetricThreshold");
    metric->constraint = text_in(r, entry, "MetricConstraint");
    if (pmu && name_starts_with(pmu, "cpu_"))
        metric->pmu = pmu;
    if (scale)
        read_scale(r->arena, scale, metric);
    /* AMD calls the levels of its tree PipelineL1 and PipelineL2. */
    metric->is_node = metric->unit &&
                      (*metric->unit == '%' || name_starts_with(metric->unit, "percent")) &&
                      (strcasestr(groups, "TopdownL") || strcasestr(groups, "PipelineL"));
}

struct vendor_metric *vendor_json_metric(struct arena *arena, const struct jansson *json,
                                         const json_t *entry, struct vendor_file file)
{
    const struct reader r = {arena, json};
    const char *name = text_in(&r, entry, "MetricName");

    if (!name && json->json_object_get(entry, "MetricExpr"))
        name = text_in(&r, entry, "ArchStdEvent");

    struct vendor_metric *metric = name ? ARENA_NEW(arena, struct vendor_metric) : NULL;
    if (!metric)
        return NULL;
    *metric = (struct vendor_metric){.name = name,
                                     .description = text_in(&r, entry, "BriefDescription"),
                                     .path = file.path,
                                     .pmu = file.pmu};
    add_groups(arena, text_in(&r, entry, "MetricGroup"), metric);
    if (json->json_object_get(entry, "Formula"))
        read_intels(&r, entry, metric);
    else
        read_perfs(&r, entry, metric);
    return metric;
}
