#include "event/vendor_json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "event/vendor_json_metrics.h"
#include "sys/jansson_loader.h"

/* It is loaded when the first file is parsed. */
static const struct jansson *json;

/* One event that is being turned into terms. */
struct converter {
    struct arena *arena;
    json_t *object;
    struct vendor_event event;
    const char *bad_field; /* The first that holds no number though it should. */
};

static const char *text_of(const struct converter *c, const char *field)
{
    const char *text = json->json_string_value(json->json_object_get(c->object, field));

    return text && !name_in_list(text, "null,na") && *text ? text : NULL;
}

/* A field that is missing is 0. Of a list such as "0xB7, 0xBB", any would do. */
static uint64_t number_of(struct converter *c, const char *field)
{
    const json_t *value = json->json_object_get(c->object, field);
    const char *text = text_of(c, field);
    uint64_t number = 0;

    if (json_is_integer(value) && json->json_integer_value(value) >= 0)
        return (uint64_t)json->json_integer_value(value);
    if (!value || json_is_null(value) || (json_is_string(value) && !text))
        return 0;
    if (!text ||
        text_to_u64(word_slice(c->arena, word_of(text), 0, strcspn(text, ",")).text, &number) < 0)
        c->bad_field = c->bad_field ? c->bad_field : field;
    return number;
}

static void add_term(struct converter *c, const char *term, uint64_t value)
{
    if (value || !c->event.terms)
        c->event.terms = arena_join(c->arena, c->event.terms, ",",
                                    arena_printf(c->arena, "%s=0x%" PRIx64, term, value));
}

/* Some of Intel's files number the fixed counters from 32. */
static bool is_on_fixed_counter(const struct converter *c)
{
    const char *counter = text_of(c, "Counter");
    const char *type = text_of(c, "CounterType");

    return (type && name_equal(type, "FIXED")) ||
           (counter && (name_starts_with(counter, "fixed") || strtoul(counter, NULL, 10) >= 32));
}

/*
 * A core's fixed counter has no event code, so the files make one up: 0 with a mask that numbers
 * the counter, or in old files 0 or 0xa alone. Linux would count some other event for most of
 * these.
 */
static void replace_stand_in(struct converter *c, uint64_t *code, uint64_t *mask)
{
    static const struct {
        const char *names;
        uint8_t stand_in_mask, code, mask;
    } events[] = {
        {"inst_retired.any", 1, 0xc0, 0},
        {"cpu_clk_unhalted.thread,cpu_clk_unhalted.core,cpu_clk_unhalted.thread_any", 2, 0x3c, 0},
        {"cpu_clk_unhalted.ref,cpu_clk_unhalted.ref_tsc", 3, 0, 3},
        {"topdown.slots", 4, 0, 4},
        {"topdown_bad_speculation.all", 5, 0x73, 0},
        {"topdown_fe_bound.all", 6, 0x9c, 1},
        {"topdown_retiring.all", 7, 0xc2, 2},
        {"inst_retired.prec_dist", 1, 0, 1},
    };
    bool is_fixed = is_on_fixed_counter(c);
    size_t row = 0;

    while (row < ARRAY_SIZE(events) && !name_in_list(c->event.name, events[row].names))
        row++;
    if (row == ARRAY_SIZE(events) && is_fixed && !*code)
        for (row = 0; row < ARRAY_SIZE(events) && events[row].stand_in_mask != *mask;)
            row++;
    if (row < ARRAY_SIZE(events) && (is_fixed || *code == 0 || *code == 0xa)) {
        *code = events[row].code;
        *mask = events[row].mask;
    } else if (is_fixed) {
        c->event.unsupported =
            "it has a fixed counter for which hwcount does not know Linux's code";
    }
}

static void add_extra_register(struct converter *c)
{
    uint64_t index = number_of(c, "MSRIndex");
    uint64_t value = number_of(c, "MSRValue");

    if (index == 0x1a6 || index == 0x1a7)
        add_term(c, "offcore_rsp", value);
    else if (index == 0x3f6)
        add_term(c, "ldlat", value);
    else if (index == 0x3f7)
        add_term(c, "frontend", value);
    else if (index)
        c->event.unsupported = arena_printf(
            c->arena, "it needs the register 0x%" PRIx64 ", for which hwcount knows no term",
            index);
}

static void add_uncore_filter(struct converter *c)
{
    const char *filter = text_of(c, "Filter");
    const char *counter = text_of(c, "CounterType");
    uint64_t value = number_of(c, "FILTER_VALUE");

    /* perf's filters are terms. Intel's name a register, whose value is in another field. */
    if (filter && strchr(filter, '='))
        c->event.terms = arena_join(c->arena, c->event.terms, ",", filter);
    else if (filter && name_equal(filter, "Filter1") && value <= UINT32_MAX)
        add_term(c, "config1", value << 32);
    else if (value)
        c->event.unsupported = "it needs a filter register for which hwcount knows no term";
    if (is_on_fixed_counter(c) && c->event.pmu && !name_starts_with(c->event.pmu, "cpu_"))
        c->event.terms = "event=0xff";
    if (counter && name_equal(counter, "FREERUN"))
        c->event.unsupported = "it has a free-running counter, which Linux gives a PMU of its own";
}

