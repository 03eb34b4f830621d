#include "translator/x86/decode.h"

enum { OPCODE_INT = 0xcd, OPCODE_NOP = 0x90, INT_SYSCALL = -0x80 };

struct prefixes {
    unsigned repeat;
    bool has_66;
};

static int64_t signed_at(const uint8_t *at, unsigned size)
{
    unsigned unused = (64 - 8 * size) % 64;
    int64_t value;

    __builtin_memcpy(&value, at, sizeof(value));
    return (int64_t)((uint64_t)value << unused) >> unused & -(int64_t)(size != 0);
}

static const bool is_legacy_prefix[256] = {
    [0x26] = true,      [0x2e] = true,
    [0x36] = true,      [0x3e] = true, /* segments that do nothing */
    [PREFIX_FS] = true, [PREFIX_GS] = true,
    [0x66] = true,      [PREFIX_SHORT_ADDRESS] = true,
    [0xf0] = true,      [0xf2] = true,
    [0xf3] = true, /* lock and the repeats */
};

static bool is_rex(uint8_t byte)
{
    return byte >> 4 == 4;
}

/* REX counts only directly before the opcode. It is too common to be worth a branch. */
static const uint8_t *take_prefixes(struct instruction *in, struct prefixes *prefixes)
{
    const uint8_t *at = in->bytes;

    for (; at < in->bytes + MAX_LENGTH - 1; at++) {
        bool has_rex = is_rex(*at);

        in->rex = *at & 15 & -has_rex;
        at += has_rex;
        if (is_rex(*at)) {
            at--;
            continue;
        }
        if (!is_legacy_prefix[*at])
            break;
        if (*at == 0x66)
            prefixes->has_66 = true;
        else if (*at == 0xf3 || *at == 0xf2)
            prefixes->repeat = *at == 0xf3 ? 1 : 2;
        else if (*at == PREFIX_FS || *at == PREFIX_GS)
            in->address.segment = *at;
        else if (*at == PREFIX_SHORT_ADDRESS)
            in->address.is_short = true;
        in->rex = 0;
    }
    return at;
}

/* VEX, XOP and EVEX store R, X, B and vvvv inverted. Returns the slot, or SLOTS for none. */
static unsigned take_vector_prefix(struct instruction *in, const uint8_t **cursor)
{
    const uint8_t *at = *cursor;
    unsigned last = at[*at == 0xc5 ? 1 : 2], pp = last & 3, w = last >> 7;

    in->registers = 1 << (~last >> 3 & 15);
    if (*at == 0xc5) {
        in->rex = at[1] & 0x80 ? 0 : REX_R;
        *cursor += 2;
        return vex_slot(1, pp, 0, last >> 2 & 1);
    }
    in->rex = (~at[1] >> 5 & 7) | w << 3;
    if (*at != 0x62) {
        *cursor += 3;
        return (at[1] & 31) < VEX_MAPS ? vex_slot(at[1] & 31, pp, w, last >> 2 & 1) : SLOTS;
    }
    in->is_evex = true;
    in->has_high_index = !(at[3] & 8);
    *cursor += 4;
    /* APX gives these two bits to its further registers. */
    if (at[1] & 8 || !(last & 4))
        return SLOTS;
    return evex_slot(at[1] & 7, pp, w, at[3] >> 4 & 7);
}

/* Leaves the cursor at the opcode. */
static unsigned take_slot(struct instruction *in, const uint8_t **cursor)
{
    struct prefixes prefixes = {0};
    const uint8_t *at = take_prefixes(in, &prefixes);
    unsigned map = 0;

    *cursor = at;
    if (*at == 0xc4 || *at == 0xc5 || *at == 0x62 || (*at == 0x8f && (at[1] & 31) >= 8))
        return take_vector_prefix(in, cursor);
    if (*at == 0x0f) {
        map = at[1] == 0x38 ? 2 : at[1] == 0x3a ? 3 : 1;
        *cursor += map == 1 ? 1 : 2;
    }
    in->is_repeated = prefixes.repeat;
    return legacy_slot(map, prefixes.repeat, prefixes.has_66, in->rex >> 3);
}

