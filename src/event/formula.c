/*
 * A recursive-descent parser for this grammar:
 *
 *   choice     = either [ "if" either "else" choice ]
 *   either     = one_of { "|" one_of }
 *   one_of     = both { "^" both }
 *   both       = comparison { "&" comparison }
 *   comparison = sum [ ("<" | ">") sum ]
 *   sum        = product { ("+" | "-") product }
 *   product    = operand { ("*" | "/" | "%") operand }
 *   operand    = NUMBER | "elapsed" | EVENT | "(" choice ")"
 *              | ("min" | "max") "(" choice "," choice ")"
 *
 * Events' names hold dashes and slashes, so an operator needs a space on each side.
 */
#include "event/formula.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define OPERATORS "+-*/<>%&|^"

struct parser {
    struct arena *arena;
    struct error *error;
    struct word text;
    size_t end;        /* Where `token` ends. */
    struct word token; /* The next token. It is empty at the end of the text. */
    unsigned depth;
    bool in_arguments; /* A comma may end an operand. */
};

typedef int parse_function(struct parser *p, struct formula *formula);

static parse_function parse_choice;

/* A comma belongs to an event if it is between a PMU's slashes, or if a qualifier follows it. */
static bool is_separator(struct parser *p, const char *token, const char *comma)
{
    bool in_slashes = false;

    if (!p->in_arguments)
        return false;
    for (const char *c = token; c < comma && !name_starts_with(token, "mem:"); c++)
        in_slashes ^= *c == '/';

    const char *next = comma + 1 + strspn(comma + 1, TEXT_SPACES);
    return !in_slashes &&
           !spec_is_qualifier(p->arena,
                              arena_copy(p->arena, next, strcspn(next, ",()" TEXT_SPACES)));
}

static size_t token_length(struct parser *p, const char *token)
{
    const char *end = token;

    if (*token == '(' || *token == ')' || (*token == ',' && p->in_arguments))
        return 1;
    for (;;) {
        end += strcspn(end, ",()" TEXT_SPACES);

        /* Spaces around a comma stay inside an event, as they do in a list. */
        const char *next = end + strspn(end, TEXT_SPACES);
        if (*next != ',' || is_separator(p, token, next))
            return (size_t)(end - token);
        end = next + 1 + strspn(next + 1, TEXT_SPACES);
    }
}

static void advance(struct parser *p)
{
    size_t start = p->end + strspn(p->text.text + p->end, TEXT_SPACES);

    p->end = start + token_length(p, p->text.text + start);
    p->token = word_slice(p->arena, p->text, start, p->end);
}

/* Returns the token's character if it is one of `symbols`, and otherwise 0. */
static char symbol_among(const struct parser *p, const char *symbols)
{
    const char *text = p->token.text;

    return (char)(*text && !text[1] && strchr(symbols, *text) ? *text : '\0');
}

static int add_child(struct parser *p, struct formula *parent, char symbol, parse_function *parse)
{
    struct formula child = {0};
    int rc = parse(p, &child);

    child.symbol = symbol;
    return VEC_ADD(p->arena, &parent->children, child) ? rc : ERROR_NO_MEMORY(p->error);
}

/* Replaces `formula` with a new parent, whose first child it becomes. */
static void push_down(struct parser *p, struct formula *formula, enum formula_kind kind)
{
    struct formula parent = {.kind = kind};

    VEC_ADD(p->arena, &parent.children, *formula);
    *formula = parent;
}

static int operator_is_missing(struct parser *p)
{
    int rc = ERROR_AT(p->error, p->token, "an operator is missing before '%s'", p->token.text);

    error_hint(p->error, "the operators are + - * / %% < > & ^ |, with a space on each side");
    return rc;
}

static int parse_event(struct parser *p, struct formula *formula)
{
    const char *text = p->token.text;
    struct spec_list list = {0};
    int rc;

    /* A function's pattern may hold a *, and its file's name a +. */
    if (!name_starts_with(text, "call:") && (strchr(OPERATORS, *text) || strpbrk(text, "*<>&|^") ||
                                             (strchr(text, '+') && !strchr(text, '=')))) {
        rc = ERROR_AT(p->error, p->token, "'%s' is neither an event nor a number", text);
        error_hint(p->error, "put spaces around each of + - * / < >");
        return rc;
    }
    rc = spec_split(p->arena, p->token, &list, p->error);
    if (rc < 0)
        return rc;
    if (list.specs.count != 1 || list.groups)
        return ERROR_AT(p->error, p->token, "an operand is one event, not a list or a group");
    formula->kind = FORMULA_EVENT;
    formula->event = list.specs.items;
    return 0;
}

static int parse_leaf(struct parser *p, struct formula *formula)
{
    const char *text = p->token.text;
    double real;
    int rc = text_to_double(text, &real);

    formula->word = p->token;
    if (rc == -ERANGE)
        return ERROR_AT(p->error, p->token, "this number is too large");
    if (rc == 0) {
        errno = 0;
        formula->kind = FORMULA_NUMBER;
        formula->number.integer = strtoll(text, NULL, 10);
        if (errno || strpbrk(text, ".eE"))
            formula->number = number_of_real(real);
    } else if (name_equal(text, "elapsed")) {
        formula->kind = FORMULA_ELAPSED;
    } else if ((rc = parse_event(p, formula)) < 0) {
        return rc;
    }
    advance(p);
    return 0;
}

