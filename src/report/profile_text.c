/* Writes a profile's table and summary for people, as text or Markdown. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "format/escape.h"
#include "format/table.h"
#include "report/profile.h"
#include "report/profile_columns.h"
#include "report/stat.h"
#include "report/value_text.h"
#include "result/profile_parts.h"
#include "result/profile_timeline.h"
#include "symbols/demangle.h"
#include "symbols/script_names.h"
#include "sys/clock.h"

enum { BAR_WIDTH = 10, MAX_PARTS = 5, MAX_INLINED = 3, MAX_NAME_WIDTH = 52 };
enum { MAX_TIMELINE_ROWS = 40, MAX_IDLE_ROWS = 3 };

struct printer {
    struct table table;
    const struct profile_report *report;
    struct event_columns events;
    uint64_t heaviest;
    bool shows_total;
};

const char *profile_bar(struct arena *arena, uint64_t part, uint64_t whole)
{
    static const char eighths[][4] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    unsigned length =
        whole ? (unsigned)((double)MIN(part, whole) / (double)whole * 8 * BAR_WIDTH + 0.5) : 0;
    const char *bar = eighths[length % 8];

    for (unsigned i = 0; i < length / 8; i++)
        bar = arena_join(arena, "█", "", bar);
    return bar;
}

/* Turns Rust's "<a::B as c::D>::f" into "<B as D>::f". */
static const char *without_paths_in_brackets(struct arena *arena, const char *name)
{
    char *copy = arena_array(arena, strlen(name) + 1, 1);
    char *out = copy;
    long depth = 0;

    for (const char *at = name; copy && *at;) {
        size_t word = strspn(at, TEXT_IDENTIFIER);

        depth += (*at == '<') - (*at == '>');
        if (depth > 0 && word && strncmp(at + word, "::", 2) == 0) {
            at += word + 2;
            continue;
        }
        out = mempcpy(out, at, MAX(word, 1));
        at += MAX(word, 1);
    }
    return copy ? copy : name;
}

/* The end of a C++ or Rust name says most, so its outer namespaces go first. */
static const char *fit_name(struct arena *arena, const char *name, size_t width)
{
    name = name_abbreviated(arena, name);
    if (escape_width(name) > width)
        name = without_paths_in_brackets(arena, name);

    const char *rest = name;
    while (escape_width(rest) + (rest > name) > width && strstr(rest + 1, "::"))
        rest = strstr(rest + 1, "::");
    return escape_shorten(arena, rest > name ? arena_printf(arena, "…%s", rest) : name, width);
}

const char *profile_row_name(struct arena *arena, const struct profile_row *row, bool is_whole)
{
    const char *indent = profile_row_is_part(row) ? "  " : "";
    const char *suffix = row->is_inlined ? " (inlined)" : "";
    const char *name = escape_for_terminal(arena, row->name);
    size_t width = MAX_NAME_WIDTH - strlen(indent) - strlen(suffix);

    if (row->kind == ROW_LINE)
        return arena_printf(arena, "  %s:%" PRIu64, basename(row->file), row->line);
    if (!is_whole &&
        (row->kind == ROW_STACK || row->kind >= ROW_DATA || script_name_bare(arena, name)))
        name = escape_shorten(arena, name, width);
    if (!is_whole && row->kind != ROW_BINARY && escape_width(name) > width)
        name = fit_name(arena, name, width);
    return arena_printf(arena, "%s%s%s", indent, name, suffix);
}

static uint64_t sort_key(const struct printer *p, const struct profile_row *row)
{
    if (p->report->view.order == ORDER_CALLS && row->function)
        return row->calls;
    return p->report->view.order == ORDER_TOTAL && row->has_total ? row->total : row->self;
}

