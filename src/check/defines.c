#include "check/defines.h"

#include <ctype.h>
#include <string.h>

#include "event/db.h"
#include "format/escape.h"

/* A shorter value is no secret, and would be found in any message by chance. */
enum { SHORTEST_CONCEALED = 4 };

static bool any_holds(const string_vec *texts, const char *piece)
{
    VEC_FOR (text, texts)
        if (strstr(*text, piece))
            return true;
    return false;
}

/* Version 0.1.0 kept no names. It kept the replaced words, from which a {NAME} is then missing. */
static bool was_defined(const struct benchmark *old, const char *name, const char *braced)
{
    const struct run_info *run = &old->checked.result.run;

    VEC_FOR (defined, &old->defines)
        if (strcmp(*defined, name) == 0)
            return true;
    VEC_FOR (function, &run->inside)
        if (strstr(function->name, braced))
            return false;
    return !run->variables.count && old->definition && strstr(old->definition, braced) &&
           !any_holds(&run->command, braced) && !any_holds(&run->environment, braced) &&
           !(run->input && strstr(run->input, braced));
}

int defines_check_complete(struct arena *arena, const struct suite_line *line,
                           const struct benchmark *old, struct error *error)
{
    if (line->undefined) {
        int rc = ERROR(error, EINVAL, "{%s} has no value", line->undefined);

        error_hint(error, "give it one with --define %s=VALUE, or put it in single quotes",
                   line->undefined);
        return rc;
    }
    for (size_t i = 0; old && i < line->written.count; i++) {
        for (const char *at = line->written.items[i]; (at = strchr(at, '{')); at++) {
            const char *name = arena_copy(arena, at + 1, strcspn(at + 1, "{}"));
            const char *braced = arena_printf(arena, "{%s}", name);

            /* Braces around an event's name make a group. */
            if (!strstr(at, braced) || substitutions_have(&line->defines, name) ||
                (i < line->command_at && db_find(name)) || !was_defined(old, name, braced))
                continue;

            int rc = ERROR(error, EINVAL, "%s has no value, and had one for the baseline", braced);
            error_hint(error, "give it one with --define %s=VALUE", name);
            return rc;
        }
    }
    return 0;
}

int defines_check_used(const substitution_vec *defines, const suite_line_vec *lines,
                       struct error *error)
{
    VEC_FOR (define, defines) {
        bool is_used = false;

        VEC_FOR (line, lines)
            is_used |= substitutions_have(&line->defines, define->name);
        if (!is_used)
            return ERROR(error, EINVAL,
                         "--define %s does nothing, as no line of the suite has {%s}", define->name,
                         define->name);
    }
    return 0;
}

const char *defines_conceal(struct arena *arena, const substitution_vec *defines, const char *text)
{
    const char *concealed = "";

    for (const char *at = text; text && *at; at++) {
        const struct substitution *found = NULL;

        VEC_FOR (define, defines) {
            size_t length = strlen(define->value);

            if (length >= SHORTEST_CONCEALED && strncmp(at, define->value, length) == 0 &&
                (!found || length > strlen(found->value)))
                found = define;
        }
        if (!found)
            continue;
        concealed =
            arena_printf(arena, "%s%.*s{%s}", concealed, (int)(at - text), text, found->name);
        text = at + strlen(found->value);
        at = text - 1;
    }
    return *concealed ? arena_join(arena, concealed, "", text) : text;
}

/* `text` is an option's value, or the part of one after an equals sign. It may be NULL. */
static const char *as_written(const struct suite_line *line, const char *text)
{
    for (size_t i = 0; text && i < line->command_at; i++) {
        const char *written = line->written.items[i];
        const char *word = line->words.items[i];

        for (size_t start = 0; strcmp(written, word) != 0 && start <= strcspn(written, "{");
             start++)
            if ((!start || word[start - 1] == '=') && strcmp(word + start, text) == 0)
                return written + start;
    }
    return text;
}

void defines_conceal_in_result(struct arena *arena, const struct suite_line *line,
                               struct result *result)
{
    struct run_info *run = &result->run;
    string_vec environment = {0};
    tag_vec tags = {0};

    run->command = (string_vec){.items = line->written.items + line->command_at,
                                .count = line->written.count - line->command_at};
    run->input = as_written(line, run->input);
    VEC_FOR (setting, &run->environment)
        VEC_ADD(arena, &environment, as_written(line, *setting));
    run->environment = environment;
    VEC_FOR (tag, &run->tags)
        VEC_ADD(arena, &tags, (struct tag){tag->name, as_written(line, tag->value)});
    run->tags = tags;
    VEC_FOR (function, &run->inside)
        function->name = as_written(line, function->name);
    VEC_FOR (value, &result->counts.values)
        value->filter = as_written(line, value->filter);
    VEC_FOR (warning, &run->warnings)
        *warning = defines_conceal(arena, &line->defines, *warning);
    VEC_FOR (note, &run->notes)
        *note = defines_conceal(arena, &line->defines, *note);
}

/* A variable's name has only letters, digits and underscores, and no digit comes first. */
static const char *variable_for(struct arena *arena, const char *name)
{
    char *variable = (char *)arena_join(arena, isdigit((unsigned char)*name) ? "_" : "", "", name);

    for (char *at = variable; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return variable;
}

const char *defines_for_shell(struct arena *arena, const substitution_vec *defines)
{
    const char *text = "";

    VEC_FOR (define, defines) {
        const char *name = define->name;

        text = arena_printf(arena, "%s --define %s=\"${%s:?}\"", text,
                            escape_command(arena, &(string_vec){&name, 1, 0}),
                            variable_for(arena, name));
    }
    return text;
}
