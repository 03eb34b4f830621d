#include "cli/option_values.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

struct word option_word(struct cli *cli, const char *text)
{
    return word_slice(&cli->arena, word_of(text), 0, strlen(text));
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

int option_time(struct cli *cli, const char *option, const char *text, bool may_be_zero,
                int64_t *ns)
{
    const double min = 0.01;
    const double max = 1e10;
    struct word word = option_word(cli, text);
    size_t digits = strspn(word.text, TEXT_DIGITS ".eE+-");
    double unit = milliseconds_in(option_word(cli, word.text + digits).text);
    double amount = 0;
    bool is_number = text_to_double(word_slice(&cli->arena, word, 0, digits).text, &amount) == 0;
    double ms = amount * unit;

    if (is_number && unit > 0 && ms <= max && (ms >= min || (may_be_zero && ms == 0))) {
        *ns = (int64_t)(ms * MILLISECOND + 0.5);
        return 0;
    }

    int rc = ERROR_AT(&cli->error, word, "%s takes milliseconds, from %g to %.0f, not '%s'", option,
                      may_be_zero ? 0 : min, max, word.text);
    error_hint(&cli->error, "a time may also have a unit: us, ms, s, min or h");
    return rc;
}

int option_count(struct cli *cli, const char *option, const char *text, uint64_t min, uint64_t max,
                 uint64_t *count)
{
    struct word word = option_word(cli, text);
    const char *digits = word.text;

    while (*digits == '0' && digits[1])
        digits++;
    if (!text_made_of(digits, TEXT_DIGITS) || text_to_u64(digits, count) < 0 || *count < min ||
        *count > max)
        return ERROR_AT(&cli->error, word,
                        "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                        min, max, word.text);
    return 0;
}

int option_percent(struct cli *cli, const char *option, struct word word, double *share)
{
    size_t length = strlen(word.text);
    bool has_sign = length && word.text[length - 1] == '%';

    if (text_to_double(word_slice(&cli->arena, word, 0, length - has_sign).text, share) < 0 ||
        *share < 0)
        return ERROR_AT(&cli->error, word, "%s takes a percentage, as in 2%% or 0.5%%, not '%s'",
                        option, word.text);
    if (!has_sign && *share > 0 && *share < 1)
        return ERROR_AT(&cli->error, word, "%s %s is ambiguous: write %g%% or %g%%", option,
                        word.text, *share, 100 * *share);
    *share /= 100;
    return 0;
}

/* Separated by commas, or by white space as pidof and pgrep print them. */
int option_ids(struct cli *cli, const char *option, const char *text, pid_vec *ids)
{
    static const char separators[] = "," TEXT_SPACES;
    size_t at = strspn(text, separators);

    do {
        size_t end = at + strcspn(text + at, separators);
        struct word word = word_slice(&cli->arena, word_of(text), at, end);
        uint64_t id;

        if (*word.text == '0' || text_to_u64(word.text, &id) < 0 || id > INT_MAX)
            return ERROR_AT(&cli->error, word, "%s takes ids, as in 1234,1240, not '%s'", option,
                            word.text);
        if (!pids_contain(ids, (pid_t)id))
            VEC_ADD(&cli->arena, ids, (pid_t)id);
        at = end + strspn(text + end, separators);
    } while (text[at]);
    return 0;
}

int option_check_rules(struct cli *cli, const struct option_rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rules[i].is_broken)
            return ERROR(&cli->error, EINVAL, "%s", rules[i].message);
    return 0;
}
