#include "symbols/disassemble.h"

#include "symbols/demangle.h"
#include "symbols/disassemble_arm64.h"
#include "symbols/disassemble_x86.h"
#include "symbols/names.h"

static unsigned machine_of(const struct binary *b)
{
    GElf_Ehdr header;

    return elfutils_load()->gelf_getehdr(b->elf, &header) ? header.e_machine : EM_NONE;
}

const char *disassembler_problem(const struct binary *b)
{
    if (machine_of(b) == EM_AARCH64)
        return arm64_disassembler_problem();
    return machine_of(b) == EM_X86_64 ? x86_disassembler_problem()
                                      : "only x86-64 and arm64 code is disassembled";
}

const char *disassemble(struct binary *b, uint64_t address, uint64_t end, size_t *length)
{
    uint64_t target = 0;
    const char *text;

    if (machine_of(b) == EM_AARCH64) {
        *length = sizeof(uint32_t);
        text = arm64_disassemble(b, address, &target);
    } else {
        text = x86_disassemble(b, address, end, length, &target);
    }

    const struct symbol *callee = text && target ? symbols_find(binary_symbols(b), target) : NULL;
    if (!callee || callee->start != target)
        return text;
    return arena_printf(b->arena, "%s <%s>", text,
                        name_abbreviated(b->arena, demangle(b->arena, callee->name)));
}
