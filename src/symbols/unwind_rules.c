#include "symbols/unwind_rules.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/debug_info.h"
#include "symbols/go_table.h"

/* These are the registers that a function must preserve, and the return address. */
#if defined(__aarch64__)
#define PRESERVED (UINT64_C(0xfff) << 19)
#else
#define PRESERVED (1 << 3 | 1 << REGISTER_FP | 0xf << 12 | 1 << REGISTER_RETURN)
#endif

static const struct register_rule frame_record[] = {
    {RULE_AT_CFA, REGISTER_RETURN, .offset = -8},
    {RULE_AT_CFA, REGISTER_FP, .offset = -16},
};

static const struct unwind_rule by_frame_pointer = {.is_guess = true,
                                                    .keeps_frame_pointer = true,
                                                    .cfa_register = REGISTER_FP,
                                                    .cfa_offset = 16,
                                                    .saved = frame_record,
                                                    .saved_count = ARRAY_SIZE(frame_record)};

static void *keep(struct binary *b, const void *items, size_t count, size_t size)
{
    void *copy = arena_array(&b->tables, count, size);

    return copy ? memcpy(copy, items, count * size) : NULL;
}

static struct register_rule expression_rule(struct binary *b, unsigned number,
                                            const Dwarf_Op *operations, size_t count)
{
    const Dwarf_Op *copy = keep(b, operations, count, sizeof(*operations));

    return (struct register_rule){RULE_EXPRESSION, number, 0, copy, copy ? count : 0};
}

/* Returns false if the register keeps its value. */
static bool read_register_rule(struct binary *b, Dwarf_Frame *row, unsigned number,
                               struct register_rule *rule)
{
    Dwarf_Op buffer[3];
    Dwarf_Op *operations;
    size_t count;

    *rule = (struct register_rule){RULE_UNDEFINED, .number = number};
    if (elfutils_load()->dwarf_frame_register(row, (int)number, buffer, &operations, &count) != 0)
        return true;
    /* elfutils' defaults leave some preserved registers undefined, such as x86-64's rbx. */
    if (!count)
        return operations && number == REGISTER_RETURN;
    if (operations[0].atom == DW_OP_call_frame_cfa &&
        (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst))) {
        rule->kind = RULE_AT_CFA;
        rule->offset = count == 2 ? (int64_t)operations[1].number : 0;
    } else {
        *rule = expression_rule(b, number, operations, count);
    }
    return true;
}

static bool read_row(struct binary *b, Dwarf_Frame *row, struct unwind_rule *rule)
{
    const struct elfutils *dw = elfutils_load();
    struct register_rule saved[REGISTERS];
    Dwarf_Op *cfa;
    size_t count;

    if (dw->dwarf_frame_info(row, NULL, NULL, &rule->is_signal_frame) < 0 ||
        dw->dwarf_frame_cfa(row, &cfa, &count) != 0 || !count)
        return false;
    if (count == 1 && cfa->atom == DW_OP_bregx && cfa->number < REGISTERS) {
        rule->cfa_register = (unsigned)cfa->number;
        rule->cfa_offset = (int64_t)cfa->number2;
    } else {
        rule->cfa_register = REGISTERS;
        rule->cfa_expression = expression_rule(b, REGISTERS, cfa, count);
    }
    for (unsigned number = 0; number < REGISTERS; number++) {
        struct register_rule *next = &saved[rule->saved_count];

        if (number == REGISTER_SP || !(rule->is_signal_frame || PRESERVED >> number & 1) ||
            !read_register_rule(b, row, number, next))
            continue;
        rule->is_outermost |= number == REGISTER_RETURN && next->kind == RULE_UNDEFINED;
        /* arm64's tables go by the stack pointer even in a function that has a frame record. */
        rule->keeps_frame_pointer |= number == REGISTER_FP && REGISTER_RETURN != REGISTER_PC;
        rule->saved_count++;
    }
    rule->keeps_frame_pointer |= rule->cfa_register == REGISTER_FP;
    rule->saved = keep(b, saved, rule->saved_count, sizeof(*saved));
    return rule->saved != NULL;
}

static bool read_table(struct binary *b, Dwarf_CFI *table, uint64_t address,
                       struct unwind_rule *rule)
{
    Dwarf_Frame *row;

    if (!table || elfutils_load()->dwarf_cfi_addrframe(table, address, &row) != 0)
        return false;
    *rule = (struct unwind_rule){0};

    bool is_read = read_row(b, row, rule);
    free(row);
    return is_read;
}

/*
 * Opening the debug data holds up the reading of samples. So a separate debug file is searched only
 * for a binary that names it itself, as a distribution's libraries have .eh_frame for all code.
 */
static bool read_debug_frame(struct binary *b, uint64_t address, struct unwind_rule *rule)
{
    GElf_Shdr header;
    Dwarf_Addr bias;
    bool is_system_file = strncmp(b->name, "/usr/lib", 8) == 0 || strncmp(b->name, "/lib", 4) == 0;

    if (!binary_section(b, ".debug_frame", &header) &&
        !binary_section(b, ".zdebug_frame", &header) &&
        (is_system_file || !binary_section(b, ".gnu_debuglink", &header)))
        return false;
    if (!debug_info_open(b))
        return false;

    Dwarf_CFI *table = elfutils_load()->dwfl_module_dwarf_cfi(b->module, &bias);
    return table && read_table(b, table, address - bias, rule);
}

/* On x86-64, a Go function that has a frame keeps its caller's frame pointer at the top of it. */
static bool read_go_table(struct binary *b, uint64_t address, struct unwind_rule *rule)
{
    struct go_frame frame;

    if (!go_table_of(b) || !go_table_frame(b->go_table, address, &frame))
        return false;
    *rule = by_frame_pointer;
    rule->is_outermost = frame.is_outermost;
    if (frame.switches_stack || REGISTER_RETURN != REGISTER_PC)
        return true;
    rule->is_guess = false;
    rule->cfa_register = REGISTER_SP;
    rule->cfa_offset = frame.size + 8;
    rule->keeps_frame_pointer = frame.size > 0;
    rule->saved_count = frame.size ? 2 : 1;
    return true;
}

static bool read_rule(struct frame frame, struct unwind_rule *rule)
{
    struct binary *b = frame.binary;
    uint64_t address;

    if (!binary_address_of(b, frame.offset, &address))
        return false;
    if (!b->has_tried_eh_frame)
        b->eh_frame = elfutils_load()->dwarf_getcfi_elf(b->elf);
    b->has_tried_eh_frame = true;
    return read_table(b, b->eh_frame, address, rule) || read_go_table(b, address, rule) ||
           read_debug_frame(b, address, rule);
}

const struct unwind_rule *unwind_rule_at(struct frame frame)
{
    struct binary *b = frame.binary;
    struct unwind_rule *rule = map_find(&b->unwind_rules, &frame.offset, sizeof(frame.offset));

    if (rule)
        return rule;
    if (!binary_is_readable(b))
        return &by_frame_pointer;
    rule = MAP_GET(&b->tables, &b->unwind_rules, frame.offset, struct unwind_rule);
    if (rule && !read_rule(frame, rule))
        *rule = by_frame_pointer;
    return rule ? rule : &by_frame_pointer;
}
