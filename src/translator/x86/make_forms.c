/* Run by the build: asks Zydis about every encoding, and prints the tables of form.h as C. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "translator/base/instruction_type.h"
#include "translator/x86/describe.h"

enum { MAX_FORMS = 1 << 12, MAX_ROWS = 1 << 13 };

/* The bytes of an instruction before its ModRM. */
struct head {
    uint8_t bytes[8];
    unsigned length;
    unsigned vvvv_at, mask_at; /* the bytes that hold these fields, or 0 */
};

static ZydisDecoder decoder;
static struct form found_forms[MAX_FORMS];
static struct form_row found_rows[MAX_ROWS];
static uint16_t slots[SLOTS];
static size_t form_count = 1, row_count = 1;

/* The index of `item` in `items`, to which it is added if it is new. */
static uint16_t intern(void *items, size_t *count, size_t capacity, const void *item, size_t size)
{
    for (size_t i = 0; i < *count; i++)
        if (memcmp((char *)items + i * size, item, size) == 0)
            return (uint16_t)i;
    if (*count == capacity) {
        fputs("make_forms: too many forms\n", stderr);
        exit(1);
    }
    memcpy((char *)items + *count * size, item, size);
    return (uint16_t)(*count)++;
}

/* Some instructions are valid only with a mask, or with registers that all differ. */
static uint16_t ask(const struct head *head, unsigned modrm, struct form_row *row)
{
    for (unsigned attempt = 0; attempt < 1U + !!head->vvvv_at + !!head->mask_at; attempt++) {
        uint8_t bytes[2 * ZYDIS_MAX_INSTRUCTION_LENGTH] = {0};
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        ZydisDecodedInstruction in;

        memcpy(bytes, head->bytes, head->length);
        bytes[head->length] = modrm;
        bytes[head->length + 1] = (modrm & 0x38) ^ 0x08; /* the SIB byte */
        bytes[head->length + 2] = 1;                     /* the displacement */
        if (attempt == 2)
            bytes[head->mask_at] |= 1;
        else if (attempt == 1)
            bytes[head->vvvv_at] ^= (((modrm >> 3 & 7) ^ 2) << 3);
        if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, sizeof(bytes), &in, operands)) ||
            in.opcode != head->bytes[head->length - 1] ||
            (in.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY) != (head->vvvv_at != 0))
            continue;

        struct form form = describe(&in, operands);
        row->has_modrm = (in.attributes & ZYDIS_ATTRIB_HAS_MODRM) != 0;
        return intern(found_forms, &form_count, MAX_FORMS, &form, sizeof(form));
    }
    return 0;
}

static void fill_row(const struct head *head, struct form_row *row)
{
    for (unsigned reg = 0; reg < 8; reg++) {
        uint16_t *of_registers = &row->forms[column_of(0xc0 | reg << 3)];

        row->forms[reg] = ask(head, 0x44 | reg << 3, row);
        if (row->forms[reg] && !row->has_modrm) {
            for (unsigned i = 0; i < COLUMNS; i++)
                row->forms[i] = row->forms[reg];
            return;
        }
        if (!head->vvvv_at) {
            for (unsigned rm = 0; rm < 8; rm++)
                of_registers[rm] = ask(head, 0xc0 | reg << 3 | rm, row);
            continue;
        }

        /* Under VEX and EVEX, rm never selects the instruction. */
        uint16_t form = ask(head, 0xc0 | reg << 3 | (reg ^ 1), row);
        if (!form)
            form = ask(head, 0xc0 | reg << 3, row);
        for (unsigned rm = 0; rm < 8; rm++)
            of_registers[rm] = form;
    }
}

static void fill_slots(unsigned first, struct head head)
{
    head.length++;
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        struct form_row row = {0};

        head.bytes[head.length - 1] = opcode;
        fill_row(&head, &row);
        slots[first + opcode] = intern(found_rows, &row_count, MAX_ROWS, &row, sizeof(row));
    }
}

static void fill_legacy(unsigned map, unsigned repeat, bool has_66, bool w)
{
    struct head head = {0};

    if (has_66)
        head.bytes[head.length++] = 0x66;
    if (repeat)
        head.bytes[head.length++] = repeat == 1 ? 0xf3 : 0xf2;
    if (w)
        head.bytes[head.length++] = 0x48;
    if (map)
        head.bytes[head.length++] = 0x0f;
    if (map > 1)
        head.bytes[head.length++] = map == 2 ? 0x38 : 0x3a;
    fill_slots(legacy_slot(map, repeat, has_66, w), head);
}

