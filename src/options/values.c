#include "options/values.h"

#include <inttypes.h>
#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "sys/clock.h"

struct word option_word(struct arena *arena, const char *text)
{
    return word_slice(arena, word_of(text), 0, strlen(text));
}

/* Returns the milliseconds in one `unit`, or 0 if there is no such unit. */
static double milliseconds_in(const char *unit)
{
    static const struct {
        const char *names;
        double ms;
    } units[] = {{"us,µs", 1e-3}, {"ms", 1}, {"s,sec", 1e3}, {"m,min", 6e4}, {"h", 3.6e6}};

    for (size_t i = 0; i < ARRAY_SIZE(units); i++)
        if (name_in_list(unit, units[i].names))
            return units[i].ms;
    return *unit ? 0 : 1;
}

int option_time(struct arena *arena, const char *option, const char *text, bool may_be_zero,
                int64_t *ns, struct error *error)
{
    const double min = 0.01;
    const double max = 1e10;
    struct word word = option_word(arena, text);
    size_t digits = strspn(word.text, TEXT_DIGITS ".eE+-");
    double unit = milliseconds_in(option_word(arena, word.text + digits).text);
    double amount = 0;
    bool is_number = text_to_double(word_slice(arena, word, 0, digits).text, &amount) == 0;
    double ms = amount * unit;

    if (is_number && unit > 0 && ms <= max && (ms >= min || (may_be_zero && ms == 0))) {
        *ns = (int64_t)(ms * MILLISECOND + 0.5);
        return 0;
    }

    int rc = ERROR_AT(error, word, "%s takes milliseconds, from %g to %.0f, not '%s'", option,
                      may_be_zero ? 0 : min, max, word.text);
    error_hint(error, "a time may also have a unit: us, ms, s, min or h");
    return rc;
}

int option_count(struct arena *arena, const char *option, const char *text, uint64_t min,
                 uint64_t max, uint64_t *count, struct error *error)
{
    struct word word = option_word(arena, text);
    const char *digits = word.text;

    while (*digits == '0' && digits[1])
        digits++;
    if (!text_made_of(digits, TEXT_DIGITS) || text_to_u64(digits, count) < 0 || *count < min ||
        *count > max)
        return ERROR_AT(error, word,
                        "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                        min, max, word.text);
    return 0;
}

int option_percent(struct arena *arena, const char *option, struct word word, double *share,
                   struct error *error)
{
    size_t length = strlen(word.text);
    bool has_sign = length && word.text[length - 1] == '%';

    if (text_to_double(word_slice(arena, word, 0, length - has_sign).text, share) < 0 || *share < 0)
        return ERROR_AT(error, word, "%s takes a percentage, as in 2%% or 0.5%%, not '%s'", option,
                        word.text);
    if (!has_sign && *share > 0 && *share < 1)
        return ERROR_AT(error, word, "%s %s is ambiguous: write %g%% or %g%%", option, word.text,
                        *share, 100 * *share);
    *share /= 100;
    return 0;
}

int option_choice(struct arena *arena, const char *option, const char *text,
                  const char *const *choices, size_t count, struct error *error)
{
    struct word word = option_word(arena, text);

    for (size_t i = 0; i < count; i++)
        if (name_equal(word.text, choices[i]))
            return (int)i;

    int rc = ERROR_AT(error, word, "%s cannot be '%s'", option, word.text);
    suggest_choices(arena, error, word.text, "choices",
                    &(string_vec){(const char **)choices, count, 0});
    return rc;
}

int option_check_rules(const struct option_rule *rules, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (rules[i].is_broken)
            return ERROR(error, EINVAL, "%s", rules[i].message);
    return 0;
}
