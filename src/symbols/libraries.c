#include "symbols/libraries.h"

#include "base/text.h"

static const char *const installed_files[] = {"/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*",
                                              NULL};

static const char *const standard_files[] = {"*/libc.so*",
                                             "*/libm.so*",
                                             "*/ld-linux*",
                                             "*/ld-musl*",
                                             "*/libstdc++*",
                                             "*/libc++*",
                                             "*/libgcc_s*",
                                             "*/libgomp.so*",
                                             "*/libgfortran.so*",
                                             "*/libjemalloc*",
                                             "*/libtcmalloc*",
                                             "*/libmimalloc*",
                                             NULL};

/* Templates and static linking put these in the user's binary. C reserves a leading underscore. */
static const char *const library_functions[] = {"_*",
                                                "std::*",
                                                "operator new*",
                                                "operator delete*",
                                                "core::*",
                                                "alloc::*",
                                                "<core::*",
                                                "<alloc::*",
                                                "<std::*",
                                                "hashbrown::*",
                                                "<hashbrown::*",
                                                "<T as *",
                                                "runtime.*",
                                                "syscall.*",
                                                "internal/*",
                                                "os.*",
                                                "fmt.*",
                                                "strconv.*",
                                                "strings.*",
                                                "sort.*",
                                                "slices.*",
                                                "sync.*",
                                                "reflect.*",
                                                "boost::*",
                                                "absl::*",
                                                "malloc",
                                                "malloc_consolidate",
                                                "sysmalloc*",
                                                "calloc",
                                                "realloc",
                                                "free",
                                                "cfree",
                                                "unlink_chunk*",
                                                "memcpy",
                                                "memmove",
                                                "memset",
                                                "memcmp",
                                                "strlen",
                                                "strcmp",
                                                "strdup",
                                                "qsort",
                                                "qsort_r",
                                                "msort_with_tmp*",
                                                "printf",
                                                "fprintf",
                                                "sprintf",
                                                "snprintf",
                                                "vfprintf",
                                                "fwrite",
                                                "fflush",
                                                "new_do_write",
                                                "read",
                                                "write",
                                                "mmap",
                                                "mmap64",
                                                "munmap",
                                                "brk",
                                                "sbrk",
                                                "start_thread",
                                                NULL};

static const char *const library_sources[] = {
    "/usr/include/*",    "/usr/lib/*",       "*/include/c++/*", "/rustc/*",
    "*/library/alloc/*", "*/library/core/*", "*/library/std/*", NULL};

static bool is_among(const char *text, const char *const *patterns)
{
    while (*patterns && !text_matches_wildcards(text, *patterns))
        patterns++;
    return *patterns;
}

bool is_standard_library_file(const char *binary)
{
    return is_among(binary, standard_files);
}

bool is_library_file(const char *binary)
{
    return is_among(binary, installed_files) || is_standard_library_file(binary);
}

bool is_library_function(const char *name)
{
    return is_among(name, library_functions);
}

bool is_library_source(const char *path)
{
    return is_among(path, library_sources);
}
