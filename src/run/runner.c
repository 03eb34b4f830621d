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

static bool is_worth_holding(const struct group *group)
{
    VEC_FOR (member, &group->members)
        if ((*member)->source != SOURCE_SOFTWARE ||
            (*member)->encoding.type == PERF_TYPE_BREAKPOINT)
            return false;
    return !group->pass;
}

void runner_hold(struct runner *r, const struct plan *plan)
{
    struct arena *arena = r->machine->arena;
    site_vec self = {0};
    struct error ignored;

    r->held_plan = *plan;
    r->held_plan.groups = (group_vec){0};
    VEC_FOR (group, &plan->groups)
        if (is_worth_holding(*group))
            VEC_ADD(arena, &r->held_plan.groups, *group);
    r->held = (struct counting){.machine = r->machine, .arena = arena, .plan = &r->held_plan};
    VEC_ADD(arena, &self, (struct site){.pid = 0, .cpu = -1});
    if (counting_open(&r->held, self, &ignored) < 0)
        counting_close(&r->held);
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
    if (r->held.plan)
        linger_close(&r->held);
    signals_close(&r->signals);
}
