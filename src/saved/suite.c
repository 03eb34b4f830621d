#include "saved/suite.h"

#include <string.h>

#include "base/map.h"
#include "format/fields.h"
#include "format/json.h"
#include "saved/check.h"

static const struct field suite_fields[] = {
    {FIELD("verdict", struct suite_result, verdict), CHOICES(benchmark_verdict_names)},
    {FIELD("suite", struct suite_result, suite)},
    {FIELD("baseline", struct suite_result, baseline)},
    {FIELD("updated", struct suite_result, is_updated)},
    {FIELD("update_command", struct suite_result, update_command)},
    {0},
};

static const struct field benchmark_fields[] = {
    {FIELD("name", struct benchmark, name), .is_never_null = true},
    {FIELD("definition", struct benchmark, definition)},
    {FIELD("verdict", struct benchmark, verdict), CHOICES(benchmark_verdict_names)},
    {FIELD("updated", struct benchmark, checked.is_updated), .is_optional = true},
    {FIELD("reason", struct benchmark, reason), .is_optional = true},
    {0},
};

json_t *benchmark_object(struct arena *arena, const struct benchmark *benchmark)
{
    json_t *object = json_object();

    fields_put(arena, object, benchmark_fields, benchmark);
    if (benchmark->has_result) {
        check_put_findings(arena, object, &benchmark->checked);
    } else {
        put_array(object, "comparisons");
        put_array(object, "causes");
        put(object, "result", json_null());
    }
    return object;
}

json_t *suite_document(struct arena *arena, const struct suite_result *suite)
{
    json_t *document = document_new("suite");

    fields_put(arena, document, suite_fields, suite);

    json_t *benchmarks = put_array(document, "benchmarks");
    VEC_FOR (benchmark, &suite->benchmarks)
        document_append(benchmarks, benchmark_object(arena, benchmark));
    return document;
}

struct benchmark benchmark_load(const struct node *object)
{
    struct node result = node_required(object, "result");
    struct benchmark benchmark = {.has_result = !node_is_null(result)};

    fields_load(object, benchmark_fields, &benchmark);
    if (benchmark.has_result)
        check_load_findings(object, &benchmark.checked);
    benchmark.checked.verdict = comparisons_verdict(&benchmark.checked.comparisons);
    if (benchmark.has_result ==
        (benchmark.verdict == BENCHMARK_FAILED || benchmark.verdict == BENCHMARK_REMOVED))
        node_fail(&result, "null for a benchmark that failed or was removed, and only then");
    return benchmark;
}

static bool verdict_fits(const struct benchmark *benchmark, bool is_updated)
{
    enum benchmark_verdict judged = benchmark_verdict_of(&benchmark->checked);

    if (!benchmark->has_result || benchmark->verdict == BENCHMARK_NEW)
        return !benchmark->checked.comparisons.count;
    if (is_updated && judged != BENCHMARK_IMPROVED)
        return benchmark->verdict == BENCHMARK_PASS;
    return benchmark->verdict == judged;
}

struct suite_result suite_load(const struct node *document)
{
    struct arena *arena = document->reader->arena;
    struct node benchmarks = node_required(document, "benchmarks");
    struct node verdict = node_member(document, "verdict");
    struct suite_result suite = {0};
    struct map names = {0};

    fields_load(document, suite_fields, &suite);
    for (size_t i = 0; i < node_length(&benchmarks); i++) {
        struct node item = node_item(&benchmarks, i);
        struct node its_verdict = node_member(&item, "verdict");
        struct node name = node_member(&item, "name");
        struct benchmark benchmark = benchmark_load(&item);

        if (!verdict_fits(&benchmark, suite.is_updated))
            node_fail(&its_verdict, "what its comparisons give");
        if (map_find(&names, benchmark.name, strlen(benchmark.name)))
            node_fail(&name, "a name that no other benchmark has");
        map_entry(arena, &names, benchmark.name, strlen(benchmark.name), 1);
        VEC_ADD(arena, &suite.benchmarks, benchmark);
    }
    if (suite.verdict != suite_verdict(&suite, false) &&
        suite.verdict != suite_verdict(&suite, true))
        node_fail(&verdict, "the worst of the benchmarks' verdicts");
    return suite;
}

static bool is_container(const json_t *json)
{
    return json_is_object(json) || json_is_array(json);
}

/* Returns whether it holds no array or object, and so goes on one line. */
static bool is_flat(json_t *json)
{
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        if (is_container(json_object_iter_value(at)))
            return false;
    for (size_t i = 0; i < json_array_size(json); i++)
        if (is_container(json_array_get(json, i)))
            return false;
    return true;
}

static void print_flat(struct report_buffer *out, const json_t *json)
{
    size_t flags = JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);

    out->arena->failed |= json_dumpf(json, out->stream, flags) < 0;
}

static void print_nested(struct report_buffer *out, json_t *json, int indent)
{
    const char *separator = "";

    if (is_flat(json)) {
        print_flat(out, json);
        return;
    }
    fputc(json_is_object(json) ? '{' : '[', out->stream);
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        json_t *name = json_string_nocheck(json_object_iter_key(at));

        fprintf(out->stream, "%s\n%*s", separator, indent + 2, "");
        print_flat(out, name);
        json_decref(name);
        fputs(": ", out->stream);
        print_nested(out, json_object_iter_value(at), indent + 2);
        separator = ",";
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        fprintf(out->stream, "%s\n%*s", i ? "," : "", indent + 2, "");
        print_nested(out, json_array_get(json, i), indent + 2);
    }
    fprintf(out->stream, "\n%*s%c", indent, "", json_is_object(json) ? '}' : ']');
}

const char *baseline_entry_text(struct arena *arena, json_t *entry)
{
    struct report_buffer out;
    const char *text = "";

    if (!report_open(&out, arena, (struct terminal_style){0})) {
        arena->failed = true;
        return text;
    }
    print_nested(&out, entry, 4);
    if (report_finish(&out))
        text = arena_copy(arena, out.text, out.length);
    else
        arena->failed = true;
    report_free(&out);
    return text;
}

void baseline_print(struct report_buffer *out, const string_vec *entries)
{
    fprintf(out->stream,
            "{\n  \"format\": %d,\n  \"kind\": \"suite\",\n  \"version\": \"%s\",\n"
            "  \"verdict\": \"pass\",\n  \"benchmarks\": [",
            FORMAT_VERSION, HWCOUNT_VERSION);
    for (size_t i = 0; i < entries->count; i++)
        fprintf(out->stream, "%s\n    %s", i ? "," : "", entries->items[i]);
    fputs("\n  ]\n}\n", out->stream);
}
