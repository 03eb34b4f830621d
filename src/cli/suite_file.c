#include "cli/suite_file.h"

#include <string.h>

#include "analyze/suite.h"
#include "base/map.h"
#include "base/text.h"
#include "format/escape.h"
#include "process/executable.h"

enum { MAX_LINE_BYTES = 65536, MAX_NAME_BYTES = 200 };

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

void suite_locate_error(struct error *error, const char *path, size_t line)
{
    struct error plain = *error;

    error_describe(error, plain.at, "%s:%zu: %s", path, line, plain.message);
    error_hint(error, "%s", plain.hint);
}

/* As in a shell, a comment begins at a # that begins a word and is not quoted. */
static size_t length_before_comment(const char *line)
{
    bool begins_word = true;
    char quote = '\0';
    size_t at = 0;

    for (; line[at] && !(begins_word && line[at] == '#'); at++) {
        begins_word = !quote && text_is_space(line[at]);
        if (line[at] == '\\' && quote != '\'' && line[at + 1])
            at++;
        else if (line[at] == quote)
            quote = '\0';
        else if (!quote && (line[at] == '\'' || line[at] == '"'))
            quote = line[at];
    }
    return at;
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

/* A bare operator would reach the program as an argument, and the wrong work would be measured. */
static int refuse_operators(const char *text, const string_vec *words, struct error *error)
{
    static const char *const operators[] = {" | ", " < ", " > ", " >> ", " && ", " || ", " ; "};

    VEC_FOR (word, words) {
        for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
            size_t length = strlen(operators[i]) - 2;

            if (strlen(*word) != length || strncmp(*word, operators[i] + 1, length) != 0 ||
                !strstr(text, operators[i]))
                continue;

            int rc = ERROR(error, EINVAL, "no shell runs this line, so '%s' does nothing", *word);
            error_hint(error, "use --input FILE, or sh -c '...'; quote it if it is an argument");
            return rc;
        }
    }
    return 0;
}

/* Leaves line->name NULL for a line that holds no benchmark. */
static int parse_line(struct arena *arena, const char *text, const substitution_vec *defines,
                      struct suite_line *line, struct error *error)
{
    string_vec words = {0};
    bool needs_shell = false;

    text = arena_copy(arena, text, length_before_comment(text));
    if (!text[strspn(text, TEXT_SPACES)])
        return 0;

    int rc = command_split(arena, text, &words, &needs_shell, error);
    if (rc == 0)
        rc = check_name(arena, words.items[0], error);
    if (rc == 0 && needs_shell)
        rc = refuse_operators(text, &words, error);
    if (rc < 0)
        return rc;

    string_vec arguments = {.items = words.items + 1, .count = words.count - 1};
    if (!arguments.count)
        return ERROR(error, EINVAL, "'%s' has no command", words.items[0]);
    line->name = words.items[0];
    line->definition = escape_to_utf8(arena, escape_command(arena, &arguments));
    VEC_FOR (argument, &arguments)
        VEC_ADD(arena, &line->words, substitute(arena, *argument, defines));
    return 0;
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
    if (memchr(text, '\0', length))
        return ERROR(error, EINVAL, "this line holds a zero byte; save the file as UTF-8");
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
