#include "plan/expand.h"

#include <string.h>

#include "event/cpus.h"
#include "event/resolve.h"
#include "plan/call_event.h"
#include "plan/choose.h"
#include "plan/diagnose.h"
#include "plan/per_core.h"
#include "plan/probe.h"
#include "sys/sim_protocol.h"

/* A formula that is being expanded into an expression. */
struct expansion {
    struct planner *planner;
    struct expression *expression;
    struct modifiers modifiers; /* Those of the name that the formula defines. */
    bool is_users;              /* It may name the user's metrics, and its errors are the user's. */
    bool is_vendors;            /* It is the formula of a vendor's metric. */
    bool is_graded;             /* Its table calls it exact or approximate. */
    bool writes_out;            /* Its operands' own formulas replace their names in the text. */
    struct map own_operands;    /* As the planner's vendor_operands, if it cannot use those. */
    size_t written;             /* How much of a table's formula expression->formula covers. */
};

static int expand_metric(struct planner *planner, const struct metric *metric, struct word use,
                         struct modifiers modifiers, struct expression *expression);

static int expression_of_counter(struct planner *planner, const struct event_def *def,
                                 struct expression *expression)
{
    struct arena *arena = planner->machine->arena;
    struct planned_event *event = ARENA_NEW(arena, struct planned_event);
    bool is_approximate = false;

    if (!event)
        return ERROR_NO_MEMORY(planner->error);
    event->def = *def;
    event->note = def->note;
    event->is_of_one_core = def->pmu && def->pmu->is_core && !planner->core;
    if (def->call.function)
        is_approximate = call_event_plan(planner, event);
    else if (planner->simulates)
        planned_event_for_simulator(planner->machine, planner->options, event);
    else
        planned_event_for_kernel(planner->machine, planner->options, planner->request->is_default,
                                 event);
    *expression = (struct expression){.root = {.kind = FORMULA_EVENT, .event = event},
                                      .dimension = DIMENSION_AMOUNT,
                                      .reason = event->reason,
                                      .match = is_approximate ? MATCH_APPROXIMATE : MATCH_NONE,
                                      .unit = def->unit};
    if (event->note)
        VEC_ADD(arena, &expression->notes, event->note);
    return VEC_ADD(arena, &expression->operands, event) ? 0 : ERROR_NO_MEMORY(planner->error);
}

/* An operand's own choice of modes wins over that of the name which it helps to define. */
static struct modifiers inherit_modifiers(struct modifiers own, struct modifiers outer)
{
    if (own.user || own.kernel || own.hypervisor)
        outer.user = outer.kernel = outer.hypervisor = false;
    modifiers_merge(&own, outer);
    return own;
}

/* A preset is only approximate where a generic event that it rests on is not what its name says. */
static void add_differences(struct planner *planner, const struct db_event *event,
                            struct expression *expression)
{
    DB_FOR (difference, db_differences, event->differences) {
        if (!cpu_is_among(planner->machine, planner->core, difference->cpus))
            continue;
        expression->match = MATCH_APPROXIMATE;
        VEC_ADD(planner->machine->arena, &expression->notes, db_string(difference->note));
    }
}

static int expression_of_operand(struct expansion *x, const struct formula *operand,
                                 struct expression *expression)
{
    struct planner *planner = x->planner;
    struct spec spec = *operand->event;
    const struct metric *metric = NULL;
    struct event_def def;

    spec.modifiers = inherit_modifiers(spec.modifiers, x->modifiers);
    if (x->is_users && !spec.fields.count && !spec.qualifiers.count && !spec.terms.count)
        metric = request_find_metric(planner->request, spec.name.text);
    if (metric)
        return expand_metric(planner, metric, operand->word, spec.modifiers, expression);

    int rc =
        x->is_users || x->is_vendors || planner->simulates
            ? event_resolve(planner->machine, &spec, &def, planner->error)
            : event_resolve_operand(planner->machine, &spec, planner->core, &def, planner->error);
    if (rc < 0 || (rc = expression_of_event(planner, &def, expression)) < 0)
        return rc;
    if (x->is_graded && def.builtin && !planner->simulates)
        add_differences(planner, def.builtin, expression);
    return 0;
}

static int expression_of_shared_operand(struct expansion *x, const struct formula *operand,
                                        struct expression *expression)
{
    struct planner *planner = x->planner;
    struct arena *arena = planner->machine->arena;
    const char *key = operand->word.text;
    bool is_shared = !planner->is_in_braces && !modifiers_are_set(x->modifiers);
    struct expression *known =
        map_value(map_entry(arena, is_shared ? &planner->vendor_operands : &x->own_operands, key,
                            strlen(key), sizeof(*known)));

