#include "run/libraries.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/executable.h"
#include "symbols/binary.h"

static const char *loader_of(struct arena *arena, const char *program)
{
    struct binary binary = binary_at_path(arena, program);
    const char *loader = "";

    binary_is_readable(&binary);
    VEC_FOR (segment, &binary.segments) {
        const char *path =
            (const char *)binary_bytes(&binary, segment->p_offset, segment->p_filesz);

        if (segment->p_type == PT_INTERP && path)
            loader = arena_copy(arena, path, segment->p_filesz);
    }
    binary_close(&binary);
    /* Only the C library's loader is known to take --list. Another would run the program again. */
    return strncmp(basename(loader), "ld-", 3) == 0 ? loader : NULL;
}

/* Returns the file's build id, or else its size; or NULL if it cannot be read. */
static const char *id_of(struct arena *arena, const char *path)
{
    struct binary binary = binary_at_path(arena, path);
    bool is_readable = binary_is_readable(&binary);
    const char *id = is_readable ? binary_build_id(&binary) : NULL;

    if (is_readable && !id)
        id = arena_printf(arena, "%zu bytes", binary.size);
    binary_close(&binary);
    return id;
}

/* A line is "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". The vDSO's has no file. */
static void add_library(struct arena *arena, const char *line, string_vec *paths)
{
    const char *arrow = strstr(line, " => ");
    const char *start = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t ");
    const char *end = strstr(start, " (0x");

    if (end && end > start)
        VEC_ADD(arena, paths, arena_copy(arena, start, (size_t)(end - start)));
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

static void read_list(struct arena *arena, int fd, string_vec *paths)
{
    FILE *list = fdopen(fd, "r");
    char line[2 * PATH_MAX];

    if (!list) {
        close(fd);
        return;
    }
    while (fgets(line, sizeof(line), list))
        add_library(arena, line, paths);
    fclose(list);
}

string_vec libraries_of(struct arena *arena, const char *program, char **environment)
{
    const char *loader = loader_of(arena, program);
    string_vec paths = {0};
    int ends[2];

    if (!loader || pipe2(ends, O_CLOEXEC) < 0)
        return paths;

    pid_t pid = start_loader(loader, program, environment, ends[1]);
    close(ends[1]);
    read_list(arena, ends[0], &paths);
    if (pid)
        waitpid(pid, NULL, 0);
    return paths;
}

void libraries_find(struct arena *arena, const char *command, char **environment,
                    struct run_info *run)
{
    const char *program;

    if (executable_check(arena, command, environment, &program) != 0)
        return;

    string_vec paths = libraries_of(arena, program, environment);
    VEC_FOR (path, &paths) {
        const char *id = id_of(arena, *path);

        if (id)
            VEC_ADD(arena, &run->libraries, (struct library){.name = basename(*path), .id = id});
    }
}
