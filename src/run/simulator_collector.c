/* Counts a pass by running the command in the simulator. */
#include "run/count_collector.h"
#include "run/session.h"
#include "simulate/launch.h"

struct simulator_collector {
    struct count_collector base;
    struct simulation simulation;
};

static int wrap(struct collector *collector, struct session *s, struct child_options *child,
                struct error *error)
{
    struct simulator_collector *c = (struct simulator_collector *)collector;
    int rc = simulation_open(&c->simulation, s->arena, c->base.plan, child,
                             (struct sim_settings){0}, error);

    s->wrapper = "the simulator";
    s->exec_errno = c->simulation.exec_errno;
    return rc;
}

static void refuse_pass(struct simulator_collector *c)
{
    reading_table_refuse(&c->base.readings, c->base.plan, c->base.pass, c->base.pass,
                         c->simulation.reason);
}

static int open_on(struct collector *collector, struct session *s, task_or_cpu_vec targets,
                   struct error *error)
{
    struct simulator_collector *c = (struct simulator_collector *)collector;

    if (!reading_table_create(s->arena, c->base.plan, targets, &c->base.readings))
        return ERROR_NO_MEMORY(error);
    if (c->simulation.reason.cause)
        refuse_pass(c);
    return 0;
}

static int finish(struct collector *collector, struct session *s, struct run_info *run,
                  struct error *error)
{
    struct simulator_collector *c = (struct simulator_collector *)collector;
    struct simulation *simulation = &c->simulation;
    int rc = simulation_collect(simulation, s->arena, run, error);

    if (rc < 0)
        return rc;
    if (simulation->reason.cause)
        refuse_pass(c);
    else if (!journal_fill(s->arena, simulation->journal, c->base.plan, s->options->per_thread,
                           &c->base.readings))
        return ERROR_NO_MEMORY(error);
    return 0;
}

static void close_all(struct collector *collector, struct session *s)
{
    (void)s;
    simulation_close(&((struct simulator_collector *)collector)->simulation);
}

struct count_collector *simulator_collector_new(struct arena *arena, const struct plan *plan,
                                                unsigned pass)
{
    static const struct collector_calls calls = {
        .wrap = wrap, .open = open_on, .finish = finish, .close = close_all};
    struct simulator_collector *c = ARENA_NEW(arena, struct simulator_collector);

    if (!c)
        return NULL;
    *c = (struct simulator_collector){.base = {{&calls}, plan, pass}, .simulation.fd = -1};
    return &c->base;
}
