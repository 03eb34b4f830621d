/*
 * decoding COUNT: gives so many random byte sequences to the engine's decoder and to Zydis. Where
 * Zydis finds an instruction, the two must agree. Prints how many that was.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "translator/x86/decode.h"
#include "translator/x86/describe.h"

enum { PC = 0x400000 };

/* Left to chance alone, few would have a prefix or a longer opcode. */
static void make_up(uint8_t *bytes, size_t size)
{
    static const uint8_t leads[] = {0x66, 0xf2, 0xf3, 0xf0, 0x67, 0x64, 0x2e, 0x40, 0x41, 0x48,
                                    0x4d, 0x0f, 0x0f, 0x0f, 0x38, 0x3a, 0xc4, 0xc5, 0x62, 0x62};
    size_t led = (size_t)random() % 8 ? (size_t)random() % 4 : (size_t)random() % size;

    for (size_t i = 0; i < size; i++)
        bytes[i] = i < led ? leads[(size_t)random() % sizeof(leads)] : (uint8_t)random();
}

static uint8_t number_of(ZydisRegister reg)
{
    return reg == ZYDIS_REGISTER_NONE ? NO_REG : (uint8_t)ZydisRegisterGetId(reg);
}

static bool has_same_address(const struct instruction *ours, const ZydisDecodedInstruction *theirs,
                             const ZydisDecodedOperand *operand)
{
    ZyanU64 absolute;

    /* Zydis 4.0 takes "no base" for %r13d here, where a CPU ignores REX.B. */
    if (ours->address.is_short && ours->rex & REX_B && ours->address.base == NO_REG)
        return true;
    if (operand->mem.index == ZYDIS_REGISTER_NONE &&
        ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(theirs, operand, PC, &absolute)))
        return ours->address.base == NO_REG &&
               (uint64_t)ours->address.displacement ==
                   (ours->address.is_short ? (uint32_t)absolute : absolute);
    return ours->address.base == number_of(operand->mem.base) &&
           ours->address.index == number_of(operand->mem.index) &&
           ours->address.displacement == operand->mem.disp.value;
}

static const char *difference(const struct instruction *ours, const ZydisDecodedInstruction *theirs,
                              const ZydisDecodedOperand *operands)
{
    const struct form expected = describe(theirs, operands), *form = &forms[ours->form];
    const uint16_t counted = TRAIT_LOADS | TRAIT_STORES | TRAIT_FMA | TRAIT_SETS_FLAGS;

    if (ours->length != theirs->length)
        return "length";
    if (form->kind != expected.kind || (form->traits ^ expected.traits) & counted ||
        form->operations != expected.operations)
        return "form";
    for (const ZydisDecodedOperand *each = operands;
         each < operands + theirs->operand_count_visible; each++) {
        if (each->type == ZYDIS_OPERAND_TYPE_MEMORY && each->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
            ours->has_address && !has_same_address(ours, theirs, each))
            return "address";
        /* The engine would take a register that it had overlooked to be free. */
        if (each->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(each->reg.value) == ZYDIS_REGCLASS_GPR64 &&
            !(ours->registers >> number_of(each->reg.value) & 1))
            return "registers";
    }
    return NULL;
}

int main(int argc, char **argv)
{
    ZydisDecoder decoder;
    long compared = 0, failures = 0;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, false);
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0 && failures < 20; left--) {
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        ZydisDecodedInstruction theirs;
        struct instruction ours = {.pc = PC};

        make_up(ours.bytes, MAX_LENGTH);
        /* These only fault, at least on any CPU that has AVX2. */
        if (!ZYAN_SUCCESS(
                ZydisDecoderDecodeFull(&decoder, ours.bytes, MAX_LENGTH, &theirs, operands)) ||
            theirs.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED ||
            theirs.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX ||
            theirs.meta.isa_ext == ZYDIS_ISA_EXT_KNC || theirs.meta.isa_ext == ZYDIS_ISA_EXT_KNCV ||
            theirs.encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW)
            continue;
        decode(&ours);
        compared++;

        const char *what = difference(&ours, &theirs, operands);
        if (!what)
            continue;
        failures++;
        printf("another %s for %s:", what, ZydisMnemonicGetString(theirs.mnemonic));
        for (unsigned i = 0; i < theirs.length; i++)
            printf(" %02x", ours.bytes[i]);
        putchar('\n');
    }
    printf("%ld\n", compared);
    return failures > 0;
}
