#include "analyze/merge_samples.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MIN_BLOCK = 4, MAX_BLOCK = 256 };

/* A growing array would leave each of its earlier copies behind in the arena. */
struct sample_block {
    struct sample_block *next;
    uint32_t count, capacity;
    float distances[];
};

static void add_distance(struct arena *arena, struct merge_samples *samples, float distance)
{
    struct sample_block *block = samples->blocks;

    if (!block || block->count == block->capacity) {
        size_t capacity = MIN(MAX(samples->count, MIN_BLOCK), MAX_BLOCK);

        block = arena_array(arena, 1, sizeof(*block) + capacity * sizeof(float));
        if (!block)
            return;
        block->next = samples->blocks;
        block->capacity = (uint32_t)capacity;
        samples->blocks = block;
    }
    block->distances[block->count++] = distance;
}

void samples_add(struct arena *arena, struct merge_samples *samples, struct number number,
                 size_t origin)
{
    if (!samples->count)
        samples->first = number_to_double(number);
    if (!samples->count || number_is_less(number, samples->min)) {
        samples->min = number;
        samples->min_origin = origin;
    }
    if (!samples->count || number_is_less(samples->max, number)) {
        samples->max = number;
        samples->max_origin = origin;
    }
    samples->is_sum_too_large |= !number_apply('+', samples->sum, number, &samples->sum);
    add_distance(arena, samples, (float)(number_to_double(number) - samples->first));
    samples->count++;
}

struct number samples_mean(const struct merge_samples *samples)
{
    int64_t count = (int64_t)samples->count;

    if (!samples->sum.is_real && samples->sum.integer % count == 0)
        return (struct number){.integer = samples->sum.integer / count};
    /* Rounding in the sum must not take the mean outside the samples. */
    double mean = number_to_double(samples->sum) / (double)count;
    return number_of_real(
        MIN(MAX(mean, number_to_double(samples->min)), number_to_double(samples->max)));
}

static int by_size(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

bool samples_outlier_is_max(struct arena *arena, const struct merge_samples *samples)
{
    float *sorted = malloc(samples->count * sizeof(float));
    size_t count = 0;

    arena->failed |= !sorted;
    if (arena->failed) {
        free(sorted);
        return true;
    }
    for (const struct sample_block *block = samples->blocks; block; block = block->next) {
        memcpy(sorted + count, block->distances, block->count * sizeof(float));
        count += block->count;
    }
    qsort(sorted, count, sizeof(float), by_size);

    bool is_max = !count || (double)sorted[0] + sorted[count - 1] >=
                                (double)sorted[(count - 1) / 2] + sorted[count / 2];
    free(sorted);
    return is_max;
}
