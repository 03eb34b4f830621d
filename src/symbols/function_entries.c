#include "symbols/function_entries.h"

#include <string.h>

static bool is_indirect(struct binary *b, uint64_t entry)
{
    const struct elfutils *dw = elfutils_load();
    Dwfl_Module *module = binary_module(b);
    int count = module ? dw->dwfl_module_getsymtab(module) : 0;
    uint64_t address;

    binary_address_of(b, entry, &address);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;

        if (dw->dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL) &&
            start == address && GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC)
            return true;
    }
    return false;
}

static bool lies_in_own_function(const function_range_vec *all, const struct function_range *copy)
{
    VEC_FOR (range, all)
        if (range->role < ROLE_INLINED && copy->entry - range->start < range->end - range->start)
            return true;
    return false;
}

/* A part that was split off is called by the function's start, wherever that has been inlined. */
static bool begins_call(const function_range_vec *all, const struct function_range *range,
                        bool has_start)
{
    if (range->role == ROLE_INLINED)
        return !lies_in_own_function(all, range);
    return range->role == ROLE_FUNCTION || (range->role == ROLE_PART && !has_start);
}

struct function_entries function_entries_find(struct binary *b, const char *pattern)
{
    function_range_vec all = function_ranges_find(b, pattern, NULL);
    struct function_entries found = {0};
    struct map seen = {0};
    bool has_start = false;

    VEC_FOR (range, &all) {
        found.is_inlined |= range->role != ROLE_FUNCTION && range->role != ROLE_COLD;
        has_start |= range->role == ROLE_FUNCTION ||
                     (range->role == ROLE_INLINED && !lies_in_own_function(&all, range));
    }
    VEC_FOR (range, &all) {
        if (!begins_call(&all, range, has_start) ||
            map_find(&seen, &range->entry, sizeof(range->entry)))
            continue;
        map_entry(&b->tables, &seen, &range->entry, sizeof(range->entry), 0);
        VEC_ADD(b->arena, &found.ranges, *range);
        /* A pattern stands for whatever code has such names, and that of an IFUNC is code too. */
        found.is_indirect |= !strchr(pattern, '*') && is_indirect(b, range->entry);
    }
    return found;
}

/* It tries every byte as the start of a jump, since nothing here tells where instructions begin. */
static bool x86_may_loop(const uint8_t *code, size_t size)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};

    /* Compilers put no loop's head on a push, or on the mark for indirect calls. */
    if (size < sizeof(endbr64) || memcmp(code, endbr64, sizeof(endbr64)) == 0 ||
        (code[0] & 0xf8) == 0x50 || (code[0] == 0x41 && (code[1] & 0xf8) == 0x50))
        return false;
    for (size_t at = 0; at + 2 <= size; at++) {
        bool is_short = code[at] == 0xeb || (code[at] & 0xf0) == 0x70;
        bool is_near =
            code[at] == 0xe9 || (at && code[at - 1] == 0x0f && (code[at] & 0xf0) == 0x80);
        int32_t distance = 0;

        if (is_near && at + 1 + sizeof(distance) <= size)
            memcpy(&distance, code + at + 1, sizeof(distance));
        if ((is_short && (int8_t)code[at + 1] == -(int64_t)(at + 2)) ||
            distance == -(int64_t)(at + 1 + sizeof(distance)))
            return true;
    }
    return false;
}

static bool arm64_may_loop(const uint8_t *code, size_t size)
{
    /* B; B.cond; CBZ and CBNZ; TBZ and TBNZ. Each has a distance in instructions. */
    static const struct {
        uint32_t mask, value, shift, width;
    } branches[] = {{0xfc000000, 0x14000000, 0, 26},
                    {0xff000000, 0x54000000, 5, 19},
                    {0x7e000000, 0x34000000, 5, 19},
                    {0x7e000000, 0x36000000, 5, 14}};

    for (uint32_t index = 0; index < size / sizeof(uint32_t); index++) {
        uint32_t word;

        memcpy(&word, code + index * sizeof(word), sizeof(word));
        for (size_t i = 0; i < ARRAY_SIZE(branches); i++)
            if ((word & branches[i].mask) == branches[i].value &&
                ((word >> branches[i].shift) + index) % (1U << branches[i].width) == 0)
                return true;
    }
    return false;
}

bool function_may_loop_to_entry(const struct binary *b, const struct function_range *function)
{
    size_t size = function->end - function->entry;
    const uint8_t *code = binary_bytes(b, function->entry, size);
    GElf_Ehdr header;

    if (function->role == ROLE_INLINED)
        return false;
    if (!code || !elfutils_load()->gelf_getehdr(b->elf, &header))
        return true;
    if (header.e_machine == EM_X86_64)
        return x86_may_loop(code, size);
    return header.e_machine != EM_AARCH64 || arm64_may_loop(code, size);
}

static bool has_stem(const char *name, const char *stem)
{
    size_t length = strlen(stem);

    return strncmp(name, stem, length) == 0 &&
           (!name[length] || name[length] == '.' ||
            (name[length] == '-' && strspn(name + length + 1, "0123456789")));
}

bool file_is_library(const char *path, const char *library)
{
    const char *name = basename(path);
    struct stat file, named;

    if (strchr(library, '/'))
        return stat(path, &file) == 0 && stat(library, &named) == 0 &&
               file.st_dev == named.st_dev && file.st_ino == named.st_ino;
    return has_stem(name, library) || (strncmp(name, "lib", 3) == 0 && has_stem(name + 3, library));
}

const char *function_inlined_note(struct arena *arena, const char *pattern)
{
    return arena_printf(arena,
                        "%s was inlined in places, where its calls are found by debug data, which "
                        "is approximate; mark it noinline for an exact count",
                        pattern);
}

struct reason function_indirect_reason(struct arena *arena, const char *pattern)
{
    return reason_of(
        arena_printf(arena, "%s is an IFUNC, whose code only picks a variant for the CPU", pattern),
        arena_printf(arena,
                     "count the variants, which in glibc are 'call:__%s_*' and need its debug "
                     "symbols",
                     pattern));
}
