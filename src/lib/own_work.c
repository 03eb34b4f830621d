#include "lib/own_work.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "sys/simulator.h"

struct own_work {
    uint64_t program[SIM_QUANTITIES]; /* What the program has counted, without the library. */
    uint64_t entered[SIM_QUANTITIES], left[SIM_QUANTITIES]; /* The raw counts at the last call. */

    /* What own_work_run() executes before its first read and after its second. */
    uint64_t overhead[SIM_QUANTITIES];
};

THREAD_LOCAL struct own_work *own_work;

/* Unlike `own_work`, this key stays set inside own_work_run(). It frees the counts when the thread
 * ends. */
static pthread_key_t key;
static bool has_key;

static __attribute__((noinline)) void add_program_work(struct own_work *work)
{
    for (size_t i = 0; i < SIM_QUANTITIES; i++) {
        uint64_t start = work->left[i] + work->overhead[i];

        /* The raw counts start again in a forked child. */
        if (work->entered[i] > start)
            work->program[i] += work->entered[i] - start;
    }
}

/* The overhead is measured on this very code, so the compiler may make no special copy of it. */
#ifndef __clang__
__attribute__((noclone))
#endif
__attribute__((noinline)) int
own_work_run(void *object, void *values, size_t number, own_work_fn *fn)
{
    struct own_work *work = own_work;

    simulator_ask(SIM_READ, (uintptr_t)work->entered, 0);
    add_program_work(work);
    own_work = NULL;

    int rc = fn(object, values, number);
    own_work = work;
    simulator_ask(SIM_READ, (uintptr_t)work->left, 0);
    return rc;
}

static int copy_program_counts(void *work, void *copy, size_t size)
{
    memcpy(copy, ((struct own_work *)work)->program, size);
    return 0;
}

/* Misses of the modelled caches and predictors are no constant, and so are not subtracted. */
static void measure_overhead(struct own_work *work)
{
    struct own_work *outer = own_work;
    struct own_work trial = {0};
    uint64_t before[SIM_QUANTITIES];
    uint64_t after[SIM_QUANTITIES];

    own_work = &trial;
    own_work_run(&trial, before, sizeof(before), copy_program_counts);
    own_work_run(&trial, after, sizeof(after), copy_program_counts);
    own_work = outer;
    for (size_t i = 0; i < SIM_QUANTITIES; i++)
        work->overhead[i] = sim_class_of(i) == SIM_BY_MODEL ? 0 : after[i] - before[i];
}

static void forget_thread(void *work)
{
    own_work = NULL;
    free(work);
}

static void make_key(void)
{
    has_key = pthread_key_create(&key, forget_thread) == 0;
}

const uint64_t *own_work_track(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_key);
    if (!has_key)
        return NULL;

    struct own_work *work = pthread_getspecific(key);
    if (!work) {
        work = calloc(1, sizeof(*work));
        if (!work || pthread_setspecific(key, work) != 0) {
            free(work);
            return NULL;
        }
        own_work = work;
    }
    measure_overhead(work);
    return work->program;
}
