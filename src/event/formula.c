#include "event/formula.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define OPERATORS "+-*/"

static size_t token_length(const char *text)
{
    size_t length = 0;

    if (*text == '(' || *text == ')')
        return 1;
    /* Spaces around a comma stay inside an event, as they do in a list. */
    for (;;) {
        length += strcspn(text + length, "()" TEXT_SPACES);

        size_t next = length + strspn(text + length, TEXT_SPACES);
        if (next == length || (text[length - 1] != ',' && text[next] != ','))
            return length;
        length = next;
    }
}

static int read_event(struct arena *arena, struct token *token, struct error *error)
{
    struct spec_list list = {0};
    int rc = spec_split(arena, token->word, &list, error);

    if (rc < 0)
        return rc;
    if (list.specs.count != 1 || list.groups)
        return ERROR_AT(error, token->word, "an operand is one event, not a list or a group");
    token->kind = TOKEN_EVENT;
    token->event = list.specs.items;
    return 0;
}

static int read_operand(struct arena *arena, struct token *token, struct error *error)
{
    const char *text = token->word.text;
    double real;
    int rc = text_to_double(text, &real);

    if (rc == -ERANGE)
        return ERROR_AT(error, token->word, "this number is too large");
    if (rc == 0) {
        errno = 0;
        token->kind = TOKEN_NUMBER;
        token->number.integer = strtoll(text, NULL, 10);
        if (errno || strpbrk(text, ".eE"))
            token->number = number_of_real(real);
        return 0;
    }
    if (name_equal(text, "elapsed")) {
        token->kind = TOKEN_ELAPSED;
        return 0;
    }
    if (strchr(OPERATORS, *text) || strchr(text, '*') ||
        (strchr(text, '+') && !strchr(text, '='))) {
        rc = ERROR_AT(error, token->word, "'%s' is neither an event nor a number", text);
        error_hint(error, "put spaces around each of + - * /");
        return rc;
    }
    return read_event(arena, token, error);
}

struct checker {
    struct word open[MAX_PARENTHESES];
    size_t depth;
    bool after_operand;
};

static int check_order(struct checker *checker, struct word word, struct error *error)
{
    char symbol = (char)(word.text[1] ? '\0' : word.text[0]);
    bool is_operator = symbol && strchr(OPERATORS, symbol);

    if ((is_operator || symbol == ')') != checker->after_operand) {
        int rc =
            ERROR_AT(error, word, "%s is missing before '%s'",
                     checker->after_operand ? "an operator" : "an event or a number", word.text);
        if (checker->after_operand)
            error_hint(error, "the operators are + - * /, with a space on each side");
        return rc;
    }
    if (symbol == '(') {
        if (checker->depth == MAX_PARENTHESES)
            return ERROR_AT(error, word, "parentheses nest too deeply: the limit is %d",
                            MAX_PARENTHESES);
        checker->open[checker->depth++] = word;
    } else if (symbol == ')' && checker->depth-- == 0) {
        return ERROR_AT(error, word, "this ')' closes nothing");
    }
    checker->after_operand = !is_operator && symbol != '(';
    return 0;
}

int formula_parse(struct arena *arena, struct word text, token_vec *tokens, struct error *error)
{
    struct checker checker = {0};
    size_t at = strspn(text.text, TEXT_SPACES);

    while (text.text[at]) {
        size_t end = at + token_length(text.text + at);
        struct token token = {.word = word_slice(arena, text, at, end)};

        if (arena->failed)
            return ERROR_NO_MEMORY(error);
        int rc = check_order(&checker, token.word, error);
        if (rc == 0 && checker.after_operand && *token.word.text != ')')
            rc = read_operand(arena, &token, error);
        if (rc < 0)
            return rc;
        if (!VEC_ADD(arena, tokens, token))
            return ERROR_NO_MEMORY(error);
        at = end + strspn(text.text + end, TEXT_SPACES);
    }
    if (!checker.after_operand)
        return ERROR_AT(error, word_slice(arena, text, at, at),
                        "the formula ends where an event or a number is needed");
    if (checker.depth)
        return ERROR_AT(error, checker.open[checker.depth - 1], "this '(' is never closed");
    return 0;
}
