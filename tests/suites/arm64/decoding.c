/* Prints what the decoder makes of each word of its input, whose first is at the address 0. */
#include <inttypes.h>
#include <stdio.h>

#include "translator/arm64/decode.h"

static const char *treatment(const struct instruction *in)
{
    static const char *const flows[FLOWS] = {NULL,   "copied",        "conditional",   "jump",
                                             "call", "indirect-jump", "indirect-call", "return"};

    switch (in->kind) {
    case KIND_UNKNOWN:
    case KIND_SCALABLE:
        return "refused";
    case KIND_ADDRESS:
    case KIND_LOAD_LITERAL:
        return "relative";
    case KIND_LOAD_EXCLUSIVE:
    case KIND_STORE_EXCLUSIVE:
    case KIND_CLEAR_EXCLUSIVE:
        return "exclusive";
    case KIND_SYSCALL:
        return "syscall";
    default:
        return flows[instruction_types[in->type].flow];
    }
}

int main(void)
{
    uint32_t word;

    for (uint64_t pc = 0; fread(&word, sizeof(word), 1, stdin) == 1; pc += sizeof(word)) {
        struct instruction in = decode(pc, word);
        const struct instruction_type *type = &instruction_types[in.type];
        const struct memory_access *access = &in.access;

        printf("%s %" PRIu64 " %u %u %d %d %u %u %u %d %d %u\n", treatment(&in), in.target,
               instruction_registers(&in),
               in.writes | (access->moves_base ? register_bit(access->base) : 0), type->loads,
               type->stores, access->size, access->base, access->index, access->shift,
               access->offset, type->operations);
    }
    return 0;
}
