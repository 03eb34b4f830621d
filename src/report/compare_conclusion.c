/* The sentences that end the report of `hwcount compare`. */
#include <math.h>
#include <string.h>

#include "report/compare.h"
#include "report/comparison.h"
#include "result/outliers.h"

/* Returns "2.00 (95% interval: 1.98 to 2.02)", with the greater over the lesser. */
static const char *factor_text(struct arena *arena, const struct comparison *c)
{
    struct interval interval = c->interval;
    double factor = c->ratio;

    if (factor < 1) {
        factor = 1 / factor;
        interval = (struct interval){true, 1 / c->interval.high, 1 / c->interval.low};
    }

    int digits = factor < 1.1 ? 3 : 2;
    if (!isfinite(interval.high))
        return arena_printf(arena, "%.*f (95%% interval: %.*f or more)", digits, factor, digits,
                            interval.low);
    return arena_printf(arena, "%.*f (95%% interval: %.*f to %.*f)", digits, factor, digits,
                        interval.low, digits, interval.high);
}

static const char *remedy_for_doubt(struct arena *arena, const struct compare_result *compared,
                                    size_t index)
{
    if (outliers_warning(arena, &compared->results.items[0]) ||
        outliers_warning(arena, &compared->results.items[index]))
        return "Deal with the outliers first, as the warning says";
    return "Raise --budget or -r for more rounds, or --threshold to ask for less";
}

static const char *conclusion_of(struct arena *arena, const struct compare_result *compared,
                                 const struct comparison *c)
{
    const char *first = compared->names.items[0];
    const char *other = compared->names.items[c->index];
    const char *lesser = c->verdict == VERDICT_LOWER ? other : first;
    const char *greater = c->verdict == VERDICT_LOWER ? first : other;
    bool is_time = strcmp(c->event, "elapsed") == 0;

    if (c->verdict == VERDICT_SAME)
        return arena_printf(arena, "'%s' and '%s' %s%s, to within %g%% at 95%% confidence.", first,
                            other, is_time ? "are equally fast" : "are the same in ",
                            is_time ? "" : c->event, 100 * c->threshold);
    if (c->verdict == VERDICT_INCONCLUSIVE)
        return arena_printf(arena,
                            "Cannot tell whether '%s' and '%s' differ by over %g%% in %s. %s.",
                            first, other, 100 * c->threshold, is_time ? "speed" : c->event,
                            remedy_for_doubt(arena, compared, c->index));
    if (!c->has_ratio || c->ratio <= 0)
        return arena_printf(arena, "'%s' is lower than '%s' in %s.", lesser, greater, c->event);
    if (is_time)
        return arena_printf(arena, "'%s' is faster than '%s', by a factor of %s.", lesser, greater,
                            factor_text(arena, c));
    return arena_printf(arena, "'%s' is lower than '%s' in %s, by a factor of %s.", lesser, greater,
                        c->event, factor_text(arena, c));
}

/* Returns the first comparison of the command whose two values were both counted, or NULL. */
static const struct comparison *headline_of(const struct compare_result *compared, size_t index)
{
    VEC_FOR (c, &compared->comparisons)
        if (c->index == index && (c->has_ratio || c->verdict != VERDICT_INCONCLUSIVE))
            return c;
    return NULL;
}

void compare_print_conclusion(struct report_buffer *out, const struct compare_result *compared)
{
    for (size_t index = 1; index < compared->results.count; index++) {
        const struct comparison *c = headline_of(compared, index);

        if (c)
            report_wrap(out, STYLE_PLAIN, "  ", conclusion_of(out->arena, compared, c));
    }
}

void compare_print_verdict(struct report_buffer *out, const struct compare_result *compared,
                           const char *lead)
{
    static const char *const meanings[CHECK_VERDICTS] = {
        "nothing rose by more than its limit", "something rose by more than its limit",
        "too noisy to tell; raise --budget or -r, or use a wider limit"};
    struct arena *arena = out->arena;

    report_wrap(out, check_verdict_styles[compared->verdict],
                arena_printf(arena, "%s%s: ", lead, check_verdict_names[compared->verdict]),
                meanings[compared->verdict]);
    VEC_FOR (c, &compared->comparisons)
        if (c->is_judged && c->check != CHECK_PASS)
            report_wrap(out, STYLE_PLAIN, "    ",
                        arena_printf(arena, "with '%s', %s", compared->names.items[c->index],
                                     comparison_sentence(arena, c)));
}
