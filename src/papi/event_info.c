#include "papi/event_info.h"

#include <inttypes.h>
#include <pthread.h>
#include <sys/param.h>

#include "base/map.h"
#include "event/catalog.h"
#include "lib/set.h"
#include "papi/event_codes.h"

/* A native event, or one of its masks. The masks follow their event. */
struct listed_event {
    int code;
    bool is_mask;
    const char *description;
};

/* These are filled in once, on first need. */
static struct arena arena;
static VEC(struct listed_event) natives;
static struct map positions; /* Maps a code to its position in `natives`. */

static void add_native(const char *name, const char *description, bool is_mask)
{
    int code = event_code_intern(name);

    if (code == PAPI_NULL || map_find(&positions, &code, sizeof(code)))
        return;

    size_t *position = MAP_GET(&arena, &positions, code, size_t);
    if (position && VEC_ADD(&arena, &natives, (struct listed_event){code, is_mask, description}))
        *position = natives.count - 1;
}

/* libpfm4 has thousands of names, so these are listed on trust where there is a PMU. */
static void add_family(struct machine *machine, const char *family, bool tries_each)
{
    catalog entries = {0};

    owner_lock();
    catalog_add(machine, family, &entries);
    owner_unlock();
    VEC_FOR (entry, &entries) {
        if (tries_each && hwcount_query(entry->name, NULL) != 0)
            continue;
        add_native(entry->name, entry->description, false);
        VEC_FOR (mask, &entry->masks)
            if (!tries_each)
                add_native(arena_join(&arena, entry->name, ":", mask->name), mask->description,
                           true);
    }
}

static void list_natives(void)
{
    struct machine machine = {.arena = &arena};
    bool is_simulated = papi_is_simulated();

    if (hwcount_counters() && !is_simulated)
        add_family(&machine, "native", false);
    add_family(&machine, "generic", true);
    add_family(&machine, is_simulated ? "sim" : "software", true);
}

static const struct listed_event *find_native(int code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, list_natives);

    const size_t *position = map_find(&positions, &code, sizeof(code));
    return position && !arena.failed ? &natives.items[*position] : NULL;
}

static int next_native(int *code, int modifier)
{
    const struct listed_event *event = find_native(*code);
    const struct listed_event *next = modifier == PAPI_ENUM_FIRST ? natives.items : NULL;

    if (modifier != PAPI_ENUM_FIRST && modifier != PAPI_ENUM_EVENTS &&
        modifier != PAPI_NTV_ENUM_UMASKS)
        return papi_error(PAPI_ENOSUPP);
    if (event && !next)
        next = event + 1;
    for (; next && next < natives.items + natives.count; next++) {
        if (next->is_mask == (modifier == PAPI_NTV_ENUM_UMASKS)) {
            *code = next->code;
            return PAPI_OK;
        }
        if (modifier == PAPI_NTV_ENUM_UMASKS)
            break;
    }
    return PAPI_ENOEVNT;
}

static int next_preset(int *code, int modifier)
{
    if (modifier == PAPI_ENUM_FIRST) {
        *code = PAPI_PRESET_MASK;
        return PAPI_OK;
    }
    if (modifier != PAPI_ENUM_EVENTS && modifier != PAPI_PRESET_ENUM_AVAIL)
        return papi_error(PAPI_ENOSUPP);
    for (int next = *code + 1; event_code_name(next); next++) {
        if (modifier == PAPI_ENUM_EVENTS || PAPI_query_event(next) == PAPI_OK) {
            *code = next;
            return PAPI_OK;
        }
    }
    return PAPI_ENOEVNT;
}

int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
    if (component != 0)
        return papi_error(PAPI_ENOCMP);
    if (code && IS_PRESET(*code))
        return next_preset(code, modifier);
    return code && IS_NATIVE(*code) ? next_native(code, modifier) : papi_error(PAPI_EINVAL);
}

int PAPI_enum_event(int *code, int modifier)
{
    return PAPI_enum_cmp_event(code, modifier, 0);
}

int event_count_presets(void)
{
    int count = 0;

    for (int code = PAPI_PRESET_MASK; event_code_name(code); code++)
        count += PAPI_query_event(code) == PAPI_OK;
    return count;
}

int event_count_natives(void)
{
    int count = 0;

    find_native(PAPI_NULL);
    VEC_FOR (event, &natives)
        count += !event->is_mask;
    return count;
}

/* The formula is in reverse Polish notation, in which N0 is the first native event. */
static void describe_terms(struct hwcount_set *set, PAPI_event_info_t *info)
{
    const struct set_value *value = set->values;
    bool is_one_event = set_value_is_one_event(value);
    const char *postfix = "";
    bool is_sum = true;

    info->count = is_one_event ? 1 : (unsigned)MIN(value->terms.count, PAPI_MAX_INFO_TERMS);
    for (unsigned i = 0; i < info->count; i++) {
        const struct term *term = &value->terms.items[i];

        COPY_TEXT(info->name[i], term->counter->name);
        info->code[i] = (unsigned)event_code_intern(info->name[i]);
        is_sum &= term->weight == 1;
        postfix = arena_printf(&set->arena, "%sN%u|%" PRId64 "|*|%s", postfix, i, term->weight,
                               i ? "+|" : "");
    }
    if (is_one_event)
        COPY_TEXT(info->derived, "NOT_DERIVED");
    else
        COPY_TEXT(info->derived, is_sum ? "DERIVED_ADD" : "DERIVED_POSTFIX");
    COPY_TEXT(info->postfix, is_sum ? NULL : postfix);
}

static const char *how_counted(struct hwcount_set *set)
{
    const struct hwcount_value *value = &set->values->description;
    const char *note = NULL;

    if (value->source == HWCOUNT_SIMULATED)
        note = "simulated";
    if (value->source == HWCOUNT_MODELLED)
        note = "modelled";
    if (value->match == HWCOUNT_APPROXIMATE)
        note = arena_join(&set->arena, note, ", ", "approximate");
    if (value->via)
        note = arena_join(&set->arena, note, ", ", arena_printf(&set->arena, "via %s", value->via));
    return note;
}

static const char *description_of(int code, const char *name, const struct hwcount_set *set)
{
    const struct db_event *builtin = db_find(name);

    if (builtin)
        return db_string(builtin->description);

    const struct listed_event *listed = find_native(code);
    if (listed)
        return listed->description;
    return set ? set->plan.outputs.items->def.description : NULL;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    const char *name = event_code_name(code);
    struct hwcount_set *set;

    if (!info)
        return papi_error(PAPI_EINVAL);
    if (!name)
        return papi_error(IS_NATIVE(code) ? PAPI_ENOEVNT : PAPI_ENOTPRESET);

    int rc = event_open_alone(code, PAPI_DOM_USER, &set);
    memset(info, 0, sizeof(*info));
    info->event_code = (unsigned)code;
    COPY_TEXT(info->symbol, name);
    COPY_TEXT(info->note, set ? how_counted(set) : PAPI_strerror(rc));
    COPY_TEXT(info->long_descr, description_of(code, name, set));
    COPY_TEXT(info->short_descr, info->long_descr);
    COPY_TEXT(info->derived, "NOT_DERIVED");
    if (set)
        COPY_TEXT(info->units, set->plan.outputs.items->def.unit);
    if (set && IS_PRESET(code))
        describe_terms(set, info);
    hwcount_close(set);
    return PAPI_OK;
}
