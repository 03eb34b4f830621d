#include "translator/base/runtime.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/resource.h>
#include <time.h>

void *memmove(void *to, const void *from, size_t size)
{
    char *target = to;
    const char *source = from;

    if (target <= source || target >= source + size)
        return memcpy(to, from, size);
    for (uint64_t word; size >= sizeof(word); size -= sizeof(word)) {
        __builtin_memcpy(&word, source + size - sizeof(word), sizeof(word));
        __builtin_memcpy(target + size - sizeof(word), &word, sizeof(word));
    }
    while (size--)
        target[size] = source[size];
    return to;
}

int memcmp(const void *a, const void *b, size_t size)
{
    const uint8_t *left = a, *right = b;

    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i])
            return left[i] - right[i];
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;

    while (text[length])
        length++;
    return length;
}

const char *text_after(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

bool text_equal(const char *a, const char *b)
{
    const char *rest = text_after(a, b);

    return rest && !*rest;
}

const char *base_name(const char *path)
{
    const char *name = path + strlen(path);

    while (name > path && name[-1] != '/')
        name--;
    return name;
}

char *put_text(char *to, const char *text)
{
    while ((*to = *text++))
        to++;
    return to;
}

char *put_number(char *to, uint64_t number)
{
    if (number >= 10)
        to = put_number(to, number / 10);
    *to++ = (char)('0' + number % 10);
    *to = '\0';
    return to;
}

char *put_hex(char *to, const void *bytes, size_t size)
{
    for (const uint8_t *at = bytes; size--; at++) {
        *to++ = "0123456789abcdef"[*at >> 4];
        *to++ = "0123456789abcdef"[*at & 15];
    }
    *to = '\0';
    return to;
}

const char *take_hex(const char *text, void *bytes, size_t size)
{
    uint8_t *to = memset(bytes, 0, size);

    for (size_t i = 0; i < 2 * size; i++, text++) {
        if (!*text)
            return NULL;
        to[i / 2] = (uint8_t)(to[i / 2] << 4 | (*text <= '9' ? *text - '0' : *text - 'a' + 10));
    }
    return text;
}

void path_of_descriptor(int fd, char *path)
{
    char link[48];

    put_number(put_text(link, "/proc/thread-self/fd/"), (uint64_t)fd);

    long length = SYSCALL(readlinkat, AT_FDCWD, link, path, PATH_SIZE - 1);
    path[MAX(length, 0)] = '\0';
}

int descriptor_set_aside(int fd)
{
    enum { USUAL_LIMIT = 1024, ROOM = 8 };
    struct rlimit limit = {0};

    SYSCALL(getrlimit, RLIMIT_NOFILE, &limit);
    return (int)SYSCALL(fcntl, fd, F_DUPFD_CLOEXEC, MIN(limit.rlim_cur, USUAL_LIMIT) - ROOM);
}

void lock(struct lock *lock)
{
    enum { SPINS = 400 };
    /* A waiter that was woken and then stopped by a tracer would not wake the next. */
    const struct timespec patience = {.tv_nsec = 50000000};

    for (int i = 0; i < SPINS; i++) {
        if (try_lock(lock))
            return;
        pause_in_spin_loop();
    }
    while (__atomic_exchange_n(&lock->state, 2, __ATOMIC_ACQUIRE))
        SYSCALL(futex, &lock->state, FUTEX_WAIT_PRIVATE, 2, &patience);
}

void unlock(struct lock *lock)
{
    if (__atomic_exchange_n(&lock->state, 0, __ATOMIC_RELEASE) == 2)
        SYSCALL(futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}