    if (!known)
        return ERROR_NO_MEMORY(planner->error);

    int rc =
        known->operands.count || known->reason.cause ? 0 : expression_of_operand(x, operand, known);
    *expression = *known;
    return rc;
}

static bool has_operand(const struct expression *expression, const struct planned_event *event)
{
    VEC_FOR (operand, &expression->operands)
        if (*operand == event)
            return true;
    return false;
}

/* Adds the table's text up to `operand` to the expression's, and then the operand's own formula. */
static void write_out(struct expansion *x, struct word operand, const char *formula)
{
    struct arena *arena = x->planner->machine->arena;
    bool is_alone = strcmp(operand.text, operand.source) == 0;
    const char *before =
        arena_copy(arena, operand.source + x->written, operand.offset - x->written);

    if (!is_alone && strchr(formula, ' '))
        formula = arena_printf(arena, "(%s)", formula);
    x->expression->formula =
        arena_join(arena, x->expression->formula, "", arena_join(arena, before, "", formula));
    x->written = operand.offset + strlen(operand.text);
}

static int expand_event(struct expansion *x, const struct formula *operand,
                        struct expression_node *node, struct dimension *dimension)
{
    struct arena *arena = x->planner->machine->arena;
    struct expression *outer = x->expression;
    struct expression inner = {0};
    int rc =
        (x->is_vendors ? expression_of_shared_operand : expression_of_operand)(x, operand, &inner);

    if (rc < 0)
        return rc;
    *node = inner.root;
    *dimension = inner.dimension;
    VEC_FOR (event, &inner.operands)
        if (!x->is_vendors || !has_operand(outer, *event))
            VEC_ADD(arena, &outer->operands, *event);
    VEC_FOR (note, &inner.notes)
        strings_intern(arena, &outer->notes, *note);
    if (inner.reason.cause && !outer->reason.cause) {
        outer->reason = inner.reason;
        outer->reason.operand = operand->word.text;
    }
    if (inner.match > outer->match)
        outer->match = inner.match;
    outer->is_equivalent |= inner.is_equivalent;
    if (x->writes_out && inner.formula)
        write_out(x, operand->word, inner.formula);
    else if (x->writes_out && x->planner->core)
        write_out(x, operand->word,
                  arena_printf(arena, "%s/%s/", x->planner->core->name, operand->word.text));
    return 0;
}

static int expand_node(struct expansion *x, const struct formula *formula,
                       struct expression_node *node, struct dimension *dimension)
{
    struct planner *planner = x->planner;

    if (++planner->terms > MAX_TERMS)
        return ERROR(planner->error, E2BIG,
                     "the formulas are too long once written out: the limit is %d terms",
                     MAX_TERMS);
    if (formula->kind == FORMULA_EVENT)
        return expand_event(x, formula, node, dimension);

    *node = (struct expression_node){.kind = formula->kind, .number = formula->number};
    *dimension = formula->kind == FORMULA_ELAPSED ? DIMENSION_AMOUNT : DIMENSION_CONSTANT;
    if (formula->kind == FORMULA_ELAPSED && planner->simulates && !x->expression->reason.cause) {
        x->expression->reason = NOT_SIMULATED;
        x->expression->reason.operand = formula->word.text;
    }
    for (size_t i = 0; i < formula->children.count; i++) {
        struct expression_node child;
        struct dimension of_child;
        int rc = expand_node(x, &formula->children.items[i], &child, &of_child);

        if (rc < 0)
            return rc;
        child.symbol = formula->children.items[i].symbol;
        if (!VEC_ADD(planner->machine->arena, &node->children, child))
            return ERROR_NO_MEMORY(planner->error);
        *dimension = dimension_add_child(formula, i, *dimension, of_child);
    }
    return 0;
}

static int expand(struct expansion *x, const struct formula *formula)
{
    struct planner *planner = x->planner;

    if (planner->depth == MAX_NESTED_FORMULAS)
        return ERROR(planner->error, ELOOP, "formulas nest too deeply: the limit is %d",
                     MAX_NESTED_FORMULAS);
    planner->depth++;

    int rc = expand_node(x, formula, &x->expression->root, &x->expression->dimension);
    planner->depth--;
    return rc;
}

static int refuse_cycle(struct planner *planner, size_t first, struct word use)
{
    const char *path = NULL;

    for (size_t i = first; i < planner->open_count; i++)
        path =
            arena_join(planner->machine->arena, path, " -> ", planner->open_metrics[i]->name.text);

    int rc = ERROR_AT(planner->error, use, "metrics form a cycle: %s -> %s", path, use.text);
    if (db_find(use.text))
        error_hint(planner->error, "your metric hides the built-in '%s'; give it another name",
                   use.text);
    return rc;
}

