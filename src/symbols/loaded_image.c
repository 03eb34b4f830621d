#include "symbols/loaded_image.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>

enum { MAX_IMAGE_SIZE = 256 << 20, MAX_PARTS = 16 };

size_t proc_mappings_visit(pid_t tid, void (*visit)(const struct proc_mapping *, void *context),
                           void *context)
{
    char path[32];
    char *line = NULL;
    size_t capacity = 0;
    size_t count = 0;

    snprintf(path, sizeof(path), "/proc/%d/maps", tid);

    FILE *file = fopen(path, "re");
    while (file && getline(&line, &capacity, file) > 0) {
        struct proc_mapping m;
        char permissions[5] = "";
        uint64_t minor;
        int name = 0;

        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line,
                   "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %" SCNx64 ":%" SCNx64 " %" SCNu64 " %n",
                   &m.start, &m.end, permissions, &m.offset, &m.device, &minor, &m.inode,
                   &name) < 7)
            continue;
        m.device |= minor << 32;
        m.is_readable = permissions[0] == 'r';
        m.is_executable = permissions[2] == 'x';
        m.name = line + name;
        visit(&m, context);
        count++;
    }
    free(line);
    if (file)
        fclose(file);
    return count;
}

/* The mappings of one file, from the one that shows its header. */
struct parts {
    const char *name;
    uint64_t address;
    struct proc_mapping items[MAX_PARTS];
    size_t count;
    bool is_found;
};

static void collect_part(const struct proc_mapping *m, void *context)
{
    struct parts *parts = context;
    size_t length = strlen(parts->name);

    if (strncmp(m->name, parts->name, length) != 0 || !strchr(" ", m->name[length]))
        return;
    if (parts->is_found && m->inode != parts->items[0].inode)
        return;
    if (!parts->is_found && parts->count && m->inode != parts->items[0].inode)
        parts->count = 0;
    if (m->is_readable && parts->count < MAX_PARTS)
        parts->items[parts->count++] = *m;
    parts->is_found |= parts->count && m->start <= parts->address && parts->address < m->end;
}

/* The dynamic linker adds the load address to some entries of the dynamic section. */
static void undo_relocation(char *image, size_t size, const Elf64_Phdr *dynamic, uint64_t base)
{
    for (uint64_t at = dynamic->p_offset;
         at < size - sizeof(Elf64_Dyn) && at - dynamic->p_offset < dynamic->p_filesz;
         at += sizeof(Elf64_Dyn)) {
        Elf64_Dyn entry;

        memcpy(&entry, image + at, sizeof(entry));
        if (entry.d_un.d_ptr >= base)
            entry.d_un.d_ptr -= base;
        memcpy(image + at, &entry, sizeof(entry));
    }
}

static bool repair_headers(char *image, size_t size, uint64_t base)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)image;

    if (memcmp(image, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_phoff > size || header->e_phnum > (size - header->e_phoff) / sizeof(Elf64_Phdr))
        return false;
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0;

    const Elf64_Ehdr checked = *header;
    for (size_t i = 0; i < checked.e_phnum; i++) {
        Elf64_Phdr segment;

        memcpy(&segment, image + checked.e_phoff + i * sizeof(segment), sizeof(segment));
        if (segment.p_type == PT_DYNAMIC && checked.e_type == ET_DYN)
            undo_relocation(image, size, &segment, base);
    }
    return true;
}

char *loaded_image_read(pid_t tid, uint64_t address, const char *name, size_t *size)
{
    struct parts parts = {.name = name, .address = address};

    *size = 0;
    proc_mappings_visit(tid, collect_part, &parts);
    for (size_t i = 0; parts.is_found && i < parts.count; i++)
        *size = MAX(*size, parts.items[i].offset + parts.items[i].end - parts.items[i].start);

    char *image = *size && *size <= MAX_IMAGE_SIZE ? calloc(*size, 1) : NULL;
    /* A mapping may reach past the end of the file, so a short read is no failure. */
    for (size_t i = 0; image && i < parts.count; i++) {
        const struct proc_mapping *part = &parts.items[i];
        struct iovec ours = {image + part->offset, part->end - part->start};
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        struct iovec theirs = {(void *)(uintptr_t)part->start, ours.iov_len};

        process_vm_readv(tid, &ours, 1, &theirs, 1, 0);
    }
    if (image && repair_headers(image, *size, parts.items[0].start))
        return image;
    free(image);
    return NULL;
}