static void add_row(struct printer *p, const struct profile_row *row)
{
    const struct profile *profile = p->report->profile;
    struct table *table = &p->table;
    struct arena *arena = table->out->arena;
    bool is_dim = profile_row_is_part(row);
    enum text_style style = is_dim ? STYLE_DIM : STYLE_PLAIN;
    bool has_calls = row->kind == ROW_FUNCTION && profile->call_graph == CALLS_EXACT;
    bool has_binary =
        row->kind == ROW_DATA ? row->file && !row->line : row->function && !profile->is_of_scripts;

    table_add(table, is_dim ? STYLE_DIM : STYLE_BOLD,
              number_text_share(arena, row->self, profile_sum(profile)));
    table_add(table, is_dim ? STYLE_DIM : STYLE_WARNING,
              profile_bar(arena, sort_key(p, row), p->heaviest));
    table_add(table, style,
              number_text_with_unit(arena, number_of_count(row->self), profile->event.unit));
    table_add(table, style,
              p->shows_total && row->has_total
                  ? number_text_share(arena, row->total, profile_sum(profile))
                  : NULL);
    table_add(table, STYLE_PLAIN,
              has_calls ? number_text_grouped(arena, number_of_count(row->calls)) : NULL);
    table_add(table, style,
              row->longest ? number_text_grouped(arena, number_of_count(row->waits)) : NULL);
    table_add(table, style,
              row->longest ? number_text_duration(arena, (double)row->longest) : NULL);
    event_columns_add_cells(table, &p->events, style, row);
    table_add(table, is_dim ? STYLE_PLAIN : STYLE_BOLD,
              profile_row_name(arena, row, !p->report->top));
    table_add(table, STYLE_DIM, has_binary ? basename(row->file) : NULL);
}

/* `rank` counts the earlier parts of this kind under the same row. */
static bool shows_part(const struct printer *p, const struct profile_row *row, size_t rank)
{
    if (!p->report->top || event_columns_want_row(&p->events, row))
        return true;
    if (rank &&
        (p->report->view.grouping == BY_DATA ||
         p->report->profile->call_graph == CALLS_OF_ALLOCATIONS) &&
        row->kind != ROW_THREAD_FUNCTION && row->kind != ROW_LINE)
        return rank < MAX_PARTS && row->self > profile_sum(p->report->profile) / 100;
    if (row->kind != ROW_INLINED)
        return rank < MAX_PARTS && sort_key(p, row);
    return rank < MAX_INLINED && sort_key(p, row) > profile_sum(p->report->profile) / 100;
}

/* Few functions allocate, and the stacks under those already name the rest. */
static bool is_only_a_caller(const struct printer *p, const struct profile_row *row)
{
    const struct profile *profile = p->report->profile;

    for (size_t i = 0; i < profile_event_count(profile); i++)
        if (profile_row_amount(row, i))
            return false;
    return profile->call_graph == CALLS_OF_ALLOCATIONS && p->report->view.order == ORDER_SELF;
}

static void add_headings(struct printer *p, enum row_kind kind)
{
    const struct profile_report *report = p->report;
    bool has_functions = kind == ROW_FUNCTION || report->view.is_per_thread;
    bool has_calls = kind == ROW_FUNCTION && report->profile->call_graph == CALLS_EXACT;
    bool has_waits =
        has_functions && report->profile->is_off_cpu && report->profile->timeline.slice;

    p->shows_total = report->profile->call_graph && (has_functions || kind == ROW_BINARY);

    struct arena *arena = p->table.out->arena;
    const char *const first[] = {"self",
                                 NULL,
                                 event_columns_first_heading(&p->events),
                                 p->shows_total ? "total" : NULL,
                                 has_calls ? "calls" : NULL,
                                 has_waits ? "waits" : NULL,
                                 has_waits ? "longest" : NULL};
    string_vec headings = {0};

    for (size_t i = 0; i < ARRAY_SIZE(first); i++)
        VEC_ADD(arena, &headings, first[i]);
    event_columns_add_headings(arena, &p->events, &headings);
    VEC_ADD(arena, &headings, row_kind_names[kind]);
    VEC_ADD(arena, &headings,
            kind == ROW_DATA || (has_functions && !report->profile->is_of_scripts) ? "binary"
                                                                                   : NULL);
    p->table.columns = arena_printf(arena, "rLrrrrr%sll", event_columns_letters(arena, &p->events));
    if (!arena->failed)
        table_add_headings(&p->table, headings.items);
}

