#include "plan/expression.h"

#include <string.h>

#include "event/cpus.h"
#include "plan/diagnose.h"
#include "plan/probe.h"

#define NOT_SIMULATED reason_of("the simulator cannot count it", NULL)

static int add_step(struct planner *planner, struct expression *expression, struct step step)
{
    if (++planner->steps > MAX_STEPS)
        return ERROR(planner->error, E2BIG,
                     "the formulas are too long once written out: the limit is %d terms",
                     MAX_STEPS);
    return VEC_ADD(planner->machine->arena, &expression->steps, step)
               ? 0
               : ERROR_NO_MEMORY(planner->error);
}

static int expression_of_itself(struct planner *planner, const struct event_def *def,
                                struct expression *expression)
{
    struct planned_event *operand = ARENA_NEW(planner->machine->arena, struct planned_event);

    if (!operand)
        return ERROR_NO_MEMORY(planner->error);
    operand->def = *def;
    if (planner->simulates)
        planned_event_for_simulator(planner->machine, operand);
    else
        planned_event_for_kernel(planner->machine, planner->options, planner->request->is_default,
                                 operand);
    expression->reason = operand->reason;
    expression->unit = def->unit;
    if (operand->note)
        VEC_ADD(planner->machine->arena, &expression->notes, operand->note);
    return add_step(planner, expression, (struct step){.kind = STEP_OPERAND, .operand = operand});
}

/* A formula that is being expanded into a recipe. */
struct expansion {
    struct planner *planner;
    struct expression *expression;
    struct modifiers modifiers; /* of the name that the formula defines */
    bool is_users;
    char held[3 * (MAX_PARENTHESES + 1)]; /* operators and '(' that wait for their right side */
    size_t held_count;
};

static int expand_metric(struct planner *planner, const struct metric *metric, struct word use,
                         struct modifiers modifiers, struct expression *expression);

/* An operand's own choice of modes wins over that of the name which it helps to define. */
static struct modifiers inherit_modifiers(struct modifiers own, struct modifiers outer)
{
    if (own.user || own.kernel || own.hypervisor)
        outer.user = outer.kernel = outer.hypervisor = false;
    modifiers_merge(&own, outer);
    return own;
}

static int expression_of_token(struct expansion *x, const struct token *token,
                               struct expression *expression)
{
    struct planner *planner = x->planner;
    struct spec spec = *token->event;
    const struct metric *metric = NULL;
    struct event_def def;

    spec.modifiers = inherit_modifiers(spec.modifiers, x->modifiers);
    if (x->is_users && !spec.fields.count && !spec.qualifiers.count && !spec.terms.count)
        metric = request_find_metric(planner->request, spec.name.text);
    if (metric)
        return expand_metric(planner, metric, token->word, spec.modifiers, expression);

    int rc = event_resolve(planner->machine, &spec, &def, planner->error);
    if (rc == 0)
        return expression_of_event(planner, &def, expression);
    if (x->is_users || rc == -ENOMEM)
        return rc;
    expression->reason =
        reason_of("the installed libpfm4 cannot encode it", "install a newer libpfm4");
    return 0;
}

/* `shown` becomes the operand's text in the written-out formula. */
static int add_event(struct expansion *x, const struct token *token, const char **shown)
{
    struct arena *arena = x->planner->machine->arena;
    struct expression *expression = x->expression;
    struct expression inner = {0};
    int rc = expression_of_token(x, token, &inner);

    if (rc < 0)
        return rc;
    VEC_FOR (step, &inner.steps)
        VEC_ADD(arena, &expression->steps, *step);
    VEC_FOR (note, &inner.notes)
        strings_intern(arena, &expression->notes, *note);
    if (inner.reason.cause && !expression->reason.cause) {
        expression->reason = inner.reason;
        expression->reason.operand = token->word.text;
    }
    if (inner.match > expression->match)
        expression->match = inner.match;
    expression->is_equivalent |= inner.is_equivalent;
    if (inner.formula)
        *shown = inner.formula;
    return 0;
}

static int rank_of(char symbol)
{
    return symbol == '(' ? 0 : symbol == '*' || symbol == '/' ? 2 : 1;
}

