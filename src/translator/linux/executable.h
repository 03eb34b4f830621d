/* Finds out, as the kernel would, what an exec is to run. */
#pragma once

#include <elf.h>

#include "sys/sim_protocol.h"
#include "translator/base/runtime.h"

enum { MAX_SCRIPTS = 4, SCRIPT_HEAD = 256, MAX_SEGMENTS = 128 };

struct elf {
    int fd;
    Elf64_Ehdr header;
    Elf64_Phdr segments[MAX_SEGMENTS];
};

struct executable {
    struct elf elf; /* after any #! lines */
    /* The words that those lines put before the script's name, in order. */
    const char *words[2 * MAX_SCRIPTS];
    unsigned word_count;
    char heads[MAX_SCRIPTS + 1][SCRIPT_HEAD + 1];
};

/*
 * Returns 0 and leaves `elf.fd` open, or gives why the engine cannot run it. The kernel may not be
 * able to either: only trying tells. `flags` are execveat's.
 */
enum sim_record_kind executable_open(struct executable *executable, int at, const char *path,
                                     int flags);

/* Reads the headers from `elf->fd`. False unless it is a program for this CPU. */
bool elf_read(struct elf *elf);
const Elf64_Phdr *elf_segment(const struct elf *elf, uint32_t type);
/* Opens and reads the program's loader; `loader->fd` is -1 if it has none. False on failure. */
bool elf_open_loader(const struct elf *elf, struct elf *loader);
