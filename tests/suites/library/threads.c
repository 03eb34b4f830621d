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

static void *write_and_read_foreign_set(void *set)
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
            pthread_create(&threads[i], NULL, write_and_read_foreign_set, set);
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

static void *write_when_told(void *barrier)
{
    pthread_barrier_wait(barrier);
    write_watched(0, 100);
    return NULL;
}

static void only_a_process_set_counts_threads_that_are_already_running(void **state)
{
    static const unsigned flags[] = {HWCOUNT_THREADS, HWCOUNT_PROCESS};

    (void)state;
    for (size_t kind = 0; kind < 2; kind++) {
        pthread_t threads[THREADS];
        pthread_barrier_t barrier;
        struct hwcount_set *set = NULL;
        int64_t values[2];

        pthread_barrier_init(&barrier, NULL, THREADS + 1);
        for (int i = 0; i < THREADS; i++) {
            if (i == THREADS - 3)
                set = open_watching(1, "task-clock", flags[kind]);
            pthread_create(&threads[i], NULL, write_when_told, &barrier);
        }
        hwcount_start(set);
        write_when_told(&barrier);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        assert_int_equal(hwcount_stop(set, values, 2), 0);
        assert_int_equal(values[0], 100 * (1 + (flags[kind] == HWCOUNT_PROCESS ? THREADS : 3)));
        hwcount_close(set);
        pthread_barrier_destroy(&barrier);
    }
}

static void *start_writers(void *barrier)
{
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, write_when_told, barrier);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return NULL;
}

static void threads_that_start_while_a_process_set_opens_are_counted_once(void **state)
{
    (void)state;
    for (int round = 0; round < 5; round++) {
        pthread_barrier_t barrier;
        pthread_t starter;
        int64_t value;

        pthread_barrier_init(&barrier, NULL, THREADS + 1);
        pthread_create(&starter, NULL, start_writers, &barrier);

        struct hwcount_set *set = open_watching(1, NULL, HWCOUNT_PROCESS);
        hwcount_start(set);
        pthread_barrier_wait(&barrier);
        pthread_join(starter, NULL);
        assert_int_equal(hwcount_stop(set, &value, 1), 0);
        assert_int_equal(value, 100 * THREADS);
        hwcount_close(set);
        pthread_barrier_destroy(&barrier);
    }
}

int test_threads(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_threads_use_their_own_sets_at_once),
        cmocka_unit_test(later_threads_are_counted_only_on_request_and_none_is_missed),
        cmocka_unit_test(a_forked_child_never_disturbs_its_parent),
        cmocka_unit_test(only_a_process_set_counts_threads_that_are_already_running),
        cmocka_unit_test(threads_that_start_while_a_process_set_opens_are_counted_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
