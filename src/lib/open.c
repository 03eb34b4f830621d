/* Opens, describes and closes a set. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/own_work.h"
#include "lib/set.h"
#include "plan/build.h"
#include "plan/probe.h"
#include "result/evaluate.h"
#include "sys/pfm.h"

_Static_assert((int)HWCOUNT_UNAVAILABLE == STATUS_UNAVAILABLE &&
                   (int)HWCOUNT_MODELLED == SOURCE_MODELLED && (int)HWCOUNT_ALL == SCOPE_ALL &&
                   (int)HWCOUNT_APPROXIMATE == MATCH_APPROXIMATE,
               "the public numbers are the internal ones");

static int plan_set(struct hwcount_set *set, const char *events, struct self_target target,
                    struct request *request, struct error *error)
{
    const struct plan_options options = {.is_in_library = true,
                                         .has_rusage = target_is_caller(target)};
    int rc = request_add_events(&set->arena, request, events, error);

    if (rc < 0)
        return rc;
    owner_lock();
    pfm_leave_environment();
    rc = plan_build(&set->machine, request, &options, &set->plan, error);
    owner_unlock();
    if (rc == 0 && set->plan.turns > 1)
        return ERROR(error, EOPNOTSUPP, "these events collide on this CPU; count them in turn");
    return rc;
}

static int describe_value(struct hwcount_set *set, size_t index, struct word word,
                          const struct reading_table *readings, struct error *error)
{
    const struct output *output = &set->plan.outputs.items[index];
    struct value prospect = evaluate_prospect(output, readings);
    struct set_value *value = &set->values[index];

    *value = (struct set_value){.is_signed = !output->def.builtin || output->def.builtin->is_signed,
                                .description = {output->name, prospect.via, HWCOUNT_COUNTED,
                                                (enum hwcount_source)prospect.source,
                                                (enum hwcount_scope)prospect.scope,
                                                (enum hwcount_match)prospect.match}};
    if (prospect.is_ratio || (!prospect.reason.cause &&
                              !linear_terms(&set->arena, &output->expression, &value->terms))) {
        error_describe(error, word,
                       "%s is not a whole count; put the events that it is made of in the set",
                       output->name);
        return -EDOM;
    }
    VEC_FOR (term, &value->terms)
        if (counter_is_cpu_wide(term->counter))
            prospect.reason =
                reason_of("its PMU counts whole CPUs, not a thread", "use the hwcount command");
    if (!prospect.reason.cause)
        return 0;
    error_describe(error, word, "%s: %s", output->name,
                   reason_full_text(&set->arena, prospect.reason));
    return -EOPNOTSUPP;
}

static int describe_values(struct hwcount_set *set, const struct request *request,
                           const struct reading_table *readings, struct error *error)
{
    for (size_t i = 0; i < set->size; i++) {
        int rc = describe_value(set, i, request->list.specs.items[i].whole, readings, error);

        if (rc < 0)
            return rc;
    }
    return 0;
}

static void unmap_pages(struct hwcount_set *set)
{
    for (size_t i = 0; set->pages && i < set->members; i++)
        ring_close(&set->pages[i]);
    set->pages = NULL;
}

static void map_pages(struct hwcount_set *set, const struct open_group *group)
{
    set->pages = arena_array(&set->arena, set->members, sizeof(*set->pages));
    for (size_t i = 0; set->pages && i < set->members; i++) {
        const struct descriptor *member = &group->members.items[i];

        /* In user space, a top-down metric reads as packed fractions and not as a count. */
        if (member->counter->source != SOURCE_HARDWARE || member->counter->pmu ||
            member->counter->needs_slots || ring_map(&set->pages[i], member->fd, 0) < 0)
            unmap_pages(set);
    }
}

static void prepare_fast_path(struct hwcount_set *set)
{
    const struct open_counters *counters = &set->self.counters;
    const struct open_group *group = counters->groups.items;

    if (counters->groups.count != 1 || group->members.count != set->plan.counters.count ||
        !group->reads_as_one || set->self.follows_children_unasked)
        return;
    set->members = group->members.count;
    set->columns = arena_array(&set->arena, set->members, sizeof(size_t));
    set->buffer = arena_array(&set->arena, GROUP_HEAD + set->members, sizeof(uint64_t));
    set->previous = arena_array(&set->arena, GROUP_HEAD + set->members, sizeof(uint64_t));
    if (set->arena.failed)
        return;
    set->leader = group->members.items[0].fd;
    set->is_direct = set->members == set->size;
    for (size_t i = 0; i < set->members; i++) {
        const term_vec *terms = set->is_direct ? &set->values[i].terms : NULL;

        set->columns[i] = group->members.items[i].counter->index;
        set->is_direct = terms && terms->count == 1 && terms->items[0].weight == 1 &&
                         terms->items[0].counter->index == set->columns[i];
    }
    if (target_is_caller(set->self.target))
        map_pages(set, group);
}

static int open_counters(struct hwcount_set *set, struct self_target target, struct error *error)
{
    int rc = self_counters_open(&set->self, &set->machine, &set->plan, target, error);

    if (rc < 0)
        return rc;
    guard_init(&set->guard, &set->self.counters);
    if (!set->self.is_simulated)
        return 0;
    set->self.program_counts = own_work_track();
    return set->self.program_counts ? 0 : ERROR_NO_MEMORY(error);
}

