/* Something that code ran from: an ELF file, the vDSO, the kernel, or a JIT's memory. */
#pragma once

#include <sys/stat.h>

#include "base/map.h"
#include "symbols/symbol_table.h"
#include "sys/elfutils.h"

#define DEBUG_FOLDER "/usr/lib/debug"

enum binary_kind {
    BINARY_FILE,
    BINARY_VDSO,
    BINARY_KERNEL,
    BINARY_JIT,
    BINARY_UNKNOWN,
    BINARY_LABEL /* It is no code. Its one frame stands for time that has no stack. */
};

/* What tells one build of a file from the next. It has no padding, as it serves as a key. */
struct identity {
    uint8_t build_id[20];
    uint32_t build_id_size; /* 0 if the kernel gave the inode instead. */
    uint64_t device, inode;
};

struct binary {
    struct arena *arena;
    enum binary_kind kind;
    const char *name; /* The path as the process saw it, or a name in brackets. */
    struct identity identity;
    struct timespec mapped_at; /* When it was first mapped, by the wall clock. */
    bool is_deleted;           /* The path led elsewhere already then. */
    const char *debug_folder;  /* The DEBUG_FOLDER of its container, or NULL. */

    const char *name_problem;   /* Why its code has no names, or NULL. */
    const char *source_problem; /* Why its debug data cannot be read, or NULL. */

    /* The file is held in memory, so that it needs no descriptor and outlives its path. */
    bool has_tried_open;
    char *image;
    size_t size;
    bool is_mmapped; /* Otherwise the image is a copy. */
    const char *path;
    struct stat status;
    Elf *elf; /* NULL unless the image is the ELF file that ran. */
    VEC(GElf_Phdr) segments;

    /* The rest is read on first need, into `tables`, and binary_close() frees it. */
    struct arena tables;
    Dwfl *dwfl;
    Dwfl_Module *module;
    Dwarf_CFI *eh_frame;
    bool has_symbols, has_starts, has_tried_eh_frame, has_tried_go;
    symbol_vec symbols;
    symbol_vec starts; /* The functions that the unwinding tables know. They have no names. */
    struct go_table *go_table;
    struct debug_info *debug_info;
    struct map unwind_rules;
    struct jit *jit;
};

/* A place in code. In a file, `offset` is from its start; otherwise it is the address. */
struct frame {
    struct binary *binary;
    uint64_t offset;
};

/* Set in an offset, it makes the frame stand for its function, and for no line of that. */
#define FRAME_HAS_NO_LINE (UINT64_C(1) << 63)

static inline struct frame frame_without_line(struct frame frame)
{
    return (struct frame){
        frame.binary, frame.offset | (frame.binary->kind == BINARY_FILE ? FRAME_HAS_NO_LINE : 0)};
}

/* A mapping in a running thread, through which its file can be reached in any namespace. */
struct live_mapping {
    pid_t tid; /* 0 if there is none. */
    uint64_t start, end;
};

/* Stands for whatever file has that path now. It is opened on first need. */
struct binary binary_at_path(struct arena *arena, const char *path);

/* Takes hold of the file if it is the one that was mapped, or else sets `name_problem`. */
void binary_open(struct binary *binary, struct live_mapping mapping);

/* Takes over an image from malloc(). Returns false, and frees it, if it is no ELF file. */
bool binary_adopt_image(struct binary *binary, char *image, size_t size);

/* Tells whether the file has been written to in place since it was opened. */
bool binary_was_overwritten(const struct binary *binary);

/* Opens it by its path if need be. Returns false if there is no ELF image that is safe to read. */
bool binary_is_readable(struct binary *binary);

/* Returns elfutils' view of the image together with its separate debug file, or NULL. */
Dwfl_Module *binary_module(struct binary *binary);

/* These convert between offsets in the file and the addresses that its own tables use. */
bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address);
bool binary_offset_of(const struct binary *binary, uint64_t address, uint64_t *offset);

/* Returns `size` bytes of the image, or NULL if they lie outside it. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t offset, uint64_t size);
const uint8_t *binary_bytes_at_address(const struct binary *binary, uint64_t address,
                                       uint64_t size);

/* Returns the section of that name, and fills in its header; or NULL. */
Elf_Scn *binary_section(const struct binary *binary, const char *name, GElf_Shdr *header);

/* Each returns hexadecimal digits. The first returns NULL for a file without a build id. */
const char *binary_build_id(const struct binary *binary);
const char *binary_code_checksum(const struct binary *binary);

/* Frees all but the name and the problems. It cannot be opened again. */
void binary_close(struct binary *binary);
