#include "process/executable.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "process/environment.h"
#include "sys/simulator.h"

static const char *search(struct arena *arena, const char *name, const char *folders, int mode)
{
    struct stat status;

    if (strchr(name, '/'))
        return name;
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int length = (int)strcspn(at, ":");
        const char *path = arena_printf(arena, "%.*s%s%s", length, at, length ? "/" : "", name);

        if (access(path, mode) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return path;
        at += length;
        if (!*at)
            return NULL;
    }
}

const char *executable_find(struct arena *arena, const char *name)
{
    return search(arena, name, getenv("PATH"), X_OK);
}

const char *executable_find_in(struct arena *arena, const char *name, char *const *environment)
{
    return search(arena, name, environment_value(environment, "PATH"), X_OK);
}

bool executable_is_privileged(const char *path)
{
    struct stat status;

    return path && stat(path, &status) == 0 &&
           (status.st_mode & (S_ISUID | S_ISGID) || access(path, R_OK) < 0 ||
            getxattr(path, "security.capability", NULL, 0) > 0);
}

/* As much as the kernel looks at. */
union head {
    Elf64_Ehdr elf;
    char text[256];
};

/* Opening anything but a regular file could block, and reading it could take a pipe's data. */
static bool is_readable_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, R_OK) == 0;
}

static union head head_of(const char *path)
{
    union head head = {.text = ""};
    int fd = is_readable_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (fd >= 0 && read(fd, head.text, sizeof(head.text) - 1) < 0)
        head.text[0] = '\0';
    if (fd >= 0)
        close(fd);
    return head;
}

int executable_check(struct arena *arena, const char *name, char *const *environment,
                     const char **program)
{
    enum { MAX_INTERPRETERS = 4 };
    struct stat status;

    *program = executable_find_in(arena, name, environment);
    if (!*program)
        return search(arena, name, environment_value(environment, "PATH"), F_OK) ? EACCES : ENOENT;
    for (int i = 0; i <= MAX_INTERPRETERS; i++) {
        if (access(*program, X_OK) < 0 || stat(*program, &status) < 0)
            return errno;
        if (!S_ISREG(status.st_mode))
            return EACCES;

        union head head = head_of(*program);
        const char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
        if (strncmp(head.text, "#!", 2) != 0)
            return 0;
        *program = arena_copy(arena, interpreter, strcspn(interpreter, " \t\n"));
    }
    return ELOOP;
}

bool executable_is_elf(const char *path)
{
    return memcmp(head_of(path).text, ELFMAG, SELFMAG) == 0;
}

bool executable_needs_shell(const char *path)
{
    union head head = head_of(path);

    return memcmp(head.text, ELFMAG, SELFMAG) != 0 && strncmp(head.text, "#!", 2) != 0 &&
           is_readable_file(path);
}

bool executable_is_foreign(const char *path)
{
    Elf64_Ehdr elf = head_of(path).elf;

    return memcmp(elf.e_ident, ELFMAG, SELFMAG) == 0 &&
           (elf.e_ident[EI_CLASS] != ELFCLASS64 || elf.e_machine != SIMULATED_ELF_MACHINE);
}

void executable_describe_failure(const char *name, int exec_errno, struct error *error)
{
    bool exists = access(name, F_OK) == 0;

    if (exec_errno == ENOENT && exists && strchr(name, '/')) {
        error_describe(error, (struct word){0}, "cannot run '%s': its interpreter is missing",
                       name);
        error_hint(error, "check its #! line, and that the line does not end in CR LF");
    } else if (exec_errno == ENOENT) {
        error_describe(error, (struct word){0}, "'%s': command not found", name);
        if (exists)
            error_hint(error, "for the file in this folder, write ./%s", name);
    } else {
        error_describe(error, (struct word){0}, "cannot run '%s': %s", name, strerror(exec_errno));
    }
}
