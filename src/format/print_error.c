#include "format/print_error.h"

#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/string_buffer.h"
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
    struct string_buffer marks = {0};

    for (size_t i = 0; i < MAX(escape_width(piece), 1); i++)
        string_buffer_put(arena, &marks, i ? "~" : "^");
    fprintf(out->stream, "%s%s%s%s\n%*s", before, piece,
            excerpt(arena, at.source, end, MAX(end, to)), to < length ? "..." : "",
            (int)escape_width(before), "");
    report_line(out, STYLE_BAD, string_buffer_text(&marks));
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

void print_notice(const char *format, ...)
{
    struct error notice = {0};
    va_list args;

    va_start(args, format);
    vsnprintf(notice.message, sizeof(notice.message), format, args);
    va_end(args);
    print_error(&notice);
}

void print_remarks(const struct report_buffer *out, const string_vec *notes,
                   const string_vec *warnings)
{
    if (out->is_export)
        return;
    VEC_FOR (note, notes)
        print_notice("%s", *note);
    print_warnings(warnings);
}
