/* The model's counters: their registers, the time that they are given, and their overflow NMI. */
#include "x86-model.h"

#define WRAP BIT(48)

enum { KERNEL, USER };
enum { FIRST_FIXED = 8, COUNTERS = 12 };
enum { LONGEST_KERNEL_STRETCH = 100000 }; /* of those that interrupt a program on the other CPU */

void *ioremap(u64 address, u64 size);

struct counter {
    u64 select, value, remainder;
    u64 rate; /* events in a million instructions */
    bool counts[2], interrupts;
};

static struct core {
    struct counter counters[COUNTERS];
    u64 fixed_control, enabled, status;
    u64 since, spent[2]; /* time that the counters have yet to be given, by mode */
    u64 run;             /* instructions that this CPU had run when `spent` last grew */
    u64 alarm;
    int mode;
    bool is_sampling, owes_nmi;
    volatile bool is_busy;
} cores[2];

static volatile u32 *hpet;

static u64 global_bit(int i)
{
    return BIT(i < FIRST_FIXED ? i : i - FIRST_FIXED + 32);
}

static void decode_controls(struct core *core)
{
    static const u64 fixed_events[] = {0x00c0, 0x003c, 0x0300, 0x0400};

    for (int i = 0; i < COUNTERS; i++) {
        struct counter *c = &core->counters[i];
        bool is_on = !VERSION || core->enabled & global_bit(i);

        if (i < FIRST_FIXED) {
            is_on &= c->select >> 22 & 1;
            c->counts[USER] = is_on && c->select & BIT(16);
            c->counts[KERNEL] = is_on && c->select & BIT(17);
            c->interrupts = c->select & BIT(20);
            c->rate = rate_of(c->select);
        } else {
            u64 control = core->fixed_control >> 4 * (i - FIRST_FIXED);

            c->counts[KERNEL] = is_on && control & 1;
            c->counts[USER] = is_on && control & 2;
            c->interrupts = control & 8;
            c->rate = rate_of(fixed_events[i - FIRST_FIXED]);
        }
    }
}

/*
 * QEMU runs the CPUs in turn on one clock, so the TSC also advances by the other's instructions.
 * A turn can end after any instruction, so all of this is changed by one.
 */
static union turns {
    struct {
        u64 noted : 63, running : 1; /* the TSC at the last note, and the CPU that it named */
        u64 run_by_second;           /* how much of that time was CPU 1's */
    };
    unsigned __int128 whole;
} turns;

/*
 * A CPU also loses its turn, with no note, when the kernel sets a timer or spins. If the other
 * is within a program, that then runs on until its next interrupt.
 */
static bool has_lost_turn(int cpu, u64 silence)
{
    return silence > LONGEST_KERNEL_STRETCH && cores[cpu].mode == KERNEL &&
           cores[!cpu].mode == USER;
}

u64 pmu_note_running(int cpu)
{
    union turns before, after;

    do {
        __asm__ volatile("" ::: "memory");
        before = after = turns;
        after.noted = __builtin_ia32_rdtsc();
        after.running = SMP > 1 && cpu;

        u64 silence = (u64)after.noted - before.noted;
        if (SMP > 1 && before.running != has_lost_turn(before.running, silence))
            after.run_by_second += silence;
    } while (!__sync_bool_compare_and_swap(&turns.whole, before.whole, after.whole));
    return after.running ? after.run_by_second : after.noted - after.run_by_second;
}

static void switch_mode(struct core *core, int mode)
{
    core->is_busy = true;
    __asm__ volatile("" ::: "memory");

    u64 run = pmu_note_running(this_cpu());
    core->spent[core->mode] += run - core->run;
    core->run = run;
    core->since = __builtin_ia32_rdtsc();
    core->mode = mode;
    __asm__ volatile("" ::: "memory");
    core->is_busy = false;
}

/* Brings the counters up to date. Interrupts must be off until finish(). */
static void begin(struct core *core)
{
    switch_mode(core, core->mode);
    core->is_busy = true;
    __asm__ volatile("" ::: "memory");
    for (int i = 0; i < COUNTERS; i++) {
        struct counter *c = &core->counters[i];
        u64 time = c->counts[KERNEL] * core->spent[KERNEL] + c->counts[USER] * core->spent[USER];

        c->remainder += time * c->rate;
        c->value += c->remainder / MILLION;
        c->remainder %= MILLION;
        if (c->value >= WRAP) {
            c->value %= WRAP;
            core->status |= global_bit(i);
            core->owes_nmi |= c->interrupts;
        }
    }
    core->spent[KERNEL] = core->spent[USER] = 0;
}

/* Each CPU has one of the HPET's timers, which ticks every 10 ns and sends it an NMI. */
static void set_alarm(u64 delay)
{
    if (!hpet)
        return;
    hpet[0x108 / 4 + 8 * this_cpu()] = hpet[0xf0 / 4] + (u32)(delay / 10) + 2;
    hpet[0x100 / 4 + 8 * this_cpu()] = 0x4104; /* on only now: a CPU still in the BIOS would die */
}

static void finish(struct core *core, int next_mode)
{
    const u64 never = 1000 * MILLION;
    u64 delay = core->owes_nmi ? 100 : never;

    core->is_sampling = core->owes_nmi;
    for (int i = 0; i < COUNTERS; i++) {
        const struct counter *c = &core->counters[i];
        u64 left = WRAP - c->value;

        if (!c->interrupts || !c->rate || left > BIT(40))
            continue;
        core->is_sampling |= c->counts[KERNEL] || c->counts[USER];
        if (c->counts[next_mode] && left * MILLION / c->rate < delay)
            delay = left * MILLION / c->rate;
    }
    if (delay < never && (core->alarm <= core->since || core->since + delay < core->alarm)) {
        core->alarm = core->since + delay;
        set_alarm(delay);
    }
    __asm__ volatile("" ::: "memory");
    core->is_busy = false;
}

