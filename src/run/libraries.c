#include "run/libraries.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/executable.h"

enum { MAX_BUILD_ID_BYTES = 64 };

/* Reads the header of the segment at `index`. Returns false past the last, or if it is not ELF. */
static bool read_segment(int fd, size_t index, Elf64_Phdr *segment)
{
    Elf64_Ehdr elf;

    return pread(fd, &elf, sizeof(elf), 0) == sizeof(elf) &&
           memcmp(elf.e_ident, ELFMAG, SELFMAG) == 0 && elf.e_ident[EI_CLASS] == ELFCLASS64 &&
           index < elf.e_phnum &&
           pread(fd, segment, sizeof(*segment), (off_t)(elf.e_phoff + index * sizeof(*segment))) ==
               sizeof(*segment);
}

static const char *loader_of(struct arena *arena, const char *program)
{
    int fd = open(program, O_RDONLY | O_CLOEXEC);
    char path[PATH_MAX] = "";
    Elf64_Phdr segment;

    if (fd < 0)
        return NULL;
    for (size_t i = 0; !*path && read_segment(fd, i, &segment); i++)
        if (segment.p_type == PT_INTERP &&
            pread(fd, path, MIN(segment.p_filesz, sizeof(path) - 1), (off_t)segment.p_offset) < 0)
            break;
    close(fd);
    /* Only the C library's loader is known to take --list. Another would run the program again. */
    return strncmp(basename(path), "ld-", 3) == 0 ? arena_keep(arena, path) : NULL;
}

static const char *build_id_in(struct arena *arena, int fd, const Elf64_Phdr *segment)
{
    uint64_t alignment = segment->p_align == 8 ? 8 : 4;
    struct {
        Elf64_Nhdr header;
        char owner[sizeof(ELF_NOTE_GNU)];
        unsigned char bytes[MAX_BUILD_ID_BYTES];
    } note;

    for (uint64_t at = 0; at < segment->p_filesz;) {
        const char *id = NULL;

        if (pread(fd, &note, sizeof(note), (off_t)(segment->p_offset + at)) != sizeof(note))
            return NULL;
        if (note.header.n_type == NT_GNU_BUILD_ID &&
            memcmp(note.owner, ELF_NOTE_GNU, sizeof(note.owner)) == 0)
            for (size_t i = 0; i < MIN(note.header.n_descsz, sizeof(note.bytes)); i++)
                id = arena_join(arena, id, "", arena_printf(arena, "%02x", note.bytes[i]));
        if (id)
            return id;
        at += roundup(sizeof(note.header) + note.header.n_namesz, alignment) +
              roundup((uint64_t)note.header.n_descsz, alignment);
    }
    return NULL;
}

/* Returns the file's build id, or else its size; or NULL if it cannot be read. */
static const char *id_of(struct arena *arena, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *id = NULL;
    Elf64_Phdr segment;
    struct stat status;

    if (fd < 0)
        return NULL;
    for (size_t i = 0; !id && read_segment(fd, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            id = build_id_in(arena, fd, &segment);
    if (!id && fstat(fd, &status) == 0)
        id = arena_printf(arena, "%lld bytes", (long long)status.st_size);
    close(fd);
    return id;
}

/* A line is "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". The vDSO's has no file. */
static void add_library(struct arena *arena, const char *line, struct run_info *run)
{
    const char *arrow = strstr(line, " => ");
    const char *start = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t ");
    const char *end = strstr(start, " (0x");
    const char *path = end ? arena_copy(arena, start, (size_t)(end - start)) : "";
    const char *id = *path ? id_of(arena, path) : NULL;

    if (id)
        VEC_ADD(arena, &run->libraries, (struct library){.name = basename(path), .id = id});
}

/* Returns the pid of the loader, which writes its list to `fd`; or 0. */
static pid_t start_loader(const char *loader, const char *program, char **environment, int fd)
{
    char *arguments[] = {(char *)loader, "--list", (char *)program, NULL};
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;

    if (posix_spawn_file_actions_init(&actions) != 0)
        return 0;
    if (posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO) != 0 ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) != 0 ||
        posix_spawn(&pid, loader, &actions, NULL, arguments, environment) != 0)
        pid = 0;
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

static void read_list(struct arena *arena, int fd, struct run_info *run)
{
    FILE *list = fdopen(fd, "r");
    char line[2 * PATH_MAX];

    if (!list) {
        close(fd);
        return;
    }
    while (fgets(line, sizeof(line), list))
        add_library(arena, line, run);
    fclose(list);
}

void libraries_find(struct arena *arena, const char *command, char **environment,
                    struct run_info *run)
{
    const char *program;
    int ends[2];

    if (executable_check(arena, command, &program) != 0)
        return;

    const char *loader = loader_of(arena, program);
    if (!loader || pipe2(ends, O_CLOEXEC) < 0)
        return;

    pid_t pid = start_loader(loader, program, environment, ends[1]);
    close(ends[1]);
    read_list(arena, ends[0], run);
    if (pid)
        waitpid(pid, NULL, 0);
}
