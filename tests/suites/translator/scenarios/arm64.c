/* What only arm64 has, or has in a form of its own. */
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "scenario.h"

enum { ALL = PROT_READ | PROT_WRITE | PROT_EXEC };

#define RETURN 0xd65f03c0
#define WITH_LATER_FEATURES ".arch armv8.3-a+sve\n"

static sigjmp_buf recovery;
/* Set by the code that is about to fault. */
static volatile uint64_t expected_pc, expected_sp;

static void describe_and_leave(int signal, siginfo_t *info, void *context)
{
    const mcontext_t *m = &((ucontext_t *)context)->uc_mcontext;

    printf("signal %d, code %d, pc %+lld, sp %+lld, address is pc %d, x16-18 %lld %lld %lld\n",
           signal, info->si_code, m->pc - expected_pc, m->sp - expected_sp,
           (uint64_t)info->si_addr == m->pc, m->regs[16], m->regs[17], m->regs[18]);
    siglongjmp(recovery, 1);
}

static void catch_faults(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};

    for (size_t i = 0; i < COUNT_OF(signals); i++)
        handle(signals[i], describe_and_leave, 0);
}

/* Runs `before`, and then `code`, which must raise a signal. Both have `value` in x0. */
#define FAULTS(before, code, value)                                                                \
    if (!sigsetjmp(recovery, 1)) {                                                                 \
        __asm__ volatile("mov x0, %2; adr x1, 1f; str x1, %0; mov x1, sp; str x1, %1;"             \
                         "mov x16, 16; mov x17, 17; mov x18, 18;" before "; 1:" code               \
                         : "=Q"(expected_pc), "=Q"(expected_sp)                                    \
                         : "r"((uint64_t)(value))                                                  \
                         : "x0", "x1", "x16", "x17", "x18", "x30", "memory");                      \
        CHECK(!code);                                                                              \
    }

COUNTED(each_kind_of_fault)
{
    static uint64_t words[4];
    uint8_t *readable = map_pages(1, PROT_READ);

    catch_faults();
    FAULTS("", "ldr x1, [x0]", 8)
    FAULTS("", "ldr x17, [x18, 8]!", 0)
    FAULTS("", "ldp x16, x17, [x18], 16", 0)
    FAULTS("", "stp x17, x18, [x0]", readable)
    FAULTS("", "ldxr x16, [x0]", 8)
    FAULTS("ldxr x1, [x0]", "stxr w16, x17, [x0]", readable)
    FAULTS("ldxp x1, x30, [x0]", "stxp w16, x17, x18, [x0]", readable)
    FAULTS("", "dc zva, x0", readable)
    FAULTS("", "udf 7", 0)
    FAULTS("", "brk 1", 0)
    FAULTS("", "hvc 0", 0)
    FAULTS("", "mrs x17, sctlr_el1", 0)
    FAULTS("", "ldxr x1, [x0]", (char *)words + 15)
    FAULTS("", "ldr x1, [x0]", mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0))
}

COUNTED(branches_to_no_code)
{
    uint32_t *pages = (uint32_t *)map_pages(2, PROT_READ | PROT_WRITE), *end = pages + PAGE / 4;

    catch_faults();
    FAULTS("str x0, %0", "blr x0", 0)
    FAULTS("str x0, %0", "br x0", pages)
    FAULTS("str x0, %0", "ret x0", 0x4141414141414140)
    FAULTS("str x0, %0", "br x0", -PAGE)
    end[-1] = 0xd503201f; /* nop */
    mprotect(pages, PAGE, PROT_READ | PROT_EXEC);
    FAULTS("str x0, %0", "br x0", end - 1)
    FAULTS("str x0, %0", "br x0", (char *)pages + 2)
}

static void change_context(int signal, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;

    (void)signal, (void)info;
    CHECK(fegetround() == FE_UPWARD);
    fesetround(FE_DOWNWARD);
    ((struct fpsimd_context *)machine->__reserved)->vregs[5] += 1;
    machine->regs[18] = 40;
    machine->pstate |= 1 << 30; /* the flag Z */
    machine->pc += 4;
}

