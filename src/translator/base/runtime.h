/*
 * base/ is what the engine has in place of a C library: system calls, locks and text (this file),
 * its own memory (memory.h, layout.h), reading the program's (user.h), and the journal.
 *
 * The engine shares a process with the program, and must leave no trace that the program could see.
 * So it uses no thread-local storage, no break and no vector register, and it keeps no descriptor
 * open. It takes memory only at addresses of its own, so that the program's mappings lie where
 * they would without it. Errors are negated errno values, as the kernel returns them.
 */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "translator/base/address_space.h"
#include "translator/base/syscall_numbers.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
/* The smallest page of any kernel, which the models assume; and that of the one that is running. */
#define PAGE (4 * KIB)
#define KERNEL_PAGE (address_space.page)

#define SELDOM __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(condition, 1)
#define UNLIKELY(condition) __builtin_expect(condition, 0)
/* With this, GCC also saves registers around the calls that follow, and not in the usual path. */
#define RARE(condition) __builtin_expect_with_probability(condition, 0, 0.998)
/* With it, GCC chooses between two values without a branch. */
#define EVEN_CHANCE(condition) __builtin_expect_with_probability(condition, 1, 0.5)

enum { PATH_SIZE = 4096 };

/* Returns a negated errno on failure. Arguments that are left out are 0. */
#define SYSCALL(name, ...) SYSCALL_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                              \
    system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* The CPU's folder defines these five. */
long system_call(long number, long a, long b, long c, long d, long e, long f);
/* Returns how many bytes were left to copy when it met a fault. */
size_t copy_until_fault(void *to, const void *from, size_t size);
void pause_in_spin_loop(void);
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);

static inline bool is_error(long result)
{
    return (unsigned long)result > -4096UL;
}

static inline void *pointer(uint64_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static inline uint64_t page_down(uint64_t address)
{
    return address & -KERNEL_PAGE;
}

static inline uint64_t page_up(uint64_t address)
{
    return page_down(address + KERNEL_PAGE - 1);
}

static inline bool fits_32_bits(int64_t value)
{
    return value == (int32_t)value;
}

void *memmove(void *to, const void *from, size_t size);
int memcmp(const void *a, const void *b, size_t size);
size_t strlen(const char *text);

bool text_equal(const char *a, const char *b);
/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);
const char *base_name(const char *path);
/* These three return the end of what they wrote, where they put a NUL. */
char *put_text(char *to, const char *text);
char *put_number(char *to, uint64_t number);
char *put_hex(char *to, const void *bytes, size_t size);
/* The inverse of put_hex(). Returns the end of the digits, or NULL if there are too few. */
const char *take_hex(const char *text, void *bytes, size_t size);
/* `path` has PATH_SIZE bytes. Without /proc it is left empty. */
void path_of_descriptor(int fd, char *path);
/* A copy of `fd` with a number that the program is unlikely to reach, or a negated errno. */
int descriptor_set_aside(int fd);

struct lock {
    int state; /* 0 is free, 1 held, and 2 held with waiters */
};

void lock(struct lock *lock);
void unlock(struct lock *lock);

static inline bool try_lock(struct lock *lock)
{
    return !__atomic_load_n(&lock->state, __ATOMIC_RELAXED) &&
           __sync_bool_compare_and_swap(&lock->state, 0, 1);
}

/* For assertions. It does not tell which thread holds it. */
static inline bool is_locked(const struct lock *lock)
{
    return __atomic_load_n(&lock->state, __ATOMIC_RELAXED);
}
