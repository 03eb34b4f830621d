/* The CPU makers' own names, through libpfm4. */
#include "event/native.h"

#include "sys/kernel.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "event/resolver.h"
#include "sys/pfm.h"

/* The installed library may know more PMUs than the header that we were built with. */
enum { MAX_PMUS = 4096 };

static bool pmu_info(const struct pfm *pfm, int id, pfm_pmu_info_t *info)
{
    *info = (pfm_pmu_info_t){.size = sizeof(*info)};
    return pfm->get_pmu_info((pfm_pmu_t)id, info) == PFM_SUCCESS;
}

/* Steps `id` on to the next PMU that the library knows. */
static bool next_pmu(const struct pfm *pfm, int *id, pfm_pmu_info_t *info)
{
    while (pfm && ++*id < MAX_PMUS)
        if (pmu_info(pfm, *id, info))
            return true;
    return false;
}

static bool event_info(const struct pfm *pfm, int index, pfm_event_info_t *info)
{
    *info = (pfm_event_info_t){.size = sizeof(*info)};
    return pfm->get_event_info(index, PFM_OS_PERF_EVENT, info) == PFM_SUCCESS;
}

static void add_masks(struct arena *arena, const struct pfm *pfm, const pfm_event_info_t *event,
                      struct catalog_entry *entry)
{
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t attr = {.size = sizeof(attr)};

        if (pfm->get_event_attr_info(event->idx, i, PFM_OS_PERF_EVENT, &attr) == PFM_SUCCESS &&
            attr.type == PFM_ATTR_UMASK)
            VEC_ADD(arena, &entry->masks,
                    (struct catalog_mask){arena_keep(arena, attr.name),
                                          arena_keep(arena, attr.desc), NULL});
    }
}

const char *native_core(struct machine *machine)
{
    const struct pfm *pfm = pfm_load();
    pfm_pmu_info_t pmu;

    for (int id = 0; next_pmu(pfm, &id, &pmu);)
        if (pmu.is_present && pmu.type == PFM_PMU_TYPE_CORE && id != PFM_PMU_INTEL_X86_ARCH)
            return arena_printf(machine->arena, "%s (%s)", pmu.name, pmu.desc);
    return NULL;
}

void native_catalog(struct machine *machine, bool with_masks, catalog *entries)
{
    struct arena *arena = machine->arena;
    const struct pfm *pfm = pfm_load();
    pfm_pmu_info_t pmu;
    pfm_event_info_t event;

    for (int id = 0; next_pmu(pfm, &id, &pmu);) {
        if (!pmu.is_present || pmu.type == PFM_PMU_TYPE_OS_GENERIC)
            continue;
        for (int i = pmu.first_event; i >= 0 && event_info(pfm, i, &event);
             i = pfm->get_event_next(i)) {
            struct catalog_entry entry = {
                .family = "native", .description = arena_keep(arena, event.desc ? event.desc : "")};
            bool is_bare = pmu.type == PFM_PMU_TYPE_CORE && pmu.is_dfl && !db_find(event.name);

            entry.name = is_bare ? arena_keep(arena, event.name)
                                 : arena_printf(arena, "%s::%s", pmu.name, event.name);
            if (with_masks)
                add_masks(arena, pfm, &event, &entry);
            VEC_ADD(arena, entries, entry);
        }
    }
}

struct reason native_advice(void)
{
    if (!pfm_load())
        return reason_of("the CPU's own event names need libpfm4: install the package libpfm4",
                         NULL);
    return reason_of("the installed libpfm4 does not know this CPU",
                     "use a generic, sysfs or raw event, --event-files, or a newer libpfm4");
}

