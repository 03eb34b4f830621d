#include "result/trend.h"

#include <string.h>

static void halve(struct trend *trend)
{
    for (size_t i = 0; i < TREND_BUCKETS / 2; i++) {
        trend->buckets[i].sum = trend->buckets[2 * i].sum + trend->buckets[2 * i + 1].sum;
        trend->buckets[i].known = trend->buckets[2 * i].known + trend->buckets[2 * i + 1].known;
    }
    memset(&trend->buckets[TREND_BUCKETS / 2], 0, sizeof(trend->buckets) / 2);
    trend->doublings++;
}

void trend_add(struct trend *trend, const struct value *value)
{
    if (trend->ticks >> trend->doublings == TREND_BUCKETS)
        halve(trend);

    size_t at = trend->ticks++ >> trend->doublings;
    if (!value->reason.cause) {
        trend->buckets[at].sum += number_to_double(value->number);
        trend->buckets[at].known++;
    }
}

size_t trend_length(const struct trend *trend)
{
    return trend->ticks ? ((trend->ticks - 1) >> trend->doublings) + 1 : 0;
}

bool trend_at(const struct trend *trend, size_t bucket, double *mean)
{
    if (!trend->buckets[bucket].known)
        return false;
    *mean = trend->buckets[bucket].sum / (double)trend->buckets[bucket].known;
    return true;
}