static void add_terms(struct converter *c)
{
    static const char *const plain[][2] = {
        {"CounterMask", "cmask"},
        {"EdgeDetect", "edge"},
        {"Invert", "inv"},
        {"Equal", "eq"},
        {"PortMask", "ch_mask"},
        {"FCMask", "fc_mask"},
        {"NodeType", "type"},
        {"RdWrMask", "rdwrmask"},
        {"EnAllCores", "enallcores"},
        {"EnAllSlices", "enallslices"},
        {"SliceId", "sliceid"},
        {"ThreadMask", "threadmask"},
    };
    uint64_t code = number_of(c, "EventCode") | number_of(c, "ExtSel") << 8;
    uint64_t mask = number_of(c, "UMask");
    /* Intel has announced that it will rename the first of these to the second. */
    uint64_t extension = number_of(c, "UMaskExt") | number_of(c, "UMask2");

    /* Where an event has these two masks, UMaskExt only repeats them. */
    if (number_of(c, "PortMask") || number_of(c, "FCMask"))
        extension = 0;
    if (!c->event.pmu || name_starts_with(c->event.pmu, "cpu_"))
        replace_stand_in(c, &code, &mask);
    if (text_of(c, "ConfigCode"))
        add_term(c, "config", number_of(c, "ConfigCode"));
    else if (text_of(c, "EventidCode"))
        add_term(c, "eventid", number_of(c, "EventidCode"));
    else
        add_term(c, "event", code);
    add_term(c, "umask", mask | extension << 8);
    add_term(c, "any",
             number_of(c, "AnyThread") || name_equal(c->event.name, "cpu_clk_unhalted.thread_any"));
    for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
        add_term(c, plain[i][1], number_of(c, plain[i][0]));
    add_extra_register(c);
    add_uncore_filter(c);
}