static int parse_nested(struct parser *p, struct formula *formula)
{
    if (p->depth == MAX_PARENTHESES)
        return ERROR_AT(p->error, p->token, "parentheses nest too deeply: the limit is %d",
                        MAX_PARENTHESES);
    p->depth++;
    advance(p);

    int rc = parse_choice(p, formula);
    p->depth--;
    return rc;
}

static int parse_arguments(struct parser *p, struct word name, struct formula *formula)
{
    int rc = add_child(p, formula, 0, parse_nested);

    if (rc < 0 || (symbol_among(p, ",") && (rc = add_child(p, formula, 0, parse_nested)) < 0))
        return rc;
    if (symbol_among(p, formula->children.count == 2 ? "," : ")"))
        return ERROR_AT(p->error, p->token, "%s takes two arguments", name.text);
    return 0;
}

/* min and max are functions only before a '(', so they remain free as names of metrics. */
static bool is_call(const struct parser *p)
{
    const char *rest = p->text.text + p->end;

    return name_in_list(p->token.text, "min,max") && rest[strspn(rest, TEXT_SPACES)] == '(';
}

static int parse_operand(struct parser *p, struct formula *formula)
{
    struct word first = p->token;
    bool was_in_arguments = p->in_arguments;
    bool calls = is_call(p);

    if (p->arena->failed)
        return ERROR_NO_MEMORY(p->error);
    if (!*first.text)
        return ERROR_AT(p->error, first, "the formula ends where an event or a number is needed");
    if (symbol_among(p, OPERATORS "),"))
        return ERROR_AT(p->error, first, "an event or a number is missing before '%s'", first.text);
    if (calls) {
        formula->kind = name_equal(first.text, "min") ? FORMULA_MIN : FORMULA_MAX;
        advance(p);
    } else if (!symbol_among(p, "(")) {
        return parse_leaf(p, formula);
    }

    struct word opening = p->token;
    p->in_arguments = calls;
    int rc = calls ? parse_arguments(p, first, formula) : parse_nested(p, formula);
    p->in_arguments = was_in_arguments;
    if (rc < 0)
        return rc;
    if (!*p->token.text)
        return ERROR_AT(p->error, opening, "this '(' is never closed");
    if (!symbol_among(p, ")"))
        return operator_is_missing(p);
    advance(p);
    return 0;
}

/* A chain is one node, so the tree's depth does not grow with the length of a sum. */
static int parse_chain(struct parser *p, struct formula *formula, const char *operators,
                       parse_function *parse)
{
    int rc = parse(p, formula);

    if (rc < 0 || !symbol_among(p, operators))
        return rc;
    push_down(p, formula, FORMULA_ARITHMETIC);
    for (char symbol; (symbol = symbol_among(p, operators));) {
        advance(p);
        if ((rc = add_child(p, formula, symbol, parse)) < 0)
            return rc;
    }
    return 0;
}

static int parse_product(struct parser *p, struct formula *formula)
{
    return parse_chain(p, formula, "*/%", parse_operand);
}

static int parse_sum(struct parser *p, struct formula *formula)
{
    return parse_chain(p, formula, "+-", parse_product);
}

static int parse_comparison(struct parser *p, struct formula *formula)
{
    int rc = parse_sum(p, formula);

    if (rc < 0 || !symbol_among(p, "<>"))
        return rc;
    push_down(p, formula, symbol_among(p, "<") ? FORMULA_LESS : FORMULA_GREATER);
    advance(p);
    rc = add_child(p, formula, 0, parse_sum);
    if (rc == 0 && symbol_among(p, "<>"))
        return ERROR_AT(p->error, p->token, "comparisons do not chain; write (a < b) * (b < c)");
    return rc;
}

static int parse_both(struct parser *p, struct formula *formula)
{
    return parse_chain(p, formula, "&", parse_comparison);
}

static int parse_one_of(struct parser *p, struct formula *formula)
{
    return parse_chain(p, formula, "^", parse_both);
}

static int parse_either(struct parser *p, struct formula *formula)
{
    return parse_chain(p, formula, "|", parse_one_of);
}

static int parse_choice(struct parser *p, struct formula *formula)
{
    int rc = parse_either(p, formula);
    struct word keyword = p->token;

    if (rc < 0 || !name_equal(keyword.text, "if"))
        return rc;
    push_down(p, formula, FORMULA_IF);
    advance(p);
    rc = add_child(p, formula, 0, parse_either);
    if (rc < 0)
        return rc;
    if (name_equal(p->token.text, "else"))
        return add_child(p, formula, 0, parse_nested);
    if (*p->token.text && !symbol_among(p, "),"))
        return operator_is_missing(p);
    return ERROR_AT(p->error, keyword, "this 'if' has no 'else'");
}

int formula_parse(struct arena *arena, struct word text, struct formula *formula,
                  struct error *error)
{
    struct parser p = {.arena = arena, .error = error, .text = text};

    *formula = (struct formula){0};
    advance(&p);

    int rc = parse_choice(&p, formula);
    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    if (rc < 0 || !*p.token.text)
        return rc;
    if (symbol_among(&p, ")"))
        return ERROR_AT(error, p.token, "this ')' closes nothing");
    return operator_is_missing(&p);
}
