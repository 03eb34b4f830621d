#include "cli/compare_commands.h"

#include <string.h>

#include "process/command_line.h"

struct maker {
    struct arena *arena;
    const struct compare_texts *texts;
    struct compare_result *compared;
    struct error *error;
    substitution_vec values; /* Those of the command that is being made. */
    int rc;                  /* The first failure. */
};

int compare_add_parameter(struct arena *arena, struct compare_texts *texts, const char *name,
                          const char *values, struct error *error)
{
    struct parameter_list list = {.name = name};
    char *copy = arena_array(arena, strlen(values) + 1, 1);

    VEC_FOR (other, &texts->parameters)
        if (strcmp(other->name, name) == 0)
            return ERROR(error, EINVAL, "the parameter '%s' is given twice", name);
    if (!copy)
        return ERROR_NO_MEMORY(error);
    VEC_ADD(arena, &list.values, copy);
    for (const char *at = values; *at; at++, copy++) {
        if (*at == ',')
            VEC_ADD(arena, &list.values, copy + 1);
        else if (*at == '\\' && (at[1] == ',' || at[1] == '\\'))
            *copy = *++at;
        else
            *copy = *at;
    }
    VEC_ADD(arena, &texts->parameters, list);
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

/* The word would reach the program as it stands, and the wrong work would be measured. */
static int check_no_shell_is_needed(const command_word_vec *words, struct error *error)
{
    VEC_FOR (word, words) {
        if (!word_has_shell_syntax(word) && !word_has_shell_pattern(word) &&
            (word != words->items || !word_is_assignment(word)))
            continue;

        int rc = ERROR(error, EINVAL,
                       "no shell runs the commands, so '%s' would be passed on as it stands",
                       word->text);
        error_hint(error, "give --shell; or if that is meant, put it in single quotes or give -N");
        return rc;
    }
    return 0;
}

/* Returns the arguments that run `line`, in `shell` unless that is NULL. */
static char **to_arguments(struct maker *m, const char *line, const char *shell)
{
    command_word_vec words = {0};
    string_vec arguments = {0};

    if (m->rc < 0)
        return NULL;
    m->rc = command_split(m->arena, shell ? shell : line, false, &words, m->error);
    if (m->rc == 0 && !words.count)
        m->rc = ERROR(m->error, EINVAL, "a command is empty");
    if (m->rc == 0 && !shell && !m->texts->forbids_shell)
        m->rc = check_no_shell_is_needed(&words, m->error);
    VEC_FOR (word, &words)
        VEC_ADD(m->arena, &arguments, word->text);
    if (shell) {
        VEC_ADD(m->arena, &arguments, "-c");
        VEC_ADD(m->arena, &arguments, line);
    }
    VEC_ADD(m->arena, &arguments, NULL);
    return (char **)arguments.items;
}

/* Returns the untimed command that goes with the command at `index`, or NULL if there is none. */
static char **untimed_for(struct maker *m, const string_vec *lines, size_t index, const char *shell)
{
    if (!lines->count)
        return NULL;
    return to_arguments(
        m, substitute(m->arena, lines->items[lines->count == 1 ? 0 : index], &m->values), shell);
}

/* As in hyperfine, the commands vary fastest, then the first parameter, and so on. */
static void choose_values(struct maker *m, size_t index)
{
    index /= m->texts->commands.count;
    m->values.count = 0;
    VEC_FOR (list, &m->texts->parameters) {
        VEC_ADD(m->arena, &m->values,
                (struct substitution){list->name, list->values.items[index % list->values.count]});
        index /= list->values.count;
    }
}

/* A parameter that only --prepare or --setup uses would leave two commands with the same name. */
static const char *default_name(struct maker *m, const char *typed, const char *command)
{
    const char *unused = NULL;

    VEC_FOR (value, &m->values)
        if (!strstr(typed, arena_printf(m->arena, "{%s}", value->name)))
            unused = arena_join(m->arena, unused, ", ",
                                arena_join(m->arena, value->name, " = ", value->value));
    return unused ? arena_printf(m->arena, "%s (%s)", command, unused) : command;
}

static struct compare_command make_command(struct maker *m, size_t index)
{
    const struct compare_texts *texts = m->texts;
    const char *typed = texts->commands.items[index % texts->commands.count];
    const char *untimed_shell = texts->shell || texts->forbids_shell ? texts->shell : "sh";
    size_t name_at = texts->parameters.count && texts->names.count == 1 ? 0 : index;
    struct compare_command made;

    choose_values(m, index);

    const char *command = substitute(m->arena, typed, &m->values);
    VEC_ADD(m->arena, &m->compared->commands, command);
    VEC_ADD(m->arena, &m->compared->names,
            name_at < texts->names.count
                ? substitute(m->arena, texts->names.items[name_at], &m->values)
                : default_name(m, typed, command));
    made.command = to_arguments(m, command, texts->shell);
    made.prepare = untimed_for(m, &texts->prepares, index, texts->shell);
    made.setup = untimed_for(m, &texts->setups, index, untimed_shell);
    made.cleanup = untimed_for(m, &texts->cleanups, index, untimed_shell);
    return made;
}

static int check_counts(const struct compare_texts *texts, size_t count, struct error *error)
{
    static const char *const options[] = {"--prepare", "--setup", "--cleanup"};
    const size_t given[] = {texts->prepares.count, texts->setups.count, texts->cleanups.count};

    if (count < 1 || count > MAX_COMMANDS)
        return ERROR(
            error, EINVAL,
            "name 1 to %d commands, each in quotes, as in: hwcount compare './old x' './new x'",
            MAX_COMMANDS);
    for (size_t i = 0; i < ARRAY_SIZE(options); i++)
        if (given[i] > 1 && given[i] != count)
            return ERROR(error, EINVAL,
                         "%s is given %zu times for %zu command%s; give it once, or once for each",
                         options[i], given[i], count, count == 1 ? "" : "s");
    if (texts->names.count > count)
        return ERROR(error, EINVAL, "--command-name is given %zu times for %zu command%s",
                     texts->names.count, count, count == 1 ? "" : "s");
    return 0;
}

int compare_make_commands(struct arena *arena, const struct compare_texts *texts,
                          struct compare_command commands[MAX_COMMANDS],
                          struct compare_result *compared, struct error *error)
{
    struct maker m = {.arena = arena, .texts = texts, .compared = compared, .error = error};
    size_t count = texts->commands.count;

    VEC_FOR (list, &texts->parameters)
        if (count <= MAX_COMMANDS)
            count *= list->values.count;
    m.rc = check_counts(texts, count, error);
    for (size_t i = 0; i < count && m.rc == 0; i++)
        commands[i] = make_command(&m, i);
    return arena->failed ? ERROR_NO_MEMORY(error) : m.rc;
}
