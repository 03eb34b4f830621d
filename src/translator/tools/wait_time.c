#include "translator/tools/wait_time.h"

#include "translator/tools/counts.h"
#include "translator/turns/lifetime.h"

static void plan(struct probes *wanted)
{
    wanted->counts_work = turn_table;
    wanted->ends_turns = turns_can_end;
}

static void after_call(const struct system_call *call, const struct step *step)
{
    struct thread *t = call->thread;

    if (t->turn.waited && wants(SIM_WAIT_TIME, SIM_WAIT_TIME))
        count_amount(t, step, SIM_WAIT_TIME, (int64_t)t->turn.waited);
    t->turn.waited = 0;
}

const struct tool wait_time_tool = {.plan = plan, .after_call = after_call};