bool native_hint(struct machine *machine, const char *name, bool is_typo, struct error *error)
{
    const struct pfm *pfm = pfm_load();
    const char *owner = NULL;
    pfm_pmu_info_t pmu;

    for (int id = 0; next_pmu(pfm, &id, &pmu);)
        if (pmu.type == PFM_PMU_TYPE_CORE &&
            pfm->find_event(arena_printf(machine->arena, "%s::%.200s", pmu.name, name)) >= 0)
            owner = pmu.name;
    bool is_owned = owner && (!is_typo || !strpbrk(name, TEXT_LOWER));
    if (is_owned && !native_core(machine))
        error_hint(error, "that is an event of other CPUs, as in %s::%s, and %s", owner, name,
                   reason_text(machine->arena, native_advice()));
    else if (is_owned)
        error_hint(error,
                   "that is an event of other CPUs, as in %s::%s; "
                   "'hwcount list --family native' shows this one's",
                   owner, name);
    else if (is_typo || strpbrk(name, TEXT_LOWER) || native_core(machine))
        return false;
    else
        error_hint(error, "%s", reason_text(machine->arena, native_advice()));
    return true;
}

/*
 * The name with its first `parts` masks and qualifiers, all as the ':' fields that libpfm4 reads.
 */
static const char *spell(struct arena *arena, const struct spec *spec, size_t parts)
{
    const char *text = spec->name.text;

    for (size_t i = 0; i < parts && i < spec->fields.count; i++)
        text = arena_join(arena, text, ":", spec->fields.items[i].text);
    for (size_t i = spec->fields.count; i < parts; i++) {
        const struct qualifier *qualifier = &spec->qualifiers.items[i - spec->fields.count];
        const char *key = qualifier->key.text;

        if (name_in_list(key, "inv,complement"))
            key = "i";
        else if (name_equal(key, "edge"))
            key = "e";
        else if (name_in_list(key, "threshold,cmask"))
            key = "c";
        text = arena_printf(arena, "%s:%s=%s", text, key,
                            qualifier->value.text ? qualifier->value.text : "1");
    }
    return text;
}

/* `full_name`, unless it is NULL, gets the name with all its masks, and must be freed. */
static int encode(const struct pfm *pfm, const char *text, struct perf_event_attr *attr,
                  char **full_name)
{
    pfm_perf_encode_arg_t arg = {.attr = attr, .fstr = full_name, .size = sizeof(arg)};

    *attr = (struct perf_event_attr){.size = sizeof(*attr)};
    return pfm->get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3 | PFM_PLMH, PFM_OS_PERF_EVENT,
                                      &arg);
}

/* libpfm4's errors have no position: find the first part whose addition it rejects. */
static int explain_failure(struct arena *arena, const struct pfm *pfm, const struct spec *spec,
                           const pfm_event_info_t *event, int failure, struct error *error)
{
    struct catalog_entry entry = {0};
    string_vec masks = {0};
    struct word at = spec->name;
    const char *typed = "";

    for (size_t i = 0; i < spec->fields.count + spec->qualifiers.count; i++) {
        struct perf_event_attr attr;

        if (failure != PFM_ERR_UMASK &&
            encode(pfm, spell(arena, spec, i + 1), &attr, NULL) == failure) {
            at = i < spec->fields.count ? spec->fields.items[i]
                                        : spec->qualifiers.items[i - spec->fields.count].key;
            typed = at.text;
            break;
        }
    }
    if (failure == PFM_ERR_UMASK)
        error_describe(error, at, "'%s' needs a mask", spec->name.text);
    else if (failure == PFM_ERR_ATTR && *typed)
        error_describe(error, at, "'%s' has no mask or qualifier '%s'", spec->name.text, typed);
    else
        error_describe(error, at, "libpfm4 rejects '%s': %s", at.text, pfm->strerror(failure));
    add_masks(arena, pfm, event, &entry);
    VEC_FOR (mask, &entry.masks)
        VEC_ADD(arena, &masks, mask->name);
    suggest_choices(arena, error, typed, "masks", &masks);
    return -EINVAL;
}

static int unknown_name(struct machine *machine, const struct pfm *pfm, const struct spec *spec,
                        struct error *error)
{
    const char *name = spec->name.text;
    const char *pmu_name = arena_copy(machine->arena, name, strcspn(name, ":"));
    struct suggestions near = {.typed = pmu_name};
    pfm_pmu_info_t pmu;
    pfm_event_info_t event;

