#include "format/report_buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "format/escape.h"

enum { NARROWEST = 40, WIDEST = 100 };

struct terminal_style terminal_style_of(int fd)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *term = getenv("TERM");
    struct winsize size;

    if (ioctl(fd, TIOCGWINSZ, &size) < 0)
        return (struct terminal_style){.width = WIDEST};
    return (struct terminal_style){
        .is_terminal = true,
        .has_colour = !(no_colour && *no_colour) && !(term && strcmp(term, "dumb") == 0),
        .width = size.ws_col ? MIN(MAX(size.ws_col, NARROWEST), WIDEST) : WIDEST,
    };
}

/* open_memstream() copies as it grows, and so needs three times the size of a large report. */
static ssize_t append(void *cookie, const char *bytes, size_t length)
{
    struct report_buffer *out = cookie;

    if (length >= out->capacity - out->length) {
        size_t capacity = 2 * (out->length + length) + 1;
        char *grown = realloc(out->text, capacity);

        if (!grown)
            return 0;
        out->text = grown;
        out->capacity = capacity;
    }
    memcpy(out->text + out->length, bytes, length);
    out->length += length;
    out->text[out->length] = '\0';
    return (ssize_t)length;
}

bool report_open(struct report_buffer *out, struct arena *arena, struct terminal_style terminal)
{
    *out = (struct report_buffer){.arena = arena, .terminal = terminal};
    out->stream = fopencookie(out, "w", (cookie_io_functions_t){.write = append});
    return out->stream;
}

/* GitHub drops the whole summary of a step if that is over 1 MiB. The rest is room for other text.
 */
static void limit_markdown(struct report_buffer *out)
{
    enum { MAX_MARKDOWN_BYTES = 1000000 };
    static const char notice[] =
        "\n\n**The report is cut here, at 1 MB. As text or JSON it is whole.**\n";

    if (!out->terminal.is_markdown || out->length <= MAX_MARKDOWN_BYTES)
        return;

    const char *end = memrchr(out->text, '\n', MAX_MARKDOWN_BYTES - strlen(notice));
    out->length = end ? (size_t)(end - out->text) : 0;
    append(out, notice, strlen(notice));
}

bool report_finish(struct report_buffer *out)
{
    bool is_whole = !ferror(out->stream);

    is_whole &= fclose(out->stream) == 0;
    append(out, "", 0);
    limit_markdown(out);
    return is_whole && out->text && !out->arena->failed;
}

void report_free(struct report_buffer *out)
{
    free(out->text);
}

void report_put(struct report_buffer *out, enum text_style style, const char *text)
{
    static const char codes[][3] = {"", "1", "2", "32", "33", "31"};

    text = escape_for_terminal(out->arena, text);
    if (out->terminal.is_markdown)
        fputs(escape_for_markdown(out->arena, text), out->stream);
    else if (style && *text && out->terminal.has_colour)
        fprintf(out->stream, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, out->stream);
}

void report_blank(struct report_buffer *out)
{
    fputc('\n', out->stream);
}

void report_line(struct report_buffer *out, enum text_style style, const char *text)
{
    report_put(out, style, text);
    report_blank(out);
}

void report_heading(struct report_buffer *out, const char *text)
{
    fputs(out->terminal.is_markdown ? "### " : "\n", out->stream);
    report_line(out, STYLE_PLAIN, text);
    report_blank(out);
}

/* A 'quoted command' stays on one line, so that it can be pasted. */
static size_t word_length(const char *text)
{
    const char *closing = *text == '\'' ? strchr(text + 1, '\'') : NULL;
    const char *from = closing ? closing : text;

    return (size_t)(from - text) + strcspn(from, " ");
}

void report_wrap_from(struct report_buffer *out, size_t indent, const char *text)
{
    size_t room =
        out->terminal.width > indent + NARROWEST / 2 ? out->terminal.width - indent : NARROWEST / 2;

    for (text = escape_for_terminal(out->arena, text);;) {
        size_t length = word_length(text);

        while (text[length] && length + 1 + word_length(text + length + 1) < room)
            length += 1 + word_length(text + length + 1);
        fprintf(out->stream, "%.*s\n", (int)length, text);
        if (!text[length])
            return;
        text += length + 1;
        fprintf(out->stream, "%*s", (int)indent, "");
    }
}

void report_wrap(struct report_buffer *out, enum text_style style, const char *lead,
                 const char *text)
{
    if (out->terminal.is_markdown) {
        report_put(out, style, lead + strspn(lead, " "));
        report_line(out, STYLE_PLAIN, text);
        report_blank(out);
        return;
    }
    report_put(out, style, lead);
    report_wrap_from(out, escape_width(lead), text);
}

void report_warnings(struct report_buffer *out, const string_vec *warnings)
{
    VEC_FOR (warning, warnings)
        report_wrap(out, STYLE_WARNING, "warning: ", *warning);
}

void report_remarks(struct report_buffer *out, const string_vec *notes, const string_vec *warnings)
{
    if (notes->count || warnings->count)
        report_blank(out);
    VEC_FOR (note, notes)
        report_wrap(out, STYLE_PLAIN, "  ", *note);
    report_warnings(out, warnings);
}

const char *report_note(struct report_buffer *out, const char *note)
{
    return arena_printf(out->arena, "[%zu]", strings_intern(out->arena, &out->notes, note) + 1);
}

void report_footnotes(struct report_buffer *out)
{
    if (out->notes.count)
        report_blank(out);
    for (size_t i = 0; i < out->notes.count; i++)
        report_wrap(out, STYLE_DIM, arena_printf(out->arena, "  [%zu] ", i + 1),
                    out->notes.items[i]);
    out->notes.count = 0;
}
