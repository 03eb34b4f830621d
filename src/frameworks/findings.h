/* What a run of a framework has left, and the benchmarks that are found in that. */
#pragma once

#include "simulate/segments.h"

struct found_benchmark {
    const char *name;
    uint64_t iterations;
    const char *function; /* The one that a plug-in has called, or NULL. */
};

struct findings {
    struct arena *arena;
    struct segments segments;
    const char *output; /* The command's standard output, with a space for each zero byte. */
    size_t output_size;

    VEC(struct found_benchmark) benchmarks;
    struct map positions; /* From a benchmark's name to 1 + its position. */
};

/* Adds a benchmark, and returns its position. A name that is taken gets a number after it. */
size_t findings_add(struct findings *findings, const char *name, uint64_t iterations);

/* Returns the output from where it stood at the segment's mark. */
const char *findings_output_after(const struct findings *findings, const struct segment *segment);

/*
 * Gathers benchmarks that are named by their dumps, as with Callgrind's requests. The dumps of one
 * name are its iterations. A plug-in's report is a dump that has the number of those too.
 */
int findings_gather_dumps(struct findings *findings, struct error *error);

static inline void segment_give(struct segment *segment, size_t benchmark, int weight)
{
    segment->benchmark = benchmark;
    segment->weight = weight;
}
