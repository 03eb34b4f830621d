#include "translator/linux/busy_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "translator/base/journal.h"

static struct stat program;

void busy_files_start(struct process *process, int fd)
{
    SYSCALL(fstat, fd, &program);
    busy_files_add(process);
}

/* Past the last slot, a process goes unlisted. */
void busy_files_add(struct process *process)
{
    struct sim_running *running = &journal_header()->running;

    process->running_slot = 0;
    for (uint32_t i = 0; i < ARRAY_SIZE(running->slots); i++) {
        if (!__sync_bool_compare_and_swap(&running->slots[i].pid, 0, process->pid))
            continue;
        running->slots[i].device = program.st_dev;
        running->slots[i].inode = program.st_ino;
        process->running_slot = i + 1;
        for (uint32_t count; (count = __atomic_load_n(&running->count, __ATOMIC_RELAXED)) <= i;)
            __sync_bool_compare_and_swap(&running->count, count, i + 1);
        return;
    }
}

void busy_files_remove(struct process *process)
{
    struct sim_running *running = &journal_header()->running;
    uint32_t slot = __atomic_exchange_n(&process->running_slot, 0, __ATOMIC_RELAXED);

    if (!slot)
        return;
    running->slots[slot - 1].inode = 0;
    __atomic_store_n(&running->slots[slot - 1].pid, 0, __ATOMIC_RELEASE);
}

bool busy_files_has(int at, const char *path, int flags)
{
    const struct sim_running *running = &journal_header()->running;
    struct stat file = {0};

    if (SYSCALL(newfstatat, at, path, &file, flags) != 0 || !S_ISREG(file.st_mode))
        return false;
    for (uint32_t i = 0; i < MIN(running->count, ARRAY_SIZE(running->slots)); i++) {
        int pid = __atomic_load_n(&running->slots[i].pid, __ATOMIC_ACQUIRE);

        /* A process that was killed has left its slot behind. A lack of permission goes first. */
        if (pid > 0 && running->slots[i].inode == file.st_ino &&
            running->slots[i].device == file.st_dev && SYSCALL(getpgid, pid) != -ESRCH)
            return SYSCALL(faccessat, at, path, W_OK) == 0;
    }
    return false;
}
