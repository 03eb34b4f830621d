#include "process/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

string_vec environment_of_user(struct arena *arena, const string_vec *given, bool is_stable)
{
    static const char *const always_kept[] = {"PATH", "HOME", "LD_LIBRARY_PATH"};
    string_vec settings = {0};

    for (size_t i = 0; is_stable && i < ARRAY_SIZE(always_kept); i++)
        pass_on(arena, &settings, always_kept[i]);
    VEC_FOR (setting, given) {
        if (strchr(*setting, '='))
            apply(arena, &settings, *setting);
        else
            pass_on(arena, &settings, *setting);
    }
    if (is_stable && settings.count)
        qsort(settings.items, settings.count, sizeof(*settings.items), by_text);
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
