#include "saved/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "format/json.h"
#include "saved/profile_arrays.h"

enum { CHUNK = 1 << 16, LARGE_FILE = 1 << 20 };

static bool starts_with(const struct saved *s, const char *prefix)
{
    return strncmp(s->text, prefix, strlen(prefix)) == 0;
}

/* A pipe's end cannot be seen beforehand, and is taken on trust. */
static bool is_as_written(const struct saved *s)
{
    struct stat status;
    char end[2];

    if (!starts_with(s, "{\n  \"format\": 1,\n") && !starts_with(s, "{\"format\": 1, "))
        return false;
    return s->fd < 0 || fstat(s->fd, &status) < 0 || !S_ISREG(status.st_mode) ||
           (pread(s->fd, end, 2, status.st_size - 2) == 2 && memcmp(end, "}\n", 2) == 0);
}

static int refuse_reading(struct saved *s, int failure)
{
    if (failure == EFBIG)
        return ERROR(s->reader.error, EFBIG, "%s is too large: the limit is %zu MiB",
                     s->reader.file, s->limit >> 20);
    return ERROR(s->reader.error, failure, "cannot read %s: %s", s->reader.file, strerror(failure));
}

static int read_chunk(struct saved *s)
{
    if (s->size > s->limit)
        return refuse_reading(s, EFBIG);
    if (s->capacity - s->size <= CHUNK) {
        size_t capacity = MIN(2 * s->size, s->limit) + CHUNK + 1;
        char *grown = realloc(s->text, capacity);

        if (!grown)
            return refuse_reading(s, ENOMEM);
        s->text = grown;
        s->capacity = capacity;
    }

    ssize_t length = read(s->fd, s->text + s->size, CHUNK);
    s->size += (size_t)MAX(length, 0);
    s->text[s->size] = '\0';
    if (length < 0)
        return refuse_reading(s, errno);
    if (length == 0) {
        close(s->fd);
        s->fd = -1;
    }
    return 0;
}

static int read_rest(struct saved *s)
{
    struct stat status;
    int rc = 0;

    if (s->fd >= 0 && fstat(s->fd, &status) == 0 && (uint64_t)status.st_size > s->limit)
        return refuse_reading(s, EFBIG);
    while (rc == 0 && s->fd >= 0)
        rc = read_chunk(s);
    return rc;
}

static size_t line_at(const struct saved *s, size_t offset)
{
    size_t line = 1 + s->dropped_lines;

    for (size_t i = 0; i < offset && i < s->size; i++)
        line += s->text[i] == '\n';
    return line;
}

static void drop_taken_text(struct saved *s)
{
    s->dropped_lines = line_at(s, s->offset) - 1;
    s->dropped_bytes += s->offset;
    s->size -= s->offset;
    memmove(s->text, s->text + s->offset, s->size + 1);
    s->offset = 0;
}

/* Reads until the next line is whole and the start of the one after it is there, or to the end. */
static int read_line(struct saved *s)
{
    size_t searched = 0;
    int rc = 0;

    if (s->offset > CHUNK)
        drop_taken_text(s);
    while (rc == 0 && s->fd >= 0) {
        const char *start = s->text + s->offset;
        const char *end = memchr(start + searched, '\n', s->size - s->offset - searched);

        if (end && end[strspn(end, TEXT_SPACES)])
            break;
        searched = end ? (size_t)(end - start) : s->size - s->offset;
        rc = read_chunk(s);
    }
    return rc;
}

/* JSON has no line ends in its strings, so no line of it can start with one of these. */
static int check_for_conflict(struct saved *s)
{
    static const char *const markers[] = {"\n<<<<<<<", "\n=======", "\n>>>>>>>"};

    for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
        const char *at = starts_with(s, markers[i] + 1) ? s->text : strstr(s->text, markers[i]);

        if (!at)
            continue;

        int rc = ERROR(s->reader.error, EINVAL, "%s:%zu: the file has an unresolved merge conflict",
                       s->reader.file, line_at(s, (size_t)(at - s->text) + 1));
        error_hint(s->reader.error, "take one side, as with 'git checkout --theirs FILE', and "
                                    "measure again; for a baseline, with --update");
        return rc;
    }
    return 0;
}

static int refuse_foreign(struct saved *s)
{
    return ERROR(s->reader.error, EINVAL,
                 "%s is not a result of hwcount: at its top, it lacks \"format\": %d or a \"kind\"",
                 s->reader.file, FORMAT_VERSION);
}