static int build_set(struct hwcount_set *set, const char *events, struct self_target target,
                     struct error *error)
{
    struct request request = {0};
    int rc = plan_set(set, events, target, &request, error);

    if (rc != 0)
        return rc;
    set->size = set->plan.outputs.count;
    set->values = arena_array(&set->arena, set->size, sizeof(*set->values));
    if (!set->values)
        return ERROR_NO_MEMORY(error);
    rc = describe_values(set, &request, NULL, error);
    if (rc < 0)
        return rc;
    rc = open_counters(set, target, error);
    if (rc < 0)
        return rc;
    /* The kernel may have refused a counter that the plan took for granted. */
    rc = describe_values(set, &request, &set->self.counters.readings, error);
    if (rc < 0)
        return rc;
    set->before = self_counters_new_snapshot(&set->self);
    set->after = self_counters_new_snapshot(&set->self);
    set->discarded = arena_array(&set->arena, set->size, sizeof(int64_t));
    prepare_fast_path(set);
    return 0;
}

/* Fills in the caller's `public_error`, which may be NULL, and returns `rc`. */
static int export_error(int rc, const struct error *error, const char *events,
                        struct hwcount_error *public_error)
{
    if (!public_error)
        return rc;
    *public_error = (struct hwcount_error){.code = rc, .offset = -1};
    if (rc == 0)
        return 0;
    if (events && error->at.source == events)
        public_error->offset = (int)error->at.offset;

    char *message = public_error->message;
    size_t size = sizeof(public_error->message);
    if (snprintf(message, size, "%s%s%s", error->message, *error->hint ? "; " : "", error->hint) >=
        (int)size)
        memcpy(message + size - sizeof("..."), "...", sizeof("..."));
    return rc;
}

int set_open(struct hwcount_set **opened, const char *events, struct self_target target,
             struct hwcount_error *public_error)
{
    struct hwcount_set *set = calloc(1, sizeof(*set));
    struct error error;

    *opened = NULL;
    if (!set || !owner_claim(&set->owner)) {
        free(set);
        return export_error(ERROR_NO_MEMORY(&error), &error, events, public_error);
    }
    set->machine.arena = &set->arena;
    set->leader = -1;

    int rc = build_set(set, events, target, &error);
    if (set->arena.failed)
        rc = ERROR_NO_MEMORY(&error);
    export_error(rc, &error, events, public_error);
    if (rc == 0)
        *opened = set;
    else
        hwcount_close(set);
    return rc;
}

int hwcount_open(struct hwcount_set **set, const char *events, unsigned flags,
                 struct hwcount_error *public_error)
{
    struct self_target target = {0};
    struct error error;

    if (set)
        *set = NULL;
    if (!set || !events || flags & ~(HWCOUNT_THREADS | HWCOUNT_PROCESS))
        return export_error(ERROR(&error, EINVAL, "a null pointer, or an unknown flag"), &error,
                            events, public_error);
    if (flags & HWCOUNT_PROCESS)
        target.extent = EXTENT_PROCESS;
    else if (flags & HWCOUNT_THREADS)
        target.extent = EXTENT_LATER_THREADS;
    return set_open(set, events, target, public_error);
}

bool set_is_multiplexed(const struct hwcount_set *set)
{
    VEC_FOR (counter, &set->plan.counters)
        for (struct counter **other = set->plan.counters.items; other < counter; other++)
            if ((*counter)->source == SOURCE_HARDWARE && (*other)->source == SOURCE_HARDWARE &&
                (*counter)->pmu == (*other)->pmu && (*counter)->group != (*other)->group)
                return true;
    return false;
}

void hwcount_close(struct hwcount_set *set)
{
    if (!set)
        return;
    overflow_close(set);
    guard_check_all(&set->guard);
    /* A forked child shares the descriptors, but has none of the pages. */
    if (owner_is_in_process(&set->owner)) {
        self_counters_stop(&set->self);
        unmap_pages(set);
    }
    counters_close(&set->self.counters);
    arena_free(&set->arena);
    free(set);
}

int hwcount_query(const char *event, struct hwcount_error *error)
{
    struct hwcount_set *set;
    int rc = hwcount_open(&set, event, 0, error);

    hwcount_close(set);
    return rc;
}

int hwcount_counters(void)
{
    struct hwcount_set *set;

    /* Many CPUs count instructions in a fixed counter, so that event is tried last. */
    if (hwcount_open(&set, "branch-misses:u", 0, NULL) != 0)
        hwcount_open(&set, "instructions:u", 0, NULL);
    if (!set)
        return 0;

    int count =
        set->plan.is_simulated ? SIM_QUANTITIES : (int)probe_capacity(set->plan.counters.items[0]);
    hwcount_close(set);
    return count;
}

int hwcount_size(const struct hwcount_set *set)
{
    return set ? (int)set->size : -EINVAL;
}

int hwcount_describe(struct hwcount_set *set, size_t index, const struct hwcount_value **value)
{
    if (!set || !value || index >= set->size)
        return -EINVAL;
    if (!owner_is_caller(&set->owner))
        return -EPERM;
    if (set->took_fast_path)
        set->values[index].description.status = HWCOUNT_COUNTED;
    *value = &set->values[index].description;
    return 0;
}
