#include "event/request.h"

#include <string.h>

#include "base/text.h"

static int spend_text(struct request *request, const char *text, struct error *error)
{
    request->text_length += strlen(text);
    if (request->text_length > MAX_EVENT_TEXT)
        return ERROR(error, E2BIG, "too much event text: the limit is %d bytes (64 KiB)",
                     MAX_EVENT_TEXT);
    return 0;
}

int request_add_events(struct arena *arena, struct request *request, const char *list,
                       struct error *error)
{
    int rc = spend_text(request, list, error);

    if (rc < 0)
        return rc;
    request->last_list = request->list.specs.count;
    rc = spec_split(arena, word_of(list), &request->list, error);
    request->last_list_end = request->list.specs.count;
    return rc;
}

int request_add_filter(struct arena *arena, struct request *request, const char *filter,
                       struct error *error)
{
    if (request->last_list == request->last_list_end)
        return ERROR(error, EINVAL, "--filter must follow the -e that names its tracepoint");
    if (!filter[strspn(filter, TEXT_SPACES)])
        return ERROR(error, EINVAL, "--filter needs an expression, such as 'count > 100'");
    for (size_t i = request->last_list; i < request->last_list_end; i++) {
        struct spec *spec = &request->list.specs.items[i];

        spec->filter =
            spec->filter ? arena_printf(arena, "(%s) && (%s)", spec->filter, filter) : filter;
    }
    return spend_text(request, filter, error);
}

static void add_name(struct arena *arena, struct spec_list *list, struct word name)
{
    VEC_ADD(arena, &list->specs, (struct spec){.whole = name, .name = name});
}

static bool is_asked(const struct request *request, const char *name)
{
    VEC_FOR (spec, &request->list.specs)
        if (name_equal(spec->whole.text, name))
            return true;
    return false;
}

/* Sets overlap, and a row that is already there would only repeat. */
static int add_set(struct arena *arena, struct request *request, const struct db_set *set,
                   struct error *error)
{
    struct spec_list members = {0};

    VEC_FOR (added, &request->sets)
        if (*added == set)
            return 0;

    int rc = spec_split(arena, word_of(db_string(set->events)), &members, error);
    VEC_FOR (member, &members.specs) {
        member->is_in_set = true;
        if (!is_asked(request, member->whole.text))
            VEC_ADD(arena, &request->list.specs, *member);
    }
    VEC_ADD(arena, &request->sets, set);
    return rc;
}

/* --event-files may come later, so the vendors' sets are looked for when the plan is made. */
static int add_set_named(struct arena *arena, struct request *request, struct word name,
                         struct error *error)
{
    DB_FOR (set, db_sets, db_all_sets)
        if (name_equal(name.text, db_string(set->name)))
            return add_set(arena, request, set, error);
    VEC_ADD(arena, &request->list.specs,
            (struct spec){.whole = name, .name = name, .is_vendor_set = true});
    return 0;
}

int request_add_sets(struct arena *arena, struct request *request, const char *names,
                     struct error *error)
{
    word_vec list = word_split(arena, word_of(names), ",");
    int rc;

    VEC_FOR (name, &list)
        if ((rc = add_set_named(arena, request, *name, error)) < 0)
            return rc;
    return spend_text(request, names, error);
}

int request_add_metric(struct arena *arena, struct request *request, const char *definition,
                       struct error *error)
{
    struct word whole = word_of(definition);
    size_t equals = strcspn(definition, "=");
    struct metric metric = {.position = request->list.specs.count};
    int rc = spend_text(request, definition, error);

    if (rc < 0)
        return rc;
    metric.name = word_slice(arena, whole, 0, equals);
    if (!definition[equals] || !*metric.name.text) {
        rc = ERROR_AT(error, whole, "a metric is written NAME=FORMULA");
        error_hint(error, "for example --metric 'faults-per-ms=page-faults / (task-clock / 1e6)'");
        return rc;
    }
    if (request_find_metric(request, metric.name.text) || name_equal(metric.name.text, "elapsed"))
        return ERROR_AT(error, metric.name, "'%s' is already defined", metric.name.text);

    struct word formula = word_slice(arena, whole, equals + 1, strlen(definition));
    metric.text = formula.source + formula.offset;
    if ((rc = formula_parse(arena, formula, &metric.formula, error)) < 0)
        return rc;
    VEC_ADD(arena, &request->metrics, metric);
    add_name(arena, &request->list, metric.name);
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

int request_add_defaults(struct arena *arena, struct request *request, struct error *error)
{
    request->is_default = true;
    DB_FOR (event, db_events, db_all_events)
        if (event->is_default)
            add_name(arena, &request->list, word_of(db_string(event->name)));
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

struct spec_list request_details(struct arena *arena, const struct request *request)
{
    struct spec_list list = {0};

    for (size_t i = 0; request->detail && i < db_all_events.count; i++) {
        const struct db_event *event = &db_events[i];
        struct word name = word_of(db_string(event->name));

        if (event->detail && event->detail <= request->detail && !is_asked(request, name.text))
            VEC_ADD(arena, &list.specs,
                    (struct spec){.whole = name, .name = name, .is_detail = true});
    }
    return list;
}

const struct metric *request_find_metric(const struct request *request, const char *name)
{
    VEC_FOR (metric, &request->metrics)
        if (name_equal(metric->name.text, name))
            return metric;
    return NULL;
}
