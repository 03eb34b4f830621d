#include "symbols/binary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

bool binary_is_readable(struct binary *b)
{
    if (!b->has_tried_open)
        binary_open(b, (struct live_mapping){0});
    /* Reading a mapping of a file that has been cut short raises SIGBUS. */
    if (b->elf && b->is_mmapped && binary_was_overwritten(b)) {
        binary_close(b);
        b->name_problem = "it was rebuilt or changed after it started";
    }
    return b->elf != NULL;
}

static int give_image(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
                      char **path, Elf **elf)
{
    const struct binary *b = *user_data;

    (void)module;
    (void)name;
    (void)base;
    /* elfutils looks for a debug file beside this path. */
    *path = strdup(b->path ? b->path : b->name);
    *elf = elfutils_load()->elf_memory(b->image, b->size);
    return -1;
}

/* Reported at the addresses in its own headers, the module needs no adjustment of addresses. */
static Dwfl_Module *report_module(const struct elfutils *dw, struct binary *b)
{
    uint64_t start = UINT64_MAX;
    void **user_data;
    GElf_Addr bias;

    VEC_FOR (segment, &b->segments)
        if (segment->p_type == PT_LOAD && start == UINT64_MAX)
            start = segment->p_vaddr & -segment->p_align;

    Dwfl_Module *module = dw->dwfl_report_module(b->dwfl, b->name, start, UINT64_MAX);
    dw->dwfl_report_end(b->dwfl, NULL, NULL);
    if (!module)
        return NULL;
    dw->dwfl_module_info(module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
    *user_data = b;
    return dw->dwfl_module_getelf(module, &bias) && !bias ? module : NULL;
}

/* A binary in a container may have its debug file there, or here. */
static Dwfl_Callbacks *callbacks_for(struct binary *b)
{
    struct {
        Dwfl_Callbacks callbacks;
        char *folders;
    } *kept = arena_array(&b->tables, 1, sizeof(*kept));

    if (!kept)
        return NULL;
    kept->callbacks = (Dwfl_Callbacks){give_image, elfutils_load()->dwfl_standard_find_debuginfo};
    if (b->debug_folder) {
        kept->folders =
            (char *)arena_printf(&b->tables, ":.debug:" DEBUG_FOLDER ":%s", b->debug_folder);
        kept->callbacks.debuginfo_path = &kept->folders;
    }
    return &kept->callbacks;
}

Dwfl_Module *binary_module(struct binary *b)
{
    if (b->dwfl || !binary_is_readable(b))
        return b->module;

    const struct elfutils *dw = elfutils_load();
    const Dwfl_Callbacks *callbacks = callbacks_for(b);
    b->dwfl = callbacks ? dw->dwfl_begin(callbacks) : NULL;
    b->module = b->dwfl ? report_module(dw, b) : NULL;
    return b->module;
}

bool binary_address_of(const struct binary *b, uint64_t offset, uint64_t *address)
{
    *address = offset;
    VEC_FOR (segment, &b->segments) {
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
            *address += segment->p_vaddr - segment->p_offset;
            return true;
        }
    }
    return b->kind != BINARY_FILE && b->kind != BINARY_VDSO;
}

bool binary_offset_of(const struct binary *b, uint64_t address, uint64_t *offset)
{
    VEC_FOR (segment, &b->segments) {
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz) {
            *offset = address - segment->p_vaddr + segment->p_offset;
            return true;
        }
    }
    return false;
}

const uint8_t *binary_bytes(const struct binary *b, uint64_t offset, uint64_t size)
{
    if (!b->image || offset > b->size || size > b->size - offset)
        return NULL;
    return (const uint8_t *)b->image + offset;
}

const uint8_t *binary_bytes_at_address(const struct binary *b, uint64_t address, uint64_t size)
{
    uint64_t offset;

    return binary_offset_of(b, address, &offset) ? binary_bytes(b, offset, size) : NULL;
}

Elf_Scn *binary_section(const struct binary *b, const char *name, GElf_Shdr *header)
{
    const struct elfutils *dw = elfutils_load();
    size_t names;

    if (!b->elf || dw->elf_getshdrstrndx(b->elf, &names) < 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = dw->elf_nextscn(b->elf, section));) {
        const char *its_name = dw->gelf_getshdr(section, header)
                                   ? dw->elf_strptr(b->elf, names, header->sh_name)
                                   : NULL;

        if (its_name && strcmp(its_name, name) == 0)
            return section;
    }
    return NULL;
}

const char *binary_build_id(const struct binary *b)
{
    enum { MAX_BUILD_ID = 64 };
    const void *id = b->identity.build_id;
    ssize_t size =
        b->elf ? elfutils_load()->dwelf_elf_gnu_build_id(b->elf, &id) : b->identity.build_id_size;
    char text[2 * MAX_BUILD_ID + 1];

    if (size <= 0 || size > MAX_BUILD_ID)
        return NULL;
    for (ssize_t i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
    return arena_keep(b->arena, text);
}

const char *binary_code_checksum(const struct binary *b)
{
    uint64_t sum = 0;

    VEC_FOR (segment, &b->segments) {
        const uint8_t *code = binary_bytes(b, segment->p_offset, segment->p_filesz);

        if (code && segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            sum += map_hash(code, segment->p_filesz);
    }
    return arena_printf(b->arena, "%016" PRIx64, sum);
}

void binary_close(struct binary *b)
{
    if (b->dwfl)
        elfutils_load()->dwfl_end(b->dwfl);
    if (b->eh_frame)
        elfutils_load()->dwarf_cfi_end(b->eh_frame);
    if (b->elf)
        elfutils_load()->elf_end(b->elf);
    if (b->is_mmapped)
        munmap(b->image, b->size);
    else
        free(b->image);
    b->arena->failed |= b->tables.failed;
    arena_free(&b->tables);
    *b = (struct binary){.arena = b->arena,
                         .kind = b->kind,
                         .name = b->name,
                         .identity = b->identity,
                         .name_problem = b->name_problem,
                         .source_problem = b->source_problem,
                         .path = b->path,
                         .status = b->status,
                         .segments = b->segments,
                         .jit = b->jit,
                         .has_tried_open = true,
                         .has_symbols = true};
}
