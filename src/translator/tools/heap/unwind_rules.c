#include "translator/tools/heap/unwind_rules.h"

#include <dwarf.h>

#include "translator/arch.h"
#include "translator/base/user.h"
#include "translator/cache/mappings.h"
#include "translator/tools/heap/blocks.h"
#include "translator/tools/ranges.h"

enum { MAX_REMEMBERED = 8, ENTRY_ALIGNMENT = 4 };
enum { TOGGLES_SIGNATURE = 0x2d }; /* DW_CFA_AARCH64_negate_ra_state */

/* Past its end it gives zeros. */
struct reader {
    uint64_t at, end;
};

/* What an FDE, which describes one function, and its CIE say. */
struct description {
    uint64_t start, size;
    uint64_t code_factor, return_column;
    int64_t data_factor;
    uint8_t encoding;
    bool has_augmentation, is_signal_frame;
    struct reader common_program, own_program;
};

struct row {
    struct unwind_rule rule;
    bool is_outermost;
};

struct table_of_module {
    struct reader section;
    struct blocks functions; /* owned by 1 more than their FDE's offset, in ENTRY_ALIGNMENT */
};

static struct table tables; /* from a module to its struct table_of_module */

static uint64_t take_bytes(struct reader *r, unsigned size)
{
    uint64_t value = 0;

    for (unsigned i = 0; i < size && r->at < r->end; i++)
        value |= (uint64_t) * (const uint8_t *)pointer(r->at++) << 8 * i;
    return value;
}

