/* The syntax of a formula: events, numbers, `elapsed`, + - * / and parentheses. */
#pragma once

#include "base/number.h"
#include "event/spec.h"

enum token_kind { TOKEN_SYMBOL, TOKEN_NUMBER, TOKEN_ELAPSED, TOKEN_EVENT };

struct token {
    enum token_kind kind;
    struct word word;
    struct number number;
    const struct spec *event;
};

/* In the order written, and known to be well formed. */
typedef VEC(struct token) token_vec;

enum { MAX_PARENTHESES = 32 };

int formula_parse(struct arena *arena, struct word text, token_vec *tokens, struct error *error);
