#include "cli/output_watch.h"

#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/print_error.h"

void output_watch_open(struct cli *cli, const struct run_options *run)
{
    struct output_watch *watch = &cli->output_watch;
    struct stat status;

    if (!run->command || !run->joins_stdout || run->is_silenced || cli->output || watch->is_open ||
        fstat(STDOUT_FILENO, &status) < 0 || !S_ISREG(status.st_mode) ||
        fstat(STDERR_FILENO, &status) < 0)
        return;
    *watch = (struct output_watch){.is_open = true, .inotify = -1};
    /* A file shows a write by its offset. A pipe or a terminal has none. */
    watch->offset = lseek(STDERR_FILENO, 0, SEEK_CUR);
    if (watch->offset < 0)
        watch->inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (watch->inotify >= 0)
        inotify_add_watch(watch->inotify, "/proc/self/fd/2", IN_MODIFY | IN_ONESHOT);
}

void output_watch_close(struct cli *cli)
{
    struct output_watch *watch = &cli->output_watch;
    struct inotify_event event;

    if (!watch->is_open)
        return;
    if (watch->inotify >= 0 ? read(watch->inotify, &event, sizeof(event)) > 0
                            : lseek(STDERR_FILENO, 0, SEEK_CUR) != watch->offset) {
        /* What the command wrote need not have ended its last line. */
        fputc('\n', stderr);
        print_notice("the report took standard output, so what the command wrote there went to "
                     "standard error; use -o FILE for the report to keep them apart");
    }
    if (watch->inotify >= 0)
        close(watch->inotify);
    watch->is_open = false;
}
