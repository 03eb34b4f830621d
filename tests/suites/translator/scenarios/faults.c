/* Signals that the program's own instructions raise. */
#include <fenv.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "scenario.h"

enum { FLAG_ALIGNMENT = 0x40000 };

static sigjmp_buf recovery;

#ifdef __x86_64__
/* Set by the code that is about to fault. */
static volatile greg_t expected_pc, expected_sp;

static void describe_and_leave(int signal, siginfo_t *info, void *context)
{
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~(uint64_t)FLAG_ALIGNMENT);
    printf("signal %d, code %d, trap %lld, error %lld, pc %+lld, sp %+lld, address is pc %d\n",
           signal, info->si_code, registers[REG_TRAPNO], registers[REG_ERR] & ~1,
           registers[REG_RIP] - expected_pc, registers[REG_RSP] - expected_sp,
           (greg_t)info->si_addr == registers[REG_RIP]);
    siglongjmp(recovery, 1);
}

static void catch_faults(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};

    for (size_t i = 0; i < COUNT_OF(signals); i++)
        handle(signals[i], describe_and_leave, 0);
}

/* Runs `before`, and then `code`, which must raise a signal. Both have `value` in %rax. */
#define FAULTS(before, code, value)                                                                \
    if (!sigsetjmp(recovery, 1)) {                                                                 \
        __asm__ volatile("lea 1f(%%rip), %%rcx; mov %%rcx, %0; mov %%rsp, %1;" before "; 1:" code  \
                         : "=m"(expected_pc), "=m"(expected_sp)                                    \
                         : "a"(value)                                                              \
                         : "rcx", "rdx", "memory");                                                \
        CHECK(!code);                                                                              \
    }

STEPPED(each_kind_of_fault)
{
    catch_faults();
    FAULTS("", "incl (%%rax)", 8L)
    FAULTS("", "mov (%%rax), %%ecx", INT64_MIN)
    FAULTS("", "div %%eax", 0)
    FAULTS("", "ud2", 0)
    FAULTS("", ".byte 0x27", 0)
    FAULTS("", "int3", 0)
    FAULTS("", "int $5", 0)
    FAULTS("", "in %%dx, %%al", 0)
    FAULTS("", ".byte 0xf0; add %%eax, %%eax", 0)
    FAULTS("", "call *(%%rax)", 0L)
    FAULTS("mov $9, %%ecx", "xgetbv", 0)
    FAULTS("", "mov (%%rax), %%ecx",
           mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0))
}

STEPPED(arithmetic_traps)
{
    catch_faults();
    feenableexcept(FE_DIVBYZERO);
    FAULTS("cvtsi2sd %%eax, %%xmm0; pxor %%xmm1, %%xmm1", "divsd %%xmm1, %%xmm0", 1)
}

STEPPED(misaligned_access)
{
    static uint64_t words[2];

    catch_faults();
    FAULTS("pushfq; orl $0x40000, (%%rsp); popfq; call 2f; jmp 1f; 2: ret", "mov 1(%%rax), %%ecx",
           words)
}

STEPPED(branches_to_no_code)
{
    uint8_t *pages = map_pages(2, PROT_READ | PROT_WRITE);

    catch_faults();
    FAULTS("mov %%rax, %0", "call *%%rax", 0L)
    FAULTS("mov %%rax, %0", "jmp *%%rax", pages)
    /* A nop, and a move whose constant lies in a page that cannot be run. */
    memcpy(pages + PAGE - 3, (uint8_t[]){0x90, 0xb8, 1}, 3);
    mprotect(pages, PAGE, PROT_READ | PROT_EXEC);
    FAULTS("mov %%rax, %0", "jmp *%%rax", pages + PAGE - 3)
    munmap(pages + PAGE, PAGE);
    FAULTS("mov %%rax, %0", "jmp *%%rax", pages + PAGE - 3)
    FAULTS("mov %%rax, %0", "jmp *%%rax", -PAGE)
}

static void jump_to_text(void)
{
    __asm__ volatile("push %0; ret" : : "r"(0x4141414141414141));
}

REFUSED(return_to_a_damaged_address, "branched to 0x4141414141414141")
{
    CHECK(status_of_running(jump_to_text) == 128 + SIGSEGV);
}

static void allow_page(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    mprotect((char *)info->si_addr - (uintptr_t)info->si_addr % PAGE, PAGE, PROT_READ | PROT_WRITE);
}

STEPPED(faults_repaired_and_resumed)
{
    uint8_t *pages = map_pages(8, PROT_NONE), *to = pages + 5 * PAGE - 20;
    size_t count = 50;

    handle(SIGSEGV, allow_page, 0);
    for (size_t i = 0; i < 4; i++)
        ((volatile uint8_t *)pages)[i * PAGE] += 3;
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(7) : "memory");
    CHECK(pages[3 * PAGE] == 3 && pages[5 * PAGE + 29] == 7 && pages[5 * PAGE + 30] == 0);
}
#endif

static int recurse(int depth)
{
    volatile char frame[3000];

    frame[0] = 1;
    return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void leave(int signal, siginfo_t *info, void *context)
{
    (void)info, (void)context;
    siglongjmp(recovery, signal);
}

static void overflow_stack(void)
{
    recurse(0);
}

COUNTED(stack_overflow)
{
    stack_t stack = {map_pages(16, PROT_READ | PROT_WRITE), .ss_size = 16 * PAGE};

    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    handle(SIGSEGV, leave, SA_ONSTACK);
    CHECK(status_of_running(overflow_stack) == 128 + SIGSEGV);
    CHECK(sigaltstack(&stack, NULL) == 0);
    for (volatile int i = 0; i < 3; i++)
        if (!sigsetjmp(recovery, 1))
            CHECK(!recurse(0));
}

static void run_invalid_instruction(void)
{
#ifdef __aarch64__
    __asm__ volatile("udf 0");
#else
    __builtin_trap();
#endif
}

static void fault_while_blocked(void)
{
    handle(SIGILL, leave, 0);
    change_mask(SIG_BLOCK, SIGILL);
    run_invalid_instruction();
}

static void fault_while_ignored(void)
{
    signal(SIGILL, SIG_IGN);
    raise(SIGILL);
    puts("one that is sent is ignored");
    run_invalid_instruction();
}

STEPPED(faults_that_kill)
{
    CHECK(status_of_running(fault_while_blocked) == 128 + SIGILL);
    CHECK(status_of_running(fault_while_ignored) == 128 + SIGILL);
    abort();
}

#ifdef __x86_64__
static void return_without_frame(void)
{
    __asm__ volatile("xor %%esp, %%esp; syscall" : : "a"(SYS_rt_sigreturn));
}

COUNTED(return_from_no_handler)
{
    CHECK(status_of_running(return_without_frame) == 128 + SIGSEGV);
}
#endif