    if (!pfm)
        return ERROR_AT(error, spec->name, "%s", reason_text(machine->arena, native_advice()));
    for (int id = 0; next_pmu(pfm, &id, &pmu);) {
        suggest_consider(&near, pmu.name);
        if (!name_equal(pmu.name, pmu_name))
            continue;
        near = (struct suggestions){.typed = strstr(name, "::") + 2};
        for (int i = pmu.first_event; i >= 0 && event_info(pfm, i, &event);
             i = pfm->get_event_next(i))
            suggest_consider(&near, event.name);
        error_describe(error, spec->name, "PMU '%s' has no event '%s'", pmu_name, near.typed);
        suggest_hint(&near, error);
        return -EINVAL;
    }
    error_describe(error, word_slice(machine->arena, spec->name, 0, strlen(pmu_name)),
                   "libpfm4 knows no PMU '%s'", pmu_name);
    suggest_hint(&near, error);
    return -EINVAL;
}

static void place(struct machine *machine, const pfm_pmu_info_t *pmu, struct event_def *def)
{
    if (!pmu->is_present) {
        def->reason = reason_of(
            arena_printf(machine->arena,
                         "it belongs to %s, and this CPU would count something else", pmu->desc),
            "'hwcount list --family native' shows this one's events");
    } else if (pmu->type == PFM_PMU_TYPE_UNCORE && def->encoding.type < PERF_TYPE_MAX) {
        /* libpfm4 falls back to the core's type when the kernel lacks the PMU that it wants. */
        def->reason =
            reason_of(arena_printf(machine->arena, "the kernel has no PMU for %s here", pmu->desc),
                      "it takes bare metal and its driver module");
    } else if (def->encoding.type >= PERF_TYPE_MAX &&
               !(pmu->type == PFM_PMU_TYPE_CORE && pmu_is_hybrid(machine))) {
        def->pmu = pmu_by_type(machine, def->encoding.type);
    }
    def->is_kernel_only = def->encoding.type == PERF_TYPE_TRACEPOINT;
}

/* libpfm4 takes a '.' before a mask as it does a ':'. */
static bool has_mask(const char *name, const char *mask)
{
    for (const char *at = name; (at = strpbrk(at, ":.")); at++)
        if (strncasecmp(at + 1, mask, strlen(mask)) == 0 && strchr(":.", at[1 + strlen(mask)]))
            return true;
    return false;
}

/* The full name has the default masks too, but lacks a typed one that is short for others. */
static bool is_corrected_by(struct arena *arena, const struct db_correction *fix, const char *pmu,
                            const char *typed, const char *full_name)
{
    const char *name = db_string(fix->name);
    const char *mask = strchr(name, ':');

    return name_in_list(pmu, db_string(fix->pmus)) &&
           strstr(full_name, arena_printf(arena, "::%.*s:", (int)(mask - name), name)) &&
           (has_mask(full_name, mask + 1) || has_mask(typed, mask + 1));
}

/* Mends the bits of a name that libpfm4 has wrong. Mixed with other masks, they cannot be. */
static struct reason correct(struct arena *arena, const struct pfm *pfm, const char *pmu,
                             const char *typed, const char *full_name, struct encoding *encoding)
{
    DB_FOR (fix, db_corrections, db_all_corrections) {
        const char *name = db_string(fix->name);
        struct perf_event_attr plain;

        if (!is_corrected_by(arena, fix, pmu, typed, full_name) ||
            encode(pfm, arena_join(arena, pmu, "::", name), &plain, NULL) != PFM_SUCCESS ||
            (plain.config == fix->config && plain.config1 == fix->config1))
            continue;
        if (encoding->config != plain.config || encoding->config1 != plain.config1)
            return reason_of(
                arena_printf(arena, "the installed libpfm4 encodes %s wrongly", name),
                arena_printf(arena, "name it alone, or add terms to it as in %s/cmask=1/", name));
        encoding->config = fix->config;
        encoding->config1 = fix->config1;
        break;
    }
    return NO_REASON;
}

/* Encodes `text` for libpfm4's PMU of that name. Returns libpfm4's status. */
static int encode_rightly(struct arena *arena, const struct pfm *pfm, const char *pmu,
                          const char *text, struct perf_event_attr *attr, struct encoding *encoding,
                          struct reason *reason)
{
    char *full_name = NULL;
    int rc = encode(pfm, text, attr, &full_name);

