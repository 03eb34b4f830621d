/* Profiles an event by the simulator's count for each instruction. */
#include "plan/linear.h"
#include "run/profile_collector.h"
#include "simulate/launch.h"

struct simulator_profile_collector {
    struct collector collector;
    struct recording *recording;
    term_vec terms; /* The event, as a weighted sum of the simulator's quantities. */
    struct simulation simulation;
};

static void add_instructions(struct recording *r, struct journal journal, const term_vec *terms)
{
    struct map files = {0};
    struct journal_entry entry;

    for (size_t offset = 0; journal_next(journal, &offset, &entry);) {
        const char **file = MAP_GET(r->arena, &files, entry.head.id, const char *);

        if (file && entry.head.kind == SIM_FILE)
            *file = entry.text;

        const struct mapped mapped = {
            .pid = (pid_t)entry.head.pid, .name = file && *file ? *file : "", .when = r->began};
        uint64_t weight = 0;

        if (entry.head.kind != SIM_SITE)
            continue;
        VEC_FOR (term, terms)
            weight += (uint64_t)term->weight * entry.counts[term->counter->encoding.config];

        struct frame frame = {weight ? address_spaces_binary(&r->stacks.spaces, &mapped) : NULL,
                              entry.head.address};
        /* An instruction that spans two lines can miss twice, which makes its hits -1. */
        if (frame.binary && (int64_t)weight > 0)
            stacks_add(&r->stacks, &frame, 1, weight);
    }
}

static void take_reason(struct simulator_profile_collector *c)
{
    struct value *event = &c->recording->profile->event;

    event->reason = c->simulation.reason;
    if (event->reason.cause)
        event->status = STATUS_UNAVAILABLE;
}

static int wrap(struct collector *collector, struct session *s, struct child_options *child,
                struct error *error)
{
    struct simulator_profile_collector *c = (struct simulator_profile_collector *)collector;
    int rc = simulation_open(&c->simulation, s->arena, c->recording->plan, child,
                             (struct sim_settings){.options = SIM_BY_SITE}, error);

    s->wrapper = "the simulator";
    s->exec_errno = c->simulation.exec_errno;
    take_reason(c);
    return rc;
}

static int finish(struct collector *collector, struct session *s, struct run_info *run,
                  struct error *error)
{
    struct simulator_profile_collector *c = (struct simulator_profile_collector *)collector;
    int rc = simulation_collect(&c->simulation, s->arena, run, error);

    if (rc < 0)
        return rc;
    take_reason(c);
    if (!c->simulation.reason.cause)
        add_instructions(c->recording, c->simulation.journal, &c->terms);
    return 0;
}

static void close_all(struct collector *collector, struct session *s)
{
    (void)s;
    simulation_close(&((struct simulator_profile_collector *)collector)->simulation);
}

static int find_terms(struct recording *r, term_vec *terms, struct error *error)
{
    if (r->options->period || r->options->frequency || r->options->call_graph)
        return ERROR(
            error, EINVAL,
            "the simulator takes no samples and no stacks, so -c, -F and -g cannot go with it");
    if (!linear_terms(r->arena, &r->plan->outputs.items[0].expression, terms))
        return ERROR(
            error, EINVAL,
            "%s is a ratio, which cannot be shared out among functions; record what it divides",
            r->profile->event.name);
    return 0;
}

struct collector *simulator_profile_collector_new(struct recording *r, struct error *error)
{
    static const struct collector_calls calls = {
        .wrap = wrap, .finish = finish, .close = close_all};
    struct simulator_profile_collector *c = ARENA_NEW(r->arena, struct simulator_profile_collector);

    if ((c ? find_terms(r, &c->terms, error) : ERROR_NO_MEMORY(error)) != 0)
        return NULL;
    c->collector.calls = &calls;
    c->recording = r;
    c->simulation.fd = -1;
    return &c->collector;
}
