#include "plan/expression.h"

#include <string.h>

#include "event/cpus.h"
#include "plan/diagnose.h"
#include "plan/probe.h"

#define NOT_SIMULATED "the simulator cannot count it"

static int add_step(struct cook *cook, struct recipe *recipe, struct step step)
{
    if (++cook->steps > MAX_STEPS)
        return ERROR(cook->error, E2BIG,
                     "the formulas are too long once written out: the limit is %d terms",
                     MAX_STEPS);
    return VEC_ADD(cook->machine->arena, &recipe->steps, step) ? 0 : ERROR_NO_MEMORY(cook->error);
}

static int recipe_of_itself(struct cook *cook, const struct event_def *def, struct recipe *recipe)
{
    struct operand *operand = ARENA_NEW(cook->machine->arena, struct operand);

    if (!operand)
        return ERROR_NO_MEMORY(cook->error);
    operand->def = *def;
    if (cook->simulates)
        operand_simulate(cook->machine, operand);
    else
        operand_plan(cook->machine, cook->options, cook->request->is_default, operand);
    recipe->cause = operand->refusal;
    recipe->unit = def->unit;
    if (operand->note)
        VEC_ADD(cook->machine->arena, &recipe->notes, operand->note);
    return add_step(cook, recipe, (struct step){.kind = STEP_OPERAND, .operand = operand});
}

/* A formula that is being expanded into a recipe. */
struct expansion {
    struct cook *cook;
    struct recipe *recipe;
    struct modifiers modifiers; /* of the name that the formula defines */
    bool is_users;
    char held[3 * (MAX_PARENTHESES + 1)]; /* operators and '(' that wait for their right side */
    size_t held_count;
};

static int expand_metric(struct cook *cook, const struct metric *metric, struct word use,
                         struct modifiers modifiers, struct recipe *recipe);

/* An operand's own choice of modes wins over that of the name which it helps to define. */
static struct modifiers inherit_modifiers(struct modifiers own, struct modifiers outer)
{
    if (own.user || own.kernel || own.hypervisor)
        outer.user = outer.kernel = outer.hypervisor = false;
    modifiers_merge(&own, outer);
    return own;
}

static int recipe_of_token(struct expansion *x, const struct token *token, struct recipe *recipe)
{
    struct cook *cook = x->cook;
    struct spec spec = *token->event;
    const struct metric *metric = NULL;
    struct event_def def;

    spec.modifiers = inherit_modifiers(spec.modifiers, x->modifiers);
    if (x->is_users && !spec.fields.count && !spec.qualifiers.count && !spec.terms.count)
        metric = request_find_metric(cook->request, spec.name.text);
    if (metric)
        return expand_metric(cook, metric, token->word, spec.modifiers, recipe);

    int rc = event_resolve(cook->machine, &spec, &def, cook->error);
    if (rc == 0)
        return recipe_of_event(cook, &def, recipe);
    if (x->is_users || rc == -ENOMEM)
        return rc;
    recipe->cause = "the installed libpfm4 cannot encode it; install a newer libpfm4";
    return 0;
}

