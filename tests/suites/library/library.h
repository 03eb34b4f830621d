/* What the tests of libhwcount share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <hwcount.h>

/* A sanitizer's shadow memory takes page faults of its own. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define FAULTS_ARE_EXACT 0
#else
#define FAULTS_ARE_EXACT 1
#endif

extern volatile long watched[2];

void write_watched(int which, long times);
void touch_pages(size_t count);
/* A breakpoint on each of the first `count` of `watched`, then the events of `more`, if any. */
struct hwcount_set *open_watching(int count, const char *more, unsigned flags);

/* Each returns the number of its tests that failed. */
int test_sets(void);
int test_threads(void);
int test_old_kernel(void);
int test_overflow(void);
int test_papi(void);
