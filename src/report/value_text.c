#include "report/value_text.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/string_buffer.h"
#include "result/trend.h"
#include "sys/clock.h"

struct number_text value_number_text(struct arena *arena, const struct value *value)
{
    if (value->status == STATUS_UNAVAILABLE)
        return (struct number_text){"not counted", NULL};

    struct number_text shown = number_text_in_unit(arena, value->number, value->unit);
    if (value->match == MATCH_APPROXIMATE)
        shown.digits = arena_printf(arena, "~%s", shown.digits);
    return shown;
}

const char *value_deviation(struct arena *arena, const struct value *value)
{
    double mean = fabs(number_to_double(value->number));

    if (value->samples.count < 2)
        return NULL;

    double deviation = spread_deviation(spread_of(&value->samples));
    if (deviation == 0 || mean == 0)
        return arena_printf(arena, "± %g", deviation);
    return arena_printf(arena, deviation < mean / 1000 ? "± %.1g%%" : "± %.1f%%",
                        100 * deviation / mean);
}

struct number_text value_comment(struct arena *arena, const struct value *value, int64_t elapsed_ns)
{
    if (value->ratio_label)
        return (struct number_text){number_text_grouped(arena, number_of_real(value->ratio)),
                                    value->ratio_label};
    if (value->reason.cause || value->unit || value->is_ratio ||
        number_to_double(value->number) == 0 || elapsed_ns <= 0 ||
        source_is_simulator(value->source) || (!value->has_raw && !value->via))
        return (struct number_text){0};
    return number_text_rate(arena, number_to_double(value->number) * SECOND / (double)elapsed_ns);
}

static const char *marks_of_null(struct report_buffer *out, const struct value *value,
                                 bool footnoted)
{
    struct arena *arena = out->arena;
    const char *cause =
        footnoted ? report_note(out, reason_text(arena, value->reason)) : value->reason.cause;

    if (!value->reason.operand)
        return cause;
    return arena_printf(arena, "needs %s%s %s", value->reason.operand, footnoted ? "" : ":", cause);
}

const char *value_marks(struct report_buffer *out, const struct value *value, bool footnoted)
{
    struct arena *arena = out->arena;
    const char *marks = NULL;

    if (value->reason.cause)
        return marks_of_null(out, value, footnoted);
    if (value->status == STATUS_SCALED)
        marks = value->has_times
                    ? arena_printf(arena, "scaled from %s",
                                   number_text_share(arena, value->running, value->enabled))
                    : "an estimate";
    if (value->threshold && strcmp(value->threshold, "over") == 0)
        marks = arena_join(arena, marks, ", ", "over its threshold");
    if (value->pass)
        marks = arena_join(arena, marks, ", ", arena_printf(arena, "pass %u", value->pass));
    if (value->source == SOURCE_RUSAGE)
        marks = arena_join(arena, marks, ", ", "from rusage");
    if (source_is_simulator(value->source))
        marks = arena_join(arena, marks, ", ", source_names[value->source]);
    if (value->scope != SCOPE_ALL)
        marks = arena_join(arena, marks, ", ",
                           value->scope == SCOPE_USER ? "user mode" : "kernel mode");
    if (value->match == MATCH_APPROXIMATE)
        marks = arena_join(arena, marks, ", ", "approximate");
    if (value->via)
        marks = arena_join(arena, marks, ", ",
                           strchr(value->via, ' ') ? "by formula"
                                                   : arena_printf(arena, "via %s", value->via));
    if (!footnoted)
        return marks;
    if (value->via && value->formula &&
        (strchr(value->via, ' ') || !source_is_simulator(value->source)) &&
        (strchr(value->via, ' ') || strcmp(value->via, value->formula) != 0))
        marks = arena_join(arena, marks, " ",
                           report_note(out, arena_printf(arena, "counted as %s", value->formula)));
    VEC_FOR (note, &value->notes)
        marks = arena_join(arena, marks, " ", report_note(out, *note));
    return marks;
}

const char *value_sparkline(struct arena *arena, const struct trend *trend)
{
    static const char bars[][4] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t steps = ARRAY_SIZE(bars);
    size_t length = trend_length(trend);
    struct string_buffer line = {0};
    double highest = 0;
    double mean;

    for (size_t i = 0; i < length; i++)
        if (trend_at(trend, i, &mean) && mean > highest)
            highest = mean;
    for (size_t i = 0; i < length; i++) {
        const char *bar = " ";

        if (trend_at(trend, i, &mean))
            bar = bars[mean > 0 ? (size_t)(1 + MIN(mean / highest, 1) * (double)(steps - 2)) : 0];
        string_buffer_put(arena, &line, bar);
    }
    return line.text;
}