static int expand_metric(struct planner *planner, const struct metric *metric, struct word use,
                         struct modifiers modifiers, struct expression *expression)
{
    struct expansion x = {
        .planner = planner, .expression = expression, .modifiers = modifiers, .is_users = true};

    for (size_t i = 0; i < planner->open_count; i++)
        if (planner->open_metrics[i] == metric)
            return refuse_cycle(planner, i, use);
    if (planner->open_count == MAX_NESTED_METRICS)
        return ERROR_AT(planner->error, use, "metrics nest too deeply: the limit is %d",
                        MAX_NESTED_METRICS);

    planner->open_metrics[planner->open_count++] = metric;
    int rc = expand(&x, &metric->formula);
    planner->open_count--;
    expression->formula = metric->text;
    if (expression->match)
        expression->via = expression->formula;
    return rc;
}

int expression_of_metric(struct planner *planner, const struct metric *metric,
                         struct expression *expression)
{
    return expand_metric(planner, metric, metric->name, (struct modifiers){0}, expression);
}

int expression_of_vendor_formula(struct planner *planner, const struct event_def *def,
                                 const char *text, struct expression *expression)
{
    struct expansion x = {.planner = planner,
                          .expression = expression,
                          .modifiers = def->modifiers,
                          .is_vendors = true};
    struct formula formula;

    *expression = (struct expression){.reason = planner->simulates ? NOT_SIMULATED : def->reason,
                                      .dimension = DIMENSION_RATIO,
                                      .formula = text,
                                      .unit = def->unit,
                                      .is_ungrouped = def->vendor.is_ungrouped};
    if (expression->reason.cause)
        return 0;

    /* A large set of metrics may have more terms in all than one of a user's formulas may. */
    size_t terms = planner->terms;
    int rc = formula_parse(planner->machine->arena, word_of(text), &formula, planner->error);
    if (rc >= 0)
        rc = expand(&x, &formula);
    if (planner->depth == 0)
        planner->terms = terms;
    if (rc < 0 && rc != -ENOMEM)
        expression->reason =
            reason_of(arena_keep(planner->machine->arena, planner->error->message), NULL);
    return rc == -ENOMEM ? rc : 0;
}

int expression_of_formula(struct planner *planner, const struct event_def *def,
                          const struct db_formula *row, struct expression *expression)
{
    struct arena *arena = planner->machine->arena;
    struct expansion x = {.planner = planner,
                          .expression = expression,
                          .modifiers = def->modifiers,
                          .is_graded = row->match,
                          .writes_out = !def->builtin->is_node};
    const char *text = db_string(row->text);
    struct formula formula;

    *expression = (struct expression){
        .match = row->match, .is_equivalent = row->is_equivalent, .unit = def->unit};
    if (row->note)
        VEC_ADD(arena, &expression->notes, db_string(row->note));

    int rc = formula_parse(arena, word_of(text), &formula, planner->error);
    if (rc < 0 || (rc = expand(&x, &formula)) < 0)
        return rc;
    expression->formula = arena_join(arena, expression->formula, "", text + x.written);
    if (expression->match)
        expression->via = text;
    return 0;
}

static struct reason why_no_equivalent(struct arena *arena, const struct event_def *def,
                                       const struct expression *equivalent)
{
    const char *more = arena_printf(arena, "nor can its equivalent, %s, be counted: %s",
                                    equivalent->via, reason_text(arena, equivalent->reason));

    return reason_of(def->reason.cause, arena_join(arena, def->reason.remedy, "; ", more));
}

/* Takes the first formula that can be counted; failing that, the first, for its reason. */
static int choose_formula(struct planner *planner, const struct event_def *def,
                          struct expression *expression)
{
    struct arena *arena = planner->machine->arena;
    bool has_tried = false;

    DB_FOR (row, db_formulas, def->builtin->formulas) {
        struct expression tried;

        if (!formula_is_for_event(def, row) || !formula_is_for_machine(planner, row))
            continue;
        int rc = expression_of_formula(planner, def, row, &tried);
        if (rc < 0)
            return rc;
        if (!has_tried || !tried.reason.cause)
            *expression = tried;
        if (row->match == MATCH_APPROXIMATE && !row->cpus && formula_lacks_cpu(planner, def))
            VEC_ADD(arena, &expression->notes, diagnose_unknown_cpu(planner->machine).cause);
        if (!tried.reason.cause)
            return 0;
        has_tried = true;
    }
    if (!has_tried)
        *expression =
            (struct expression){.reason = formula_why_none(planner, def), .unit = def->unit};
    else if (def->reason.cause)
        *expression = (struct expression){.reason = why_no_equivalent(arena, def, expression)};
    return 0;
}

