#include "saved/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "format/json.h"

static int read_all(struct saved *s, int fd)
{
    struct stat status;
    size_t room = 0;

    if (fstat(fd, &status) == 0 && status.st_size > MAX_SAVED_BYTES)
        return -EFBIG;
    for (ssize_t length = 1; length; s->size += (size_t)length) {
        if (s->size > MAX_SAVED_BYTES)
            return -EFBIG;
        if (s->size == room) {
            room = MIN(MAX(2 * room, 16384), MAX_SAVED_BYTES + 1);

            char *grown = realloc(s->text, room + 1);
            if (!grown)
                return -ENOMEM;
            s->text = grown;
        }
        length = read(fd, s->text + s->size, room - s->size);
        if (length < 0)
            return -errno;
    }
    s->text[s->size] = '\0';
    return 0;
}

int saved_open(struct saved *s, struct arena *arena, const char *path, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    bool is_input = strcmp(path, "-") == 0;
    int fd = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);

    *s = (struct saved){.reader = {arena, is_input ? "standard input" : path, error, false}};

    int rc = fd < 0 ? -errno : read_all(s, fd);
    if (fd >= 0 && !is_input)
        close(fd);
    if (rc == -EFBIG)
        return ERROR(error, EFBIG, "%s is too large: the limit is %d MiB", s->reader.file,
                     MAX_SAVED_BYTES >> 20);
    if (rc != 0)
        return ERROR(error, -rc, "cannot read %s: %s", s->reader.file, strerror(-rc));
    s->offset = strncmp(s->text, byte_order_mark, 3) == 0 ? 3 : 0;
    return 0;
}

static size_t line_at(const struct saved *s, size_t offset)
{
    size_t line = 1;

    for (size_t i = 0; i < offset && i < s->size; i++)
        line += s->text[i] == '\n';
    return line;
}

static int refuse_syntax(struct saved *s, const json_error_t *fault)
{
    size_t at = s->offset + (size_t)MAX(fault->position, 0);
    int rc = ERROR(s->reader.error, EINVAL, "%s:%zu: not JSON at byte %zu: %s", s->reader.file,
                   line_at(s, at), at, fault->text);

    error_hint(s->reader.error, at >= s->size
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
    if (json_number_value(format) != FORMAT_VERSION || !s->kind)
        return ERROR(
            s->reader.error, EINVAL,
            "%s is not a result of hwcount: at its top, it lacks \"format\": %d or a \"kind\"",
            s->reader.file, FORMAT_VERSION);
    return 0;
}

bool saved_is(const struct saved *s, const char *kind)
{
    return s->kind && strcmp(s->kind, kind) == 0;
}

int saved_next(struct saved *s)
{
    json_error_t fault;

    if (s->offset + strspn(s->text + s->offset, TEXT_SPACES) == s->size)
        return ERROR(s->reader.error, EINVAL,
                     s->kind ? "%s:%zu: the file is cut short: its ticks end without the totals"
                             : "%s:%zu: the file is empty",
                     s->reader.file, line_at(s, s->size));
    json_decref(s->document.json);
    s->kind = NULL;

    s->document = (struct node){
        .reader = &s->reader,
        .json = document_parse(s->text + s->offset, s->size - s->offset,
                               JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault)};
    if (!s->document.json && errno == ENOMEM)
        return ERROR_NO_MEMORY(s->reader.error);
    if (!s->document.json)
        return refuse_syntax(s, &fault);
    s->offset += (size_t)fault.position;
    s->offset += strspn(s->text + s->offset, TEXT_SPACES);

    int rc = check_header(s);
    if (rc == 0 && s->offset < s->size && !saved_is(s, "interval"))
        return ERROR(s->reader.error, EINVAL,
                     "%s:%zu: more follows the result; keep one result in each file",
                     s->reader.file, line_at(s, s->offset));
    return rc;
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

void saved_close(struct saved *s)
{
    json_decref(s->document.json);
    free(s->text);
}
