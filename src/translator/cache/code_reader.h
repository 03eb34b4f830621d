/* Opens the program's code for a new trace, and notes which pages that then depends on. */
#pragma once

#include "translator/base/runtime.h"

enum fetch { FETCH_FAILED, FETCH_FIXED, FETCH_CHANGING };

enum { NO_PAGE = 1 };

/* What is known of the page that was last read. */
struct code_reader {
    uint64_t page;
    enum fetch state;
    uint16_t module;
    bool is_shared, is_settled;
    uint64_t first_page;
    const void *is_suspended; /* what the first page has for its traces to test */
};

/* For a trace that starts at `pc`. All of this needs engine_lock. */
static inline struct code_reader code_reader_at(uint64_t pc)
{
    return (struct code_reader){.page = NO_PAGE, .first_page = page_down(pc)};
}

enum fetch code_reader_open_page(struct code_reader *reader, uint64_t address);

/* Tells whether the code at `address` can be read and run, and whether it can change. */
static inline enum fetch code_reader_turn_to(struct code_reader *reader, uint64_t address)
{
    return page_down(address) == reader->page ? reader->state
                                              : code_reader_open_page(reader, address);
}
