#include "event/format.h"

#include <string.h>

static const char *const words[] = {"config", "config1", "config2"};

int format_parse(struct arena *arena, const char *text, struct format *format)
{
    size_t length = strcspn(text, ":");
    range_vec bits = {0};

    *format = (struct format){0};
    while (strlen(words[format->word]) != length || strncmp(words[format->word], text, length) != 0)
        if (++format->word == ARRAY_SIZE(words))
            return -EINVAL;

    int rc = text_to_ranges(arena, text[length] ? text + length + 1 : "0-63", 63, &bits);
    VEC_FOR (bit, &bits)
        format->bits |= UINT64_C(1) << *bit;
    return rc;
}

/* These let `explain` show a vendor's event on a machine that has no PMU to ask. */
static const char *const x86_formats[][2] = {
    {"event", "config:0-7,32-35"}, {"umask", "config:8-15,40-47"},
    {"edge", "config:18"},         {"any", "config:21"},
    {"inv", "config:23"},          {"cmask", "config:24-31"},
    {"eq", "config:36"},           {"offcore_rsp", "config1:0-63"},
    {"ldlat", "config1:0-15"},     {"frontend", "config1:0-23"},
};

const struct pmu *format_pmu_of(struct machine *machine, const struct event_def *def)
{
    if (!event_first_pmu(def) && def->encoding.type == PERF_TYPE_RAW && pmu_cores(machine)->count)
        return pmu_cores(machine)->items[0];
    return event_first_pmu(def);
}

string_vec format_names(struct machine *machine, const struct pmu *pmu)
{
    string_vec names = {0};

    if (pmu)
        return pmu_names(machine, pmu, "format");
    for (size_t i = 0; i < ARRAY_SIZE(x86_formats); i++)
        VEC_ADD(machine->arena, &names, x86_formats[i][0]);
    return names;
}

static const char *format_text(struct machine *machine, const struct pmu *pmu, const char *name)
{
    if (pmu)
        return strchr(name, '/') ? NULL : pmu_text(machine, pmu, "format", name, "");
    for (size_t i = 0; i < ARRAY_SIZE(x86_formats); i++)
        if (strcmp(name, x86_formats[i][0]) == 0)
            return x86_formats[i][1];
    return NULL;
}

int format_find(struct machine *machine, const struct pmu *pmu, const char *name,
                struct format *format)
{
    const char *text = format_text(machine, pmu, name);

    if (!text && !name_in_list(name, "config,config1,config2"))
        return -ENOENT;
    return format_parse(machine->arena, text ? text : name_folded(machine->arena, name), format);
}

uint64_t format_limit(struct format format)
{
    return UINT64_MAX >> (64 - __builtin_popcountll(format.bits));
}

static uint64_t *word_in(struct encoding *encoding, struct format format)
{
    uint64_t *const all[] = {&encoding->config, &encoding->config1, &encoding->config2};

    return all[format.word];
}

void format_store(struct format format, struct encoding *encoding, uint64_t value)
{
    uint64_t *word = word_in(encoding, format);

    *word &= ~format.bits;
    for (uint64_t rest = format.bits; rest; rest &= rest - 1, value >>= 1)
        if (value & 1)
            *word |= rest & -rest;
}

uint64_t format_load(struct format format, struct encoding encoding)
{
    uint64_t word = *word_in(&encoding, format);
    uint64_t value = 0;
    uint64_t place = 1;

    for (uint64_t rest = format.bits; rest; rest &= rest - 1, place <<= 1)
        if (word & rest & -rest)
            value |= place;
    return value;
}