static const char *pmu_of_unit(struct arena *arena, const char *unit)
{
    static const char *const units[][2] = {
        {"CBO", "uncore_cbox"},   {"SBO", "uncore_sbox"},   {"QPI LL", "uncore_qpi"},
        {"UPI LL", "uncore_upi"}, {"iMPH-U", "uncore_arb"}, {"NCU", "uncore_clock"},
        {"L3PMC", "amd_l3"},      {"DFPMC", "amd_df"},      {"UMCPMC", "amd_umc"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(units); i++)
        if (name_equal(unit, units[i][0]))
            return units[i][1];
    if (name_equal(unit, "cpu"))
        return NULL;
    return arena_printf(arena, "%s%s", name_starts_with(unit, "cpu_") ? "" : "uncore_", unit);
}

static bool has_code(const struct converter *c)
{
    static const char *const fields[] = {"EventCode", "UMask", "ConfigCode", "EventidCode",
                                         "Counter"};

    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        if (json->json_object_get(c->object, fields[i]))
            return true;
    return false;
}

static int compare_fields(const void *a, const void *b)
{
    return strcasecmp(a, b);
}

/* These fields are read above, or are advice that changes no count. */
static bool is_known_field(const char *field)
{
    static const char sorted[][23] = {"AnyThread",
                                      "ArchStdEvent",
                                      "CollectPEBSRecord",
                                      "Compat",
                                      "ConfigCode",
                                      "Counter",
                                      "CounterHTOff",
                                      "CounterMask",
                                      "CounterType",
                                      "Data_LA",
                                      "DefaultMetricgroupName",
                                      "Deprecated",
                                      "EdgeDetect",
                                      "ELLC",
                                      "EnAllCores",
                                      "EnAllSlices",
                                      "Equal",
                                      "Errata",
                                      "EventCode",
                                      "EventidCode",
                                      "EventName",
                                      "Experimental",
                                      "ExtSel",
                                      "FCMask",
                                      "Filter",
                                      "FILTER_VALUE",
                                      "Invert",
                                      "L1_Hit_Indication",
                                      "MSRIndex",
                                      "MSRValue",
                                      "NodeType",
                                      "Offcore",
                                      "Offmodule",
                                      "PDIR_COUNTER",
                                      "PDISTCounter",
                                      "PEBS",
                                      "PEBScounters",
                                      "PerPkg",
                                      "PortMask",
                                      "Precise",
                                      "PRECISE_STORE",
                                      "ProgrammingRestriction",
                                      "RdWrMask",
                                      "SampleAfterValue",
                                      "ScaleUnit",
                                      "SliceId",
                                      "Speculative",
                                      "TakenAlone",
                                      "ThreadMask",
                                      "UMask",
                                      "UMask2",
                                      "UMaskExt",
                                      "Unit"};

    return bsearch(field, sorted, ARRAY_SIZE(sorted), sizeof(*sorted), compare_fields) ||
           strstr(field, "Descri") || name_starts_with(field, "Metric") ||
           name_starts_with(field, "RetirementLatency");
}

/* A number in a new field may be part of the encoding, without which another event is counted. */
static void check_fields(struct converter *c)
{
    for (void *at = json->json_object_iter(c->object); at;
         at = json->json_object_iter_next(c->object, at)) {
        const char *field = json->json_object_iter_key(at);

        if (is_known_field(field))
            continue;

        struct converter trial = *c;
        uint64_t number = number_of(&trial, field);
        const char *remark = arena_printf(
            c->arena, "its file gives it the field %.60s, which hwcount does not know", field);
        if (number || (trial.bad_field && !text_of(c, field)))
            c->event.unsupported = remark;
        else if (trial.bad_field)
            c->event.note = remark;
    }
}

static void convert(struct converter *c, const char *pmu)
{
    const char *unit = text_of(c, "Unit");
    const char *description = text_of(c, "BriefDescription");

    if (!description)
        description = text_of(c, "PublicDescription");
    c->event.name = arena_keep(c->arena, c->event.name);
    c->event.description = arena_keep(c->arena, description);
    c->event.pmu = unit ? pmu_of_unit(c->arena, unit) : pmu;
    if (has_code(c))
        add_terms(c);
    else if (!text_of(c, "ArchStdEvent"))
        c->bad_field = "EventCode";
    check_fields(c);
}

static const char *position_in(struct arena *arena, const char *path, const char *text,
                               const char *name)
{
    const char *quoted = arena_printf(arena, "\"%s\"", name);
    size_t line = 1;

    /* The name may stand in other entries too, but only its own has it after "...Name":. */
    for (const char *at = text; (at = strstr(at, "Name\"")); at++) {
        const char *value = at + strlen("Name\"");

        if (strncmp(value + strspn(value, ":" TEXT_SPACES), quoted, strlen(quoted)) != 0)
            continue;
        while (text < at)
            line += *text++ == '\n';
        break;
    }
    return arena_printf(arena, "%s:%zu", path, line);
}

const char *vendor_json_position(struct arena *arena, const char *path, const char *name)
{
    struct error ignored;
    size_t length;
    char *text;
    const char *position = vendor_file_read(path, &text, &length, &ignored) < 0
                               ? path
                               : position_in(arena, path, text, name);

    free(text);
    return position;
}

static int read_entries(struct arena *arena, struct vendor_file file, const json_t *list,
                        const char *text, struct vendor_records *records, struct error *error)
{
    struct converter c;

    for (size_t i = 0;
         (c = (struct converter){arena, .object = json->json_array_get(list, i)}).object; i++) {
        if (!json_is_object(c.object))
            return ERROR(error, EINVAL, "%s: entry %zu of its list is not an object", file.path,
                         i + 1);

        struct vendor_metric *metric = vendor_json_metric(arena, json, c.object, file);
        if (metric)
            VEC_ADD(arena, &records->metrics, metric);
        c.event.name = text_of(&c, "EventName");
        if (!c.event.name && !metric)
            c.event.name = text_of(&c, "ArchStdEvent");
        if (!c.event.name)
            continue;
        convert(&c, file.pmu);
        if (c.bad_field)
            return ERROR(error, EINVAL, "%s: the %s of %.100s is not a number",
                         position_in(arena, file.path, text, c.event.name), c.bad_field,
                         c.event.name);
        VEC_ADD(arena, &records->events, c.event);
    }
    return 0;
}

int vendor_json_parse(struct arena *arena, struct vendor_file file, const char *text, size_t length,
                      struct vendor_records *records, struct error *error)
{
    json_error_t failure;
    int rc;

    if (!(json = jansson_load()))
        return ERROR(error, EINVAL, "reading %s needs the library libjansson.so.4", file.path);

    json_t *root = json->json_loadb(text, length, 0, &failure);
    if (!root)
        return ERROR(error, EINVAL, "%s:%d:%d: %s", file.path, failure.line, failure.column,
                     failure.text);

    const char *key = file.has_only_metrics ? "Metrics" : "Events";
    const json_t *list = json_is_array(root) ? root : json->json_object_get(root, key);
    if (json_is_array(list))
        rc = read_entries(arena, file, list, text, records, error);
    else
        rc = ERROR(error, EINVAL, "%s:1: it is neither a list nor has \"%s\"", file.path, key);
    json->json_delete(root);
    return rc;
}

/* A user may type ':' for a '.', and '-' for a '_'. */
static bool may_hold(struct arena *arena, const char *text, const char *name)
{
    char *usual = arena_array(arena, strlen(name) + 1, 1);

    for (size_t i = 0; usual && name[i]; i++) {
        usual[i] = name[i];
        if (name[i] == ':' || name[i] == '-')
            usual[i] = name[i] == ':' ? '.' : '_';
    }
    return usual &&
           (strcasestr(text, usual) || (strcmp(usual, name) != 0 && strcasestr(text, name)));
}

int vendor_json_read(struct arena *arena, struct vendor_file file, const char *name,
                     struct vendor_records *records, struct error *error)
{
    size_t length;
    char *text;
    int rc = vendor_file_read(file.path, &text, &length, error);
    bool is_wanted = rc == 0 && (!name || may_hold(arena, text, name));

    if (is_wanted)
        rc = vendor_json_parse(arena, file, text, length, records, error);
    free(text);
    return rc < 0 ? rc : is_wanted;
}
