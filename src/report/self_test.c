#include "report/self_test.h"

#include <string.h>

#include "format/number_text.h"
#include "format/table.h"

static const char *const verdict_names[] = {"not counted", "right", "wrong"};

static const char *name_of(struct arena *arena, const struct self_test_row *row)
{
    return row->pmu ? arena_printf(arena, "%s/%s/", row->pmu, row->event) : row->event;
}

static const char *grouped(struct arena *arena, uint64_t count)
{
    return number_text_grouped(arena, number_of_count(count));
}

/* Only a wrong count needs explaining. */
static const char *note_on(struct report_buffer *out, const struct self_test_row *row)
{
    const char *text = row->via ? arena_printf(out->arena, "it is counted as %s", row->via) : NULL;

    VEC_FOR (note, &row->notes)
        text = arena_join(out->arena, text, "; ", *note);
    return text && row->verdict == SELF_TEST_WRONG ? report_note(out, text) : NULL;
}

static void print_counted(struct report_buffer *out, const self_test_vec *rows)
{
    struct arena *arena = out->arena;
    struct table table = {.out = out, .columns = "llrrll"};

    table_add_headings(&table, (const char *const[]){"event", "verdict", "counted", "expected",
                                                     "tolerance", NULL});
    VEC_FOR (row, rows) {
        if (!row->verdict)
            continue;
        table_add(&table, STYLE_BOLD, name_of(arena, row));
        table_add(&table, row->verdict == SELF_TEST_RIGHT ? STYLE_GOOD : STYLE_BAD,
                  verdict_names[row->verdict]);
        table_add(&table, STYLE_PLAIN, grouped(arena, row->value));
        table_add(&table, STYLE_PLAIN, grouped(arena, row->expected));
        table_add(&table, STYLE_DIM,
                  arena_join(arena, grouped(arena, row->low), " to ", grouped(arena, row->high)));
        table_add(&table, STYLE_PLAIN, note_on(out, row));
    }
    table_print(&table);
}

static bool has_cause(const struct self_test_row *row, const char *cause)
{
    return row->reason.cause && strcmp(row->reason.cause, cause) == 0;
}

/* Most CPUs lack dozens of presets, so there is one paragraph for each cause. */
static void print_not_counted(struct report_buffer *out, const self_test_vec *rows)
{
    enum { MAX_NAMED = 6 };
    struct arena *arena = out->arena;
    string_vec causes = {0};

    VEC_FOR (row, rows)
        if (row->reason.cause)
            strings_intern(arena, &causes, row->reason.cause);
    VEC_FOR (cause, &causes) {
        struct reason reason = NO_REASON;
        const char *names = NULL;
        size_t count = 0;

        VEC_FOR (row, rows) {
            if (!has_cause(row, *cause) || count++ >= MAX_NAMED)
                continue;
            names = arena_join(arena, names, ", ", name_of(arena, row));
            reason = row->reason;
        }
        if (count > MAX_NAMED)
            names = arena_printf(arena, "%s and %zu more", names, count - MAX_NAMED);
        report_wrap(out, STYLE_PLAIN, "not counted  ",
                    arena_join(arena, names, ": ", reason_text(arena, reason)));
    }
}

void self_test_text(struct report_buffer *out, const self_test_vec *rows)
{
    size_t counts[ARRAY_SIZE(verdict_names)] = {0};

    VEC_FOR (row, rows)
        counts[row->verdict]++;
    report_heading(out, arena_printf(out->arena, "Self-test: %zu right, %zu wrong, %zu not counted",
                                     counts[SELF_TEST_RIGHT], counts[SELF_TEST_WRONG],
                                     counts[SELF_TEST_NOT_COUNTED]));
    if (counts[SELF_TEST_NOT_COUNTED] < rows->count) {
        print_counted(out, rows);
        report_blank(out);
    }
    print_not_counted(out, rows);
}

void self_test_json(struct arena *arena, json_t *array, const self_test_vec *rows)
{
    VEC_FOR (row, rows) {
        json_t *object = append_object(array);
        bool is_counted = row->verdict != SELF_TEST_NOT_COUNTED;

        put_text(arena, object, "event", row->event);
        put_text(arena, object, "pmu", row->pmu);
        put_text(arena, object, "program", row->program);
        put_count(object, "expected", is_counted, row->expected);
        put_count(object, "low", is_counted, row->low);
        put_count(object, "high", is_counted, row->high);
        put_count(object, "value", is_counted, row->value);
        put_text(arena, object, "verdict", verdict_names[row->verdict]);
        put_text(arena, object, "via", row->via);
        put(object, "notes", document_texts(arena, &row->notes));
        put_text(arena, object, "reason", reason_full_text(arena, row->reason));
    }
}
