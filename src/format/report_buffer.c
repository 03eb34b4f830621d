#include "format/report_buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "format/escape.h"

enum { NARROWEST = 40, WIDEST = 100 };

struct look look_of(int fd)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *term = getenv("TERM");
    struct winsize size;

    if (ioctl(fd, TIOCGWINSZ, &size) < 0)
        return (struct look){.width = WIDEST};
    return (struct look){
        .is_terminal = true,
        .has_colour = !(no_colour && *no_colour) && !(term && strcmp(term, "dumb") == 0),
        .width = size.ws_col ? MIN(MAX(size.ws_col, NARROWEST), WIDEST) : WIDEST,
    };
}

bool page_open(struct page *page, struct arena *arena, struct look look)
{
    *page = (struct page){.arena = arena, .look = look};
    page->stream = open_memstream(&page->text, &page->length);
    return page->stream;
}

bool page_finish(struct page *page)
{
    bool is_whole = !ferror(page->stream);

    is_whole &= fclose(page->stream) == 0;
    return is_whole && page->text && !page->arena->failed;
}

void page_free(struct page *page)
{
    free(page->text);
}

void page_put(struct page *page, enum style style, const char *text)
{
    static const char codes[][3] = {"", "1", "2", "32", "33", "31"};

    text = escape_for_terminal(page->arena, text);
    if (page->look.is_markdown)
        fputs(escape_for_markdown(page->arena, text), page->stream);
    else if (style && *text && page->look.has_colour)
        fprintf(page->stream, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, page->stream);
}

void page_blank(struct page *page)
{
    fputc('\n', page->stream);
}

void page_line(struct page *page, enum style style, const char *text)
{
    page_put(page, style, text);
    page_blank(page);
}

void page_heading(struct page *page, const char *text)
{
    fputs(page->look.is_markdown ? "### " : "\n", page->stream);
    page_line(page, STYLE_PLAIN, text);
    page_blank(page);
}

/* A 'quoted command' stays on one line, so that it can be pasted. */
static size_t word_length(const char *text)
{
    const char *closing = *text == '\'' ? strchr(text + 1, '\'') : NULL;
    const char *from = closing ? closing : text;

    return (size_t)(from - text) + strcspn(from, " ");
}

void page_wrap_from(struct page *page, size_t indent, const char *text)
{
    size_t room =
        page->look.width > indent + NARROWEST / 2 ? page->look.width - indent : NARROWEST / 2;

    for (text = escape_for_terminal(page->arena, text);;) {
        size_t length = word_length(text);

        while (text[length] && length + 1 + word_length(text + length + 1) < room)
            length += 1 + word_length(text + length + 1);
        fprintf(page->stream, "%.*s\n", (int)length, text);
        if (!text[length])
            return;
        text += length + 1;
        fprintf(page->stream, "%*s", (int)indent, "");
    }
}

void page_wrap(struct page *page, enum style style, const char *lead, const char *text)
{
    if (page->look.is_markdown) {
        page_put(page, style, lead + strspn(lead, " "));
        page_line(page, STYLE_PLAIN, text);
        page_blank(page);
        return;
    }
    page_put(page, style, lead);
    page_wrap_from(page, escape_width(lead), text);
}

void page_warnings(struct page *page, const string_vec *warnings)
{
    VEC_FOR (warning, warnings)
        page_wrap(page, STYLE_WARNING, "warning: ", *warning);
}

void page_remarks(struct page *page, const string_vec *notes, const string_vec *warnings)
{
    if (notes->count || warnings->count)
        page_blank(page);
    VEC_FOR (note, notes)
        page_wrap(page, STYLE_PLAIN, "  ", *note);
    page_warnings(page, warnings);
}

const char *page_note(struct page *page, const char *note)
{
    return arena_printf(page->arena, "[%zu]", strings_intern(page->arena, &page->notes, note) + 1);
}

void page_footnotes(struct page *page)
{
    if (page->notes.count)
        page_blank(page);
    for (size_t i = 0; i < page->notes.count; i++)
        page_wrap(page, STYLE_DIM, arena_printf(page->arena, "  [%zu] ", i + 1),
                  page->notes.items[i]);
    page->notes.count = 0;
}
