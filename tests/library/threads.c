#include "library.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 16 };

static void ignore(size_t index, void *address, void *arg)
{
    (void)index, (void)address, (void)arg;
}

/* Replaces its number of writes with the count of them. */
static void *count_own(void *writes)
{
    int64_t *value = writes;

    for (int round = 0; round < 5; round++) {
        struct hwcount_set *set = open_watching(1, NULL, 0);

        hwcount_query("NO_SUCH_NATIVE_EVENT", NULL);
        hwcount_on_overflow(set, 0, 1000000, ignore, NULL);
        hwcount_region_begin("idle");
        hwcount_start(set);
        write_watched(0, *value);
        *value = -1;
        hwcount_stop(set, value, 1);
        hwcount_close(set);
    }
    return NULL;
}

static void many_threads_use_their_own_sets_at_once(void **state)
{
    pthread_t threads[THREADS];
    int64_t values[THREADS];

    (void)state;
    for (int i = 0; i < THREADS; i++) {
        values[i] = 100 + i;
        pthread_create(&threads[i], NULL, count_own, &values[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(values[i], 100 + i);
    }
}

static void *write_and_trespass(void *set)
{
    int64_t value;

    write_watched(0, 500);
    return hwcount_read(set, &value, 1) == -EPERM ? set : NULL;
}

static void later_threads_are_counted_only_on_request_and_none_is_missed(void **state)
{
    (void)state;
    for (unsigned flags = 0; flags <= HWCOUNT_THREADS; flags++) {
        struct hwcount_set *set = open_watching(1, "task-clock", flags);
        pthread_t threads[THREADS];
        int64_t totals[2] = {0};

        hwcount_start(set);
        for (int i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, write_and_trespass, set);
        for (int i = 0; i < THREADS; i++) {
            void *was_refused;

            assert_int_equal(hwcount_accum(set, totals, 2), 0);
            pthread_join(threads[i], &was_refused);
            assert_non_null(was_refused);
        }
        assert_int_equal(hwcount_accum(set, totals, 2), 0);
        assert_int_equal(totals[0], flags ? THREADS * 500 : 0);
        hwcount_close(set);
    }
}

static void a_forked_child_never_disturbs_its_parent(void **state)
{
    (void)state;
    for (unsigned flags = 0; flags <= HWCOUNT_THREADS; flags++) {
        struct hwcount_set *set = open_watching(1, NULL, flags);
        int64_t value = 33;
        int status;

        hwcount_start(set);
        write_watched(0, 10);
        if (fork() == 0) {
            int rc = hwcount_stop(set, &value, 1);

            count_own(&value);
            hwcount_close(set);
            _exit(rc != -EPERM || value != 33);
        }
        wait(&status);
        write_watched(0, 5);
        hwcount_stop(set, &value, 1);
        assert_int_equal(status, 0);
        assert_int_equal(value, 15);
        hwcount_close(set);
    }
}

int test_threads(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_threads_use_their_own_sets_at_once),
        cmocka_unit_test(later_threads_are_counted_only_on_request_and_none_is_missed),
        cmocka_unit_test(a_forked_child_never_disturbs_its_parent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
