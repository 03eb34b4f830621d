/* Tells the code of the system's libraries and of a language's own from the user's. */
#pragma once

#include <stdbool.h>

bool is_library_file(const char *binary);
/* Only the libraries of a language, and allocators. */
bool is_standard_library_file(const char *binary);
/* `name` has neither parameters nor template arguments. */
bool is_library_function(const char *name);
/* The debug data gives an inlined function no namespace, so its source has to tell. */
bool is_library_source(const char *path);