static int choose_for_core(struct planner *planner, const struct event_def *def,
                           struct core_expression *chosen)
{
    const struct event_def slots = {.builtin = &db_events[def->builtin->weight],
                                    .modifiers = def->modifiers};

    planner->core = chosen->core;

    int rc = choose_formula(planner, def, &chosen->value);
    if (rc == 0 && def->builtin->is_node && !chosen->value.reason.cause) {
        rc = choose_formula(planner, &slots, &chosen->weight);
        chosen->value.reason = chosen->weight.reason;
    }
    planner->core = NULL;
    return rc;
}

static int choose_for_each_core(struct planner *planner, const struct event_def *def,
                                struct expression *expression)
{
    core_expression_vec cores = {0};

    VEC_FOR (core, pmu_cores(planner->machine)) {
        struct core_expression chosen = {.core = *core};
        int rc = choose_for_core(planner, def, &chosen);

        if (rc < 0)
            return rc;
        VEC_ADD(planner->machine->arena, &cores, chosen);
    }
    return per_core_join(planner, def, cores, expression);
}

static int expression_on_own_cpu(struct planner *planner, const struct event_def *def,
                                 struct expression *expression)
{
    const struct db_formula *row =
        def->masks || def->reason.cause ? NULL : formula_of_own_masks(def);

    if (!row)
        return expression_of_counter(planner, def, expression);
    if (row->config == def->encoding.config)
        return expression_of_formula(planner, def, row, expression);
    expression->reason =
        reason_of("it is computed from several counters, so a qualifier would change its meaning",
                  "name one of them by its mask");
    return 0;
}

/* The simulator counts user mode alone, but for the kernel's part of sim-cycles. :u makes that 0.
 */
static int expression_of_quantity(struct planner *planner, const struct event_def *def,
                                  struct expression *expression)
{
    struct expression_node product = {.kind = FORMULA_ARITHMETIC};
    const struct expression_node times_zero = {.kind = FORMULA_NUMBER, .symbol = '*'};
    int rc = expression_of_counter(planner, def, expression);

    if (def->builtin->config == SIM_WAIT_TIME && planner->options->is_in_library)
        expression->reason = reason_of("only hwcount itself counts it", "count it with --inside");
    else if (def->builtin->config == SIM_WAIT_TIME && planner->options->simulator.lacks_turns)
        expression->reason = reason_of("it needs the simulator's own clock", "add --stable=safe");
    if (rc < 0 || def->builtin->config != SIM_CYCLES_KERNEL ||
        !exclusions_of(def->modifiers).kernel)
        return rc;
    if (!VEC_ADD(planner->machine->arena, &product.children, expression->root) ||
        !VEC_ADD(planner->machine->arena, &product.children, times_zero))
        return ERROR_NO_MEMORY(planner->error);
    expression->root = product;
    return 0;
}

/* Which of a node's events is missing does not matter where all are. */
static struct reason why_no_topdown(struct machine *machine)
{
    return reason_append(machine->arena, diagnose_no_pmu(machine),
                         "Top-down analysis is never modelled, but 'hwcount -M cost' estimates "
                         "where the time goes");
}

int expression_of_event(struct planner *planner, const struct event_def *def,
                        struct expression *expression)
{
    const struct db_cpu *home = cpu_of_event(def);

    if (def->call.function)
        return expression_of_counter(planner, def, expression);
    if (def->vendor.metric)
        return expression_of_vendor_formula(planner, def, def->vendor.formula, expression);
    if (planner->simulates) {
        struct exclusions excludes = exclusions_of(def->modifiers);

        if (!def->builtin || excludes.user || excludes.host) {
            expression->reason = NOT_SIMULATED;
            return 0;
        }
        if (def->builtin->is_quantity)
            return expression_of_quantity(planner, def, expression);
    } else if (!def->builtin || event_is_resource(def->builtin) ||
               (db_layout_of(def->builtin) && !home)) {
        return expression_of_counter(planner, def, expression);
    } else if (home && cpu_is_among(planner->machine, NULL, cpu_bit(home))) {
        return expression_on_own_cpu(planner, def, expression);
    }
    if (def->builtin->is_node && !planner->simulates && !probe_has_pmu(planner->machine)) {
        *expression = (struct expression){.reason = why_no_topdown(planner->machine)};
        return 0;
    }
    if (formula_differs_by_core(planner, def))
        return choose_for_each_core(planner, def, expression);
    return choose_formula(planner, def, expression);
}
