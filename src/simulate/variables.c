#include "simulate/variables.h"

#include <sys/param.h>

#include "symbols/demangle.h"
#include "symbols/names.h"

/* An address in the file's tables, less this, is an offset. */
static uint64_t code_bias(const struct binary *b)
{
    VEC_FOR (segment, &b->segments)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            return segment->p_vaddr - segment->p_offset;
    return 0;
}

/* Steps to the next section of data that is in memory, and fills in its header. */
static Elf_Scn *next_section(const struct binary *b, Elf_Scn *section, GElf_Shdr *header)
{
    const struct elfutils *dw = elfutils_load();

    while ((section = dw->elf_nextscn(b->elf, section)))
        if (dw->gelf_getshdr(section, header) &&
            (header->sh_flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_TLS)) == SHF_ALLOC)
            break;
    return section;
}

static void add_range(struct arena *arena, sim_range_vec *ranges, uint64_t bias, uint64_t start,
                      uint64_t end)
{
    if (start < end)
        VEC_ADD(arena, ranges,
                (struct sim_range){start - bias, end - bias, .kind = SIM_RANGE_VARIABLE});
}

void variables_add_ranges(struct arena *arena, struct binary *b, sim_range_vec *ranges)
{
    const symbol_vec *symbols = binary_symbols(b);
    uint64_t bias = code_bias(b);
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = next_section(b, section, &header));) {
        uint64_t at = header.sh_addr;
        uint64_t end = header.sh_addr + header.sh_size;

        while (at < end) {
            const struct symbol *symbol = symbols_find(symbols, at);
            uint64_t next = symbol ? symbol->start + symbol->size : symbols_next_start(symbols, at);

            add_range(arena, ranges, bias, at, MIN(next, end));
            at = next > at ? next : end;
        }
    }
}

void variables_add_unwind_table(struct arena *arena, struct binary *b, sim_range_vec *ranges)
{
    GElf_Shdr header;

    if (binary_section(b, ".eh_frame", &header) && header.sh_flags & SHF_ALLOC && header.sh_size)
        VEC_ADD(arena, ranges,
                (struct sim_range){header.sh_addr - code_bias(b),
                                   header.sh_addr + header.sh_size - code_bias(b),
                                   .kind = SIM_RANGE_UNWIND_TABLE});
}

const char *variable_name(struct arena *arena, struct binary *b, uint64_t offset)
{
    const struct elfutils *dw = elfutils_load();
    GElf_Shdr header;
    size_t names;

    if (!binary_is_readable(b))
        return "[global data]";

    uint64_t address = offset + code_bias(b);
    const struct symbol *symbol = symbols_find(binary_symbols(b), address);
    if (symbol && symbol->name)
        return demangle(arena, symbol->name);
    for (Elf_Scn *section = NULL; (section = next_section(b, section, &header));) {
        const char *name =
            address - header.sh_addr < header.sh_size && dw->elf_getshdrstrndx(b->elf, &names) == 0
                ? dw->elf_strptr(b->elf, names, header.sh_name)
                : NULL;

        if (name)
            return arena_printf(arena, "[%s]", name);
    }
    return "[global data]";
}