    *encoding = (struct encoding){attr->type, 0, attr->config, attr->config1, attr->config2};
    if (rc == PFM_SUCCESS && !reason->cause)
        *reason = correct(arena, pfm, pmu, text, full_name ? full_name : "", encoding);
    free(full_name);
    return rc;
}

/* libpfm4 has a PMU of its own for each kind of core, and a plain name finds only one of them. */
static void add_core_instances(struct machine *machine, const struct pfm *pfm,
                               const struct spec *spec, struct event_def *def)
{
    struct arena *arena = machine->arena;
    pmu_vec cores = event_wanted_cores(machine, def);
    pfm_pmu_info_t pmu;

    def->has_encoding = false;
    for (int id = 0; next_pmu(pfm, &id, &pmu);) {
        const char *prefix = arena_printf(arena, "%s::", pmu.name);
        const char *text =
            spec->shape == SHAPE_NATIVE ? def->name : arena_join(arena, prefix, "", def->name);
        struct perf_event_attr attr;
        struct encoding encoding;

        if (!pmu.is_present || pmu.type != PFM_PMU_TYPE_CORE || id == PFM_PMU_INTEL_X86_ARCH ||
            !name_starts_with(text, prefix) ||
            encode_rightly(arena, pfm, pmu.name, text, &attr, &encoding, &def->reason) !=
                PFM_SUCCESS)
            continue;
        VEC_FOR (core, &cores)
            if ((*core)->type == encoding.type)
                event_add_instance(machine, def, *core, encoding);
    }
    if (spec->shape == SHAPE_NATIVE && def->instances.count == 1)
        def->pmu = def->instances.items[0].pmu;
}

int resolve_native(struct machine *machine, const struct spec *spec, struct event_def *def,
                   struct error *error)
{
    enum { MAX_PARTS = 64 };
    const struct pfm *pfm = pfm_load();
    size_t parts = spec->fields.count + spec->qualifiers.count;
    int index = pfm ? pfm->find_event(spec->name.text) : PFM_ERR_NOTFOUND;
    pfm_event_info_t event;
    pfm_pmu_info_t pmu;
    struct perf_event_attr attr;
    struct encoding encoding;
    struct reason wrong = NO_REASON;

    if (index < 0 || !event_info(pfm, index, &event) || !pmu_info(pfm, (int)event.pmu, &pmu))
        return spec->shape == SHAPE_NATIVE ? unknown_name(machine, pfm, spec, error) : NOT_MINE;
    if (parts > MAX_PARTS)
        return ERROR_AT(error, spec->name, "too many masks: the limit is %d", MAX_PARTS);

    def->name = spell(machine->arena, spec, parts);
    int failure =
        encode_rightly(machine->arena, pfm, pmu.name, def->name, &attr, &encoding, &wrong);
    if (failure != PFM_SUCCESS) {
        /* libpfm4 may know the event, and not this mask of it. */
        if (resolve_own_encoding(machine, spec, def, error) == 0)
            return 0;
        return explain_failure(machine->arena, pfm, spec, &event, failure, error);
    }
    if (attr.exclude_user && attr.exclude_kernel)
        return ERROR_AT(error, spec->whole, "with neither user nor kernel mode, it counts nothing");

    def->family = "native";
    def->description = arena_keep(machine->arena, event.desc);
    def->has_encoding = !wrong.cause;
    def->encoding = encoding;
    def->reason = wrong;
    modifiers_merge(&def->modifiers,
                    (struct modifiers){.user = attr.exclude_kernel, .kernel = attr.exclude_user});
    place(machine, &pmu, def);
    /* The architectural events have the same encodings on every kind of core. */
    if (!def->reason.cause && pmu.type == PFM_PMU_TYPE_CORE &&
        event.pmu != PFM_PMU_INTEL_X86_ARCH && pmu_is_hybrid(machine))
        add_core_instances(machine, pfm, spec, def);
    if (!def->has_encoding && !def->reason.cause)
        def->reason = reason_of("libpfm4 has it only for another kind of core",
                                "'hwcount list --family native' shows each kind's events");
    return 0;
}
