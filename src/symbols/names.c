#include "symbols/names.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "symbols/demangle.h"
#include "symbols/go_table.h"
#include "symbols/jit.h"
#include "symbols/plt.h"
#include "sys/memory_limits.h"

enum { MAX_UNNAMED_SIZE = 1 << 18, KERNEL_SYMBOLS_SIZE = 48 << 20 };

/* Stripping leaves the index of the unwinding tables, which says where each function starts. */
static void read_starts(struct binary *b, const GElf_Phdr *segment)
{
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEADER_SIZE = 12, ROW_SIZE = 8 };
    const uint8_t *index = binary_bytes(b, segment->p_offset, segment->p_filesz);

    if (!index || segment->p_filesz < HEADER_SIZE || memcmp(index, usual, sizeof(usual)) != 0)
        return;
    for (size_t at = HEADER_SIZE; at + ROW_SIZE <= segment->p_filesz; at += ROW_SIZE) {
        int32_t relative;

        memcpy(&relative, index + at, sizeof(relative));
        VEC_ADD(&b->tables, &b->starts,
                (struct symbol){segment->p_vaddr + (uint64_t)relative, MAX_UNNAMED_SIZE, NULL, at});
    }
}

static const symbol_vec *function_starts(struct binary *b)
{
    for (size_t i = 0; !b->has_starts && i < b->segments.count; i++)
        if (b->segments.items[i].p_type == PT_GNU_EH_FRAME)
            read_starts(b, &b->segments.items[i]);
    b->has_starts = true;
    return &b->starts;
}

/* Of several names for one function, the one that a programmer would call ranks highest. */
static size_t rank_of(const GElf_Sym *symbol, const char *name)
{
    size_t length = strnlen(name, 1000);

    return 100000 * (size_t)(GELF_ST_BIND(symbol->st_info) != STB_LOCAL) +
           2000 * (size_t)(*name != '_') + 1001 - length;
}

/* arm64's assembler marks code and data with "$x" and "$d". */
static bool is_label(const GElf_Sym *symbol, const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info);

    return !symbol->st_size && (type == STT_FUNC || type == STT_NOTYPE) && !strchr("$.", *name);
}

/* Symbols without a size, as assembly has them, go to `labels`. */
static void read_elf_symbols(const struct elfutils *dw, struct binary *b, symbol_vec *labels)
{
    int count = dw->dwfl_module_getsymtab(b->module);

    if (count > 0 && !memory_has_room(8 * sizeof(struct symbol) * (uint64_t)count)) {
        b->name_problem = "there was too little memory to read its symbols";
        return;
    }
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dw->dwfl_module_getsym_info(b->module, i, &symbol, &start, &section, NULL, NULL);

        if (!name || !*name || section == SHN_UNDEF || GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        if (symbol.st_size || is_label(&symbol, name))
            VEC_ADD(&b->tables, symbol.st_size ? &b->symbols : labels,
                    (struct symbol){start, symbol.st_size, name, rank_of(&symbol, name)});
    }
}

/* Returns the end of the section of code that holds the address, or else the address. */
static uint64_t end_of_code(const struct binary *b, uint64_t address)
{
    const struct elfutils *dw = elfutils_load();
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = dw->elf_nextscn(b->elf, section));)
        if (dw->gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            address - header.sh_addr < header.sh_size)
            return header.sh_addr + header.sh_size;
    return address;
}

/*
 * A label outside all functions names the code up to the next symbol, or the next function that the
 * unwinding tables know. With neither a full table of symbols nor those, only its first byte is
 * known to be its own.
 */
static void add_labels(struct binary *b, symbol_vec *labels)
{
    GElf_Shdr header;
    bool has_all_starts = function_starts(b)->count || binary_section(b, ".symtab", &header);

    symbols_sort(labels);
    VEC_FOR (label, labels) {
        if (symbols_find(&b->symbols, label->start))
            continue;

        const symbol_vec *lists[] = {&b->symbols, &b->starts, labels};
        uint64_t end = end_of_code(b, label->start);
        for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
            end = MIN(end, symbols_next_start(lists[i], label->start));
        label->size = MIN(end - label->start, has_all_starts ? MAX_UNNAMED_SIZE : 1);
    }
    VEC_FOR (label, labels)
        if (label->size)
            VEC_ADD(&b->tables, &b->symbols, *label);
    symbols_sort(&b->symbols);
}

static void read_file_symbols(struct binary *b)
{
    const struct go_table *go = go_table_of(b);
    symbol_vec labels = {0};
    GElf_Shdr header;

    read_elf_symbols(elfutils_load(), b, &labels);
    if (go && !binary_section(b, ".symtab", &header))
        go_table_add_symbols(go, &b->tables, &b->symbols);
    symbols_sort(&b->symbols);
    plt_add_symbols(b);
    symbols_sort(&b->symbols);
    add_labels(b, &labels);
}

static void read_kernel_symbols(struct binary *b)
{
    if (!memory_has_room(KERNEL_SYMBOLS_SIZE)) {
        b->name_problem = "there was too little memory to read its symbols";
        return;
    }
    b->symbols = symbols_of_kernel(&b->tables);
    if (!b->symbols.count)
        b->name_problem = "the kernel hides its symbols; see kernel.kptr_restrict";
}

const symbol_vec *binary_symbols(struct binary *b)
{
    if (b->has_symbols)
        return &b->symbols;
    if (b->kind == BINARY_KERNEL)
        read_kernel_symbols(b);
    else if (b->jit)
        jit_finish(b->jit);
    else if (binary_module(b))
        read_file_symbols(b);
    else if (b->elf)
        b->name_problem = "it is corrupt";
    b->has_symbols = true;
    return &b->symbols;
}

uint64_t binary_function_start(struct binary *b, uint64_t address)
{
    const struct symbol *function = symbols_find(function_starts(b), address);

    return function ? function->start : 0;
}

struct symbol frame_function(struct frame frame)
{
    const symbol_vec *symbols = binary_symbols(frame.binary);
    uint64_t address;

    if (!binary_address_of(frame.binary, frame.offset, &address))
        return (struct symbol){.start = address};

    const struct symbol *symbol = symbols_find(symbols, address);
    if (symbol)
        return *symbol;

    uint64_t start = binary_function_start(frame.binary, address);
    return (struct symbol){.start = start ? start : address};
}

const char *symbol_name(const struct binary *b, struct symbol symbol)
{
    if (b->kind == BINARY_LABEL)
        return b->name;
    if (!symbol.name)
        return arena_printf(b->arena, "%s+0x%" PRIx64, basename(b->name), symbol.start);
    if (b->kind == BINARY_FILE)
        return demangle(b->arena, symbol.name);
    return arena_keep(b->arena, symbol.name);
}

struct script_function frame_script_function(struct arena *arena, struct frame frame)
{
    const char *symbol = frame.binary->kind == BINARY_JIT ? frame_function(frame).name : NULL;

    return symbol ? script_function_of(arena, symbol) : (struct script_function){0};
}