static void print_table(struct report_buffer *out, const struct profile_report *report)
{
    static const char *const plurals[ROW_KINDS] = {
        [ROW_FUNCTION] = "functions",   [ROW_BINARY] = "binaries",   [ROW_DATA] = "rows",
        [ROW_SYSCALL] = "system calls", [ROW_PROCESS] = "processes", [ROW_THREAD] = "threads"};
    profile_row_vec rows =
        profile_rows_of_all_events(out->arena, report->profile, &report->view, report->top);
    struct printer p = {{.out = out}, report, event_columns_of(out->arena, report->profile)};
    size_t count = 0;
    size_t left_out = 0;
    bool is_shown = true;
    size_t rank = 0;
    uint64_t rest = 0;

    if (!rows.count)
        return;
    p.heaviest = sort_key(&p, rows.items);
    add_headings(&p, rows.items->kind);
    if (out->arena->failed)
        return;
    VEC_FOR (row, &rows) {
        rank = row > rows.items && row[-1].kind == row->kind ? rank + 1 : 0;
        if (is_only_a_caller(&p, row))
            continue;
        if (!profile_row_is_part(row)) {
            /* The stacks under each wait name its callers already. */
            bool is_repeat = report->profile->is_off_cpu && !sort_key(&p, row);

            is_shown = !report->top || (++count <= report->top && !is_repeat) ||
                       event_columns_want_row(&p.events, row);
            left_out += !is_shown;
            rest += is_shown ? 0 : row->self;
        }
        if (is_shown && (!profile_row_is_part(row) || shows_part(&p, row, rank)))
            add_row(&p, row);
    }
    table_print(&p.table);
    report_blank(out);
    if (left_out && (rest || !report->profile->is_off_cpu))
        report_wrap(out, STYLE_DIM, "  ",
                    arena_printf(out->arena, "%s is in %zu more %s; --top 0 shows all.",
                                 number_text_share(out->arena, rest, profile_sum(report->profile)),
                                 left_out, plurals[rows.items->kind]));
}

static const char *seconds_text(struct arena *arena, uint64_t ns)
{
    return arena_printf(arena, "%" PRIu64 ".%03" PRIu64 "s", ns / SECOND,
                        ns % SECOND / MILLISECOND);
}

/* It is in the form that --time takes. */
static const char *stretch_text(struct arena *arena, uint64_t from, uint64_t to)
{
    return arena_join(arena, seconds_text(arena, from), "-",
                      seconds_text(arena, roundup(to, MILLISECOND)));
}

static void print_timeline(struct report_buffer *out, const struct profile_report *report)
{
    struct arena *arena = out->arena;
    profile_row_vec rows =
        profile_timeline_rows(arena, report->profile, report->top ? MAX_TIMELINE_ROWS : 0);
    struct table table = {.out = out, .columns = "rrLrll"};
    bool has_binaries = !report->profile->is_of_scripts;
    uint64_t heaviest = 0;

    VEC_FOR (row, &rows)
        heaviest = MAX(heaviest, row->total);
    table_add_headings(&table,
                       (const char *[]){"time", "amount", NULL, "share", "heaviest function",
                                        has_binaries ? "binary" : NULL});
    VEC_FOR (row, &rows) {
        table_add(&table, STYLE_DIM, stretch_text(arena, row->from, row->to));
        table_add(
            &table, STYLE_PLAIN,
            number_text_with_unit(arena, number_of_count(row->total), report->profile->event.unit));
        table_add(&table, STYLE_WARNING, profile_bar(arena, row->total, heaviest));
        table_add(&table, STYLE_PLAIN,
                  row->total ? number_text_share(arena, row->self, row->total) : NULL);
        table_add(&table, STYLE_BOLD, profile_row_name(arena, row, !report->top));
        table_add(&table, STYLE_DIM, has_binaries && row->file ? basename(row->file) : NULL);
    }
    table_print(&table);
    report_blank(out);
}

static void print_views(struct report_buffer *out, const struct profile_report *report)
{
    if (report->view.shows_timeline)
        print_timeline(out, report);
    if (report->has_answers)
        profile_answers_text(out, report);
    else
        print_table(out, report);
}

