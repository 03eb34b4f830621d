#include "translator/linux/random.h"

#include <sys/stat.h>

#include "translator/base/journal.h"
#include "translator/cache/pages.h"

enum { DEVICE_RANDOM = 1 << 8 | 8, DEVICE_URANDOM = 1 << 8 | 9 };

/* Steele, Lea and Flood's SplitMix64. */
static uint64_t next_word(struct thread *t)
{
    uint64_t word = t->os.random_state += UINT64_C(0x9e3779b97f4a7c15);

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

static void replace_buffer(const struct system_call *call, uint64_t address, uint64_t size)
{
    random_replace(call->thread, address, size);
}

long random_getrandom(const struct system_call *call)
{
    enum { NOT_FOR_KEYS = 4 }; /* GRND_INSECURE, of Linux 5.6 */
    long result = arch_syscall(call->number, call->arguments);

    if (result <= 0)
        return result;
    if (settings.options & SIM_SEEDED ||
        (settings.options & SIM_SEEDED_HASHES && call->arguments[2] & NOT_FOR_KEYS))
        random_replace(call->thread, call->arguments[0], (size_t)result);
    /* glibc's malloc takes one word in every program, which changes no count. */
    else if (result > (long)sizeof(uint64_t))
        journal_note(SIM_USED_RANDOM);
    return result;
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

long random_read(const struct system_call *call)
{
    struct system_call made = *call;

    made.result = arch_syscall(call->number, call->arguments);
    if (settings.options & SIM_SEEDED && made.result > 0 &&
        is_random_device((int)call->arguments[0]))
        call_visit_written(&made, replace_buffer);
    return made.result;
}
