#include "saved/compare.h"

#include <string.h>

#include "analyze/conditions.h"
#include "format/fields.h"
#include "format/json.h"
#include "saved/comparison.h"
#include "saved/stat.h"

static const struct field compare_fields[] = {
    {FIELD("commands", struct compare_result, commands), .is_required = true},
    {FIELD("names", struct compare_result, names)},
    {FIELD("threshold", struct compare_result, threshold), .is_required = true},
    {FIELD("interleaved", struct compare_result, is_interleaved)},
    {FIELD("warnings", struct compare_result, warnings)},
    {0},
};

json_t *compare_document(struct arena *arena, const struct compare_result *compared)
{
    json_t *document = document_new("compare");

    fields_put(arena, document, compare_fields, compared);
    put_text(arena, document, "verdict",
             compared->is_judged ? check_verdict_names[compared->verdict] : NULL);
    comparisons_put(arena, document, &compared->comparisons);

    json_t *results = put_array(document, "results");
    VEC_FOR (result, &compared->results)
        document_append(results, stat_document(arena, result));
    return document;
}

static void load_results(const struct node *document, struct compare_result *compared)
{
    struct node results = node_required(document, "results");

    if (!node_length(&results) || node_length(&results) != compared->commands.count)
        node_fail(&results, "a result for each of one or more commands");
    for (size_t i = 0; i < node_length(&results); i++) {
        struct node item = node_item(&results, i);
        struct result result = stat_load(&item);

        if (compared->results.count && result.runs != compared->results.items[0].runs)
            node_fail(&item, "of as many runs as the first result");
        VEC_ADD(document->reader->arena, &compared->results, result);
    }
}

static void load_comparisons(const struct node *document, struct compare_result *compared)
{
    struct node comparisons = node_required(document, "comparisons");
    compare_row_vec rows = compare_rows(document->reader->arena, compared);
    const struct result *results = compared->results.items;

    if (node_length(&comparisons) != rows.count * (compared->results.count - 1))
        node_fail(&comparisons, "one for each event of each command but the first");
    for (size_t i = 0; i < node_length(&comparisons) && rows.count; i++) {
        struct node item = node_item(&comparisons, i);
        const struct compare_row *row = &rows.items[i % rows.count];
        size_t index = 1 + i / rows.count;
        struct comparison c = comparison_load(&item, &results[0], &results[index]);

        if (c.index != index || !texts_equal(c.command, compared->commands.items[index]) ||
            !texts_equal(c.event, row->event) || !texts_equal(c.region, row->region))
            node_fail(&item, "in the order of the commands and their events");
        compared->is_judged |= c.is_judged;
        VEC_ADD(document->reader->arena, &compared->comparisons, c);
    }
}

struct compare_result compare_load(const struct node *document)
{
    struct node names = node_member(document, "names");
    struct node verdict = node_member(document, "verdict");
    struct compare_result compared = {0};

    fields_load(document, compare_fields, &compared);
    /* Release 0.1.0 had neither field. */
    compared.is_interleaved |= node_is_null(node_member(document, "interleaved"));
    if (node_is_null(names))
        compared.names = compared.commands;
    if (compared.names.count != compared.commands.count)
        node_fail(&names, "one for each command");
    load_results(document, &compared);
    if (document->reader->has_failed || document->reader->arena->failed)
        return compared;
    load_comparisons(document, &compared);
    compared.verdict = comparisons_verdict(&compared.comparisons);
    if (!texts_equal(node_text(verdict),
                     compared.is_judged ? check_verdict_names[compared.verdict] : NULL))
        node_fail(&verdict, "the worst of the comparisons' checks");
    return compared;
}