static void fill_vector(unsigned pp, unsigned w)
{
    for (unsigned map = 1; map < VEX_MAPS; map++)
        for (unsigned length = 0; length < 2; length++)
            fill_slots(
                vex_slot(map, pp, w, length),
                (struct head){{map < 8 ? 0xc4 : 0x8f, 0xe0 | map, w << 7 | 0x78 | length << 2 | pp},
                              .length = 3,
                              .vvvv_at = 2});
    for (unsigned map = 1; map < EVEX_MAPS; map++)
        for (unsigned bits = 0; bits < 8; bits++)
            fill_slots(evex_slot(map, pp, w, bits),
                       (struct head){{0x62, 0xf0 | map, w << 7 | 0x7c | pp, bits << 4 | 0x08},
                                     .length = 4,
                                     .vvvv_at = 2,
                                     .mask_at = 3});
}

static enum flow flow_of(enum kind kind)
{
    static const uint8_t flows[KIND_UNSUPPORTED + 1] = {
        [KIND_CONDITIONAL] = FLOW_CONDITIONAL,
        [KIND_LOOP] = FLOW_CONDITIONAL,
        [KIND_JUMP] = FLOW_JUMP,
        [KIND_CALL] = FLOW_CALL,
        [KIND_INDIRECT_JUMP] = FLOW_INDIRECT_JUMP,
        [KIND_INDIRECT_CALL] = FLOW_INDIRECT_CALL,
        [KIND_RETURN] = FLOW_RETURN,
    };

    return flows[kind] ? flows[kind] : FLOW_NEXT;
}

/* What the tools may know of each form, under the same index. */
static void print_types(void)
{
    puts("const struct instruction_type instruction_types[] = {");
    for (const struct form *f = found_forms; f < found_forms + form_count; f++)
        printf("{%u,%d,%d,%d,%d,%u,%u},\n", flow_of(f->kind), !!(f->traits & TRAIT_LOADS),
               !!(f->traits & TRAIT_STORES), !!(f->traits & TRAIT_FMA),
               f->kind == KIND_RETURN && f->immediate_size, f->arithmetic, f->operations);
    puts("};");
}

static void print_tables(void)
{
    puts("#include \"translator/base/instruction_type.h\"\n#include \"translator/x86/form.h\"");
    print_types();
    puts("const struct form forms[] = {");
    for (const struct form *f = found_forms; f < found_forms + form_count; f++) {
        printf("{%u,%u,%u,%u,%u,%u,%u,%u,%u,0,{{%u,%u,%u},{%u,%u,%u}},", f->traits,
               f->implied_registers, f->kind, f->immediate_size, f->operand_size,
               f->displacement_scale, f->arithmetic, f->operations, f->lanes, f->implied[0].size,
               f->implied[0].base, f->implied[0].is_store, f->implied[1].size, f->implied[1].base,
               f->implied[1].is_store);
        printf("{%u,%u,{%u,%u,%u},%u,%u,%u}},\n", f->dataflow.implied_reads,
               f->dataflow.implied_writes, f->dataflow.roles[0], f->dataflow.roles[1],
               f->dataflow.roles[2], f->dataflow.effects, f->dataflow.class, f->dataflow.x87);
    }
    puts("};\nconst struct form_row form_rows[] = {");
    for (const struct form_row *row = found_rows; row < found_rows + row_count; row++) {
        printf("{%u,{", row->has_modrm);
        for (unsigned i = 0; i < COLUMNS; i++)
            printf("%u,", row->forms[i]);
        puts("}},");
    }
    puts("};\nconst uint16_t form_slots[SLOTS] = {");
    for (unsigned i = 0; i < SLOTS; i++)
        printf("%u,%s", slots[i], i % 32 == 31 ? "\n" : "");
    puts("};");
}

int main(void)
{
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* Linux no longer turns MPX on, so its instructions do nothing. */
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
    for (unsigned map = 0; map < LEGACY_MAPS; map++)
        for (unsigned prefixes = 0; prefixes < 12; prefixes++)
            fill_legacy(map, prefixes / 4, prefixes & 2, prefixes & 1);
    for (unsigned bits = 0; bits < 8; bits++)
        fill_vector(bits / 2, bits & 1);
    print_tables();
    return fflush(stdout) != 0;
}
