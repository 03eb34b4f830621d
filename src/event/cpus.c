#include "event/cpus.h"

#include <stdlib.h>
#include <string.h>

#include "event/format.h"

static bool has_formats(struct machine *machine, const char *formats)
{
    const pmu_vec *cores = pmu_cores(machine);
    word_vec names = word_split(machine->arena, word_of(formats), ",");

    VEC_FOR (name, &names)
        if (cores->count && !pmu_text(machine, cores->items[0], "format", name->text, ""))
            return false;
    return cores->count > 0;
}

static bool shows_signs(struct machine *machine, const struct db_cpu *cpu)
{
    if (cpu->formats && !has_formats(machine, db_string(cpu->formats)))
        return false;
    if (cpu->cpuinfo_key)
        return strcmp(machine_cpu_field(machine, db_string(cpu->cpuinfo_key)),
                      db_string(cpu->cpuinfo_value)) == 0;
    return cpu->formats;
}

static bool has_signs(struct machine *machine, const struct db_cpu *cpu)
{
    if (!(machine->cpus_checked & cpu_bit(cpu)) && shows_signs(machine, cpu))
        machine->cpus_found |= cpu_bit(cpu);
    machine->cpus_checked |= cpu_bit(cpu);
    return machine->cpus_found & cpu_bit(cpu);
}

static bool is_model(const struct cpu_id *id, const struct db_cpu *cpu)
{
    if (!cpu->vendor || strcmp(id->vendor, db_string(cpu->vendor)) != 0 ||
        id->family != cpu->family || id->stepping < cpu->min_stepping ||
        id->stepping > cpu->max_stepping)
        return false;
    DB_FOR (range, db_models, cpu->models)
        if (id->model >= range->min && id->model <= range->max)
            return true;
    return false;
}

const struct db_cpu *cpu_of_core(struct machine *machine, const struct pmu *core)
{
    const char *forced = getenv("LIBPFM_FORCE_PMU");

    if (!core && pmu_is_hybrid(machine))
        return NULL;
    if (!core && pmu_cores(machine)->count)
        core = pmu_cores(machine)->items[0];
    DB_FOR (cpu, db_cpus, db_all_cpus) {
        if (forced && !pmu_is_hybrid(machine)) {
            if (cpu->libpfm && name_equal(forced, db_string(cpu->libpfm)))
                return cpu;
        } else if (is_model(machine_cpu_id(machine), cpu) &&
                   (!cpu->pmu || name_equal(db_string(cpu->pmu), pmu_hybrid_name(machine, core)))) {
            return cpu;
        }
    }
    return NULL;
}

bool cpu_is_among(struct machine *machine, const struct pmu *core, uint64_t cpus)
{
    bool has_models = false;

    DB_FOR (cpu, db_cpus, db_all_cpus) {
        if (!(cpus & cpu_bit(cpu)))
            continue;
        if (!cpu->vendor && has_signs(machine, cpu))
            return true;
        has_models |= cpu->vendor != 0;
    }

    const struct db_cpu *model = has_models ? cpu_of_core(machine, core) : NULL;
    return model && cpus & cpu_bit(model);
}

const struct db_cpu *cpu_of_event(const struct event_def *def)
{
    const struct db_layout *layout = def->builtin ? db_layout_of(def->builtin) : NULL;

    return layout && layout->cpu != DB_NONE ? &db_cpus[layout->cpu] : NULL;
}

bool cpu_takes_turns(struct machine *machine)
{
    DB_FOR (cpu, db_cpus, db_all_cpus)
        if (cpu->takes_turns && has_signs(machine, cpu))
            return true;
    return false;
}

struct reason cpu_encode(struct machine *machine, const struct event_def *def,
                         struct encoding *encoding)
{
    *encoding = def->encoding;
    if (!cpu_of_event(def))
        return NO_REASON;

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
            return reason_of(arena_printf(machine->arena, "this kernel's driver has no '%s' field",
                                          db_string(field->format)),
                             "use the event without it");
        format_store(format, encoding, value);
    }
    return NO_REASON;
}
