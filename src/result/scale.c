#include "result/scale.h"

/*
 * Two descriptors are stamped moments apart at each context switch. Multiplexing never
 * takes as little as this.
 */
enum { CLOCK_SLACK_PERCENT = 1, CLOCK_SLACK_NS = 100000 };

/* count * enabled does not fit 64 bits after a few seconds. */
static uint64_t scaled(uint64_t count, uint64_t enabled, uint64_t running)
{
    long double estimate = (long double)count * (long double)enabled / (long double)running + 0.5L;

    return estimate >= (long double)UINT64_MAX ? UINT64_MAX : (uint64_t)estimate;
}

static bool ran_throughout(struct reading reading)
{
    uint64_t missed = reading.enabled - reading.running;

    if (reading.running >= reading.enabled)
        return true;
    return reading.is_timed_apart && reading.running &&
           (missed <= CLOCK_SLACK_NS || missed <= reading.enabled / 100 * CLOCK_SLACK_PERCENT);
}

struct estimate scale_readings(const struct reading *readings, size_t count, size_t stride)
{
    struct estimate estimate = {0};
    uint64_t starved_ns = 0;

    for (size_t i = 0; i < count; i++) {
        struct reading reading = readings[i * stride];

        if (!reading.is_present)
            continue;
        if (ran_throughout(reading)) {
            reading.enabled = reading.running;
            estimate.count += reading.count;
        } else if (reading.running) {
            estimate.count += scaled(reading.count, reading.enabled, reading.running);
        } else {
            starved_ns += reading.enabled;
        }
        reading_add(&estimate.sum, reading);
    }

    /* Rows where it never ran are taken to be like the others. */
    estimate.is_scaled = estimate.sum.running < estimate.sum.enabled;
    estimate.is_starved = starved_ns && !estimate.sum.running;
    if (starved_ns && estimate.sum.running)
        estimate.count =
            scaled(estimate.count, estimate.sum.enabled, estimate.sum.enabled - starved_ns);
    return estimate;
}

struct estimate scale_counter(const struct reading_table *readings, const struct counter *counter,
                              size_t first, size_t end)
{
    return scale_readings(reading_table_cell(readings, first, counter->index), end - first,
                          readings->columns);
}
