#include "plan/linear.h"

/* A value that is pending: a whole number, or the terms from `first` on. */
struct pending {
    bool is_number;
    int64_t number;
    size_t first;
};

static bool scale(term_vec *terms, size_t first, int64_t factor)
{
    for (size_t i = first; i < terms->count; i++)
        if (__builtin_mul_overflow(terms->items[i].weight, factor, &terms->items[i].weight))
            return false;
    return true;
}

static bool combine(term_vec *terms, char symbol, struct pending *left, struct pending right)
{
    if (symbol == '*' && left->is_number != right.is_number) {
        int64_t factor = left->is_number ? left->number : right.number;

        left->is_number = false;
        return scale(terms, left->first, factor);
    }
    if (left->is_number || right.is_number)
        return false;
    return symbol == '+' || (symbol == '-' && scale(terms, right.first, -1));
}

bool linear_terms(struct arena *arena, const struct expression *expression, term_vec *terms)
{
    struct pending *stack = arena_array(arena, expression->steps.count, sizeof(*stack));
    size_t count = 0;

    if (!stack)
        return false;
    VEC_FOR (step, &expression->steps) {
        if (step->kind == STEP_OPERATOR) {
            if (count < 2 || !combine(terms, step->symbol, &stack[count - 2], stack[count - 1]))
                return false;
            count--;
            continue;
        }
        if (step->kind == STEP_ELAPSED || step->number.is_real ||
            (step->operand && step->operand->def.scale > 0))
            return false;
        stack[count++] = (struct pending){!step->operand, step->number.integer, terms->count};
        for (size_t i = 0; step->operand && i < step->operand->parts.count; i++)
            VEC_ADD(arena, terms, (struct term){step->operand->parts.items[i], 1});
    }
    return terms->count > 0;
}