static int release_held(struct expansion *x, int rank)
{
    int rc = 0;

    while (rc == 0 && x->held_count && rank_of(x->held[x->held_count - 1]) >= rank)
        rc = add_step(x->planner, x->expression,
                      (struct step){.kind = STEP_OPERATOR, .symbol = x->held[--x->held_count]});
    return rc;
}

static int add_symbol(struct expansion *x, char symbol)
{
    int rc = symbol == '(' ? 0 : release_held(x, rank_of(symbol));

    if (symbol == ')')
        x->held_count--;
    else
        x->held[x->held_count++] = symbol;
    return rc;
}

static int add_token(struct expansion *x, const struct token *token, const char **shown)
{
    if (token->kind == TOKEN_SYMBOL)
        return add_symbol(x, *token->word.text);
    if (token->kind == TOKEN_EVENT)
        return add_event(x, token, shown);
    if (token->kind == TOKEN_ELAPSED && x->planner->simulates && !x->expression->reason.cause) {
        x->expression->reason = NOT_SIMULATED;
        x->expression->reason.operand = token->word.text;
    }
    return add_step(x->planner, x->expression,
                    (struct step){.kind = token->kind == TOKEN_NUMBER ? STEP_NUMBER : STEP_ELAPSED,
                                  .number = token->number});
}

static const char *write_on(struct arena *arena, const char *text, const char *shown, bool is_alone)
{
    bool is_tight = !text || *shown == ')' || text[strlen(text) - 1] == '(';

    if (!is_alone && strchr(shown, ' '))
        shown = arena_printf(arena, "(%s)", shown);
    return arena_join(arena, text, is_tight ? "" : " ", shown);
}

static int expand(struct expansion *x, const token_vec *tokens)
{
    struct planner *planner = x->planner;
    int rc = 0;

    if (planner->depth == MAX_NESTED_FORMULAS)
        return ERROR(planner->error, ELOOP, "formulas nest too deeply: the limit is %d",
                     MAX_NESTED_FORMULAS);
    planner->depth++;
    for (size_t i = 0; i < tokens->count && rc == 0; i++) {
        const char *shown = tokens->items[i].word.text;

        rc = add_token(x, &tokens->items[i], &shown);
        if (!x->is_users)
            x->expression->formula = write_on(planner->machine->arena, x->expression->formula,
                                              shown, tokens->count == 1);
    }
    planner->depth--;
    return rc < 0 ? rc : release_held(x, 1);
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
    struct word first = metric->formula.items[0].word;

    for (size_t i = 0; i < planner->open_count; i++)
        if (planner->open_metrics[i] == metric)
            return refuse_cycle(planner, i, use);
    if (planner->open_count == MAX_NESTED_METRICS)
        return ERROR_AT(planner->error, use, "metrics nest too deeply: the limit is %d",
                        MAX_NESTED_METRICS);

    planner->open_metrics[planner->open_count++] = metric;
    int rc = expand(&x, &metric->formula);
    planner->open_count--;
    expression->formula = first.source + first.offset;
    if (expression->match)
        expression->via = expression->formula;
    return rc;
}

int expression_of_metric(struct planner *planner, const struct metric *metric,
                         struct expression *expression)
{
    return expand_metric(planner, metric, metric->name, (struct modifiers){0}, expression);
}

int expression_of_formula(struct planner *planner, const struct event_def *def,
                          const struct db_formula *row, struct expression *expression)
{
    struct arena *arena = planner->machine->arena;
    struct expansion x = {
        .planner = planner, .expression = expression, .modifiers = def->modifiers};
    token_vec tokens = {0};

    *expression = (struct expression){
        .match = row->match, .is_equivalent = row->is_equivalent, .unit = def->unit};
    if (row->note)
        VEC_ADD(arena, &expression->notes, db_string(row->note));

    int rc = formula_parse(arena, word_of(db_string(row->text)), &tokens, planner->error);
    if (rc == 0)
        rc = expand(&x, &tokens);
    if (expression->match)
        expression->via = db_string(row->text);
    return rc;
}

/* An event that takes several counters has a formula over its own masks, which name the parts. */
static const struct db_formula *own_formula(const struct event_def *def)
{
    DB_FOR (row, db_formulas, def->builtin->formulas)
        if (!row->is_equivalent && !row->is_simulated && db_layout_of(def->builtin))
            return row;
    return NULL;
}