int saved_open(struct saved *s, struct arena *arena, const char *path, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    static const char first_tick[] = "{\"format\": 1, \"kind\": \"interval\"";
    bool is_input = strcmp(path, "-") == 0;

    *s = (struct saved){.reader = {arena, is_input ? "standard input" : path, error},
                        .limit = MAX_SAVED_BYTES};
    s->fd = is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);

    int rc = s->fd < 0 ? refuse_reading(s, errno) : read_chunk(s);
    while (rc == 0 && s->fd >= 0 && s->size < sizeof(first_tick))
        rc = read_chunk(s);
    if (rc != 0)
        return rc;
    s->offset = starts_with(s, byte_order_mark) ? strlen(byte_order_mark) : 0;
    s->limit = is_as_written(s) ? MAX_OWN_SAVED_BYTES : MAX_SAVED_BYTES;
    s->is_read_by_lines = starts_with(s, first_tick);
    if (s->is_read_by_lines)
        return 0;
    rc = read_rest(s);
    if (rc < 0)
        return rc;
    /* A small file is parsed whatever it is, as the place of its fault says more. */
    if (s->size > LARGE_FILE && !(strstr(s->text, "\"format\"") && strstr(s->text, "\"kind\"")))
        return refuse_foreign(s);
    return check_for_conflict(s);
}

static int refuse_syntax(struct saved *s, int failure, const json_error_t *fault)
{
    size_t at = s->offset + (size_t)MAX(fault->position, 0);

    if (failure == ENOMEM)
        return ERROR_NO_MEMORY(s->reader.error);
    if (failure == E2BIG)
        return ERROR(s->reader.error, EINVAL,
                     "%s:%zu: not a result of hwcount: it has far too many values for its size",
                     s->reader.file, line_at(s, at));
    if (check_for_conflict(s) < 0)
        return -EINVAL;

    int rc = ERROR(s->reader.error, EINVAL, "%s:%zu: not JSON at byte %zu: %s", s->reader.file,
                   line_at(s, at), s->dropped_bytes + at, fault->text);
    s->is_cut_short = at >= s->size;
    error_hint(s->reader.error, s->is_cut_short
                                    ? "the file is cut short; was hwcount still writing it?"
                                    : "results are saved in UTF-8 by 'hwcount --json -o FILE'");
    return rc;
}

static int check_header(struct saved *s)
{
    json_t *format = json_object_get(s->document.json, "format");

    s->kind = json_string_value(json_object_get(s->document.json, "kind"));
    if (json_number_value(format) > FORMAT_VERSION)
        return ERROR(s->reader.error, EINVAL,
                     "%s: .format is %g, newer than this hwcount's %d; upgrade hwcount",
                     s->reader.file, json_number_value(format), FORMAT_VERSION);
    return json_number_value(format) == FORMAT_VERSION && s->kind ? 0 : refuse_foreign(s);
}

bool saved_is(const struct saved *s, const char *kind)
{
    return s->kind && strcmp(s->kind, kind) == 0;
}

int saved_next(struct saved *s)
{
    json_error_t fault = {0};
    int rc = s->is_read_by_lines ? read_line(s) : 0;

    if (rc < 0)
        return rc;
    s->is_cut_short = s->offset + strspn(s->text + s->offset, TEXT_SPACES) == s->size;
    if (s->is_cut_short)
        return ERROR(s->reader.error, EINVAL,
                     s->kind ? "%s:%zu: the file is cut short: its ticks end without the totals"
                             : "%s:%zu: the file is empty",
                     s->reader.file, line_at(s, s->size));
    json_decref(s->document.json);
    s->kind = NULL;

    const char *text = s->text + s->offset;
    size_t length;
    json_t *json = profile_parse_lazily(&s->reader, text, s->size - s->offset, &length);
    if (!json) {
        json = document_parse(text, s->size - s->offset,
                              JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault);
        length = (size_t)MAX(fault.position, 0);
    }
    s->document = (struct node){.reader = &s->reader, .json = json};
    if (!json)
        return refuse_syntax(s, errno, &fault);
    s->offset += length;
    s->offset += strspn(s->text + s->offset, TEXT_SPACES);

    rc = check_header(s);
    if (rc < 0 || s->offset == s->size || saved_is(s, "interval"))
        return rc;
    return ERROR(s->reader.error, EINVAL,
                 "%s:%zu: more follows the result; keep one result in each file", s->reader.file,
                 line_at(s, s->offset));
}

int saved_skip_ticks(struct saved *s)
{
    int rc;

    do
        rc = saved_next(s);
    while (rc == 0 && saved_is(s, "interval"));
    return rc;
}

int saved_status(const struct saved *s)
{
    if (s->reader.arena->failed)
        return ERROR_NO_MEMORY(s->reader.error);
    return s->reader.has_failed ? -EINVAL : 0;
}

void saved_free_text(struct saved *s)
{
    free(s->text);
    s->text = NULL;
    s->size = s->capacity = s->offset = 0;
}

void saved_close(struct saved *s)
{
    json_decref(s->document.json);
    free(s->text);
    if (s->fd >= 0)
        close(s->fd);
}
