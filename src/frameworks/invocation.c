#include "frameworks/invocation.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "process/environment.h"
#include "process/executable.h"

/* These run the rest of their command line, after options and words of their own. */
#define WRAPPERS "env,taskset,numactl,nice,ionice,chrt,setarch,stdbuf,timeout,uv,poetry,pipenv,pdm"

static bool is_program(struct arena *arena, const char *word, char *const *environment)
{
    const char *path = *word == '-' ? NULL : executable_find_in(arena, word, environment);

    return path && access(path, X_OK) == 0 && !name_in_list(basename(word), WRAPPERS);
}

struct invocation invocation_of(struct arena *arena, char **command, char *const *environment)
{
    struct invocation invocation = {.arena = arena, .environment = environment};
    bool is_wrapped = name_in_list(basename(command[0]), WRAPPERS);

    for (size_t i = 0; command[i]; i++) {
        VEC_ADD(arena, &invocation.words, command[i]);
        if (is_wrapped && !invocation.program_at && is_program(arena, command[i], environment))
            invocation.program_at = i;
    }
    invocation.program = executable_find_in(arena, command[invocation.program_at], environment);
    return invocation;
}

bool invocation_runs(const struct invocation *command, const char *pattern)
{
    return command->program_at < command->words.count &&
           text_matches_wildcards(basename(command->words.items[command->program_at]), pattern);
}

size_t invocation_find(const struct invocation *command, const char *pattern)
{
    for (size_t i = command->program_at + 1; i < command->words.count; i++)
        if (text_matches_wildcards(command->words.items[i], pattern))
            return i;
    return 0;
}

void invocation_insert(struct invocation *command, size_t position, const char *word)
{
    string_vec *words = &command->words;

    if (!VEC_ADD(command->arena, words, word) || position >= words->count)
        return;
    memmove(words->items + position + 1, words->items + position,
            (words->count - 1 - position) * sizeof(*words->items));
    words->items[position] = word;
}

void invocation_append(struct invocation *command, const char *word)
{
    VEC_ADD(command->arena, &command->words, word);
}

void invocation_set(struct invocation *command, const char *name, const char *value)
{
    VEC_ADD(command->arena, &command->settings, arena_join(command->arena, name, "=", value));
}

void invocation_extend(struct invocation *command, const char *name, const char *separator,
                       const char *item)
{
    const char *list = environment_value(command->environment, name);

    invocation_set(command, name,
                   arena_join(command->arena, list && *list ? list : NULL, separator, item));
}

struct file_bytes file_bytes_map(const char *path)
{
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    void *bytes = MAP_FAILED;
    struct stat status;

    if (fd < 0)
        return (struct file_bytes){0};
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return bytes == MAP_FAILED ? (struct file_bytes){0}
                               : (struct file_bytes){bytes, (size_t)status.st_size};
}

void file_bytes_unmap(struct file_bytes file)
{
    if (file.bytes)
        munmap((void *)file.bytes, file.size);
}

bool file_holds(const char *path, const char *start, const char *end)
{
    struct file_bytes file = file_bytes_map(path);
    char text[128];

    snprintf(text, sizeof(text), "%s%s", start, end);

    bool holds = file.bytes && memmem(file.bytes, file.size, text, strlen(text));
    file_bytes_unmap(file);
    return holds;
}