/* The waits of a pool that has no work would otherwise take nearly all of every share. */
static void print_busy_and_idle(struct report_buffer *out, const struct profile_report *report,
                                size_t idle_threads)
{
    struct profile busy = profile_of_threads(out->arena, report->profile, false);
    struct profile idle = profile_of_threads(out->arena, report->profile, true);
    struct profile_report part = *report;

    part.profile = &busy;
    print_views(out, &part);
    report_wrap(out, STYLE_PLAIN, "  ",
                arena_printf(out->arena,
                             "%zu idle threads are left out above. Each spent nearly the whole "
                             "recording in one wait:",
                             idle_threads));
    report_blank(out);
    part.profile = &idle;
    part.top = MIN(report->top, MAX_IDLE_ROWS);
    print_table(out, &part);
}

static const char *sampling_of(struct arena *arena, const struct profile *profile)
{
    const char *samples = number_text_grouped(arena, number_of_count(profile->samples));

    if (source_is_simulator(profile->event.source))
        return "each one counted";
    if (profile->is_off_cpu && profile->samples == 1)
        return "from 1 wait";
    if (profile->is_off_cpu)
        return arena_printf(arena, "from %s waits%s", samples,
                            profile->event.match == MATCH_APPROXIMATE ? "" : ", each one timed");
    if (profile->frequency)
        return arena_printf(arena, "from %s samples at %s Hz", samples,
                            number_text_grouped(arena, number_of_count(profile->frequency)));
    if (profile->period == 1)
        return "each one sampled";
    return arena_printf(
        arena, "from %s samples, one every %s", samples,
        number_text_with_unit(arena, number_of_count(profile->period), profile->event.unit));
}

static const char *sum_and_sampling(struct arena *arena, const struct profile *profile)
{
    const struct value *event = &profile->event;

    return arena_printf(arena, "%s%s in all, %s", event->match == MATCH_APPROXIMATE ? "~" : "",
                        number_text_with_unit(arena, event->number, event->unit),
                        sampling_of(arena, profile));
}

const char *profile_method(struct arena *arena, const struct profile *profile)
{
    const struct value *event = &profile->event;

    if (event->reason.cause)
        return arena_printf(arena, "not counted: %s", reason_text(arena, event->reason));
    if (profile->is_off_cpu && event->via)
        return arena_printf(arena, "%s; via %s", sum_and_sampling(arena, profile), event->via);
    return arena_printf(arena, "%s; %s%s", sum_and_sampling(arena, profile),
                        source_names[event->source] ? source_names[event->source] : "",
                        event->scope == SCOPE_USER ? ", in user mode" : "");
}

const char *profile_times(struct arena *arena, const struct profile *profile)
{
    const int64_t *times = profile->run.times;

    if (!profile->run.has_elapsed)
        return NULL;

    const char *elapsed = number_text_duration(arena, (double)times[TIME_ELAPSED]);
    if (!profile->run.has_resources)
        return arena_printf(arena, "%s elapsed", elapsed);
    return arena_printf(arena, "%s elapsed, %s user, %s system, %s peak memory", elapsed,
                        number_text_duration(arena, (double)times[TIME_USER]),
                        number_text_duration(arena, (double)times[TIME_SYSTEM]),
                        number_text_bytes(arena, (double)times[TIME_PEAK_MEMORY]));
}

static const char *cpu_wait_text(struct arena *arena, const struct profile *profile)
{
    return arena_printf(arena, "Threads waited %s for a CPU, after they were preempted or woken.",
                        number_text_duration(arena, (double)profile->cpu_wait));
}

static bool uses_cache_model(const struct profile *profile)
{
    for (size_t i = 0; i < profile_event_count(profile); i++)
        if (profile_event_at(profile, i)->source == SOURCE_MODELLED)
            return profile->run.cache_model;
    return false;
}

