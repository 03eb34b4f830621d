#include "translator/linux/journal_file.h"

#include <fcntl.h>

#include "translator/base/journal.h"
#include "translator/linux/seccomp.h"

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

static long close_around(uint32_t kept, uint32_t first, uint32_t last, uint64_t flags)
{
    long result = 0;

    if (first < kept)
        result = arch_syscall(CALL_CLOSE_RANGE, (uint64_t[6]){first, kept - 1, flags});
    if (last > kept && result == 0)
        result = arch_syscall(CALL_CLOSE_RANGE, (uint64_t[6]){kept + 1, last, flags});
    return result;
}

long journal_file_change_access(const struct system_call *call)
{
    struct process *process = call->thread->process;

    if (process->journal_fd || !seccomp_allows_files())
        return arch_syscall(call->number, call->arguments);

    int before = journal_file_open(process), aside = descriptor_set_aside(before);

    SYSCALL(close, before);

    long result = arch_syscall(call->number, call->arguments);
    int after = journal_file_open(process);

    SYSCALL(close, after);
    if (after >= 0 || aside <= 0 || !__sync_bool_compare_and_swap(&process->journal_fd, 0, aside))
        SYSCALL(close, aside);
    return result;
}

long journal_file_close(const struct system_call *call)
{
    int kept = call->thread->process->journal_fd;

    if (kept && (int)call->arguments[0] == kept)
        return -EBADF;
    return arch_syscall(call->number, call->arguments);
}

long journal_file_close_range(const struct system_call *call)
{
    uint32_t kept = (uint32_t)call->thread->process->journal_fd;
    uint32_t first = (uint32_t)call->arguments[0], last = (uint32_t)call->arguments[1];

    if (kept && first <= kept && kept <= last)
        return close_around(kept, first, last, call->arguments[2]);
    return arch_syscall(call->number, call->arguments);
}

long journal_file_dup(const struct system_call *call)
{
    struct process *process = call->thread->process;

    if ((int)call->arguments[1] == process->journal_fd)
        process->journal_fd = 0;
    return arch_syscall(call->number, call->arguments);
}
