#include "regions/papi_events.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

bool papi_events_are_none(void)
{
    const char *text = secure_getenv("PAPI_EVENTS");

    return text && name_equal(text, "none");
}

string_vec papi_events_names(struct arena *arena)
{
    const char *text = secure_getenv("PAPI_EVENTS");
    string_vec names = {0};

    if (!text || papi_events_are_none())
        return names;

    word_vec words = word_split(arena, word_of(text), ",");
    VEC_FOR (word, &words) {
        const char *name = word->text;
        const char *suffix = strrchr(name, '=');

        if (suffix && name_in_list(suffix + 1, "delta,instant"))
            name = arena_copy(arena, name, (size_t)(suffix - name));
        if (*name)
            VEC_ADD(arena, &names, name);
    }
    return names;
}

const char *papi_events_from_environment(struct arena *arena)
{
    string_vec names = papi_events_names(arena);
    const char *list = NULL;

    VEC_FOR (name, &names)
        list = arena_join(arena, list, ",", *name);
    return list;
}
