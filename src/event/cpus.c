#include "event/cpus.h"

#include <string.h>

#include "event/format.h"
#include "event/native.h"

static bool has_formats(struct machine *machine, const char *formats)
{
    const pmu_vec *cores = pmu_cores(machine);

    for (const char *name = formats; cores->count && *name;) {
        size_t length = strcspn(name, ",");

        if (!pmu_text(machine, cores->items[0], "format", arena_copy(machine->arena, name, length),
                      ""))
            return false;
        name += length + (name[length] == ',');
    }
    return cores->count > 0;
}

static bool look_for(struct machine *machine, const struct db_cpu *cpu)
{
    if (cpu->is_libpfm)
        return native_pmu_is_here(db_string(cpu->name));
    if (cpu->formats && !has_formats(machine, db_string(cpu->formats)))
        return false;
    if (cpu->cpuinfo_key)
        return strcmp(machine_cpu_field(machine, db_string(cpu->cpuinfo_key)),
                      db_string(cpu->cpuinfo_value)) == 0;
    return cpu->formats;
}

bool cpu_is_here(struct machine *machine, const struct db_cpu *cpu)
{
    uint64_t bit = UINT64_C(1) << (cpu - db_cpus);

    if (!(machine->kinds_checked & bit) && look_for(machine, cpu))
        machine->kinds_here |= bit;
    machine->kinds_checked |= bit;
    return machine->kinds_here & bit;
}

const struct db_cpu *cpu_of_event(const struct event_def *def)
{
    const struct db_layout *layout = def->builtin ? db_layout_of(def->builtin) : NULL;

    return layout && layout->cpu != DB_NONE ? &db_cpus[layout->cpu] : NULL;
}

bool cpu_takes_turns(struct machine *machine)
{
    DB_FOR (cpu, db_cpus, db_all_cpus)
        if (cpu->takes_turns && cpu_is_here(machine, cpu))
            return true;
    return false;
}

const char *cpu_encode(struct machine *machine, const struct event_def *def,
                       struct encoding *encoding)
{
    *encoding = def->encoding;
    if (!cpu_of_event(def))
        return NULL;

    struct db_range fields = db_layout_of(def->builtin)->fields;
    DB_FOR (field, db_fields, fields)
        if (field->format)
            encoding->config &= ~field->bits;
    DB_FOR (field, db_fields, fields) {
        uint64_t value = db_bits_value(def->encoding.config, field->bits);
        struct format format;

        if (!field->format || !value)
            continue;
        if (format_find(machine, pmu_cores(machine)->items[0], db_string(field->format), &format) <
                0 ||
            value > format_limit(format))
            return arena_printf(machine->arena,
                                "this kernel's driver has no '%s' field; use the event without it",
                                db_string(field->format));
        format_store(format, encoding, value);
    }
    return NULL;
}
