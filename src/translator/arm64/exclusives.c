#include "translator/arm64/exclusives.h"

#include "translator/arm64/operands.h"

enum { LOADS = 1 << 22, IS_PAIR = 1 << 21, ORDERS = 1 << 15 };

#define SECOND_VALUE (CPU_OFFSET(exclusive_values) + sizeof(uint64_t))

static uint32_t with_registers(uint32_t word, enum reg status, enum reg first, enum reg second,
                               enum reg address)
{
    word = with_field(with_field(word, FIELD_M, status), FIELD_D, first);
    return with_field(with_field(word, FIELD_A, word & IS_PAIR ? second : ZR), FIELD_N, address);
}

/* It loads into the scratch registers, since the program's can be the zero register. */
void exclusives_emit_load(const struct instruction *in)
{
    emit_add(X17, operand_read(in->access.base, X17), 0);
    emit_store(X17, X18, CPU_OFFSET(exclusive_address));
    commit_next();
    emit(with_registers(in->word, ZR, X17, X16, X17));
    forget_scratch();
    emit_store(X17, X18, CPU_OFFSET(exclusive_values));
    operand_write(field_of(in->word, FIELD_D), X17);
    if (in->word & IS_PAIR) {
        emit_store(X16, X18, SECOND_VALUE);
        operand_write(field_of(in->word, FIELD_A), X16);
    }
}

static enum reg take(uint32_t *spare)
{
    enum reg reg = (unsigned)__builtin_ctz(*spare);

    *spare &= *spare - 1;
    return reg;
}

static enum reg read_field(uint32_t word, enum field field, uint32_t *spare)
{
    enum reg reg = field_of(word, field);

    return is_reserved(reg) ? operand_read(reg, take(spare)) : reg;
}

/* Leaves 0 in x17 if it has stored, and otherwise 1. */
static void emit_compare_and_swap(uint32_t word, uint32_t spare)
{
    bool is_pair = word & IS_PAIR;
    enum reg address = read_field(word, FIELD_N, &spare), first = read_field(word, FIELD_D, &spare);
    enum reg second = is_pair ? read_field(word, FIELD_A, &spare) : ZR;
    enum reg expected = is_pair ? take(&spare) : ZR, found = is_pair ? take(&spare) : ZR;

    emit_add(X17, address, 0);
    emit_load(X16, X18, CPU_OFFSET(exclusive_address));
    emit_subtract(X17, X17, X16);

    uint32_t *when_elsewhere = emit_branch(OP_IF_NOT_ZERO | X17);
    emit_load(X16, X18, CPU_OFFSET(exclusive_values));
    if (is_pair)
        emit_load(expected, X18, SECOND_VALUE);

    const uint32_t *again = emit_place();
    emit(with_registers((word | LOADS) & ~(uint32_t)ORDERS, ZR, X17, found, address));
    emit_subtract(X17, X17, X16);
    if (is_pair) {
        emit_subtract(found, found, expected);
        emit_or(X17, X17, found);
    }

    uint32_t *when_changed = emit_branch(OP_IF_NOT_ZERO | X17);
    commit_next();
    emit(with_registers(word, X17, first, second, address));
    emit_aim(emit_branch(OP_IF_NOT_ZERO | X17), again);

    uint32_t *when_stored = emit_branch(OP_JUMP);
    land_here(when_elsewhere);
    land_here(when_changed);
    emit_constant(X17, 1);
    land_here(when_stored);
}

void exclusives_emit_store(const struct instruction *in)
{
    unsigned needed = is_reserved(in->access.base) + is_reserved(field_of(in->word, FIELD_D));

    if (in->word & IS_PAIR)
        needed += 2 + is_reserved(field_of(in->word, FIELD_A));

    uint32_t borrowed = operands_borrow(in, needed);

    emit_compare_and_swap(in->word, borrowed);
    exclusives_emit_clear();
    operands_give_back(borrowed);
    operand_write(field_of(in->word, FIELD_M), X17);
}

void exclusives_emit_clear(void)
{
    emit_store(ZR, X18, CPU_OFFSET(exclusive_address));
}
