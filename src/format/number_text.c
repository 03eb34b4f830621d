#include "format/number_text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

static const char *grouped(struct arena *arena, const char *plain)
{
    char *text = arena_array(arena, strlen(plain) + 1, 2);
    char *end = text;

    if (!text)
        return "";
    if (*plain == '-')
        *end++ = *plain++;
    for (size_t left = strspn(plain, TEXT_DIGITS); left; left--) {
        *end++ = *plain++;
        if (left % 3 == 1 && left > 1)
            *end++ = ',';
    }
    memcpy(end, plain, strlen(plain) + 1);
    return text;
}

static const char *with_decimals(struct arena *arena, double real, int decimals)
{
    if (real != 0 && (fabs(real) < 0.01 || fabs(real) >= 1e20))
        return arena_printf(arena, "%.3g", real);
    return grouped(arena, arena_printf(arena, "%.*f", decimals, real));
}

const char *number_text_grouped(struct arena *arena, struct number number)
{
    if (number.is_real)
        return with_decimals(arena, number.real, fabs(number.real) < 100 ? 3 : 1);
    return grouped(arena, arena_printf(arena, "%" PRId64, number.integer));
}

struct number_text number_text_in_unit(struct arena *arena, struct number number, const char *unit)
{
    if (unit_is_time(unit))
        return (struct number_text){with_decimals(arena, number_to_double(number) / 1e6, 3), "ms"};
    return (struct number_text){number_text_grouped(arena, number), unit};
}

const char *number_text_with_unit(struct arena *arena, struct number number, const char *unit)
{
    struct number_text shown = number_text_in_unit(arena, number_whole(number), unit);

    return shown.unit ? arena_join(arena, shown.digits, " ", shown.unit) : shown.digits;
}

static struct number_text in_steps(struct arena *arena, double real, double step, int decimals,
                                   const char *const *units)
{
    for (; fabs(real) >= step && units[1]; units++)
        real /= step;
    return (struct number_text){with_decimals(arena, real, decimals), *units};
}

struct number_text number_text_rate(struct arena *arena, double per_second)
{
    return in_steps(arena, per_second, 1000, 3,
                    (const char *[]){"/s", "K/s", "M/s", "G/s", "T/s", NULL});
}

const char *number_text_duration(struct arena *arena, double ns)
{
    struct number_text shown =
        in_steps(arena, ns / 1e6, 1000, 3, (const char *[]){"ms", "s", NULL});

    return arena_join(arena, shown.digits, " ", shown.unit);
}

const char *number_text_bytes(struct arena *arena, double bytes)
{
    struct number_text shown =
        in_steps(arena, bytes / 1024, 1024, 1, (const char *[]){"KiB", "MiB", "GiB", "TiB", NULL});

    return arena_join(arena, shown.digits, " ", shown.unit);
}

const char *number_text_share(struct arena *arena, uint64_t part, uint64_t whole)
{
    double percent = whole ? 100 * (double)part / (double)whole : 100;

    if (part && percent < 0.1)
        return "<0.1%";
    return arena_printf(arena, "%.1f%%", part < whole && percent > 99.9 ? 99.9 : percent);
}
