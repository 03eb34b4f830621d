#include "symbols/binary.h"

#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every process has the same one, and so has this. */
static int open_vdso(void)
{
    const ElfW(Ehdr) *image =
        (const void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
    int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;

    if (fd >= 0 &&
        write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec > b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec > b.tv_nsec);
}

/*
 * Inode numbers prove nothing on an overlay, but whatever replaces a file sets its time of change.
 * A build id excuses that, unless the file was written too: it does not cover the symbols.
 */
static bool is_same_build(const struct elfutils *dw, const struct binary *b,
                          const struct stat *status)
{
    bool has_changed = b->kind != BINARY_VDSO && is_later(status->st_ctim, b->seen);
    const unsigned char *id;
    GElf_Addr ignored;

    if (!b->identity.build_id_size)
        return !has_changed;

    int size = dw->dwfl_module_build_id(b->module, &id, &ignored);
    return size == (int)b->identity.build_id_size &&
           memcmp(id, b->identity.build_id, (size_t)size) == 0 &&
           !(has_changed && is_later(status->st_mtim, b->seen));
}

static void read_segments(struct arena *arena, const struct elfutils *dw, struct binary *b,
                          Elf *elf)
{
    size_t count = 0;
    GElf_Phdr segment;

    dw->elf_getphdrnum(elf, &count);
    for (size_t i = 0; i < count && dw->gelf_getphdr(elf, (int)i, &segment); i++)
        VEC_ADD(arena, &b->segments, segment);
}

/* Returns its trouble, or NULL. */
static const char *open_elf(struct arena *arena, struct binary *b)
{
    static Dwfl_Callbacks callbacks;
    const struct elfutils *dw = elfutils_load();
    struct stat status;
    GElf_Addr bias;

    if (!dw)
        return "reading it takes elfutils; install the package libdw1";

    int fd =
        b->kind == BINARY_VDSO ? open_vdso() : open(b->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT ? "it was deleted"
                               : arena_printf(arena, "it cannot be read (%s)", strerror(errno));
    callbacks.find_debuginfo = dw->dwfl_standard_find_debuginfo;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
        (b->dwfl = dw->dwfl_begin(&callbacks)))
        b->module = dw->dwfl_report_elf(b->dwfl, b->name, b->path, fd, 0, true);
    if (!b->module) {
        close(fd);
        return "it is corrupt, or no ELF file";
    }
    dw->dwfl_report_end(b->dwfl, NULL, NULL);

    Elf *elf = dw->dwfl_module_getelf(b->module, &bias);
    if (!elf || bias)
        return "it is corrupt";
    if (!is_same_build(dw, b, &status))
        return "it was rebuilt or changed after it started";
    read_segments(arena, dw, b, elf);
    return NULL;
}

bool frame_address(struct arena *arena, struct frame frame, uint64_t *address)
{
    struct binary *b = frame.binary;

    if (!b->is_opened && b->kind <= BINARY_VDSO && !b->trouble)
        b->trouble = open_elf(arena, b);
    b->is_opened = true;
    if (b->trouble)
        b->module = NULL;
    *address = frame.offset;
    VEC_FOR (segment, &b->segments) {
        if (segment->p_type == PT_LOAD && frame.offset - segment->p_offset < segment->p_filesz) {
            *address += segment->p_vaddr - segment->p_offset;
            return true;
        }
    }
    return b->kind > BINARY_VDSO;
}

/* Of several names for one function, the one that a programmer would call. */
static size_t rank_of(const GElf_Sym *symbol, const char *name)
{
    size_t length = strnlen(name, 1000);

    return 100000 * (size_t)(GELF_ST_BIND(symbol->st_info) != STB_LOCAL) +
           2000 * (size_t)(*name != '_') + 1000 - length;
}

static void read_symbols(struct arena *arena, const struct elfutils *dw, struct binary *b)
{
    int count = dw->dwfl_module_getsymtab(b->module);

    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dw->dwfl_module_getsym_info(b->module, i, &symbol, &start, &section, NULL, NULL);

        /* Without a size, the nearest name would be a guess. */
        if (name && *name && symbol.st_size && section != SHN_UNDEF &&
            GELF_ST_TYPE(symbol.st_info) != STT_TLS)
            VEC_ADD(arena, &b->symbols,
                    (struct symbol){start, symbol.st_size, name, rank_of(&symbol, name)});
    }
    symbols_sort(&b->symbols);
}

/* Stripping leaves the index of the unwinding tables, which says where each function starts. */
static void read_starts(struct arena *arena, struct binary *b, const GElf_Phdr *index,
                        const char *file, size_t size)
{
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEAD = 12, ROW = 8 };

    if (index->p_offset > size || index->p_filesz > size - index->p_offset ||
        index->p_filesz < HEAD || memcmp(file + index->p_offset, usual, sizeof(usual)) != 0)
        return;
    for (size_t at = HEAD; at + ROW <= index->p_filesz; at += ROW) {
        int32_t relative;

        memcpy(&relative, file + index->p_offset + at, sizeof(relative));
        VEC_ADD(arena, &b->unnamed,
                (struct symbol){index->p_vaddr + (uint64_t)relative, 1 << 18, NULL, at});
    }
    symbols_sort(&b->unnamed);
}

static void read_names(struct arena *arena, struct binary *b)
{
    if (b->kind == BINARY_KERNEL) {
        b->symbols = symbols_of_kernel(arena);
        b->trouble =
            b->symbols.count ? NULL : "the kernel hides its symbols; see kernel.kptr_restrict";
    } else if (b->kind == BINARY_JIT) {
        b->symbols = symbols_of_jit(arena, b->path, b->seen.tv_sec);
    } else if (b->module) {
        const struct elfutils *dw = elfutils_load();
        GElf_Addr bias;
        size_t size;
        const char *file = dw->elf_rawfile(dw->dwfl_module_getelf(b->module, &bias), &size);

        read_symbols(arena, dw, b);
        VEC_FOR (segment, &b->segments)
            if (file && segment->p_type == PT_GNU_EH_FRAME)
                read_starts(arena, b, segment, file, size);
        if (!b->symbols.count)
            b->trouble = "it is stripped or corrupt; install its debug symbols";
    }
}

struct symbol frame_function(struct arena *arena, struct frame frame)
{
    struct binary *b = frame.binary;
    uint64_t address;
    bool is_placed = frame_address(arena, frame, &address);

    if (!b->has_symbols) {
        read_names(arena, b);
        b->has_symbols = true;
    }

    const struct symbol *symbol = is_placed ? symbols_find(&b->symbols, address) : NULL;
    if (!symbol && is_placed)
        symbol = symbols_find(&b->unnamed, address);
    return symbol ? *symbol : (struct symbol){.start = address};
}

const char *frame_line(struct arena *arena, struct frame frame, int *line)
{
    uint64_t address;

    if (!frame_address(arena, frame, &address) || !frame.binary->module)
        return NULL;

    const struct elfutils *dw = elfutils_load();
    Dwfl_Line *found = dw->dwfl_module_getsrc(frame.binary->module, address);
    return found ? dw->dwfl_lineinfo(found, NULL, line, NULL, NULL, NULL) : NULL;
}

void binary_close(struct binary *b)
{
    if (b->dwfl)
        elfutils_load()->dwfl_end(b->dwfl);
    b->dwfl = NULL;
}
