#include "event/vendor_text.h"

#include <string.h>

/* A name as it was typed, and as the files spell it. */
struct spellings {
    const char *typed, *usual;
};

static struct spellings spellings_of(struct arena *arena, const char *name)
{
    char *usual = arena_array(arena, strlen(name) + 1, 1);

    for (size_t i = 0; usual && name[i]; i++)
        usual[i] = (char)(name[i] == ':' ? '.' : name[i] == '-' ? '_' : name[i]);
    return (struct spellings){name, usual && strcmp(usual, name) != 0 ? usual : NULL};
}

static bool may_hold(const char *text, struct spellings name)
{
    return strcasestr(text, name.typed) || (name.usual && strcasestr(text, name.usual));
}

bool vendor_text_holds(struct arena *arena, const char *text, const char *name)
{
    return may_hold(text, spellings_of(arena, name));
}

/* Returns the '"' that closes the string at `at`, or the text's end. */
static char *end_of_string(char *at)
{
    for (at++; *(at += strcspn(at, "\"\\")) == '\\' && at[1];)
        at += 2;
    return at;
}

static bool part_may_hold(const char *start, char *end, struct spellings name)
{
    char last = *end;

    *end = '\0';

    bool holds = may_hold(start, name);
    *end = last;
    return holds;
}

size_t vendor_text_keep_only(struct arena *arena, char *text, const char *name)
{
    const struct spellings spellings = spellings_of(arena, name);
    const char *inside = NULL; /* Of the innermost object that is open. */
    const char *rest = text;   /* What has been neither moved nor dropped. */
    char *out = text;

    for (char *at = text; *(at += strcspn(at, "\"{}")); at += *at != '\0') {
        if (*at == '"') {
            at = end_of_string(at);
            continue;
        }
        if (*at == '}' && inside && !part_may_hold(inside, at, spellings)) {
            memmove(out, rest, (size_t)(inside - rest));
            out += inside - rest;
            for (; (inside = memchr(inside, '\n', (size_t)(at - inside))); inside++)
                *out++ = '\n';
            rest = at;
        }
        inside = *at == '{' ? at + 1 : NULL;
    }
    memmove(out, rest, strlen(rest) + 1);
    return strlen(text);
}
