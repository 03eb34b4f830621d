#include "format/csv.h"

#include <inttypes.h>
#include <string.h>

#include "format/escape.h"

void csv_begin(struct page *page, const char *kind)
{
    fputs(kind, page->stream);
}

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
void csv_text(struct page *page, const char *text)
{
    text = text ? escape_for_terminal(page->arena, text) : "";

    char first = text[strspn(text, " ")];
    bool is_quoted = strpbrk(text, ",;\"");

    fputs(is_quoted ? ",\"" : ",", page->stream);
    if (first && strchr("=+-@", first))
        fputc('\'', page->stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', page->stream);
        fputc(*text, page->stream);
    }
    if (is_quoted)
        fputc('"', page->stream);
}

void csv_number(struct page *page, bool is_known, struct number number)
{
    fputc(',', page->stream);
    if (is_known && number.is_real)
        fprintf(page->stream, "%.15g", number.real);
    else if (is_known)
        fprintf(page->stream, "%" PRId64, number.integer);
}

void csv_count(struct page *page, bool is_known, uint64_t count)
{
    csv_number(page, is_known, number_of_count(count));
}

void csv_real(struct page *page, bool is_known, double real)
{
    csv_number(page, is_known, number_of_real(real));
}

void csv_end(struct page *page)
{
    fputs("\r\n", page->stream);
}
