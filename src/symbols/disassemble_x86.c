#include "symbols/disassemble_x86.h"

#if __has_include(<Zydis/Disassembler.h>)
#include <Zydis/Zydis.h>
#include <stdio.h>
#include <sys/param.h>

#include "sys/loading.h"

#define ZYDIS_CALLS(X)                                                                             \
    X(ZydisDecoderInit)                                                                            \
    X(ZydisDecoderDecodeFull)                                                                      \
    X(ZydisFormatterInit) X(ZydisFormatterSetProperty) X(ZydisFormatterFormatInstruction)

static struct {
#define MEMBER(name) __typeof__(name) *name;
    ZYDIS_CALLS(MEMBER)
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    bool is_loaded;
} zydis;

/* Each minor version has its own soname and its own structs, so it must be the header's. */
static bool load_zydis(void)
{
    char soname[32];

    snprintf(soname, sizeof(soname), "libZydis.so.%d.%d", (int)ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
             (int)ZYDIS_VERSION_MINOR(ZYDIS_VERSION));

    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
#define LOAD(name) &&load_function(library, &zydis.name, #name)
    if (!(library ZYDIS_CALLS(LOAD)))
        return false;
    zydis.ZydisDecoderInit(&zydis.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    zydis.ZydisFormatterInit(&zydis.formatter, ZYDIS_FORMATTER_STYLE_ATT);
    zydis.ZydisFormatterSetProperty(&zydis.formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, 0);
    zydis.ZydisFormatterSetProperty(&zydis.formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                                    0);
    return true;
}

const char *x86_disassembler_problem(void)
{
    zydis.is_loaded = zydis.is_loaded || load_zydis();
    return zydis.is_loaded ? NULL : "that takes Zydis; install the package libzydis-dev";
}

const char *x86_disassemble(struct binary *b, uint64_t address, uint64_t end, size_t *length,
                            uint64_t *target)
{
    size_t size = MIN(end - address, ZYDIS_MAX_INSTRUCTION_LENGTH);
    const uint8_t *code = binary_bytes_at_address(b, address, size);
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecodedInstruction decoded;
    char text[128];

    if (!code ||
        ZYAN_FAILED(zydis.ZydisDecoderDecodeFull(&zydis.decoder, code, size, &decoded, operands)) ||
        ZYAN_FAILED(zydis.ZydisFormatterFormatInstruction(&zydis.formatter, &decoded, operands,
                                                          decoded.operand_count_visible, text,
                                                          sizeof(text), address, NULL)))
        return NULL;
    *length = decoded.length;
    if (decoded.raw.imm[0].is_relative)
        *target = address + decoded.length + (uint64_t)decoded.raw.imm[0].value.s;
    return arena_keep(b->arena, text);
}
#else
const char *x86_disassembler_problem(void)
{
    return "this hwcount was built without Zydis";
}

const char *x86_disassemble(struct binary *binary, uint64_t address, uint64_t end, size_t *length,
                            uint64_t *target)
{
    (void)binary;
    (void)address;
    (void)end;
    *length = *target = 0;
    return NULL;
}
#endif
