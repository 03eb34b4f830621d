/* Something that code ran from. It is opened on first need. */
#pragma once

#include "base/map.h"
#include "symbols/symbol_table.h"
#include "sys/elfutils.h"

enum binary_kind { BINARY_FILE, BINARY_VDSO, BINARY_KERNEL, BINARY_JIT, BINARY_UNKNOWN };

/* What tells one build of a file from the next. It has no padding. */
struct identity {
    uint8_t build_id[20];
    uint32_t build_id_size; /* 0 for none */
    uint64_t inode;
};

struct binary {
    enum binary_kind kind;
    const char *name; /* as it is shown */
    const char *path; /* at which to open it, or its JIT map */
    struct identity identity;
    struct timespec seen; /* when it was first mapped, by the wall clock */

    bool is_opened, has_symbols;
    const char *trouble; /* why it has no names, or NULL */
    Dwfl *dwfl;
    Dwfl_Module *module; /* NULL unless it is the ELF file that ran */
    VEC(GElf_Phdr) segments;
    symbol_vec symbols, unnamed;
    struct map rules; /* for unwind.c */
};

/* In a file, `offset` is from its start; otherwise it is the address. It has no padding. */
struct frame {
    struct binary *binary;
    uint64_t offset;
};

/* The address by which the file's own tables know the frame. False if it has none. */
bool frame_address(struct arena *arena, struct frame frame, uint64_t *address);

/* The function around the frame. Without a symbol, its name is NULL and its start is a best guess.
 */
struct symbol frame_function(struct arena *arena, struct frame frame);

/* The source file, or NULL. */
const char *frame_line(struct arena *arena, struct frame frame, int *line);

void binary_close(struct binary *binary);
