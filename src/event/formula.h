/* Formulas over events, parsed into trees. Parsing consults neither a table nor the machine. */
#pragma once

#include "base/number.h"
#include "event/spec.h"

enum formula_kind {
    FORMULA_NUMBER,
    FORMULA_ELAPSED,
    FORMULA_EVENT,
    FORMULA_ARITHMETIC, /* Two or more children, joined from left to right by their `symbol`. */
    FORMULA_MIN,
    FORMULA_MAX,
    FORMULA_LESS, /* 1 if the first child is less than the second, and otherwise 0. */
    FORMULA_GREATER,
    FORMULA_IF,       /* Its children are those of "a if c else b", in that order. */
    FORMULA_PER_CORE, /* No text parses into this. The planner makes it on hybrid CPUs. */
};

struct formula {
    enum formula_kind kind;
    char symbol;              /* In arithmetic, the operator before it; 0 for the first child. */
    struct word word;         /* The text of a number, of `elapsed` or of an event. */
    struct number number;     /* Only for FORMULA_NUMBER. */
    const struct spec *event; /* Only for FORMULA_EVENT. */
    VEC(struct formula) children;
};

/* The deepest nesting of parentheses and of `else` branches. */
enum { MAX_PARENTHESES = 32 };

int formula_parse(struct arena *arena, struct word text, struct formula *formula,
                  struct error *error);
