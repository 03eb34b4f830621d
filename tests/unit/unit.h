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

/* Each returns the number of its tests that failed. */
int test_formula(void);
int test_number(void);
int test_scale(void);
int test_spec(void);
int test_statistics(void);
int test_text(void);
