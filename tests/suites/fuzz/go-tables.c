/* Reads a damaged table of Go's. The input follows a header of each version in turn. */
#include <string.h>

#include "fuzz.h"
#include "symbols/go_table.h"

void fuzz(struct input *in)
{
    static const uint8_t versions[] = {0xfa, 0xf0, 0xf1};
    const uint8_t header[] = {versions[in->size % 3], 0xff, 0xff, 0xff, 0, 0, 1, 8};
    uint8_t *bytes = arena_array(&in->cli.arena, sizeof(header) + in->size, 1);
    symbol_vec symbols = {0};
    struct go_table table;
    struct go_frame frame;
    unsigned line;

    if (!bytes)
        return;
    memcpy(mempcpy(bytes, header, sizeof(header)), in->bytes, in->size);
    if (!go_table_parse(&table, bytes, sizeof(header) + in->size, 0))
        return;
    table.function_data = (const uint8_t *)in->bytes;
    table.function_data_size = in->size;
    go_table_add_symbols(&table, &in->cli.arena, &symbols);
    VEC_FOR (symbol, &symbols) {
        uint64_t address = symbol->start + symbol->size / 2;

        go_table_line(&table, address, &line);
        go_table_frame(&table, address, &frame);
        go_table_inlined(&table, &address);
    }
}
