#include "run/simulator_data.h"

#include <string.h>
#include <sys/param.h>

#include "simulate/launch.h"
#include "simulate/variables.h"

/* So many frames of an allocation's stack are kept to name it. */
enum { NAMING_DEPTH = 32 };

bool simulator_has_data_for(const term_vec *terms)
{
    VEC_FOR (term, terms)
        if (!(SIM_BIT(term->counter->encoding.config) & SIM_DATA_BITS) || term->weight < 0)
            return false;
    return true;
}

static void describe_origin(struct heap_reader *h, uint32_t path, struct data_piece *piece)
{
    struct frame frames[MAX_FRAMES + 1];
    size_t depth = MIN(heap_reader_frames(h, path, frames), NAMING_DEPTH);
    uint32_t *stack = arena_array(h->recording->arena, depth, sizeof(*stack));

    for (size_t i = 0; stack && i < depth; i++)
        piece->depth += stacks_frame_id(&h->recording->stacks, frames[i], &stack[piece->depth]);
    piece->stack = stack;
}

static const struct data_piece *piece_of(struct heap_reader *h, struct map *pieces,
                                         const struct sim_touch *touch)
{
    const uint64_t key[] = {touch->kind, touch->place, touch->offset};
    struct data_piece **piece = MAP_GET(&h->scratch, pieces, key, struct data_piece *);
    struct arena *arena = h->recording->arena;

    if (!piece || *piece || !(*piece = ARENA_NEW(arena, struct data_piece)))
        return piece ? *piece : NULL;
    (*piece)->kind = touch->kind;
    if (touch->kind == SIM_DATA_HEAP || touch->kind == SIM_DATA_MAPPING)
        describe_origin(h, touch->place, *piece);
    if (touch->kind == SIM_DATA_VARIABLE) {
        struct binary *binary = code_reader_frame(&h->reader, touch->place, 0).binary;

        (*piece)->name = binary ? variable_name(arena, binary, touch->offset) : "";
        (*piece)->file = binary ? binary->name : NULL;
    }
    return *piece;
}

void simulator_read_touches(struct heap_reader *h, const term_vec *terms)
{
    struct recording *r = h->recording;
    struct map pieces = {0};
    struct sim_touch touch;

    for (h->reader.offset = 0; code_reader_next(&h->reader, SIM_TOUCH);) {
        uint64_t counts[SIM_QUANTITIES] = {0};

        memcpy(&touch, h->reader.entry.payload, sizeof(touch));
        if (touch.quantity >= SIM_QUANTITIES || touch.kind >= SIM_DATA_KINDS || !touch.amount ||
            touch.amount > INT64_MAX >> 8)
            continue;
        counts[touch.quantity] = touch.amount;

        const struct data_piece *piece = piece_of(h, &pieces, &touch);
        uint32_t location;
        if (!piece || !stacks_frame_id(&r->stacks, h->reader.frame, &location))
            return;
        for (size_t i = 0; i < r->plan->outputs.count; i++) {
            int64_t amount =
                simulator_has_data_for(&terms[i]) ? simulation_weigh(&terms[i], counts) : 0;

            if (amount > 0)
                VEC_ADD(r->arena, &r->touches,
                        (struct data_touch){piece, i, location, (uint64_t)amount, touch.line,
                                            touch.line_in_data, touch.bytes_of_line});
        }
    }
}
