#include "event/vendor_metrics.h"

#include <string.h>

#include "event/vendor_formula.h"
#include "event/vendor_store.h"

enum { FIRST_VENDOR_LEVEL = 3, DEEPEST_LEVEL = 6 };

/* On a hybrid CPU, the kinds of core have different metrics under the same names. */
static const char *full_name(struct machine *machine, const struct vendor_metric *metric)
{
    return metric->pmu && pmu_is_hybrid(machine)
               ? arena_printf(machine->arena, "%s/%s/", metric->pmu, metric->name)
               : metric->name;
}

static bool is_for_same_cores(const struct vendor_metric *a, const struct vendor_metric *b)
{
    return a->pmu && b->pmu ? name_equal(a->pmu, b->pmu) : a->pmu == b->pmu;
}

/* perf's files say which metrics have too many events for a group, or may have. */
static bool forbids_group(struct machine *machine, const char *constraint)
{
    if (constraint && name_in_list(constraint, "NO_GROUP_EVENTS_NMI,NO_NMI_WATCHDOG"))
        return machine_has_nmi_watchdog(machine);
    if (constraint && name_equal(constraint, "NO_GROUP_EVENTS_SMT"))
        return machine_has_smt(machine);
    return constraint && name_equal(constraint, "NO_GROUP_EVENTS");
}

static int define(struct machine *machine, struct vendor_metric *metric, struct event_def *def,
                  struct error *error)
{
    const vendor_metric_vec *all;
    int rc = vendor_load_metrics(machine, &all, error);

    if (rc < 0)
        return rc;

    struct translation value = vendor_translate_value(machine, all, metric);
    struct translation threshold = metric->threshold.text
                                       ? vendor_translate_threshold(machine, all, metric)
                                       : (struct translation){0};
    *def = (struct event_def){.name = full_name(machine, metric),
                              .family = "vendor",
                              .description = metric->description,
                              .modifiers = def->modifiers,
                              .reason = value.missing,
                              .unit = metric->is_node ? NULL : metric->unit,
                              .vendor = {metric, value.text,
                                         threshold.missing.cause ? NULL : threshold.text,
                                         forbids_group(machine, metric->constraint)}};
    return 0;
}

int resolve_vendor_metric(struct machine *machine, const struct spec *spec, struct event_def *def,
                          struct error *error)
{
    bool names_core = spec->shape == SHAPE_SYSFS && spec->terms.count == 1 &&
                      name_starts_with(spec->name.text, "cpu");
    struct vendor_metric *chosen = spec->vendor_metric;
    vendor_metric_vec named;

    if (chosen)
        return define(machine, chosen, def, error);
    if ((!names_core && spec->shape != SHAPE_NAME) || spec->fields.count || spec->qualifiers.count)
        return NOT_MINE;

    int rc = vendor_find_metrics(
        machine, names_core ? spec->terms.items[0].key.text : spec->name.text, &named, error);
    if (rc < 0)
        return rc;
    VEC_FOR (metric, &named) {
        if (names_core && (*metric)->pmu &&
            !name_in_list(spec->name.text, arena_join(machine->arena, "cpu", ",", (*metric)->pmu)))
            continue;
        if (chosen && !is_for_same_cores(chosen, *metric)) {
            error_describe(error, spec->whole, "each kind of core has a metric '%s' of its own",
                           chosen->name);
            error_hint(error, "name one, as in %s", full_name(machine, chosen));
            return -ENOTUNIQ;
        }
        chosen = chosen ? chosen : *metric;
    }
    return chosen ? define(machine, chosen, def, error) : NOT_MINE;
}

struct expansion {
    struct machine *machine;
    const struct spec *set;
    const vendor_metric_vec *all;
    struct spec_list *members;
};

/* A file may repeat a metric, and a damaged one may have a circle of parents. */
static bool is_member(const struct expansion *x, const struct vendor_metric *metric)
{
    VEC_FOR (member, &x->members->specs)
        if (name_equal(member->vendor_metric->name, metric->name) &&
            is_for_same_cores(member->vendor_metric, metric))
            return true;
    return false;
}

static void add_member(const struct expansion *x, struct vendor_metric *metric, const char *parent,
                       unsigned level)
{
    struct spec member = *x->set;

    member.whole = member.name = word_of(full_name(x->machine, metric));
    /* The modifiers stay in the name, which check and report take as the whole event. */
    if (x->set->shape == SHAPE_NAME && strchr(x->set->whole.text, ':'))
        member.whole = word_of(
            arena_join(x->machine->arena, member.name.text, "", strchr(x->set->whole.text, ':')));
    member.is_vendor_set = false;
    member.vendor_metric = metric;
    member.tree_parent = parent;
    member.tree_level = level;
    if (!is_member(x, metric))
        VEC_ADD(x->machine->arena, &x->members->specs, member);
}

