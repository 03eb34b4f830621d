#include "translator/x86/describe_dataflow.h"

#include <fnmatch.h>
#include <stdbool.h>

#include "core_table.h"

/* The first pattern that matches decides. A name is tried without the v of its AVX form too. */
static const struct {
    enum core_class class;
    const char *pattern;
} classes[] = {
    {CLASS_NOTHING, "@(nop|endbr*|zeroupper|prefetch*|fwait)"},
    {CLASS_GATHER, "*@(gather|scatter)*"},
    {CLASS_ATOMIC, "@(mfence|lfence|cmpxchg8b|cmpxchg16b)"},
    {CLASS_MICROCODE, "@(fsin*|fcos|fp?(a)tan|fprem*|fyl2x*|f2xm1|fscale|f?(n)stenv|fldenv|"
                      "?(f)xsave*|?(f)xrstor*|rdtsc*|rdrand|rdseed|cpuid|xgetbv|pause|clflush*)"},
    {CLASS_X87_ROOT, "fsqrt"},
    {CLASS_X87_DIVIDE, "f?(i)div*"},
    {CLASS_X87, "f?(i)@(add|sub?(r)|mul)?(p)"},
    {CLASS_FLOAT_ROOT, "sqrt[ps]d"},
    {CLASS_SINGLE_ROOT, "sqrt[ps][sh]"},
    {CLASS_FLOAT_DIVIDE, "div[ps]d"},
    {CLASS_SINGLE_DIVIDE, "div[ps][sh]"},
    {CLASS_DIVIDE_32, "?(i)div"},
    {CLASS_FLOAT_MULTIPLY, "@(mul[ps][sdh]|f?(n)m@(add|sub)*|dpp?|rcp*|rsqrt*)"},
    {CLASS_FLOAT_ADD, "@(?(h)@(add|sub|addsub|min|max|round|cmp)[ps][sh]|"
                      "?(h)@(add|sub|addsub|min|max|round)[ps]d|cmppd)"},
    {CLASS_CONVERT, "@(cvt*|fi@(ld|st)*|frndint)"},
    {CLASS_TRANSFER, "@(?(u)comis?|f?(u)com*|?(p)movmsk*|ptest|testp?|pextr?|pinsr?|kmov?|"
                     "k?(or)test?|pcmp?str?)"},
    {CLASS_CIPHER, "@(aes*|sha[12]*|pclmul*|gf2p8*)"},
    {CLASS_VECTOR_MULTIPLY, "@(pmul*|pmadd*|pdp*|psadbw|perm[2dqpbwit]*|ph@(add|sub)*)"},
    {CLASS_MULTIPLY, "@(?(i)mul|mulx|crc32|pdep|pext|sh[lr]d)"},
    {CLASS_COUNT_BITS, "@(popcnt|[lt]zcnt|bs[fr])"},
    {CLASS_MOVE, "@(mov|mov[sz]x|movsxd|mov[au]p?|movdq*|movnt*|mov[dq]|movs[sd]|lddqu|"
                 "?(p)broadcast*|push|pop|xchg|leave|fld|fst?(p)|fxch)"},
};

/* What Zydis's operands do not say of the x87's stack. Every pattern that matches applies. */
static const struct {
    enum x87_use use;
    const char *pattern;
} x87_uses[] = {
    {X87_PUSHES, "f@(?([ib])ld|ld[1z]|ldl*|ldpi|ptan|sincos|xtract)"},
    {X87_POPS,
     "f@(?([ib])stp|isttp|@(add|sub|mul|div)?(r)p|?([ui])com?(i)p?(p)|freep|yl2x*|patan)"},
    {X87_POPS_AGAIN, "f?(u)compp"},
    {X87_EXCHANGES, "fxch"},
    {X87_READS_TOP, "fcmov*"},
};

static bool is_named(const ZydisDecodedInstruction *in, const char *pattern)
{
    const char *name = ZydisMnemonicGetString(in->mnemonic);

    return fnmatch(pattern, name + (*name == 'v'), FNM_EXTMATCH) == 0;
}

/* Matching is slow, and each name is met under thousands of encodings. */
static struct dataflow describe_name(const ZydisDecodedInstruction *in)
{
    static struct dataflow known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    static bool is_known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    struct dataflow *flow = &known[in->mnemonic];

    if (is_known[in->mnemonic])
        return *flow;
    is_known[in->mnemonic] = true;
    flow->class = CLASS_INTEGER;
    for (size_t i = sizeof(classes) / sizeof(*classes); i-- > 0;)
        if (is_named(in, classes[i].pattern))
            flow->class = classes[i].class;
    if (is_named(in, "@(xor|sub|pxor*|xorp?|psub[bwdq]|pcmpeq?|pcmpgt?)"))
        flow->effects |= EFFECT_CLEARS_IF_SAME;
    if (is_named(in, "lea"))
        flow->effects |= EFFECT_COMPUTES_ADDRESS;
    if (is_named(in, "prefetch*"))
        flow->effects |= EFFECT_PREFETCHES;
    for (size_t i = 0; i < sizeof(x87_uses) / sizeof(*x87_uses); i++)
        if (is_named(in, x87_uses[i].pattern))
            flow->x87 |= x87_uses[i].use;
    return *flow;
}

