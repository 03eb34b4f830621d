#include "translator/x86/describe.h"

#include <stdbool.h>
#include <string.h>

#include "sys/sim_protocol.h"
#include "translator/x86/describe_dataflow.h"

/* `words` has a space before and after each. */
static bool is_among(const char *word, size_t length, const char *words)
{
    for (const char *at = words; length && (at = memmem(at, strlen(at), word, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool is_named(const ZydisDecodedInstruction *in, const char *names)
{
    const char *name = ZydisMnemonicGetString(in->mnemonic);

    return is_among(name, strlen(name), names);
}

static enum reg register_of(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

    if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64)
        return NO_REG;
    return (enum reg)ZydisRegisterGetId(whole);
}

static enum kind kind_of(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *operands)
{
    bool is_direct = in->raw.imm[0].is_relative;

    if (in->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        is_named(in, " iret iretd iretq sysenter xbegin uiret enclu "))
        return KIND_UNSUPPORTED;
    if (is_named(in, " rdgsbase wrgsbase lgs ") ||
        (in->operand_count && operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
         operands[0].reg.value == ZYDIS_REGISTER_GS &&
         operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return KIND_USES_GS;
    if (is_named(in, " ud0 ud1 ud2 hlt int int1 int3 "))
        return KIND_TRAP;
    if (is_named(in, " loop loope loopne jrcxz jecxz "))
        return KIND_LOOP;
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return is_direct ? KIND_JUMP : KIND_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? KIND_CALL : KIND_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_RET:
        return KIND_RETURN;
    case ZYDIS_MNEMONIC_SYSCALL:
        return KIND_SYSCALL;
    case ZYDIS_MNEMONIC_CPUID:
        return KIND_CPUID;
    case ZYDIS_MNEMONIC_XGETBV:
        return KIND_XGETBV;
    default:
        return is_direct ? KIND_CONDITIONAL : KIND_PLAIN;
    }
}

/* As Intel's FP_ARITH events have it: + - * /, min, max, roots, reciprocals and dot products. */
static void describe_arithmetic(const ZydisDecodedInstruction *in, struct form *form)
{
    const char *name = ZydisMnemonicGetString(in->mnemonic);
    const char *stem = name + (*name == 'v');

    if (is_named(in, " fadd faddp fiadd fsub fsubp fsubr fsubrp fisub fisubr fmul fmulp fimul fdiv "
                     "fdivp fdivr fdivrp fidiv fidivr fsqrt ")) {
        form->arithmetic = SIM_X87;
        form->operations = 1;
    }
    if (strlen(stem) < 4 || !is_among(stem + strlen(stem) - 2, 2, " ps pd ss sd "))
        return;

    const char *suffix = stem + strlen(stem) - 2;
    size_t length = strcspn(stem, "0123456789");
    if (stem + length > suffix)
        length = (size_t)(suffix - stem);

    bool is_fma = is_among(stem, length, " fmadd fmsub fnmadd fnmsub fmaddsub fmsubadd ");
    bool is_dot_product = is_among(stem, length, " dp ");
    if (!is_fma && !is_dot_product &&
        !is_among(stem, length, " add sub mul div min max sqrt rsqrt rcp hadd hsub addsub "))
        return;

    bool is_packed = suffix[0] == 'p', is_double = suffix[1] == 'd';
    unsigned bits = in->avx.vector_length ? in->avx.vector_length : 128;
    unsigned lanes = is_packed ? bits / (is_double ? 64 : 32) : 1;

    form->arithmetic = (is_packed ? SIM_PACKED_SINGLE : SIM_SCALAR_SINGLE) + is_double;
    form->operations = lanes * (is_fma || is_dot_product ? 2 : 1);
    form->traits |= is_fma ? TRAIT_FMA : 0;
}

static bool only_names_memory(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *operand)
{
    return operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
           operand->mem.type == ZYDIS_MEMOP_TYPE_MIB ||
           in->meta.category == ZYDIS_CATEGORY_WIDENOP || in->meta.category == ZYDIS_CATEGORY_NOP ||
           strstr(ZydisMnemonicGetString(in->mnemonic), "prefetch") ||
           is_named(in, " clflush clflushopt clwb cldemote ");
}

/* The letter after "gather" or "scatter" gives the size of the indices. */
static void describe_lanes(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *operand,
                           struct form *form)
{
    const char *name = ZydisMnemonicGetString(in->mnemonic);
    bool is_wide = strstr(name, "erq");
    unsigned widest = is_wide || operand->size == 64 ? 64 : 32;

    form->traits |= TRAIT_VECTOR_INDEX | (is_wide ? TRAIT_WIDE_INDEX : 0);
    form->lanes = in->avx.vector_length / widest;
}

static void describe_memory(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *operand,
                            struct form *form)
{
    bool reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    unsigned size = operand->size < 8 ? 1 : operand->size / 8;

    if (only_names_memory(in, operand))
        return;
    size = size > MAX_ACCESS_SIZE ? MAX_ACCESS_SIZE : size;
    /* Zydis takes a masked store to read the lanes that it leaves alone. */
    if (writes && in->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        reads = false;
    form->traits |= (reads ? TRAIT_LOADS : 0) | (writes ? TRAIT_STORES : 0);
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) {
        enum reg base = register_of(operand->mem.base);

        if (base != NO_REG)
            form->implied[form->implied[0].size != 0] =
                (struct implied_access){size, base, writes && !reads};
        return;
    }
    form->traits |= (reads ? TRAIT_READS_OPERAND : 0) | (writes ? TRAIT_WRITES_OPERAND : 0);
    form->operand_size = size;
    if (!(in->attributes & ZYDIS_ATTRIB_HAS_MODRM))
        form->traits |= TRAIT_ABSOLUTE;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        describe_lanes(in, operand, form);
    if (in->raw.disp.size == 8 && in->raw.disp.value)
        form->displacement_scale = operand->mem.disp.value / in->raw.disp.value;
}

static void describe_operand(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *operand,
                             struct form *form)
{
    enum reg implied = NO_REG;

    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        describe_memory(in, operand, form);
        if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
            implied = register_of(operand->mem.base);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        if (operand->encoding == ZYDIS_OPERAND_ENCODING_OPCODE)
            form->traits |= TRAIT_REG_IN_OPCODE;
        else if (operand->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
            implied = register_of(operand->reg.value);
    }
    if (implied != NO_REG)
        form->implied_registers |= 1 << implied;
}

/* What the counters may borrow just before it: the flags, or its destination. */
static void describe_results(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *first,
                             struct form *form)
{
    if (is_named(in, " add sub cmp test and or xor neg "))
        form->traits |= TRAIT_SETS_FLAGS;
    if (is_named(in, " cmp test "))
        form->traits |= TRAIT_COMPARES;
    if (is_named(in, " sub cmp test and or xor "))
        form->traits |= TRAIT_ZERO_IS_EQUAL;
    if (!is_named(in, " mov lea movzx movsx movsxd ") ||
        in->meta.category == ZYDIS_CATEGORY_SYSTEM ||
        in->attributes & (ZYDIS_ATTRIB_IS_PRIVILEGED | ZYDIS_ATTRIB_ACCEPTS_REP) ||
        first->type != ZYDIS_OPERAND_TYPE_REGISTER || first->size < 32 ||
        register_of(first->reg.value) == NO_REG || form->traits & TRAIT_LOADS)
        return;
    form->traits |=
        first->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG ? TRAIT_SETS_REG : TRAIT_SETS_RM;
}

struct form describe(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *operands)
{
    struct form form = {.kind = kind_of(in, operands),
                        .immediate_size = (in->raw.imm[0].size + in->raw.imm[1].size) / 8,
                        .displacement_scale = 1,
                        .dataflow = describe_dataflow(in, operands)};

    for (unsigned i = 0; i < in->operand_count; i++)
        describe_operand(in, &operands[i], &form);
    if (in->meta.category == ZYDIS_CATEGORY_STRINGOP)
        form.traits |= TRAIT_STRING;
    if (is_named(in, " pushf pushfq "))
        form.traits |= TRAIT_PUSHES_FLAGS;
    describe_arithmetic(in, &form);
    describe_results(in, operands, &form);
    return form;
}
