#include "translator/linux/journal_file.h"

#include <fcntl.h>

#include "translator/base/journal.h"
#include "translator/linux/seccomp.h"
#include "translator/linux/syscalls.h"

char journal_file_path[JOURNAL_PATH_SIZE];

int journal_file_open(const struct process *process)
{
    long fd = process->journal_fd
                  ? SYSCALL(fcntl, process->journal_fd, F_DUPFD, 0)
                  : SYSCALL(openat, AT_FDCWD, journal_file_path, O_RDWR | O_NONBLOCK | O_NOCTTY);
    uint64_t token = 0;

    /* Under another /proc, the same path can lead to some other process's file. */
    if (fd >= 0 && SYSCALL(pread64, fd, &token, sizeof(token), 0) == sizeof(token) &&
        token == journal_header()->token)
        return (int)fd;
    SYSCALL(close, fd);
    return -1;
}

void journal_file_keep(struct process *process, int fd)
{
    int kept = descriptor_set_aside(fd);

    if (kept > 0 && !__sync_bool_compare_and_swap(&process->journal_fd, 0, kept))
        SYSCALL(close, kept);
    SYSCALL(close, fd);
}

bool journal_file_is_at_risk(const struct process *process, long number)
{
    switch (number) {
    case SYS_close:
    case SYS_dup2:
    case SYS_dup3:
    case CALL_CLOSE_RANGE:
        return process->journal_fd;
    case SYS_setuid:
    case SYS_setgid:
    case SYS_setreuid:
    case SYS_setregid:
    case SYS_setresuid:
    case SYS_setresgid:
    case SYS_setfsuid:
    case SYS_setfsgid:
    case SYS_capset:
    case SYS_unshare:
    case SYS_setns:
    case SYS_chroot:
    case SYS_pivot_root:
    case SYS_mount:
    case CALL_LANDLOCK_RESTRICT_SELF:
        return !process->journal_fd && filter_allows_files();
    default:
        return false;
    }
}

static long close_around(uint32_t kept, uint32_t first, uint32_t last, uint64_t flags)
{
    long result = 0;

    if (first < kept)
        result = gate_call(CALL_CLOSE_RANGE, (uint64_t[6]){first, kept - 1, flags});
    if (last > kept && result == 0)
        result = gate_call(CALL_CLOSE_RANGE, (uint64_t[6]){kept + 1, last, flags});
    return result;
}

static long change_access(struct process *process, long number, const uint64_t *arguments)
{
    int before = journal_file_open(process), aside = descriptor_set_aside(before);

    SYSCALL(close, before);

    long result = gate_call(number, arguments);
    int after = journal_file_open(process);

    SYSCALL(close, after);
    if (after >= 0 || aside <= 0 || !__sync_bool_compare_and_swap(&process->journal_fd, 0, aside))
        SYSCALL(close, aside);
    return result;
}

long journal_file_call(struct process *process, long number, const uint64_t *a)
{
    uint32_t kept = (uint32_t)process->journal_fd, first = (uint32_t)a[0], second = (uint32_t)a[1];

    if (!kept)
        return change_access(process, number, a);
    if (number == SYS_close && first == kept)
        return -EBADF;
    if (number == CALL_CLOSE_RANGE && first <= kept && kept <= second)
        return close_around(kept, first, second, a[2]);
    if ((number == SYS_dup2 || number == SYS_dup3) && second == kept)
        process->journal_fd = 0;
    return gate_call(number, a);
}
