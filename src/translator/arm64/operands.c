#include "translator/arm64/operands.h"

const uint32_t *commit_place;

static size_t home_of(enum reg reg)
{
    return CPU_OFFSET(regs) + reg * sizeof(uint64_t);
}

static bool is_loaded(enum reg reg)
{
    return (reg == X16 || reg == X17) && *content_of(reg) == CONTENT_PROGRAM;
}

/* The real register has the program's value now, or no longer has. */
static void note_loaded(enum reg reg, bool has_value)
{
    if ((reg == X16 || reg == X17) && (has_value || is_loaded(reg)))
        *content_of(reg) = has_value ? CONTENT_PROGRAM : CONTENT_UNKNOWN;
}

enum reg operand_read(enum reg reg, enum reg scratch)
{
    if (!is_reserved(reg))
        return reg;
    if (reg != scratch || !is_loaded(reg))
        emit_load(scratch, X18, home_of(reg));
    note_loaded(scratch, reg == scratch);
    return scratch;
}

void operand_write(enum reg reg, enum reg from)
{
    if (is_reserved(reg))
        emit_store(from, X18, home_of(reg));
    else if (reg != ZR)
        emit_move(reg, from);
    note_loaded(reg, reg == from);
}

void operand_write_constant(enum reg reg, uint64_t value)
{
    enum reg real = reg == X18 ? X17 : reg;

    if (reg == ZR)
        return;
    emit_constant(real, value);
    operand_write(reg, real);
}

uint32_t operands_borrow(const struct instruction *in, unsigned count)
{
    uint32_t borrowed = 0;

    for (; count; count--) {
        enum reg reg = (unsigned)__builtin_ctz(~(instruction_registers(in) | borrowed));

        emit_store(reg, X18, home_of(reg));
        borrowed |= register_bit(reg);
    }
    if (borrowed) {
        emit_constant(X17, borrowed);
        emit_store(X17, X18, CPU_OFFSET(borrowed));
    }
    return borrowed;
}

void operands_give_back(uint32_t borrowed)
{
    for (uint32_t rest = borrowed; rest; rest &= rest - 1)
        emit_load((unsigned)__builtin_ctz(rest), X18, home_of((unsigned)__builtin_ctz(rest)));
    if (borrowed)
        emit_store(ZR, X18, CPU_OFFSET(borrowed));
}

/* The instruction stays as it is. While x18 is the program's, `thread` stands in for it. */
static void emit_with_reserved(const struct instruction *in, uint32_t named, enum reg thread)
{
    uint32_t written = in->writes | (in->access.moves_base ? register_bit(in->access.base) : 0);

    emit_move(thread, X18);
    for (enum reg reg = X16; reg <= X18; reg++)
        if (named & register_bit(reg) && !is_loaded(reg))
            emit_load(reg, thread, home_of(reg));
    commit_next();
    emit(in->word);
    for (enum reg reg = X16; reg <= X18; reg++) {
        if (written & register_bit(reg))
            emit_store(reg, thread, home_of(reg));
        if (named & register_bit(reg))
            note_loaded(reg, true);
    }
    emit_move(X18, thread);
}

void operands_emit_copy(const struct instruction *in)
{
    uint32_t named = instruction_registers(in) & RESERVED_REGISTERS;

    if (!named) {
        commit_next();
        emit(in->word);
    } else if (!(named & register_bit(X18))) {
        emit_with_reserved(in, named, X18);
    } else if (named != RESERVED_REGISTERS) {
        emit_with_reserved(in, named, named & register_bit(X17) ? X16 : X17);
    } else {
        uint32_t borrowed = operands_borrow(in, 1);

        emit_with_reserved(in, named, (unsigned)__builtin_ctz(borrowed));
        operands_give_back(borrowed);
    }
}
