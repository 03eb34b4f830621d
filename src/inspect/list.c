#include "inspect/list.h"

#include <string.h>
#include <sys/param.h>

#include "event/vendor_metrics.h"
#include "event/vendor_store.h"
#include "plan/build.h"
#include "plan/choose.h"
#include "plan/expand.h"
#include "sys/tracefs.h"

/* An event that needs masks is tried with the first of each kind. */
static const char *countable_name(struct arena *arena, const struct catalog_entry *entry)
{
    const char *name = entry->name;
    uint32_t chosen = 0;

    if (!entry->builtin)
        return entry->masks.count ? arena_join(arena, name, ":", entry->masks.items[0].name) : name;
    DB_FOR (mask, db_masks, entry->builtin->masks) {
        if (mask->is_required && !(mask->siblings & chosen))
            name = arena_join(arena, name, ":", db_string(mask->name));
        chosen |= mask->siblings;
    }
    return name;
}

static int try_entry(struct machine *machine, const struct listing_filter *filter,
                     struct listed *listed, struct error *error)
{
    const struct plan_options options = {.simulate = filter->simulate,
                                         .simulator = filter->simulator,
                                         .has_rusage = true,
                                         .probes_all = true};
    struct arena *arena = machine->arena;
    struct plan plan;
    struct request metric = {0};
    int rc;

    /* Its name may also be that of an event, or of one of hwcount's own metrics. */
    if (listed->entry.vendor_metric) {
        struct word name = word_of(listed->entry.name);

        VEC_ADD(arena, &metric.list.specs,
                (struct spec){
                    .whole = name, .name = name, .vendor_metric = listed->entry.vendor_metric});
        rc = plan_build(machine, &metric, &options, &plan, error);
    } else {
        rc = plan_events(machine, countable_name(arena, &listed->entry), &options, &plan, error);
    }

    if (rc < 0) {
        listed->reason = reason_of(arena_keep(arena, error->message), NULL);
        return rc == -ENOMEM ? rc : 0;
    }

    const struct expression *expression = &plan.outputs.items[0].expression;
    listed->reason = expression->reason;
    if (!expression->reason.cause) {
        listed->via = expression->via;
        listed->match = expression->match;
        VEC_FOR (counter, &plan.counters)
            listed->source = MAX(listed->source, (*counter)->source);
    }
    return 0;
}

/* Closing a tracepoint takes 70 ms, so the last one tried speaks for all that need as much. */
static const struct listed *tried_alike(const struct listed *tried,
                                        const struct catalog_entry *entry)
{
    const struct listed *alike = &tried[name_starts_with(entry->name, "syscalls:")];

    return strcmp(entry->family, "tracepoint") == 0 && alike->entry.name ? alike : NULL;
}

static int list_family(struct machine *machine, const struct listing_filter *filter,
                       struct listed_family *family, struct listing *listing, struct error *error)
{
    struct arena *arena = machine->arena;
    struct listed tried[2] = {0};
    catalog entries = {0};
    bool is_vendors = strcmp(family->family.name, "vendor") == 0;
    int rc = is_vendors ? catalog_add_vendors(machine, &entries, error)
                        : catalog_add(machine, family->family.name, &entries);

    if (rc < 0 && is_vendors)
        return rc;
    if (is_vendors && vendor_files_lacking(machine))
        VEC_ADD(arena, &listing->warnings, vendor_files_lacking(machine));
    if (rc < 0 && (filter->family || (filter->pattern && strchr(filter->pattern, ':'))))
        VEC_ADD(arena, &listing->warnings, reason_text(arena, tracefs_advice(machine, rc)));
    VEC_FOR (entry, &entries) {
        if (filter->pattern && !catalog_matches(arena, entry, filter->pattern))
            continue;

        const struct listed *alike = tried_alike(tried, entry);
        struct listed listed = alike ? *alike : (struct listed){0};
        listed.entry = *entry;
        rc = alike ? 0 : try_entry(machine, filter, &listed, error);
        if (rc < 0)
            return rc;
        tried[name_starts_with(entry->name, "syscalls:")] = listed;
        if (!listed.reason.cause || !filter->only_available)
            VEC_ADD(arena, &family->events, listed);
    }
    return 0;
}

/* Plans one event, so that a wrong option for the simulator is an error as it is in a run. */
static int check_options(struct machine *machine, const struct listing_filter *filter,
                         struct listing *listing, struct error *error)
{
    const struct plan_options options = {.simulate = filter->simulate,
                                         .simulator = filter->simulator};
    struct plan plan;

