/* What the unit tests share. Each test's state is a fresh arena. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/arena.h"

int open_arena(void **state);
int close_arena(void **state);

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_arena, close_arena)

/* Each file defines one group of tests, as a function that returns the number that failed. */
#define TEST_GROUP(name)                                                                           \
    static int name(void);                                                                         \
    __attribute__((constructor)) static void register_group(void)                                  \
    {                                                                                              \
        add_group(name);                                                                           \
    }                                                                                              \
    static int name(void)

void add_group(int (*group)(void));
