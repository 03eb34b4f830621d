/* elfutils and the C++ demangler, each loaded on first need: only `record` uses them. */
#pragma once

#include <elfutils/libdwfl.h>

#include "base/arena.h"

/* clang-format off */
#define ELFUTILS_CALLS(X) \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_elf) X(dwfl_report_end) \
    X(dwfl_standard_find_debuginfo) X(dwfl_module_getelf) X(dwfl_module_build_id) \
    X(dwfl_module_getsymtab) X(dwfl_module_getsym_info) X(dwfl_module_getsrc) X(dwfl_lineinfo) \
    X(dwfl_module_eh_cfi) X(dwfl_module_dwarf_cfi) X(dwarf_cfi_addrframe) X(dwarf_frame_cfa) \
    X(dwarf_frame_register) X(elf_getphdrnum) X(gelf_getphdr) X(elf_rawfile)
/* clang-format on */

struct elfutils {
#define MEMBER(name) __typeof__(name) *name;
    ELFUTILS_CALLS(MEMBER)
#undef MEMBER
};

/* NULL when the library is not installed. */
const struct elfutils *elfutils_load(void);

/* The name itself, unless it is mangled and libstdc++ can read it. */
const char *demangle(struct arena *arena, const char *name);
