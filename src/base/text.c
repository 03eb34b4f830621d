#include "base/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool text_is_space(char c)
{
    return c && strchr(TEXT_SPACES, c);
}

bool text_made_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

bool text_matches_wildcards(const char *text, const char *pattern)
{
    const char *after_star = NULL;
    const char *retry = text;

    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

char name_fold(char c)
{
    if (c >= 'A' && c <= 'Z')
        return (char)(c - 'A' + 'a');
    return (char)(c == '_' ? '-' : c);
}

const char *name_folded(struct arena *arena, const char *name)
{
    char *folded = arena_array(arena, strlen(name) + 1, 1);

    if (!folded)
        return "";
    for (size_t i = 0; name[i]; i++)
        folded[i] = name_fold(name[i]);
    return folded;
}

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;

    while (a[length] && name_fold(a[length]) == name_fold(b[length]))
        length++;
    return length;
}

int name_compare(const char *a, const char *b)
{
    size_t at = common_length(a, b);

    return (unsigned char)name_fold(a[at]) - (unsigned char)name_fold(b[at]);
}

bool name_equal(const char *a, const char *b)
{
    return name_compare(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool name_starts_with(const char *name, const char *prefix)
{
    return !prefix[common_length(name, prefix)];
}

const char *name_find(const string_vec *names, const char *name)
{
    const char *found = NULL;

    VEC_FOR (each, names) {
        if (strcmp(*each, name) == 0)
            return *each;
        if (!found && name_equal(*each, name))
            found = *each;
    }
    return found;
}

bool name_in_list(const char *name, const char *list)
{
    while (list && *list) {
        size_t length = strcspn(list, ",");

        if (common_length(name, list) == length && !name[length])
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

bool unit_is_time(const char *unit)
{
    return unit && strcmp(unit, "ns") == 0;
}

int text_to_u64(const char *text, uint64_t *value)
{
    char *end;

    if (*text < '0' || *text > '9')
        return -EINVAL;
    errno = 0;
    *value = strtoull(text, &end, 0);
    if (*end)
        return -EINVAL;
    return errno ? -ERANGE : 0;
}

int text_to_double(const char *text, double *value)
{
    char *end;

    if (!text_made_of(text, TEXT_DIGITS ".eE+-"))
        return -EINVAL;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return -ENOMEM;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    if (*end)
        return -EINVAL;
    return isfinite(*value) ? 0 : -ERANGE;
}

static bool take_decimal(const char **text, unsigned long *value)
{
    char *end;

    if (**text < '0' || **text > '9')
        return false;
    *value = strtoul(*text, &end, 10);
    *text = end;
    return true;
}

int text_to_ranges(struct arena *arena, const char *text, unsigned limit, range_vec *members)
{
    do {
        unsigned long first;

        if (!take_decimal(&text, &first))
            return -EINVAL;
        unsigned long last = first;
        if (*text == '-') {
            text++;
            if (!take_decimal(&text, &last) || last < first)
                return -EINVAL;
        }
        if (last > limit || members->count + (last - first) > limit)
            return -ERANGE;
        for (unsigned long member = first; member <= last; member++)
            if (!VEC_ADD(arena, members, (unsigned)member))
                return -ENOMEM;
    } while (*text++ == ',');
    return text[-1] ? -EINVAL : 0;
}

bool ranges_contain(const range_vec *members, unsigned member)
{
    VEC_FOR (each, members)
        if (*each == member)
            return true;
    return false;
}
