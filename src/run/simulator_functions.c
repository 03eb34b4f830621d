#include "run/simulator_functions.h"

#include <string.h>

#include "plan/simulate.h"
#include "result/compute.h"
#include "simulate/code_reader.h"
#include "symbols/names.h"

struct function_sums {
    const char *name, *file;
    uint64_t counts[SIM_QUANTITIES];
};

/* Generated code lies at other addresses in each run, so all of it is one function. */
static struct function_sums *sums_of(struct arena *arena, struct map *functions, struct frame frame)
{
    struct binary *binary = frame.binary;
    bool has_file = binary->kind == BINARY_FILE || binary->kind == BINARY_VDSO;
    bool has_names = has_file && (binary->elf || binary_is_readable(binary));
    struct symbol symbol = has_names ? frame_function(frame) : (struct symbol){0};
    struct frame key = {has_file ? binary : NULL, symbol.start};
    struct function_sums *sums = MAP_GET(binary->arena, functions, key, struct function_sums);

    if (!sums || sums->name)
        return sums;
    sums->file = has_file ? arena_keep(arena, binary->name) : NULL;
    if (has_names)
        sums->name = arena_keep(arena, symbol_name(binary, symbol));
    else
        sums->name = has_file ? basename(sums->file) : "[generated code]";
    return sums;
}

static void add_to_value(struct arena *arena, const struct map *functions,
                         const struct output *output, struct value *value)
{
    term_vec terms = {0};

    if (value->reason.cause || !source_is_simulator(value->source) ||
        !linear_terms(arena, &output->expression, &terms))
        return;
    VEC_FOR (entry, &functions->entries) {
        const struct function_sums *sums = (*entry)->value;
        int64_t count = simulation_weigh(&terms, sums->counts);

        if (count > 0)
            VEC_ADD(arena, &value->functions,
                    (struct function_count){sums->name, sums->file, count});
    }
}

void simulator_add_functions(struct arena *arena, const struct simulation *simulation,
                             value_vec *totals)
{
    struct arena scratch = {0};
    struct address_spaces spaces;
    struct code_reader reader = {simulation->journal, &spaces, .began = simulation->ended};
    struct map functions = {0};

    address_spaces_open(&spaces, &scratch, simulation->ended.tv_sec);
    while (code_reader_next(&reader, SIM_SITE)) {
        struct function_sums *sums = sums_of(arena, &functions, reader.frame);

        for (uint64_t rest = reader.entry.head.quantities; sums && rest; rest &= rest - 1)
            sums->counts[__builtin_ctzll(rest)] += reader.entry.counts[__builtin_ctzll(rest)];
    }
    for (size_t i = 0; i < totals->count; i++)
        add_to_value(arena, &functions, &simulation->plan->outputs.items[i], &totals->items[i]);
    address_spaces_close(&spaces);
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}

static void mark_approximate(struct arena *arena, struct value *value, const char *why)
{
    if (!why || value->reason.cause)
        return;
    value->match = MATCH_APPROXIMATE;
    value_add_note(arena, value, why);
}

void simulator_mark_approximate(struct arena *arena, const struct simulation *simulation,
                                const struct output *output, struct value *value)
{
    mark_approximate(arena, value, simulation->approximation);
    if (simulate_quantities_of(&output->expression) & SIM_HEAP_BITS)
        mark_approximate(arena, value, simulation->heap.approximation);
}
