#include "check/suite_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analyze/suite.h"
#include "base/map.h"
#include "base/text.h"
#include "format/escape.h"
#include "options/lists.h"

enum { MAX_SUITE_BYTES = 16 << 20, MAX_LINE_BYTES = 65536, MAX_NAME_BYTES = 200 };

void suite_locate_error(struct error *error, const char *path, size_t line)
{
    struct error plain = *error;

    error_describe(error, plain.at, "%s:%zu: %s", path, line, plain.message);
    error_hint(error, "%s", plain.hint);
}

static int check_name(struct arena *arena, const char *name, struct error *error)
{
    if (!*name || *name == '-')
        return ERROR(error, EINVAL,
                     "a line begins with its benchmark's name, as in: start-up -- ./app --version");
    if (strlen(name) > MAX_NAME_BYTES)
        return ERROR(error, EINVAL, "a name may have at most %d bytes", MAX_NAME_BYTES);
    /* JSON could not hold such a name, so the baseline's entry would never be found again. */
    if (strcmp(name, escape_to_utf8(arena, name)) != 0)
        return ERROR(error, EINVAL, "the name '%s' is not UTF-8", name);
    return 0;
}

/* The word would reach the program as it stands, and the wrong work would be measured. */
static int refuse_shell_word(const struct command_word *word, struct error *error)
{
    int rc = ERROR(error, EINVAL,
                   "no shell runs this line, so '%s' would be passed on as it stands", word->text);

    error_hint(error, "put it in single quotes if that is meant; otherwise run the command with "
                      "sh -c '...', or use --input, --env or --define");
    return rc;
}

/* Before the command, wildcards and braces are hwcount's own, as in --inside parse_*. */
static int check_no_patterns(const command_word_vec *words, size_t command_at, struct error *error)
{
    if (word_is_assignment(&words->items[command_at]))
        return refuse_shell_word(&words->items[command_at], error);
    for (size_t i = command_at; i < words->count; i++)
        if (word_has_shell_pattern(&words->items[i]))
            return refuse_shell_word(&words->items[i], error);
    return 0;
}

/* Quoted braces may well be the program's own, as in awk '{print}', so only others must be names.
 */
static const char *first_undefined_name(struct arena *arena, const struct command_word *word,
                                        const substitution_vec *defines)
{
    for (const char *at = word->exposed; (at = strchr(at, '{')); at++) {
        size_t length = strspn(at + 1, TEXT_IDENTIFIER);
        const char *name = arena_copy(arena, at + 1, length);

        /* Braces around an event's name make a group. */
        if (length && at[length + 1] == '}' && !text_made_of(name, TEXT_DIGITS) && !db_find(name) &&
            !substitutions_have(defines, name))
            return name;
    }
    return NULL;
}

static int apply_defines(struct arena *arena, const command_word_vec *words,
                         const substitution_vec *defines, struct suite_line *line,
                         struct error *error)
{
    VEC_FOR (word, words) {
        if (word_has_shell_syntax(word))
            return refuse_shell_word(word, error);
        if (!line->undefined)
            line->undefined = first_undefined_name(arena, word, defines);
        VEC_ADD(arena, &line->written, word->text);
        VEC_ADD(arena, &line->words, substitute(arena, word->text, defines));
    }
    VEC_FOR (define, defines) {
        const char *braced = arena_printf(arena, "{%s}", define->name);
        bool is_used = false;

        VEC_FOR (word, words)
            is_used |= strstr(word->text, braced) != NULL;
        if (is_used)
            VEC_ADD(arena, &line->defines, *define);
    }
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

static int find_command(struct arena *arena, struct suite_line *line, struct error *error)
{
    int at = options_split(arena, &line->words, &line->options, error);
    string_vec command = {0};

    if (at < 0) {
        error_hint(error, "a line takes the options that say how to measure and to judge; those "
                          "for the baseline and the report go on the command line");
        return at;
    }
    line->command_at = (size_t)at;
    if (line->command_at == line->words.count)
        return ERROR(error, EINVAL, "'%s' has no command", line->name);
    for (size_t i = line->command_at; i < line->words.count; i++)
        VEC_ADD(arena, &command, line->words.items[i]);
    VEC_ADD(arena, &command, NULL);
    line->command = (char **)command.items;
    return 0;
}

/* Leaves line->name NULL for a line that holds no benchmark. */
static int parse_line(struct arena *arena, const char *text, const substitution_vec *defines,
                      struct suite_line *line, struct error *error)
{
    command_word_vec words = {0};
    int rc = command_split(arena, text, true, &words, error);

