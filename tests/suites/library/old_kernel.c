/* Sets on a kernel before 5.13, which refuses a counter that follows threads but not processes. */
#include "library.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_old;
static int refusals;

static bool has_inherit_thread(const struct perf_event_attr *attr)
{
    uint64_t flags;

    memcpy(&flags, &attr->read_format + 1, sizeof(flags));
    return flags >> 35 & 1;
}

/* The library's calls of syscall() come here. */
__attribute__((no_sanitize_address)) long syscall(long number, ...)
{
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    void *args[5];
    va_list list;

    va_start(list, number);
    for (size_t i = 0; i < 5; i++)
        args[i] = va_arg(list, void *);
    va_end(list);
    if (is_old && number == SYS_perf_event_open && has_inherit_thread(args[0])) {
        refusals++;
        errno = EINVAL;
        return -1;
    }
    return real(number, args[0], args[1], args[2], args[3], args[4]);
}

static void *write_some(void *unused)
{
    write_watched(0, 40);
    return unused;
}

static void threads_are_counted_and_a_child_process_is_never_mixed_in(void **state)
{
    pthread_t thread;
    int64_t value;

    (void)state;
    is_old = true;

    struct hwcount_set *set = open_watching(1, NULL, HWCOUNT_THREADS);
    is_old = false;
    assert_int_not_equal(refusals, 0);
    hwcount_start(set);
    pthread_create(&thread, NULL, write_some, NULL);
    pthread_join(thread, NULL);
    assert_int_equal(hwcount_read(set, &value, 1), 0);
    assert_int_equal(value, 40);
    if (fork() == 0)
        _exit(write_some(NULL) != NULL);
    assert_int_equal(hwcount_read(set, &value, 1), -ENODATA);
    wait(NULL);
    assert_int_equal(hwcount_read(set, &value, 1), -ENODATA);
    hwcount_close(set);
}

int test_old_kernel(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_counted_and_a_child_process_is_never_mixed_in),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
