/*
 * jansson for libhwcount, which loads it on first need. Linked in, it would slow the start of every
 * program that uses the library, and some of its names are also json-c's.
 */
#pragma once

#include <jansson.h>

/* clang-format off */
#define JANSSON_CALLS(X) \
    X(json_loadb) X(json_dump_file) X(json_delete) X(json_pack) X(json_string) X(json_string_value) \
    X(json_integer) X(json_integer_value) X(json_real) X(json_object_get) X(json_array) \
    X(json_array_get) X(json_array_append_new) X(json_object_iter) \
    X(json_object_iter_next) X(json_object_iter_key)
/* clang-format on */

struct jansson {
#define MEMBER(name) __typeof__(name) *name;
    JANSSON_CALLS(MEMBER)
#undef MEMBER
};

/* Returns NULL if the library is not installed. libhwcount calls it under its lock. */
const struct jansson *jansson_load(void);
