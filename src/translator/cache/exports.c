#include "translator/cache/exports.h"

#include <elf.h>

#include "translator/base/user.h"

/* Where a file's tables lie in memory. `bias` is what its own addresses lack. */
struct tables {
    uint64_t bias, hash, symbols, names;
};

/* Returns the mapping before it, unless the hole between them is larger than a linker leaves. */
static const struct mapping *mapping_before(const struct mapping *mapping)
{
    const struct mapping *before = NULL;
    uint64_t lowest = mapping->start - MIN(mapping->start, 2 * MIB);

    for (const struct mapping *each = mapping_from(lowest); each != mapping;
         each = mapping_from(each->end))
        before = each;
    return before;
}

/* The header begins the first of the file's mappings. Returns 0 for none. */
static uint64_t find_header(const struct mapping *mapping, Elf64_Ehdr *header)
{
    for (; mapping && mapping->has_file; mapping = mapping_before(mapping))
        if (user_read(header, mapping->start, sizeof(*header)) &&
            memcmp(header->e_ident, ELFMAG, SELFMAG) == 0)
            return mapping->start;
    return 0;
}

static void read_dynamic(uint64_t address, struct tables *tables)
{
    Elf64_Dyn entry;

    for (; user_read(&entry, address, sizeof(entry)) && entry.d_tag; address += sizeof(entry)) {
        /* glibc adds the bias to these entries in place, and musl does not. */
        uint64_t place = entry.d_un.d_ptr + (entry.d_un.d_ptr < tables->bias ? tables->bias : 0);

        if (entry.d_tag == DT_GNU_HASH)
            tables->hash = place;
        else if (entry.d_tag == DT_SYMTAB)
            tables->symbols = place;
        else if (entry.d_tag == DT_STRTAB)
            tables->names = place;
    }
}

static struct tables tables_of(const struct mapping *code)
{
    struct tables tables = {0};
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    uint64_t start = find_header(code, &header), dynamic = 0;

    for (unsigned i = 0; start && i < header.e_phnum; i++) {
        if (!user_read(&segment, start + header.e_phoff + i * sizeof(segment), sizeof(segment)))
            break;
        if (segment.p_type == PT_LOAD && !segment.p_offset)
            tables.bias = start - segment.p_vaddr;
        if (segment.p_type == PT_DYNAMIC)
            dynamic = segment.p_vaddr;
    }
    if (dynamic)
        read_dynamic(tables.bias + dynamic, &tables);
    return tables;
}

static uint32_t word_at(uint64_t table, uint64_t index, uint32_t if_absent)
{
    uint32_t word;

    return user_read(&word, table + index * sizeof(word), sizeof(word)) ? word : if_absent;
}

static struct exported export_at(const struct tables *tables, uint64_t index, const char *name)
{
    Elf64_Sym symbol;
    char own_name[128];

    if (!user_read(&symbol, tables->symbols + index * sizeof(symbol), sizeof(symbol)) ||
        !user_read_text(own_name, tables->names + symbol.st_name, sizeof(own_name)) ||
        !text_equal(own_name, name) || symbol.st_shndx == SHN_UNDEF)
        return (struct exported){0};
    return (struct exported){tables->bias + symbol.st_value, symbol.st_size};
}

/* The table has four words of header, a Bloom filter, the buckets, and a hash for each symbol. */
struct exported export_find(const struct mapping *code, const char *name)
{
    struct tables tables = tables_of(code);
    uint32_t bucket_count = tables.hash ? word_at(tables.hash, 0, 0) : 0, hash = 5381;
    struct exported found = {0};

    if (!bucket_count)
        return found;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;

    uint64_t first_symbol = word_at(tables.hash, 1, 0);
    uint64_t buckets = 4 + 2 * (uint64_t)word_at(tables.hash, 2, 0);
    uint64_t index = word_at(tables.hash, buckets + hash % bucket_count, 0);

    /* The lowest bit of a symbol's hash ends its bucket. */
    for (uint32_t own = 0; index && index >= first_symbol && !(own & 1) && !found.address;
         index++) {
        own = word_at(tables.hash, buckets + bucket_count + index - first_symbol, 1);
        if ((own | 1) == (hash | 1))
            found = export_at(&tables, index, name);
    }
    return found;
}
