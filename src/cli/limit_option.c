#include "cli/limit_option.h"

#include <string.h>

#include "cli/option_values.h"
#include "format/print_error.h"

static void warn_if_replaced(const char *text, const struct limit *limit, const limit_vec *limits,
                             size_t first_given)
{
    const struct limit *earlier = limits_find(limits, limit->name.text);

    if (!earlier || (size_t)(earlier - limits->items) < first_given ||
        (earlier->is_none == limit->is_none && earlier->share == limit->share))
        return;
    print_notice("--max-increase is given twice for %s; using '%s'",
                 limit->name.text ? limit->name.text : "all events", text);
}

int option_limit(struct cli *cli, const char *text, limit_vec *limits, size_t first_given)
{
    /* An event's name may hold '=' itself, so the limit begins after the last one. */
    const char *equals = strrchr(text, '=');
    size_t start = equals ? (size_t)(equals - text) + 1 : 0;
    struct word amount = word_slice(&cli->arena, word_of(text), start, strlen(text));
    struct limit limit = {.is_none = name_equal(amount.text, "none")};
    int rc = limit.is_none ? 0 : option_percent(cli, "--max-increase", amount, &limit.share);

    if (rc < 0)
        return rc;
    if (equals)
        limit.name = word_slice(&cli->arena, word_of(text), 0, start - 1);
    warn_if_replaced(text, &limit, limits, first_given);
    VEC_ADD(&cli->arena, limits, limit);
    return 0;
}
