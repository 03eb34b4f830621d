/* Diverts the kernel's CPUID, MSR and RDPMC instructions, its entries and exits to the model. */
#include "x86-model.h"

struct regs {
    u64 saved[10], ax, cx, dx, si, di, orig_ax, ip, cs;
};

/* A stretch of the kernel's pv_ops. */
struct operations {
    void (*cpuid)(u32 *a, u32 *b, u32 *c, u32 *d);
    u64 (*read_msr)(u32 msr);
    void (*write_msr)(u32 msr, u32 low, u32 high);
    u64 (*read_msr_safe)(u32 msr, int *error);
    int (*write_msr_safe)(u32 msr, u32 low, u32 high);
    u64 (*read_pmc)(int index);
};

extern struct operations cpu_operations;
extern u32 lapic_timer_period;
/* NOLINTBEGIN(bugprone-reserved-identifier): these are the kernel's names */
extern uint8_t __entry_text_start[], __entry_text_end[], __noinstr_text_start[],
    __noinstr_text_end[], ret_from_fork[], default_idle_call[];
/* NOLINTEND(bugprone-reserved-identifier) */
void model_cpuid(u32 *a, u32 *b, u32 *c, u32 *d);
void native_cpuid(u32 *a, u32 *b, u32 *c, u32 *d);
long syscall_enter_from_user_mode(struct regs *regs, long number);
void syscall_exit_to_user_mode(struct regs *regs);
bool irqentry_enter(struct regs *regs);
void irqentry_exit(struct regs *regs, bool state);
void arch_cpu_idle(void);
void exc_invalid_op(struct regs *regs);
void exc_nmi(struct regs *regs);

static struct operations native;

static u64 read_msr(u32 msr)
{
    u64 value;

    return pmu_access_msr(msr, &value, false) ? value : native.read_msr(msr);
}

static u64 read_msr_safe(u32 msr, int *error)
{
    u64 value;

    *error = 0;
    return pmu_access_msr(msr, &value, false) ? value : native.read_msr_safe(msr, error);
}

/* Writes go on to the kernel's own function, for its tracepoint; QEMU ignores them. */
static void write_msr(u32 msr, u32 low, u32 high)
{
    pmu_access_msr(msr, &(u64){(u64)high << 32 | low}, true);
    native.write_msr(msr, low, high);
}

static int write_msr_safe(u32 msr, u32 low, u32 high)
{
    /* The driver's probe for counters, in its initcall, is the first chance to map the HPET. */
    pmu_prepare_alarms(msr);
    pmu_access_msr(msr, &(u64){(u64)high << 32 | low}, true);
    return native.write_msr_safe(msr, low, high);
}

static u64 read_pmc(int index)
{
    u32 n = index & 0xff;

    return read_msr(AMD               ? 0xc0010201 + 2 * n
                    : index & BIT(29) ? 0x329
                    : index & BIT(30) ? 0x309 + n
                                      : 0x4c1 + n);
}

static long on_syscall(struct regs *regs, long number)
{
    pmu_enter_kernel();
    return syscall_enter_from_user_mode(regs, number);
}

static void after_syscall(struct regs *regs)
{
    syscall_exit_to_user_mode(regs);
    pmu_leave_kernel();
}

/* Under -icount, QEMU 7 runs CPU 1 only while CPU 0 halts or pauses. Give it every other tick. */
static void share_time(void)
{
    static u64 last;

    if (SMP > 1 && this_cpu() == 0 && __builtin_ia32_rdtsc() - last > 7 * MILLION) {
        last = __builtin_ia32_rdtsc();
        pmu_note_running(1);
        __builtin_ia32_pause();
        pmu_note_running(0);
    }
}

static void on_idle(void)
{
    pmu_note_running(!this_cpu());
    arch_cpu_idle();
}

static bool on_interrupt(struct regs *regs)
{
    if (regs->cs & 3)
        pmu_enter_kernel();
    share_time();
    return irqentry_enter(regs);
}

static void after_interrupt(struct regs *regs, bool state)
{
    irqentry_exit(regs, state);
    if (regs->cs & 3)
        pmu_leave_kernel();
}

/* QEMU checks CR4.PCE for a program's RDPMC, and then calls it an invalid opcode. */
static void on_invalid_opcode(struct regs *regs)
{
    const uint8_t *code = (const uint8_t *)regs->ip; /* NOLINT(performance-no-int-to-ptr) */

    if (!(regs->cs & 3) || code[0] != 0x0f || code[1] != 0x33) {
        exc_invalid_op(regs);
        return;
    }
    pmu_enter_kernel();

    u64 value = read_pmc((int)regs->cx);
    regs->ax = (u32)value;
    regs->dx = value >> 32;
    regs->ip += 2;
    pmu_leave_kernel();
}

static void on_nmi(struct regs *regs)
{
    pmu_take_nmi(exc_nmi, regs);
}

static void redirect_calls(uint8_t *from, const uint8_t *to)
{
    static void *const hooks[][2] = {
        {syscall_enter_from_user_mode, on_syscall},
        {syscall_exit_to_user_mode, after_syscall},
        {irqentry_enter, on_interrupt},
        {irqentry_exit, after_interrupt},
        {exc_invalid_op, on_invalid_opcode},
        {exc_nmi, on_nmi},
        {arch_cpu_idle, on_idle},
    };

    for (uint8_t *p = from; p < to; p++) {
        int32_t *distance = (int32_t *)(p + 1);

        for (unsigned i = 0; (*p == 0xe8 || *p == 0xe9) && i < sizeof hooks / sizeof *hooks; i++)
            if (p + 5 + *distance == hooks[i][0])
                *distance = (int32_t)((uint8_t *)hooks[i][1] - (p + 5));
    }
}

/* The script plants this one hook; its first call, early in the boot, plants the others. */
void model_cpuid(u32 *a, u32 *b, u32 *c, u32 *d)
{
    u32 leaf = *a, subleaf = *c;

    if (!native.cpuid) {
        native = cpu_operations;
        cpu_operations = (struct operations){model_cpuid,   read_msr,       write_msr,
                                             read_msr_safe, write_msr_safe, read_pmc};
        redirect_calls(__entry_text_start, __entry_text_end);
        redirect_calls(__noinstr_text_start, __noinstr_text_end);
        redirect_calls(ret_from_fork, ret_from_fork + 64);
        redirect_calls(default_idle_call, default_idle_call + 128);
    }
    /*
     * A 1 GHz timer and Debian's 250 ticks a second: measuring that would double the boot's time.
     * It is set at every call, as the first comes before the kernel clears its variables.
     */
    lapic_timer_period = 4 * MILLION;
    native_cpuid(a, b, c, d);
    pmu_describe(leaf, subleaf, a, b, c, d);
}
