/* Keeps the course of a value over any number of ticks, in constant memory, for a sparkline. */
#pragma once

#include "result/result.h"

enum { TREND_BUCKETS = 32 };

struct trend {
    struct {
        double sum;
        unsigned long known; /* How many of its ticks had a value. */
    } buckets[TREND_BUCKETS];
    unsigned long ticks;
    unsigned doublings; /* A bucket holds 1 << doublings ticks. */
};

void trend_add(struct trend *trend, const struct value *value);

size_t trend_length(const struct trend *trend);

/* Sets `mean` to that of a bucket's ticks. Returns false if none had a value. */
bool trend_at(const struct trend *trend, size_t bucket, double *mean);
