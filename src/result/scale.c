#include "result/scale.h"

#include <sys/param.h>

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

/*
 * A task that runs between the reads of a clock and of its counter hides the time that the counter
 * has missed, which then appears at the next read. A task that exits loses its counter a moment
 * before its clock. Neither must pass for multiplexing.
 */
struct reading scale_next_interval(struct reading *before, struct reading total)
{
    if (total.is_timed_apart && before->enabled > before->running)
        total.enabled = MAX(total.enabled, total.running + before->enabled - before->running);

    struct reading interval = total;

    reading_subtract(&interval, *before);
    /* The time is carried over, so a counter that has really been lost soon shows. */
    if (!interval.running && interval.enabled <= CLOCK_SLACK_NS && ran_throughout(total)) {
        total.enabled -= interval.enabled;
        interval.enabled = 0;
    }
    *before = total;
    return interval;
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