bool formula_is_for_event(const struct event_def *def, const struct db_formula *row)
{
    if (db_layout_of(def->builtin) && (def->reason.cause || (def->masks && own_formula(def))))
        return false;
    return row->config == def->encoding.config;
}

bool formula_is_for_machine(struct planner *planner, const struct db_formula *row)
{
    if (planner->simulates || row->is_simulated)
        return planner->simulates && !row->cpus;
    DB_FOR (cpu, db_cpus, db_all_cpus) {
        if (!(row->cpus >> (cpu - db_cpus) & 1))
            continue;
        /* Without a PMU, loading libpfm4 would only find another way to fail. */
        if (cpu->is_libpfm && !planner->options->explains && !probe_has_pmu(planner->machine))
            continue;
        if (cpu_is_here(planner->machine, cpu))
            return true;
    }
    return !row->cpus;
}

static struct reason why_no_formula(struct planner *planner, const struct event_def *def)
{
    const struct db_cpu *home = cpu_of_event(def);
    bool has_portable_formula = false;

    if (planner->simulates)
        return NOT_SIMULATED;
    if (def->builtin->is_quantity)
        return reason_of("no CPU has a counter for it", NULL);
    if (def->reason.cause)
        return def->reason;
    DB_FOR (row, db_formulas, def->builtin->formulas) {
        has_portable_formula |= row->match && !row->is_simulated && formula_is_for_event(def, row);
        if (!home && !row->match && row->cpus)
            home = &db_cpus[__builtin_ctzll(row->cpus)];
    }
    if (has_portable_formula && !probe_has_pmu(planner->machine))
        return diagnose_no_pmu(planner->machine);
    if (home)
        return reason_of(
            arena_printf(planner->machine->arena,
                         "it is an event of the %s, and this CPU has no known equivalent",
                         db_string(home->description)),
            "'hwcount list --available' shows what can be counted here");
    return reason_of("hwcount has no formula for it on this CPU",
                     "'hwcount list --family native PATTERN' searches the CPU's own events");
}

static struct reason why_no_equivalent(struct arena *arena, const struct event_def *def,
                                       const struct expression *equivalent)
{
    const char *more = arena_printf(arena, "nor can its equivalent, %s, be counted: %s",
                                    equivalent->via, reason_text(arena, equivalent->reason));

    return reason_of(def->reason.cause, arena_join(arena, def->reason.remedy, "; ", more));
}

int expression_of_event(struct planner *planner, const struct event_def *def,
                        struct expression *expression)
{
    const struct db_cpu *home = cpu_of_event(def);
    bool has_tried = false;

    if (planner->simulates && (!def->builtin || exclusions_of(def->modifiers).user)) {
        expression->reason = NOT_SIMULATED;
        return 0;
    }
    if (planner->simulates ? def->builtin->is_quantity
                           : !def->builtin || (db_layout_of(def->builtin) && !home))
        return expression_of_itself(planner, def, expression);
    if (!planner->simulates && home && cpu_is_here(planner->machine, home)) {
        const struct db_formula *row = def->masks || def->reason.cause ? NULL : own_formula(def);

        if (row && row->config != def->encoding.config) {
            expression->reason = reason_of(
                "it is computed from several counters, so a qualifier would change its meaning",
                "name one of them by its mask");
            return 0;
        }
        return row ? expression_of_formula(planner, def, row, expression)
                   : expression_of_itself(planner, def, expression);
    }

    /* The first that can be counted; failing that, the first, for its cause. */
    DB_FOR (row, db_formulas, def->builtin->formulas) {
        struct expression tried;

        if (!formula_is_for_event(def, row) || !formula_is_for_machine(planner, row))
            continue;
        int rc = expression_of_formula(planner, def, row, &tried);
        if (!has_tried || !tried.reason.cause)
            *expression = tried;
        if (rc < 0 || !tried.reason.cause)
            return rc;
        has_tried = true;
    }
    if (!has_tried)
        *expression =
            (struct expression){.reason = why_no_formula(planner, def), .unit = def->unit};
    else if (def->reason.cause)
        *expression = (struct expression){
            .reason = why_no_equivalent(planner->machine->arena, def, expression)};
    return 0;
}

const struct planned_event *expression_single(const struct expression *expression)
{
    return expression->steps.count == 1 ? expression->steps.items[0].operand : NULL;
}
