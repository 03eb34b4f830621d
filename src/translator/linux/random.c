#include "translator/linux/random.h"

#include <sys/stat.h>
#include <sys/uio.h>

#include "translator/base/journal.h"
#include "translator/base/user.h"
#include "translator/cache/pages.h"

enum { DEVICE_RANDOM = 1 << 8 | 8, DEVICE_URANDOM = 1 << 8 | 9 };

/* Steele, Lea and Flood's SplitMix64. */
static uint64_t next_word(struct thread *t)
{
    uint64_t word = t->random_state += UINT64_C(0x9e3779b97f4a7c15);

    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

uint64_t random_seed_for_child(struct thread *parent)
{
    return next_word(parent);
}

void random_replace(struct thread *t, uint64_t address, size_t size)
{
    uint64_t words[32];

    for (size_t done = 0; done < size; done += sizeof(words)) {
        size_t part = MIN(size - done, sizeof(words));

        for (size_t i = 0; i * sizeof(*words) < part; i++)
            words[i] = next_word(t);
        user_write(address + done, words, part);
    }
}

void random_after_getrandom(struct thread *t, const uint64_t *arguments, size_t size)
{
    enum { NOT_FOR_KEYS = 4 }; /* GRND_INSECURE, of Linux 5.6 */

    if (settings.options & (arguments[2] & NOT_FOR_KEYS ? SIM_SEEDED_HASHES : SIM_SEEDED))
        random_replace(t, arguments[0], size);
    /* glibc's malloc takes one word in every program, which changes no count. */
    else if (size > sizeof(uint64_t))
        journal_note(SIM_USED_RANDOM);
}

static bool is_random_device(int fd)
{
    struct stat status = {0};

    return SYSCALL(fstat, fd, &status) == 0 && S_ISCHR(status.st_mode) &&
           (status.st_rdev == DEVICE_RANDOM || status.st_rdev == DEVICE_URANDOM);
}

void random_after_open(int fd)
{
    if (!(settings.options & SIM_SEEDED) && is_random_device(fd))
        journal_note(SIM_USED_RANDOM);
}

void random_after_read(struct thread *t, long number, const uint64_t *arguments, size_t size)
{
    struct iovec part = {pointer(arguments[1]), size};

    if (!(settings.options & SIM_SEEDED) || !is_random_device((int)arguments[0]))
        return;
    for (uint64_t list = arguments[1]; size; list += sizeof(part)) {
        if (number == SYS_readv && !user_read(&part, list, sizeof(part)))
            return;
        random_replace(t, (uint64_t)part.iov_base, MIN(size, part.iov_len));
        size -= MIN(size, part.iov_len);
    }
}
