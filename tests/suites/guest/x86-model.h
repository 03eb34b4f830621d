/*
 * A model of the x86 core PMU, which x86.bash links into a spare corner of the guest's kernel. It
 * sits below the driver, where the hardware would be. Under -icount the TSC is the number of
 * instructions run, and every event is a fixed multiple of that.
 *
 * Set by x86.bash: AMD, VERSION (0 for AMD before PerfMonV2), GENERAL, FIXED, WIDTH (slots a
 * cycle), SMP (the number of CPUs) and HYBRID (CPU 1 is an Atom).
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* For the linters, which compile this file without the script. */
#ifndef AMD
enum { AMD = 0, HYBRID = 1, SMP = 2, VERSION = 5, GENERAL = 6, FIXED = 3, WIDTH = 6 };
#endif

typedef uint32_t u32;
typedef uint64_t u64;

#define BIT(n) (1ull << (n))
#define MILLION 1000000ull

static inline int this_cpu(void)
{
    int cpu;

    __asm__ volatile("movl %%gs:cpu_number, %0" : "=r"(cpu));
    return cpu;
}

/* x86-rates.c: how often each event happens. */

/* Returns the events in a million instructions, for this value of an event select register. */
u64 rate_of(u64 select);
/* Returns Intel's PERF_METRICS register. */
u64 topdown_metrics(void);

/* x86-pmu.c: the counters and their registers. */

/* Reads an MSR into *value, or writes it from there. False if it is not the PMU's. */
bool pmu_access_msr(u32 msr, u64 *value, bool is_write);
/* Prepares the overflow NMI if the MSR is the PMU's. The kernel must be able to map memory. */
void pmu_prepare_alarms(u32 msr);
/* Adds the PMU to the machine's own answer to CPUID. */
void pmu_describe(u32 leaf, u32 subleaf, u32 *a, u32 *b, u32 *c, u32 *d);
/* Says which CPU the emulator runs from now on, and returns the instructions that it has run. */
u64 pmu_note_running(int cpu);
void pmu_enter_kernel(void);
void pmu_leave_kernel(void);
/* Handles an NMI, and passes it on to `deliver` if a counter did overflow. */
struct regs;
void pmu_take_nmi(void (*deliver)(struct regs *), struct regs *regs);
