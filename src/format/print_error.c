#include "format/print_error.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "format/escape.h"
#include "format/report_buffer.h"

enum { CONTEXT = 40, LONGEST_PIECE = 60 };

static size_t character_start(const char *text, size_t at)
{
    for (int i = 0; i < 3 && at && (text[at] & 0xc0) == 0x80; i++)
        at--;
    return at;
}

static const char *excerpt(struct arena *arena, const char *text, size_t start, size_t end)
{
    return escape_for_terminal(arena, arena_copy(arena, text + start, end - start));
}

static void point_at(struct report_buffer *out, struct word at)
{
    struct arena *arena = out->arena;
    size_t length = strlen(at.source);
    size_t start = MIN(at.offset, length);
    size_t end =
        character_start(at.source, MIN(start + MIN(strlen(at.text), LONGEST_PIECE), length));
    size_t from = character_start(at.source, start > CONTEXT ? start - CONTEXT : 0);
    size_t to = character_start(at.source, MIN(end + CONTEXT, length));
    const char *before =
        arena_printf(arena, "  %s%s", from ? "..." : "", excerpt(arena, at.source, from, start));
    const char *piece = excerpt(arena, at.source, start, MAX(start, end));
    const char *marks = "^";

    for (size_t i = 1; i < escape_width(piece); i++)
        marks = arena_join(arena, marks, "", "~");
    fprintf(out->stream, "%s%s%s%s\n%*s", before, piece,
            excerpt(arena, at.source, end, MAX(end, to)), to < length ? "..." : "",
            (int)escape_width(before), "");
    report_line(out, STYLE_BAD, marks);
}

static void tell(const struct error *error, const string_vec *warnings)
{
    struct arena arena = {0};
    struct report_buffer out;
    bool is_open = report_open(&out, &arena, terminal_style_of(STDERR_FILENO));

    if (is_open && warnings)
        report_warnings(&out, warnings);
    if (is_open && error) {
        report_put(&out, STYLE_BAD, "hwcount: ");
        report_line(&out, STYLE_PLAIN, error->message);
        if (error->at.source)
            point_at(&out, error->at);
        if (*error->hint)
            report_wrap(&out, STYLE_PLAIN, "  ", error->hint);
    }
    fputs(is_open && report_finish(&out) ? out.text : "hwcount: out of memory\n", stderr);
    report_free(&out);
    arena_free(&arena);
}

void print_error(const struct error *error)
{
    tell(error, NULL);
}

void print_warnings(const string_vec *warnings)
{
    if (warnings->count)
        tell(NULL, warnings);
}