STEPPED(handler_changes_context)
{
    long vector = 6, result, is_zero, pid = getpid();

    handle(SIGUSR1, change_context, 0);
    fesetround(FE_UPWARD);
    __asm__ volatile("fmov d5, %0; mov x0, %3; mov x1, %4; mov x8, %5; cmp x8, 0; svc 0; udf 0;"
                     "fmov %0, d5; mov %1, x18; cset %2, eq"
                     : "+r"(vector), "=r"(result), "=r"(is_zero)
                     : "r"(pid), "i"(SIGUSR1), "i"(SYS_kill)
                     : "x0", "x1", "x8", "x18", "v5", "cc");
    CHECK(result == 40 && vector == 7 && is_zero && fegetround() == FE_UPWARD);
}

STEPPED(literals_and_tagged_addresses)
{
    static uint64_t word = 5;
    uint64_t sum, loaded;
    double real;

    __asm__ volatile("b 2f; .balign 16; 1: .quad -3, 0x4000000000000000; 2:"
                     "ldr x16, 1b; ldr w17, 1b; ldrsw x18, 1b; prfm pldl1keep, 1b; ldr q0, 1b;"
                     "add x16, x16, x17; add %0, x16, x18; mov %d2, v0.d[1];"
                     "adr x17, 3f; movk x17, 0x5a00, lsl 48; br x17; udf 0; 3:"
                     "orr x18, %3, 1 << 60; ldr %1, [x18]"
                     : "=&r"(sum), "=&r"(loaded), "=w"(real)
                     : "r"(&word)
                     : "x16", "x17", "x18", "v0", "memory");
    CHECK(sum == UINT64_C(0xfffffffd) - 6 && real == 2 && loaded == 5);
}

static _Alignas(16) uint64_t pair[2];
static uint64_t single;

/* A branch, and so a counter, lies between each load and its store. */
static void *add_by_exclusives(void *unused)
{
    for (int i = 0; i < 100000; i++)
        __asm__ volatile("mov x18, %0; 1: ldaxp x16, x17, [x18]; add x16, x16, 1; add x17, x17, 2;"
                         "cbnz x16, 2f; nop; 2: stlxp w0, x16, x17, [x18]; cbnz w0, 1b;"
                         "1: ldxr x0, [%1]; add x17, x0, 3; cbnz x17, 2f; nop;"
                         "2: stxr w18, x17, [%1]; cbnz w18, 1b"
                         :
                         : "r"(pair), "r"(&single)
                         : "x0", "x16", "x17", "x18", "memory");
    return unused;
}

COUNTED(exclusive_pairs_among_threads)
{
    pthread_t threads[3];

    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, add_by_exclusives, NULL);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    CHECK(pair[0] == 300000 && pair[1] == 600000 && single == 900000);
}

COUNTED(exclusive_stores_that_must_fail)
{
    uint64_t cleared, again, stored;

    pair[0] = pair[1] = 9;
    __asm__ volatile("ldxr x0, [%3]; clrex; stxr %w0, xzr, [%3];"
                     "1: ldxp xzr, x0, [%3]; stxp %w2, x0, xzr, [%3]; cbnz %w2, 1b;"
                     "stxr %w1, xzr, [%3]"
                     : "=&r"(cleared), "=&r"(again), "=&r"(stored)
                     : "r"(pair)
                     : "x0", "memory");
    CHECK(cleared == 1 && again == 1 && pair[0] == 9 && pair[1] == 0);
}