string_vec profile_remarks(struct arena *arena, const struct profile *profile)
{
    const char *times = profile_times(arena, profile);
    string_vec remarks = {0};

    VEC_ADD(arena, &remarks, profile_method(arena, profile));
    if (profile->cpu_wait)
        VEC_ADD(arena, &remarks, cpu_wait_text(arena, profile));
    if (times)
        VEC_ADD(arena, &remarks, times);
    if (uses_cache_model(profile))
        VEC_ADD(arena, &remarks, arena_printf(arena, "Cache model: %s", profile->run.cache_model));
    VEC_FOR (note, &profile->event.notes)
        VEC_ADD(arena, &remarks, *note);
    VEC_FOR (note, &profile->run.notes)
        VEC_ADD(arena, &remarks, *note);
    VEC_FOR (warning, &profile->run.warnings)
        VEC_ADD(arena, &remarks, arena_printf(arena, "warning: %s", *warning));
    return remarks;
}

const char *profile_title(struct arena *arena, const struct profile *profile)
{
    const struct timeline *timeline = &profile->timeline;
    const char *title = arena_join(
        arena, profile->event.name, " in ",
        profile->run.subject ? profile->run.subject : escape_command(arena, &profile->run.command));

    if (!timeline->is_stretch)
        return title;
    return arena_join(arena, title, ", during ", stretch_text(arena, timeline->from, timeline->to));
}

static void print_summary(struct report_buffer *out, const struct profile *profile)
{
    struct arena *arena = out->arena;
    const struct value *event = &profile->event;
    const char *marks = value_marks(out, event, true);
    const char *times = profile_times(arena, profile);

    if (event->reason.cause)
        report_line(out, STYLE_WARNING, arena_printf(arena, "  not counted %s", marks));
    else if (!profile_sum(profile) && profile->timeline.is_stretch)
        report_wrap(out, STYLE_PLAIN, "  ", "Nothing was recorded in that stretch.");
    else if (!profile_sum(profile) && profile->is_off_cpu)
        report_wrap(out, STYLE_PLAIN, "  ",
                    strcmp(event->name, BLOCKED_EVENT) == 0 ? "No thread blocked."
                                                            : "No thread waited so.");
    else if (!profile->samples && !profile->is_off_cpu && !source_is_simulator(event->source))
        report_wrap(
            out, STYLE_PLAIN, "  ",
            "No samples: the event was too rare, or the run too short; lower -c or raise -F.");
    else
        report_wrap(out, STYLE_PLAIN, "  ",
                    arena_printf(arena, "%s%s%s", sum_and_sampling(arena, profile),
                                 marks ? "; " : "", marks ? marks : ""));
    if (!event->reason.cause)
        event_columns_print_sums(out, profile);
    if (profile->cpu_wait)
        report_wrap(out, STYLE_PLAIN, "  ", cpu_wait_text(arena, profile));
    if (profile->truncated)
        report_wrap(
            out, STYLE_PLAIN, "  ",
            arena_printf(arena, "%s is in stacks that were cut short.",
                         number_text_share(arena, profile->truncated, profile_sum(profile))));
    if (times)
        report_wrap(out, STYLE_PLAIN, "  ", times);
    if (uses_cache_model(profile))
        report_line(out, STYLE_PLAIN,
                    arena_printf(arena, "  Cache model: %s", profile->run.cache_model));
}

void profile_text(struct report_buffer *out, const struct profile_report *report)
{
    const struct profile *profile = report->profile;
    bool is_of_functions =
        report->view.grouping == BY_FUNCTION && !report->view.is_per_thread && !report->has_answers;
    size_t idle_threads = is_of_functions ? profile_idle_threads(profile) : 0;
    string_vec notes = {0};

    report_heading(out,
                   arena_printf(out->arena, "Profile of %s", profile_title(out->arena, profile)));
    if (idle_threads)
        print_busy_and_idle(out, report, idle_threads);
    else
        print_views(out, report);
    print_summary(out, profile);
    stat_text_exit(out, profile->run.exit);
    report_footnotes(out);
    VEC_FOR (note, &profile->run.notes)
        VEC_ADD(out->arena, &notes, *note);
    VEC_FOR (note, &report->notes)
        VEC_ADD(out->arena, &notes, *note);
    report_remarks(out, &notes, &profile->run.warnings);
}
