/*
 * A scenario is a function that uses some part of Linux, checks what it can, and prints the rest.
 * ../run.py runs each natively and simulated, and requires the same output and status.
 */
#pragma once

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct scenario {
    const char *name, *expectation;
    void (*run)(void);
};

#define SCENARIO(name, expectation)                                                                \
    static void name(void);                                                                        \
    __attribute__((used, section("scenarios"))) static const struct scenario *const name##_entry = \
        &(struct scenario){#name, expectation, name};                                              \
    static void name(void)

/* It runs the same instructions every time, so its counts must be those of single-stepping. */
#define STEPPED(name) SCENARIO(name, "stepped")
/* It depends on timing, or is too long to step. It must have counts. */
#define COUNTED(name) SCENARIO(name, "counted")
/* Its counts must be null, with a reason that holds `cause`. */
#define REFUSED(name, cause) SCENARIO(name, "refused " cause)
/* It may have counts or not. */
#define UNCHANGED(name) SCENARIO(name, "unchanged")
/* Another scenario runs it, by an exec. */
#define HELPER(name) SCENARIO(name, "helper")

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define MS 1000000L
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#ifdef __aarch64__
#define PAGE ((size_t)getpagesize())
#define CONTEXT_PC(context) ((ucontext_t *)(context))->uc_mcontext.pc
#define CONTEXT_RESULT(context) ((ucontext_t *)(context))->uc_mcontext.regs[0]
#else
#define PAGE ((size_t)4096)
#define CONTEXT_PC(context) ((ucontext_t *)(context))->uc_mcontext.gregs[REG_RIP]
#define CONTEXT_RESULT(context) ((ucontext_t *)(context))->uc_mcontext.gregs[REG_RAX]
#endif

/* The program's own, and the absolute path of its file. */
extern char **arguments;
extern const char *own_path;

_Noreturn void fail(const char *file, int line, const char *condition);
/* For a machine that lacks what the scenario needs. */
_Noreturn void skip(const char *why);

void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags);
void change_mask(int how, int signal);
/* In nanoseconds. */
long now(clockid_t clock);
uint8_t *map_pages(size_t count, int protection);
void write_file(const char *path, const void *bytes, size_t size, mode_t mode);
/* Returns the size. A NUL follows what was read. */
size_t read_file(const char *path, char *bytes, size_t size);
/* Waits for the child, and returns the status as a shell shows it. */
int status_of(pid_t child);
int status_of_running(void (*function)(void));
_Noreturn void become(const char *scenario);

/* Unlike libc's, it runs the same instructions whatever the result. */
static inline long raw_call(long number, long first, long second, long third)
{
#ifdef __aarch64__
    register long x0 __asm__("x0") = first, x1 __asm__("x1") = second, x2 __asm__("x2") = third;
    register long x3 __asm__("x3") = 0, x8 __asm__("x8") = number;

    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x3), "r"(x8) : "memory");
    return x0;
#else
    register long fourth __asm__("r10") = 0;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
#endif
}

static inline int call_code(const void *code)
{
    int (*function)(void);

    memcpy(&function, &code, sizeof(function));
    return function();
}
