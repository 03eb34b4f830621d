#include "library.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

volatile long watched[2] = {1, 1};

__attribute__((noinline, no_sanitize_thread)) void write_watched(int which, long times)
{
    for (long i = 0; i < times; i++)
        watched[which] = i;
}

void touch_pages(size_t count)
{
    size_t page = (size_t)getpagesize();
    char *memory =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(memory, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *)memory)[i * page] = 1;
    munmap(memory, count * page);
}

struct hwcount_set *open_watching(int count, const char *more, unsigned flags)
{
    struct hwcount_set *set;
    struct hwcount_error error;
    char events[256];
    int used = 0;

    for (int i = 0; i < count; i++)
        used += snprintf(events + used, 64, ",mem:%p/8:w:u", (void *)&watched[i]);
    snprintf(events + used, 128, "%s%s", more ? "," : "", more ? more : "");
    if (hwcount_open(&set, events + 1, flags, &error) < 0)
        fail_msg("%s", error.message);
    return set;
}

int main(void)
{
    struct hwcount_error error;

    if (hwcount_query("page-faults", &error) == -EOPNOTSUPP && geteuid()) {
        printf("ok 1 # skip %s\n", error.message);
        return 0;
    }
    touch_pages(1);
#ifdef __SANITIZE_THREAD__
    /* ThreadSanitizer holds signals back until the next call of libc. */
    return test_sets() + test_threads() + test_old_kernel() + test_papi() != 0;
#else
    return test_sets() + test_threads() + test_old_kernel() + test_papi() + test_overflow() != 0;
#endif
}
