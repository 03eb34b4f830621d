#include "sys/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/kernel.h"

const char *file_text(struct arena *arena, const char *path)
{
    char page[4096];
    int fd = kernel_open(path);

    if (fd < 0) {
        errno = -fd;
        return NULL;
    }
    ssize_t length = read(fd, page, sizeof(page));
    close(fd);
    if (length < 0)
        return NULL;
    while (length > 0 && text_is_space(page[length - 1]))
        length--;
    return arena_copy(arena, page, (size_t)length);
}

long file_number(struct arena *arena, const char *path, long otherwise)
{
    const char *text = file_text(arena, path);
    char *end;

    if (!text)
        return otherwise;
    long number = strtol(text, &end, 10);
    return end == text ? otherwise : number;
}

const char *file_field(struct arena *arena, const char *text, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncmp(line, key, length) != 0)
            continue;
        const char *value = line + length + strspn(line + length, " \t");
        if (*value++ == ':') {
            value += strspn(value, " \t");
            return arena_copy(arena, value, strcspn(value, "\n"));
        }
    }
    return NULL;
}

static int by_version(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

int file_names(struct arena *arena, const char *path, string_vec *names)
{
    int fd = kernel_open(path);

    if (fd < 0)
        return fd;
    DIR *directory = fdopendir(fd);
    if (!directory) {
        int failure = -errno;

        close(fd);
        return failure;
    }
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_name[0] != '.')
            VEC_ADD(arena, names, arena_copy(arena, entry->d_name, strlen(entry->d_name)));
    closedir(directory);
    if (names->count)
        qsort(names->items, names->count, sizeof(names->items[0]), by_version);
    return arena->failed ? -ENOMEM : 0;
}
