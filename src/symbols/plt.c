#include "symbols/plt.h"

#include <string.h>

/* Returns the name of what the relocation stores, or NULL. */
static const char *target_of(const struct elfutils *dw, const struct binary *b,
                             const GElf_Shdr *section, const GElf_Rela *relocation)
{
    int index = (int)GELF_R_SYM(relocation->r_info);
    Elf_Scn *symbols = dw->elf_getscn(b->elf, section->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;

    /* An indirect function has no symbol here, only the address of its resolver. */
    if (!index) {
        const struct symbol *resolver = symbols_find(&b->symbols, (uint64_t)relocation->r_addend);

        return resolver ? resolver->name : NULL;
    }
    if (!symbols || !dw->gelf_getshdr(symbols, &header) ||
        !dw->gelf_getsym(dw->elf_getdata(symbols, NULL), index, &symbol))
        return NULL;
    return dw->elf_strptr(b->elf, header.sh_link, symbol.st_name);
}

static bool fills_slot(const GElf_Rela *relocation)
{
    switch (GELF_R_TYPE(relocation->r_info)) {
    case R_X86_64_JUMP_SLOT:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_IRELATIVE:
    case R_AARCH64_JUMP_SLOT:
    case R_AARCH64_IRELATIVE:
        return true;
    default:
        return false;
    }
}

/* Adds the slots of the global offset table that one section of relocations fills. */
static void add_slots(const struct elfutils *dw, struct binary *b, const char *name,
                      symbol_vec *slots)
{
    GElf_Shdr header;
    GElf_Rela relocation;
    Elf_Scn *section = binary_section(b, name, &header);
    Elf_Data *data = section ? dw->elf_getdata(section, NULL) : NULL;

    for (int i = 0; data && dw->gelf_getrela(data, i, &relocation); i++) {
        const char *target =
            fills_slot(&relocation) ? target_of(dw, b, &header, &relocation) : NULL;

        if (target && *target)
            VEC_ADD(&b->tables, slots, (struct symbol){relocation.r_offset, 1, target, 0});
    }
}

/* Finds "jmp *slot(%rip)", which each linker puts at another place in the stub. */
static const struct symbol *x86_slot(const symbol_vec *slots, const uint8_t *stub, size_t size,
                                     uint64_t address)
{
    for (size_t at = 0; at + 6 <= size; at++) {
        int32_t distance;

        memcpy(&distance, stub + at + 2, sizeof(distance));
        if (stub[at] == 0xff && stub[at + 1] == 0x25)
            return symbols_find(slots, address + at + 6 + (uint64_t)distance);
    }
    return NULL;
}

/* Decodes "adrp x16, page; ldr x17, [x16, offset]". */
static const struct symbol *arm64_slot(const symbol_vec *slots, const uint8_t *stub,
                                       uint64_t address)
{
    uint32_t code[2];

    memcpy(code, stub, sizeof(code));
    if ((code[0] & 0x9f00001f) != 0x90000010 || (code[1] & 0xffc003ff) != 0xf9400211)
        return NULL;

    uint64_t pages = (code[0] >> 3 & 0x1ffffc) | (code[0] >> 29 & 3);
    pages -= (pages & 0x100000) << 1;
    return symbols_find(slots, (((address >> 12) + pages) << 12) + (code[1] >> 10 & 0xfff) * 8UL);
}

static void add_stubs(struct binary *b, const char *name, const symbol_vec *slots, bool is_arm64)
{
    GElf_Shdr header;
    const uint8_t *code =
        binary_section(b, name, &header) ? binary_bytes(b, header.sh_offset, header.sh_size) : NULL;

    if (!code || header.sh_size < 8)
        return;

    /* A stub that is only the jump and padding takes 8 bytes. */
    bool is_bare = !is_arm64 && code[0] == 0xff && code[1] == 0x25 && code[6] == 0x66;
    size_t size = is_bare ? 8 : 16;
    for (size_t at = 0; at + size <= header.sh_size; at += is_arm64 ? 4 : size) {
        uint64_t address = header.sh_addr + at;
        const struct symbol *slot = is_arm64 ? arm64_slot(slots, code + at, address)
                                             : x86_slot(slots, code + at, size, address);

        if (slot)
            VEC_ADD(&b->tables, &b->symbols,
                    (struct symbol){address, size,
                                    arena_printf(&b->tables, "%.*s@plt",
                                                 (int)strcspn(slot->name, "@"), slot->name),
                                    0});
    }
}

void plt_add_symbols(struct binary *b)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    const struct elfutils *dw = elfutils_load();
    symbol_vec slots = {0};
    GElf_Ehdr header;

    if (!dw->gelf_getehdr(b->elf, &header) ||
        (header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64))
        return;
    add_slots(dw, b, ".rela.plt", &slots);
    add_slots(dw, b, ".rela.dyn", &slots);
    symbols_sort(&slots);
    for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
        add_stubs(b, sections[i], &slots, header.e_machine == EM_AARCH64);
}
