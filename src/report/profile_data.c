/* A profile for other programs: CSV and folded stacks. */
#include <inttypes.h>

#include "format/csv.h"
#include "format/escape.h"
#include "format/print_error.h"
#include "report/profile.h"

static void put_line(struct report_buffer *out, const struct profile *profile,
                     const struct function *function, const struct source_line *line)
{
    csv_begin(out, line ? "line" : "function");
    csv_text(out, function->name);
    csv_count(out, true, line ? line->self : function->self);
    csv_count(out, !line, function->total);
    csv_text(out, line ? line->file : function->file);
    csv_count(out, line, line ? (uint64_t)line->number : 0);
    csv_text(out, profile->event.name);
    csv_text(out, profile->event.unit);
    csv_text(out, source_names[profile->event.source]);
    csv_text(out, scope_names[profile->event.scope]);
    csv_end(out);
}

void profile_csv(struct report_buffer *out, const struct profile *profile)
{
    print_warnings(&profile->run.warnings);
    csv_begin(out, "kind,name,value,total,file,line,event,unit,source,scope");
    csv_end(out);
    VEC_FOR (function, &profile->functions) {
        put_line(out, profile, function, NULL);
        VEC_FOR (line, &function->lines)
            put_line(out, profile, function, line);
    }
}

void profile_folded(struct report_buffer *out, const struct profile *profile)
{
    VEC_FOR (stack, &profile->stacks) {
        VEC_FOR (index, &stack->functions) {
            if (index != stack->functions.items)
                fputc(';', out->stream);
            /* The format has no way to quote its separator. */
            for (const char *at =
                     escape_for_terminal(out->arena, profile->functions.items[*index].name);
                 *at; at++)
                fputc(*at == ';' ? ':' : *at, out->stream);
        }
        fprintf(out->stream, " %" PRIu64 "\n", stack->weight);
    }
}
