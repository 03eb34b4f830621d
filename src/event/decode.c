#include "event/decode.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

#include "event/format.h"
#include "sys/kernel.h"

static const char *number(struct arena *arena, uint64_t value)
{
    return arena_printf(arena, value < 10 ? "%" PRIu64 : "0x%" PRIx64, value);
}

/* The masks that the field holds: those chosen, or the defaults. */
static const char *meaning_of(struct arena *arena, const struct event_def *def,
                              const struct db_field *field)
{
    const struct db_mask *masks = &db_masks[def->builtin->masks.first];
    const char *names = NULL;

    for (unsigned i = 0; i < def->builtin->masks.count; i++)
        if ((def->masks >> i & 1 || (masks[i].is_default && !(masks[i].siblings & def->masks))) &&
            masks[i].bits & field->bits)
            names = arena_join(arena, names, " + ", db_string(masks[i].name));
    return names ? arena_printf(arena, "%s: %s", db_string(field->description), names)
                 : db_string(field->description);
}

static void decode_builtin(struct arena *arena, const struct event_def *def, field_vec *fields)
{
    if (def->has_encoding) {
        DB_FOR (field, db_fields, db_layout_of(def->builtin)->fields) {
            int low = __builtin_ctzll(field->bits);
            int high = 63 - __builtin_clzll(field->bits);

            VEC_ADD(arena, fields,
                    (struct decoded_field){
                        db_string(field->name),
                        low == high ? arena_printf(arena, "config:%d", low)
                                    : arena_printf(arena, "config:%d-%d", low, high),
                        number(arena, db_bits_value(def->encoding.config, field->bits)),
                        meaning_of(arena, def, field)});
        }
    }
    DB_FOR (fact, db_facts, def->builtin->facts)
        VEC_ADD(arena, fields,
                (struct decoded_field){.name = db_string(fact->label),
                                       .value = db_string(fact->value)});
}

static void decode_breakpoint(struct arena *arena, struct encoding encoding, field_vec *fields)
{
    static const char accesses[][17] = {[HW_BREAKPOINT_R] = "reads",
                                        [HW_BREAKPOINT_W] = "writes",
                                        [HW_BREAKPOINT_RW] = "reads and writes",
                                        [HW_BREAKPOINT_X] = "execution"};

    VEC_ADD(arena, fields,
            (struct decoded_field){"address", "config1", number(arena, encoding.config1), NULL});
    VEC_ADD(arena, fields,
            (struct decoded_field){"length", "config2", number(arena, encoding.config2), "bytes"});
    VEC_ADD(arena, fields,
            (struct decoded_field){"access", "bp_type", number(arena, encoding.bp_type),
                                   accesses[encoding.bp_type]});
}

static void decode_formats(struct machine *machine, const struct pmu *pmu, struct encoding encoding,
                           field_vec *fields)
{
    string_vec names = pmu_names(machine, pmu, "format");
    struct format format;

    VEC_FOR (name, &names)
        if (format_find(machine, pmu, *name, &format) == 0)
            VEC_ADD(machine->arena, fields,
                    (struct decoded_field){*name, pmu_text(machine, pmu, "format", *name, ""),
                                           number(machine->arena, format_load(format, encoding)),
                                           NULL});
}

static void decode_metric(struct arena *arena, const struct vendor_metric *metric,
                          field_vec *fields)
{
    const struct decoded_field facts[] = {
        {"file", .value = metric->path},
        {"original", .value = metric->is_intels ? NULL : metric->formula.text},
        {"unit", .value = metric->is_node ? "a fraction of 1" : metric->unit},
        {"groups", .value = metric->groups},
        {"threshold", .value = metric->threshold.text},
        {"constraint", .value = metric->constraint}};

    for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
        if (facts[i].value)
            VEC_ADD(arena, fields, facts[i]);
    VEC_FOR (alias, &metric->threshold.aliases)
        VEC_ADD(arena, fields,
                (struct decoded_field){arena_join(arena, "threshold's", " ", alias->alias),
                                       .value = alias->name});
}

field_vec event_decode(struct machine *machine, const struct event_def *def)
{
    const struct pmu *pmu = format_pmu_of(machine, def);
    field_vec fields = {0};

    if (def->vendor.metric)
        decode_metric(machine->arena, def->vendor.metric, &fields);
    else if (def->builtin)
        decode_builtin(machine->arena, def, &fields);
    else if (def->encoding.type == PERF_TYPE_BREAKPOINT)
        decode_breakpoint(machine->arena, def->encoding, &fields);
    else if (pmu && def->has_encoding && !def->reason.cause)
        decode_formats(machine, pmu, def->encoding, &fields);
    return fields;
}

const char *event_type_name(struct machine *machine, uint32_t type)
{
    static const char *const fixed[] = {"hardware", "software", "tracepoint",
                                        "cache",    "raw",      "breakpoint"};

    if (type < ARRAY_SIZE(fixed))
        return fixed[type];

    const struct pmu *pmu = pmu_by_type(machine, type);
    return pmu ? pmu->name : "unknown";
}
