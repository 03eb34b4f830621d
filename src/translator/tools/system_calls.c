#include "translator/tools/system_calls.h"

#include <time.h>

#include "translator/tools/counts.h"

enum {
    VDSO_CLOCKS = 1 << CLOCK_REALTIME | 1 << CLOCK_MONOTONIC | 1 << CLOCK_MONOTONIC_RAW |
                  1 << CLOCK_REALTIME_COARSE | 1 << CLOCK_MONOTONIC_COARSE | 1 << CLOCK_BOOTTIME |
                  1 << CLOCK_TAI,
};

bool vdso_would_answer(const struct system_call *call)
{
    uint32_t clock = (uint32_t)call->arguments[0];

    /* A program that has the vDSO has already asked it. */
    if (!(call->type->traits & CALL_IN_VDSO) || settings.options & SIM_NATIVE_CPU)
        return false;
    if (call->number != SYS_clock_gettime && call->number != SYS_clock_getres)
        return true;
    return clock <= CLOCK_TAI && VDSO_CLOCKS >> clock & 1;
}

/* A call is counted first, since one such as exit never returns. */
static void before_call(const struct system_call *call, const struct step *step)
{
    if (wants(SIM_SYSCALLS, SIM_SYSCALLS) && !vdso_would_answer(call))
        count_amount(call->thread, step, SIM_SYSCALLS, 1);
}

static void after_call(const struct system_call *call, const struct step *step)
{
    if (call->result == CALL_NOT_MADE && wants(SIM_SYSCALLS, SIM_SYSCALLS) &&
        !vdso_would_answer(call))
        count_amount(call->thread, step, SIM_SYSCALLS, -1);
}

const struct tool system_calls_tool = {.before_call = before_call, .after_call = after_call};
