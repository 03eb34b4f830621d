#include "symbols/go_table.h"

#include <string.h>

#define MAGIC_1_16 0xfffffffa
#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* The 32-bit fields of a function's record that follow its address. */
enum { FIELD_NAME, FIELD_STACK = 3, FIELD_FILE, FIELD_LINE, FIELD_PROGRAM_COUNT, FIELD_UNIT };
/* After its flags, a record lists further programs, and then the offsets of further data. */
enum { PROGRAM_OF_INLINING = 2, DATA_OF_INLINING = 3 };
enum { FLAG_TOP_FRAME = 1, FLAG_WRITES_SP = 2 };

struct go_function {
    uint64_t start, end;
    uint64_t fields; /* The offset of the first of the fields above. */
};

/* Reads a little-endian number. What lies outside the table reads as 0. */
static uint64_t number_at(const struct go_table *t, uint64_t offset, size_t size)
{
    uint64_t number = 0;

    if (offset <= t->size && size <= t->size - offset)
        memcpy(&number, t->bytes + offset, size);
    return number;
}

static const char *string_at(const struct go_table *t, uint64_t offset)
{
    if (offset >= t->size || !t->bytes[offset] || !memchr(t->bytes + offset, 0, t->size - offset))
        return NULL;
    return (const char *)t->bytes + offset;
}

bool go_table_parse(struct go_table *t, const uint8_t *bytes, size_t size, uint64_t text)
{
    *t = (struct go_table){.bytes = bytes, .size = size};

    uint64_t magic = number_at(t, 0, 4);
    if ((magic != MAGIC_1_16 && magic != MAGIC_1_18 && magic != MAGIC_1_20) ||
        number_at(t, 7, 1) != sizeof(uint64_t))
        return false;
    t->has_full_addresses = magic == MAGIC_1_16;
    t->has_first_lines = magic == MAGIC_1_20;
    t->instruction_size = (unsigned)number_at(t, 6, 1);
    t->function_count = number_at(t, 8, 8);
    if (!t->has_full_addresses)
        t->text = number_at(t, 24, 8) ? number_at(t, 24, 8) : text;

    uint64_t offsets = t->has_full_addresses ? 24 : 32;
    t->names = number_at(t, offsets, 8);
    t->units = number_at(t, offsets + 8, 8);
    t->files = number_at(t, offsets + 16, 8);
    t->programs = number_at(t, offsets + 24, 8);
    t->functions = number_at(t, offsets + 32, 8);
    return t->functions < size && t->function_count < (size - t->functions) / 8;
}

/*
 * The C linker, which cgo uses, merges the table into this section of a position-independent file.
 */
static bool search_section(struct go_table *t, const uint8_t *bytes, size_t size, uint64_t text)
{
    static const uint8_t after_version[] = {0xff, 0xff, 0xff, 0, 0};

    for (size_t at = 0; at + 72 < size; at += 8)
        if (memcmp(bytes + at + 1, after_version, sizeof(after_version)) == 0 &&
            go_table_parse(t, bytes + at, size - at, text) && t->function_count)
            return true;
    return false;
}

/*
 * The runtime's record of the module starts with the addresses of the table and of its names. Later
 * come those of .rodata and of the functions' data. Where a version puts them is checked by the
 * first.
 */
static void find_function_data(struct go_table *t, const struct binary *b, uint64_t address)
{
    const uint64_t start[] = {address, address + t->names};
    size_t count = t->has_first_lines ? 41 : 39;
    uint64_t words[41];
    GElf_Shdr header;

    if (!binary_section(b, ".noptrdata", &header))
        return;

    const uint8_t *data = binary_bytes(b, header.sh_offset, header.sh_size);
    const uint8_t *module = data ? memmem(data, header.sh_size, start, sizeof(start)) : NULL;
    if (!module || (size_t)(data + header.sh_size - module) < sizeof(words))
        return;
    memcpy(words, module, sizeof(words));

    uint64_t offset;
    if (!binary_section(b, ".rodata", &header) || words[count - 2] != header.sh_addr ||
        !binary_offset_of(b, words[count - 1], &offset) || offset >= b->size)
        return;
    t->function_data_size = b->size - offset;
    t->function_data = binary_bytes(b, offset, t->function_data_size);
}

const struct go_table *go_table_of(struct binary *b)
{
    static const char *const sections[] = {".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"};
    struct go_table table;
    GElf_Shdr header;

    if (b->has_tried_go || !b->elf)
        return b->go_table;
    b->has_tried_go = true;

    bool is_go = binary_section(b, ".go.buildinfo", &header);
    uint64_t text = binary_section(b, ".text", &header) ? header.sh_addr : 0;
    for (size_t i = 0; is_go && i < ARRAY_SIZE(sections); i++) {
        const uint8_t *bytes = binary_section(b, sections[i], &header)
                                   ? binary_bytes(b, header.sh_offset, header.sh_size)
                                   : NULL;

        if (!bytes || !search_section(&table, bytes, header.sh_size, text))
            continue;
        if (!table.has_full_addresses)
            find_function_data(&table, b, header.sh_addr + (uint64_t)(table.bytes - bytes));
        b->go_table = ARENA_NEW(&b->tables, struct go_table);
        if (b->go_table)
            *b->go_table = table;
        break;
    }
    return b->go_table;
}