    if (rc < 0 || !words.count)
        return rc;
    line->name = words.items[0].text;
    words = (command_word_vec){.items = words.items + 1, .count = words.count - 1};
    if ((rc = check_name(arena, line->name, error)) < 0 ||
        (rc = apply_defines(arena, &words, defines, line, error)) < 0 ||
        (rc = find_command(arena, line, error)) < 0)
        return rc;
    line->definition = escape_to_utf8(arena, escape_command(arena, &line->written));
    return check_no_patterns(&words, line->command_at, error);
}

string_vec suite_line_options(struct arena *arena, const char *definition)
{
    command_word_vec words = {0};
    string_vec texts = {0};
    string_vec options = {0};
    struct error ignored;

    command_split(arena, definition ? definition : "", false, &words, &ignored);
    VEC_FOR (word, &words)
        VEC_ADD(arena, &texts, word->text);
    options_split(arena, &texts, &options, &ignored);
    return options;
}

static int add_line(struct arena *arena, struct map *numbers, const struct suite_line *line,
                    suite_line_vec *lines, struct error *error)
{
    size_t *number =
        map_value(map_entry(arena, numbers, line->name, strlen(line->name), sizeof(*number)));

    if (!number)
        return ERROR_NO_MEMORY(error);
    if (*number)
        return ERROR(error, EINVAL, "the name '%s' is already that of line %zu", line->name,
                     *number);
    if (lines->count == MAX_BENCHMARKS)
        return ERROR(error, E2BIG, "too many benchmarks: the limit is 10,000");
    *number = line->number;
    VEC_ADD(arena, lines, *line);
    return 0;
}

static int check_bytes(const char *text, size_t length, struct error *error)
{
    static const char conflict[] = "<<<<<<< ";

    if (memchr(text, '\0', length))
        return ERROR(error, EINVAL, "this line holds a zero byte; save the file as UTF-8");
    if (length >= strlen(conflict) && memcmp(text, conflict, strlen(conflict)) == 0)
        return ERROR(error, EINVAL, "this is a merge conflict; resolve it");
    if (length > MAX_LINE_BYTES)
        return ERROR(error, E2BIG, "this line is too long: the limit is %d bytes", MAX_LINE_BYTES);
    return 0;
}

int suite_parse(struct arena *arena, const char *path, const char *text, size_t size,
                const substitution_vec *defines, suite_line_vec *lines, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct map numbers = {0};
    size_t at = size >= 3 && memcmp(text, byte_order_mark, 3) == 0 ? 3 : 0;

    for (size_t number = 1; at < size; number++) {
        struct suite_line line = {.number = number};
        size_t end = at;

        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;

        int rc = check_bytes(text + at, end - at, error);
        if (rc == 0 && end > at)
            rc = parse_line(arena, arena_copy(arena, text + at, end - at), defines, &line, error);
        if (rc == 0 && line.name)
            rc = add_line(arena, &numbers, &line, lines, error);
        if (arena->failed)
            return ERROR_NO_MEMORY(error);
        if (rc < 0) {
            suite_locate_error(error, path, number);
            return rc;
        }
        at = end + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    }
    return lines->count ? 0 : ERROR(error, EINVAL, "%s holds no benchmark", path);
}

int suite_read(struct arena *arena, const char *path, const substitution_vec *defines,
               suite_line_vec *lines, struct error *error)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return ERROR(error, EIO, "cannot read %s: %m", path);

    char *text = malloc(MAX_SUITE_BYTES + 1);
    size_t size = text ? fread(text, 1, MAX_SUITE_BYTES + 1, file) : 0;
    int rc;

    if (!text)
        rc = ERROR_NO_MEMORY(error);
    else if (ferror(file))
        rc = ERROR(error, errno, "cannot read %s: %m", path);
    else if (size > MAX_SUITE_BYTES)
        rc = ERROR(error, EFBIG, "%s is too large: the limit is %d MiB", path,
                   MAX_SUITE_BYTES >> 20);
    else
        rc = suite_parse(arena, path, text, size, defines, lines, error);
    free(text);
    fclose(file);
    return rc;
}
