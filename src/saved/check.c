#include "saved/check.h"

#include "format/fields.h"
#include "format/json.h"
#include "saved/comparison.h"
#include "saved/stat.h"

static const struct field check_fields[] = {
    {FIELD("verdict", struct check_result, verdict), CHOICES(check_verdict_names)},
    {FIELD("baseline", struct check_result, baseline), .is_never_null = true},
    {FIELD("updated", struct check_result, is_updated)},
    {0},
};

static const struct field cause_fields[] = {
    {FIELD("name", struct change, name), .is_never_null = true},
    {FIELD("file", struct change, file)},
    {FIELD("event", struct change, event), .is_never_null = true},
    {FIELD("region", struct change, region), .is_optional = true},
    {FIELD("baseline", struct change, before), KNOWN_IF(struct change, has_before)},
    {FIELD("value", struct change, after), KNOWN_IF(struct change, has_after)},
    {0},
};

static const struct field finding_fields[] = {
    {FIELD("explanation", struct check_result, explanation)},
    {0},
};

void check_put_findings(struct arena *arena, json_t *object, const struct check_result *checked)
{
    comparisons_put(arena, object, &checked->comparisons);
    FIELDS_PUT_ALL(arena, put_array(object, "causes"), cause_fields, &checked->causes);
    fields_put(arena, object, finding_fields, checked);
    put(object, "result", stat_document(arena, &checked->result));
}

void check_load_findings(const struct node *object, struct check_result *checked)
{
    struct node result = node_required(object, "result");
    struct node comparisons = node_required(object, "comparisons");

    checked->result = stat_load(&result);
    for (size_t i = 0; i < node_length(&comparisons); i++) {
        struct node item = node_item(&comparisons, i);

        VEC_ADD(object->reader->arena, &checked->comparisons,
                comparison_load(&item, NULL, &checked->result));
    }
    FIELDS_LOAD_ALL(node_member(object, "causes"), cause_fields, &checked->causes);
    fields_load(object, finding_fields, checked);
}

json_t *check_document(struct arena *arena, const struct check_result *checked)
{
    json_t *document = document_new("check");

    fields_put(arena, document, check_fields, checked);
    check_put_findings(arena, document, checked);
    return document;
}

struct check_result check_load(const struct node *document)
{
    struct node verdict = node_member(document, "verdict");
    struct node comparisons = node_member(document, "comparisons");
    struct check_result checked = {0};

    fields_load(document, check_fields, &checked);
    check_load_findings(document, &checked);
    if (!checked.is_updated && !checked.comparisons.count)
        node_fail(&comparisons, "a list of at least one, unless the baseline was updated");
    if (checked.verdict !=
        (checked.is_updated ? CHECK_PASS : comparisons_verdict(&checked.comparisons)))
        node_fail(&verdict, "the worst of the comparisons' checks, or pass after an update");
    return checked;
}
