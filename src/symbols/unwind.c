/*
 * Compilers find a frame from the stack pointer or the frame pointer, so only those and the return
 * address are followed. That lets each instruction's rule be worked out once and kept.
 */
#include "symbols/unwind.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* DWARF's numbers of the registers, and their places in a sample. */
#if defined(__aarch64__)
enum { DWARF_FP = 29, DWARF_RETURN = 30, DWARF_SP = 31, AT_FP = 0, AT_LINK, AT_SP, AT_PC };
#define SAMPLED (UINT64_C(15) << 29)
#define CODE_BITS ((UINT64_C(1) << 48) - 1) /* the rest may be a signature */
#else
enum { DWARF_FP = 6, DWARF_SP = 7, DWARF_RETURN = 16, AT_FP = 0, AT_SP, AT_PC, AT_LINK = AT_PC };
#define CODE_BITS UINT64_MAX
#ifdef __x86_64__
#define SAMPLED (UINT64_C(7) << 6)
#else
#define SAMPLED 0
#endif
#endif

uint64_t unwind_registers(void)
{
    return SAMPLED;
}

struct saving {
    enum { SAVED_NOWHERE, SAVED_IN_PLACE, SAVED_ON_STACK } where;
    uint64_t offset; /* from the frame's base */
};

struct rule {
    bool is_known, is_usable, is_from_fp;
    uint64_t base_offset;
    struct saving fp, return_address;
};

static struct saving saving_of(const struct elfutils *dw, Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops;
    size_t count;

    if (dw->dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return (struct saving){0};
    if (!count)
        return (struct saving){ops ? SAVED_NOWHERE : SAVED_IN_PLACE, 0};
    if (count > 2 || ops[0].atom != DW_OP_call_frame_cfa ||
        (count == 2 && ops[1].atom != DW_OP_plus_uconst))
        return (struct saving){0};
    return (struct saving){SAVED_ON_STACK, count == 2 ? ops[1].number : 0};
}

static Dwarf_Frame *find_entry(const struct elfutils *dw, Dwfl_Module *module, uint64_t address)
{
    Dwarf_Frame *frame;
    Dwarf_Addr bias;
    Dwarf_CFI *table = dw->dwfl_module_eh_cfi(module, &bias);

    /* The other table means reading all of the debug information. */
    if (!table)
        table = dw->dwfl_module_dwarf_cfi(module, &bias);
    return table && dw->dwarf_cfi_addrframe(table, address - bias, &frame) == 0 ? frame : NULL;
}

static bool take_base(struct rule *rule, const Dwarf_Op *ops, size_t count, uint64_t address)
{
    /* x86-64's linkage table, whose entries of 16 bytes have pushed a word by their eleventh. */
    if (count == 9 && ops[0].atom == DW_OP_breg7 && ops[1].atom == DW_OP_breg16) {
        rule->is_from_fp = false;
        rule->base_offset =
            ops[0].number + (address % 16 >= (uint64_t)(ops[4].atom - DW_OP_lit0) ? 8 : 0);
        return true;
    }
    if (count != 1 || ops->atom != DW_OP_bregx)
        return false;
    rule->is_from_fp = ops->number == DWARF_FP;
    rule->base_offset = ops->number2;
    return rule->is_from_fp || ops->number == DWARF_SP;
}

static struct rule work_out(struct arena *arena, struct frame at)
{
    /* Code without tables, such as a JIT's, is taken to keep a frame pointer. */
    struct rule rule = {
        true, true, true, 16, {SAVED_ON_STACK, (uint64_t)-16}, {SAVED_ON_STACK, (uint64_t)-8}};
    const struct elfutils *dw = elfutils_load();
    uint64_t address;
    Dwarf_Op *base;
    size_t count;
    Dwarf_Frame *frame = frame_address(arena, at, &address) && at.binary->module
                             ? find_entry(dw, at.binary->module, address)
                             : NULL;

    if (!frame)
        return rule;
    rule.is_usable =
        dw->dwarf_frame_cfa(frame, &base, &count) == 0 && take_base(&rule, base, count, address);
    rule.fp = saving_of(dw, frame, DWARF_FP);
    rule.return_address = saving_of(dw, frame, DWARF_RETURN);
    free(frame);
    return rule;
}

struct walk {
    struct user_stack stack;
    uint64_t pc, sp, fp;
};

static bool fetch(const struct walk *w, uint64_t address, uint64_t *word)
{
    uint64_t at = address - w->stack.registers[AT_SP];

    if (at > w->stack.size || w->stack.size - at < sizeof(*word))
        return false;
    memcpy(word, w->stack.bytes + at, sizeof(*word));
    return true;
}

static bool step(struct walk *w, const struct rule *rule, bool is_innermost)
{
    uint64_t base = (rule->is_from_fp ? w->fp : w->sp) + rule->base_offset;

    if (!rule->is_usable || base < w->sp + !is_innermost)
        return false;
    if (rule->return_address.where == SAVED_IN_PLACE && is_innermost && AT_LINK != AT_PC)
        w->pc = w->stack.registers[AT_LINK];
    else if (rule->return_address.where != SAVED_ON_STACK ||
             !fetch(w, base + rule->return_address.offset, &w->pc))
        return false;
    /* In an epilogue the tables still name a slot that was popped: the register has it again. */
    if (rule->fp.where == SAVED_ON_STACK)
        fetch(w, base + rule->fp.offset, &w->fp);
    w->sp = base;
    w->pc &= CODE_BITS;
    return true;
}

size_t unwind(struct address_spaces *spaces, const mapping_vec *space, struct user_stack stack,
              struct frame *frames, size_t room)
{
    struct walk w = {stack, stack.registers[AT_PC], stack.registers[AT_SP], stack.registers[AT_FP]};
    size_t count = 0;

    while (count < room) {
        /* A return address may already be the next function's. */
        struct frame frame = address_spaces_frame(spaces, space, w.pc - (count > 0));

        if (count && frame.binary->kind == BINARY_UNKNOWN)
            break;
        frames[count++] = frame;

        struct rule *rule = MAP_GET(spaces->arena, &frame.binary->rules, frame.offset, struct rule);
        if (rule && !rule->is_known)
            *rule = work_out(spaces->arena, frame);
        if (!rule || !step(&w, rule, count == 1))
            break;
    }
    return count;
}
