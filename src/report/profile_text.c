#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "format/escape.h"
#include "format/table.h"
#include "report/profile.h"
#include "report/stat.h"
#include "report/value_text.h"

enum { BAR_WIDTH = 10, MAX_LINES = 5, LONGEST_NAME = 52 };

struct printer {
    struct table table;
    const struct profile *profile;
    uint64_t sum, heaviest;
};

static const char *bar_of(struct arena *arena, uint64_t part, uint64_t whole)
{
    static const char eighths[][4] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    unsigned length =
        whole ? (unsigned)((double)MIN(part, whole) / (double)whole * 8 * BAR_WIDTH + 0.5) : 0;
    const char *bar = eighths[length % 8];

    for (unsigned i = 0; i < length / 8; i++)
        bar = arena_join(arena, "█", "", bar);
    return bar;
}

static void add_amount(struct printer *p, enum text_style style, uint64_t self)
{
    struct arena *arena = p->table.out->arena;

    table_add(&p->table, style, number_text_share(arena, self, p->sum));
    table_add(&p->table, style == STYLE_DIM ? style : STYLE_WARNING,
              bar_of(arena, self, p->heaviest));
    table_add(&p->table, style == STYLE_DIM ? style : STYLE_PLAIN,
              number_text_with_unit(arena, number_of_count(self), p->profile->event.unit));
}

static void add_function(struct printer *p, const struct function *function, bool shows_all)
{
    struct arena *arena = p->table.out->arena;

    add_amount(p, STYLE_BOLD, function->self);
    table_add(&p->table, STYLE_PLAIN,
              p->profile->call_graph ? number_text_share(arena, function->total, p->sum) : NULL);
    table_add(&p->table, STYLE_BOLD,
              shows_all ? function->name
                        : escape_shorten(arena, escape_for_terminal(arena, function->name),
                                         LONGEST_NAME));
    table_add(&p->table, STYLE_DIM, basename(function->file));
    for (size_t i = 0; i < function->lines.count && (shows_all || i < MAX_LINES); i++) {
        const struct source_line *line = &function->lines.items[i];

        add_amount(p, STYLE_DIM, line->self);
        table_add(&p->table, STYLE_DIM, NULL);
        table_add(&p->table, STYLE_PLAIN,
                  arena_printf(arena, "  %s:%" PRId64, basename(line->file), line->number));
        table_add(&p->table, STYLE_DIM, NULL);
    }
}

static void print_functions(struct report_buffer *out, const struct profile *profile, size_t top)
{
    const char *const headings[] = {"self",     NULL,    NULL, profile->call_graph ? "total" : NULL,
                                    "function", "binary"};
    struct printer p = {{.out = out, .columns = "rLrrll"},
                        profile,
                        (uint64_t)profile->event.number.integer,
                        profile->functions.items[0].self};
    size_t shown = 0;
    uint64_t rest = 0;

    table_add_headings(&p.table, headings);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];

        if (top && shown == top) {
            rest += function->self;
        } else {
            add_function(&p, function, !top);
            shown++;
        }
    }
    table_print(&p.table);
    report_blank(out);
    if (shown < profile->functions.count)
        report_wrap(out, STYLE_DIM, "  ",
                    arena_printf(out->arena, "%s is in %zu more functions; --top 0 shows all.",
                                 number_text_share(out->arena, rest, p.sum),
                                 profile->functions.count - shown));
}

static const char *method_of(struct arena *arena, const struct profile *profile)
{
    const char *samples = number_text_grouped(arena, number_of_count(profile->samples));

    if (source_is_simulator(profile->event.source))
        return "each one counted";
    if (profile->frequency)
        return arena_printf(arena, "from %s samples at %s Hz", samples,
                            number_text_grouped(arena, number_of_count(profile->frequency)));
    if (profile->period == 1)
        return "each one sampled";
    return arena_printf(
        arena, "from %s samples, one every %s", samples,
        number_text_with_unit(arena, number_of_count(profile->period), profile->event.unit));
}

const char *profile_title(struct arena *arena, const struct profile *profile)
{
    return arena_printf(arena, "%s in %s", profile->event.name,
                        profile->run.subject ? profile->run.subject
                                             : escape_command(arena, &profile->run.command));
}

void profile_text(struct report_buffer *out, const struct profile *profile, size_t top)
{
    struct arena *arena = out->arena;
    const struct value *event = &profile->event;
    const char *marks = value_marks(out, event, true);

    report_heading(out, arena_printf(arena, "Profile of %s", profile_title(arena, profile)));
    if (profile->functions.count)
        print_functions(out, profile, top);
    if (event->reason.cause)
        report_line(out, STYLE_WARNING, arena_printf(arena, "  not counted %s", marks));
    else if (!profile->samples && !source_is_simulator(event->source))
        report_wrap(
            out, STYLE_PLAIN, "  ",
            "No samples: the event was too rare, or the run too short; lower -c or raise -F.");
    else
        report_wrap(out, STYLE_PLAIN, "  ",
                    arena_printf(arena, "%s%s in all, %s%s%s",
                                 event->match == MATCH_APPROXIMATE ? "~" : "",
                                 number_text_with_unit(arena, event->number, event->unit),
                                 method_of(arena, profile), marks ? "; " : "", marks ? marks : ""));
    if (profile->run.cache_model && event->source == SOURCE_MODELLED)
        report_line(out, STYLE_PLAIN,
                    arena_printf(arena, "  Cache model: %s", profile->run.cache_model));
    stat_text_exit(out, profile->run.exit);
    report_footnotes(out);
    report_remarks(out, &profile->run.notes, &profile->run.warnings);
}
