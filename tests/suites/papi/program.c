/*
 * program WHAT: uses one part of PAPI's interface, and prints what it got.
 *
 *   regions   nested regions over 100 and 300 pages, and the codes of three misuses
 *   rates     the operations that PAPI 5's and PAPI 6's calls give for two loops of 1000 additions
 *   read      the fewest instructions that a PAPI_read() counts of the one before it
 *   cpus      the status and the millions of instructions of CPUs 0 and 1, during a loop of ten
 *   crowded   how many events fit a plain set, the code of the next, and a multiplexed estimate of
 *             a loop of 100 million instructions
 */
#include <papi.h>
#include <stdlib.h>
#include <sys/mman.h>

static void touch_pages(size_t count)
{
    char *memory =
        mmap(NULL, count << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    madvise(memory, count << 16, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *)memory)[i << 16] = 1;
}

static void regions(void)
{
    int early = PAPI_hl_region_end("outer");

    PAPI_hl_region_begin("outer");
    touch_pages(100);
    PAPI_hl_read("outer");
    PAPI_hl_region_begin("in\"ner\xff");
    touch_pages(300);

    int open = PAPI_hl_stop();
    PAPI_hl_region_end("in\"ner\xff");
    PAPI_hl_region_end("outer");
    printf("%d %d %d\n", early, open, PAPI_hl_read("outer"));
}

static void add_1000(void)
{
    volatile double sum = 0;

    for (int i = 0; i < 1000; i++)
        sum = sum + 0.5;
}

static void rates(void)
{
    float real_time;
    float cpu_time;
    float rate;
    long long count = -1;

    PAPI_flops(&real_time, &cpu_time, &count, &rate);
    for (int i = 0; i < 2; i++) {
        add_1000();
        PAPI_flops(&real_time, &cpu_time, &count, &rate);
        printf("%lld ", count);
    }
    printf("%d ", PAPI_flips_rate(PAPI_FP_INS, &real_time, &cpu_time, &count, &rate));
    PAPI_rate_stop();
    PAPI_flops_rate(PAPI_DP_OPS, &real_time, &cpu_time, &count, &rate);
    for (int i = 0; i < 2; i++) {
        add_1000();
        PAPI_flops_rate(PAPI_DP_OPS, &real_time, &cpu_time, &count, &rate);
        printf("%lld ", count);
    }
    puts(rate > 0 && real_time > 0 ? "timed" : "untimed");
}

static int set_of_instructions(void)
{
    int set = PAPI_NULL;

    PAPI_library_init(PAPI_VER_CURRENT);
    if (PAPI_create_eventset(&set) != PAPI_OK || PAPI_add_event(set, PAPI_TOT_INS) != PAPI_OK)
        exit(1);
    return set;
}

/* The x86 guest emulates rdpmc with a trap, some of whose instructions count as the program's. */
static long long cost_of_trap(void)
{
    long long fewest = LLONG_MAX;

    if (!PAPI_get_component_info(0)->fast_counter_read)
        return 0;
    for (int i = 0; i < 9; i++) {
        unsigned first = 0;
        unsigned second = 2;

#ifdef __x86_64__
        __asm__ volatile("rdpmc; mov %%eax, %0; rdpmc"
                         : "=&r"(first), "=&a"(second)
                         : "c"(1 << 30)
                         : "rdx");
#endif
        /* Two of the instructions are the program's own. */
        if (second - first - 2 < fewest)
            fewest = second - first - 2;
    }
    return fewest;
}

static void read_twice(void)
{
    int set = set_of_instructions();
    long long fewest = LLONG_MAX;

    PAPI_start(set);
    for (int i = 0; i < 9; i++) {
        long long first;
        long long second;

        PAPI_read(set, &first);
        PAPI_read(set, &second);
        fewest = second - first < fewest ? second - first : fewest;
    }
    printf("%lld\n", fewest - cost_of_trap());
}

static int add_raw_event(int set, int number)
{
    char name[16];

    snprintf(name, sizeof(name), "r%xc4", number);
    return PAPI_add_named_event(set, name);
}

/* Each round takes two instructions. */
static void spin(long rounds)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#endif
}

static void on_cpus(void)
{
    for (unsigned cpu = 0; cpu < 2; cpu++) {
        PAPI_option_t option = {.cpu = {.eventset = set_of_instructions(), .cpu_num = cpu}};
        long long count = -1;

        PAPI_set_opt(PAPI_CPU_ATTACH, &option);
        PAPI_start(option.cpu.eventset);
        spin(5000000);

        int rc = PAPI_stop(option.cpu.eventset, &count);
        printf("%d %lld\n", rc, count / 1000000);
    }
}

static void crowded(void)
{
    int set = set_of_instructions();
    long long values[32];
    int rc = PAPI_OK;

    for (int i = 1; i < 20 && rc == PAPI_OK; i++)
        rc = add_raw_event(set, i);
    printf("%d %d ", PAPI_num_events(set), rc);
    PAPI_set_multiplex(set);
    for (int i = 20; i < 26; i++)
        add_raw_event(set, i);
    PAPI_start(set);
    spin(50000000);
    rc = PAPI_stop(set, values);
    printf("%d %d %lld\n", PAPI_num_events(set), rc, values[0]);
}

int main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";

    if (strcmp(what, "regions") == 0)
        regions();
    else if (strcmp(what, "rates") == 0)
        rates();
    else if (strcmp(what, "read") == 0)
        read_twice();
    else if (strcmp(what, "cpus") == 0)
        on_cpus();
    else
        crowded();
    return 0;
}
