/*
 * PAPI's event sets, on breakpoints, whose counts are exact.
 * The papi suite has its codes for misuse.
 */
#include "library.h"

#include <papi.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

static int watch_code(int which)
{
    char name[64];
    int code = PAPI_NULL;

    snprintf(name, sizeof(name), "mem:%p/8:w", (void *)&watched[which]);
    PAPI_event_name_to_code(name, &code);
    return code;
}

static int new_set(int watches)
{
    int set = PAPI_NULL;

    assert_int_equal(PAPI_create_eventset(&set), PAPI_OK);
    for (int i = 0; i < watches; i++)
        assert_int_equal(PAPI_add_event(set, watch_code(i)), PAPI_OK);
    return set;
}

static int initialise(void **state)
{
    (void)state;
    return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT;
}

static int shut_down(void **state)
{
    (void)state;
    PAPI_shutdown();
    return 0;
}

static void a_read_resets_nothing_but_accum_and_reset_do(void **state)
{
    int set = new_set(2);
    long long values[2];
    long long sums[2] = {1000, 0};

    (void)state;
    write_watched(0, 99);
    assert_int_equal(PAPI_start(set), PAPI_OK);
    write_watched(0, 10);
    PAPI_read(set, values);
    write_watched(0, 10);
    write_watched(1, 3);
    PAPI_read(set, values);
    assert_true(values[0] == 20 && values[1] == 3);
    PAPI_accum(set, sums);
    assert_true(sums[0] == 1020 && sums[1] == 3);
    write_watched(0, 5);
    PAPI_read(set, values);
    assert_int_equal(values[0], 5);
    PAPI_reset(set);
    write_watched(0, 7);
    assert_int_equal(PAPI_stop(set, NULL), PAPI_OK);
    write_watched(0, 99);
    PAPI_read(set, values);
    assert_true(values[0] == 7 && values[1] == 0);
}

static void a_refused_event_leaves_the_set_and_a_removed_one_closes_up(void **state)
{
    int set = new_set(2);
    long long value;

    (void)state;
    assert_int_equal(PAPI_add_named_event(set, "page-fualts"), PAPI_ENOEVNT);
    assert_non_null(strstr(PAPI_strerror(PAPI_ENOEVNT), "did you mean 'page-faults'"));
    assert_int_equal(PAPI_add_named_event(set, "cs,faults"), PAPI_ENOEVNT);
    assert_int_equal(PAPI_add_named_event(set, "merced-isa-transitions"), PAPI_ENOEVNT);
    assert_non_null(strstr(PAPI_strerror(PAPI_ENOEVNT), "Itanium"));
    assert_int_equal(PAPI_remove_event(set, watch_code(0)), PAPI_OK);
    assert_int_equal(PAPI_num_events(set), 1);
    PAPI_start(set);
    write_watched(0, 4);
    write_watched(1, 6);
    PAPI_stop(set, &value);
    assert_int_equal(value, 6);
}

static void context_switches_are_no_false_zero_in_the_user_domain(void **state)
{
    int set = new_set(0);
    long long value;

    (void)state;
    assert_int_equal(PAPI_add_named_event(set, "context-switches"), PAPI_OK);
    PAPI_start(set);
    for (int i = 0; i < 20; i++)
        usleep(1000);
    PAPI_stop(set, &value);
    assert_true(value >= 10);
}

static void *use_foreign_set(void *set)
{
    long long value;
    int copy = *(int *)set;
    bool is_refused = PAPI_read(copy, &value) == PAPI_EPERM &&
                      PAPI_stop(copy, &value) == PAPI_EPERM &&
                      PAPI_destroy_eventset(&copy) == PAPI_EPERM;

    return is_refused ? set : NULL;
}

static void another_thread_a_child_and_a_stale_handle_harm_nothing(void **state)
{
    int set = new_set(0);
    int stale = set;
    pthread_t thread;
    void *was_refused;
    long long value;
    int status;

    (void)state;
    PAPI_destroy_eventset(&set);
    set = new_set(1);
    PAPI_start(set);
    write_watched(0, 10);
    assert_int_equal(PAPI_stop(stale, &value), PAPI_ENOEVST);
    pthread_create(&thread, NULL, use_foreign_set, &set);
    pthread_join(thread, &was_refused);
    assert_non_null(was_refused);
    if (fork() == 0) {
        was_refused = use_foreign_set(&set);
        PAPI_shutdown();
        _exit(!was_refused);
    }
    wait(&status);
    assert_int_equal(status, 0);
    write_watched(0, 5);
    PAPI_stop(set, &value);
    assert_int_equal(value, 15);
    PAPI_shutdown();
    assert_int_equal(PAPI_start(set), PAPI_ENOEVST);
}