/* `shown` becomes the operand's text in the written-out formula. */
static int add_event(struct expansion *x, const struct token *token, const char **shown)
{
    struct arena *arena = x->cook->machine->arena;
    struct recipe *recipe = x->recipe;
    struct recipe inner = {0};
    int rc = recipe_of_token(x, token, &inner);

    if (rc < 0)
        return rc;
    VEC_FOR (step, &inner.steps)
        VEC_ADD(arena, &recipe->steps, *step);
    VEC_FOR (note, &inner.notes)
        strings_intern(arena, &recipe->notes, *note);
    if (inner.cause && !recipe->cause) {
        recipe->cause = inner.cause;
        recipe->missing = token->word.text;
    }
    if (inner.match > recipe->match)
        recipe->match = inner.match;
    recipe->is_equivalent |= inner.is_equivalent;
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
        rc = add_step(x->cook, x->recipe,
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
    if (token->kind == TOKEN_ELAPSED && x->cook->simulates && !x->recipe->cause) {
        x->recipe->cause = NOT_SIMULATED;
        x->recipe->missing = token->word.text;
    }
    return add_step(x->cook, x->recipe,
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
    struct cook *cook = x->cook;
    int rc = 0;

    if (cook->depth == MAX_NESTED_FORMULAS)
        return ERROR(cook->error, ELOOP, "formulas nest too deeply: the limit is %d",
                     MAX_NESTED_FORMULAS);
    cook->depth++;
    for (size_t i = 0; i < tokens->count && rc == 0; i++) {
        const char *shown = tokens->items[i].word.text;

        rc = add_token(x, &tokens->items[i], &shown);
        if (!x->is_users)
            x->recipe->formula =
                write_on(cook->machine->arena, x->recipe->formula, shown, tokens->count == 1);
    }
    cook->depth--;
    return rc < 0 ? rc : release_held(x, 1);
}

static int refuse_cycle(struct cook *cook, size_t first, struct word use)
{
    const char *path = NULL;

    for (size_t i = first; i < cook->open_count; i++)
        path = arena_join(cook->machine->arena, path, " -> ", cook->open_metrics[i]->name.text);

    int rc = ERROR_AT(cook->error, use, "metrics form a cycle: %s -> %s", path, use.text);
    if (db_find(use.text))
        error_hint(cook->error, "your metric hides the built-in '%s'; give it another name",
                   use.text);
    return rc;
}

static int expand_metric(struct cook *cook, const struct metric *metric, struct word use,
                         struct modifiers modifiers, struct recipe *recipe)
{
    struct expansion x = {.cook = cook, .recipe = recipe, .modifiers = modifiers, .is_users = true};
    struct word first = metric->formula.items[0].word;

    for (size_t i = 0; i < cook->open_count; i++)
        if (cook->open_metrics[i] == metric)
            return refuse_cycle(cook, i, use);
    if (cook->open_count == MAX_NESTED_METRICS)
        return ERROR_AT(cook->error, use, "metrics nest too deeply: the limit is %d",
                        MAX_NESTED_METRICS);

    cook->open_metrics[cook->open_count++] = metric;
    int rc = expand(&x, &metric->formula);
    cook->open_count--;
    recipe->formula = first.source + first.offset;
    if (recipe->match)
        recipe->via = recipe->formula;
    return rc;
}

int recipe_of_metric(struct cook *cook, const struct metric *metric, struct recipe *recipe)
{
    return expand_metric(cook, metric, metric->name, (struct modifiers){0}, recipe);
}

int recipe_of_way(struct cook *cook, const struct event_def *def, const struct db_way *way,
                  struct recipe *recipe)
{
    struct arena *arena = cook->machine->arena;
    struct expansion x = {.cook = cook, .recipe = recipe, .modifiers = def->modifiers};
    token_vec tokens = {0};

    *recipe = (struct recipe){
        .match = way->match, .is_equivalent = way->is_equivalent, .unit = def->unit};
    if (way->note)
        VEC_ADD(arena, &recipe->notes, db_string(way->note));

    int rc = formula_parse(arena, word_of(db_string(way->formula)), &tokens, cook->error);
    if (rc == 0)
        rc = expand(&x, &tokens);
    if (recipe->match)
        recipe->via = db_string(way->formula);
    return rc;
}

/* An event that takes several counters has a formula over its own masks, which name the parts. */
static const struct db_way *own_formula(const struct event_def *def)
{
    DB_FOR (way, db_ways, def->builtin->ways)
        if (!way->is_equivalent && !way->is_simulated && db_layout_of(def->builtin))
            return way;
    return NULL;
}

bool way_is_for_event(const struct event_def *def, const struct db_way *way)
{
    if (db_layout_of(def->builtin) && (def->refusal || (def->masks && own_formula(def))))
        return false;
    return way->config == def->encoding.config;
}

bool way_is_for_machine(struct cook *cook, const struct db_way *way)
{
    if (cook->simulates || way->is_simulated)
        return cook->simulates && !way->cpus;
    DB_FOR (cpu, db_cpus, db_all_cpus) {
        if (!(way->cpus >> (cpu - db_cpus) & 1))
            continue;
        /* Without a PMU, loading libpfm4 would only find another way to fail. */
        if (cpu->is_libpfm && !cook->options->explains && !probe_has_pmu(cook->machine))
            continue;
        if (cpu_is_here(cook->machine, cpu))
            return true;
    }
    return !way->cpus;
}

static const char *why_no_way(struct cook *cook, const struct event_def *def)
{
    const struct db_cpu *home = cpu_of_event(def);
    bool has_portable_way = false;

    if (cook->simulates)
        return NOT_SIMULATED;
    if (def->builtin->is_quantity)
        return "no CPU has a counter for it";
    if (def->refusal)
        return def->refusal;
    DB_FOR (way, db_ways, def->builtin->ways) {
        has_portable_way |= way->match && !way->is_simulated && way_is_for_event(def, way);
        if (!home && !way->match && way->cpus)
            home = &db_cpus[__builtin_ctzll(way->cpus)];
    }
    if (has_portable_way && !probe_has_pmu(cook->machine))
        return diagnose_no_pmu(cook->machine);
    if (home)
        return arena_printf(cook->machine->arena,
                            "it is an event of the %s, and this CPU has no known equivalent; "
                            "'hwcount list --available' shows what can be counted here",
                            db_string(home->description));
    return "hwcount has no formula for it on this CPU; 'hwcount list --family native PATTERN' "
           "searches the CPU's own events";
}

int recipe_of_event(struct cook *cook, const struct event_def *def, struct recipe *recipe)
{
    const struct db_cpu *home = cpu_of_event(def);
    bool has_tried = false;

    if (cook->simulates && (!def->builtin || exclusions_of(def->modifiers).user)) {
        recipe->cause = NOT_SIMULATED;
        return 0;
    }
    if (cook->simulates ? def->builtin->is_quantity
                        : !def->builtin || (db_layout_of(def->builtin) && !home))
        return recipe_of_itself(cook, def, recipe);
    if (!cook->simulates && home && cpu_is_here(cook->machine, home)) {
        const struct db_way *way = def->masks || def->refusal ? NULL : own_formula(def);

        if (way && way->config != def->encoding.config) {
            recipe->cause = "it is computed from several counters, so a qualifier would change its "
                            "meaning; name one of them by its mask";
            return 0;
        }
        return way ? recipe_of_way(cook, def, way, recipe) : recipe_of_itself(cook, def, recipe);
    }

    /* The first that can be counted; failing that, the first, for its cause. */
    DB_FOR (way, db_ways, def->builtin->ways) {
        struct recipe tried;

        if (!way_is_for_event(def, way) || !way_is_for_machine(cook, way))
            continue;
        int rc = recipe_of_way(cook, def, way, &tried);
        if (!has_tried || !tried.cause)
            *recipe = tried;
        if (rc < 0 || !tried.cause)
            return rc;
        has_tried = true;
    }
    if (!has_tried)
        *recipe = (struct recipe){.cause = why_no_way(cook, def), .unit = def->unit};
    else if (def->refusal)
        *recipe =
            (struct recipe){.cause = arena_printf(cook->machine->arena,
                                                  "%s; nor can its equivalent, %s, be counted: %s",
                                                  def->refusal, recipe->via, recipe->cause)};
    return 0;
}

const struct operand *recipe_single(const struct recipe *recipe)
{
    return recipe->steps.count == 1 ? recipe->steps.items[0].operand : NULL;
}