static uint64_t take_leb128(struct reader *r, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;

    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = take_bytes(r, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static struct reader take_part(struct reader *r, uint64_t size)
{
    struct reader part = {r->at, r->at + MIN(size, r->end - r->at)};

    r->at = part.end;
    return part;
}

/* Linkers use only four or eight bytes, which are absolute or relative to their own place. */
static uint64_t take_pointer(struct reader *r, uint8_t encoding)
{
    uint64_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? r->at : 0;

    if ((encoding & 0x0f) == DW_EH_PE_sdata4)
        return base + (uint64_t)(int32_t)take_bytes(r, 4);
    return base + take_bytes(r, (encoding & 0x0f) == DW_EH_PE_udata4 ? 4 : 8);
}

static void read_common(struct reader r, struct description *d)
{
    r = take_part(&r, take_bytes(&r, 4));
    take_bytes(&r, 4 + 1); /* its id and its version */

    struct reader letters = r;
    while (take_bytes(&r, 1))
        continue;
    d->code_factor = take_leb128(&r, false);
    d->data_factor = (int64_t)take_leb128(&r, true);
    d->return_column = take_leb128(&r, false);
    d->has_augmentation = take_bytes(&letters, 1) == 'z';

    struct reader data = take_part(&r, d->has_augmentation ? take_leb128(&r, false) : 0);
    for (uint64_t letter; d->has_augmentation && (letter = take_bytes(&letters, 1));) {
        if (letter == 'R')
            d->encoding = (uint8_t)take_bytes(&data, 1);
        else if (letter == 'L')
            take_bytes(&data, 1);
        else if (letter == 'P')
            take_pointer(&data, (uint8_t)take_bytes(&data, 1));
        d->is_signal_frame |= letter == 'S';
    }
    d->common_program = r;
}

/* Steps past one entry. The size is 0 if that is no FDE. */
static struct description take_entry(struct reader *r, struct reader section)
{
    struct reader entry = take_part(r, take_bytes(r, 4));
    uint64_t place = entry.at, distance = take_bytes(&entry, 4);
    struct description d = {0};

    if (!distance || distance > place - section.at)
        return d;
    read_common((struct reader){place - distance, section.end}, &d);
    d.start = take_pointer(&entry, d.encoding);
    d.size = take_pointer(&entry, d.encoding & 0x0f);
    take_part(&entry, d.has_augmentation ? take_leb128(&entry, false) : 0);
    d.own_program = entry;
    return d;
}

/* Static programs have no index of the section, so one is made for every module alike. */
static void make_index(struct table_of_module *table, uint16_t module)
{
    size_t count;
    const struct sim_range *ranges = ranges_of_heap(module, &count);
    uint64_t base = module_at(module)->base;
    uint8_t byte;

    for (size_t i = 0; i < count; i++)
        if (ranges[i].kind == SIM_RANGE_UNWIND_TABLE &&
            user_read(&byte, base + ranges[i].start, 1) &&
            user_read(&byte, base + ranges[i].end - 1, 1))
            table->section = (struct reader){base + ranges[i].start, base + ranges[i].end};
    table->functions.is_searchable = true;
    for (struct reader r = table->section; r.at < r.end;) {
        uint64_t owner = (r.at - table->section.at) / ENTRY_ALIGNMENT + 1;
        struct description d = take_entry(&r, table->section);

        if (d.size && d.start && d.start >> 48 == 0 && owner < MAX_OWNERS)
            blocks_add(&table->functions, block_of(d.start, d.size, (uint32_t)owner));
    }
}

static void set_saved(const struct description *d, struct row *row, uint64_t column, int64_t offset)
{
    if (column == d->return_column)
        row->rule.return_address = (int32_t)offset;
    else if (column == arch.dwarf_frame_pointer)
        row->rule.frame_pointer = (int32_t)offset;
}

static void restore(const struct description *d, struct row *row, const struct row *first,
                    uint64_t column)
{
    set_saved(d, row, column,
              column == d->return_column ? first->rule.return_address : first->rule.frame_pointer);
}

static void set_top_register(struct row *row, uint64_t column)
{
    row->rule.base = column == arch.dwarf_stack_pointer ? FROM_STACK : FROM_NOTHING;
    if (column == arch.dwarf_frame_pointer)
        row->rule.base = FROM_FRAME_POINTER;
}

/* A function that aligns its stack further keeps the old stack pointer in its frame. */
static void set_top_expression(struct row *row, struct reader r)
{
    bool is_in_frame = take_bytes(&r, 1) == DW_OP_breg0 + (unsigned)arch.dwarf_frame_pointer;

    row->rule.top = (int32_t)take_leb128(&r, true);
    row->rule.base = is_in_frame && take_bytes(&r, 1) == DW_OP_deref && r.at == r.end
                         ? FROM_SAVED
                         : FROM_NOTHING;
}

/* Runs one of the instructions that have a register as their first operand. */
static void change_register(const struct description *d, struct reader *r, unsigned operation,
                            struct row *row, const struct row *first)
{
    uint64_t column = take_leb128(r, false);
    bool is_signed = operation == DW_CFA_offset_extended_sf || operation == DW_CFA_def_cfa_sf;

    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_saved(d, row, column, (int64_t)take_leb128(r, is_signed) * d->data_factor);
        break;
    case DW_CFA_restore_extended:
        restore(d, row, first, column);
        break;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        row->rule.top =
            (int32_t)((int64_t)take_leb128(r, is_signed) * (is_signed ? d->data_factor : 1));
        set_top_register(row, column);
        break;
    case DW_CFA_def_cfa_register:
        set_top_register(row, column);
        break;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        row->is_outermost |= operation == DW_CFA_undefined && column == d->return_column;
        set_saved(d, row, column, 0);
        break;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        take_part(r, take_leb128(r, false));
        set_saved(d, row, column, 0);
        break;
    default:
        take_leb128(r, false);
        set_saved(d, row, column, 0);
    }
}

/* Runs a program until it has passed `pc`. `row` starts as the CIE's, which restoring goes back to.
 */
static struct row run_program(const struct description *d, struct reader r, uint64_t pc,
                              struct row row)
{
    const struct row first = row;
    struct row remembered[MAX_REMEMBERED];
    unsigned count = 0;

    for (uint64_t at = d->start; r.at < r.end && at <= pc;) {
        unsigned operation = (unsigned)take_bytes(&r, 1), operand = operation & 0x3f;

        if (operation >= DW_CFA_restore)
            restore(d, &row, &first, operand);
        else if (operation >= DW_CFA_offset)
            set_saved(d, &row, operand, (int64_t)take_leb128(&r, false) * d->data_factor);
        else if (operation >= DW_CFA_advance_loc)
            at += operand * d->code_factor;
        else if (operation >= DW_CFA_advance_loc1 && operation <= DW_CFA_advance_loc4)
            at += take_bytes(&r, 1U << (operation - DW_CFA_advance_loc1)) * d->code_factor;
        else if (operation == DW_CFA_def_cfa_offset)
            row.rule.top = (int32_t)take_leb128(&r, false);
        else if (operation == DW_CFA_def_cfa_offset_sf)
            row.rule.top = (int32_t)((int64_t)take_leb128(&r, true) * d->data_factor);
        else if (operation == DW_CFA_def_cfa_expression)
            set_top_expression(&row, take_part(&r, take_leb128(&r, false)));
        else if (operation == DW_CFA_remember_state && count < MAX_REMEMBERED)
            remembered[count++] = row;
        else if (operation == DW_CFA_restore_state && count)
            row = remembered[--count];
        else if (operation == DW_CFA_GNU_args_size)
            take_leb128(&r, false);
        else if (operation >= DW_CFA_offset_extended && operation <= DW_CFA_val_expression &&
                 operation != DW_CFA_remember_state && operation != DW_CFA_restore_state)
            change_register(d, &r, operation, &row, &first);
        else if (operation != DW_CFA_nop && operation != TOGGLES_SIGNATURE)
            return (struct row){.rule.base = FROM_NOTHING};
    }
    return row;
}

struct unwind_rule unwind_rule_at(uint16_t module, uint64_t pc)
{
    struct table_of_module *table = table_object_at(&tables, module + 1U, sizeof(*table));

    if (!table->functions.is_searchable)
        make_index(table, module);

    struct block function = blocks_around(&table->functions, pc);
    if (!function.start)
        return (struct unwind_rule){FROM_FRAME_POINTER, 16, -8, -16};

    struct reader r = {table->section.at + (uint64_t)(function.owner - 1) * ENTRY_ALIGNMENT,
                       table->section.end};
    struct description d = take_entry(&r, table->section);
    struct row row =
        run_program(&d, d.common_program, UINT64_MAX, (struct row){.rule.base = FROM_NOTHING});

    row = run_program(&d, d.own_program, pc, row);
    if (d.is_signal_frame || row.is_outermost)
        row.rule.base = d.is_signal_frame ? FROM_SIGNAL : FROM_START;
    else if (!row.rule.return_address)
        row.rule.base = FROM_NOTHING;
    return row.rule;
}