/* The index has an address and an offset for each function, and then the end of the last. */
static struct go_function function_at(const struct go_table *t, uint64_t index)
{
    size_t word = t->has_full_addresses ? 8 : 4;
    uint64_t row = t->functions + 2 * word * index;

    return (struct go_function){t->text + number_at(t, row, word),
                                t->text + number_at(t, row + 2 * word, word),
                                t->functions + number_at(t, row + word, word) + word};
}

static uint64_t field_of(const struct go_table *t, struct go_function function, uint64_t field)
{
    return number_at(t, function.fields + 4 * field, 4);
}

/* Its four bytes are a kind, the flags, padding, and the number of offsets of further data. */
static uint64_t field_of_flags(const struct go_table *t)
{
    return FIELD_UNIT + 1 + t->has_first_lines;
}

static bool find_function(const struct go_table *t, uint64_t address, struct go_function *function)
{
    for (uint64_t low = 0, high = t->function_count; low < high;) {
        uint64_t middle = low + (high - low) / 2;

        *function = function_at(t, middle);
        if (address < function->start)
            high = middle;
        else if (address >= function->end)
            low = middle + 1;
        else
            return true;
    }
    return false;
}

void go_table_add_symbols(const struct go_table *t, struct arena *arena, symbol_vec *symbols)
{
    for (uint64_t i = 0; i < t->function_count; i++) {
        struct go_function function = function_at(t, i);
        const char *name = string_at(t, t->names + field_of(t, function, FIELD_NAME));

        if (name && function.end > function.start)
            VEC_ADD(arena, symbols,
                    (struct symbol){function.start, function.end - function.start, name, 0});
    }
}

static uint32_t take_varint(const struct go_table *t, uint64_t *offset)
{
    uint32_t value = 0;

    for (unsigned shift = 0; shift < 32; shift += 7) {
        uint32_t byte = (uint32_t)number_at(t, (*offset)++, 1);

        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

/*
 * A field points to a program of pairs: a change of the value, zigzag-coded, and the number of
 * instructions for which the value then holds. Returns -1 if it has no value for the address.
 */
static int32_t value_at(const struct go_table *t, struct go_function function, uint64_t field,
                        uint64_t address)
{
    uint64_t first = t->programs + field_of(t, function, field);
    uint64_t end = function.start;
    uint32_t value = UINT32_MAX;

    for (uint64_t offset = first; first != t->programs;) {
        bool is_first = offset == first;
        uint32_t change = take_varint(t, &offset);

        if (!change && !is_first)
            break;
        value += change & 1 ? ~(change >> 1) : change >> 1;
        end += (uint64_t)take_varint(t, &offset) * t->instruction_size;
        if (address < end)
            return (int32_t)value;
    }
    return -1;
}

const char *go_table_line(const struct go_table *t, uint64_t address, unsigned *line)
{
    struct go_function function;

    if (!find_function(t, address, &function))
        return NULL;

    int32_t file = value_at(t, function, FIELD_FILE, address);
    int32_t number = value_at(t, function, FIELD_LINE, address);
    if (file < 0 || number < 0)
        return NULL;
    *line = (unsigned)number;

    uint64_t slot = field_of(t, function, FIELD_UNIT) + (uint64_t)file;
    return string_at(t, t->files + number_at(t, t->units + 4 * slot, 4));
}

const char *go_table_inlined(const struct go_table *t, uint64_t *address)
{
    struct go_function function;
    uint32_t call[5];

    if (!t->function_data || !find_function(t, *address, &function))
        return NULL;

    uint64_t programs = field_of_flags(t) + 1;
    uint64_t program_count = field_of(t, function, FIELD_PROGRAM_COUNT);
    if (program_count <= PROGRAM_OF_INLINING ||
        field_of(t, function, programs - 1) >> 24 <= DATA_OF_INLINING)
        return NULL;

    /* In a call's record, the caller's address follows the name. Go 1.20 made it shorter. */
    size_t size = t->has_first_lines ? 16 : 20;
    size_t name = t->has_first_lines ? 1 : 3;
    int32_t index = value_at(t, function, programs + PROGRAM_OF_INLINING, *address);
    uint64_t calls = field_of(t, function, programs + program_count + DATA_OF_INLINING);
    if (index < 0 || calls + ((uint64_t)index + 1) * size > t->function_data_size)
        return NULL;
    memcpy(call, t->function_data + calls + (uint64_t)index * size, size);
    *address = function.start + call[name + 1];
    return string_at(t, t->names + call[name]);
}

bool go_table_frame(const struct go_table *t, uint64_t address, struct go_frame *frame)
{
    struct go_function function;

    if (!find_function(t, address, &function))
        return false;

    uint64_t flags = field_of(t, function, field_of_flags(t)) >> 8;
    *frame = (struct go_frame){.size = value_at(t, function, FIELD_STACK, address),
                               .is_outermost = flags & FLAG_TOP_FRAME,
                               .switches_stack = flags & FLAG_WRITES_SP};
    return frame->size >= 0;
}