/* The register that holds an MSR, or NULL if the model has none. */
static u64 *register_of(struct core *core, u32 msr)
{
    if (AMD) {
        u32 n = msr - 0xc0010200;

        if (n < 2 * GENERAL)
            return n & 1 ? &core->counters[n / 2].value : &core->counters[n / 2].select;
        return msr == 0xc0000300 || msr == 0xc0000302 ? &core->status
               : msr == 0xc0000301                    ? &core->enabled
                                                      : 0;
    }
    switch (msr) {
    case 0x186 ... 0x18d:
        return &core->counters[msr - 0x186].select;
    case 0x0c1 ... 0x0c8:
        return &core->counters[msr - 0x0c1].value;
    case 0x4c1 ... 0x4c8:
        return &core->counters[msr - 0x4c1].value;
    case 0x309 ... 0x30c:
        return &core->counters[msr - 0x309 + FIRST_FIXED].value;
    case 0x38d:
        return &core->fixed_control;
    case 0x38f:
        return &core->enabled;
    case 0x38e:
    case 0x390:
        return &core->status;
    default:
        return 0;
    }
}

bool pmu_access_msr(u32 msr, u64 *value, bool is_write)
{
    u64 flags;

    if (!AMD && !is_write && (msr == 0x345 || msr == 0x329)) {
        /* The capabilities are full-width writes and, with a fourth fixed counter, the metrics. */
        *value = msr == 0x329 ? topdown_metrics() : BIT(13) | (FIXED > 3 ? BIT(15) : 0);
        return true;
    }
    if (!register_of(cores, msr))
        return false;
    __asm__ volatile("pushf; pop %0; cli" : "=r"(flags) : : "memory");

    struct core *core = &cores[this_cpu()];
    u64 *target = register_of(core, msr);
    begin(core);
    if (!is_write) {
        *value = *target;
    } else if (target == &core->status) {
        core->status &= ~*value;
        core->owes_nmi &= core->status != 0;
    } else {
        *target = (msr < 0x100 ? (u64)(int32_t)*value : *value) % (msr == 0x38f ? BIT(63) : WRAP);
        decode_controls(core);
    }
    finish(core, core->mode);
    __asm__ volatile("push %0; popf" : : "r"(flags) : "memory", "cc");
    return true;
}

void pmu_prepare_alarms(u32 msr)
{
    if (hpet || !register_of(cores, msr))
        return;
    hpet = ioremap(0xfed00000, 0x400);
    for (u32 cpu = 0; cpu < 2; cpu++) {
        hpet[0x110 / 4 + 8 * cpu] = 0x400;                  /* a message: NMI */
        hpet[0x114 / 4 + 8 * cpu] = 0xfee00000 | cpu << 12; /* to this APIC */
        hpet[0x100 / 4 + 8 * cpu] = 0x4100;                 /* by message, 32 bits */
    }
    hpet[0x10 / 4] = 1;
}

void pmu_enter_kernel(void)
{
    struct core *core = &cores[this_cpu()];

    switch_mode(core, KERNEL);
    if (core->is_sampling) {
        begin(core);
        finish(core, KERNEL);
    }
}

void pmu_leave_kernel(void)
{
    struct core *core = &cores[this_cpu()];

    if (core->is_sampling) {
        begin(core);
        finish(core, USER);
    }
    switch_mode(core, USER);
}

/* An alarm may be early or stale. The kernel sees it only if a counter did overflow. */
void pmu_take_nmi(void (*deliver)(struct regs *), struct regs *regs)
{
    struct core *core = &cores[this_cpu()];
    int mode = core->mode;

    if (core->is_busy) {
        set_alarm(1000);
        return;
    }
    switch_mode(core, KERNEL);
    begin(core);

    bool is_due = core->owes_nmi;
    core->owes_nmi = false;
    core->alarm = 0;
    finish(core, KERNEL);
    if (is_due)
        deliver(regs);
    if (mode == USER)
        pmu_leave_kernel();
}

void pmu_describe(u32 leaf, u32 subleaf, u32 *a, u32 *b, u32 *c, u32 *d)
{
    if (AMD && leaf == 0x80000001) {
        *c |= BIT(23); /* PerfCtrExtCore */
    } else if (AMD && leaf == 0x80000022 && VERSION > 0) {
        *a = 1; /* PerfMonV2 */
        *b = GENERAL;
    } else if (!AMD && leaf == 1) {
        *c |= BIT(15); /* IA32_PERF_CAPABILITIES exists */
    } else if (!AMD && leaf == 0xa) {
        *a = VERSION | GENERAL << 8 | 48 << 16 | (FIXED > 3 ? 8 : 7) << 24;
        *b = 0;
        *c = VERSION < 5 ? 0 : BIT(FIXED) - 1;
        *d = FIXED | 48 << 5 | (VERSION < 5 ? 0 : BIT(15));
    } else if (HYBRID && leaf == 7 && !subleaf) {
        *d |= BIT(15);
    } else if (HYBRID && leaf == 0x1a) {
        *a = this_cpu() ? 0x20000001 : 0x40000001;
    }
}
