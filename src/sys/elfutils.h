/* elfutils, loaded on first need, because only profiles and --inside read binaries. */
#pragma once

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>

/* clang-format off */
#define ELFUTILS_CALLS(X) \
    X(elf_version) X(elf_memory) X(elf_end) X(elf_kind) X(elf_getphdrnum) X(elf_getshdrstrndx) \
    X(elf_nextscn) X(elf_getscn) X(elf_getdata) X(elf_strptr) X(gelf_getehdr) X(gelf_getphdr) \
    X(gelf_getshdr) X(gelf_getchdr) X(gelf_getrela) X(gelf_getsym) X(dwelf_elf_gnu_build_id) \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_module) X(dwfl_report_end) X(dwfl_errmsg) \
    X(dwfl_standard_find_debuginfo) X(dwfl_module_getelf) X(dwfl_module_info) \
    X(dwfl_module_getsymtab) X(dwfl_module_getsym_info) X(dwfl_module_getdwarf) \
    X(dwfl_module_dwarf_cfi) X(dwarf_getcfi_elf) X(dwarf_cfi_end) X(dwarf_cfi_addrframe) \
    X(dwarf_frame_cfa) X(dwarf_frame_info) X(dwarf_frame_register) X(dwarf_get_units) \
    X(dwarf_cu_info) X(dwarf_ranges) X(dwarf_haspc) X(dwarf_child) \
    X(dwarf_siblingof) X(dwarf_tag) X(dwarf_attr) X(dwarf_attr_integrate) X(dwarf_formstring) \
    X(dwarf_formudata) X(dwarf_formref_die) X(dwarf_getsrc_die) X(dwarf_getsrcfiles) \
    X(dwarf_filesrc) X(dwarf_linesrc) X(dwarf_lineno) X(dwarf_formaddr)
/* clang-format on */

struct elfutils {
#define MEMBER(name) __typeof__(name) *name;
    ELFUTILS_CALLS(MEMBER)
#undef MEMBER
};

/* Returns NULL if the library is not installed. */
const struct elfutils *elfutils_load(void);
