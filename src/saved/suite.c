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
    {FIELD("line", struct benchmark, line), .is_optional = true},
    {FIELD("definition", struct benchmark, definition)},
    {FIELD("defines", struct benchmark, defines), .is_optional = true},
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
    if (benchmark.line && benchmark.name && !benchmark_name_in_line(&benchmark))
        node_fail(object, "a benchmark whose name begins with that of its line and a slash");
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

json_t *baseline_document(json_t *entries)
{
    json_t *document = document_new("suite");

    put(document, "verdict", json_string(benchmark_verdict_names[BENCHMARK_PASS]));
    put(document, "benchmarks", entries);
    return document;
}
