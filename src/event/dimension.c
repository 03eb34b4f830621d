#include "event/dimension.h"

#include "event/db.h"

static struct dimension of_sum(struct dimension a, struct dimension b)
{
    if (a.is_constant)
        return b;
    return b.is_constant || a.power == b.power ? a : DIMENSION_RATIO;
}

struct dimension dimension_add_child(const struct formula *parent, size_t position,
                                     struct dimension so_far, struct dimension child)
{
    char symbol = parent->children.items[position].symbol;
    bool is_constant = so_far.is_constant && child.is_constant;

    if (parent->kind == FORMULA_LESS || parent->kind == FORMULA_GREATER)
        return is_constant ? DIMENSION_CONSTANT : DIMENSION_RATIO;
    if (parent->kind == FORMULA_IF && position == 1)
        return so_far;
    if (symbol == '*')
        return (struct dimension){is_constant, so_far.power + child.power};
    if (symbol == '/')
        return (struct dimension){is_constant, so_far.power - child.power};
    return of_sum(so_far, child);
}

static struct dimension of_text(struct arena *arena, const char *text);

/* All formulas of one event have the same dimension, so the first serves. */
static struct dimension of_event(struct arena *arena, const char *name)
{
    const struct db_event *event = db_find(name);

    if (!event || db_layout_of(event) || !event->formulas.count)
        return DIMENSION_AMOUNT;
    return of_text(arena, db_string(db_formulas[event->formulas.first].text));
}

static struct dimension of_formula(struct arena *arena, const struct formula *formula)
{
    struct dimension dimension = DIMENSION_CONSTANT;

    if (formula->kind == FORMULA_ELAPSED)
        return DIMENSION_AMOUNT;
    if (formula->kind == FORMULA_EVENT)
        return of_event(arena, formula->event->name.text);
    for (size_t i = 0; i < formula->children.count; i++)
        dimension = dimension_add_child(formula, i, dimension,
                                        of_formula(arena, &formula->children.items[i]));
    return dimension;
}

/* A formula that cannot be read must not be summed, so it passes for a ratio. */
static struct dimension of_text(struct arena *arena, const char *text)
{
    struct formula formula;
    struct error ignored;

    if (formula_parse(arena, word_of(text), &formula, &ignored) < 0)
        return DIMENSION_RATIO;
    return of_formula(arena, &formula);
}

bool formula_text_is_ratio(struct arena *arena, const char *text)
{
    return dimension_is_ratio(of_text(arena, text));
}
