#include "translator/cache/code_reader.h"

#include <sys/mman.h>

#include "translator/cache/code_cache.h"
#include "translator/cache/pages.h"

enum fetch code_reader_open_page(struct code_reader *reader, uint64_t address)
{
    const struct mapping *mapping = mapping_at(address);
    uint8_t byte;
    bool is_first = reader->page == NO_PAGE;

    reader->page = page_down(address);
    reader->state = FETCH_FAILED;
    /* A mapping can reach past the end of its file. */
    if (!mapping || !(mapping->protection & PROT_EXEC) ||
        copy_until_fault(&byte, pointer(address), 1))
        return FETCH_FAILED;
    reader->module = mapping->module;
    reader->is_shared = mapping->is_shared;
    reader->state = page_can_change(mapping, address) ? FETCH_CHANGING : FETCH_FIXED;
    reader->is_settled = page_is_settled(mapping, address);
    if (is_first)
        reader->is_suspended = page_start_trace(mapping, address, cache.trace_count);
    else if (reader->page != reader->first_page || !reader->is_suspended)
        page_add_trace(address, cache.trace_count);
    return reader->state;
}
