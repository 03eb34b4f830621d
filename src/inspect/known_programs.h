/* The small programs of the self-test. eventdb/selftest.txt has what each round of them counts. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Of each loop. Beside these, starting and reading the counters adds under 0.1%. */
#define KNOWN_ROUNDS UINT64_C(200000)

struct known_program {
    const char *name;
    /* Does what is to be counted, and returns the number of rounds that this took. */
    uint64_t (*run)(char *memory);
    size_t pages;                               /* The size of its memory. */
    void (*prepare)(char *memory, size_t size); /* It is not counted, and may be NULL. */
    const char
        *control; /* A program that lacks only the misses, whose count is taken off; or NULL. */
};

/* Returns NULL if this architecture lacks it. */
const struct known_program *known_program_named(const char *name);

/* Returns fresh memory that is ready for one run, or NULL. */
char *known_program_prepare(const struct known_program *program);
void known_program_release(const struct known_program *program, char *memory);
