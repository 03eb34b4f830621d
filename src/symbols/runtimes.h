/* Knows the runtimes of scripts by their files, and how each is made to name its code. */
#pragma once

enum runtime {
    RUNTIME_NONE,
    RUNTIME_OLD_PYTHON, /* Before 3.12, Python could not name a script's functions. */
    RUNTIME_PYTHON,
    RUNTIME_NODE,
    RUNTIME_JAVA,
    RUNTIME_DOTNET,
    RUNTIMES
};

/* Tells which runtime a program or a library is. */
enum runtime runtime_of(const char *path);

/* Returns what a user must do whose runtime --scripts does not start, or cannot reach. */
const char *runtime_remedy(enum runtime runtime);
