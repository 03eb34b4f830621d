#include "frameworks/findings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static size_t *position_of(struct findings *f, const char *name)
{
    return map_value(map_entry(f->arena, &f->positions, name, strlen(name), sizeof(size_t)));
}

size_t findings_add(struct findings *f, const char *name, uint64_t iterations)
{
    const char *unique = name;
    size_t *position;

    for (unsigned number = 2; (position = position_of(f, unique)) && *position && !f->arena->failed;
         number++)
        unique = arena_printf(f->arena, "%s #%u", name, number);
    if (!position ||
        !VEC_ADD(f->arena, &f->benchmarks, (struct found_benchmark){unique, iterations}))
        return 0;
    *position = f->benchmarks.count;
    return *position - 1;
}

const char *findings_output_after(const struct findings *f, const struct segment *segment)
{
    return f->output + MIN(segment->output_offset, f->output_size);
}

static size_t add_dump(struct findings *f, const char *name)
{
    const size_t *position = position_of(f, name);

    if (!position || !*position)
        return findings_add(f, name, 1);
    f->benchmarks.items[*position - 1].iterations++;
    return *position - 1;
}

/* The text is ITERATIONS/FUNCTION/NAME. */
static size_t add_report(struct findings *f, const char *text)
{
    char *function;
    uint64_t iterations = strtoull(text, &function, 10);
    size_t length = strcspn(function += *function != '\0', "/");
    size_t benchmark = findings_add(f, function + length + (function[length] != '\0'),
                                    MAX(MIN(iterations, INT32_MAX), 1));

    if (length && !f->arena->failed)
        f->benchmarks.items[benchmark].function = arena_copy(f->arena, function, length);
    return benchmark;
}

/* The overhead is measured right before a benchmark, whose start then leaves one more mark. */
static void take_off_overhead(const struct findings *f, struct segment *dump)
{
    for (struct segment *each = dump; each-- > f->segments.list.items;) {
        if (each->pid != dump->pid || each->mark == SIM_MARK_ZERO)
            continue;
        if (each->mark == SIM_MARK_OVERHEAD)
            segment_give(each, dump->benchmark, -1);
        return;
    }
}

int findings_gather_dumps(struct findings *f, struct error *error)
{
    static const char metadata[] = "Metadata: "; /* CodSpeed names its own version so. */
    unsigned unnamed = 0;

    (void)error;
    VEC_FOR (segment, &f->segments.list) {
        const char *name = segment->text;

        if (segment->mark == SIM_MARK_REPORT) {
            segment_give(segment, add_report(f, name), 1);
            take_off_overhead(f, segment);
        }
        if (segment->mark != SIM_MARK_DUMP || strncmp(name, metadata, strlen(metadata)) == 0)
            continue;
        if (!*name)
            name = arena_printf(f->arena, "dump %u", ++unnamed);
        segment_give(segment, add_dump(f, name), 1);
    }
    return 0;
}
