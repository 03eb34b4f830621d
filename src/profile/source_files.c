#include "profile/source_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_SIZE = 32 << 20, MAX_LINE_LENGTH = 400, TAB_WIDTH = 8 };

static const char *expand_tabs(struct arena *arena, const char *line)
{
    char expanded[MAX_LINE_LENGTH + TAB_WIDTH];
    size_t length = 0;

    for (; *line && *line != '\n' && *line != '\r' && length < MAX_LINE_LENGTH; line++) {
        size_t spaces = *line == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 0;

        memset(expanded + length, spaces ? ' ' : *line, spaces ? spaces : 1);
        length += spaces ? spaces : 1;
    }
    return arena_copy(arena, expanded, length);
}

static void read_lines(struct arena *arena, const char *path, struct source_file *file)
{
    struct stat status;
    char *line = NULL;
    size_t capacity = 0;

    /* The path comes from someone else's data, and could name a device or a file in /proc. */
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || !status.st_size ||
        status.st_size > MAX_FILE_SIZE)
        return;
    file->modified = status.st_mtime;

    FILE *stream = fopen(path, "re");
    while (stream && getline(&line, &capacity, stream) > 0)
        VEC_ADD(arena, &file->lines, expand_tabs(arena, line));
    free(line);
    if (stream)
        fclose(stream);
}

const struct source_file *source_file_read(struct arena *arena, struct map *cache, const char *path)
{
    static const struct source_file none;
    struct source_file *file = map_find(cache, path, strlen(path));

    if (file)
        return file;
    file = map_value(map_entry(arena, cache, path, strlen(path), sizeof(*file)));
    if (file)
        read_lines(arena, path, file);
    return file ? file : &none;
}

const char *source_file_line(const struct source_file *file, uint64_t number)
{
    return number && number <= file->lines.count ? file->lines.items[number - 1] : NULL;
}
