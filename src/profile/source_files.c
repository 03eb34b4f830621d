#include "profile/source_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "sys/host.h"

enum { MAX_FILE_SIZE = 32 << 20, MAX_LINE_LENGTH = 400, TAB_WIDTH = 8 };

struct source_file {
    string_vec lines;
    time_t modified;
    const char *checksum;
    const char *problem; /* Why its text is not shown, or NULL. */
};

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

/* A file that cannot be read has no lines. */
static struct source_file read_file(struct arena *arena, const char *path)
{
    struct source_file file = {.checksum = ""};
    uint64_t hash = 0;
    struct stat status;
    char *line = NULL;
    size_t capacity = 0;

    /* The path comes from someone else's data, and could name a device or a file in /proc. */
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || !status.st_size ||
        status.st_size > MAX_FILE_SIZE)
        return file;

    FILE *stream = fopen(path, "re");
    if (!stream)
        return file;
    while (getline(&line, &capacity, stream) > 0) {
        const uint64_t pair[] = {hash, map_hash(line, strcspn(line, "\r\n"))};

        hash = map_hash(pair, sizeof(pair));
        VEC_ADD(arena, &file.lines, expand_tabs(arena, line));
    }
    free(line);
    fclose(stream);
    file.modified = status.st_mtime;
    file.checksum = arena_printf(arena, "%016" PRIx64, hash);
    return file;
}

const char *source_checksum(struct arena *arena, const char *path, const struct binary *binary)
{
    struct arena scratch = {0};
    struct source_file file = read_file(&scratch, path);
    /* A package's files keep the times at which they were packed, so their order says nothing. */
    bool is_packaged = strncmp(path, "/usr/", 5) == 0 || strstr(binary->name, "/usr/lib");
    bool is_newer = binary->path && file.modified > binary->status.st_mtime && !is_packaged;
    const char *checksum = is_newer ? "newer" : arena_keep(arena, file.checksum);

    arena->failed |= scratch.failed;
    arena_free(&scratch);
    return checksum;
}

static const char *why_not_shown(const struct profile *profile, uint32_t source,
                                 const struct source_file *file)
{
    const char *recorded =
        source < profile->source_checksums.count ? profile->source_checksums.items[source] : "";
    time_t started = host_time_of(profile->run.started);

    if (!file->lines.count)
        return "cannot be read";
    if (strcmp(recorded, "newer") == 0)
        return "was newer than the binary, so its text is not shown; rebuild, and record again";
    if (*recorded ? strcmp(recorded, file->checksum) != 0 : started && file->modified > started)
        return "has changed since, so its text is not shown; record with --source to keep it";
    return NULL;
}

static const struct source_file *file_of(struct source_files *files, uint32_t source)
{
    static const struct source_file none;
    struct source_file *file = MAP_GET(files->arena, &files->files, source, struct source_file);

    if (file && !file->checksum) {
        *file = read_file(files->arena, files->profile->sources.items[source]);
        file->problem = why_not_shown(files->profile, source, file);
    }
    return file ? file : &none;
}

const char *source_files_line(struct source_files *files, uint32_t source, uint64_t line)
{
    for (size_t i = files->kept_count; i < files->profile->source_lines.count; i++) {
        const struct kept_line *each = &files->profile->source_lines.items[i];
        const uint64_t key[] = {each->source, each->line};
        const char **text = MAP_GET(files->arena, &files->kept, key, const char *);

        if (text)
            *text = each->text;
        files->kept_count++;
    }

    const uint64_t key[] = {source, line};
    const char **kept = map_find(&files->kept, key, sizeof(key));
    if (kept)
        return *kept;

    const struct source_file *file = file_of(files, source);
    return !file->problem && line && line <= file->lines.count ? file->lines.items[line - 1] : NULL;
}

const char *source_files_problem(struct source_files *files, uint32_t source)
{
    const char *problem = file_of(files, source)->problem;

    if (!problem)
        return NULL;
    return arena_printf(files->arena, "%s %s.", files->profile->sources.items[source], problem);
}

static void keep_lines_around(struct source_files *files, struct profile *profile,
                              const struct place *place)
{
    unsigned first = place->line - MIN(place->line, CONTEXT_LINES);

    for (unsigned line = first; line - first <= 2 * CONTEXT_LINES; line++) {
        const char *text = source_files_line(files, place->source, line);
        const uint64_t key[] = {place->source, line};

        if (text && !map_find(&files->kept, key, sizeof(key)))
            VEC_ADD(files->arena, &profile->source_lines,
                    (struct kept_line){place->source, line, text});
    }
}

void profile_keep_source(struct arena *arena, struct profile *profile, string_vec *notes)
{
    struct source_files files = {.arena = arena, .profile = profile};

    if (profile->source_lines.count)
        return;
    VEC_FOR (location, &profile->locations)
        for (size_t i = 0; i < location->place_count; i++)
            if (location->places[i].source != NO_INDEX)
                keep_lines_around(&files, profile, &location->places[i]);
    for (uint32_t i = 0; i < profile->sources.count; i++)
        if (file_of(&files, i)->lines.count && file_of(&files, i)->problem)
            VEC_ADD(arena, notes, source_files_problem(&files, i));
}