    if (filter->simulator.cache_model || filter->simulator.has_native_cpu || filter->simulator.cpus)
        VEC_ADD(machine->arena, &listing->warnings,
                "--cache-model, --simulated-cpu and --simulated-cpus change a run's counts, and "
                "not this list");
    return plan_events(machine, "dummy", &options, &plan, error);
}

int list_events(struct machine *machine, const struct listing_filter *filter,
                struct listing *listing, struct error *error)
{
    struct arena *arena = machine->arena;
    family_vec families = catalog_families(arena);
    string_vec names = {0};

    *listing = (struct listing){0};

    int rc = check_options(machine, filter, listing, error);
    if (rc < 0)
        return rc;
    VEC_FOR (each, &families) {
        struct listed_family family = {.family = *each};

        VEC_ADD(arena, &names, each->name);
        if (filter->family ? !name_equal(filter->family, each->name)
                           : !filter->pattern && strcmp(each->name, "tracepoint") == 0)
            continue;
        if ((rc = list_family(machine, filter, &family, listing, error)) < 0)
            return rc;
        if (family.events.count)
            VEC_ADD(arena, &listing->families, family);
    }
    if (filter->family && !name_find(&names, filter->family)) {
        rc = ERROR_AT(error, word_of(filter->family), "unknown family '%s'", filter->family);
        suggest_choices(arena, error, filter->family, "families", &names);
        return rc;
    }
    if (!filter->pattern && (!filter->family || name_equal(filter->family, "metric")))
        DB_FOR (set, db_sets, db_all_sets)
            VEC_ADD(arena, &listing->sets,
                    (struct catalog_set){db_string(set->name), db_string(set->events),
                                         db_string(set->guide)});
    if (!filter->pattern && (!filter->family || name_equal(filter->family, "vendor")))
        return vendor_metrics_catalog(machine, &(catalog){0}, &listing->sets, error);
    return 0;
}

static int add_alternative(struct planner *planner, const struct db_formula *row,
                           struct explanation *x)
{
    struct arena *arena = planner->machine->arena;
    struct alternative alternative = {.row = row,
                                      .suits_here = formula_is_for_machine(planner, row)};

    DB_FOR (cpu, db_cpus, db_all_cpus)
        if (row->cpus >> (cpu - db_cpus) & 1)
            VEC_ADD(arena, &alternative.cpus, db_string(cpu->description));

    /* An old CPU's event is defined by its formula anywhere. One of today's models has its own. */
    bool is_of_models = row->cpus && db_cpus[__builtin_ctzll(row->cpus)].vendor;
    if (!row->is_equivalent && !row->is_simulated && !x->definition &&
        ((!row->match && !is_of_models) || alternative.suits_here))
        x->definition = db_string(row->text);

    planner->terms = 0;
    int rc = alternative.suits_here
                 ? expression_of_formula(planner, &x->output->def, row, &alternative.expression)
                 : 0;
    VEC_ADD(arena, &x->alternatives, alternative);
    return rc;
}

static int explain_output(struct planner *planner, struct explanation *x)
{
    const struct event_def *def = &x->output->def;
    const struct expression *expression = &x->output->expression;
    int rc;

    x->fields = event_decode(planner->machine, def);
    x->type_name = def->has_encoding ? event_type_name(planner->machine, def->encoding.type) : NULL;
    if (!def->builtin) {
        x->definition = expression->formula;
        return 0;
    }
    if (!def->has_encoding && expression->via && !expression->is_equivalent)
        x->definition = expression->via;
    DB_FOR (row, db_formulas, def->builtin->formulas)
        if (formula_is_for_event(def, row) && (rc = add_alternative(planner, row, x)) < 0)
            return rc;
    return 0;
}

int explain_events(struct machine *machine, const struct request *request, enum simulate simulate,
                   struct simulator_options simulator, struct explanations *explanations,
                   struct error *error)
{
    const struct plan_options options = {.simulate = simulate,
                                         .simulator = simulator,
                                         .has_rusage = true,
                                         .probes_all = true,
                                         .explains = true};
    struct planner planner = {
        .machine = machine, .request = request, .options = &options, .error = error};

    *explanations = (struct explanations){0};

    int rc = plan_build(machine, request, &options, &explanations->plan, error);
    if (rc < 0)
        return rc;
    VEC_FOR (output, &explanations->plan.outputs) {
        struct explanation x = {.output = output};

        if ((rc = explain_output(&planner, &x)) < 0)
            return rc;
        VEC_ADD(machine->arena, &explanations->events, x);
    }
    return 0;
}
