#include "format/json.h"
#include "format/table.h"
#include "report/inspect.h"
#include "report/self_test.h"

static const char *const health_names[] = {"info", "ok", "limited", "missing"};

static const char *kind_of(const struct pmu *pmu)
{
    if (pmu->is_core)
        return "core";
    return pmu->is_cpu_wide ? "cpu-wide" : "other";
}

void doctor_text(struct report_buffer *out, const struct doctor_findings *findings)
{
    static const enum text_style styles[] = {STYLE_PLAIN, STYLE_GOOD, STYLE_WARNING, STYLE_BAD};
    struct arena *arena = out->arena;
    struct table table = {.out = out, .columns = "lll"};

    VEC_FOR (finding, &findings->findings) {
        table_add(&table, STYLE_BOLD, finding->name);
        table_add(&table, styles[finding->health],
                  finding->health ? health_names[finding->health] : NULL);
        table_add(&table, STYLE_PLAIN,
                  finding->reason.cause || finding->reason.remedy
                      ? arena_join(arena, finding->value, " ",
                                   report_note(out, reason_text(out->arena, finding->reason)))
                      : finding->value);
    }
    table_print(&table);
    report_blank(out);
    VEC_FOR (each, &findings->pmus) {
        table_add(&table, STYLE_BOLD, each == findings->pmus.items ? "PMUs" : NULL);
        table_add(&table, STYLE_PLAIN, each->pmu->name);
        table_add(&table, STYLE_PLAIN,
                  each->counters < 0 ? NULL
                                     : arena_printf(arena, "%ld usable counters (%s)",
                                                    each->counters, kind_of(each->pmu)));
    }
    table_print(&table);
    if (findings->self_test.count)
        self_test_text(out, &findings->self_test);
    report_footnotes(out);
}

void doctor_json(struct report_buffer *out, const struct doctor_findings *findings)
{
    struct arena *arena = out->arena;
    json_t *document = document_new("doctor");
    json_t *array = put_array(document, "findings");
    json_t *pmus = put_array(document, "pmus");

    VEC_FOR (each, &findings->findings) {
        json_t *finding = append_object(array);

        put_text(arena, finding, "name", each->name);
        put_text(arena, finding, "status", health_names[each->health]);
        put_text(arena, finding, "value", each->value);
        put_text(arena, finding, "remedy", reason_text(out->arena, each->reason));
    }
    VEC_FOR (each, &findings->pmus) {
        json_t *pmu = append_object(pmus);

        put_text(arena, pmu, "name", each->pmu->name);
        put(pmu, "type", json_integer(each->pmu->type));
        put_text(arena, pmu, "kind", kind_of(each->pmu));
        put_count(pmu, "counters", each->counters >= 0, (uint64_t)each->counters);
    }
    if (findings->self_test.count)
        self_test_json(arena, put_array(document, "self_test"), &findings->self_test);
    document_print(out, document, false);
}
