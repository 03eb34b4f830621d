#include "translator/linux/executable.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "translator/arch.h"

bool elf_read(struct elf *elf)
{
    const Elf64_Ehdr *header = &elf->header;

    if (SYSCALL(pread64, elf->fd, header, sizeof(*header), 0) != sizeof(*header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_machine != arch.elf_machine ||
        (header->e_type != ET_EXEC && header->e_type != ET_DYN) ||
        header->e_phentsize != sizeof(Elf64_Phdr) || header->e_phnum > MAX_SEGMENTS)
        return false;

    long size = (long)(header->e_phnum * sizeof(Elf64_Phdr));
    return SYSCALL(pread64, elf->fd, elf->segments, size, header->e_phoff) == size &&
           elf_segment(elf, PT_LOAD);
}

const Elf64_Phdr *elf_segment(const struct elf *elf, uint32_t type)
{
    for (unsigned i = 0; i < elf->header.e_phnum; i++)
        if (elf->segments[i].p_type == type)
            return &elf->segments[i];
    return NULL;
}

bool elf_open_loader(const struct elf *elf, struct elf *loader)
{
    const Elf64_Phdr *named = elf_segment(elf, PT_INTERP);
    char path[PATH_SIZE] = "";

    loader->fd = -1;
    if (!named)
        return true;
    SYSCALL(pread64, elf->fd, path, MIN(named->p_filesz, sizeof(path) - 1), named->p_offset);
    if (SYSCALL(faccessat, AT_FDCWD, path, X_OK) != 0)
        return false;
    loader->fd = (int)SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (loader->fd >= 0 && elf_read(loader))
        return true;
    SYSCALL(close, loader->fd);
    return false;
}

/* Opening anything but a regular file could block, or have effects. */
static long open_program(int at, const char *path, int flags, struct stat *status)
{
    char by_descriptor[48];

    if (!*path && flags & AT_EMPTY_PATH) {
        put_number(put_text(by_descriptor, "/proc/thread-self/fd/"), (uint32_t)at);
        path = by_descriptor;
        flags = 0;
    }
    if (flags & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) ||
        SYSCALL(newfstatat, at, path, status, flags) != 0 || !S_ISREG(status->st_mode) ||
        SYSCALL(faccessat, at, path, X_OK) != 0)
        return -ENOEXEC;
    return SYSCALL(openat, at, path, O_RDONLY | O_CLOEXEC);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* The line names an interpreter, and all the rest of it is one argument. Returns the first. */
static const char *take_script_line(struct executable *executable, char *head)
{
    char *end = head, *name = head + 2;

    while (*end && *end != '\n' && end < head + SCRIPT_HEAD - 1)
        end++;
    while (is_blank(end[-1]))
        end--;
    *end = '\0';
    while (is_blank(*name))
        name++;

    char *argument = name;
    while (*argument && !is_blank(*argument))
        argument++;
    while (is_blank(*argument))
        *argument++ = '\0';

    unsigned added = *argument ? 2 : 1;
    memmove(executable->words + added, executable->words, executable->word_count * sizeof(char *));
    executable->word_count += added;
    executable->words[added - 1] = argument;
    executable->words[0] = name;
    return name;
}

static enum sim_record_kind judge(struct elf *elf, const struct stat *status)
{
    struct stat engine = {0};
    struct elf loader = {0};

    if (!elf_read(elf))
        return SIM_FOREIGN;
    if (!elf_open_loader(elf, &loader))
        return SIM_UNREACHABLE;
    SYSCALL(close, loader.fd);
    if (status->st_mode & S_ISUID || !(~status->st_mode & (S_ISGID | S_IXGRP)) ||
        SYSCALL(fgetxattr, elf->fd, "security.capability", NULL, 0) > 0)
        return SIM_PRIVILEGED;
    SYSCALL(newfstatat, AT_FDCWD, "/proc/thread-self/exe", &engine);
    return engine.st_ino == status->st_ino && engine.st_dev == status->st_dev ? SIM_NESTED : 0;
}

enum sim_record_kind executable_open(struct executable *executable, int at, const char *path,
                                     int flags)
{
    executable->word_count = 0;
    for (int depth = 0; depth <= MAX_SCRIPTS; depth++) {
        char *head = memset(executable->heads[depth], 0, sizeof(*executable->heads));
        struct stat status = {0};
        long fd = open_program(at, path, flags, &status);

        if (fd < 0)
            return fd == -EACCES ? SIM_PRIVILEGED : SIM_UNREACHABLE;
        SYSCALL(pread64, fd, head, SCRIPT_HEAD, 0);
        if (!text_after(head, "#!") || depth == MAX_SCRIPTS) {
            executable->elf.fd = (int)fd;

            enum sim_record_kind refusal = judge(&executable->elf, &status);
            if (refusal)
                SYSCALL(close, fd);
            return refusal;
        }
        SYSCALL(close, fd);
        path = take_script_line(executable, head);
        at = AT_FDCWD;
        flags = 0;
    }
    return SIM_FOREIGN;
}
