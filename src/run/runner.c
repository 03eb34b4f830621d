#include "run/runner.h"

#include <sys/stat.h>
#include <unistd.h>

#include "run/deferred_close.h"
#include "sys/pfm.h"

int runner_open(struct runner *r, struct machine *machine, char **arguments, struct error *error)
{
    *r = (struct runner){.machine = machine, .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    pfm_unload();
    return signals_open(&r->signals, arguments, error);
}

static bool is_worth_keeping_open(const struct group *group)
{
    VEC_FOR (member, &group->members)
        if ((*member)->source != SOURCE_SOFTWARE ||
            (*member)->encoding.type == PERF_TYPE_BREAKPOINT)
            return false;
    return !group->pass;
}

void runner_keep_events_open(struct runner *r, const struct plan *plan)
{
    struct arena *arena = r->machine->arena;
    task_or_cpu_vec self = {0};
    struct error ignored;

    r->idle_plan = *plan;
    r->idle_plan.groups = (group_vec){0};
    VEC_FOR (group, &plan->groups)
        if (is_worth_keeping_open(*group))
            VEC_ADD(arena, &r->idle_plan.groups, *group);
    r->idle = (struct open_counters){.machine = r->machine, .arena = arena, .plan = &r->idle_plan};
    VEC_ADD(arena, &self, (struct task_or_cpu){.pid = 0, .cpu = -1});
    if (counters_open(&r->idle, self, &ignored) < 0)
        counters_close(&r->idle);
}

void runner_rewind(struct runner *r)
{
    if (r->launches++ && r->input_offset >= 0)
        lseek(STDIN_FILENO, r->input_offset, SEEK_SET);
}

const char *runner_input_note(const struct runner *r)
{
    struct stat status;

    if (r->launches < 2 || fstat(STDIN_FILENO, &status) < 0 || !S_ISFIFO(status.st_mode))
        return NULL;
    return "Standard input is a pipe, which only the first run can read; redirect from a file if "
           "the command needs it.";
}

void runner_close(struct runner *r)
{
    if (r->idle.plan)
        close_deferred(&r->idle);
    signals_close(&r->signals);
}
