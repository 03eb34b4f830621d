#include "inspect/simulator_programs.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "inspect/known_programs.h"

enum { CODE_SIZE = 16, CALLS_FOR_EACH_CHANGE = 100 };

/* The code doubles its argument, and returns. */
#ifdef __aarch64__
static const uint32_t doubling = 0x1e602800, returning = 0xd65f03c0;
#else
static const uint32_t doubling = 0xc0580ff2, returning = 0xc3;
#endif

static uint64_t shared_sum;

static bool run_known(const char *name, unsigned times)
{
    const struct known_program *program = known_program_named(name);
    char *memory = program ? known_program_prepare(program) : NULL;

    if (!memory)
        return false;
    while (times--)
        program->run(memory);
    known_program_release(program, memory);
    return true;
}

static bool change_code(void)
{
    uint32_t *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    double (*function)(double);
    bool is_right = code != MAP_FAILED;

    memcpy(&function, &code, sizeof(function));
    for (int change = 0; is_right && change < CODE_CHANGES; change++) {
        int doublings = 1 + change % 3;

        for (int i = 0; i <= doublings; i++)
            code[i] = i < doublings ? doubling : returning;
        __builtin___clear_cache((char *)code, (char *)code + CODE_SIZE);
        for (int call = 0; call < CALLS_FOR_EACH_CHANGE; call++)
            is_right &= (int)function(1) == 1 << doublings;
    }
    return is_right;
}

static void do_nothing(int signal)
{
    (void)signal;
}

static bool run_under_timer(void)
{
    const struct itimerval often = {{0, 100}, {0, 100}}, never = {0};

    signal(SIGALRM, do_nothing);
    setitimer(ITIMER_REAL, &often, NULL);

    bool is_right = run_known("arithmetic", 1);
    setitimer(ITIMER_REAL, &never, NULL);
    return is_right;
}

/* On arm64 it takes an exclusive pair with a branch inside, which is the hardest form. */
static void add_atomically(void)
{
#ifdef __aarch64__
    __asm__ volatile("1: ldxr x9, %0; add x9, x9, 1; cbnz x9, 2f; nop; 2: stxr w10, x9, %0;"
                     "cbnz w10, 1b"
                     : "+Q"(shared_sum)::"x9", "x10");
#else
    __atomic_fetch_add(&shared_sum, 1, __ATOMIC_RELAXED);
#endif
}

/* Returns NULL if it has computed a wrong result. */
static void *work_in_thread(void *argument)
{
    volatile double own_sum = 0;

    for (int i = 0; i < ATOMIC_ROUNDS; i++) {
        add_atomically();
        own_sum += 1;
    }
    return change_code() && own_sum == ATOMIC_ROUNDS ? argument : NULL;
}

static bool run_threads(void)
{
    pthread_t threads[SIMULATED_THREADS];
    size_t started = 0, right = 0;
    void *result;

    shared_sum = 0;
    while (started < SIMULATED_THREADS &&
           pthread_create(&threads[started], NULL, work_in_thread, threads) == 0)
        started++;
    for (size_t i = 0; i < started; i++)
        right += pthread_join(threads[i], &result) == 0 && result;
    return right == SIMULATED_THREADS && shared_sum == (uint64_t)SIMULATED_THREADS * ATOMIC_ROUNDS;
}

static bool run_once(const char *name)
{
    if (strcmp(name, "code-changes") == 0)
        return change_code();
    if (strcmp(name, "signals") == 0)
        return run_under_timer();
    return strcmp(name, "threads") == 0 && run_threads();
}

bool simulator_program_run(const char *name, unsigned times)
{
    if (known_program_named(name))
        return run_known(name, times);
    while (times--)
        if (!run_once(name))
            return false;
    return true;
}
