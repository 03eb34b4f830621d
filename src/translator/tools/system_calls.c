#include "translator/tools/system_calls.h"

#include <time.h>

#include "translator/base/syscall_numbers.h"
#include "translator/tools/counts.h"

enum {
    VDSO_CLOCKS = 1 << CLOCK_REALTIME | 1 << CLOCK_MONOTONIC | 1 << CLOCK_MONOTONIC_RAW |
                  1 << CLOCK_REALTIME_COARSE | 1 << CLOCK_MONOTONIC_COARSE | 1 << CLOCK_BOOTTIME |
                  1 << CLOCK_TAI,
};

/* What each call has counted, in the order of the quantities. The last row is for unknown calls. */
static struct call_counts {
    int64_t calls, cycles;
} by_number[CALL_NUMBERS + 1];

void system_call_count(const struct system_call *call, const struct step *step,
                       enum sim_quantity quantity, int64_t amount)
{
    struct call_counts *counts = &by_number[MIN((uint64_t)call->number, (uint64_t)CALL_NUMBERS)];

    count_amount(call->thread, step, quantity, amount);
    if (settings.options & SIM_BY_SITE && !(step->flags & STEP_UNCOUNTED))
        __atomic_add_fetch(quantity == SIM_SYSCALLS ? &counts->calls : &counts->cycles, amount,
                           __ATOMIC_RELAXED);
}

bool vdso_would_answer(const struct system_call *call)
{
    uint32_t clock = (uint32_t)call->arguments[0];

    /* A program that has the vDSO has already asked it. */
    if (!(call->type->traits & CALL_IN_VDSO) || has_vdso())
        return false;
    if (call->number != SYS_clock_gettime && call->number != SYS_clock_getres)
        return true;
    return clock <= CLOCK_TAI && VDSO_CLOCKS >> clock & 1;
}

/* A call is counted first, since one such as exit never returns. */
static void before_call(const struct system_call *call, const struct step *step)
{
    if (!vdso_would_answer(call))
        system_call_count(call, step, SIM_SYSCALLS, 1);
}

static void after_call(const struct system_call *call, const struct step *step)
{
    if (call->result == CALL_NOT_MADE && !vdso_would_answer(call))
        system_call_count(call, step, SIM_SYSCALLS, -1);
}

static void write_process(void)
{
    for (uint32_t i = 0; i <= CALL_NUMBERS && settings.options & SIM_BY_SITE; i++) {
        struct call_counts news = {__atomic_exchange_n(&by_number[i].calls, 0, __ATOMIC_RELAXED),
                                   __atomic_exchange_n(&by_number[i].cycles, 0, __ATOMIC_RELAXED)};

        if (news.calls || news.cycles)
            journal_add((struct sim_record){.kind = SIM_SYSTEM_CALL,
                                            .pid = (uint32_t)arch_current_thread()->process->pid,
                                            .id = i < CALL_NUMBERS ? i : UINT32_MAX,
                                            .quantities =
                                                SIM_BIT(SIM_SYSCALLS) | SIM_BIT(SIM_CYCLES_KERNEL)},
                        &news, sizeof(news), "");
    }
}

static void after_fork(struct thread *survivor)
{
    (void)survivor;
    if (settings.options & SIM_BY_SITE)
        memset(by_number, 0, sizeof(by_number));
}

const struct tool system_calls_tool = {
    .before_call = before_call,
    .after_call = after_call,
    .after_fork = after_fork,
    .write_process = write_process,
};
