#include "options/lists.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void options_add(struct arena *arena, string_vec *list, const char *name, const char *value)
{
    const struct option_row *row = option_find(name);
    word_vec items = {0};

    if (!value) {
        VEC_ADD(arena, list, arena_printf(arena, "--%s", name));
        return;
    }
    if (row->is_comma_list)
        items = word_split(arena, word_of(value), ",");
    else
        VEC_ADD(arena, &items, word_of(value));
    VEC_FOR (item, &items)
        VEC_ADD(arena, list, arena_printf(arena, "--%s=%s", name, item->text));
}

const struct option_row *option_row_of(const char *word)
{
    size_t length = strcspn(word, "=");

    if (strncmp(word, "--", 2) != 0)
        return NULL;
    for (const struct option_row *row = option_table; row->name; row++) {
        if (strlen(row->name) != length - 2 || strncmp(row->name, word + 2, length - 2) != 0)
            continue;
        return row->is_value_optional || !row->value_name == !word[length] ? row : NULL;
    }
    return NULL;
}

const char *option_value_of(const char *word)
{
    const char *equals = strchr(word, '=');

    return equals ? equals + 1 : NULL;
}

/* The table in the form that getopt_long() takes. */
struct getopt_form {
    struct option names[MAX_OPTION_ROWS];
    char letters[2 * MAX_OPTION_ROWS + 2];
};

static void describe_for_getopt(struct getopt_form *form)
{
    /* The plus sign makes getopt stop at the command. */
    char *letters = stpcpy(form->letters, "+");

    for (int i = 0; option_table[i].name; i++) {
        const struct option_row *row = &option_table[i];
        int has_value = row->is_value_optional ? optional_argument : row->value_name != NULL;

        form->names[i] = (struct option){row->name, has_value, NULL, UCHAR_MAX + 1 + i};
        if (row->letter)
            *letters++ = row->letter;
        if (row->letter && has_value)
            *letters++ = ':';
    }
}

static const struct option_row *row_of_key(int key)
{
    if (key > UCHAR_MAX)
        return &option_table[key - UCHAR_MAX - 1];
    for (const struct option_row *row = option_table; row->name; row++)
        if (row->letter == key)
            return row;
    return NULL;
}

int options_split(struct arena *arena, const string_vec *words, string_vec *list,
                  struct error *error)
{
    struct getopt_form form = {0};
    const char **argv = arena_array(arena, words->count + 2, sizeof(*argv));

    if (!argv)
        return ERROR_NO_MEMORY(error);
    argv[0] = "";
    for (size_t i = 0; i < words->count; i++)
        argv[i + 1] = words->items[i];
    describe_for_getopt(&form);
    opterr = 0;
    optind = 0;
    for (int at = 1;; at = optind) {
        int key = getopt_long((int)words->count + 1, (char **)argv, form.letters, form.names, NULL);

        if (key < 0)
            return optind - 1;

        const struct option_row *row = row_of_key(key);
        if (!row)
            return ERROR(error, EINVAL,
                         "'%s' is not an option that a benchmark can have, or it lacks its value",
                         argv[at]);
        options_add(arena, list, row->name, row->value_name ? optarg : NULL);
    }
}

static bool is_for(const char *word, const char *setting)
{
    const struct option_row *row = option_row_of(word);

    return row && strcmp(row->setting ? row->setting : row->name, setting) == 0;
}

bool options_have(const string_vec *list, const char *setting)
{
    VEC_FOR (word, list)
        if (is_for(*word, setting))
            return true;
    return false;
}

static bool is_replaced(struct arena *arena, const char *word, const string_vec *others)
{
    const struct option_row *row = option_row_of(word);

    if (!row)
        return false;
    if (!row->part_of)
        return options_have(others, row->setting ? row->setting : row->name);

    const char *part = row->part_of(arena, option_value_of(word));
    VEC_FOR (other, others)
        if (option_row_of(*other) == row &&
            strcmp(part, row->part_of(arena, option_value_of(*other))) == 0)
            return true;
    return false;
}

string_vec options_without(struct arena *arena, const string_vec *list, const string_vec *others)
{
    string_vec rest = {0};

    VEC_FOR (word, list)
        if (!is_replaced(arena, *word, others))
            VEC_ADD(arena, &rest, *word);
    return rest;
}

string_vec options_without_setting(struct arena *arena, const string_vec *list, const char *setting)
{
    string_vec rest = {0};

    VEC_FOR (word, list)
        if (!is_for(*word, setting))
            VEC_ADD(arena, &rest, *word);
    return rest;
}

string_vec options_merge(struct arena *arena, const string_vec *lower, const string_vec *upper)
{
    string_vec merged = options_without(arena, lower, upper);

    VEC_FOR (word, upper)
        VEC_ADD(arena, &merged, *word);
    return merged;
}

string_vec options_to_keep(struct arena *arena, const string_vec *list)
{
    string_vec kept = {0};

    VEC_FOR (word, list) {
        const struct option_row *row = option_row_of(*word);

        if (row && !row->is_for_this_run)
            VEC_ADD(arena, &kept, *word);
    }
    return kept;
}

/* Returns the length of the folders with which both absolute paths begin, without a last slash. */
static size_t shared_length(const char *folder, const char *path)
{
    size_t shared = 0;

    for (size_t i = 0; path[i]; i++) {
        if (path[i] == '/' && (folder[i] == '/' || !folder[i]))
            shared = i;
        if (path[i] != folder[i])
            break;
    }
    return shared;
}

static bool is_within(const char *folder, const char *path)
{
    return shared_length(folder, path) == strlen(folder);
}

static const char *path_from(struct arena *arena, const char *folder, const char *path)
{
    const char *name = basename(path);
    char here[PATH_MAX];
    char parent[PATH_MAX];

    /* Only the folders are resolved, as the file itself may be a link to this machine's copy. */
    if (strcmp(path, "-") == 0 || !getcwd(here, sizeof(here)) ||
        (*path != '/' && strcmp(here, folder) == 0) ||
        !realpath(arena_printf(arena, "%.*s.", (int)(name - path), path), parent))
        return path;

    const char *whole = arena_join(arena, parent[1] ? parent : "", "/", name);
    if (*path == '/' && !is_within(here, whole) && !is_within(folder, whole))
        return path;

    size_t shared = shared_length(folder, whole);
    const char *relative = whole[shared] && whole[shared + 1] ? whole + shared + 1 : ".";
    for (const char *at = folder + shared; *at; at++)
        if (*at == '/' && at[1])
            relative = arena_join(arena, "..", "/", relative);
    return relative;
}

string_vec options_relocate(struct arena *arena, const string_vec *list, const char *folder)
{
    string_vec moved = {0};

    VEC_FOR (word, list) {
        const struct option_row *row = option_row_of(*word);

        if (row && row->is_path)
            options_add(arena, &moved, row->name, path_from(arena, folder, option_value_of(*word)));
        else
            VEC_ADD(arena, &moved, *word);
    }
    return moved;
}

int options_parse(const struct option_parser *parser, const string_vec *list)
{
    VEC_FOR (word, list) {
        const struct option_row *row = option_row_of(*word);

        if (parser->machine->arena->failed)
            return ERROR_NO_MEMORY(parser->error);
        if (!row)
            return ERROR(parser->error, EINVAL,
                         "the baseline has the option '%s', which this version of hwcount lacks",
                         *word);

        int rc = row->parse(parser, option_value_of(*word));
        if (rc < 0)
            return rc;
    }
    return 0;
}