static const uint8_t *take_modrm(struct instruction *in, const uint8_t *at)
{
    struct address *address = &in->address;
    unsigned mod = *at >> 6, base = *at & 7, high_base = in->rex & REX_B ? 8 : 0;
    unsigned size = mod == 1 ? 1 : mod == 2 ? 4 : 0;

    in->modrm_at = (uint8_t)(at - in->bytes);
    in->reg = (*at++ >> 3 & 7) | (in->rex & REX_R ? 8 : 0);
    in->registers |= 1 << in->reg;
    if (mod == 3) {
        in->rm = base | high_base;
        in->registers |= 1 << in->rm;
        return at;
    }
    in->has_address = true;
    in->is_rip_relative = mod == 0 && base == RBP;
    if (base == RSP) {
        unsigned index = (*at >> 3 & 7) | (in->rex & REX_X ? 8 : 0);

        if (index != RSP || in->traits & TRAIT_VECTOR_INDEX)
            address->index = index;
        address->shift = *at >> 6;
        base = *at++ & 7;
    }
    if (mod == 0 && base == RBP)
        size = 4;
    else
        address->base = base | high_base;
    address->displacement = signed_at(at, size);
    if (size == 1 && in->is_evex)
        address->displacement *= forms[in->form].displacement_scale;
    in->registers |= 1 << address->base | 1 << address->index;
    return at + size;
}

static const uint8_t *take_operands(struct instruction *in, const uint8_t *at, bool has_modrm)
{
    if (has_modrm)
        return take_modrm(in, at);
    if (in->traits & TRAIT_ABSOLUTE) {
        unsigned size = in->address.is_short ? 4 : 8;

        in->has_address = true;
        in->address.displacement = signed_at(at, size);
        return at + size;
    }
    /* With REX.B, nop's opcode exchanges %rax and %r8. */
    if (in->traits & TRAIT_REG_IN_OPCODE || in->opcode == OPCODE_NOP) {
        in->rm = (in->opcode & 7) | (in->rex & REX_B ? 8 : 0);
        in->registers |= 1 << in->rm | (in->opcode == OPCODE_NOP) << RAX;
    }
    return at;
}

void decode(struct instruction *in)
{
    const uint8_t *at;

    in->address = (struct address){.base = NO_REG, .index = NO_REG};
    in->reg = in->rm = NO_REG;
    in->registers = in->rex = 0;
    in->has_high_index = false;
    in->has_address = in->is_rip_relative = in->is_repeated = in->is_evex = false;

    unsigned slot = take_slot(in, &at);
    const struct form_row *row = &form_rows[slot < SLOTS ? form_slots[slot + *at] : 0];

    in->opcode = *at++;
    in->form = row->forms[column_of(*at)];

    const struct form *form = &forms[in->form];
    in->kind = form->kind;
    in->traits = form->traits;
    in->registers |= form->implied_registers;
    in->is_repeated &= (form->traits & TRAIT_STRING) != 0;
    at = take_operands(in, at, row->has_modrm);
    in->length = (uint8_t)(at + form->immediate_size - in->bytes);
    if (in->length > MAX_LENGTH) {
        in->kind = KIND_UNKNOWN;
        return;
    }
    in->immediate = signed_at(at, form->immediate_size);
    in->address.displacement += (int64_t)instruction_end(in) * in->is_rip_relative;
    if (in->address.is_short && in->address.base == NO_REG && in->address.index == NO_REG)
        in->address.displacement = (uint32_t)in->address.displacement;
    if (in->address.segment == PREFIX_GS && in->traits & (TRAIT_LOADS | TRAIT_STORES))
        in->kind = KIND_USES_GS;
    if (in->kind == KIND_TRAP && in->opcode == OPCODE_INT && in->immediate == INT_SYSCALL)
        in->kind = KIND_UNSUPPORTED;
}