STEPPED(atomics_of_lse)
{
    uint64_t old;

    if (!(getauxval(AT_HWCAP) & HWCAP_ATOMICS))
        skip("the CPU has no LSE");
    pair[0] = 1;
    pair[1] = 2;
    __asm__ volatile(WITH_LATER_FEATURES
                     "mov x16, 1; mov x17, 2; mov x18, 30; mov x19, 40;"
                     "casp x16, x17, x18, x19, [%1]; ldaddal x17, x18, [%1]; mov %0, x18"
                     : "=r"(old)
                     : "r"(pair)
                     : "x16", "x17", "x18", "x19", "memory");
    CHECK(old == 30 && pair[0] == 32 && pair[1] == 40);
}

static void branch_with_signatures(void)
{
    __asm__ volatile(WITH_LATER_FEATURES "mov x18, 77; adr x17, 1f; pacia x17, x18; blraa x17, x18;"
                                         "adr x16, 2f; pacizb x16; blrabz x16;"
                                         "adr x17, 3f; mov x16, 5; pacib1716; brab x17, x16; udf 0;"
                                         "1: paciasp; retaa; 2: pacibsp; autibsp; ret;"
                                         "3: adr x0, 4f; pacia x0, sp; braa x0, sp; udf 0; 4:"
                     :
                     :
                     : "x0", "x16", "x17", "x18", "x30");
}

/* One in 128 wrong signatures is right by chance. */
static void branch_with_wrong_signatures(void)
{
    for (uint64_t modifier = 1; modifier < 20; modifier++)
        __asm__ volatile(WITH_LATER_FEATURES "adr x0, 1f; paciza x0; braa x0, %0; 1:"
                         :
                         : "r"(modifier)
                         : "x0");
}

/* The fixed CPU does not show that the host has these, so they are tried. */
COUNTED(pointer_authentication)
{
    int status = status_of_running(branch_with_signatures);

    if (status == 128 + SIGILL)
        skip("the CPU has no pointer authentication");
    CHECK(status == 0);
    printf("%d\n", status_of_running(branch_with_wrong_signatures));
}

STEPPED(code_that_writes_the_instruction_after_an_isb)
{
    /* adr x1, 1f; ldr w2, [x1]; add w2, w2, 32; str w2, [x1]; and the five of a flush; 1: mov w0 */
    static const uint32_t words[] = {0x10000121, 0xb9400022, 0x11008042, 0xb9000022,
                                     0xd50b7b21, 0xd5033b9f, 0xd50b7521, 0xd5033b9f,
                                     0xd5033fdf, 0x52800000, RETURN};
    char *code = memcpy(map_pages(1, ALL), words, sizeof(words));

    __builtin___clear_cache(code, code + sizeof(words));
    for (int i = 1; i < 5; i++)
        CHECK(call_code(code) == i);
}

/* In the end it returns to the instruction after the next. */
__attribute__((noinline)) static long count_until_return_is_moved(long rounds)
{
    long sum = 0;

    __asm__ volatile("1: bl 2f; add %0, %0, 1; subs %1, %1, 1; b.ne 1b; b 3f;"
                     "2: cmp %1, 1; cset x0, eq; add x30, x30, x0, lsl 2; ret; 3:"
                     : "+r"(sum), "+r"(rounds)
                     :
                     : "x0", "x30", "cc");
    return sum;
}

STEPPED(hot_callee_returns_elsewhere)
{
    for (int i = 0; i < 3; i++)
        CHECK(count_until_return_is_moved(50000) == 49999);
}

static void count_lanes(void)
{
    uint64_t lanes;

    __asm__ volatile(WITH_LATER_FEATURES "fmov d3, 2.0; cntd %0" : "=r"(lanes) : : "v3");
    CHECK(lanes >= 2);
}

REFUSED(scalable_vectors, "SVE")
{
    int status = status_of_running(count_lanes);

    if (status == 128 + SIGILL)
        skip("the CPU has no SVE");
    CHECK(status == 0);
}

/* No CPU has given this word among the branches a meaning, but one could. */
REFUSED(unknown_branch, "00 00 00 57")
{
    catch_faults();
    FAULTS("", ".inst 0x57000000", 0)
}
