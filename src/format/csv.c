#include "format/csv.h"

#include <inttypes.h>
#include <string.h>

#include "format/escape.h"

void csv_begin(struct report_buffer *out, const char *kind)
{
    fputs(kind, out->stream);
}

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
void csv_text(struct report_buffer *out, const char *text)
{
    text = text ? escape_for_terminal(out->arena, text) : "";

    char first = text[strspn(text, " ")];
    bool is_quoted = strpbrk(text, ",;\"");

    fputs(is_quoted ? ",\"" : ",", out->stream);
    if (first && strchr("=+-@", first))
        fputc('\'', out->stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out->stream);
        fputc(*text, out->stream);
    }
    if (is_quoted)
        fputc('"', out->stream);
}

void csv_number(struct report_buffer *out, bool is_known, struct number number)
{
    fputc(',', out->stream);
    if (is_known && number.is_real)
        fprintf(out->stream, "%.15g", number.real);
    else if (is_known)
        fprintf(out->stream, "%" PRId64, number.integer);
}

void csv_count(struct report_buffer *out, bool is_known, uint64_t count)
{
    csv_number(out, is_known, number_of_count(count));
}

void csv_real(struct report_buffer *out, bool is_known, double real)
{
    csv_number(out, is_known, number_of_real(real));
}

void csv_end(struct report_buffer *out)
{
    fputs("\r\n", out->stream);
}
