#include "process/command_line.h"

#include <string.h>

#include "base/text.h"

#define VARIABLE_NAME TEXT_LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ_" TEXT_DIGITS

enum { HIDDEN = '\1' };

/* Copies one word, and returns where it ends: at a quote that is never closed, if there is one. */
static const char *take_word(const char *at, char *text, char *exposed)
{
    const char *quote = NULL;

    for (; *at && (quote || !text_is_space(*at)); at++) {
        bool is_weak = quote && *quote == '"';
        bool is_escape = *at == '\\' && at[1] && (!quote || (is_weak && strchr("\"\\$`", at[1])));

        if (quote ? *at == *quote : *at == '\'' || *at == '"') {
            quote = quote ? NULL : at;
            continue;
        }
        at += is_escape;
        *text++ = *at;
        /* A shell expands variables and commands inside double quotes too. */
        if (!is_escape && (!quote || (is_weak && strchr("$`", *at))))
            *exposed++ = *at;
        else
            *exposed++ = HIDDEN;
    }
    return quote ? quote : at;
}

int command_split(struct arena *arena, const char *line, bool has_comments, command_word_vec *words,
                  struct error *error)
{
    char *text = arena_array(arena, strlen(line) + 1, 1);
    char *exposed = arena_array(arena, strlen(line) + 1, 1);

    if (!text || !exposed)
        return ERROR_NO_MEMORY(error);
    for (const char *at = line; *(at += strspn(at, TEXT_SPACES));) {
        if (has_comments && *at == '#')
            break;
        at = take_word(at, text, exposed);
        if (*at && !text_is_space(*at))
            return ERROR_AT(
                error,
                word_slice(arena, word_of(line), (size_t)(at - line), (size_t)(at - line) + 1),
                "this quote is never closed");
        if (!VEC_ADD(arena, words, (struct command_word){text, exposed}))
            return ERROR_NO_MEMORY(error);
        exposed += strlen(text) + 1;
        text += strlen(text) + 1;
    }
    return 0;
}

bool word_is_assignment(const struct command_word *word)
{
    size_t length = strspn(word->exposed, VARIABLE_NAME);

    return length && word->exposed[length] == '=';
}

bool word_has_shell_syntax(const struct command_word *word)
{
    const char *start = word_is_assignment(word) ? strchr(word->exposed, '=') + 1 : word->exposed;

    /* A backslash is exposed only at the end of the line, where it would join the next. */
    if (*start == '~' || strpbrk(word->exposed, "|&;<>()`\\"))
        return true;
    for (size_t i = 0; word->exposed[i]; i++) {
        char next = word->text[i + 1];
        bool is_before_quote = word->exposed[i + 1] == HIDDEN && next == '\\';

        /* A dollar sign stays as it is before most other characters, as in the pattern a$. */
        if (word->exposed[i] == '$' && next &&
            (is_before_quote || strchr(VARIABLE_NAME "{(@*#?-$!", next)))
            return true;
    }
    return false;
}

bool word_has_shell_pattern(const struct command_word *word)
{
    const char *bracket = strchr(word->exposed, '[');

    if (strpbrk(word->exposed, "*?") || (bracket && strchr(bracket, ']')))
        return true;
    for (const char *brace = word->exposed; (brace = strchr(brace, '{')); brace++) {
        size_t length = strcspn(brace, "}");

        if (brace[length] && (memchr(brace, ',', length) || memmem(brace, length, "..", 2)))
            return true;
    }
    return false;
}

bool substitutions_have(const substitution_vec *list, const char *name)
{
    VEC_FOR (each, list)
        if (strcmp(each->name, name) == 0)
            return true;
    return false;
}

/* Returns the substitution whose name in braces begins `text`, or NULL. */
static const struct substitution *substitution_at(const char *text, const substitution_vec *list)
{
    const struct substitution *found = NULL;

    VEC_FOR (each, list) {
        size_t length = strlen(each->name);

        if (*text == '{' && strncmp(text + 1, each->name, length) == 0 && text[length + 1] == '}')
            found = each;
    }
    return found;
}

/* Returns the length of the replaced text, and writes it unless `out` is NULL. */
static size_t write_substituted(char *out, const char *text, const substitution_vec *list)
{
    size_t size = 0;

    while (*text) {
        const struct substitution *found = substitution_at(text, list);
        size_t length = found ? strlen(found->value) : 1;

        if (out)
            memcpy(out + size, found ? found->value : text, length);
        size += length;
        text += found ? strlen(found->name) + 2 : 1;
    }
    return size;
}

const char *substitute(struct arena *arena, const char *text, const substitution_vec *list)
{
    char *replaced = arena_array(arena, write_substituted(NULL, text, list) + 1, 1);

    if (!replaced)
        return "";
    write_substituted(replaced, text, list);
    return replaced;
}
