#include "event/vendor_json.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "event/resolvers.h"
#include "sys/loading.h"

/* libhwcount does not link jansson, so it is loaded when the first file is read. */
static struct {
    __typeof__(json_loadb) *loadb;
    __typeof__(json_delete) *delete;
    __typeof__(json_object_get) *object_get;
    __typeof__(json_array_get) *array_get;
    __typeof__(json_string_value) *string_value;
    __typeof__(json_integer_value) *integer_value;
} json;

#define BIND(name) load_function(library, &json.name, "json_" #name)

static bool load_jansson(void)
{
    if (json.loadb)
        return true;

    void *library = dlopen("libjansson.so.4", RTLD_LAZY | RTLD_LOCAL);
    return library && BIND(delete) && BIND(object_get) && BIND(array_get) && BIND(string_value) &&
           BIND(integer_value) && BIND(loadb);
}

/* One event that is being turned into terms. */
struct converter {
    struct arena *arena;
    const json_t *object;
    struct vendor_event event;
    const char *bad_field; /* The first that holds no number though it should. */
};

static const char *text_of(const struct converter *c, const char *field)
{
    const char *text = json.string_value(json.object_get(c->object, field));

    return text && !name_in_list(text, "null,na") && *text ? text : NULL;
}

/* A field that is missing is 0. Of a list such as "0xB7, 0xBB", any would do. */
static uint64_t number_of(struct converter *c, const char *field)
{
    const json_t *value = json.object_get(c->object, field);
    const char *text = text_of(c, field);
    uint64_t number = 0;

    if (json_is_integer(value) && json.integer_value(value) >= 0)
        return (uint64_t)json.integer_value(value);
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

/* The files give events of fixed counters made-up codes. These are the ones that Linux takes. */
static const char *fixed_counter_terms(const char *name)
{
    static const char *const events[][2] = {
        {"inst_retired.any", "event=0xc0"},
        {"cpu_clk_unhalted.thread,cpu_clk_unhalted.core", "event=0x3c"},
        {"cpu_clk_unhalted.thread_any", "event=0x3c,any=1"},
        {"cpu_clk_unhalted.ref", "event=0,umask=3"},
        {"topdown_bad_speculation.all", "event=0x73"},
        {"topdown_fe_bound.all", "event=0x9c,umask=1"},
        {"topdown_retiring.all", "event=0xc2,umask=2"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(events); i++)
        if (name_in_list(name, events[i][0]))
            return events[i][1];
    return NULL;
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
    if (counter && name_equal(counter, "FIXED"))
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
        {"AnyThread", "any"},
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
    uint64_t extension = number_of(c, "UMaskExt");

    if (!code && (c->event.terms = fixed_counter_terms(c->event.name)))
        return;
    /* Where an event has these two masks, UMaskExt only repeats them. */
    if (number_of(c, "PortMask") || number_of(c, "FCMask"))
        extension = 0;
    if (text_of(c, "ConfigCode"))
        add_term(c, "config", number_of(c, "ConfigCode"));
    else if (text_of(c, "EventidCode"))
        add_term(c, "eventid", number_of(c, "EventidCode"));
    else
        add_term(c, "event", code);
    add_term(c, "umask", number_of(c, "UMask") | extension << 8);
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
        if (json.object_get(c->object, fields[i]))
            return true;
    return false;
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
}

/* jansson keeps no positions, so this finds where the event's name stands in the text. */
static int report_bad_field(const struct converter *c, const char *path, const char *text,
                            struct error *error)
{
    const char *name = strstr(text, arena_printf(c->arena, "\"%s\"", c->event.name));
    size_t line = 1;

    for (const char *at = text; name && at < name; at++)
        line += *at == '\n';
    return ERROR(error, EINVAL, "%s:%zu: the %s of %.100s is not a number", path, line,
                 c->bad_field, c->event.name);
}

static int read_events(struct arena *arena, struct vendor_file file, const json_t *list,
                       const char *text, const char *name, vendor_event_vec *events,
                       struct error *error)
{
    struct converter c;

    for (size_t i = 0; (c = (struct converter){arena, .object = json.array_get(list, i)}).object;
         i++) {
        if (!json_is_object(c.object))
            return ERROR(error, EINVAL, "%s: entry %zu of the events is not an object", file.path,
                         i + 1);
        c.event.name = text_of(&c, "EventName");
        if (!c.event.name && !text_of(&c, "MetricName") && !text_of(&c, "MetricExpr"))
            c.event.name = text_of(&c, "ArchStdEvent");
        if (!c.event.name || (name && !native_name_equal(name, c.event.name)))
            continue;
        convert(&c, file.pmu);
        if (c.bad_field)
            return report_bad_field(&c, file.path, text, error);
        VEC_ADD(arena, events, c.event);
    }
    return 0;
}

int vendor_json_parse(struct arena *arena, struct vendor_file file, const char *text, size_t length,
                      const char *name, vendor_event_vec *events, struct error *error)
{
    json_error_t failure;
    int rc;

    if (!load_jansson())
        return ERROR(error, EINVAL, "reading %s needs the library libjansson.so.4", file.path);

    json_t *root = json.loadb(text, length, 0, &failure);
    if (!root)
        return ERROR(error, EINVAL, "%s:%d:%d: %s", file.path, failure.line, failure.column,
                     failure.text);

    const json_t *list = json_is_array(root) ? root : json.object_get(root, "Events");
    if (json_is_array(list))
        rc = read_events(arena, file, list, text, name, events, error);
    else
        rc = ERROR(error, EINVAL, "%s:1: it is neither a list of events nor has \"Events\"",
                   file.path);
    json.delete(root);
    return rc;
}
