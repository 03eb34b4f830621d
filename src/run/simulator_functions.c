#include "run/simulator_functions.h"

#include <string.h>

#include "plan/simulate.h"
#include "result/compute.h"
#include "run/path_functions.h"
#include "run/simulator_values.h"
#include "simulate/code_reader.h"
#include "symbols/function_entries.h"
#include "symbols/names.h"

struct function_key {
    const struct binary *binary;
    uint64_t start;
    size_t benchmark;
};

/* Generated code lies at other addresses in each run, so it is told apart only by name. */
static struct function_sum *sum_of_generated(struct arena *arena, struct map *functions,
                                             struct frame frame, size_t benchmark)
{
    struct binary *binary = frame.binary;
    struct symbol symbol = binary->kind == BINARY_JIT ? frame_function(frame) : (struct symbol){0};
    struct function_key key = {symbol.name ? binary : NULL, symbol.name ? symbol.start : 0,
                               benchmark};
    struct function_sum *sum = MAP_GET(binary->arena, functions, key, struct function_sum);

    if (!sum || sum->name)
        return sum;

    const char *name = frame_script_function(arena, frame).name;
    *sum = (struct function_sum){name ? name : "[generated code]", .benchmark = benchmark};
    return sum;
}

static struct function_sum *sum_of(struct arena *arena, struct map *functions, struct frame frame,
                                   size_t benchmark)
{
    struct binary *binary = frame.binary;

    if (binary->kind != BINARY_FILE && binary->kind != BINARY_VDSO)
        return sum_of_generated(arena, functions, frame, benchmark);

    bool has_names = binary->elf || binary_is_readable(binary);
    struct symbol symbol = has_names ? frame_function(frame) : (struct symbol){0};
    struct function_key key = {binary, symbol.start, benchmark};
    struct function_sum *sum = MAP_GET(binary->arena, functions, key, struct function_sum);

    if (!sum || sum->name)
        return sum;
    sum->benchmark = benchmark;
    sum->file = arena_keep(arena, binary->name);
    if (has_names)
        sum->name = arena_keep(arena, symbol_name(binary, symbol));
    else
        sum->name = basename(sum->file);
    return sum;
}

function_sum_vec simulator_sum_functions(struct arena *arena, const struct simulation *simulation,
                                         const struct segments *segments)
{
    struct arena scratch = {0};
    struct address_spaces spaces;
    struct code_reader reader = {simulation->journal, &spaces, .began = simulation->ended};
    struct map functions = {0};
    function_sum_vec sums = {0};

    /* A file's time comes from a coarser clock, which can lag. */
    address_spaces_open(&spaces, &scratch, simulation->began.tv_sec - 1);
    while (code_reader_next(&reader, SIM_SITE)) {
        const struct segment *segment = segment_of_record(segments, reader.offset);
        struct function_sum *sum = segment && segment->weight
                                       ? sum_of(arena, &functions, reader.frame, segment->benchmark)
                                       : NULL;

        for (uint64_t rest = reader.entry.head.quantities; sum && rest; rest &= rest - 1)
            sum->counts[__builtin_ctzll(rest)] +=
                (uint64_t)segment->weight * reader.entry.counts[__builtin_ctzll(rest)];
    }
    VEC_FOR (entry, &functions.entries)
        VEC_ADD(arena, &sums, *(const struct function_sum *)(*entry)->value);
    address_spaces_close(&spaces);
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return sums;
}

void simulator_add_functions(struct arena *arena, const struct simulation *simulation,
                             function_sum_vec sums, struct counts *counts)
{
    for (size_t i = 0; i < counts->values.count && !arena->failed; i++) {
        const struct value *total = &counts->values.items[i];
        term_vec terms = {0};

        if (total->reason.cause || !source_is_simulator(total->source) ||
            !linear_terms(arena, &simulation->plan->outputs.items[i].expression, &terms))
            continue;
        VEC_FOR (sum, &sums) {
            struct function_count function = {sum->name, sum->file,
                                              simulation_weigh(&terms, sum->counts)};

            add_for_one_iteration(arena, counts, (struct path_sum){function, sum->benchmark},
                                  &value_in_benchmark(counts, sum->benchmark, i)->functions);
        }
    }
}

void simulator_mark_approximate(struct arena *arena, const struct simulation *simulation,
                                const struct output *output, struct value *value)
{
    value_mark_approximate(arena, value, simulation->approximation);
    if (simulate_quantities_of(&output->expression) & SIM_HEAP_BITS)
        value_mark_approximate(arena, value, simulation->heap.approximation);
    VEC_FOR (counter, &simulation->server.called)
        if (simulate_quantities_of(&output->expression) & simulation->inlined_calls &
            SIM_BIT((*counter)->encoding.config))
            value_mark_approximate(arena, value,
                                   function_inlined_note(arena, (*counter)->call->function));
}
