/* Takes a function from a library that dlopen() gave. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* `function` points to a function pointer. */
static inline bool load_function(void *library, void *function, const char *name)
{
    void *symbol = dlsym(library, name);

    memcpy(function, &symbol, sizeof(symbol));
    return symbol != NULL;
}