static void add_subtree(const struct expansion *x, struct vendor_metric *node, const char *parent,
                        unsigned level, unsigned deepest)
{
    const char *children = arena_join(x->machine->arena, node->name, "_", "group");

    add_member(x, node, parent, level);
    VEC_FOR (child, x->all)
        if (level < deepest && (*child)->is_node && is_for_same_cores(*child, node) &&
            name_in_list(children, (*child)->groups) && !is_member(x, *child))
            add_subtree(x, *child, full_name(x->machine, node), level + 1, deepest);
}

/* Returns N for the name topdownN of a level that only the vendors' files have, and else 0. */
static unsigned depth_named(const char *name)
{
    uint64_t depth;

    if (!name_starts_with(name, "topdown") || text_to_u64(name + strlen("topdown"), &depth) < 0)
        return 0;
    return depth >= FIRST_VENDOR_LEVEL && depth <= DEEPEST_LEVEL ? (unsigned)depth : 0;
}

static int unknown_set(struct machine *machine, struct word name, struct error *error)
{
    struct suggestions near = {.typed = name.text};
    catalog_set_vec groups = {0};
    string_vec own = {0};
    catalog metrics = {0};
    int rc = vendor_metrics_catalog(machine, &metrics, &groups, error);

    if (rc < 0)
        return rc;
    VEC_FOR (group, &groups)
        suggest_consider(&near, group->name);
    VEC_FOR (metric, &metrics)
        suggest_consider(&near, metric->name);
    DB_FOR (set, db_sets, db_all_sets)
        VEC_ADD(machine->arena, &own, db_string(set->name));
    if (depth_named(name.text))
        rc = ERROR_AT(error, name, "%s needs the top-down metrics of the CPU vendor's files",
                      name.text);
    else
        rc = ERROR_AT(error, name, "unknown set of metrics '%s'", name.text);
    if (vendor_files_lacking(machine))
        error_hint(error, "%s", vendor_files_lacking(machine));
    else if (depth_named(name.text))
        error_hint(error, "name a folder that has them with --event-files; see hwcount-events(7)");
    else if (db_find(name.text))
        error_hint(error, "that is a single event or metric: use -e %s", name.text);
    else if (!suggest_hint(&near, error))
        suggest_choices(machine->arena, error, name.text, "sets", &own);
    return rc;
}

int vendor_expand_set(struct machine *machine, const struct spec *set, struct spec_list *members,
                      struct error *error)
{
    struct expansion x = {machine, set, .members = members};
    unsigned deepest = depth_named(set->name.text);
    vendor_metric_vec named = {0};
    int rc = vendor_load_metrics(machine, &x.all, error);

    if (rc < 0)
        return rc;
    VEC_FOR (each, x.all) {
        struct vendor_metric *metric = *each;

        if (deepest && metric->is_node &&
            (name_in_list("TopdownL1", metric->groups) ||
             name_in_list("PipelineL1", metric->groups)))
            add_subtree(&x, metric, NULL, 1, deepest);
        else if (set->is_vendor_set && name_in_list(set->name.text, metric->groups))
            add_member(&x, metric, NULL, 0);
    }
    /* A name may be that of a metric as well as of a group. */
    if (!deepest && (rc = vendor_find_metrics(machine, set->name.text, &named, error)) < 0)
        return rc;
    VEC_FOR (metric, &named)
        add_member(&x, *metric, NULL, 0);
    return members->specs.count ? 0 : unknown_set(machine, set->name, error);
}

static void add_to_groups(struct arena *arena, const char *member, const char *list,
                          catalog_set_vec *groups)
{
    word_vec names = word_split(arena, word_of(list), ",");

    VEC_FOR (name, &names) {
        struct catalog_set *known = NULL;

        VEC_FOR (group, groups)
            known = name_equal(group->name, name->text) ? group : known;
        if (known)
            known->members = arena_join(arena, known->members, ", ", member);
        else
            VEC_ADD(
                arena, groups,
                (struct catalog_set){name->text, member, "A group of the CPU vendor's metrics."});
    }
}

int vendor_metrics_catalog(struct machine *machine, catalog *entries, catalog_set_vec *groups,
                           struct error *error)
{
    const struct vendor_records *all;
    int rc = vendor_load_all(machine, &all, error);

    if (rc < 0)
        return rc;
    VEC_FOR (each, &all->metrics) {
        struct vendor_metric *metric = *each;
        const char *name = full_name(machine, metric);

        VEC_ADD(
            machine->arena, entries,
            (struct catalog_entry){.name = name,
                                   .family = "vendor",
                                   .description = metric->description ? metric->description : "",
                                   .vendor_metric = metric});
        if (groups && metric->groups)
            add_to_groups(machine->arena, name, metric->groups, groups);
    }
    return 0;
}
