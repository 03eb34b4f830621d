#include "plan/linear.h"

#include "plan/per_core.h"

static bool add_terms(struct arena *arena, const struct expression_node *node, int64_t weight,
                      term_vec *terms);

static bool add_event(struct arena *arena, const struct planned_event *event, int64_t weight,
                      term_vec *terms)
{
    VEC_FOR (counter, &event->parts)
        VEC_ADD(arena, terms, (struct term){*counter, weight});
    return event->def.scale <= 0;
}

static bool add_sum(struct arena *arena, const struct expression_node *sum, int64_t weight,
                    term_vec *terms)
{
    VEC_FOR (child, &sum->children) {
        int64_t signed_weight;

        if (__builtin_mul_overflow(weight, child->symbol == '-' ? -1 : 1, &signed_weight) ||
            !add_terms(arena, child, signed_weight, terms))
            return false;
    }
    return true;
}

static bool add_cores(struct arena *arena, const struct per_core *per_core, int64_t weight,
                      term_vec *terms)
{
    VEC_FOR (core, &per_core->cores)
        if (core->value.reason.cause || !add_terms(arena, &core->value.root, weight, terms))
            return false;
    return !per_core->is_weighted;
}

/* All factors but one must be whole numbers. */
static bool add_product(struct arena *arena, const struct expression_node *product, int64_t weight,
                        term_vec *terms)
{
    const struct expression_node *variable = NULL;

    VEC_FOR (child, &product->children) {
        if (child->symbol && child->symbol != '*')
            return false;
        if (child->kind != FORMULA_NUMBER && !variable)
            variable = child;
        else if (child->kind != FORMULA_NUMBER || child->number.is_real ||
                 __builtin_mul_overflow(weight, child->number.integer, &weight))
            return false;
    }
    return variable && add_terms(arena, variable, weight, terms);
}

static bool add_terms(struct arena *arena, const struct expression_node *node, int64_t weight,
                      term_vec *terms)
{
    if (node->kind == FORMULA_EVENT)
        return add_event(arena, node->event, weight, terms);
    if (node->kind == FORMULA_PER_CORE)
        return add_cores(arena, node->per_core, weight, terms);
    if (node->kind != FORMULA_ARITHMETIC)
        return false;

    char symbol = node->children.items[1].symbol;
    if (symbol == '+' || symbol == '-')
        return add_sum(arena, node, weight, terms);
    return add_product(arena, node, weight, terms);
}

bool linear_terms(struct arena *arena, const struct expression *expression, term_vec *terms)
{
    return add_terms(arena, &expression->root, 1, terms) && terms->count > 0;
}
