/* The state of the PAPI interface as a whole, and its errors. */
#pragma once

#include <papi.h>
#include <stdbool.h>

#include "base/arena.h"

/* An overflow vector has a bit for each event of a set. */
enum { MAX_SET_EVENTS = 64 };

/* The settings that new event sets start from. */
struct papi_defaults {
    int domain, granularity, debug_level;
};

bool papi_is_ready(void);
void papi_add_init_level(int level);
void papi_reset_library(void);

struct papi_defaults papi_defaults(void);
void papi_set_default_domain(int domain);
void papi_set_default_granularity(int granularity);

/* Returns PAPI's code for libhwcount's. */
int papi_code_of(int rc);

void papi_note_error(int code);

/* Returns `code`, which PAPI_perror() then describes. It is safe in an overflow handler. */
static inline int papi_error(int code)
{
    if (code < PAPI_OK)
        papi_note_error(code);
    return code;
}

/* Returns `code`, and makes `detail` what PAPI_strerror() says of that code on this thread. */
int papi_fail(int code, const char *detail);

/* The same, and prints the detail if the program asked for that with PAPI_set_debug(). */
int papi_fail_aloud(int code, const char *detail);

/* Copies text into an array of PAPI's, cutting it to fit. NULL is copied as "". */
void papi_copy_text(char *array, size_t size, const char *text);
#define COPY_TEXT(array, text) papi_copy_text(array, sizeof(array), text)

bool papi_is_simulated(void);