static unsigned role_of(const ZydisDecodedOperand *operand)
{
    bool is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    unsigned role = is_written ? ROLE_WRITTEN : 0;

    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
        role |= ROLE_READ;
    /* A conditional move keeps the old value, and a narrow one the rest of the register. */
    if (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE)
        role |= ROLE_READ;
    switch (ZydisRegisterGetClass(operand->reg.value)) {
    case ZYDIS_REGCLASS_GPR8:
        return role | ROLE_READ | ROLE_BYTE;
    case ZYDIS_REGCLASS_GPR16:
        return role | ROLE_READ;
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return role;
    case ZYDIS_REGCLASS_MMX:
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return role | ROLE_VECTOR;
    case ZYDIS_REGCLASS_MASK:
        return role | ROLE_MASK;
    case ZYDIS_REGCLASS_X87:
        return role | ROLE_X87;
    default:
        return 0;
    }
}

static void describe_implied(const ZydisDecodedOperand *operand, unsigned role,
                             struct dataflow *flow)
{
    ZydisRegister whole =
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);

    if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64 || whole == ZYDIS_REGISTER_RSP)
        return;
    flow->implied_reads |= role & ROLE_READ ? 1 << ZydisRegisterGetId(whole) : 0;
    flow->implied_writes |= role & ROLE_WRITTEN ? 1 << ZydisRegisterGetId(whole) : 0;
}

static void describe_register(const ZydisDecodedOperand *operand, struct dataflow *flow)
{
    unsigned role = role_of(operand);

    if (role & ROLE_X87 && operand->encoding != ZYDIS_OPERAND_ENCODING_MODRM_RM) {
        bool is_second = operand->reg.value == ZYDIS_REGISTER_ST1;

        flow->x87 |= role & ROLE_READ ? X87_READS_TOP << is_second : 0;
        flow->x87 |= role & ROLE_WRITTEN ? X87_WRITES_TOP << is_second : 0;
    } else if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG) {
        flow->roles[FIELD_REG] = role;
    } else if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM ||
               operand->encoding == ZYDIS_OPERAND_ENCODING_OPCODE) {
        flow->roles[FIELD_RM] = role;
    } else if (operand->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD) {
        flow->roles[FIELD_VVVV] = role;
    } else {
        describe_implied(operand, role, flow);
    }
}

/* The class of some names depends on their operands. */
static enum core_class refine_class(const ZydisDecodedInstruction *in, const struct dataflow *flow)
{
    enum { OP_X87_EXTENDED = 0xdb };
    unsigned reg = flow->roles[FIELD_REG], rm = flow->roles[FIELD_RM];

    if (in->meta.category == ZYDIS_CATEGORY_STRINGOP)
        return CLASS_INTEGER;
    if (in->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
        return CLASS_BRANCH;
    if (in->mnemonic == ZYDIS_MNEMONIC_XCHG && !rm)
        return CLASS_ATOMIC;
    if (flow->class == CLASS_MOVE && in->opcode == OP_X87_EXTENDED && flow->x87)
        return CLASS_X87_MOVE;
    if (flow->class == CLASS_DIVIDE_32 && in->operand_width == 64)
        return CLASS_DIVIDE_64;
    if (flow->class == CLASS_MOVE && reg && rm && (reg ^ rm) & ROLE_VECTOR)
        return CLASS_TRANSFER;
    if (flow->class == CLASS_INTEGER && (reg | rm) & ROLE_VECTOR)
        return CLASS_VECTOR;
    return flow->class;
}

struct dataflow describe_dataflow(const ZydisDecodedInstruction *in,
                                  const ZydisDecodedOperand *operands)
{
    enum { ARITHMETIC_FLAGS = 0x8d5 };
    struct dataflow flow = describe_name(in);
    const ZydisAccessedFlags *flags = in->cpu_flags;

    if (flow.class == CLASS_NOTHING)
        return flow;
    for (unsigned i = 0; i < in->operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            describe_register(&operands[i], &flow);
    if (flags && flags->tested & ARITHMETIC_FLAGS)
        flow.effects |= EFFECT_READS_FLAGS;
    if (flags && (flags->modified | flags->set_0 | flags->undefined) & ARITHMETIC_FLAGS)
        flow.effects |= EFFECT_WRITES_FLAGS;
    flow.class = refine_class(in, &flow);
    return flow;
}