/* Replaces its number of writes with the count of them. It leaves its last set running. */
static void *count_own(void *writes)
{
    long long *value = writes;

    for (int round = 0; round < 4; round++) {
        int set = PAPI_NULL;

        PAPI_create_eventset(&set);
        PAPI_add_event(set, watch_code(0));
        PAPI_set_thr_specific(PAPI_USR1_TLS, value);
        PAPI_list_threads(NULL, &(int){0});
        PAPI_start(set);
        write_watched(0, *value);
        *value = -1;
        PAPI_read(set, value);
        if (round < 3)
            PAPI_unregister_thread();
    }
    return NULL;
}

static void many_threads_use_their_own_sets_at_once(void **state)
{
    enum { THREADS = 16 };
    pthread_t threads[THREADS];
    long long values[THREADS];
    int registered = 0;

    (void)state;
    for (int i = 0; i < THREADS; i++) {
        values[i] = 100 + i;
        pthread_create(&threads[i], NULL, count_own, &values[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(values[i], 100 + i);
    }
    PAPI_list_threads(NULL, &registered);
    assert_int_equal(registered, 1);
}

static void an_attached_or_inherited_set_counts_a_child(void **state)
{
    int attached = new_set(1);
    int inherited = new_set(1);
    long long value;
    int go[2];

    (void)state;
    assert_int_equal(pipe(go), 0);
    assert_int_equal(
        PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {inherited, PAPI_INHERIT_ALL}}),
        PAPI_OK);
    PAPI_start(inherited);

    pid_t child = fork();
    if (child == 0) {
        close(go[1]);
        write_watched(0, 30 + read(go[0], &value, 1));
        _exit(0);
    }
    assert_int_equal(PAPI_attach(attached, (unsigned long)child), PAPI_OK);
    assert_int_equal(PAPI_start(attached), PAPI_OK);
    write_watched(0, 4);
    close(go[0]);
    close(go[1]);
    waitpid(child, NULL, 0);
    PAPI_stop(attached, &value);
    assert_int_equal(value, 30);
    PAPI_stop(inherited, &value);
    assert_int_equal(value, 34);
    assert_int_equal(PAPI_detach(attached), PAPI_OK);
    assert_int_equal(PAPI_attach(attached, (unsigned long)child), PAPI_ESYS);
    assert_int_equal(errno, ESRCH);
}

#ifndef __SANITIZE_THREAD__
static volatile long long read_in_handler;
static volatile int overflows;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    long long values[2];
    int index = -1;

    PAPI_get_overflow_event_index(set, vector, &index, &(int){1});
    PAPI_read(set, values);
    read_in_handler = values[1];
    overflows += index == 1 && address && context;
}

static void overflow_calls_the_handler_and_fills_a_histogram(void **state)
{
    int set = new_set(2);
    uint32_t buckets[256] = {0};
    uint32_t samples = 0;
    long long values[2];

    (void)state;
    hwcount_overflow_signal(SIGRTMIN + 4);
    assert_int_equal(PAPI_overflow(set, watch_code(1), 100, 0, on_overflow), PAPI_OK);
    assert_int_equal(PAPI_profil(buckets, sizeof(buckets), (void *)write_watched, 65536, set,
                                 watch_code(0), 10, PAPI_PROFIL_BUCKET_32),
                     PAPI_OK);
    PAPI_start(set);
    write_watched(0, 500);
    write_watched(1, 350);
    PAPI_stop(set, values);
    for (size_t i = 0; i < 256; i++)
        samples += buckets[i];
    assert_true(values[0] == 500 && values[1] == 350);
    assert_int_equal(overflows, 3);
    assert_int_equal(read_in_handler, 300);
    assert_int_equal(samples, 50);
}
#endif

static void the_program_and_the_machine_are_described(void **state)
{
    const PAPI_address_map_t *map = &PAPI_get_executable_info()->address_info;

    (void)state;
    assert_in_range(write_watched, map->text_start, map->text_end);
    assert_in_range(watched, map->data_start, map->data_end);
    assert_string_equal(map->name, "library-tests");
    assert_int_equal(PAPI_get_hardware_info()->totalcpus, sysconf(_SC_NPROCESSORS_ONLN));
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, initialise, shut_down)

int test_papi(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_read_resets_nothing_but_accum_and_reset_do),
        TEST(a_refused_event_leaves_the_set_and_a_removed_one_closes_up),
        TEST(context_switches_are_no_false_zero_in_the_user_domain),
        TEST(another_thread_a_child_and_a_stale_handle_harm_nothing),
        TEST(many_threads_use_their_own_sets_at_once),
        TEST(an_attached_or_inherited_set_counts_a_child),
#ifndef __SANITIZE_THREAD__
        TEST(overflow_calls_the_handler_and_fills_a_histogram),
#endif
        TEST(the_program_and_the_machine_are_described),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
