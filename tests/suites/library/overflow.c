#include "library.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct seen {
    volatile long calls[2], strays;
};

static void note(size_t index, void *address, void *arg)
{
    struct seen *seen = arg;

    seen->calls[index]++;
    seen->strays += (uintptr_t)address - (uintptr_t)write_watched > 512;
}

static void each_event_calls_back_at_its_own_threshold(void **state)
{
    struct hwcount_set *set = open_watching(2, NULL, 0);
    struct seen seen = {0};
    int64_t values[2];

    (void)state;
    assert_int_equal(hwcount_on_overflow(set, 0, 10, note, &seen), 0);
    write_watched(0, 100);
    hwcount_start(set);
    assert_int_equal(hwcount_on_overflow(set, 1, 7, note, &seen), 0);
    assert_int_equal(hwcount_on_overflow(set, 1, 250, note, &seen), 0);
    write_watched(0, 1000);
    write_watched(1, 1000);
    assert_int_equal(hwcount_on_overflow(set, 0, 0, NULL, NULL), 0);
    write_watched(0, 1000);
    hwcount_stop(set, values, 2);
    write_watched(1, 1000);
    assert_true(values[0] == 2000 && values[1] == 1000);
    assert_int_equal(seen.calls[0], 100);
    assert_int_equal(seen.calls[1], 4);
    assert_int_equal(seen.strays, 0);
    hwcount_close(set);
}

static void the_chosen_signal_is_used_and_a_full_queue_is_survived(void **state)
{
    struct hwcount_set *set = open_watching(1, NULL, 0);
    struct seen seen = {0};
    struct rlimit limit;
    sigset_t signals;
    int64_t value;

    (void)state;
    assert_int_equal(hwcount_overflow_signal(SIGRTMIN + 9), 0);
    sigemptyset(&signals);
    sigaddset(&signals, SIGRTMIN + 9);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    getrlimit(RLIMIT_SIGPENDING, &limit);
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){100, limit.rlim_max});
    hwcount_on_overflow(set, 0, 1, note, &seen);
    hwcount_start(set);
    write_watched(0, 500);
    assert_int_equal(seen.calls[0], 0);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    setrlimit(RLIMIT_SIGPENDING, &limit);
    hwcount_stop(set, &value, 1);
    assert_in_range(seen.calls[0], 1, 100);
    assert_int_equal(value, 500);
    hwcount_close(set);
}

static void foreign(int signal)
{
    (void)signal;
}

static void what_cannot_overflow_is_refused(void **state)
{
    struct hwcount_set *set = open_watching(1, NULL, 0);
    struct hwcount_set *shared = open_watching(1, NULL, HWCOUNT_THREADS);

    (void)state;
    assert_int_equal(hwcount_on_overflow(set, 1, 5, note, NULL), -EINVAL);
    assert_int_equal(hwcount_on_overflow(set, 0, 5, NULL, NULL), -EINVAL);
    assert_int_equal(hwcount_on_overflow(shared, 0, 5, note, NULL), -EOPNOTSUPP);
    assert_int_equal(hwcount_overflow_signal(SIGKILL), -EINVAL);
    signal(SIGRTMIN + 8, foreign);
    hwcount_overflow_signal(SIGRTMIN + 8);
    assert_int_equal(hwcount_on_overflow(set, 0, 5, note, NULL), -EBUSY);
    hwcount_close(set);
    hwcount_close(shared);
}

static void ignore(size_t index, void *address, void *arg)
{
    (void)index, (void)address, (void)arg;
}

/* The new program must outlive overflows inside execve(), and those that were queued before it. */
static void exec_while_armed(bool is_blocked)
{
    struct hwcount_set *set;
    sigset_t signals;

    hwcount_overflow_signal(SIGRTMIN + 4);
    sigemptyset(&signals);
    sigaddset(&signals, SIGRTMIN + 4);
    if (is_blocked)
        sigprocmask(SIG_BLOCK, &signals, NULL);
    if (hwcount_open(&set, "page-faults", 0, NULL) ||
        hwcount_on_overflow(set, 0, 1, ignore, NULL) || hwcount_start(set))
        _exit(2);
    touch_pages(10);
    execlp("env", "env", "--default-signal", "true", NULL); /* This unblocks every signal. */
    _exit(3);
}

static void an_armed_callback_spares_the_program_that_an_exec_starts(void **state)
{
    (void)state;
    for (int is_blocked = 0; is_blocked < 2; is_blocked++) {
        int status;

        if (fork() == 0)
            exec_while_armed(is_blocked);
        wait(&status);
        assert_int_equal(status, 0);
    }
}

static void a_programs_own_handler_for_urgent_data_stays(void **state)
{
    struct hwcount_set *set = open_watching(1, NULL, 0);
    struct seen seen = {0};

    (void)state;
    hwcount_overflow_signal(SIGRTMIN + 4);
    signal(SIGURG, foreign);
    assert_int_equal(hwcount_on_overflow(set, 0, 10, note, &seen), 0);
    hwcount_start(set);
    write_watched(0, 100);
    hwcount_close(set);
    assert_int_equal(seen.calls[0], 10);
    assert_true(signal(SIGURG, SIG_DFL) == foreign);
}

int test_overflow(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_event_calls_back_at_its_own_threshold),
        cmocka_unit_test(the_chosen_signal_is_used_and_a_full_queue_is_survived),
        cmocka_unit_test(what_cannot_overflow_is_refused),
        cmocka_unit_test(an_armed_callback_spares_the_program_that_an_exec_starts),
        cmocka_unit_test(a_programs_own_handler_for_urgent_data_stays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
