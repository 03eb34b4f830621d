#include "base/reason.h"

#include <string.h>

#define SEPARATOR "; "

const char *reason_text(struct arena *arena, struct reason reason)
{
    return reason.remedy ? arena_join(arena, reason.cause, SEPARATOR, reason.remedy) : reason.cause;
}

const char *reason_full_text(struct arena *arena, struct reason reason)
{
    if (!reason.operand)
        return reason_text(arena, reason);
    return arena_printf(arena, "needs %s: %s", reason.operand, reason_text(arena, reason));
}

struct reason reason_parse(struct arena *arena, const char *text)
{
    const char *separator = text ? strstr(text, SEPARATOR) : NULL;

    if (!separator)
        return reason_of(text, NULL);
    return reason_of(arena_copy(arena, text, (size_t)(separator - text)),
                     separator + strlen(SEPARATOR));
}

struct reason reason_append(struct arena *arena, struct reason reason, const char *sentence)
{
    if (reason.remedy)
        reason.remedy = arena_join(arena, reason.remedy, ". ", sentence);
    else
        reason.cause = arena_join(arena, reason.cause, ". ", sentence);
    return reason;
}

struct reason reason_prefix(struct arena *arena, const char *context, struct reason reason)
{
    return reason_of(arena_printf(arena, "%s: %s", context, reason.cause),
                     arena_keep(arena, reason.remedy));
}

struct reason reason_copy(struct arena *arena, struct reason reason)
{
    return (struct reason){arena_keep(arena, reason.cause), arena_keep(arena, reason.remedy),
                           arena_keep(arena, reason.operand)};
}
