#include "symbols/dwarf_expression.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_OPERANDS = 16 };

bool frame_state_register(const struct frame_state *state, uint64_t number, uint64_t *value)
{
    if (number >= REGISTERS || !(state->registers.known >> number & 1))
        return false;
    *value = state->registers.values[number];
    return true;
}

bool frame_state_read(struct frame_state *state, uint64_t address, uint64_t *value)
{
    uint64_t offset = address - state->stack_address;

    if (offset > state->stack_size || state->stack_size - offset < sizeof(*value)) {
        state->ran_out |= address >= state->stack_address;
        return false;
    }
    memcpy(value, state->stack + offset, sizeof(*value));
    return true;
}

/* Computes the value of an operation that takes no operands. Returns false for any other. */
static bool value_of(const struct frame_state *state, const Dwarf_Op *op, uint64_t *value)
{
    bool is_known = true;

    *value = 0;
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
        *value = op->atom - DW_OP_lit0;
    } else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts) {
        *value = op->number;
    } else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
        is_known = frame_state_register(state, op->atom - DW_OP_breg0, value);
        *value += op->number;
    } else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
        is_known = frame_state_register(state, op->number, value);
        *value += op->atom == DW_OP_bregx ? op->number2 : 0;
    } else {
        is_known = op->atom == DW_OP_call_frame_cfa;
        *value = state->cfa;
    }
    return is_known;
}

static bool combine(uint8_t operation, uint64_t *left, uint64_t right)
{
    switch (operation) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right % 64;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    case DW_OP_drop:
        return true;
    default:
        return false;
    }
}

bool dwarf_expression_evaluate(struct frame_state *state, const struct register_rule *rule,
                               uint64_t *value)
{
    uint64_t operands[MAX_OPERANDS];
    size_t count = 0;
    bool is_address = rule->number != REGISTERS;

    for (size_t i = 0; i < rule->operation_count; i++) {
        const Dwarf_Op *op = &rule->operations[i];

        is_address &= op->atom != DW_OP_stack_value && op->atom != DW_OP_regx;
        if (op->atom == DW_OP_stack_value)
            continue;
        if (count < MAX_OPERANDS && value_of(state, op, &operands[count]))
            count++;
        else if (count && op->atom == DW_OP_plus_uconst)
            operands[count - 1] += op->number;
        else if (count > 1 && combine(op->atom, &operands[count - 2], operands[count - 1]))
            count--;
        else if (!count || op->atom != DW_OP_deref ||
                 !frame_state_read(state, operands[count - 1], &operands[count - 1]))
            return false;
    }
    if (!count)
        return false;
    *value = operands[count - 1];
    return !is_address || frame_state_read(state, *value, value);
}
