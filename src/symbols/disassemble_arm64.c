#include "symbols/disassemble_arm64.h"

#if __has_include(<capstone/capstone.h>)
#include <capstone/capstone.h>
#include <inttypes.h>
#include <stdio.h>

#include "sys/loading.h"

#define CAPSTONE_CALLS(X) X(cs_open) X(cs_disasm) X(cs_free)

static struct {
#define MEMBER(name) __typeof__(name) *name;
    CAPSTONE_CALLS(MEMBER)
    csh handle;
} capstone;

/* Each major version has its own soname and its own structs, so it must be the header's. */
static bool load_capstone(void)
{
    char soname[32];

    snprintf(soname, sizeof(soname), "libcapstone.so.%d", CS_API_MAJOR);

    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
#define LOAD(name) &&load_function(library, &capstone.name, #name)
    return library CAPSTONE_CALLS(LOAD) &&
           capstone.cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &capstone.handle) == CS_ERR_OK;
}

const char *arm64_disassembler_problem(void)
{
    return capstone.handle || load_capstone()
               ? NULL
               : "that takes Capstone; install the package libcapstone-dev";
}

/* Capstone 4 lacks the atomics and all that is later. Those are shown as the assembler takes them.
 */
const char *arm64_disassemble(struct binary *b, uint64_t address, uint64_t *target)
{
    uint32_t word;
    const uint8_t *code = binary_bytes_at_address(b, address, sizeof(word));
    cs_insn *decoded;

    if (!code)
        return NULL;
    memcpy(&word, code, sizeof(word));
    if ((word & 0x7c000000) == 0x14000000) /* b or bl */
        *target = address + (uint64_t)((int32_t)(word << 6) >> 4);
    if (!capstone.cs_disasm(capstone.handle, code, sizeof(word), address, 1, &decoded))
        return arena_printf(b->arena, ".inst 0x%08" PRIx32, word);

    const char *text = arena_printf(b->arena, "%s%s%s", decoded->mnemonic,
                                    *decoded->op_str ? " " : "", decoded->op_str);
    capstone.cs_free(decoded, 1);
    return text;
}
#else
const char *arm64_disassembler_problem(void)
{
    return "this hwcount was built without Capstone";
}

const char *arm64_disassemble(struct binary *binary, uint64_t address, uint64_t *target)
{
    (void)binary;
    (void)address;
    *target = 0;
    return NULL;
}
#endif
