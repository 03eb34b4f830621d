#include "process/environment.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process/incidental_variables.h"

bool setting_has_name(const char *setting, const char *name)
{
    size_t length = strcspn(name, "=");

    return strncmp(setting, name, length) == 0 && (!setting[length] || setting[length] == '=');
}

static void apply(struct arena *arena, string_vec *settings, const char *change)
{
    bool is_pending = strchr(change, '=');
    size_t kept = 0;

    VEC_FOR (setting, settings) {
        if (!setting_has_name(*setting, change)) {
            settings->items[kept++] = *setting;
        } else if (is_pending) {
            settings->items[kept++] = change;
            is_pending = false;
        }
    }
    settings->count = kept;
    if (is_pending)
        VEC_ADD(arena, settings, change);
}

static void pass_on(struct arena *arena, string_vec *settings, const char *name)
{
    const char *value = getenv(name);

    if (value)
        apply(arena, settings, arena_join(arena, name, "=", value));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void sort(string_vec *texts)
{
    if (texts->count)
        qsort(texts->items, texts->count, sizeof(*texts->items), by_text);
}

static const char *name_of(struct arena *arena, const char *setting)
{
    return arena_copy(arena, setting, strcspn(setting, "="));
}

static bool refers_to(struct arena *arena, char *const *command, const char *name)
{
    const char *plain = arena_printf(arena, "$%s", name);
    const char *braced = arena_printf(arena, "${%s", name);

    for (; command && *command; command++) {
        for (const char *at = *command; (at = strchr(at, '$')); at++) {
            const char *form = at[1] == '{' ? braced : plain;
            size_t length = strlen(form);

            if (strncmp(at, form, length) == 0 && !isalnum((unsigned char)at[length]) &&
                at[length] != '_')
                return true;
        }
    }
    return false;
}

static string_vec safe_environment(struct arena *arena, char *const *command)
{
    /* These runtimes take the seeds of their hash tables from the same source as keys. */
    static const char *const hash_seeds[] = {"PYTHONHASHSEED=0", "PERL_HASH_SEED=0"};
    string_vec settings = {0};

    for (char **setting = environ; setting && *setting; setting++) {
        const char *name = name_of(arena, *setting);

        if (!variable_is_incidental(name) || refers_to(arena, command, name))
            VEC_ADD(arena, &settings, *setting);
    }
    for (size_t i = 0; i < ARRAY_SIZE(hash_seeds); i++)
        if (!getenv(name_of(arena, hash_seeds[i])))
            VEC_ADD(arena, &settings, hash_seeds[i]);
    return settings;
}

string_vec environment_of_user(struct arena *arena, const string_vec *given,
                               enum stability stability, char *const *command)
{
    static const char *const kept_in_full[] = {"PATH", "HOME", "LD_LIBRARY_PATH"};
    string_vec settings = {0};

    if (stability == STABILITY_SAFE)
        settings = safe_environment(arena, command);
    for (size_t i = 0; stability == STABILITY_FULL && i < ARRAY_SIZE(kept_in_full); i++)
        pass_on(arena, &settings, kept_in_full[i]);
    VEC_FOR (setting, given) {
        if (strchr(*setting, '='))
            apply(arena, &settings, *setting);
        else
            pass_on(arena, &settings, *setting);
    }
    if (stability != STABILITY_OFF)
        sort(&settings);
    return settings;
}

char **environment_apply(struct arena *arena, const string_vec *changes, bool starts_empty)
{
    string_vec settings = {0};

    if (!changes->count && !starts_empty)
        return environ;
    for (char **setting = environ; !starts_empty && setting && *setting; setting++)
        VEC_ADD(arena, &settings, *setting);
    VEC_FOR (change, changes)
        apply(arena, &settings, *change);
    VEC_ADD(arena, &settings, NULL);
    return (char **)settings.items;
}

const char *environment_value(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++)
        if (setting_has_name(*environment, name) && strchr(*environment, '='))
            return strchr(*environment, '=') + 1;
    return NULL;
}

string_vec environment_names(struct arena *arena, char *const *environment)
{
    string_vec names = {0};

    for (; environment && *environment; environment++)
        VEC_ADD(arena, &names, name_of(arena, *environment));
    sort(&names);
    return names;
}
